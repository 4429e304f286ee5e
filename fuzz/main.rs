//! One libFuzzer binary for every target. `FUZZ_TARGET` chooses.

#![no_main]

use std::sync::LazyLock;

use assetdb::fuzzing::{Target, target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set; start this through fuzz/run");
    target(&name).unwrap_or_else(|| panic!("there is no target `{name}`"))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
