//! The questions that teams ask of the graph: why, unused, size, dupes and impact.
//!
//! They answer from the catalog as it stands, so refresh it first. Only `impact` and
//! `check_since`, which index revisions of their own, look at the tree.

mod code_names;
mod conventions;
mod doubts;
mod dupes;
mod impact;
mod losses;
mod markdown;
mod packages;
mod revisions;
mod since;
mod size;
mod survey;
mod unused;
mod why;

pub use impact::{AssetChange, Impact};
pub use size::{Branch, Size};
pub use unused::{Reason, SetApart, Unused};
pub use why::Chain;
