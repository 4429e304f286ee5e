//! From a source and its settings to a finished texture file.

use std::borrow::Cow;

use super::container::{self, Extent, Texture};
use super::encode::Encoder;
use super::image::{Curve, Image, Sample};
use super::kind::Kind;
use super::options::{FormatChoice, Options, Shape, Usage};
use super::resample::{self, Blend, Coverage, Filter};
use super::{decode, shape, unpack};
use crate::format::PayloadType;
use crate::import::{CookContext, Cooked, ImportError};

pub(super) fn cook(context: &CookContext<'_>) -> Result<Cooked, ImportError> {
    let (source, extension) = (context.source(), context.path().extension());
    let options = Options::new(context.settings());
    let kind = Kind::of(&extension, source)?;
    kind.check_name(&extension)?;
    if !kind.is_container() {
        return from_image(decode::image(kind, source)?, &options, context);
    }
    if kind == Kind::Ktx2 && container::ktx2::is_opaque(source)? {
        return Ok(Cooked::new(PayloadType::KTX2, container::ktx2::with_sampler(source, options.sampler)?));
    }

    let mut texture = container::read(kind, source)?;
    let levels = texture.extent.levels;
    texture.keep_levels(options.max_size, options.mipmaps);
    if needs_new_texels(&texture, &options) {
        let (extent, mut images) = (texture.extent, unpack::images(&texture, 0)?);
        drop(texture);
        return match images.len() {
            1 => from_image(images.remove(0), &options, context),
            _ => from_images(images, extent, &options, context),
        };
    }
    if kind == Kind::Ktx2 && options.container == PayloadType::KTX2 && texture.extent.levels == levels {
        // This keeps the author's supercompression and metadata.
        let cooked = Cooked::new(PayloadType::KTX2, container::ktx2::with_sampler(source, options.sampler)?);
        return Ok(Cooked { memory_cost: texture.size(), ..cooked });
    }
    texture.sampler = options.sampler;
    package(&texture, &options)
}

/// A container is a tool's finished work, such as a look-up table or a prefiltered sky, so its
/// texels stay unless a setting asks for others. Compressed ones always stay.
fn needs_new_texels(texture: &Texture<'_>, options: &Options) -> bool {
    let extent = texture.extent;
    let is_asked = matches!(options.format, FormatChoice::Exactly(_))
        || options.usage != Usage::Color
        || (options.shape != Shape::Flat && extent.images(0) == 1)
        || extent.width.max(extent.height) > options.max_size;
    is_asked && !texture.is_compressed()
}

fn curve_for(sample: Sample, options: &Options) -> Curve {
    if options.is_srgb(options.encoding(sample == Sample::F32)) { Curve::Srgb } else { Curve::Linear }
}

fn from_image(image: Image, options: &Options, context: &CookContext<'_>) -> Result<Cooked, ImportError> {
    let flat = Extent::flat(image.width, image.height);
    if options.shape == Shape::Flat {
        return from_images(vec![image], flat, options, context);
    }
    let images = match options.shape {
        Shape::Cube => shape::cube_faces(&image, curve_for(image.sample, options))?,
        _ => shape::layers(&image, options.columns, options.rows)?,
    };
    drop(image);
    let extent = match options.shape {
        Shape::Cube => Extent { faces: 6, ..flat },
        Shape::Volume => Extent { depth: images.len() as u32, ..flat },
        _ => Extent { layers: images.len() as u32, ..flat },
    };
    from_images(images, extent, options, context)
}

/// `arrangement` says only whether the images are faces, layers or slices.
fn from_images(
    mut images: Vec<Image>,
    arrangement: Extent,
    options: &Options,
    context: &CookContext<'_>,
) -> Result<Cooked, ImportError> {
    let encoding = options.encoding(images[0].sample == Sample::F32);
    let curve = curve_for(images[0].sample, options);
    let is_transparent = images.iter().any(Image::is_transparent);
    let filter = Filter {
        curve,
        blend: match options.usage {
            Usage::NormalMap => Blend::Normals,
            _ if is_transparent && options.alpha_is_transparency && curve == Curve::Srgb => Blend::ByAlpha,
            _ => Blend::Plain,
        },
        sample: if encoding.is_wide() { Sample::F32 } else { Sample::U8 },
    };
    let coverages: Vec<_> = match options.alpha_coverage && is_transparent && arrangement.depth == 0 {
        true => images.iter().map(|image| Coverage::of(image, options.alpha_cutoff)).collect(),
        false => Vec::new(),
    };

    let (width, height) = resample::fit(images[0].width, images[0].height, options.max_size);
    let mut extent = Extent { width, height, levels: 1, ..arrangement };
    if options.mipmaps {
        extent.levels = extent.most_levels();
    }
    let mut encoder = Encoder::new(encoding, curve, is_transparent, (width * height) as usize, options)?;
    let mut levels = Vec::with_capacity(extent.levels as usize);
    for level in 0..extent.levels {
        let (width, height) = extent.size(level);
        let count = extent.images(level) as usize;
        let is_shrunk = level > 0 || (width, height) != (images[0].width, images[0].height);
        if is_shrunk {
            context.check_cancelled()?;
            // Only a volume has fewer images than before, and each then stands for two or three.
            let sources = |at: usize| &images[at * images.len() / count..(at + 1) * images.len() / count];
            images = (0..count).map(|at| resample::shrink(sources(at), width, height, filter)).collect();
        }
        // The next level is made from the unscaled alpha.
        let mut shown = Cow::Borrowed(&images[..]);
        for (at, coverage) in coverages.iter().enumerate().filter(|_| is_shrunk) {
            coverage.restore(&mut shown.to_mut()[at]);
        }
        levels.push(Cow::Owned(encoder.encode(&shown, context)?));
    }
    package(&Texture { sampler: options.sampler, ..Texture::new(encoder.format(), extent, levels) }, options)
}

fn package(texture: &Texture<'_>, options: &Options) -> Result<Cooked, ImportError> {
    let cooked = if options.container == PayloadType::DDS && container::dds::can_hold(texture.format) {
        Cooked::new(PayloadType::DDS, container::dds::write(texture)?)
    } else {
        Cooked::new(PayloadType::KTX2, container::ktx2::write(texture)?)
    };
    Ok(Cooked { memory_cost: texture.size(), ..cooked })
}
