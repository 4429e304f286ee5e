# shellcheck shell=bash
# Runs the Rust examples that no other check does.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cargo run --locked --quiet --example game
mkdir -p "$work/talk/Assets"
echo 'Guard: Halt!' >"$work/talk/Assets/gate.dialogue"
cargo run --locked --quiet --example custom_handler -- -C "$work/talk" sync | grep '1 imported'

# The manual's first example is this file, and it runs on a project that was never indexed.
diff <(tail -n +3 examples/first_steps.rs) <(awk '/^```$/ && inside {exit} inside; /^```rust/ {inside = 1}' docs/embedding.md)
mkdir -p "$work/MyGame/Assets"
cp Assets/Textures/grass.png "$work/MyGame/Assets/hero.png"
echo '{"image": "hero.png"}' >"$work/MyGame/Assets/menu.json"
manifest=$PWD/Cargo.toml
(cd "$work" && cargo run --locked --quiet --manifest-path "$manifest" --example first_steps)
