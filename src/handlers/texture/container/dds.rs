//! Reads DDS of any age, and writes it with the Direct3D 10 header.
//!
//! A DDS file holds each layer with all its mipmaps, where a [`Texture`] holds each mipmap with
//! all its layers.

use std::borrow::Cow;

use ktx2::Format;

use super::bytes::{part, words};
use super::metadata::SWIZZLE_KEY;
use super::sampler::Sampler;
use super::storage::{Masks, Storage};
use super::texture::{Blocks, Extent, Texture};
use super::{dxgi, format};
use crate::handlers::texture::error::unknown_format;
use crate::import::ImportError;

/// Positions in the header, counted in words from the start of the file.
mod at {
    pub const SIZE: usize = 1;
    pub const FLAGS: usize = 2;
    pub const HEIGHT: usize = 3;
    pub const WIDTH: usize = 4;
    pub const PITCH: usize = 5;
    pub const DEPTH: usize = 6;
    pub const LEVELS: usize = 7;
    /// The first three reserved words: a tag, the filter and the wrap mode.
    pub const SAMPLER: usize = 8;
    /// The next two: the width and height without padding, or zeros.
    pub const CONTENT_SIZE: usize = 11;
    pub const PIXEL_SIZE: usize = 19;
    pub const PIXEL_FLAGS: usize = 20;
    pub const FOUR_CC: usize = 21;
    pub const BITS: usize = 22;
    pub const MASKS: usize = 23;
    pub const CAPS: usize = 27;
    pub const CAPS2: usize = 28;
    pub const DXGI_FORMAT: usize = 32;
    pub const DIMENSION: usize = 33;
    pub const MISC: usize = 34;
    pub const LAYERS: usize = 35;
    pub const ALPHA_MODE: usize = 36;
}

const DX10: u32 = u32::from_le_bytes(*b"DX10");
const SAMPLER_TAG: u32 = u32::from_le_bytes(*b"ADBS");
const FLAGS_REQUIRED: u32 = 0x2_1007;
const FLAGS_PITCH: u32 = 0x8;
const FLAGS_LINEAR_SIZE: u32 = 0x8_0000;
const FLAGS_DEPTH: u32 = 0x80_0000;
const PIXEL_ALPHA: u32 = 0x3;
const PIXEL_FOUR_CC: u32 = 0x4;
const PIXEL_YUV_OR_PALETTE: u32 = 0x228;
const PIXEL_LUMINANCE: u32 = 0x2_0000;
const PIXEL_SIGNED: u32 = 0x8_0000;
/// NVIDIA's tools set these two.
const PIXEL_SRGB: u32 = 0x4000_0000;
const PIXEL_NORMAL_MAP: u32 = 0x8000_0000;
const CAPS_TEXTURE: u32 = 0x1000;
const CAPS_COMPLEX: u32 = 0x8;
const CAPS_MIPMAP: u32 = 0x40_0000;
const CAPS2_CUBE: u32 = 0x200;
const CAPS2_ALL_FACES: u32 = 0xFC00;
const CAPS2_VOLUME: u32 = 0x20_0000;
const DIMENSION_2D: u32 = 3;
const DIMENSION_3D: u32 = 4;
const MISC_CUBE: u32 = 0x4;
const ALPHA_PREMULTIPLIED: u32 = 2;

/// With the Direct3D 10 extension, which is zero where a file lacks it.
type Header = [u32; 37];

/// The header, and its length in bytes.
fn header(bytes: &[u8]) -> Result<(Header, usize), ImportError> {
    let old: [u32; 32] = words(bytes)?;
    if old[at::FOUR_CC] == DX10 {
        return Ok((words(bytes)?, size_of::<Header>()));
    }
    Ok((std::array::from_fn(|index| old.get(index).copied().unwrap_or(0)), size_of_val(&old)))
}

pub(super) fn extent(head: &[u8]) -> Result<Extent, ImportError> {
    let (header, _) = header(head)?;
    let is_volume = header[at::CAPS2] & CAPS2_VOLUME != 0 || header[at::DIMENSION] == DIMENSION_3D;
    let is_cube = header[at::CAPS2] & CAPS2_CUBE != 0 || header[at::MISC] & MISC_CUBE != 0;
    let layers = header[at::LAYERS];
    Ok(Extent {
        width: header[at::WIDTH],
        height: header[at::HEIGHT].max(1),
        depth: if is_volume { header[at::DEPTH].max(1) } else { 0 },
        layers: if layers > 1 { layers } else { 0 },
        faces: if is_cube { 6 } else { 1 },
        levels: header[at::LEVELS].max(1),
    })
}

fn storage(header: &Header) -> Result<Storage, ImportError> {
    let (flags, code, bits) = (header[at::PIXEL_FLAGS], header[at::FOUR_CC], header[at::BITS]);
    if code == DX10 {
        let number = header[at::DXGI_FORMAT];
        return dxgi::storage(number).ok_or_else(|| unknown_format(format_args!("DXGI {number}")));
    }
    if flags & PIXEL_FOUR_CC != 0 {
        let code = code.to_le_bytes();
        return dxgi::legacy(code).map(Storage::Native).ok_or_else(|| unknown_format(code.escape_ascii()));
    }
    let [red, green, blue, alpha] = std::array::from_fn(|channel| header[at::MASKS + channel]);
    let masks = [red, green, blue, if flags & PIXEL_ALPHA != 0 { alpha } else { 0 }];
    let is_grey = flags & PIXEL_LUMINANCE != 0 || (green, blue) == (0, 0);
    Ok(Storage::Native(match (bits, masks) {
        (16, [0xFF, 0xFF00, ..]) if flags & PIXEL_SIGNED != 0 => Format::R8G8_SNORM,
        (32, [0xFF, 0xFF00, ..]) if flags & PIXEL_SIGNED != 0 => Format::R8G8B8A8_SNORM,
        (32, [0xFFFF, 0xFFFF_0000, ..]) if flags & PIXEL_SIGNED != 0 => Format::R16G16_SNORM,
        _ if flags & (PIXEL_SIGNED | PIXEL_YUV_OR_PALETTE) != 0 => return Err(unknown_format("YUV, palette or bump")),
        (32, [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000]) => Format::R8G8B8A8_UNORM,
        (32, [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000]) => Format::B8G8R8A8_UNORM,
        (32, [0x3FF, 0xF_FC00, 0x3FF0_0000, 0xC000_0000]) => Format::A2B10G10R10_UNORM_PACK32,
        (32, [0xFFFF, 0xFFFF_0000, 0, 0]) => Format::R16G16_UNORM,
        (16, [0xFFFF, _, _, 0]) => Format::R16_UNORM,
        (8 | 16 | 24 | 32, [.., alpha]) => {
            return Ok(Storage::masked(bits as usize / 8, if is_grey { [red, red, red, alpha] } else { masks }));
        }
        _ => return Err(unknown_format(format_args!("{bits} bits a pixel"))),
    }))
}

pub(super) fn read(bytes: &[u8]) -> Result<Texture<'_>, ImportError> {
    let (header, start) = header(bytes)?;
    let mut extent = extent(bytes)?;
    // Some writers count levels past 1 x 1.
    extent.levels = extent.levels.min(extent.most_levels());
    let storage = storage(&header)?;
    if !matches!(header[at::CAPS2] & CAPS2_ALL_FACES, 0 | CAPS2_ALL_FACES)
        && extent.faces == 6
        && header[at::FOUR_CC] != DX10
    {
        return Err(ImportError::unsupported("it is a cube map that lacks some faces\nSave it with all six."));
    }
    let mut sizes = extent.checked()?.level_sizes(storage.blocks()?)?;
    // Others give a lone cube six layers.
    if (extent.faces, extent.layers) == (6, 6) && sizes.iter().sum::<usize>() / 6 == bytes.len() - start {
        extent.layers = 0;
        sizes.iter_mut().for_each(|size| *size /= 6);
    }

    let data = part(bytes, start, sizes.iter().sum())?;
    let chains = (extent.layers.max(1) * extent.faces) as usize;
    let mut offset = 0;
    let levels = sizes.iter().map(|size| {
        let range = offset..offset + size / chains;
        offset = range.end;
        match chains {
            1 => Cow::Borrowed(&data[range]),
            _ => data.chunks(data.len() / chains).flat_map(|chain| &chain[range.clone()]).copied().collect(),
        }
    });
    let mut texture = storage.into_texture(extent, levels.collect());
    texture.is_premultiplied = header[at::ALPHA_MODE] & 7 == ALPHA_PREMULTIPLIED
        || matches!(&header[at::FOUR_CC].to_le_bytes(), b"DXT2" | b"DXT4");
    if header[at::SAMPLER] == SAMPLER_TAG {
        let name = |names: &[&'static str], word: usize| names.get(header[word] as usize).copied().unwrap_or_default();
        texture.sampler =
            Sampler::named(name(&Sampler::FILTERS, at::SAMPLER + 1), name(&Sampler::WRAPS, at::SAMPLER + 2));
        let content_size = (header[at::CONTENT_SIZE], header[at::CONTENT_SIZE + 1]);
        texture.metadata.content_size = Some(content_size).filter(|&size| size != (0, 0));
    }
    read_color_space(&header, &mut texture);
    Ok(texture)
}

/// Only the Direct3D 10 header has formats that name a colour space, and even it may leave that open.
fn read_color_space(header: &Header, texture: &mut Texture<'_>) {
    let flags = header[at::PIXEL_FLAGS];
    if header[at::FOUR_CC] == DX10 {
        texture.states_color_space = !dxgi::is_typeless(header[at::DXGI_FORMAT]);
    } else if header[at::FOUR_CC].to_le_bytes() == *b"RXGB" {
        // A normal map whose red is stored in alpha.
        texture.metadata.set_text(SWIZZLE_KEY, "agb1");
    } else if flags & PIXEL_SRGB != 0 {
        texture.format = format::srgb(texture.format);
    } else {
        texture.states_color_space = flags & (PIXEL_NORMAL_MAP | PIXEL_SIGNED) != 0;
    }
}

/// The DXGI number to write, and how to widen the pixels if Direct3D has no three-byte twin.
fn stored_as(format: Format) -> Option<(u32, Option<Masks>)> {
    let masks = match format::linear(format) {
        Format::R8G8B8_UNORM => Masks::RGB,
        Format::B8G8R8_UNORM => Masks::BGR,
        _ => return Some((dxgi::number(format)?, None)),
    };
    let widened = if format::is_srgb(format) { Format::R8G8B8A8_SRGB } else { Format::R8G8B8A8_UNORM };
    Some((dxgi::number(widened)?, Some(masks)))
}

/// DDS cannot say that channels or pixels are in another order. Only uncompressed rows can be turned over for it.
fn has_plain_order(texture: &Texture<'_>) -> bool {
    let metadata = &texture.metadata;
    metadata.swizzle().is_none()
        && !metadata.is_right_to_left()
        && !(metadata.is_bottom_up() && texture.is_compressed())
}

pub fn can_hold(texture: &Texture<'_>) -> bool {
    stored_as(texture.format).is_some() && has_plain_order(texture)
}

pub fn write(texture: &Texture<'_>) -> Result<Vec<u8>, ImportError> {
    let (format, extent) = (texture.format, texture.extent);
    let (number, masks) = stored_as(format).ok_or_else(|| {
        ImportError::unsupported(format!("its texels are {format:?}, which DDS cannot carry\nKeep it as .ktx2."))
    })?;
    if !has_plain_order(texture) {
        return Err(ImportError::unsupported(
            "it has a swizzle or an orientation, which DDS cannot carry\nKeep it as .ktx2.",
        ));
    }
    let blocks = if masks.is_some() { Blocks::pixels(4) } else { Blocks::of(format)? };
    let when = |condition: bool, bits: u32| if condition { bits } else { 0 };
    let position = |names: &[&str], name| names.iter().position(|known| *known == name).unwrap_or(0) as u32;
    let (is_cube, is_volume, has_mipmaps) = (extent.faces == 6, extent.depth > 0, extent.levels > 1);
    let (pitch_flag, pitch_rows) =
        if texture.is_compressed() { (FLAGS_LINEAR_SIZE, extent.height) } else { (FLAGS_PITCH, 1) };

    let mut header: Header = [0; _];
    header[0] = u32::from_le_bytes(*b"DDS ");
    header[at::SIZE] = 124;
    header[at::FLAGS] = FLAGS_REQUIRED | pitch_flag | when(is_volume, FLAGS_DEPTH);
    header[at::HEIGHT] = extent.height;
    header[at::WIDTH] = extent.width;
    header[at::PITCH] = blocks.image_size(extent.width, pitch_rows) as u32;
    header[at::DEPTH] = extent.depth;
    header[at::LEVELS] = extent.levels;
    header[at::SAMPLER] = SAMPLER_TAG;
    header[at::SAMPLER + 1] = position(&Sampler::FILTERS, texture.sampler.filter);
    header[at::SAMPLER + 2] = position(&Sampler::WRAPS, texture.sampler.wrap);
    if let Some((width, height)) = texture.metadata.content_size {
        header[at::CONTENT_SIZE] = width;
        header[at::CONTENT_SIZE + 1] = height;
    }
    header[at::PIXEL_SIZE] = 32;
    header[at::PIXEL_FLAGS] = PIXEL_FOUR_CC;
    header[at::FOUR_CC] = DX10;
    header[at::CAPS] =
        CAPS_TEXTURE | when(has_mipmaps, CAPS_MIPMAP) | when(has_mipmaps || is_cube || is_volume, CAPS_COMPLEX);
    header[at::CAPS2] = when(is_cube, CAPS2_CUBE | CAPS2_ALL_FACES) | when(is_volume, CAPS2_VOLUME);
    header[at::DXGI_FORMAT] = number;
    header[at::DIMENSION] = if is_volume { DIMENSION_3D } else { DIMENSION_2D };
    header[at::MISC] = when(is_cube, MISC_CUBE);
    header[at::LAYERS] = extent.layers.max(1);
    header[at::ALPHA_MODE] = when(texture.is_premultiplied, ALPHA_PREMULTIPLIED);

    let mut file = Vec::with_capacity(size_of::<Header>() + texture.size() as usize);
    file.extend(header.into_iter().flat_map(u32::to_le_bytes));
    let chains = (extent.layers.max(1) * extent.faces) as usize;
    for chain in 0..chains {
        for (number, level) in (0..).zip(&texture.levels) {
            let data = &level[chain * (level.len() / chains)..][..level.len() / chains];
            let data = masks.map_or(Cow::Borrowed(data), |masks| masks.widen(data).into());
            if texture.metadata.is_bottom_up() {
                let (width, height) = extent.size(number);
                for image in data.chunks(blocks.image_size(width, height)) {
                    image.rchunks(blocks.image_size(width, 1)).for_each(|row| file.extend_from_slice(row));
                }
            } else {
                file.extend_from_slice(&data);
            }
        }
    }
    Ok(file)
}
