//! Turns images into the texels of a GPU format.
//!
//! The unit of work is one row of blocks, which depends on no other. So a large texture spreads
//! over all cores, and the bytes are the same for any number of them.

use ctt_bc7f::bindings::{cPackBC7FlagDefault, cPackBC7FlagDefaultFaster};
use ctt_intel_texture_compressor::{Surface, bc1, bc3, bc4, bc5, bc6h, bc7};
use half::f16;
use ktx2::Format;
use rayon::prelude::*;

use super::container::{Blocks, format};
use super::image::{Curve, Image};
use super::options::{Effort, Encoding, Options};
use super::resample::PARALLEL_PIXELS;
use super::{astc, etc};
use crate::import::{CookContext, ImportError};

/// Part of the import key, since another encoder gives other bytes.
pub(super) const ENCODERS: &str =
    "ctt 0.6: BC7F (BC7 Low and Normal), Intel ISPC (BC7 High and small, other BC), astcenc, etcpak";
/// BC7F builds its tables once in each process, which takes far longer than ISPC does over this many pixels.
const SMALL_PIXELS: usize = 64 * 64;
/// How many pixels are encoded between two looks at whether the cook is still wanted.
const BATCH_PIXELS: usize = 1 << 20;

pub(super) struct Encoder {
    rows: RowEncoder,
    /// It runs its own threads, and is too costly to set up for each row.
    astc: Option<astc::Compressor>,
}

#[derive(Clone, Copy)]
struct RowEncoder {
    encoding: Encoding,
    curve: Curve,
    effort: Effort,
    is_small: bool,
    is_transparent: bool,
    alpha_cutoff: u8,
}

impl Encoder {
    pub fn new(
        encoding: Encoding,
        curve: Curve,
        is_transparent: bool,
        pixels: usize,
        options: &Options,
    ) -> Result<Self, ImportError> {
        let (effort, alpha_cutoff) = (options.effort, (options.alpha_cutoff * 255.0).ceil() as u8);
        let astc = match encoding {
            Encoding::Astc(side) => Some(astc::Compressor::new(side, Some(curve), effort, pixels)?),
            Encoding::AstcHdr(side) => Some(astc::Compressor::new(side, None, effort, pixels)?),
            _ => None,
        };
        let is_small = pixels <= SMALL_PIXELS;
        Ok(Self { rows: RowEncoder { encoding, curve, effort, is_small, is_transparent, alpha_cutoff }, astc })
    }

    pub fn format(&self) -> Format {
        let linear = linear_format(self.rows.encoding);
        if self.rows.curve == Curve::Srgb { format::srgb(linear) } else { linear }
    }

    /// The texels of `images`, which have one size, one after another.
    pub fn encode(&mut self, images: &[Image], context: &CookContext<'_>) -> Result<Vec<u8>, ImportError> {
        let (blocks, rows) = (Blocks::of(self.format())?, self.rows);
        let (width, height) = (images[0].width, images[0].height);
        let (row_size, image_size) = (blocks.image_size(width, 1), blocks.image_size(width, height));
        let row_pixels = (width * blocks.height) as usize;
        let batch_rows = BATCH_PIXELS.div_ceil(row_pixels);

        let mut texels = vec![0; image_size * images.len()];
        for (image, out) in images.iter().zip(texels.chunks_mut(image_size)) {
            for (batch, out) in out.chunks_mut(batch_rows * row_size).enumerate() {
                context.check_cancelled()?;
                let top = |row: usize| (batch * batch_rows + row) as u32 * blocks.height;
                let encode_row = |(row, out): (usize, &mut [u8])| rows.encode(image, top(row), out);
                let count = out.len() / row_size;
                if let Some(astc) = &mut self.astc {
                    astc.compress(image, top(0)..top(count).min(height), rows.curve, out)?;
                } else if count * row_pixels < PARALLEL_PIXELS {
                    out.chunks_mut(row_size).enumerate().for_each(encode_row);
                } else {
                    out.par_chunks_mut(row_size).enumerate().for_each(encode_row);
                }
            }
        }
        Ok(texels)
    }
}

pub(super) fn linear_format(encoding: Encoding) -> Format {
    match encoding {
        Encoding::Bc1 => Format::BC1_RGBA_UNORM_BLOCK,
        Encoding::Bc3 => Format::BC3_UNORM_BLOCK,
        Encoding::Bc4 => Format::BC4_UNORM_BLOCK,
        Encoding::Bc5 => Format::BC5_UNORM_BLOCK,
        Encoding::Bc6h => Format::BC6H_UFLOAT_BLOCK,
        Encoding::Bc7 => Format::BC7_UNORM_BLOCK,
        Encoding::Astc(side) => astc::formats(side).0,
        Encoding::AstcHdr(side) => astc::formats(side).1,
        Encoding::Etc(member) => etc::format(member),
        Encoding::R8 => Format::R8_UNORM,
        Encoding::Rg8 => Format::R8G8_UNORM,
        Encoding::Rgba8 => Format::R8G8B8A8_UNORM,
        Encoding::R16 => Format::R16_UNORM,
        Encoding::Rgba16f => Format::R16G16B16A16_SFLOAT,
    }
}

impl RowEncoder {
    /// Encodes the row of blocks, or of pixels, that starts at pixel row `top`.
    fn encode(self, image: &Image, top: u32, out: &mut [u8]) {
        let bytes = |side| strip(image, top, side, |y, out| image.read_bytes(y, self.curve, out));
        let linear = |side| strip(image, top, side, |y, out| image.read_linear(y, self.curve, out));
        match self.encoding {
            Encoding::Rgba8 => image.read_bytes(top, self.curve, out.as_chunks_mut().0),
            Encoding::Rg8 => out.copy_from_slice(first_channels::<2>(&bytes(1)).as_flattened()),
            Encoding::R8 => out.copy_from_slice(first_channels::<1>(&bytes(1)).as_flattened()),
            Encoding::R16 => {
                for (out, [red, ..]) in out.as_chunks_mut().0.iter_mut().zip(linear(1)) {
                    *out = ((red * 65_535.0 + 0.5) as u16).to_le_bytes();
                }
            }
            Encoding::Rgba16f => out.copy_from_slice(halves(&linear(1)).as_flattened()),
            Encoding::Bc6h => {
                let settings = match self.effort {
                    Effort::Low => bc6h::very_fast_settings(),
                    Effort::Normal => bc6h::fast_settings(),
                    Effort::High => bc6h::basic_settings(),
                };
                // The encoder would take a sign bit for great brightness.
                let unsigned = |half: [u8; 2]| if half[1] < 0x80 { half } else { [0; 2] };
                let pixels: Vec<_> = halves(&linear(4)).into_iter().map(unsigned).collect();
                bc6h::compress_blocks_into(&settings, &surface(pixels.as_flattened().as_chunks().0), out);
            }
            Encoding::Bc1 => {
                let pixels = bytes(4);
                bc1::compress_blocks_into(&surface(&pixels), out);
                if self.is_transparent {
                    punch_through(&pixels, self.alpha_cutoff, out);
                }
            }
            Encoding::Bc3 => bc3::compress_blocks_into(&surface(&bytes(4)), out),
            Encoding::Bc4 => bc4::compress_blocks_into(&surface(&first_channels(&bytes(4))), out),
            Encoding::Bc5 => bc5::compress_blocks_into(&surface(&first_channels(&bytes(4))), out),
            Encoding::Bc7 if self.effort == Effort::High || self.is_small => {
                let settings = match (self.effort, self.is_transparent) {
                    (Effort::High, true) => bc7::alpha_basic_settings(),
                    (Effort::High, false) => bc7::opaque_basic_settings(),
                    (_, true) => bc7::alpha_very_fast_settings(),
                    (_, false) => bc7::opaque_very_fast_settings(),
                };
                bc7::compress_blocks_into(&settings, &surface(&bytes(4)), out);
            }
            Encoding::Bc7 => {
                let flags = if self.effort == Effort::Low { cPackBC7FlagDefaultFaster } else { cPackBC7FlagDefault };
                ctt_bc7f::compress_blocks_into(
                    tiles(&bytes(4)).as_flattened().as_flattened().as_flattened(),
                    out,
                    flags as _,
                );
            }
            Encoding::Etc(member) => etc::compress(member, self.effort, &bytes(4), out),
            // `Encoder` hands these to astcenc, many rows at a time.
            Encoding::Astc(_) | Encoding::AstcHdr(_) => {}
        }
    }
}

/// A strip of four rows, as Intel's encoders take it.
fn surface<const N: usize>(strip: &[[u8; N]]) -> Surface<'_, N> {
    let width = strip.len() as u32 / 4;
    Surface::new(strip.as_flattened(), width, 4, width * N as u32)
}

/// A strip of four rows, as blocks of 4 x 4 pixels.
fn tiles(strip: &[[u8; 4]]) -> Vec<[[[u8; 4]; 4]; 4]> {
    let (rows, across) = (strip.as_chunks().0, strip.len() / 16);
    (0..across).map(|at| [rows[at], rows[across + at], rows[2 * across + at], rows[3 * across + at]]).collect()
}

/// `side` rows from `top`, made up to whole blocks by repeating the last row and column.
fn strip<T: Copy + Default>(image: &Image, top: u32, side: u32, read: impl Fn(u32, &mut [T])) -> Vec<T> {
    let (width, padded) = (image.width as usize, image.width.next_multiple_of(side) as usize);
    let mut pixels = vec![T::default(); padded * side as usize];
    for (row, y) in pixels.chunks_mut(padded).zip(top..) {
        read(y.min(image.height - 1), &mut row[..width]);
        let last = row[width - 1];
        row[width..].fill(last);
    }
    pixels
}

fn first_channels<const N: usize>(pixels: &[[u8; 4]]) -> Vec<[u8; N]> {
    pixels.iter().map(|pixel| std::array::from_fn(|channel| pixel[channel])).collect()
}

fn halves(pixels: &[[f32; 4]]) -> Vec<[u8; 2]> {
    pixels.as_flattened().iter().map(|&value| f16::from_f32(value).to_le_bytes()).collect()
}

/// Intel's BC1 encoder ignores alpha. This rewrites each block that has a hidden pixel in the mode
/// with three colours and a transparent fourth, keeping its end points.
fn punch_through(strip: &[[u8; 4]], cutoff: u8, blocks: &mut [u8]) {
    for (tile, block) in tiles(strip).iter().zip(blocks.as_chunks_mut::<8>().0) {
        let pixels = tile.as_flattened();
        if pixels.iter().all(|pixel| pixel[3] >= cutoff) {
            continue;
        }
        let ends = [u16::from_le_bytes([block[0], block[1]]), u16::from_le_bytes([block[2], block[3]])];
        let ends = [ends[0].min(ends[1]), ends[0].max(ends[1])];
        let [low, high] =
            ends.map(i32::from).map(|v| [(v >> 11) * 255 / 31, (v >> 5 & 63) * 255 / 63, (v & 31) * 255 / 31]);
        let palette = [low, high, std::array::from_fn(|channel| (low[channel] + high[channel]) / 2)];
        let indices = pixels.iter().rev().fold(0, |indices, pixel| {
            let distance =
                |&index: &usize| (0..3).map(|c| (palette[index][c] - i32::from(pixel[c])).pow(2)).sum::<i32>();
            let index = if pixel[3] < cutoff { None } else { (0..3).min_by_key(distance) };
            indices << 2 | index.unwrap_or(3) as u64
        });
        *block = (u64::from(ends[0]) | u64::from(ends[1]) << 16 | indices << 32).to_le_bytes();
    }
}
