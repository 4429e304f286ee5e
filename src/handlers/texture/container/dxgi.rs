//! Direct3D's numbers for pixel formats, as DDS files give them.

use ktx2::Format as F;

use super::storage::{Masks, Storage};

/// DXGI numbers and their formats. Where several share a format, the first is the one to write;
/// the others are typeless.
#[rustfmt::skip]
const FORMATS: &[(u32, F)] = &[
    (2, F::R32G32B32A32_SFLOAT), (3, F::R32G32B32A32_UINT), (4, F::R32G32B32A32_SINT), (1, F::R32G32B32A32_SFLOAT),
    (6, F::R32G32B32_SFLOAT), (7, F::R32G32B32_UINT), (8, F::R32G32B32_SINT), (5, F::R32G32B32_SFLOAT),
    (10, F::R16G16B16A16_SFLOAT), (11, F::R16G16B16A16_UNORM), (12, F::R16G16B16A16_UINT),
    (13, F::R16G16B16A16_SNORM), (14, F::R16G16B16A16_SINT), (9, F::R16G16B16A16_UNORM),
    (16, F::R32G32_SFLOAT), (17, F::R32G32_UINT), (18, F::R32G32_SINT), (15, F::R32G32_SFLOAT),
    (24, F::A2B10G10R10_UNORM_PACK32), (25, F::A2B10G10R10_UINT_PACK32), (23, F::A2B10G10R10_UNORM_PACK32),
    (26, F::B10G11R11_UFLOAT_PACK32), (67, F::E5B9G9R9_UFLOAT_PACK32),
    (28, F::R8G8B8A8_UNORM), (29, F::R8G8B8A8_SRGB), (30, F::R8G8B8A8_UINT), (31, F::R8G8B8A8_SNORM),
    (32, F::R8G8B8A8_SINT), (27, F::R8G8B8A8_UNORM),
    (34, F::R16G16_SFLOAT), (35, F::R16G16_UNORM), (36, F::R16G16_UINT), (37, F::R16G16_SNORM),
    (38, F::R16G16_SINT), (33, F::R16G16_UNORM),
    (41, F::R32_SFLOAT), (42, F::R32_UINT), (43, F::R32_SINT), (39, F::R32_SFLOAT),
    (49, F::R8G8_UNORM), (50, F::R8G8_UINT), (51, F::R8G8_SNORM), (52, F::R8G8_SINT), (48, F::R8G8_UNORM),
    (54, F::R16_SFLOAT), (56, F::R16_UNORM), (57, F::R16_UINT), (58, F::R16_SNORM), (59, F::R16_SINT),
    (53, F::R16_UNORM),
    (61, F::R8_UNORM), (62, F::R8_UINT), (63, F::R8_SNORM), (64, F::R8_SINT), (60, F::R8_UNORM),
    (71, F::BC1_RGBA_UNORM_BLOCK), (72, F::BC1_RGBA_SRGB_BLOCK), (70, F::BC1_RGBA_UNORM_BLOCK),
    (71, F::BC1_RGB_UNORM_BLOCK), (72, F::BC1_RGB_SRGB_BLOCK),
    (74, F::BC2_UNORM_BLOCK), (75, F::BC2_SRGB_BLOCK), (73, F::BC2_UNORM_BLOCK),
    (77, F::BC3_UNORM_BLOCK), (78, F::BC3_SRGB_BLOCK), (76, F::BC3_UNORM_BLOCK),
    (80, F::BC4_UNORM_BLOCK), (81, F::BC4_SNORM_BLOCK), (79, F::BC4_UNORM_BLOCK),
    (83, F::BC5_UNORM_BLOCK), (84, F::BC5_SNORM_BLOCK), (82, F::BC5_UNORM_BLOCK),
    (85, F::R5G6B5_UNORM_PACK16), (86, F::A1R5G5B5_UNORM_PACK16), (115, F::A4R4G4B4_UNORM_PACK16),
    (191, F::R4G4B4A4_UNORM_PACK16),
    (87, F::B8G8R8A8_UNORM), (91, F::B8G8R8A8_SRGB), (90, F::B8G8R8A8_UNORM),
    (95, F::BC6H_UFLOAT_BLOCK), (96, F::BC6H_SFLOAT_BLOCK), (94, F::BC6H_UFLOAT_BLOCK),
    (98, F::BC7_UNORM_BLOCK), (99, F::BC7_SRGB_BLOCK), (97, F::BC7_UNORM_BLOCK),
];

fn formats() -> impl Iterator<Item = (u32, F)> {
    // Each of ASTC's 14 block sizes has four numbers: typeless, linear, sRGB and one unused.
    let astc = (0..14).flat_map(|size| {
        [(1, 0), (2, 1), (0, 0)].into_iter().filter_map(move |(number, format)| {
            Some((133 + size * 4 + number, F::new(F::ASTC_4x4_UNORM_BLOCK.value() + size * 2 + format)?))
        })
    });
    FORMATS.iter().copied().chain(astc)
}

pub(super) fn number(format: F) -> Option<u32> {
    formats().find(|entry| entry.1 == format).map(|entry| entry.0)
}

/// Whether this number is that of a colour format which may be read as sRGB or not.
pub(super) fn is_typeless(number: u32) -> bool {
    let is_typeless_astc = (133..189).contains(&number) && (number - 133).is_multiple_of(4);
    is_typeless_astc || matches!(number, 27 | 70 | 73 | 76 | 90 | 92 | 97)
}

pub(super) fn storage(number: u32) -> Option<Storage> {
    let bgrx = Masks { bytes: 4, ..Masks::BGR };
    match number {
        65 => Some(Storage::masked(1, [0, 0, 0, 0xFF])),
        88 | 92 => Some(Storage::Masked(bgrx, F::R8G8B8A8_UNORM)),
        93 => Some(Storage::Masked(bgrx, F::R8G8B8A8_SRGB)),
        _ => formats().find(|entry| entry.0 == number).map(|entry| Storage::Native(entry.1)),
    }
}

/// The format that a file from before Direct3D 10 names with four characters, or with a number.
pub(super) fn legacy(code: [u8; 4]) -> Option<F> {
    Some(match &code {
        b"DXT1" => F::BC1_RGBA_UNORM_BLOCK,
        b"DXT2" | b"DXT3" => F::BC2_UNORM_BLOCK,
        b"DXT4" | b"DXT5" | b"RXGB" => F::BC3_UNORM_BLOCK,
        b"ATI1" | b"BC4U" => F::BC4_UNORM_BLOCK,
        b"BC4S" => F::BC4_SNORM_BLOCK,
        b"ATI2" | b"BC5U" => F::BC5_UNORM_BLOCK,
        b"BC5S" => F::BC5_SNORM_BLOCK,
        b"ETC " | b"ETC1" | b"ETC2" => F::ETC2_R8G8B8_UNORM_BLOCK,
        [36, 0, 0, 0] => F::R16G16B16A16_UNORM,
        [110, 0, 0, 0] => F::R16G16B16A16_SNORM,
        [111, 0, 0, 0] => F::R16_SFLOAT,
        [112, 0, 0, 0] => F::R16G16_SFLOAT,
        [113, 0, 0, 0] => F::R16G16B16A16_SFLOAT,
        [114, 0, 0, 0] => F::R32_SFLOAT,
        [115, 0, 0, 0] => F::R32G32_SFLOAT,
        [116, 0, 0, 0] => F::R32G32B32A32_SFLOAT,
        _ => return None,
    })
}
