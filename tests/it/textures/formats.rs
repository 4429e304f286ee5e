//! Each kind of image in, and each GPU format out.

use half::f16;
use image::{ImageBuffer, Luma, Rgb, Rgb32FImage};

use super::*;

#[test]
fn every_kind_of_image_cooks_to_the_same_pixels_the_right_way_up() {
    let (project, image) = (TestProject::new(), gradient(37, 22));
    for extension in ["png", "jpg", "JPEG", "tga", "bmp", "webp", "tif", "tiff"] {
        let kind = ImageFormat::from_extension(extension).unwrap();
        let path = format!("Assets/a.{extension}");
        let texture = parse(project.cook(&path, encode(DynamicImage::from(image.clone()).into_rgb8(), kind), RAW));

        let loss = if kind == ImageFormat::Jpeg { 8 } else { 0 };
        assert!(difference(&decode(&texture, 0), &image, 4) <= loss, "{extension}");
        assert_eq!(["width", "height"].map(|name| project.property(&path, name)), [37.0, 22.0], "{extension}");
    }
}

#[test]
fn the_defaults_give_srgb_bc7_with_every_mipmap() {
    let texture = cook(&TestProject::new(), &gradient(64, 20), "");

    assert_eq!(format(&texture), Format::BC7_SRGB_BLOCK);
    assert_eq!(texture.levels.iter().map(|level| level.len()).collect::<Vec<_>>(), [1280, 384, 128, 32, 16, 16, 16]);
}

#[test]
fn each_block_format_decodes_to_the_image_though_its_sides_fill_no_block() {
    let (project, image) = (TestProject::new(), gradient(61, 43));
    for (settings, wanted, channels, loss) in [
        ("compressionLevel: Low", Format::BC7_SRGB_BLOCK, 4, 6),
        ("compressionLevel: Normal", Format::BC7_SRGB_BLOCK, 4, 6),
        ("compressionLevel: High", Format::BC7_SRGB_BLOCK, 4, 4),
        ("isSRGB: false", Format::BC7_UNORM_BLOCK, 4, 6),
        ("textureType: Lightmap", Format::BC7_UNORM_BLOCK, 4, 6),
        ("format: BC1", Format::BC1_RGBA_SRGB_BLOCK, 4, 10),
        ("format: BC1, compressionLevel: High", Format::BC1_RGBA_SRGB_BLOCK, 4, 10),
        ("format: bc3", Format::BC3_SRGB_BLOCK, 4, 10),
        ("format: BC4", Format::BC4_UNORM_BLOCK, 1, 2),
        ("textureType: SingleChannel", Format::BC4_UNORM_BLOCK, 1, 2),
        ("format: BC5", Format::BC5_UNORM_BLOCK, 2, 2),
        ("textureType: NormalMap", Format::BC5_UNORM_BLOCK, 2, 2),
        ("format: Uncompressed", Format::R8G8B8A8_SRGB, 4, 0),
        ("format: BC7, compressionLevel: None, isSRGB: false", Format::R8G8B8A8_UNORM, 4, 0),
    ] {
        let texture = cook(&project, &image, settings);

        assert_eq!((format(&texture), texture.levels.len()), (wanted, 6), "{settings}");
        let found = difference(&decode(&texture, 0), &image, channels);
        assert!(found <= loss, "{settings} is off by {found}");
    }
}

#[test]
fn narrow_formats_hold_the_first_channels() {
    let (project, image) = (TestProject::new(), paint(3, 1, |x, _| [x as u8, 10 + x as u8, 20, 255]));

    assert_eq!(*cook(&project, &image, "format: R8").levels[0], [0, 1, 2]);
    assert_eq!(*cook(&project, &image, "format: RG8").levels[0], [0, 10, 1, 11, 2, 12]);
}

#[test]
fn alpha_survives_in_each_format_that_has_it() {
    let (project, image) = (TestProject::new(), paint(16, 16, |x, _| [200, 80, 40, (x * 16) as u8]));
    for settings in ["", "compressionLevel: High", "format: BC3"] {
        assert!(difference(&decode(&cook(&project, &image, settings), 0), &image, 4) <= 6, "{settings}");
    }

    let cut_out = decode(&cook(&project, &image, "format: BC1, alphaCutoff: 0.35"), 0);
    for (x, _, pixel) in cut_out.enumerate_pixels() {
        assert!(if x < 6 { pixel[3] == 0 } else { pixel[3] == 255 && pixel[0].abs_diff(200) < 6 }, "{x}: {pixel:?}");
    }
}

#[test]
fn a_height_map_keeps_its_sixteen_bits() {
    let heights = ImageBuffer::from_fn(4, 1, |x, _| Luma([[0u16, 1, 0x1234, 0xFFFF][x as usize]]));

    let texture = parse(TestProject::new().cook("Assets/a.png", encode(heights, ImageFormat::Png), "format: R16"));

    assert_eq!(format(&texture), Format::R16_UNORM);
    assert_eq!(*texture.levels[0], [0, 0, 1, 0, 0x34, 0x12, 0xFF, 0xFF]);
}

#[test]
fn hdr_and_exr_keep_light_brighter_than_white() {
    let (project, sky) = (TestProject::new(), Rgb32FImage::from_pixel(8, 8, Rgb([40.0, 8.0, 2.0])));
    let [hdr, exr] = [ImageFormat::Hdr, ImageFormat::OpenExr].map(|kind| encode(sky.clone(), kind));
    let other_signature = [b"#?RGBE", &hdr["#?RADIANCE".len()..]].concat();
    for (path, file) in [("Assets/a.hdr", hdr), ("Assets/b.hdr", other_signature), ("Assets/a.exr", exr)] {
        for level in ["Low", "Normal", "High"] {
            let texture = parse(project.cook(path, &file, &format!("compressionLevel: {level}")));
            let mut block = [0.0; 48];
            bcdec_rs::bc6h_float(&texture.levels[1], &mut block, 12, false);
            assert_eq!(format(&texture), Format::BC6H_UFLOAT_BLOCK);
            assert!((block[0] - 40.0).abs() < 1.0 && (block[2] - 2.0).abs() < 0.1, "{path}: {block:?}");
        }

        let texture = parse(project.cook(path, &file, RAW));
        assert_eq!(*texture.levels[3], *[40.0, 8.0, 2.0, 1.0].map(|v| f16::from_f32(v).to_le_bytes()).as_flattened());
        assert_eq!(format(&parse(project.cook(path, &file, "format: ASTC"))), Format::ASTC_6x6_SFLOAT_BLOCK);
    }
}

#[test]
fn an_exr_with_one_channel_of_any_name_is_grey() {
    use exr::prelude::{Image, SpecificChannels, WritableImage};
    let project = TestProject::new();
    for name in ["R", "Y", "depth.Z"] {
        let (mut file, channel) = (Cursor::new(Vec::new()), SpecificChannels::build().with_channel(name));
        Image::from_channels((2, 2), channel.with_pixel_fn(|_| (-3.0f32,))).write().to_buffered(&mut file).unwrap();

        let texture = parse(project.cook("Assets/a.exr", file.into_inner(), RAW));

        assert_eq!(*texture.levels[1], *[-3.0, -3.0, -3.0, 1.0].map(|v| f16::from_f32(v).to_le_bytes()).as_flattened());
        assert_eq!(project.property("Assets/a.exr", "channels"), 1.0);
    }
}

#[test]
fn one_stray_nan_does_not_poison_the_mipmaps() {
    let mut sky = Rgb32FImage::from_pixel(2, 2, Rgb([4.0; 3]));
    sky.put_pixel(0, 0, Rgb([f32::NAN, f32::INFINITY, 4.0]));

    let texture = parse(TestProject::new().cook("Assets/a.exr", encode(sky, ImageFormat::OpenExr), RAW));

    assert!(texture.levels[1].as_chunks().0.iter().all(|&half| f16::from_le_bytes(half).is_finite()));
}

#[test]
fn sampler_settings_travel_in_either_container() {
    let (project, settings) = (TestProject::new(), "filterMode: Nearest, wrapMode: Mirror");

    let texture = cook(&project, &gradient(8, 8), settings);
    let dds = project.cook("Assets/a.png", project.read("Assets/a.png"), &format!("{settings}, container: DDS"));

    assert_eq!(texture.metadata("assetdb.filterMode"), Some(&b"Point"[..]));
    assert_eq!(texture.metadata("assetdb.wrapMode"), Some(&b"Mirror"[..]));
    assert_eq!(dds[32..44], *b"ADBS\0\0\0\0\x02\0\0\0");
}

#[test]
fn one_worker_or_eight_give_the_same_bytes() {
    let project = TestProject::new();
    let noise = |x: u32, y: u32| (x * x + y * 7 * x).to_le_bytes()[0] / 8;
    let file = encode(paint(330, 203, |x, y| [x as u8, noise(x, y), y as u8, 255 - noise(y, x)]), ImageFormat::Png);
    for (at, settings) in [
        "",
        "format: BC1",
        "textureType: NormalMap",
        "format: ASTC, compressionLevel: Low",
        "alphaCoverage: true",
        "format: ETC2",
        "format: ETC2, textureType: NormalMap, flipGreen: true",
        "premultiplyAlpha: true, padToBlocks: true",
    ]
    .iter()
    .enumerate()
    {
        project.write_with(&format!("Assets/{at}.png"), &file, settings);
    }

    project.write("Assets/a.psd", super::photoshop::Psd::of(&gradient(330, 203)).bytes());
    project.write("Assets/a.aseprite", super::aseprite::sample());

    project.assert_same_bytes_for_any_workers();
}
