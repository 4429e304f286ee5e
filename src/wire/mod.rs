//! The output that scripts rely on, shared by the front ends: JSON, and the Markdown of an impact.
//!
//! These types are apart from the model so that it can change while they do not: a field may be
//! added here, but never renamed or removed.

#[cfg(any(feature = "cli", feature = "server"))]
pub(crate) mod analysis;
#[cfg(any(feature = "cli", feature = "server", feature = "capi"))]
mod asset;
#[cfg(any(feature = "cli", feature = "server"))]
mod edits;
#[cfg(any(feature = "cli", feature = "server"))]
mod export;
#[cfg(any(feature = "cli", feature = "server"))]
mod failure;
mod markdown;
#[cfg(any(feature = "cli", feature = "server", feature = "capi"))]
mod report;
#[cfg(feature = "cli")]
pub(crate) mod ship;
pub(crate) mod weight;

#[cfg(feature = "cli")]
pub(crate) use asset::from_root;
#[cfg(any(feature = "cli", feature = "server", feature = "capi"))]
pub(crate) use asset::{Asset, Info};
#[cfg(any(feature = "cli", feature = "server"))]
pub(crate) use edits::Edited;
#[cfg(any(feature = "cli", feature = "server"))]
pub(crate) use export::Export;
#[cfg(feature = "server")]
pub(crate) use export::Missing;
#[cfg(any(feature = "cli", feature = "server"))]
pub(crate) use failure::{ErrorCode, Failure};
#[cfg(any(feature = "cli", feature = "server", feature = "capi"))]
pub(crate) use report::Problem;
#[cfg(any(feature = "cli", feature = "server"))]
pub(crate) use report::{Event, Report};

/// Converts each item to its wire form.
pub(crate) fn list<Item, Wire: From<Item>>(items: impl IntoIterator<Item = Item>) -> Vec<Wire> {
    items.into_iter().map(Wire::from).collect()
}
