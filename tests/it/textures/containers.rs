//! KTX, KTX2 and DDS as sources, and DDS as a result.

use assetdb::ProblemCode::Unsupported;
use ddsfile::{AlphaMode, D3D10ResourceDimension, D3DFormat, Dds, DxgiFormat, NewD3dParams, NewDxgiParams};

use super::*;
use crate::cooking::assert_problem;

fn bytes_of(mut dds: Dds) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(7);
    dds.data.fill_with(|| random.u8(..));
    let mut file = Vec::new();
    dds.write(&mut file).unwrap();
    file
}

/// 16 x 16 with five levels of random texels.
pub fn dds(format: DxgiFormat, layers: u32) -> Vec<u8> {
    let parameters = NewDxgiParams {
        width: 16,
        height: 16,
        depth: None,
        format,
        mipmap_levels: Some(5),
        array_layers: Some(layers),
        caps2: None,
        is_cubemap: false,
        resource_dimension: D3D10ResourceDimension::Texture2D,
        alpha_mode: AlphaMode::Straight,
    };
    bytes_of(Dds::new_dxgi(parameters).unwrap())
}

/// One level. `types` are OpenGL's type, format and internal format.
pub fn ktx(types: [u32; 3], (width, height): (u32, u32), data: &[u8], to_bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let [kind, layout, internal] = types;
    let header = [0x0403_0201, kind, 1, layout, internal, layout, width, height, 0, 0, 1, 1, 0, data.len() as u32];
    [b"\xABKTX 11\xBB\r\n\x1A\n", header.map(to_bytes).as_flattened(), data].concat()
}

#[test]
fn compressed_texels_pass_through_whatever_the_format_setting_says() {
    let (project, source) = (TestProject::new(), dds(DxgiFormat::BC3_UNorm_sRGB, 1));

    let texture = parse(project.cook("Assets/a.dds", &source, "format: BC7"));

    assert_eq!(format(&texture), Format::BC3_SRGB_BLOCK);
    assert_eq!(texture.levels.iter().flat_map(|level| level.to_vec()).collect::<Vec<_>>(), source[148..]);
    assert_eq!(project.property("Assets/a.dds", "mipmaps"), 5.0);
}

#[test]
fn max_size_drops_a_containers_largest_levels() {
    let (project, source) = (TestProject::new(), dds(DxgiFormat::BC7_UNorm, 1));

    let texture = parse(project.cook("Assets/a.dds", &source, "maxSize: 8, generateMipmaps: false"));

    assert_eq!((texture.width, texture.levels.len()), (8, 1));
    assert_eq!(*texture.levels[0], source[148 + 256..][..64]);
}

#[test]
fn an_array_survives_the_trip_from_dds_to_ktx2_and_back() {
    let (project, source) = (TestProject::new(), dds(DxgiFormat::BC1_UNorm, 3));

    let as_ktx2 = project.cook("Assets/a.dds", &source, "");
    let back = Dds::read(&project.cook("Assets/b.ktx2", &as_ktx2, "container: DDS")[..]).unwrap();

    let original = Dds::read(&source[..]).unwrap();
    assert_eq!(parse(as_ktx2).levels[0][128..256], original.get_data(1).unwrap()[..128]);
    assert_eq!((back.get_dxgi_format(), back.get_num_array_layers()), (Some(DxgiFormat::BC1_UNorm), 3));
    assert_eq!(back.data, original.data);
}

#[test]
fn each_format_gets_direct3ds_own_number_in_dds() {
    let (project, file) = (TestProject::new(), encode(gradient(20, 12), ImageFormat::Png));
    for (name, wanted) in [
        ("BC1", DxgiFormat::BC1_UNorm_sRGB),
        ("BC3", DxgiFormat::BC3_UNorm_sRGB),
        ("BC4", DxgiFormat::BC4_UNorm),
        ("BC5", DxgiFormat::BC5_UNorm),
        ("BC6H", DxgiFormat::BC6H_UF16),
        ("BC7", DxgiFormat::BC7_UNorm_sRGB),
        ("R8", DxgiFormat::R8_UNorm),
        ("RG8", DxgiFormat::R8G8_UNorm),
        ("R16", DxgiFormat::R16_UNorm),
        ("RGBA8", DxgiFormat::R8G8B8A8_UNorm_sRGB),
        ("RGBA16F", DxgiFormat::R16G16B16A16_Float),
    ] {
        let dds =
            Dds::read(&project.cook("Assets/a.png", &file, &format!("format: {name}, container: DDS"))[..]).unwrap();

        assert_eq!(dds.get_dxgi_format(), Some(wanted));
        assert_eq!((dds.get_width(), dds.get_height(), dds.get_num_mipmap_levels()), (20, 12, 5));
    }
}

#[test]
fn an_old_three_byte_dds_is_widened_with_its_channels_in_order() {
    let parameters =
        NewD3dParams { width: 1, height: 1, depth: None, format: D3DFormat::R8G8B8, mipmap_levels: None, caps2: None };
    let source = bytes_of(Dds::new_d3d(parameters).unwrap());

    let texture = parse(TestProject::new().cook("Assets/a.dds", &source, ""));

    assert_eq!(*texture.levels[0], [source[130], source[129], source[128], 255]);
}

#[test]
fn ktx_is_read_in_either_byte_order_and_compressed_only_on_request() {
    const RGBA8: [u32; 3] = [0x1401, 0x1908, 0x8058];
    let (project, image) = (TestProject::new(), gradient(64, 64));
    for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        let source = ktx(RGBA8, (64, 64), &image, to_bytes);

        let kept = parse(project.cook("Assets/a.ktx", &source, ""));
        let compressed = parse(project.cook("Assets/a.ktx", &source, "format: BC7"));

        assert_eq!((decode(&kept, 0), kept.levels.len()), (image.clone(), 1));
        assert!(difference(&decode(&compressed, 0), &image, 4) <= 6 && compressed.levels.len() == 7);
    }
}

#[test]
fn a_bottom_up_ktx_keeps_its_mark_or_is_turned_over() {
    const MARK: &[u8] = b"\x17\0\0\0KTXorientation\0S=r,T=u\0\0";
    let (project, rows) = (TestProject::new(), [[1; 4], [2; 4]]);
    let mut source = ktx([0x1401, 0x1908, 0x8058], (1, 2), rows.as_flattened(), u32::to_le_bytes);
    source[60] = MARK.len() as u8;
    source.splice(64..64, MARK.iter().copied());

    let [kept, cooked] = ["", "format: RGBA8"].map(|settings| parse(project.cook("Assets/a.ktx", &source, settings)));

    assert_eq!((kept.metadata("KTXorientation"), kept.levels[0][0]), (Some(&b"ru"[..]), 1));
    assert_eq!((cooked.metadata("KTXorientation"), cooked.levels[0][0]), (None, 2));
}

#[test]
fn texels_that_dds_cannot_carry_stay_in_ktx2() {
    const ETC2: [u32; 3] = [0, 0, 0x9274];

    let cooked =
        TestProject::new().cook("Assets/a.ktx", ktx(ETC2, (4, 4), &[7; 8], u32::to_le_bytes), "container: DDS");

    let texture = parse(cooked);
    assert_eq!((format(&texture), &*texture.levels[0]), (Format::ETC2_R8G8B8_UNORM_BLOCK, &[7; 8][..]));
}

/// 4 x 4 with the header from before Direct3D 10.
fn old_dds(format: D3DFormat) -> Vec<u8> {
    let parameters = NewD3dParams { width: 4, height: 4, depth: None, format, mipmap_levels: None, caps2: None };
    bytes_of(Dds::new_d3d(parameters).unwrap())
}

/// Adds a key to a file from [`ktx`].
fn with_key(mut file: Vec<u8>, key: &str, value: &str) -> Vec<u8> {
    let pair = format!("{key}\0{value}\0");
    let mut entry = [&(pair.len() as u32).to_le_bytes(), pair.as_bytes()].concat();
    entry.resize(entry.len().next_multiple_of(4), 0);
    file[60] += entry.len() as u8;
    file.splice(64..64, entry);
    file
}

/// 8 x 8 of one linear colour in Display P3, with four levels under Zstandard and these keys.
fn authored_ktx2(keys: &[(&str, &str)], is_premultiplied: bool) -> Vec<u8> {
    let primaries = Some(ktx2::ColorPrimaries::DISPLAYP3);
    let (basic, _) =
        ktx2::dfd::Basic::from_format_with(Format::R8G8B8A8_UNORM, is_premultiplied, None, primaries, None).unwrap();
    let block = ktx2::dfd::Block::Basic(basic).to_vec();
    let mut body = [&(block.len() as u32 + 4).to_le_bytes()[..], &block].concat();
    let descriptor_size = body.len() as u32;
    for (key, value) in keys {
        body.extend(((key.len() + value.len() + 2) as u32).to_le_bytes());
        body.extend(format!("{key}\0{value}\0").bytes());
        body.resize(body.len().next_multiple_of(4), 0);
    }
    let keys_size = body.len() as u32 - descriptor_size;
    let header = [37, 1, 8, 8, 0, 0, 1, 4, 2, 176, descriptor_size, 176 + descriptor_size, keys_size, 0, 0, 0, 0];
    let mut file = [b"\xABKTX 20\xBB\r\n\x1A\n", header.map(u32::to_le_bytes).as_flattened()].concat();
    for pixels in [64, 16, 4, 1] {
        let level = zstd::encode_all(&[10u8, 20, 30, 128].repeat(pixels)[..], 1).unwrap();
        file.extend([176 + body.len(), level.len(), pixels * 4].iter().flat_map(|&value| (value as u64).to_le_bytes()));
        body.extend(level);
    }
    [file, body].concat()
}

fn primaries(texture: &Texture) -> Option<ktx2::ColorPrimaries> {
    ktx2::Reader::new(&texture.bytes[..]).unwrap().color_primaries()
}

#[test]
fn is_srgb_decides_only_where_a_dds_has_no_colour_space() {
    let project = TestProject::new();
    let mut normal_map = old_dds(D3DFormat::DXT5);
    normal_map[83] |= 0x80;
    let mut two_channels = old_dds(D3DFormat::DXT5);
    two_channels[84..88].copy_from_slice(b"ATI2");
    for (file, settings, wanted) in [
        (old_dds(D3DFormat::DXT1), "", Format::BC1_RGBA_SRGB_BLOCK),
        (old_dds(D3DFormat::DXT1), "isSRGB: false", Format::BC1_RGBA_UNORM_BLOCK),
        (old_dds(D3DFormat::DXT5), "textureType: NormalMap", Format::BC3_UNORM_BLOCK),
        (old_dds(D3DFormat::A8R8G8B8), "", Format::B8G8R8A8_SRGB),
        (old_dds(D3DFormat::L16), "", Format::R16_UNORM),
        (normal_map, "", Format::BC3_UNORM_BLOCK),
        (two_channels, "", Format::BC5_UNORM_BLOCK),
        (dds(DxgiFormat::BC7_Typeless, 1), "", Format::BC7_SRGB_BLOCK),
        (dds(DxgiFormat::BC7_UNorm, 1), "isSRGB: true", Format::BC7_UNORM_BLOCK),
        (dds(DxgiFormat::BC7_UNorm_sRGB, 1), "isSRGB: false", Format::BC7_SRGB_BLOCK),
    ] {
        assert_eq!(format(&parse(project.cook("Assets/a.dds", file, settings))), wanted, "{settings}");
    }
}

#[test]
fn dropping_a_level_keeps_all_else_that_a_ktx2_says() {
    let source = authored_ktx2(&[("KTXswizzle", "bgra"), ("studio.scale", "12")], true);
    for (settings, width, levels) in [("maxSize: 4", 4, 3), ("generateMipmaps: false", 8, 1)] {
        let texture = parse(TestProject::new().cook("Assets/a.ktx2", &source, settings));

        assert_eq!((texture.width, texture.levels.len(), texture.supercompression), (width, levels, 2));
        assert_eq!(zstd::decode_all(&*texture.levels[0]).unwrap().len() as u32, width * width * 4);
        assert_eq!(["KTXswizzle", "studio.scale"].map(|key| texture.metadata(key)), [Some(&b"bgra"[..]), Some(b"12")]);
        assert_eq!((primaries(&texture), texture.is_premultiplied()), (Some(ktx2::ColorPrimaries::DISPLAYP3), true));
    }
}

#[test]
fn new_texels_keep_the_keys_colour_space_and_meaning_of_a_ktx2() {
    let source = authored_ktx2(&[("KTXswizzle", "bg0a"), ("studio.scale", "12")], true);

    let texture = parse(TestProject::new().cook("Assets/a.ktx2", &source, "format: RGBA8, premultiplyAlpha: true"));

    assert_eq!((format(&texture), decode(&texture, 2)[(0, 0)].0), (Format::R8G8B8A8_UNORM, [30, 20, 0, 128]));
    assert_eq!(["KTXswizzle", "studio.scale"].map(|key| texture.metadata(key)), [None, Some(&b"12"[..])]);
    assert_eq!((primaries(&texture), texture.is_premultiplied()), (Some(ktx2::ColorPrimaries::DISPLAYP3), true));
}

#[test]
fn the_keys_of_a_ktx_reach_its_ktx2() {
    let source = ktx([0x1403, 0x1909, 0x8042], (2, 1), &[1, 2, 3, 4], u32::to_le_bytes);
    let source = with_key(with_key(source, "sh", "0.5 0.25"), "KTXorientation", "S=l,T=d");

    let texture = parse(TestProject::new().cook("Assets/a.ktx", source, ""));

    let found =
        ["sh", "KTXorientation", "KTXswizzle"].map(|key| str::from_utf8(texture.metadata(key).unwrap()).unwrap());
    assert_eq!(found, ["0.5 0.25", "ld", "rrr1"]);
}

#[test]
fn dds_never_gets_texels_upside_down_or_swizzled() {
    let project = TestProject::new();
    let bottom_up =
        |types, size, data: &[u8]| with_key(ktx(types, size, data, u32::to_le_bytes), "KTXorientation", "S=r,T=u");

    let plain = project.cook(
        "Assets/a.ktx",
        bottom_up([0x1401, 0x1908, 0x8058], (1, 2), &[1, 1, 1, 1, 2, 2, 2, 2]),
        "container: DDS",
    );
    let compressed = project.cook("Assets/b.ktx", bottom_up([0, 0, 0x83F1], (4, 4), &[7; 8]), "container: DDS");
    let swizzled = project.cook("Assets/c.ktx2", authored_ktx2(&[("KTXswizzle", "rrra")], false), "container: DDS");

    assert_eq!(plain[148..], [2, 2, 2, 2, 1, 1, 1, 1]);
    assert_eq!(parse(compressed).metadata("KTXorientation"), Some(&b"ru"[..]));
    assert_eq!(parse(swizzled).metadata("KTXswizzle"), Some(&b"rrra"[..]));
}

#[test]
fn packed_and_signed_texels_keep_their_meaning_in_another_format() {
    let project = TestProject::new();
    let cook = |types, pixel: &[u8], settings| {
        parse(project.cook("Assets/a.ktx", ktx(types, (4, 4), &pixel.repeat(16), u32::to_le_bytes), settings))
    };

    // Ten bits a channel are not HDR, whose format would drop the alpha.
    let ten_bits = cook([0x8368, 0x1908, 0x8059], &0x4000_03FFu32.to_le_bytes(), "maxSize: 2");
    assert_eq!(format(&ten_bits), Format::BC7_UNORM_BLOCK);
    assert_near(decode(&ten_bits, 0)[(0, 0)].0, [255, 0, 0, 85], 2);

    // X is -0.6, so Z is 0.8.
    let signed = cook([0x1400, 0x8227, 0x8F95], &[(-76i8).cast_unsigned(), 0], "textureType: NormalMap, format: RGBA8");
    assert_near(decode(&signed, 1)[(0, 0)].0, [51, 128, 230, 255], 1);
}

#[test]
fn a_setting_that_compressed_texels_cannot_follow_is_never_ignored() {
    let project = TestProject::new();
    project.write_with("Assets/flip.dds", dds(DxgiFormat::BC5_UNorm, 1), "flipGreen: true");
    project.write_with("Assets/alpha.dds", dds(DxgiFormat::BC3_UNorm, 1), "premultiplyAlpha: true");
    project.write_with("Assets/pad.ktx", ktx([0, 0, 0x83F1], (3, 3), &[7; 8], u32::to_le_bytes), "padToBlocks: true");
    project.write_with("Assets/fine.dds", dds(DxgiFormat::BC1_UNorm, 1), "premultiplyAlpha: true, padToBlocks: true");

    let report = project.sync();

    assert_problem(&report, "Assets/flip.dds", Unsupported, "flipGreen");
    assert_problem(&report, "Assets/alpha.dds", Unsupported, "premultiplyAlpha");
    assert_problem(&report, "Assets/pad.ktx", Unsupported, "padToBlocks");
    assert_eq!(report.imported, 1);
}

#[test]
fn a_cube_map_with_faces_left_out_is_unsupported_and_not_damaged() {
    let mut file = old_dds(D3DFormat::DXT1);
    file[112..116].copy_from_slice(&0x600u32.to_le_bytes());

    assert_problem(
        &TestProject::new().write("Assets/a.dds", file).sync(),
        "Assets/a.dds",
        Unsupported,
        "lacks some faces",
    );
}

#[test]
fn uncompressed_texels_of_any_layout_are_converted() {
    let project = TestProject::new();
    let converted = |format, texel: &[u8]| {
        let mut source = dds(format, 1);
        source[148..].chunks_exact_mut(texel.len()).for_each(|place| place.copy_from_slice(texel));
        first_halves(&parse(project.cook("Assets/a.dds", &source, "format: RGBA16F, isSRGB: false")), 0)
    };
    let word = u32::to_le_bytes;
    for (format, texel, wanted) in [
        (DxgiFormat::B8G8R8A8_UNorm, &[0, 51, 255, 102][..], [1.0, 0.2, 0.0, 0.4]),
        (DxgiFormat::R8G8_SNorm, &[0x80, 0x7F], [0.0, 1.0, 0.5, 1.0]),
        (DxgiFormat::B5G6R5_UNorm, &[0x1F, 0x00], [0.0, 0.0, 1.0, 1.0]),
        (DxgiFormat::R10G10B10A2_UNorm, &word(1023 | 341 << 20 | 2 << 30), [1.0, 0.0, 1.0 / 3.0, 2.0 / 3.0]),
        (DxgiFormat::R16G16_Float, &[0x00, 0x44, 0x00, 0x38], [4.0, 0.5, 0.0, 1.0]),
        (DxgiFormat::R11G11B10_Float, &word(15 << 6 | (16 << 6) << 11 | (14 << 5) << 22), [1.0, 2.0, 0.5, 1.0]),
        (DxgiFormat::R9G9B9E5_SharedExp, &word(256 | 128 << 9 | 64 << 18 | 18 << 27), [4.0, 2.0, 1.0, 1.0]),
    ] {
        let found = converted(format, texel);

        assert!(
            found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 0.001),
            "{format:?}: {found:?}"
        );
    }
}
