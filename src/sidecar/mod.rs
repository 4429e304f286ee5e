//! Sidecars: what they say, the settings that follow from them, and edits that keep all else.
//!
//! Pure: bytes in, bytes out. Unity's and Godot's own sidecars are read by `engines`.

mod effective;
mod encoding;
mod identity;
mod layout;
mod node;
mod read;

pub(crate) use effective::{Effective, Schema, effective};
pub(crate) use identity::{create, with_guid};
pub(crate) use read::{parse, sniff_meta};

use crate::model::Fault;

fn fault(line: Option<u32>, cause: impl Into<String>) -> Fault {
    Fault { line, cause: cause.into(), guid: None }
}
