# shellcheck shell=bash
# A program written against a release still compiles.
# Each release keeps the API of those before it, so only the latest need be compared.
last_release=f366f20

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
CARGO_TARGET_DIR=$(realpath "${CARGO_TARGET_DIR:-target}")
export CARGO_TARGET_DIR

# Left to itself, cargo-semver-checks compiles every dependency twice more. Only rustdoc is given
# the switch for unstable options, since build scripts that see it run again.
printf '#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc "$@"\n' >"$work/rustdoc"
chmod +x "$work/rustdoc"
describe() {
    # Cargo does not notice that the file has gone, but it does notice a new `--cfg`.
    RUSTDOC="$work/rustdoc" cargo rustdoc --locked --quiet --lib --manifest-path "$1/Cargo.toml" -- \
        -Z unstable-options --output-format json --document-private-items --document-hidden-items --cap-lints allow \
        --cfg "run_$$"
    mv "$CARGO_TARGET_DIR/doc/assetdb.json" "$2"
}

mkdir "$work/release"
git archive "$last_release" | tar -x -C "$work/release"
describe "$work/release" "$work/release.json"
describe . "$work/current.json"
cargo semver-checks --baseline-rustdoc "$work/release.json" --current-rustdoc "$work/current.json" --release-type minor
