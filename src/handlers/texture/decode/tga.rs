//! TGA. The `image` crate decodes the pixels, and this module decides what their spare bits mean.

use super::common;
use crate::handlers::texture::image::{Image, Sample};
use crate::handlers::texture::kind::Kind;
use crate::import::ImportError;

/// Positions in the header.
const IMAGE_TYPE: usize = 2;
const PIXEL_BITS: usize = 16;
const DESCRIPTOR: usize = 17;
/// The part of the descriptor that counts a pixel's attribute bits.
const ATTRIBUTE_BITS: u8 = 0x0F;

/// What the attribute bits of a pixel are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Attributes {
    Unused,
    /// Many programs store alpha without saying so, and others leave zeros where it would be.
    AlphaUnlessZero,
    Alpha,
    PremultipliedAlpha,
}

pub fn decode(bytes: &[u8]) -> Result<Image, ImportError> {
    let attribute_bits = bytes.get(DESCRIPTOR).map_or(0, |descriptor| descriptor & ATTRIBUTE_BITS);
    let is_a1r5g5b5 = attribute_bits == 1 && bytes[PIXEL_BITS] == 16 && matches!(bytes[IMAGE_TYPE], 2 | 10);
    let mut image = if is_a1r5g5b5 { decode_a1r5g5b5(bytes)? } else { common::decode(Kind::Tga, bytes)? };
    if !image.has_alpha() {
        return Ok(image);
    }

    let attributes = match (attributes_type(bytes), attribute_bits) {
        // Some programs fill the extension area with zeros, so a header that counts alpha outranks it.
        (Some(0), 0 | 1) | (Some(1), _) => Attributes::Unused,
        (Some(3), _) => Attributes::Alpha,
        (Some(4), _) => Attributes::PremultipliedAlpha,
        (None, 8) => Attributes::Alpha,
        _ => Attributes::AlphaUnlessZero,
    };
    let channels = image.channels;
    let is_unused = match attributes {
        Attributes::Unused => true,
        Attributes::AlphaUnlessZero => image.data.chunks_exact(channels).all(|pixel| pixel[channels - 1] == 0),
        Attributes::Alpha | Attributes::PremultipliedAlpha => false,
    };
    if is_unused {
        image.data.chunks_exact_mut(channels).for_each(|pixel| pixel[channels - 1] = u8::MAX);
    }
    if attributes == Attributes::PremultipliedAlpha {
        image.unpremultiply();
    }
    Ok(image)
}

/// The last field of the extension area, which only TGA 2.0 has.
fn attributes_type(bytes: &[u8]) -> Option<u8> {
    let footer: &[u8; 8] = bytes.strip_suffix(b"TRUEVISION-XFILE.\0")?.last_chunk()?;
    match u32::from_le_bytes(*footer.first_chunk()?) {
        0 => None,
        area => bytes.get(area as usize..)?.get(494).copied(),
    }
}

/// The `image` crate would drop the alpha bit, so it is given the pixels as grey and alpha, whose
/// two bytes it leaves alone.
fn decode_a1r5g5b5(bytes: &[u8]) -> Result<Image, ImportError> {
    let mut relabelled = bytes.to_vec();
    relabelled[IMAGE_TYPE] += 1;
    relabelled[DESCRIPTOR] = bytes[DESCRIPTOR] & !ATTRIBUTE_BITS | 8;
    let packed = common::decode(Kind::Tga, &relabelled)?;

    let mut image = Image::blank(packed.width, packed.height, 4, Sample::U8);
    for (out, &pixel) in image.data.as_chunks_mut().0.iter_mut().zip(packed.data.as_chunks().0) {
        let pixel = u16::from_le_bytes(pixel);
        let color = |shift: u16| (((pixel >> shift & 31) * 255 + 15) / 31) as u8;
        *out = [color(10), color(5), color(0), if pixel >> 15 == 1 { u8::MAX } else { 0 }];
    }
    Ok(image)
}
