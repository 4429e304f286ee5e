//! The queries that teams ask of a project: functions of one snapshot, which change nothing.
//!
//! Those that compare revisions need passes of their own, and are in `revisions`.

pub(crate) mod browse;
pub(crate) mod check;
pub(crate) mod dupes;
pub(crate) mod graph;
pub(crate) mod info;
mod policies;
mod possible_uses;
pub(crate) mod search;
pub(crate) mod shipped;
mod sidecars;
pub(crate) mod sites;
pub(crate) mod size;
pub(crate) mod unused;
pub(crate) mod why;
