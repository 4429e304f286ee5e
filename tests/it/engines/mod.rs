//! Unity and Godot projects, indexed as they are.

mod corpus;
mod damage;
pub mod fixtures;
mod godot;
mod packages;
mod read_only;
mod unity;
