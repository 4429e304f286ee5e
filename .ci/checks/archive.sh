# shellcheck shell=bash
# Lints the packaging scripts and the GitHub workflow, then makes an archive and tests it.
linters="${PYTHON_LINTERS:+$PYTHON_LINTERS/}"
"${linters}ruff" check --no-cache --config examples/ruff.toml packaging
"${linters}ruff" format --no-cache --config examples/ruff.toml --check packaging
"${linters}mypy" --strict --cache-dir=/dev/null packaging
shellcheck packaging/test-archive
actionlint .github/workflows/*.yml

packaging/test-archive
