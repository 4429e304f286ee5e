# shellcheck shell=bash
# Compares the public API with a release's. An unoptimised build is ready in a fraction of the time.
command -v cargo-semver-checks >/dev/null || cargo install --quiet --debug --config profile.dev.debug=false --locked --root "$TOOLS" cargo-semver-checks
