# Lints the Python example and the asset browser, then drives the browser in headless Chromium.
set -euo pipefail

linters="${PYTHON_LINTERS:+$PYTHON_LINTERS/}"
"${linters}ruff" check --no-cache examples/python
"${linters}ruff" format --no-cache --check examples/python
"${linters}mypy" --strict --cache-dir=/dev/null examples/python

cd tests/browser
npm run --silent types
npm run --silent lint
npm run --silent format -- --check
npm test --silent
