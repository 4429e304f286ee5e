# shellcheck shell=bash
# Other people's tools, which judge cooked textures, sound and shaders.
apt_install glslang-tools spirv-tools
python3 -m venv "$TOOLS/media"
"$TOOLS/media/bin/pip" install --quiet --disable-pip-version-check --no-compile \
    numpy==2.4.6 pillow==13.0.0 soundfile==0.14.0 texture2ddecoder==1.0.6
export ASSETDB_MEDIA_PYTHON="$TOOLS/media/bin/python"
