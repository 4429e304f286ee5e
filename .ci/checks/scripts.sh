# shellcheck shell=bash
# Lints the CI scripts themselves.
shellcheck --shell=bash .ci/run .ci/tools.sh .ci/setup/*.sh .ci/checks/*.sh
