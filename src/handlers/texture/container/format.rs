//! What a GPU format's number says about its texels.

use ktx2::Format as F;
use ktx2::dfd::{Basic, SampleInformation};

/// Each linear format that has an sRGB twin, with that twin. ASTC's are found by their numbers.
const TWINS: [(F, F); 15] = [
    (F::R8_UNORM, F::R8_SRGB),
    (F::R8G8_UNORM, F::R8G8_SRGB),
    (F::R8G8B8_UNORM, F::R8G8B8_SRGB),
    (F::B8G8R8_UNORM, F::B8G8R8_SRGB),
    (F::R8G8B8A8_UNORM, F::R8G8B8A8_SRGB),
    (F::B8G8R8A8_UNORM, F::B8G8R8A8_SRGB),
    (F::A8B8G8R8_UNORM_PACK32, F::A8B8G8R8_SRGB_PACK32),
    (F::BC1_RGB_UNORM_BLOCK, F::BC1_RGB_SRGB_BLOCK),
    (F::BC1_RGBA_UNORM_BLOCK, F::BC1_RGBA_SRGB_BLOCK),
    (F::BC2_UNORM_BLOCK, F::BC2_SRGB_BLOCK),
    (F::BC3_UNORM_BLOCK, F::BC3_SRGB_BLOCK),
    (F::BC7_UNORM_BLOCK, F::BC7_SRGB_BLOCK),
    (F::ETC2_R8G8B8_UNORM_BLOCK, F::ETC2_R8G8B8_SRGB_BLOCK),
    (F::ETC2_R8G8B8A1_UNORM_BLOCK, F::ETC2_R8G8B8A1_SRGB_BLOCK),
    (F::ETC2_R8G8B8A8_UNORM_BLOCK, F::ETC2_R8G8B8A8_SRGB_BLOCK),
];

/// `format` as linear and as sRGB. They are the same if it has no twin.
fn twins(format: F) -> (F, F) {
    let astc_numbers = (F::ASTC_4x4_UNORM_BLOCK.value()..=F::ASTC_12x12_UNORM_BLOCK.value()).step_by(2);
    let astc = astc_numbers.filter_map(|number| F::new(number).zip(F::new(number + 1)));
    let mut all = TWINS.into_iter().chain(astc);
    all.find(|&(linear, srgb)| format == linear || format == srgb).unwrap_or((format, format))
}

pub fn linear(format: F) -> F {
    twins(format).0
}

pub fn srgb(format: F) -> F {
    twins(format).1
}

pub fn is_srgb(format: F) -> bool {
    format != linear(format)
}

/// The format's data format descriptor, which gives the size of a block and the place of each sample.
pub fn descriptor(format: F) -> Option<Basic> {
    Basic::from_format(format).ok().map(|(basic, _)| basic)
}

pub fn samples(format: F) -> Vec<SampleInformation> {
    descriptor(format).map(|basic| basic.sample_information).unwrap_or_default()
}
