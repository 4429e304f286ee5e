# shellcheck shell=bash
# Each feature builds alone and without a warning, and a game's build has no SQLite in it.
for feature in "" runtime catalog textures models audio shaders team-cache cli server capi; do
    echo "feature: ${feature:-none}"
    cargo clippy --locked --quiet --no-default-features --features "$feature" -- -D warnings
done
if cargo tree --locked --no-default-features --features runtime --edges normal | grep sqlite; then
    echo "the runtime feature must not need SQLite" >&2
    exit 1
fi
