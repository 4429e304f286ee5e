//! The JSON that scripts rely on, shared by the front ends.
//!
//! These types are apart from the model so that it can change while they do not: a field may be
//! added here, but never renamed or removed.

mod asset;
#[cfg(any(feature = "cli", feature = "server"))]
mod edits;
#[cfg(any(feature = "cli", feature = "server"))]
mod export;
#[cfg(feature = "cli")]
mod failure;
#[cfg(any(feature = "cli", feature = "server"))]
pub(crate) mod questions;
mod report;
#[cfg(feature = "cli")]
pub(crate) mod ship;

#[cfg(feature = "cli")]
pub(crate) use asset::from_root;
pub(crate) use asset::{Asset, Info};
#[cfg(any(feature = "cli", feature = "server"))]
pub(crate) use edits::Edited;
#[cfg(any(feature = "cli", feature = "server"))]
pub(crate) use export::Export;
#[cfg(feature = "server")]
pub(crate) use export::Missing;
#[cfg(feature = "cli")]
pub(crate) use failure::Failure;
pub(crate) use report::Problem;
#[cfg(any(feature = "cli", feature = "server"))]
pub(crate) use report::{Event, Report};

/// Converts each item to its wire form.
pub(crate) fn list<Item, Wire: From<Item>>(items: impl IntoIterator<Item = Item>) -> Vec<Wire> {
    items.into_iter().map(Wire::from).collect()
}
