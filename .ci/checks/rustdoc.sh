# shellcheck shell=bash
# Every link in the API documentation leads somewhere.
RUSTDOCFLAGS='-D warnings' cargo doc --locked --quiet --no-deps --lib
