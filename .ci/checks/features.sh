# shellcheck shell=bash
# Each feature builds alone and without a warning, and a game's build has no SQLite in it.
for feature in "" runtime catalog textures models audio shaders team-cache cli server capi mcp; do
    echo "feature: ${feature:-none}"
    cargo clippy --locked --quiet --no-default-features --features "$feature" -- -D warnings
done
if cargo tree --locked --no-default-features --features runtime --edges normal | grep sqlite; then
    echo "the runtime feature must not need SQLite" >&2
    exit 1
fi

# A build without `models` must not take a model for a document that refers to nothing.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r Assets Assets.toml "$work"
lean() {
    CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-target}/lean" cargo --config 'profile.dev.package."*".opt-level=0' \
        run --locked --quiet --no-default-features --features cli -- -C "$work" "$@"
}
warnings=$(lean mv Assets/Textures/planks.png Assets/Moved/ 2>&1)
grep 'crate.gltf.*no handler .ModelAssetHandler' <<<"$warnings"
if lean pack --all -o "$work/pack"; then
    echo "models were packed without what they refer to" >&2
    exit 1
fi
