//! Textures in a GPU's own formats, and the files that hold them.
//!
//! Readers check every size against the file before they copy anything. No texel is decoded here.

mod bytes;
pub(super) mod dds;
mod dxgi;
pub(super) mod format;
mod gl;
mod ktx1;
pub(super) mod ktx2;
mod metadata;
mod sampler;
mod storage;
mod texture;

pub(super) use sampler::Sampler;
pub(super) use texture::{Blocks, Extent, Texture};

use super::kind::Kind;
use crate::import::ImportError;

pub(super) fn read(kind: Kind, bytes: &[u8]) -> Result<Texture<'_>, ImportError> {
    match kind {
        Kind::Ktx => ktx1::read(bytes),
        Kind::Ktx2 => ktx2::read(bytes),
        _ => dds::read(bytes),
    }
}

/// What the first bytes of a container claim, unchecked.
pub(super) fn extent(kind: Kind, head: &[u8]) -> Result<Extent, ImportError> {
    match kind {
        Kind::Ktx => ktx1::extent(head),
        Kind::Ktx2 => ktx2::extent(head),
        _ => dds::extent(head),
    }
}
