//! Reads KTX 1, the container that speaks in OpenGL's terms. Nothing writes it.

use std::borrow::Cow;

use super::bytes::{part, words};
use super::gl;
use super::metadata::{ORIENTATION_KEY, SWIZZLE_KEY, is_reserved};
use super::texture::{Extent, Texture};
use crate::handlers::texture::error::{damaged, unknown_format};
use crate::import::ImportError;
use crate::model::text;

const HEADER_SIZE: usize = 64;

struct Header {
    is_swapped: bool,
    gl_type: u32,
    type_size: usize,
    gl_format: u32,
    internal_format: u32,
    extent: Extent,
    metadata_size: usize,
}

impl Header {
    fn parse(bytes: &[u8]) -> Result<Self, ImportError> {
        let fields: [u32; 16] = words(bytes)?;
        let is_swapped = match fields[3] {
            0x0403_0201 => false,
            0x0102_0304 => true,
            _ => return Err(damaged("its header is damaged")),
        };
        let [.., gl_type, type_size, gl_format, internal_format, _, width, height, depth, layers, faces, levels, rest] =
            fields.map(|field| if is_swapped { field.swap_bytes() } else { field });
        Ok(Self {
            is_swapped,
            gl_type,
            type_size: type_size as usize,
            gl_format,
            internal_format,
            extent: Extent { width, height: height.max(1), depth, layers, faces: faces.max(1), levels: levels.max(1) },
            metadata_size: rest as usize,
        })
    }
}

pub(super) fn extent(head: &[u8]) -> Result<Extent, ImportError> {
    Ok(Header::parse(head)?.extent)
}

pub(super) fn read(bytes: &[u8]) -> Result<Texture<'_>, ImportError> {
    let header = Header::parse(bytes)?;
    let extent = header.extent.checked()?;
    let storage = gl::storage(header.internal_format, header.gl_format, header.gl_type)
        .ok_or_else(|| unknown_format(format_args!("OpenGL {:#06X}", header.internal_format)))?;
    let blocks = storage.blocks()?;
    let metadata = part(bytes, HEADER_SIZE, header.metadata_size)?;

    let mut at = HEADER_SIZE + metadata.len();
    let mut levels = Vec::new();
    for (level, size) in (0..).zip(extent.level_sizes(blocks)?) {
        let [stated] = words(part(bytes, at, 4)?)?;
        let stated = if header.is_swapped { stated.swap_bytes() } else { stated } as usize;
        // Rows are meant to be padded to four bytes, but some writers leave that out. A lone cube
        // states the size of one face.
        let row = blocks.image_size(extent.size(level).0, 1);
        let is_tight = row.is_multiple_of(4) || stated == size || stated * extent.faces as usize == size;
        let stored = if is_tight { size } else { size / row * row.next_multiple_of(4) };
        let data = part(bytes, at + 4, stored)?;
        let mut data = match is_tight {
            true => Cow::Borrowed(data),
            false => data.chunks(row.next_multiple_of(4)).flat_map(|padded| &padded[..row]).copied().collect(),
        };
        if header.is_swapped && matches!(header.type_size, 2 | 4) {
            data.to_mut().chunks_mut(header.type_size).for_each(<[u8]>::reverse);
        }
        levels.push(data);
        at += 4 + stored.next_multiple_of(4);
    }
    let mut texture = storage.into_texture(extent, levels);
    read_keys(metadata, header.is_swapped, &mut texture);
    // KTX2 has no luminance formats. Those of a byte have been widened, and the others would show red.
    if header.gl_format == gl::LUMINANCE && texture.channels() == 1 {
        texture.metadata.set_text(SWIZZLE_KEY, "rrr1");
    }
    Ok(texture)
}

/// Takes the author's keys as they are, and the orientation in KTX2's spelling.
fn read_keys(mut pairs: &[u8], is_swapped: bool, texture: &mut Texture<'_>) {
    while let Ok([length]) = words(pairs) {
        let length = if is_swapped { length.swap_bytes() } else { length } as usize;
        let Ok(pair) = part(pairs, 4, length) else { return };
        pairs = pairs.get(4 + length.next_multiple_of(4)..).unwrap_or_default();
        let Some(end) = memchr::memchr(0, pair) else { continue };
        let (key, value) = (text::decode_fragment(&pair[..end]), &pair[end + 1..]);
        if key.eq_ignore_ascii_case(ORIENTATION_KEY) {
            let letter = |unusual: &str, usual: char| match memchr::memmem::find(value, unusual.as_bytes()) {
                Some(_) => char::from(unusual.as_bytes()[2]),
                None => usual,
            };
            let mut orientation = String::from_iter([letter("S=l", 'r'), letter("T=u", 'd')]);
            if texture.extent.depth > 0 {
                orientation.push(letter("R=o", 'i'));
            }
            if !"rdi".starts_with(&orientation) {
                texture.metadata.set_text(ORIENTATION_KEY, &orientation);
            }
        } else if !key.is_empty() && !is_reserved(&key) {
            texture.metadata.keys.insert(key.into_owned(), value.to_vec());
        }
    }
}
