# shellcheck shell=bash
# Compares the public API with a release's. Its own profile optimises every dependency, which takes 18 minutes of
# processor time.
command -v cargo-semver-checks >/dev/null ||
    cargo install --quiet --locked --root "$TOOLS" --debug --config profile.dev.debug=false \
        --config 'profile.dev.package."*".opt-level=0' cargo-semver-checks@0.51.0
