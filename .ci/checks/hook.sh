# shellcheck shell=bash
# Installs the hook with pre-commit in a game's repository, and commits there.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
PATH="$(realpath "${CARGO_TARGET_DIR:-target}/debug"):$PATH"
export PRE_COMMIT_HOME="$work/cache" GIT_CONFIG_GLOBAL="$work/gitconfig"
git config --global user.name Tester
git config --global user.email tester@example.com

pre-commit validate-manifest .pre-commit-hooks.yaml
git init --quiet "$work/assetdb"
cp .pre-commit-hooks.yaml "$work/assetdb"
git -C "$work/assetdb" add .
git -C "$work/assetdb" commit --quiet -m hook

git init --quiet "$work/studio"
mkdir "$work/studio/game"
cp -r Assets Assets.toml "$work/studio/game"
cd "$work/studio" || exit
cat >.pre-commit-config.yaml <<EOF
repos:
  - repo: $work/assetdb
    rev: $(git -C "$work/assetdb" rev-parse HEAD)
    hooks:
      - id: assetdb-check
        args: [-C, game]
EOF
pre-commit install
git add .
git commit --quiet -m "a sound project"

# Commits with the arguments after the first, which is what the refusal must say.
refused() {
    if git commit -m broken "${@:2}" >"$work/said" 2>&1; then
        echo "the hook let this through: $1" >&2
        exit 1
    fi
    grep -- "$1" "$work/said" || { cat "$work/said" && exit 1; }
}

echo note >game/Assets/note.txt
assetdb -C game sync --no-import
git add game/Assets/note.txt
refused 'note.txt.*sidecar'
git add game/Assets/note.txt.gmeta
git commit --quiet -m "a file with its sidecar"

rm game/Assets/Textures/planks.png{,.gmeta}
refused 'planks.png.*missing-reference' --all
