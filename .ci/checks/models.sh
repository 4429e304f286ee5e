# Lints the model tests' validator script, the fault injector and the fuzzing scripts.
set -euo pipefail

script=tests/it/models/validate.cjs
linters=tests/browser/node_modules
"$linters/.bin/eslint" -c tests/browser/eslint.config.js --global console,process "$script"
"$linters/.bin/prettier" --print-width 120 --log-level warn --check "$script"
"$linters/.bin/tsc" --allowJs --checkJs --noEmit --strict --skipLibCheck --target es2023 --module node16 \
    --typeRoots "$linters/@types" --types node "$script"

injector=tests/it/faults/saboteur.c
clang-format --dry-run --Werror "$injector"
cppcheck --quiet --error-exitcode=1 --enable=warning,style,performance,portability "$injector"
gcc -Wall -Wextra -Werror -fanalyzer -c -o /dev/null "$injector"

shellcheck fuzz/run fuzz/instrument
