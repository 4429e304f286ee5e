//! A small PNG of an image, of the first frame of an animation, or of the first image in a container.

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::decode::{self, Decoded};
use super::error::decoding_failed;
use super::image::{Curve, Sample};
use super::kind::Kind;
use super::options::ExtraChannel;
use super::resample::{self, Blend, Filter};
use super::{container, unpack};
use crate::import::ImportError;

pub(super) fn draw(extension: &str, source: &[u8], size: u32, extra: ExtraChannel) -> Result<Vec<u8>, ImportError> {
    let Decoded { mut image, is_premultiplied, .. } = match Kind::of(extension, source)? {
        Kind::Aseprite => decode::aseprite::first_frame(source)?.into(),
        kind if kind.is_container() => smallest_sufficient_level(kind, source, size)?,
        kind => decode::image(kind, source, extra)?,
    };
    let (width, height) = resample::fit(image.width, image.height, size.max(1));
    if is_premultiplied {
        let filter = Filter { curve: Curve::Srgb, blend: Blend::Plain, sample: Sample::F32 };
        image = resample::shrink(&[image], width, height, filter);
        image.unpremultiply();
    }
    let filter = Filter { curve: Curve::Srgb, blend: Blend::ByAlpha, sample: Sample::U8 };
    let small = resample::shrink(&[image], width, height, filter);
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(&small.data, width, height, ExtendedColorType::Rgba8)
        .map_err(decoding_failed)?;
    Ok(png)
}

fn smallest_sufficient_level(kind: Kind, source: &[u8], size: u32) -> Result<Decoded, ImportError> {
    let texture = container::read(kind, source)?;
    let is_enough = |&level: &u32| matches!(texture.extent.size(level), (width, height) if width.max(height) >= size);
    let image = unpack::image(&texture, (0..texture.extent.levels).rev().find(is_enough).unwrap_or(0), 0)?;
    Ok(Decoded { is_premultiplied: texture.is_premultiplied, ..image.into() })
}
