//! KTX, KTX2 and DDS as sources, and DDS as a result.

use ddsfile::{AlphaMode, D3D10ResourceDimension, D3DFormat, Dds, DxgiFormat, NewD3dParams, NewDxgiParams};

use super::*;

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
