//! ETC2 and EAC in both directions, through etcpak.

use ctt_etcpak::{Surface, decode, eac_r, eac_rg, etc2_rgb, etc2_rgba};
use ktx2::Format;

use super::image::{Image, Sample};
use super::options::{Effort, Etc};

/// Decodes a row of blocks, so many pixels wide, to RGBA.
type DecodeStrip = fn(&[u8], u32, &mut [u8]);

pub(super) fn format(etc: Etc) -> Format {
    match etc {
        Etc::Rgb => Format::ETC2_R8G8B8_UNORM_BLOCK,
        Etc::Rgba => Format::ETC2_R8G8B8A8_UNORM_BLOCK,
        Etc::R11 => Format::EAC_R11_UNORM_BLOCK,
        Etc::Rg11 => Format::EAC_R11G11_UNORM_BLOCK,
    }
}

/// Encodes a strip of four rows of RGBA pixels, whose width is whole blocks.
pub(super) fn compress(etc: Etc, effort: Effort, strip: &[[u8; 4]], out: &mut [u8]) {
    // etcpak takes BGRA, and both of its buffers as whole words, which must be aligned.
    let pixels: Vec<u32> = strip.iter().map(|&[r, g, b, a]| u32::from_ne_bytes([b, g, r, a])).collect();
    let mut words = vec![0u64; out.len() / 8];
    let blocks = bytemuck::cast_slice_mut(&mut words);
    let surface = Surface::new(bytemuck::cast_slice(&pixels), strip.len() as u32 / 4, 4);
    let guesses_mode = effort == Effort::Low;
    match etc {
        Etc::Rgb => etc2_rgb::compress_blocks_into(&surface, guesses_mode, blocks),
        Etc::Rgba => etc2_rgba::compress_blocks_into(&surface, guesses_mode, blocks),
        Etc::R11 => eac_r::compress_blocks_into(&surface, blocks),
        Etc::Rg11 => eac_rg::compress_blocks_into(&surface, blocks),
    }
    out.copy_from_slice(blocks);
}

/// Decodes one image to bytes. `None` for any other format, and for ETC2 with one bit of alpha.
pub(super) fn decompress(format: Format, data: &[u8], (width, height): (u32, u32)) -> Option<Image> {
    let (channels, decode): (usize, DecodeStrip) = match format {
        Format::ETC2_R8G8B8_UNORM_BLOCK => (3, |data, width, out| decode::decode_rgb_into(data, width, 4, out)),
        Format::ETC2_R8G8B8A8_UNORM_BLOCK => (4, |data, width, out| decode::decode_rgba_into(data, width, 4, out)),
        Format::EAC_R11_UNORM_BLOCK => (1, |data, width, out| decode::decode_r_into(data, width, 4, false, out)),
        Format::EAC_R11_SNORM_BLOCK => (1, |data, width, out| decode::decode_r_into(data, width, 4, true, out)),
        Format::EAC_R11G11_UNORM_BLOCK => (3, |data, width, out| decode::decode_rg_into(data, width, 4, false, out)),
        Format::EAC_R11G11_SNORM_BLOCK => (3, |data, width, out| decode::decode_rg_into(data, width, 4, true, out)),
        _ => return None,
    };
    let padded_width = width.next_multiple_of(4);
    let mut strip = vec![0u32; padded_width as usize * 4];
    let mut image = Image::blank(width, height, channels, Sample::U8);
    let row_size = image.row_size();
    let block_rows = data.chunks(data.len() / height.div_ceil(4) as usize);
    for (rows, blocks) in image.data.chunks_mut(4 * row_size).zip(block_rows) {
        let words: Vec<u64> = blocks.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word)).collect();
        decode(bytemuck::cast_slice(&words), padded_width, bytemuck::cast_slice_mut(&mut strip));
        for (row, decoded) in rows.chunks_mut(row_size).zip(strip.chunks(padded_width as usize)) {
            for (pixel, rgba) in row.chunks_exact_mut(channels).zip(decoded) {
                pixel.copy_from_slice(&rgba.to_le_bytes()[..channels]);
            }
        }
    }
    Some(image)
}
