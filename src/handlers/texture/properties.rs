//! The searchable properties of a source, from its header alone, and the memory that they imply.

use std::io::Read;

use super::kind::Kind;
use super::limits::MAX_TEXELS;
use super::{container, decode};
use crate::import::{ImportError, SourceReader};
use crate::model::Scan;

/// Enough for the fixed header of every container.
const HEAD: usize = 148;

pub(super) fn record(extension: &str, reader: &mut dyn SourceReader, scan: &mut Scan) -> Result<(), ImportError> {
    let mut head = Vec::with_capacity(HEAD);
    reader.take(HEAD as u64).read_to_end(&mut head)?;
    let kind = Kind::of(extension, &head)?;
    if kind.is_container() {
        let extent = container::extent(kind, &head)?;
        scan.set_property("width", extent.width);
        scan.set_property("height", extent.height);
        scan.set_property("layers", u32::try_from(extent.images(0)).unwrap_or(u32::MAX));
        scan.set_property("mipmaps", extent.levels);
    } else {
        let header = decode::header(kind, &head, reader)?;
        scan.set_property("width", header.width);
        scan.set_property("height", header.height);
        scan.set_property("channels", header.channels);
        scan.set_property("bits", header.bits);
    }
    if kind == Kind::Aseprite {
        let (frames, width, height) = decode::aseprite::frames(&head)?;
        scan.set_property("frames", frames);
        scan.set_property("frame_width", width);
        scan.set_property("frame_height", height);
    }
    Ok(())
}

/// The most that a cook holds besides the source's bytes, whatever the settings.
pub(super) fn working_memory(source_size: u64, scan: &Scan) -> u64 {
    let property = |name, default| scan.property(name).map_or(default, |value| value as u64);
    let texels = property("width", 0).saturating_mul(property("height", 0)).saturating_mul(property("layers", 1));
    if texels > MAX_TEXELS {
        return 0;
    }
    // Some decoders keep a second copy, and so does cutting into faces. A container does not say.
    let bits = property("bits", 32);
    let decoded = 2 * property("channels", 4) * bits.div_ceil(8);
    // The mipmaps, the encoded levels, and the file made of those.
    let produced = if bits > 8 { 24 } else { 8 };
    let frame_pixels = property("frame_width", 0) * property("frame_height", 0);
    let compositing = if frame_pixels > 0 { decode::aseprite::working_memory(source_size, frame_pixels) } else { 0 };
    texels * (decoded + produced) + compositing
}
