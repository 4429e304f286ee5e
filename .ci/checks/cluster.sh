# shellcheck shell=bash
# Lints the Dask recipe. A test runs it.
linters="${PYTHON_LINTERS:+$PYTHON_LINTERS/}"
"${linters}ruff" check --no-cache examples/cluster
"${linters}ruff" format --no-cache --check examples/cluster
"${linters}mypy" --strict --ignore-missing-imports --cache-dir=/dev/null examples/cluster
