# shellcheck shell=bash
# Lints the CI scripts themselves.
shellcheck --shell=bash .ci/run .ci/tools.sh .ci/windows .ci/wine/*.sh .ci/setup/*.sh .ci/checks/*.sh
clang-format --dry-run --Werror .ci/wine/*.c
cppcheck --quiet --error-exitcode=1 --enable=warning,style,performance,portability --library=windows .ci/wine/*.c
