//! The `assetdb` command.

use std::process::ExitCode;

// A first index makes millions of small allocations on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    assetdb::cli::run(assetdb::OpenOptions::new())
}
