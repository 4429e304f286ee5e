# shellcheck shell=bash
# What judges the release archive, the GitHub workflow and the pre-commit hook.
apt_install cmake make g++ pkg-config man-db zsh fish
command -v actionlint >/dev/null || conda_install actionlint
python3 -m venv "$TOOLS/pre-commit"
"$TOOLS/pre-commit/bin/pip" install --quiet --disable-pip-version-check --no-compile pre-commit==4.7.0
ln -sf "$TOOLS/pre-commit/bin/pre-commit" "$TOOLS/bin"
