//! Reads image files, one format to a module. Texture containers are not read here.

pub(super) mod aseprite;
mod common;
mod openexr;
mod output;
mod psd;
mod sheet;
mod tga;
mod tiff;

pub(super) use output::Decoded;

use self::output::Header;
use super::kind::Kind;
use super::options::ExtraChannel;
use crate::import::{ImportError, SourceReader};

/// Reads no pixels. `head` is the start of the file, and `reader` may be anywhere in it.
pub fn header(kind: Kind, head: &[u8], reader: &mut dyn SourceReader) -> Result<Header, ImportError> {
    match kind {
        Kind::Aseprite => aseprite::header(head),
        Kind::Exr => openexr::header(reader),
        Kind::Psd => psd::header(reader),
        Kind::Tiff => tiff::header(reader),
        _ => common::header(kind, head, reader),
    }
}

pub fn image(kind: Kind, bytes: &[u8], extra: ExtraChannel) -> Result<Decoded, ImportError> {
    match kind {
        Kind::Aseprite => aseprite::decode(bytes),
        Kind::Exr => openexr::decode(bytes),
        Kind::Psd => psd::decode(bytes, extra).map(Decoded::from),
        Kind::Tga => tga::decode(bytes).map(Decoded::from),
        Kind::Tiff => tiff::decode(bytes, extra),
        _ => common::decode(kind, bytes).map(Decoded::from),
    }
}
