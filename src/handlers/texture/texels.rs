//! Reads the texels of any uncompressed GPU format, by its descriptor.

use half::f16;
use ktx2::Format;
use ktx2::dfd::{ChannelTypeQualifiers, SampleInformation};

use super::container::{Texture, format};
use super::image::{Image, Sample};

/// The number of alpha in a descriptor. Red, green and blue are 0, 1 and 2.
const ALPHA: u8 = 15;
/// A GPU reads the channels that a format lacks as opaque black.
pub(super) const ABSENT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// One image as RGBA, with its curve and its alpha untouched. Signed samples move into the range from 0 to 1.
/// `None` for whole numbers, depth and stencil, which are no colours.
pub(super) fn read(texture: &Texture<'_>, data: &[u8], (width, height): (u32, u32)) -> Option<Image> {
    let descriptor = format::descriptor(texture.format)?;
    let samples = descriptor.sample_information;
    let (is_float, is_signed) = (texture.is_float(), texture.is_signed());
    let is_color = |sample: &SampleInformation| matches!(sample.channel_type, 0..=2 | ALPHA);
    if !samples.iter().all(|sample| is_color(sample) && (is_float || !is_whole_number(sample))) {
        return None;
    }

    let stored = if is_float {
        Sample::F32
    } else if !is_signed && samples.iter().all(|sample| sample.bit_length.get() <= 8) {
        Sample::U8
    } else {
        Sample::U16
    };
    let mut image = Image::blank(width, height, 4, stored);
    let texels = data.chunks_exact(descriptor.bytes_planes[0].into());
    for (texel, out) in texels.zip(image.data.chunks_exact_mut(4 * stored as usize)) {
        let mut rgba = ABSENT;
        if texture.format == Format::E5B9G9R9_UFLOAT_PACK32 {
            let scale = 2.0_f32.powi(bits(texel, 27, 5) as i32 - 24);
            rgba[..3].copy_from_slice(&[0, 9, 18].map(|offset| bits(texel, offset, 9) as f32 * scale));
        } else {
            samples.iter().for_each(|sample| rgba[usize::from(sample.channel_type).min(3)] = value(texel, sample));
        }
        for (value, out) in rgba.into_iter().zip(out.chunks_exact_mut(stored as usize)) {
            stored.write(if is_signed && !is_float { value / 2.0 + 0.5 } else { value }, out);
        }
    }
    Some(image)
}

/// `upper` is the stored number that means 1.0, so it is 1 for a whole number.
fn is_whole_number(sample: &SampleInformation) -> bool {
    match sample.bit_length.get() {
        // So short a fraction may have an `upper` of 1 too. The format's other samples tell.
        ..=2 => false,
        3..=16 => sample.upper == 1,
        _ => true,
    }
}

fn value(texel: &[u8], sample: &SampleInformation) -> f32 {
    let length = usize::from(sample.bit_length.get());
    let bits = bits(texel, sample.bit_offset.into(), length);
    if sample.channel_type_qualifiers.contains(ChannelTypeQualifiers::FLOAT) {
        match length {
            // Half floats with no sign and fewer digits.
            ..16 => f16::from_bits((bits << (15 - length)) as u16).to_f32(),
            16 => f16::from_bits(bits as u16).to_f32(),
            32 => f32::from_bits(bits as u32),
            _ => f64::from_bits(bits) as f32,
        }
    } else if sample.channel_type_qualifiers.contains(ChannelTypeQualifiers::SIGNED) {
        let signed = (bits << (64 - length)) as i64 >> (64 - length);
        (signed as f32 / sample.upper as f32).max(-1.0)
    } else {
        bits as f32 / sample.upper as f32
    }
}

/// `length` bits from the bit `offset` of a little-endian texel.
fn bits(texel: &[u8], offset: usize, length: usize) -> u64 {
    let bytes = &texel[offset / 8..(offset + length).div_ceil(8)];
    let number = bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let mask = u64::MAX >> (64 - length);
    (number >> (offset % 8)) & mask
}
