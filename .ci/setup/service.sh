# For the asset browser's tests and the Python example's linters.
command -v chromium >/dev/null || apt_install chromium fonts-inter fonts-dejavu-core
npm ci --prefix tests/browser --ignore-scripts --no-audit --no-fund
python3 -m venv "$TOOLS/python-linters"
"$TOOLS/python-linters/bin/pip" install --quiet ruff==0.17.8 mypy==2.5.0
export PYTHON_LINTERS="$TOOLS/python-linters/bin"
