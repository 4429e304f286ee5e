# shellcheck shell=bash
# Lints the scripts that judge cooked textures and sound. Tests run them.
linters="${PYTHON_LINTERS:+$PYTHON_LINTERS/}"
for script in tests/it/{audio,textures}/judge.py; do
    "${linters}ruff" check --no-cache --line-length 120 "$script"
    "${linters}ruff" format --no-cache --line-length 120 --check "$script"
    "${linters}mypy" --check-untyped-defs --ignore-missing-imports --no-site-packages --cache-dir=/dev/null "$script"
done
