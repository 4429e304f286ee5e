# shellcheck shell=bash
# Godot 3 without a window, which must still load a project after a move.
apt_install godot3-server
