//! Reads KTX 1, the container that speaks in OpenGL's terms. Nothing writes it.

use std::borrow::Cow;

use super::bytes::{part, words};
use super::gl;
use super::texture::{Extent, Texture};
use crate::handlers::texture::error::{damaged, unknown_format};
use crate::import::ImportError;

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
    let is_bottom_up = memchr::memmem::find(metadata, b"KTXorientation\0S=r,T=u").is_some();
    Ok(Texture { is_bottom_up, ..storage.into_texture(extent, levels) })
}
