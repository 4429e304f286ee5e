//! OpenGL's numbers for pixel formats, as KTX 1 files give them.

use ktx2::Format as F;

use super::storage::{Masks, Storage};

pub(super) const LUMINANCE: u32 = 0x1909;
const BGR: u32 = 0x80E0;
const BGRA: u32 = 0x80E1;
const UNSIGNED_BYTE: u32 = 0x1401;
const UNSIGNED_SHORT: u32 = 0x1403;
const FLOAT: u32 = 0x1406;
const HALF_FLOAT: u32 = 0x140B;

pub(super) fn storage(internal_format: u32, format: u32, data_type: u32) -> Option<Storage> {
    let is_srgb = matches!(internal_format, 0x8C40..=0x8C47 | 0x8FBD | 0x8FBE);
    let either = |linear, srgb| if is_srgb { srgb } else { linear };
    let rgba = either(F::R8G8B8A8_UNORM, F::R8G8B8A8_SRGB);
    let widened = |bytes, channels| Some(Storage::Masked(Masks { bytes, channels }, rgba));
    // The format and type describe the bytes in the file; the internal format is only a wish,
    // unless the data is compressed.
    Some(Storage::Native(match (format, data_type) {
        (0, _) | (_, 0) => compressed(internal_format)?,
        (0x1906, UNSIGNED_BYTE) => return widened(1, [0, 0, 0, 0xFF]),
        (LUMINANCE, UNSIGNED_BYTE) => return widened(1, [0xFF, 0xFF, 0xFF, 0]),
        (0x190A, UNSIGNED_BYTE) => return widened(2, [0xFF, 0xFF, 0xFF, 0xFF00]),
        (0x1907 | 0x8C40, UNSIGNED_BYTE) => return widened(3, Masks::RGB.channels),
        (BGR, UNSIGNED_BYTE) => return widened(3, Masks::BGR.channels),
        (0x1903, UNSIGNED_BYTE) => either(F::R8_UNORM, F::R8_SRGB),
        (0x8227, UNSIGNED_BYTE) => either(F::R8G8_UNORM, F::R8G8_SRGB),
        (0x1908 | 0x8C42, UNSIGNED_BYTE | 0x8367) => rgba,
        (BGRA, UNSIGNED_BYTE | 0x8367) => either(F::B8G8R8A8_UNORM, F::B8G8R8A8_SRGB),
        (BGR, 0x8363) | (0x1907, 0x8364) => F::B5G6R5_UNORM_PACK16,
        (_, 0x8363 | 0x8364) => F::R5G6B5_UNORM_PACK16,
        (BGRA, 0x8033) => F::B4G4R4A4_UNORM_PACK16,
        (_, 0x8033) => F::R4G4B4A4_UNORM_PACK16,
        (BGRA, 0x8034) => F::B5G5R5A1_UNORM_PACK16,
        (_, 0x8034) => F::R5G5B5A1_UNORM_PACK16,
        (BGRA, 0x8365) => F::A4R4G4B4_UNORM_PACK16,
        (_, 0x8365) => return widened(2, [0xF, 0xF0, 0xF00, 0xF000]),
        (BGRA, 0x8366) => F::A1R5G5B5_UNORM_PACK16,
        (_, 0x8366) => return widened(2, [0x1F, 0x3E0, 0x7C00, 0x8000]),
        (BGRA, 0x8368) => F::A2R10G10B10_UNORM_PACK32,
        (0x8D99, 0x8368) => F::A2B10G10R10_UINT_PACK32,
        (_, 0x8368) => F::A2B10G10R10_UNORM_PACK32,
        (_, 0x8C3B) => F::B10G11R11_UFLOAT_PACK32,
        (_, 0x8C3E) => F::E5B9G9R9_UFLOAT_PACK32,
        _ => plain(format, data_type)?,
    }))
}

/// A format with one to four channels of one type.
fn plain(format: u32, data_type: u32) -> Option<F> {
    let (channels, is_integer) = match format {
        0x1903 | LUMINANCE => (0, false),
        0x8227 => (1, false),
        0x1907 => (2, false),
        0x1908 => (3, false),
        0x8D94 => (0, true),
        0x8228 => (1, true),
        0x8D98 => (2, true),
        0x8D99 => (3, true),
        _ => return None,
    };
    let by_channels = match (data_type, is_integer) {
        (0x1400, false) => [F::R8_SNORM, F::R8G8_SNORM, F::R8G8B8_SNORM, F::R8G8B8A8_SNORM],
        (0x1400, true) => [F::R8_SINT, F::R8G8_SINT, F::R8G8B8_SINT, F::R8G8B8A8_SINT],
        (UNSIGNED_BYTE, true) => [F::R8_UINT, F::R8G8_UINT, F::R8G8B8_UINT, F::R8G8B8A8_UINT],
        (0x1402, false) => [F::R16_SNORM, F::R16G16_SNORM, F::R16G16B16_SNORM, F::R16G16B16A16_SNORM],
        (0x1402, true) => [F::R16_SINT, F::R16G16_SINT, F::R16G16B16_SINT, F::R16G16B16A16_SINT],
        (UNSIGNED_SHORT, false) => [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16_UNORM, F::R16G16B16A16_UNORM],
        (UNSIGNED_SHORT, true) => [F::R16_UINT, F::R16G16_UINT, F::R16G16B16_UINT, F::R16G16B16A16_UINT],
        (0x1404, true) => [F::R32_SINT, F::R32G32_SINT, F::R32G32B32_SINT, F::R32G32B32A32_SINT],
        (0x1405, true) => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT],
        (HALF_FLOAT | 0x8D61, false) => [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16_SFLOAT, F::R16G16B16A16_SFLOAT],
        (FLOAT, false) => [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT],
        _ => return None,
    };
    Some(by_channels[channels])
}

fn compressed(internal_format: u32) -> Option<F> {
    let after = |first: F, steps: u32| F::new(first.value() + steps);
    Some(match internal_format {
        0x83F0 => F::BC1_RGB_UNORM_BLOCK,
        0x83F1 => F::BC1_RGBA_UNORM_BLOCK,
        0x83F2 => F::BC2_UNORM_BLOCK,
        0x83F3 => F::BC3_UNORM_BLOCK,
        0x8C4C => F::BC1_RGB_SRGB_BLOCK,
        0x8C4D => F::BC1_RGBA_SRGB_BLOCK,
        0x8C4E => F::BC2_SRGB_BLOCK,
        0x8C4F => F::BC3_SRGB_BLOCK,
        0x8E8C => F::BC7_UNORM_BLOCK,
        0x8E8D => F::BC7_SRGB_BLOCK,
        0x8E8E => F::BC6H_SFLOAT_BLOCK,
        0x8E8F => F::BC6H_UFLOAT_BLOCK,
        // ETC1 is a subset of ETC2.
        0x8D64 => F::ETC2_R8G8B8_UNORM_BLOCK,
        0x8C00 | 0x8C02 => F::PVRTC1_4BPP_UNORM_BLOCK,
        0x8C01 | 0x8C03 => F::PVRTC1_2BPP_UNORM_BLOCK,
        0x8A54 | 0x8A56 => F::PVRTC1_2BPP_SRGB_BLOCK,
        0x8A55 | 0x8A57 => F::PVRTC1_4BPP_SRGB_BLOCK,
        0x9137 => F::PVRTC2_2BPP_UNORM_BLOCK,
        0x9138 => F::PVRTC2_4BPP_UNORM_BLOCK,
        0x93F0 => F::PVRTC2_2BPP_SRGB_BLOCK,
        0x93F1 => F::PVRTC2_4BPP_SRGB_BLOCK,
        // In these runs Vulkan keeps OpenGL's order, but puts each sRGB ASTC format after its linear twin.
        0x8DBB..=0x8DBE => after(F::BC4_UNORM_BLOCK, internal_format - 0x8DBB)?,
        0x9270..=0x9273 => after(F::EAC_R11_UNORM_BLOCK, internal_format - 0x9270)?,
        0x9274..=0x9279 => after(F::ETC2_R8G8B8_UNORM_BLOCK, internal_format - 0x9274)?,
        0x93B0..=0x93BD => after(F::ASTC_4x4_UNORM_BLOCK, (internal_format - 0x93B0) * 2)?,
        0x93D0..=0x93DD => after(F::ASTC_4x4_SRGB_BLOCK, (internal_format - 0x93D0) * 2)?,
        _ => return None,
    })
}
