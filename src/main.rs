//! The `assetdb` command.

use std::process::ExitCode;

// A first index makes millions of small allocations on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // Counting its memory makes SQLite take one global lock for each allocation.
    // SAFETY: this option takes one int, and no other thread exists yet.
    unsafe { rusqlite::ffi::sqlite3_config(rusqlite::ffi::SQLITE_CONFIG_MEMSTATUS, 0) };
    assetdb::cli::run(assetdb::OpenOptions::new())
}
