//! Places that keep cooked work by key: the local store and the team cache.
//!
//! Both are plain byte stores. They know nothing of assets, and a miss is never an error: whatever
//! they lack is cooked again.

mod envelope;
mod folder;
mod local;
#[cfg(feature = "team-cache")]
mod network;
mod remote;
mod shelf;
mod shelves;
mod team;

pub(crate) use local::LocalStore;
#[cfg(fuzzing)]
pub(crate) use network::parse_aws_profile;
pub(crate) use shelf::Shelf;
pub(crate) use team::TeamCache;
