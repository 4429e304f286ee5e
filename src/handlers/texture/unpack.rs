//! Turns the texels of a container back into images, for thumbnails and for a change of format.

use half::f16;
use image::metadata::Orientation;
use ktx2::Format;

use super::container::{Blocks, Texture, format};
use super::image::{Curve, Image, Sample};
use super::{astc, etc, texels};
use crate::import::ImportError;

/// Every image of a level.
pub(super) fn images(texture: &Texture<'_>, level: u32) -> Result<Vec<Image>, ImportError> {
    (0..texture.extent.images(level) as usize).map(|at| image(texture, level, at)).collect()
}

/// One image as a renderer would show it: the right way up, and with its channels in place.
pub(super) fn image(texture: &Texture<'_>, level: u32, at: usize) -> Result<Image, ImportError> {
    let mut image = as_stored(texture, level, at)?;
    image.orient(match (texture.metadata.is_right_to_left(), texture.metadata.is_bottom_up()) {
        (false, false) => Orientation::NoTransforms,
        (false, true) => Orientation::FlipVertical,
        (true, false) => Orientation::FlipHorizontal,
        (true, true) => Orientation::Rotate180,
    });
    Ok(match texture.metadata.swizzle() {
        Some(swizzle) => swizzled(&image, swizzle),
        None => image,
    })
}

fn swizzled(image: &Image, swizzle: [u8; 4]) -> Image {
    let size = image.sample as usize;
    let mut result = Image::blank(image.width, image.height, 4, image.sample);
    for (pixel, out) in image.data.chunks_exact(image.pixel_size()).zip(result.data.chunks_exact_mut(4 * size)) {
        let mut rgba = texels::ABSENT;
        rgba.iter_mut().zip(pixel.chunks_exact(size)).for_each(|(value, bytes)| *value = image.sample.read(bytes));
        for (letter, out) in swizzle.into_iter().zip(out.chunks_exact_mut(size)) {
            let value = match b"rgba".iter().position(|&channel| channel == letter) {
                Some(channel) => rgba[channel],
                None => f32::from(letter == b'1'),
            };
            image.sample.write(value, out);
        }
    }
    result
}

fn as_stored(texture: &Texture<'_>, level: u32, at: usize) -> Result<Image, ImportError> {
    let (data, size @ (width, height)) = (texture.image(level, at), texture.extent.size(level));
    let format = format::linear(texture.format);
    let plain = |channels, sample, data| Image { width, height, channels, sample, data };
    let bytes = |decode: fn(&[u8], &mut [u8], usize)| plain(4, Sample::U8, blocks::<_, 4>(data, size, decode));
    let is_signed = matches!(format, Format::BC4_SNORM_BLOCK | Format::BC5_SNORM_BLOCK | Format::BC6H_SFLOAT_BLOCK);
    // Flipping the top bit moves a signed byte into the unsigned range.
    let unsigned = |byte: u8| if is_signed { byte ^ 0x80 } else { byte };
    Ok(match format {
        Format::R8_UNORM | Format::R8_UINT => plain(1, Sample::U8, data.to_vec()),
        Format::R8G8B8_UNORM => plain(3, Sample::U8, data.to_vec()),
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_UINT => plain(4, Sample::U8, data.to_vec()),
        Format::R16_UNORM => plain(1, Sample::U16, data.to_vec()),
        Format::R16G16B16A16_UNORM => plain(4, Sample::U16, data.to_vec()),
        Format::R16_SFLOAT => {
            let floats = data.as_chunks().0.iter().flat_map(|&half| f16::from_le_bytes(half).to_f32().to_ne_bytes());
            plain(1, Sample::F32, floats.collect())
        }
        Format::R32_SFLOAT => plain(1, Sample::F32, data.to_vec()),
        Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGBA_UNORM_BLOCK => bytes(bcdec_rs::bc1),
        Format::BC2_UNORM_BLOCK => bytes(bcdec_rs::bc2),
        Format::BC3_UNORM_BLOCK => bytes(bcdec_rs::bc3),
        Format::BC7_UNORM_BLOCK => bytes(bcdec_rs::bc7),
        Format::BC4_UNORM_BLOCK | Format::BC4_SNORM_BLOCK => {
            let red = blocks::<_, 1>(data, size, |block, out, pitch| bcdec_rs::bc4(block, out, pitch, is_signed));
            plain(1, Sample::U8, red.into_iter().map(unsigned).collect())
        }
        Format::BC5_UNORM_BLOCK | Format::BC5_SNORM_BLOCK => {
            let pairs = blocks::<_, 2>(data, size, |block, out, pitch| bcdec_rs::bc5(block, out, pitch, is_signed));
            let normal = |&[x, y]: &[u8; 2]| [unsigned(x), unsigned(y), u8::MAX];
            plain(3, Sample::U8, pairs.as_chunks().0.iter().flat_map(normal).collect())
        }
        Format::BC6H_UFLOAT_BLOCK | Format::BC6H_SFLOAT_BLOCK => {
            let rgb =
                blocks::<_, 3>(data, size, |block, out, pitch| bcdec_rs::bc6h_float(block, out, pitch, is_signed));
            plain(3, Sample::F32, bytemuck::cast_slice(&rgb).to_vec())
        }
        _ if is_astc(format) => {
            let Blocks { width, height, .. } = Blocks::of(format)?;
            let curve = if format::is_srgb(texture.format) { Curve::Srgb } else { Curve::Linear };
            astc::decompress(data, (width, height), size, (format < Format::ASTC_4x4_SFLOAT_BLOCK).then_some(curve))?
        }
        _ if texture.is_compressed() => etc::decompress(format, data, size).ok_or_else(|| undecodable(format))?,
        _ => texels::read(texture, data, size).ok_or_else(|| undecodable(format))?,
    })
}

fn is_astc(format: Format) -> bool {
    (Format::ASTC_4x4_UNORM_BLOCK..=Format::ASTC_12x12_SRGB_BLOCK).contains(&format)
        || (Format::ASTC_4x4_SFLOAT_BLOCK..=Format::ASTC_12x12_SFLOAT_BLOCK).contains(&format)
}

/// Decodes blocks of 4 x 4 pixels that have `N` samples each.
fn blocks<T: Copy + Default, const N: usize>(
    data: &[u8],
    (width, height): (u32, u32),
    decode: impl Fn(&[u8], &mut [T], usize),
) -> Vec<T> {
    let (width, height) = (width as usize, height as usize);
    let (across, down) = (width.div_ceil(4), height.div_ceil(4));
    let mut samples = Vec::with_capacity(width * down * 4 * N);
    let mut strip = vec![T::default(); across * 16 * N];
    for row in data.chunks(data.len() / down) {
        for (at, block) in row.chunks(row.len() / across).enumerate() {
            decode(block, &mut strip[at * 4 * N..], across * 4 * N);
        }
        strip.chunks(across * 4 * N).for_each(|line| samples.extend_from_slice(&line[..width * N]));
    }
    samples.truncate(width * height * N);
    samples
}

fn undecodable(format: Format) -> ImportError {
    ImportError::unsupported(format!(
        "its texels are {format:?}, which can be kept but not converted\nLeave format, textureType and textureShape at \
         their defaults and raise maxSize, or import the original image."
    ))
}
