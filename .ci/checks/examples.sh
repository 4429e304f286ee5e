# shellcheck shell=bash
# Runs the Rust examples that no other check does.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cargo run --locked --quiet --example game
mkdir "$work/Assets"
echo 'Guard: Halt!' >"$work/Assets/gate.dialogue"
cargo run --locked --quiet --example custom_handler -- -C "$work" sync | grep '1 imported'
