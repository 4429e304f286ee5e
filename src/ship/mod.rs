//! Getting assets into a game: packs for shipping, loose files for development, and single payloads.

pub(crate) mod extract;
mod inputs;
mod item;
pub(crate) mod loose;
mod obstacles;
pub(crate) mod options;
pub(crate) mod pack;
pub(crate) mod payload;
mod select;
mod variants;
pub(crate) mod write;
