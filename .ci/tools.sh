# shellcheck shell=bash
# What the scripts here share: a folder for outside tools, and the ways to install them.
export TOOLS="${TOOLS:-${TMPDIR:-/tmp}/assetdb-ci-tools}"
export PATH="$TOOLS/bin:$TOOLS/conda/bin:$PATH"
export CARGO_INCREMENTAL=${CARGO_INCREMENTAL:-0} CARGO_TERM_PROGRESS_WHEN=never
mkdir -p "$TOOLS/bin"

step() {
    printf '\n== %dm%02ds: %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"
    "$@"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ -n "${apt_is_updated:-}" ] || as_root apt-get update -qq
    apt_is_updated=1
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

conda_install() {
    local verb=install
    [ -d "$TOOLS/conda/conda-meta" ] || verb=create
    micromamba "$verb" -y -q -p "$TOOLS/conda" -c conda-forge "$@"
}
