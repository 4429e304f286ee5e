//! Changes to the tree that a person asks for: labels, settings, moves, copies, removals, repairs.
//!
//! Each `plan_*` function reads a snapshot and gives a [`Plan`], or refuses; it writes nothing, so a
//! dry run is a plan that is not applied. [`apply`] writes the files. Neither runs a pass:
//! `sync::edits` puts one before and one after.

mod additions;
mod apply;
mod checkout;
mod copying;
mod deleting;
mod destination;
mod diff;
mod draft;
mod fix;
mod folder_paths;
mod folders;
mod journal;
mod labels;
mod listed_paths;
pub(crate) mod merge_driver;
mod merging;
mod moving;
mod outcome;
mod patch;
mod plan;
mod planner;
mod relink;
mod relocation;
mod removing;
mod replacing;
mod request;
mod rewrite;
mod select;
mod settings;
mod sidecars;
mod spelling;

pub(crate) use apply::apply;
pub(crate) use checkout::Checkout;
pub(crate) use copying::{plan_copy, plan_create};
pub(crate) use diff::diff;
pub use fix::FixOptions;
pub(crate) use fix::plan_fix;
pub(crate) use journal::{finish_interrupted_move, require_no_interrupted_move};
pub(crate) use merging::plan_merge;
pub(crate) use moving::plan_move;
pub use outcome::{Edited, Step, StepKind};
pub use plan::EditOptions;
pub(crate) use plan::Plan;
pub(crate) use removing::{PossibleUse, plan_remove};
pub(crate) use replacing::plan_replace;
pub use request::SidecarEdit;
pub(crate) use sidecars::plan_sidecar_edit;
