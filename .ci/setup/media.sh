# shellcheck shell=bash
# Other people's tools, which judge cooked textures, sound and shaders.
apt_install glslang-tools spirv-tools
python3 -m venv "$TOOLS/media"
"$TOOLS/media/bin/pip" install --quiet --disable-pip-version-check pillow numpy texture2ddecoder soundfile
export ASSETDB_MEDIA_PYTHON="$TOOLS/media/bin/python"
