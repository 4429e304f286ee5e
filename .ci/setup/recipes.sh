# shellcheck shell=bash
# The programs in the manual's recipes. Blender's glTF exporter needs NumPy.
apt_install librsvg2-bin draco blender python3-numpy
