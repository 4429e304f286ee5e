//! Unity and Godot projects, indexed as they are.

mod corpus;
mod damage;
pub mod fixtures;
mod godot;
mod godot_check;
pub mod godot_edits;
mod line_ends;
mod packages;
mod read_only;
mod report;
mod sites;
mod types;
mod unity;
pub mod unity_edits;
mod unity_objects;
mod unity_uses;
