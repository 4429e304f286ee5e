//! Sidecars: what they say, the settings that follow from them, and edits that keep all else.
//!
//! Pure: bytes in, bytes out. Unity's and Godot's own sidecars are read by `engines`.

mod editor;
mod effective;
mod identity;
mod layout;
mod merge;
mod node;
mod read;
mod skeleton;
mod splice;

pub(crate) use editor::Editor;
pub(crate) use effective::{COOK, Effective, Layers, Schema, SettingError, Source, accepted, coerce, effective};
pub(crate) use identity::{create, respell, with_guid};
pub(crate) use merge::merge;
pub(crate) use read::{parse, sniff_meta};
