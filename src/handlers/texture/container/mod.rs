//! Textures in a GPU's own formats, and the files that hold them.
//!
//! Readers check every size against the file before they copy anything. No texel is decoded here.

pub(super) mod dds;
mod dxgi;
mod gl;
mod ktx1;
pub(super) mod ktx2;

use std::borrow::Cow;

use ctt::{Format, FormatExt};

use super::probe::{self, Kind};
use super::{cut_short, damaged};
use crate::import::ImportError;

/// The most that the levels of one texture may take once inflated or widened.
const MAX_TEXEL_BYTES: u64 = 2 << 30;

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

/// How a renderer should sample a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sampler {
    pub filter: &'static str,
    pub wrap: &'static str,
}

impl Sampler {
    /// A DDS file stores positions in these two lists, so add only at their ends.
    pub const FILTERS: [&str; 4] = ["Point", "Bilinear", "Trilinear", "Anisotropic"];
    pub const WRAPS: [&str; 5] = ["Repeat", "Clamp", "Mirror", "MirrorOnce", "Border"];

    /// An unknown name gives the default.
    pub fn named(filter: &str, wrap: &str) -> Self {
        Self {
            filter: Self::FILTERS.into_iter().find(|name| *name == filter).unwrap_or("Anisotropic"),
            wrap: Self::WRAPS.into_iter().find(|name| *name == wrap).unwrap_or("Repeat"),
        }
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self::named("", "")
    }
}

/// The dimensions of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Extent {
    pub width: u32,
    pub height: u32,
    /// Zero unless it is a volume.
    pub depth: u32,
    /// Zero unless it is an array.
    pub layers: u32,
    /// One, or six for a cube map.
    pub faces: u32,
    pub levels: u32,
}

impl Extent {
    pub fn flat(width: u32, height: u32) -> Self {
        Self { width, height, depth: 0, layers: 0, faces: 1, levels: 1 }
    }

    pub fn size(&self, level: u32) -> (u32, u32) {
        ((self.width >> level).max(1), (self.height >> level).max(1))
    }

    /// How many two-dimensional images a level has.
    pub fn images(&self, level: u32) -> u64 {
        (u64::from(self.layers.max(1)) * u64::from(self.faces)).saturating_mul((self.depth >> level).max(1).into())
    }

    /// The length of a whole chain of mipmaps.
    pub fn most_levels(&self) -> u32 {
        self.width.max(self.height).max(self.depth).max(1).ilog2() + 1
    }

    fn checked(self) -> Result<Self, ImportError> {
        if !matches!(self.faces, 1 | 6) {
            return Err(damaged(format_args!("its header claims {} faces", self.faces)));
        }
        probe::check_size(self.width, self.height, self.images(0))?;
        if self.levels > self.most_levels() {
            return Err(damaged(format_args!("its header claims {} mipmaps, more than its size allows", self.levels)));
        }
        Ok(self)
    }

    /// The bytes in each level of a checked extent.
    fn level_sizes(&self, blocks: Blocks) -> Result<Vec<usize>, ImportError> {
        let size = |level| {
            let (width, height) = self.size(level);
            blocks.image_size(width, height) as u64 * self.images(level)
        };
        if (0..self.levels).map(size).sum::<u64>() > MAX_TEXEL_BYTES {
            return Err(ImportError::failed(
                "it is too large: its texels take more than 2 GiB\nShrink it or split it.",
            ));
        }
        Ok((0..self.levels).map(|level| size(level) as usize).collect())
    }
}

/// The unit that a format is stored in. An uncompressed format has blocks of one pixel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blocks {
    pub width: u32,
    pub height: u32,
    pub bytes: usize,
    /// The fewest blocks along a side, however small the image.
    fewest: u32,
}

impl Blocks {
    fn pixels(bytes: usize) -> Self {
        Self { width: 1, height: 1, bytes, fewest: 1 }
    }

    pub fn of(format: Format) -> Result<Self, ImportError> {
        let pvrtc = |width, fewest| Self { width, height: 4, bytes: 8, fewest };
        Ok(match (format, format.block_size().zip(format.bytes_per_block()), format.bytes_per_pixel()) {
            (_, Some(((width, height), bytes)), _) => {
                Self { width: width.into(), height: height.into(), bytes, fewest: 1 }
            }
            (_, _, Some(bytes)) => Self::pixels(bytes),
            (Format::PVRTC1_2BPP_UNORM_BLOCK | Format::PVRTC1_2BPP_SRGB_BLOCK, ..) => pvrtc(8, 2),
            (Format::PVRTC1_4BPP_UNORM_BLOCK | Format::PVRTC1_4BPP_SRGB_BLOCK, ..) => pvrtc(4, 2),
            (Format::PVRTC2_2BPP_UNORM_BLOCK | Format::PVRTC2_2BPP_SRGB_BLOCK, ..) => pvrtc(8, 1),
            (Format::PVRTC2_4BPP_UNORM_BLOCK | Format::PVRTC2_4BPP_SRGB_BLOCK, ..) => pvrtc(4, 1),
            _ => return Err(unknown_format(format_args!("{format:?}"))),
        })
    }

    pub fn image_size(&self, width: u32, height: u32) -> usize {
        let count = |length: u32, block| length.div_ceil(block).max(self.fewest) as usize;
        (count(width, self.width) * count(height, self.height)).saturating_mul(self.bytes)
    }
}

pub(super) struct Texture<'a> {
    pub format: Format,
    pub extent: Extent,
    /// From the largest. Each holds its images by layer, then face, then slice.
    pub levels: Vec<Cow<'a, [u8]>>,
    pub sampler: Sampler,
    pub is_premultiplied: bool,
    /// Whether the first row is the bottom one, as OpenGL has it.
    pub is_bottom_up: bool,
}

impl<'a> Texture<'a> {
    pub fn new(format: Format, extent: Extent, levels: Vec<Cow<'a, [u8]>>) -> Self {
        Self { format, extent, levels, sampler: Sampler::default(), is_premultiplied: false, is_bottom_up: false }
    }

    pub fn is_compressed(&self) -> bool {
        self.format.bytes_per_pixel().is_none()
    }

    pub fn size(&self) -> u64 {
        self.levels.iter().map(|level| level.len() as u64).sum()
    }

    pub fn image(&self, level: u32, at: usize) -> &[u8] {
        let data = &self.levels[level as usize];
        let size = data.len() / self.extent.images(level) as usize;
        &data[at * size..][..size]
    }

    /// Drops the levels above `max_size` as far as smaller ones exist, and the mipmaps if unwanted.
    pub fn keep_levels(&mut self, max_size: u32, mipmaps: bool) {
        let extent = self.extent;
        let fits = |&level: &u32| matches!(extent.size(level), (width, height) if width.max(height) <= max_size);
        let first = (0..extent.levels).find(fits).unwrap_or(extent.levels - 1);
        let ((width, height), levels) = (extent.size(first), if mipmaps { extent.levels - first } else { 1 });
        let depth = if extent.depth == 0 { 0 } else { (extent.depth >> first).max(1) };
        self.extent = Extent { width, height, depth, levels, ..extent };
        self.levels.drain(..first as usize);
        self.levels.truncate(levels as usize);
    }
}

/// Where red, green, blue and alpha lie in a pixel of an old format that GPUs no longer take.
#[derive(Clone, Copy, Debug)]
struct Masks {
    bytes: usize,
    channels: [u32; 4],
}

impl Masks {
    const RGB: Self = Self { bytes: 3, channels: [0xFF, 0xFF00, 0xFF_0000, 0] };
    const BGR: Self = Self { bytes: 3, channels: [0xFF_0000, 0xFF00, 0xFF, 0] };

    /// The pixels as RGBA bytes.
    fn widen(self, pixels: &[u8]) -> Vec<u8> {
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
enum Storage {
    Native(Format),
    /// Widened to this four-byte format.
    Masked(Masks, Format),
}

impl Storage {
    fn masked(bytes: usize, channels: [u32; 4]) -> Self {
        Self::Masked(Masks { bytes, channels }, Format::R8G8B8A8_UNORM)
    }

    fn blocks(self) -> Result<Blocks, ImportError> {
        match self {
            Self::Native(format) => Blocks::of(format),
            Self::Masked(masks, _) => Ok(Blocks::pixels(masks.bytes)),
        }
    }

    fn into_texture(self, extent: Extent, levels: Vec<Cow<'_, [u8]>>) -> Texture<'_> {
        match self {
            Self::Native(format) => Texture::new(format, extent, levels),
            Self::Masked(masks, format) => {
                Texture::new(format, extent, levels.iter().map(|level| masks.widen(level).into()).collect())
            }
        }
    }
}

/// The `length` bytes at `start`.
fn part(bytes: &[u8], start: usize, length: usize) -> Result<&[u8], ImportError> {
    bytes.get(start..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)
}

/// The first `N` little-endian words.
fn words<const N: usize>(bytes: &[u8]) -> Result<[u32; N], ImportError> {
    let words: &[[u8; 4]; N] = bytes.as_chunks().0.first_chunk().ok_or_else(cut_short)?;
    Ok(words.map(u32::from_le_bytes))
}

fn unknown_format(name: impl std::fmt::Display) -> ImportError {
    ImportError::unsupported(format!("its pixel format, {name}, is not supported\nSave it as RGBA, BC or ASTC."))
}
