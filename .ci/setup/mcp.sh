# shellcheck shell=bash
# The protocol's official client, which judges `assetdb mcp`.
python3 -m venv "$TOOLS/mcp"
"$TOOLS/mcp/bin/pip" install --quiet --disable-pip-version-check mcp==2.4.1
export ASSETDB_MCP_PYTHON="$TOOLS/mcp/bin/python"
