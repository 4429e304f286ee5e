//! Runs glslang where it cannot take the program down.
//!
//! glslang is C++: a typing mistake in a shader can fail one of its assertions, and it recurses and
//! allocates without limit. On Unix it runs in a forked copy of the process, which needs no helper
//! program and inherits the tables that glslang takes long to build. Elsewhere it runs in place.

use std::collections::BTreeSet;
use std::io::Write;

use parking_lot::Mutex;

use crate::import::ImportError;

/// The names of the preparations that have run. It is held while glslang runs in this process and
/// while the process forks, so a child never starts with one of glslang's locks taken.
static PREPARED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// Runs `work` in this process, once for each `name`. It must not touch anything that a user wrote.
pub(super) fn prepare(name: String, work: impl FnOnce()) {
    let mut prepared = PREPARED.lock();
    if prepared.insert(name) {
        work();
    }
}

/// Runs `work` on a stack of this size, and returns what it wrote, which is cut short if it crashed.
/// `work` must not allocate or free through Rust's allocator.
pub(super) fn run(stack_size: usize, work: &mut (dyn FnMut(&mut dyn Write) + Send)) -> Result<Vec<u8>, ImportError> {
    #[cfg(unix)]
    let work = || super::fork::run(&PREPARED, work);
    #[cfg(not(unix))]
    let work = || {
        let mut output = Vec::new();
        work(&mut output);
        Ok(output)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(stack_size).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
