//! Reads image files, one format to a module. Texture containers are not read here.

mod common;
mod header;
mod openexr;

use self::header::Header;
use super::image::Image;
use super::kind::Kind;
use crate::import::{ImportError, SourceReader};

/// Reads no pixels. `head` is the start of the file, and `reader` may be anywhere in it.
pub fn header(kind: Kind, head: &[u8], reader: &mut dyn SourceReader) -> Result<Header, ImportError> {
    match kind {
        Kind::Exr => openexr::header(reader),
        _ => common::header(kind, head, reader),
    }
}

pub fn image(kind: Kind, bytes: &[u8]) -> Result<Image, ImportError> {
    match kind {
        Kind::Exr => openexr::decode(bytes),
        _ => common::decode(kind, bytes),
    }
}
