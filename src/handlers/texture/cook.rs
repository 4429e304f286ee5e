//! From a source and its settings to a finished texture file.

use super::container::{self, Blocks, Extent, Texture};
use super::decode::{self, Decoded};
use super::kind::Kind;
use super::levels::{self, Source};
use super::options::{FormatChoice, Options, Shape, Usage};
use super::{shape, unpack};
use crate::format::PayloadType;
use crate::import::{CookContext, Cooked, ImportError};

/// The KTX2 key that describes the frames of a sprite sheet.
const FRAMES_KEY: &str = "assetdb.frames";

pub(super) fn cook(context: &CookContext<'_>) -> Result<Cooked, ImportError> {
    let extension = context.path().extension();
    let options = Options::new(context.settings());
    let kind = Kind::of(&extension, context.source())?;
    kind.check_name(&extension)?;
    if kind.is_container() { cook_container(kind, options, context) } else { cook_image(kind, options, context) }
}

fn cook_image(kind: Kind, mut options: Options, context: &CookContext<'_>) -> Result<Cooked, ImportError> {
    let Decoded { image, is_premultiplied, sheet } = decode::image(kind, context.source(), options.extra_channel)?;
    let mut source = Source {
        arrangement: Extent::flat(image.width, image.height),
        images: vec![image],
        // Where alpha is a mask, the colours have nothing to do with it.
        is_premultiplied: is_premultiplied && options.alpha_is_transparency,
    };
    let has_layer_per_frame =
        matches!(options.shape, Shape::Array | Shape::Volume) && (options.columns, options.rows) == (0, 0);
    match &sheet {
        Some(sheet) if has_layer_per_frame => {
            options.columns = sheet.columns;
            options.rows = sheet.rows;
            cut_into_shape(&mut source, &options, sheet.durations.len())?;
        }
        _ => cut_into_shape(&mut source, &options, usize::MAX)?,
    }

    let mut texture = levels::build(source, &options, context)?;
    if let Some(sheet) = sheet {
        let json = serde_json::to_string(&sheet).map_err(ImportError::failed)?;
        texture.metadata.set_text(FRAMES_KEY, &json);
    }
    package(&texture, &options)
}

fn cook_container(kind: Kind, options: Options, context: &CookContext<'_>) -> Result<Cooked, ImportError> {
    let file = context.source();
    if kind == Kind::Ktx2 && container::ktx2::is_pass_through(file)? {
        let extent = container::extent(kind, file)?;
        // Basis Universal has blocks of 4 x 4.
        let has_partial_blocks = !extent.width.is_multiple_of(4) || !extent.height.is_multiple_of(4);
        refuse_new_texels(container::ktx2::is_straight_alpha(file)?, has_partial_blocks, &options)?;
        return Ok(Cooked::new(PayloadType::KTX2, container::ktx2::with_sampler(file, options.sampler)?));
    }

    let mut texture = container::read(kind, file)?;
    let all_levels = texture.extent.levels;
    let first_level = texture.keep_levels(options.max_size, options.mipmaps);
    texture.sampler = options.sampler;
    if texture.is_compressed() {
        let blocks = Blocks::of(texture.format)?;
        let has_partial_blocks = blocks.whole(texture.extent.size(0)) != texture.extent.size(0);
        refuse_new_texels(texture.is_straight_alpha(), has_partial_blocks, &options)?;
    } else if needs_new_texels(&texture, &options) {
        return cook_texels(texture, options, context);
    }

    if !texture.states_color_space && options.is_srgb_color() && texture.channels() >= 3 {
        texture.format = container::format::srgb(texture.format);
    }
    if kind != Kind::Ktx2 || is_written_as_dds(&texture, &options) {
        return package(&texture, &options);
    }
    // These keep the author's supercompression, format descriptor and keys.
    let payload = if texture.extent.levels == all_levels {
        container::ktx2::with_sampler(file, options.sampler)?
    } else {
        container::ktx2::with_levels(file, first_level, &texture)?
    };
    Ok(Cooked { memory_cost: texture.size(), ..Cooked::new(PayloadType::KTX2, payload) })
}

/// A container is a tool's finished work, such as a look-up table or a prefiltered sky, so its
/// texels stay unless a setting asks for others. The settings that a material implies do not.
fn needs_new_texels(texture: &Texture<'_>, options: &Options) -> bool {
    let extent = texture.extent;
    matches!(options.format, FormatChoice::Exactly(_) | FormatChoice::Etc2)
        || !matches!(options.usage, Usage::Color | Usage::NormalMapRgb)
        || (options.shape != Shape::Flat && extent.images(0) == 1)
        || extent.width.max(extent.height) > options.max_size
        || options.flip_green
        || (options.premultiply && texture.is_straight_alpha())
}

/// Compressed texels always stay. A setting that would change what they mean must not pass unnoticed.
fn refuse_new_texels(is_straight_alpha: bool, has_partial_blocks: bool, options: &Options) -> Result<(), ImportError> {
    let setting = if options.flip_green {
        "flipGreen"
    } else if options.premultiply && is_straight_alpha {
        "premultiplyAlpha"
    } else if options.pad_to_blocks && has_partial_blocks {
        "padToBlocks"
    } else {
        return Ok(());
    };
    Err(ImportError::unsupported(format!(
        "its texels are already compressed, so {setting} cannot be applied\nTurn {setting} off for this file, or \
         import the original image."
    )))
}

/// Cooks the largest level of an uncompressed container as it would an image.
fn cook_texels(texture: Texture<'_>, mut options: Options, context: &CookContext<'_>) -> Result<Cooked, ImportError> {
    let mut source = Source {
        images: unpack::images(&texture, 0)?,
        arrangement: texture.extent,
        is_premultiplied: texture.is_premultiplied,
    };
    if options.usage.is_normal_map() && texture.channels() == 2 {
        source.images.iter_mut().for_each(|image| image.rebuild_normal_z());
    }
    if texture.states_linear() {
        options.srgb = false;
    }
    let Texture { mut metadata, levels, .. } = texture;
    drop(levels);
    metadata.forget_texel_layout();

    if source.images.len() == 1 {
        source.arrangement = Extent::flat(source.arrangement.width, source.arrangement.height);
        cut_into_shape(&mut source, &options, usize::MAX)?;
    }
    let mut cooked = levels::build(source, &options, context)?;
    metadata.content_size = cooked.metadata.content_size;
    cooked.metadata = metadata;
    package(&cooked, &options)
}

/// Cuts the one image of `source` into faces, or into at most `most_layers` layers or slices.
fn cut_into_shape(source: &mut Source, options: &Options, most_layers: usize) -> Result<(), ImportError> {
    let image = &source.images[0];
    match options.shape {
        Shape::Flat => {}
        Shape::Cube => {
            source.images = shape::cube_faces(image, levels::curve_for(image.sample, options))?;
            source.arrangement.faces = 6;
        }
        Shape::Array | Shape::Volume => {
            source.images = shape::layers(image, options.columns, options.rows)?;
            source.images.truncate(most_layers);
            if options.shape == Shape::Array {
                source.arrangement.layers = source.images.len() as u32;
            } else {
                source.arrangement.depth = source.images.len() as u32;
            }
        }
    }
    Ok(())
}

fn is_written_as_dds(texture: &Texture<'_>, options: &Options) -> bool {
    options.container == PayloadType::DDS && container::dds::can_hold(texture)
}

fn package(texture: &Texture<'_>, options: &Options) -> Result<Cooked, ImportError> {
    let cooked = if is_written_as_dds(texture, options) {
        Cooked::new(PayloadType::DDS, container::dds::write(texture)?)
    } else {
        Cooked::new(PayloadType::KTX2, container::ktx2::write(texture)?)
    };
    Ok(Cooked { memory_cost: texture.size(), ..cooked })
}
