//! A texture in a GPU format, apart from the file that holds it.

use std::borrow::Cow;

use ktx2::Format;
use ktx2::dfd::ChannelTypeQualifiers;

use super::format;
use super::metadata::Metadata;
use super::sampler::Sampler;
use crate::handlers::texture::error::{damaged, unknown_format};
use crate::handlers::texture::limits::check_size;
use crate::import::ImportError;

/// The most that the levels of one texture may take once inflated or widened.
const MAX_TEXEL_BYTES: u64 = 2 << 30;

/// The dimensions of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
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

    pub fn checked(self) -> Result<Self, ImportError> {
        if !matches!(self.faces, 1 | 6) {
            return Err(damaged(format_args!("its header claims {} faces", self.faces)));
        }
        check_size(self.width, self.height, self.images(0))?;
        if self.levels > self.most_levels() {
            return Err(damaged(format_args!("its header claims {} mipmaps, more than its size allows", self.levels)));
        }
        Ok(self)
    }

    /// The bytes in each level of a checked extent.
    pub fn level_sizes(&self, blocks: Blocks) -> Result<Vec<usize>, ImportError> {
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
pub struct Blocks {
    pub width: u32,
    pub height: u32,
    pub bytes: usize,
    /// The fewest blocks along a side, however small the image.
    fewest: u32,
}

impl Blocks {
    pub fn pixels(bytes: usize) -> Self {
        Self { width: 1, height: 1, bytes, fewest: 1 }
    }

    pub fn of(format: Format) -> Result<Self, ImportError> {
        let pvrtc = |width, fewest| Self { width, height: 4, bytes: 8, fewest };
        let described = format::descriptor(format).map(|basic| {
            (basic.texel_block_dimensions.map(|side| u32::from(side.get())), basic.bytes_planes[0].into())
        });
        Ok(match (format, described) {
            (Format::PVRTC1_2BPP_UNORM_BLOCK | Format::PVRTC1_2BPP_SRGB_BLOCK, ..) => pvrtc(8, 2),
            (Format::PVRTC1_4BPP_UNORM_BLOCK | Format::PVRTC1_4BPP_SRGB_BLOCK, ..) => pvrtc(4, 2),
            (Format::PVRTC2_2BPP_UNORM_BLOCK | Format::PVRTC2_2BPP_SRGB_BLOCK, ..) => pvrtc(8, 1),
            (Format::PVRTC2_4BPP_UNORM_BLOCK | Format::PVRTC2_4BPP_SRGB_BLOCK, ..) => pvrtc(4, 1),
            (_, Some(([1, 1, 1, 1], bytes @ 1..))) => Self::pixels(bytes),
            (_, Some(([width, height, 1, 1], bytes @ 1..))) if height > 1 => Self { width, height, bytes, fewest: 1 },
            _ => return Err(unknown_format(format_args!("{format:?}"))),
        })
    }

    /// The next size that is whole blocks.
    pub fn whole(&self, (width, height): (u32, u32)) -> (u32, u32) {
        (width.next_multiple_of(self.width), height.next_multiple_of(self.height))
    }

    pub fn image_size(&self, width: u32, height: u32) -> usize {
        let count = |length: u32, block| length.div_ceil(block).max(self.fewest) as usize;
        (count(width, self.width) * count(height, self.height)).saturating_mul(self.bytes)
    }
}

pub struct Texture<'a> {
    pub format: Format,
    pub extent: Extent,
    /// From the largest. Each holds its images by layer, then face, then slice.
    pub levels: Vec<Cow<'a, [u8]>>,
    pub sampler: Sampler,
    pub is_premultiplied: bool,
    /// False where the file had no way to say whether it is sRGB. `format` is then the linear one.
    pub states_color_space: bool,
    pub metadata: Metadata,
}

impl<'a> Texture<'a> {
    pub fn new(format: Format, extent: Extent, levels: Vec<Cow<'a, [u8]>>) -> Self {
        Self {
            format,
            extent,
            levels,
            sampler: Sampler::default(),
            is_premultiplied: false,
            states_color_space: true,
            metadata: Metadata::default(),
        }
    }

    pub fn is_compressed(&self) -> bool {
        !Blocks::of(self.format).is_ok_and(|blocks| blocks.width == 1)
    }

    fn has_samples(&self, qualifier: ChannelTypeQualifiers) -> bool {
        format::samples(self.format).iter().any(|sample| sample.channel_type_qualifiers.contains(qualifier))
    }

    pub fn is_float(&self) -> bool {
        self.has_samples(ChannelTypeQualifiers::FLOAT) || self.has_samples(ChannelTypeQualifiers::EXPONENT)
    }

    pub fn is_signed(&self) -> bool {
        self.has_samples(ChannelTypeQualifiers::SIGNED)
    }

    /// How many channels the format has.
    pub fn channels(&self) -> usize {
        use Format as F;
        match format::linear(self.format) {
            F::BC4_UNORM_BLOCK | F::BC4_SNORM_BLOCK | F::EAC_R11_UNORM_BLOCK | F::EAC_R11_SNORM_BLOCK => 1,
            F::BC5_UNORM_BLOCK | F::BC5_SNORM_BLOCK | F::EAC_R11G11_UNORM_BLOCK | F::EAC_R11G11_SNORM_BLOCK => 2,
            F::BC1_RGB_UNORM_BLOCK | F::BC6H_UFLOAT_BLOCK | F::BC6H_SFLOAT_BLOCK | F::ETC2_R8G8B8_UNORM_BLOCK => 3,
            F::E5B9G9R9_UFLOAT_PACK32 => 3,
            _ if self.is_compressed() => 4,
            _ => format::samples(self.format).len(),
        }
    }

    /// Whether it may hold colours that alpha has yet to multiply. BC1's hidden pixels are black already.
    pub fn is_straight_alpha(&self) -> bool {
        self.channels() == 4 && !self.is_premultiplied && format::linear(self.format) != Format::BC1_RGBA_UNORM_BLOCK
    }

    /// Whether the file says that its whole-number samples are not sRGB.
    pub fn states_linear(&self) -> bool {
        self.states_color_space && !self.is_float() && !format::is_srgb(self.format)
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
    /// Returns the number of the level that is now the largest.
    pub fn keep_levels(&mut self, max_size: u32, mipmaps: bool) -> u32 {
        let extent = self.extent;
        let fits = |&level: &u32| matches!(extent.size(level), (width, height) if width.max(height) <= max_size);
        let first = (0..extent.levels).find(fits).unwrap_or(extent.levels - 1);
        let ((width, height), levels) = (extent.size(first), if mipmaps { extent.levels - first } else { 1 });
        let depth = if extent.depth == 0 { 0 } else { (extent.depth >> first).max(1) };
        self.extent = Extent { width, height, depth, levels, ..extent };
        self.levels.drain(..first as usize);
        self.levels.truncate(levels as usize);
        if let Some((width, height)) = self.metadata.content_size {
            self.metadata.content_size = Some(Extent::flat(width, height).size(first));
        }
        first
    }
}
