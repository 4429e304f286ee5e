//! A small PNG of an image, or of the first image in a container.

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::error::decoding_failed;
use super::image::{Curve, Sample};
use super::kind::Kind;
use super::resample::{self, Blend, Filter};
use super::{container, decode, unpack};
use crate::import::ImportError;

pub(super) fn draw(extension: &str, source: &[u8], size: u32) -> Result<Vec<u8>, ImportError> {
    let kind = Kind::of(extension, source)?;
    let image = if kind.is_container() {
        let texture = container::read(kind, source)?;
        let is_enough = |&level: &u32| matches!(texture.extent.size(level), (w, h) if w.max(h) >= size);
        unpack::image(&texture, (0..texture.extent.levels).rev().find(is_enough).unwrap_or(0), 0)?
    } else {
        decode::image(kind, source)?
    };
    let (width, height) = resample::fit(image.width, image.height, size.max(1));
    let filter = Filter { curve: Curve::Srgb, blend: Blend::ByAlpha, sample: Sample::U8 };
    let small = resample::shrink(&[image], width, height, filter);
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(&small.data, width, height, ExtendedColorType::Rgba8)
        .map_err(decoding_failed)?;
    Ok(png)
}
