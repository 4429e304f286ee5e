//! What survives when the process dies, the disk fails, or another process works alongside.
//!
//! The saboteur needs Linux's seccomp.

mod crashes;
#[cfg(target_os = "linux")]
mod engine_edits;
#[cfg(target_os = "linux")]
mod jobs;
mod races;
#[cfg(target_os = "linux")]
mod sabotage;
