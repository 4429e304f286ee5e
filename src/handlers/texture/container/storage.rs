//! How the pixels in a DDS or KTX 1 file lie, and how those that no GPU takes are widened.

use std::borrow::Cow;

use ktx2::Format;

use super::texture::{Blocks, Extent, Texture};
use crate::import::ImportError;

/// Where red, green, blue and alpha lie in a pixel of an old format that GPUs no longer take.
#[derive(Clone, Copy, Debug)]
pub struct Masks {
    pub bytes: usize,
    pub channels: [u32; 4],
}

impl Masks {
    pub const RGB: Self = Self { bytes: 3, channels: [0xFF, 0xFF00, 0xFF_0000, 0] };
    pub const BGR: Self = Self { bytes: 3, channels: [0xFF_0000, 0xFF00, 0xFF, 0] };

    /// The pixels as RGBA bytes.
    pub fn widen(self, pixels: &[u8]) -> Vec<u8> {
        let mut rgba = Vec::with_capacity(pixels.len() / self.bytes * 4);
        for pixel in pixels.chunks_exact(self.bytes) {
            let value = pixel.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
            for (mask, absent) in self.channels.map(u64::from).into_iter().zip([0, 0, 0, u8::MAX]) {
                rgba.push(((value & mask) * 255 + mask / 2).checked_div(mask).map_or(absent, |scaled| scaled as u8));
            }
        }
        rgba
    }
}

/// How a file's pixels become those of a [`Texture`].
#[derive(Clone, Copy, Debug)]
pub enum Storage {
    Native(Format),
    /// Widened to this four-byte format.
    Masked(Masks, Format),
}

impl Storage {
    pub fn masked(bytes: usize, channels: [u32; 4]) -> Self {
        Self::Masked(Masks { bytes, channels }, Format::R8G8B8A8_UNORM)
    }

    pub fn blocks(self) -> Result<Blocks, ImportError> {
        match self {
            Self::Native(format) => Blocks::of(format),
            Self::Masked(masks, _) => Ok(Blocks::pixels(masks.bytes)),
        }
    }

    pub fn into_texture(self, extent: Extent, levels: Vec<Cow<'_, [u8]>>) -> Texture<'_> {
        match self {
            Self::Native(format) => Texture::new(format, extent, levels),
            Self::Masked(masks, format) => {
                Texture::new(format, extent, levels.iter().map(|level| masks.widen(level).into()).collect())
            }
        }
    }
}
