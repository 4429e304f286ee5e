//! The output that scripts rely on, shared by the front ends: JSON, and the Markdown of an impact.
//!
//! These types are apart from the model so that it can change while they do not: a field may be
//! added here, but never renamed or removed.

pub(crate) mod analysis;
mod asset;
mod edits;
mod export;
mod failure;
mod markdown;
mod report;
pub(crate) mod ship;
pub(crate) mod weight;

pub(crate) use asset::{Asset, Info, KnownSetting, from_root};
pub(crate) use edits::Edited;
pub(crate) use export::{Export, Missing};
pub(crate) use failure::{ErrorBody, ErrorCode, Failure};
pub(crate) use report::{Event, Problem, Report};

// The pure functions with which a front end reads an argument or words an answer.
pub(crate) use crate::config::parse_size;
pub(crate) use crate::model::tally::tally;
pub(crate) use crate::model::units::bytes;
pub(crate) use crate::model::{join, names_a_folder};

/// Converts each item to its wire form.
pub(crate) fn list<Item, Wire: From<Item>>(items: impl IntoIterator<Item = Item>) -> Vec<Wire> {
    items.into_iter().map(Wire::from).collect()
}
