# shellcheck shell=bash
# A program written against a release still compiles.
first_release=f366f20
cargo semver-checks --baseline-rev "$first_release" --release-type minor --default-features
