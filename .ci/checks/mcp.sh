# shellcheck shell=bash
# Lints the MCP test, then runs it.
linters="${PYTHON_LINTERS:+$PYTHON_LINTERS/}"
python="${ASSETDB_MCP_PYTHON:-python3}"
"${linters}ruff" check --no-cache --config examples/ruff.toml tests/mcp
"${linters}ruff" format --no-cache --config examples/ruff.toml --check tests/mcp
"${linters}mypy" --strict --cache-dir=/dev/null --python-executable "$python" tests/mcp

ASSETDB=$(realpath "${CARGO_TARGET_DIR:-target}/debug/assetdb") "$python" -B tests/mcp/test_server.py
