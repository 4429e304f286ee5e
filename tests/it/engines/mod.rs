//! Unity and Godot projects, indexed as they are.

mod corpus;
mod damage;
pub mod fixtures;
mod godot;
mod godot_check;
mod packages;
mod read_only;
mod report;
mod sites;
mod types;
mod unity;
mod unity_objects;
mod unity_uses;
