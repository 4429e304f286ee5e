# shellcheck shell=bash
# The servers and the scheduler that the team cache is tested against. Tests start them on loopback.

# Debian's nginx, because conda-forge's lacks the module that takes a PUT.
apt_install nginx openssl
conda_install rclone
export PATH="$PATH:/usr/sbin"

if ! "$TOOLS/dask/bin/python" -c 'import distributed' 2>/dev/null; then
  python3 -m venv "$TOOLS/dask"
  "$TOOLS/dask/bin/pip" install --quiet --no-compile distributed
fi
export ASSETDB_DASK_PYTHON="$TOOLS/dask/bin/python"
