//! The C interface. `include/assetdb.h` is its reference, and a test keeps the two in step.
//!
//! The header's rules are carried by types: a handle arrives as `Option<&T>`, a result leaves as a
//! `Box`, and text crosses in the wrappers of [`values`]. Only C can call these functions, and
//! only that one file needs `unsafe` blocks.

mod assets;
mod edits;
mod events;
mod folders;
mod payloads;
mod problems;
mod project;
mod requests;
mod settings;
mod status;
mod values;
