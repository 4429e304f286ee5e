//! ASTC in both directions, through Arm's astcenc.

use std::ops::Range;

use ctt_astcenc::{self as astc, Context, Flags, Preset, Profile, Swizzle, bindings};
use ktx2::Format;

use super::image::{Curve, Image, Sample};
use super::options::Effort;
use super::resample::PARALLEL_PIXELS;
use crate::import::ImportError;

/// The linear and the HDR format with square blocks of this side.
pub(super) fn formats(side: u32) -> (Format, Format) {
    match side {
        4 => (Format::ASTC_4x4_UNORM_BLOCK, Format::ASTC_4x4_SFLOAT_BLOCK),
        5 => (Format::ASTC_5x5_UNORM_BLOCK, Format::ASTC_5x5_SFLOAT_BLOCK),
        6 => (Format::ASTC_6x6_UNORM_BLOCK, Format::ASTC_6x6_SFLOAT_BLOCK),
        8 => (Format::ASTC_8x8_UNORM_BLOCK, Format::ASTC_8x8_SFLOAT_BLOCK),
        10 => (Format::ASTC_10x10_UNORM_BLOCK, Format::ASTC_10x10_SFLOAT_BLOCK),
        _ => (Format::ASTC_12x12_UNORM_BLOCK, Format::ASTC_12x12_SFLOAT_BLOCK),
    }
}

pub(super) struct Compressor {
    context: Context,
    is_hdr: bool,
}

impl Compressor {
    /// `curve` is that of the bytes to store, or `None` for HDR. `pixels` is the size of the largest image.
    pub fn new(side: u32, curve: Option<Curve>, effort: Effort, pixels: usize) -> Result<Self, ImportError> {
        let preset = match effort {
            Effort::Low => Preset::Fastest,
            Effort::Normal => Preset::Fast,
            Effort::High => Preset::Medium,
        };
        let config = astc::config_init(profile(curve), side, side, 1, preset, Flags::SELF_DECOMPRESS_ONLY);
        let open = if pixels < PARALLEL_PIXELS { Context::new } else { Context::new_parallel };
        let context = config.and_then(|config| open(&config)).map_err(failed)?;
        Ok(Self { context, is_hdr: curve.is_none() })
    }

    pub fn compress(
        &mut self,
        image: &Image,
        rows: Range<u32>,
        curve: Curve,
        out: &mut [u8],
    ) -> Result<(), ImportError> {
        let (width, height) = (image.width, rows.len() as u32);
        let count = width as usize * height as usize;
        let mut run = |mut pixels: *mut std::ffi::c_void, data_type| {
            let mut image =
                bindings::astcenc_image { dim_x: width, dim_y: height, dim_z: 1, data_type, data: &mut pixels };
            self.context.compress(&mut image, Swizzle::IDENTITY, out).and_then(|()| self.context.compress_reset())
        };
        if self.is_hdr {
            let mut pixels = vec![[0.0; 4]; count];
            pixels.chunks_mut(width as usize).zip(rows).for_each(|(row, y)| image.read_linear(y, curve, row));
            run(pixels.as_mut_ptr().cast(), bindings::astcenc_type_ASTCENC_TYPE_F32).map_err(failed)
        } else {
            let mut pixels = vec![[0; 4]; count];
            pixels.chunks_mut(width as usize).zip(rows).for_each(|(row, y)| image.read_bytes(y, curve, row));
            run(pixels.as_mut_ptr().cast(), bindings::astcenc_type_ASTCENC_TYPE_U8).map_err(failed)
        }
    }
}

/// Decodes one image to bytes. `curve` is `None` for HDR, whose brightest parts are clipped.
pub(super) fn decompress(
    blocks: &[u8],
    (block_width, block_height): (u32, u32),
    (width, height): (u32, u32),
    curve: Option<Curve>,
) -> Result<Image, ImportError> {
    let config =
        astc::config_init(profile(curve), block_width, block_height, 1, Preset::Fastest, Flags::DECOMPRESS_ONLY);
    let mut context = config.and_then(|config| Context::new(&config)).map_err(failed)?;
    let mut image = Image::blank(width, height, 4, Sample::U8);
    let mut pixels = image.data.as_mut_ptr().cast();
    let data_type = bindings::astcenc_type_ASTCENC_TYPE_U8;
    let mut target = bindings::astcenc_image { dim_x: width, dim_y: height, dim_z: 1, data_type, data: &mut pixels };
    context.decompress(blocks, &mut target, Swizzle::IDENTITY).map_err(failed)?;
    Ok(image)
}

fn profile(curve: Option<Curve>) -> Profile {
    match curve {
        Some(Curve::Srgb) => Profile::LdrSrgb,
        Some(Curve::Linear) => Profile::Ldr,
        None => Profile::HdrRgbLdrA,
    }
}

fn failed(error: impl std::fmt::Display) -> ImportError {
    ImportError::failed(format!("the ASTC codec failed: {error}\nChoose another format."))
}
