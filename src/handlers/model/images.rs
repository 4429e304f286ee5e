//! Decodes and encodes the images in and around a model, within limits.

use std::io::Cursor;

use image::buffer::ConvertBuffer;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageFormat, ImageReader, Limits, RgbaImage};

use crate::import::SourceReader;

const MAX_SIDE: u32 = 8192;

/// The media type of an image that glTF can hold as it is.
pub(super) fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        [0xAB, b'K', b'T', b'X', b' ', b'2', ..] => Some("image/ktx2"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

/// `None` if the image is damaged, in an unknown format, or more than 8,192 pixels on a side.
pub(super) fn decode(bytes: &[u8]) -> Option<RgbaImage> {
    // Textures are read through this type too, so the decoders are compiled only once.
    let source: &mut dyn SourceReader = &mut Cursor::new(bytes);
    // TGA is the one format with no signature.
    let mut reader = ImageReader::with_format(source, image::guess_format(bytes).unwrap_or(ImageFormat::Tga));
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    reader.limits(limits);
    Some(match reader.decode().ok()? {
        // `convert` is generic, and so is optimised with this crate. `image` itself is built without.
        DynamicImage::ImageRgb8(rgb) => rgb.convert(),
        DynamicImage::ImageLuma8(grey) => grey.convert(),
        other => other.into_rgba8(),
    })
}

pub(super) fn encode_png(image: &RgbaImage) -> Option<Vec<u8>> {
    let mut png = Vec::new();
    image.write_with_encoder(PngEncoder::new(&mut png)).ok()?;
    Some(png)
}
