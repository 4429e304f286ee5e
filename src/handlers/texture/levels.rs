//! Turns decoded images into the levels of a texture: sized, padded, mipmapped and encoded.

use std::borrow::Cow;

use super::container::{Blocks, Extent, Texture};
use super::encode::{self, Encoder};
use super::image::{Curve, Image, Sample};
use super::options::Options;
use super::resample::{self, Blend, Coverage, Filter};
use crate::import::{CookContext, ImportError};

/// The images of a texture's largest level, which have one size and layout.
pub(super) struct Source {
    pub images: Vec<Image>,
    /// Says only whether the images are faces, layers or slices.
    pub arrangement: Extent,
    pub is_premultiplied: bool,
}

pub(super) fn curve_for(sample: Sample, options: &Options) -> Curve {
    // Transparency chooses only among formats that have the same curve.
    let encoding = options.encoding(sample == Sample::F32, false);
    if options.is_srgb(encoding) { Curve::Srgb } else { Curve::Linear }
}

pub(super) fn build(
    source: Source,
    options: &Options,
    context: &CookContext<'_>,
) -> Result<Texture<'static>, ImportError> {
    let Source { mut images, arrangement, is_premultiplied } = source;
    if options.flip_green {
        images.iter_mut().for_each(Image::flip_green);
    }
    let is_transparent = images.iter().any(Image::is_transparent);
    let encoding = options.encoding(images[0].sample == Sample::F32, is_transparent);
    let curve = curve_for(images[0].sample, options);
    let must_premultiply = options.premultiply && is_transparent && !is_premultiplied && encoding.holds_alpha();
    let hides_colors = is_transparent && !is_premultiplied && options.alpha_is_transparency && curve == Curve::Srgb;
    let filter = Filter {
        curve,
        blend: if options.usage.is_normal_map() {
            Blend::Normals
        } else if hides_colors || must_premultiply {
            Blend::ByAlpha
        } else {
            Blend::Plain
        },
        sample: if encoding.is_wide() { Sample::F32 } else { Sample::U8 },
    };
    let mut coverages = Vec::new();
    if options.alpha_coverage && is_transparent && arrangement.depth == 0 {
        coverages.extend(images.iter().map(|image| Coverage::of(image, options.alpha_cutoff)));
    }

    let mut content_size = resample::fit(images[0].width, images[0].height, options.max_size);
    let mut size = content_size;
    if options.pad_to_blocks {
        size = Blocks::of(encode::linear_format(encoding))?.whole(content_size);
        // Padding would open a seam between the faces of a cube, so they are stretched.
        if arrangement.faces == 6 {
            content_size = size;
        }
    }
    let is_resized = content_size != (images[0].width, images[0].height);
    if is_resized {
        images = shrink_all(&images, images.len(), content_size, filter, context)?;
    }
    if size != content_size {
        images.iter_mut().for_each(|image| image.pad(size));
    }

    let mut extent = Extent { width: size.0, height: size.1, levels: 1, ..arrangement };
    if options.mipmaps {
        extent.levels = extent.most_levels();
    }
    let mut encoder = Encoder::new(encoding, curve, is_transparent, (size.0 * size.1) as usize, options)?;
    let mut levels = Vec::with_capacity(extent.levels as usize);
    for level in 0..extent.levels {
        if level > 0 {
            images = shrink_all(&images, extent.images(level) as usize, extent.size(level), filter, context)?;
        }
        // The next level is made from `images`, whose alpha is neither scaled nor multiplied in.
        let mut stored = Cow::Borrowed(&images[..]);
        if level > 0 || is_resized {
            for (at, coverage) in coverages.iter().enumerate() {
                coverage.restore(&mut stored.to_mut()[at]);
            }
        }
        if must_premultiply {
            stored = stored.iter().map(|image| image.premultiplied(curve, filter.sample)).collect();
        }
        levels.push(Cow::Owned(encoder.encode(&stored, context)?));
    }

    let mut texture = Texture::new(encoder.format(), extent, levels);
    texture.sampler = options.sampler;
    // An opaque image is the same either way, and is marked as its neighbours are.
    texture.is_premultiplied = encoding.holds_alpha() && (options.premultiply || (is_premultiplied && is_transparent));
    if size != content_size {
        texture.metadata.content_size = Some(content_size);
    }
    Ok(texture)
}

/// Makes `count` images of this size. Only a volume has fewer than before, and each then stands for two or three.
fn shrink_all(
    images: &[Image],
    count: usize,
    (width, height): (u32, u32),
    filter: Filter,
    context: &CookContext<'_>,
) -> Result<Vec<Image>, ImportError> {
    context.check_cancelled()?;
    let sources = |at: usize| &images[at * images.len() / count..(at + 1) * images.len() / count];
    Ok((0..count).map(|at| resample::shrink(sources(at), width, height, filter)).collect())
}
