//! TIFF: the first image of a file, in any common layout of samples.
//!
//! The `tiff` crate decompresses the samples, and this module says what they mean.

use std::io::{Cursor, ErrorKind, Read, Seek};

use half::f16;
use image::metadata::Orientation;
use tiff::TiffError;
use tiff::decoder::{ChunkType, Decoder, Limits};
use tiff::tags::{ByteOrder, Tag};

use super::output::{Decoded, Header};
use crate::handlers::texture::error::{cut_short, damaged};
use crate::handlers::texture::image::{Image, Sample};
use crate::handlers::texture::limits::check_size;
use crate::handlers::texture::options::ExtraChannel;
use crate::import::{ImportError, SourceReader};

/// The most samples, and bits, in a pixel. All of them are held while the image is decoded.
const MAX_SAMPLES: usize = 8;
const MAX_PIXEL_BITS: usize = 256;
/// A tile may have this side however small its image is. A larger one must be less than twice the image's.
const MAX_SPARE_TILE_SIDE: u32 = 1024;

/// Values of the tag `ExtraSamples`.
const ASSOCIATED_ALPHA: u16 = 1;
const UNASSOCIATED_ALPHA: u16 = 2;

pub fn header(reader: &mut dyn SourceReader) -> Result<Header, ImportError> {
    reader.rewind()?;
    let layout = Layout::read(&mut Decoder::new(reader).map_err(failed)?, ExtraChannel::Ignored)?;
    let (width, height) =
        if layout.is_sideways() { (layout.height, layout.width) } else { (layout.width, layout.height) };
    let bits = if layout.model == Model::Palette { 8 } else { layout.bits.max(8) };
    // Half floats are decoded to whole ones.
    let bits = if layout.is_float { bits.max(32) } else { bits };
    Ok(Header { width, height, channels: layout.channels() as u8, bits: bits as u8 })
}

pub fn decode(bytes: &[u8], extra: ExtraChannel) -> Result<Decoded, ImportError> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(failed)?;
    let layout = Layout::read(&mut decoder, extra)?;
    check_size(layout.width, layout.height, 1)?;
    let samples = read_samples(bytes, &mut decoder, &layout)?;

    let mut image = if layout.is_ready() {
        Image {
            width: layout.width,
            height: layout.height,
            channels: layout.samples,
            sample: layout.sample(),
            data: samples,
        }
    } else {
        layout.convert(samples)
    };
    image.orient(layout.orientation);
    // Floating-point colour can be brighter than its alpha allows, which division would lose.
    let is_premultiplied = layout.is_associated && layout.is_float;
    if layout.is_associated && !layout.is_float {
        image.unpremultiply();
    }
    Ok(Decoded { is_premultiplied, ..image.into() })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Model {
    WhiteIsZero,
    Grey,
    Rgb,
    Palette,
    Cmyk,
    YCbCr,
}

struct Layout {
    width: u32,
    height: u32,
    model: Model,
    /// In each pixel, extra ones included.
    samples: usize,
    bits: usize,
    is_float: bool,
    is_planar: bool,
    /// The rows decoded for each plane. Tiled planes are taken whole, since the `tiff` crate trims
    /// the bottom tiles of the first plane alone, and writes past the others.
    plane_height: u32,
    /// Which sample is alpha.
    alpha: Option<usize>,
    /// Whether the colours are multiplied by alpha.
    is_associated: bool,
    /// All the reds, then the greens and the blues.
    palette: Vec<u16>,
    orientation: Orientation,
}

impl Layout {
    fn read(decoder: &mut Decoder<impl Read + Seek>, extra: ExtraChannel) -> Result<Self, ImportError> {
        const JPEG: u16 = 7;
        let (width, height) = decoder.dimensions().map_err(failed)?;
        let tile = (decoder.get_chunk_type() == ChunkType::Tile).then(|| decoder.chunk_dimensions());
        let mut list = |tag| decoder.find_tag_unsigned_vec::<u16>(tag).map(Option::unwrap_or_default).map_err(failed);
        let extras = list(Tag::ExtraSamples)?;
        let palette = list(Tag::ColorMap)?;
        let orientation = list(Tag::Orientation).ok().and_then(|list| u8::try_from(*list.first()?).ok());
        // Each of these tags is 1 by default.
        let mut value = |tag| list(tag).map(|list| list.first().copied().unwrap_or(1));

        let samples = usize::from(value(Tag::SamplesPerPixel)?);
        let bits = usize::from(value(Tag::BitsPerSample)?);
        let (model, colors) = match value(Tag::PhotometricInterpretation)? {
            0 => (Model::WhiteIsZero, 1),
            1 => (Model::Grey, 1),
            2 => (Model::Rgb, 3),
            3 => (Model::Palette, 1),
            5 => (Model::Cmyk, 4),
            6 if value(Tag::Compression)? == JPEG => (Model::YCbCr, 3),
            6 => return Err(unsupported("YCbCr colour outside JPEG")),
            8..=10 => return Err(unsupported("Lab colour")),
            other => return Err(unsupported(format_args!("photometric interpretation {other}"))),
        };
        let is_float = match (value(Tag::SampleFormat)?, bits) {
            (1, 1 | 2 | 4 | 8 | 16 | 32 | 64) => false,
            (3, 16 | 32 | 64) => true,
            (2, _) => return Err(unsupported("signed samples")),
            (format, _) => return Err(unsupported(format_args!("{bits}-bit samples of format {format}"))),
        };
        if value(Tag::FillOrder)? != 1 {
            return Err(unsupported("its bits are in reverse order"));
        }
        if samples > MAX_SAMPLES || samples * bits > MAX_PIXEL_BITS {
            return Err(unsupported(format_args!("{samples} samples of {bits} bits in a pixel")));
        }
        if samples < colors {
            return Err(damaged("it has too few samples for its colours"));
        }
        if model == Model::Palette && (is_float || bits > 16 || palette.len() != 3 << bits) {
            return Err(damaged("its palette is damaged"));
        }

        let is_planar = value(Tag::PlanarConfiguration)? == 2 && samples > 1;
        let mut plane_height = height;
        if let Some((tile_width, tile_height)) = tile {
            let is_too_large = |tile: u32, image: u32| tile > MAX_SPARE_TILE_SIDE && tile / 2 >= image;
            if is_too_large(tile_width, width) || is_too_large(tile_height, height) {
                return Err(unsupported("its tiles are too large"));
            }
            if is_planar {
                plane_height = height.checked_next_multiple_of(tile_height).unwrap_or(u32::MAX);
            }
        }

        let marked = extras.iter().position(|&kind| matches!(kind, ASSOCIATED_ALPHA | UNASSOCIATED_ALPHA));
        let alpha = match marked {
            Some(at) => Some(samples - extras.len() + at),
            // Old programs add a sample for alpha and do not say so.
            None if extras.is_empty() && samples == colors + 1 => Some(colors),
            None if extra == ExtraChannel::Alpha && samples > colors => Some(colors),
            None => None,
        };
        Ok(Self {
            width,
            height,
            model,
            samples,
            bits,
            is_float,
            is_planar,
            plane_height,
            alpha: alpha.filter(|&at| at >= colors),
            is_associated: marked.is_some_and(|at| extras[at] == ASSOCIATED_ALPHA),
            palette,
            orientation: orientation.and_then(Orientation::from_exif).unwrap_or(Orientation::NoTransforms),
        })
    }

    fn is_sideways(&self) -> bool {
        self.orientation.to_exif() > 4
    }

    /// Those of the decoded image.
    fn channels(&self) -> usize {
        let colors = if matches!(self.model, Model::Grey | Model::WhiteIsZero) { 1 } else { 3 };
        colors + usize::from(self.alpha.is_some())
    }

    /// That of the decoded image.
    fn sample(&self) -> Sample {
        if self.is_float {
            Sample::F32
        } else if self.bits <= 8 || self.model == Model::Palette {
            Sample::U8
        } else {
            Sample::U16
        }
    }

    /// Whether the samples already lie as an [`Image`] has them.
    fn is_ready(&self) -> bool {
        matches!(self.model, Model::Grey | Model::Rgb)
            && !self.is_planar
            && self.samples == self.channels()
            && self.bits == self.sample() as usize * 8
    }

    fn convert(&self, samples: Vec<u8>) -> Image {
        let mut image = Image::blank(self.width, self.height, self.channels(), self.sample());
        let (sample, pixel_size, row_size) = (image.sample, image.pixel_size(), image.row_size());
        for (y, row) in image.data.chunks_exact_mut(row_size).enumerate() {
            for (x, pixel) in row.chunks_exact_mut(pixel_size).enumerate() {
                let value = |index| self.value(&samples, x, y, index);
                let mut outs = pixel.chunks_exact_mut(sample as usize);
                if let Some(alpha) = self.alpha
                    && let Some(out) = outs.next_back()
                {
                    sample.write(value(alpha), out);
                }
                outs.zip(self.color(value)).for_each(|(out, color)| sample.write(color, out));
            }
        }
        image
    }

    /// One sample of a pixel. Whole numbers are scaled to lie between 0 and 1.
    fn value(&self, samples: &[u8], x: usize, y: usize, index: usize) -> f32 {
        let width = self.width as usize;
        let (row, across, position) = if self.is_planar {
            (index * self.plane_height as usize + y, width, x)
        } else {
            (y, width * self.samples, x * self.samples + index)
        };
        let bit = position * self.bits;
        let bytes = &samples[row * (across * self.bits).div_ceil(8) + bit / 8..][..self.bits.div_ceil(8)];
        match (self.is_float, self.bits) {
            (true, 16) => f16::from_bits(bytemuck::pod_read_unaligned(bytes)).to_f32(),
            (true, 32) => bytemuck::pod_read_unaligned(bytes),
            (true, _) => bytemuck::pod_read_unaligned::<f64>(bytes) as f32,
            (false, 16) => Sample::U16.read(bytes),
            (false, 32) => bytemuck::pod_read_unaligned::<u32>(bytes) as f32 / u32::MAX as f32,
            (false, 64) => bytemuck::pod_read_unaligned::<u64>(bytes) as f32 / u64::MAX as f32,
            (false, bits) => {
                let largest = u8::MAX >> (8 - bits);
                f32::from((bytes[0] >> (8 - bits - bit % 8)) & largest) / f32::from(largest)
            }
        }
    }

    /// The red, green and blue of a pixel, from its samples.
    fn color(&self, value: impl Fn(usize) -> f32) -> [f32; 3] {
        match self.model {
            Model::WhiteIsZero => [1.0 - value(0); 3],
            Model::Grey => [value(0); 3],
            Model::Rgb => [0, 1, 2].map(value),
            Model::Palette => {
                let entries = self.palette.len() / 3;
                let index = (value(0) * (entries - 1) as f32).round() as usize;
                [0, 1, 2].map(|color| f32::from(self.palette[color * entries + index] >> 8) / 255.0)
            }
            Model::Cmyk => [0, 1, 2].map(|ink| (1.0 - value(ink)) * (1.0 - value(3))),
            Model::YCbCr => {
                let [luma, blue, red] = [value(0), value(1) - 128.0 / 255.0, value(2) - 128.0 / 255.0];
                [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue]
            }
        }
    }
}

/// Every sample of every plane, in this machine's byte order.
///
/// The `tiff` crate is given a copy of the file that calls its samples grey, which it hands over as
/// they are. Otherwise it would refuse a palette, drop extra samples, and then undo a predictor wrongly.
fn read_samples(bytes: &[u8], original: &mut Decoder<Cursor<&[u8]>>, layout: &Layout) -> Result<Vec<u8>, ImportError> {
    const BLACK_IS_ZERO: u16 = 1;
    let height = u16::try_from(layout.plane_height).map_err(|_| unsupported("its tiles are too large"))?;
    let changes = [(Tag::PhotometricInterpretation, BLACK_IS_ZERO), (Tag::ImageLength, height)];
    let directory = original.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
    let mut file = bytes.to_vec();
    for (tag, value) in changes {
        set_tag(&mut file, directory, original.byte_order(), tag, value).ok_or_else(cut_short)?;
    }

    let mut limits = Limits::default();
    limits.intermediate_buffer_size = usize::MAX;
    let mut decoder = Decoder::new(Cursor::new(&file)).map_err(failed)?.with_limits(limits);
    for (tag, value) in changes {
        if decoder.get_tag_u32(tag).map_err(failed)? != u32::from(value) {
            return Err(damaged("its header has a tag twice"));
        }
    }
    let mut samples = vec![0; decoder.image_buffer_layout().map_err(failed)?.complete_len];
    decoder.read_image_bytes(&mut samples).map_err(failed)?;
    Ok(samples)
}

/// Overwrites a tag of one value, in the directory at this offset.
fn set_tag(file: &mut [u8], directory: usize, order: ByteOrder, tag: Tag, value: u16) -> Option<()> {
    const SHORT: u16 = 3;
    let short = |value: u16| if order == ByteOrder::BigEndian { value.to_be_bytes() } else { value.to_le_bytes() };
    let is_big_tiff = file.get(2..4)? == short(43);
    let (count_size, entry_size, value_at) = if is_big_tiff { (8, 20, 12) } else { (2, 12, 8) };

    let mut entries = file.get_mut(directory + count_size..)?.chunks_exact_mut(entry_size);
    let entry = entries.find(|entry| entry[..2] == short(tag.to_u16()))?;
    entry[2..4].copy_from_slice(&short(SHORT));
    entry[value_at..][..2].copy_from_slice(&short(value));
    Some(())
}

fn unsupported(what: impl std::fmt::Display) -> ImportError {
    ImportError::unsupported(format!(
        "it cannot be decoded: {what}\nExport it as an RGB or grey TIFF with LZW or ZIP compression."
    ))
}

fn failed(error: TiffError) -> ImportError {
    match error {
        TiffError::UnsupportedError(what) => unsupported(what),
        TiffError::IoError(error) if error.raw_os_error().is_some() => error.into(),
        TiffError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => cut_short(),
        error => damaged(format_args!("it is damaged or cut short: {error}")),
    }
}
