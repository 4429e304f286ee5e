//! Sprites, premultiplied alpha, normal maps of three channels, ETC2 and padding.

use assetdb::runtime::DdsTexture;

use super::*;

fn as_dds(project: &TestProject, image: &RgbaImage, settings: &str) -> DdsTexture {
    let file =
        project.cook("Assets/a.png", encode(image.clone(), ImageFormat::Png), &format!("{settings}, container: DDS"));
    DdsTexture::parse(file.into()).unwrap()
}

#[test]
fn a_sprite_keeps_every_pixel_whatever_max_size_says() {
    let (project, strip) =
        (TestProject::new(), paint(2401, 3, |x, y| [x as u8, (x * 91) as u8, y as u8, (x * 7) as u8]));

    let sprite = cook(&project, &strip, "textureType: Sprite, maxSize: 64");

    assert_eq!((format(&sprite), sprite.levels.len()), (Format::R8G8B8A8_SRGB, 1));
    assert_eq!(decode(&sprite, 0), strip);
    assert_eq!(sprite.metadata("assetdb.filterMode"), Some(&b"Point"[..]));
}

#[test]
fn a_sprite_takes_a_format_and_a_filter_that_someone_chose() {
    let sprite = cook(&TestProject::new(), &gradient(8, 8), "textureType: Sprite, format: BC7, filterMode: Bilinear");

    assert_eq!(format(&sprite), Format::BC7_SRGB_BLOCK);
    assert_eq!(sprite.metadata("assetdb.filterMode"), Some(&b"Bilinear"[..]));
}

#[test]
fn alpha_is_multiplied_in_as_light_at_every_level_and_the_file_says_so() {
    let project = TestProject::new();
    let image = paint(2, 1, |x, _| [[255, 0, 0, 128], [0, 255, 0, 0]][x as usize]);

    let color = cook(&project, &image, &format!("{RAW}, premultiplyAlpha: true"));
    let data = cook(&project, &image, &format!("{RAW}, premultiplyAlpha: true, isSRGB: false"));

    assert_eq!(*color.levels[0], [188, 0, 0, 128, 0, 0, 0, 0]);
    assert_near(decode(&color, 1)[(0, 0)].0, [137, 0, 0, 64], 1);
    assert_eq!((&data.levels[0][..4], &data.levels[1][..]), (&[128, 0, 0, 128][..], &[64, 0, 0, 64][..]));
    assert!(color.is_premultiplied() && !cook(&project, &image, RAW).is_premultiplied());
    assert!(as_dds(&project, &image, "premultiplyAlpha: true").is_premultiplied());
    assert!(!as_dds(&project, &image, RAW).is_premultiplied());
}

#[test]
fn premultiplying_leaves_normals_and_formats_without_alpha_alone() {
    let (project, image) = (TestProject::new(), paint(1, 1, |_, _| [128, 128, 255, 10]));
    for settings in ["format: RG8", "format: RGBA8, textureType: NormalMap"] {
        let texture = cook(&project, &image, &format!("{settings}, premultiplyAlpha: true"));

        assert_eq!((&texture.levels[0][..2], texture.is_premultiplied()), (&[128, 128][..], false), "{settings}");
    }
}

#[test]
fn the_green_flip_inverts_green_alone_at_every_level() {
    let image = paint(2, 2, |_, _| [128, 218, 218, 255]);

    let texture = cook(&TestProject::new(), &image, &format!("{RAW}, textureType: NormalMap, flipGreen: true"));

    assert_eq!(decode(&texture, 0)[(1, 1)].0, [128, 37, 218, 255]);
    assert_near(decode(&texture, 1)[(0, 0)].0, [128, 37, 218, 255], 1);
}

#[test]
fn a_normal_map_of_three_channels_is_linear_bc7_with_unit_mipmaps() {
    const SETTINGS: &str = "isSRGB: false, normalizeMipmaps: true";
    let project = TestProject::new();
    let bumps = paint(16, 16, |x, _| if x % 2 == 0 { [218, 128, 218, 255] } else { [128, 218, 218, 255] });
    let floats = encode(DynamicImage::from(bumps.clone()).into_rgb32f(), ImageFormat::OpenExr);

    for texture in [cook(&project, &bumps, SETTINGS), parse(project.cook("Assets/a.exr", floats, SETTINGS))] {
        assert_eq!(format(&texture), Format::BC7_UNORM_BLOCK);
        // A plain average would give 173, 173 and 218.
        assert_near(decode(&texture, 2)[(0, 0)].0, [180, 180, 232, 255], 2);
    }
    assert_eq!(
        format(&cook(&project, &bumps, &format!("{SETTINGS}, textureType: NormalMap"))),
        Format::BC5_UNORM_BLOCK
    );
}

#[test]
fn etc2_takes_the_channels_that_are_needed_and_has_a_thumbnail() {
    let (project, opaque) = (TestProject::new(), gradient(61, 43));
    let fading = paint(61, 43, |x, y| [opaque[(x, y)][0], opaque[(x, y)][1], 90, 100 + x as u8]);
    for (image, settings, wanted, channels) in [
        (&opaque, "format: ETC2", Format::ETC2_R8G8B8_SRGB_BLOCK, 4),
        (&fading, "format: ETC2", Format::ETC2_R8G8B8A8_SRGB_BLOCK, 4),
        (&opaque, "format: ETC2, isSRGB: false, container: DDS", Format::ETC2_R8G8B8_UNORM_BLOCK, 4),
        (&opaque, "format: ETC2, textureType: NormalMap", Format::EAC_R11G11_UNORM_BLOCK, 2),
        (&opaque, "format: ETC2, textureType: SingleChannel", Format::EAC_R11_UNORM_BLOCK, 1),
        (&fading, "format: ETC2_RGB", Format::ETC2_R8G8B8_SRGB_BLOCK, 3),
    ] {
        let texture = cook(&project, image, settings);

        assert_eq!((format(&texture), texture.levels.len()), (wanted, 6), "{settings}");
        let drawn = thumbnail(project.write("Assets/b.ktx2", &*texture.bytes), "Assets/b.ktx2");
        let found = difference(&drawn, image, channels);
        assert!(found <= 10, "{settings} is off by {found}");
    }
}

#[test]
fn padding_adds_whole_blocks_and_moves_no_pixel() {
    let (project, image) = (TestProject::new(), gradient(61, 43));

    let padded = cook(&project, &image, "padToBlocks: true");

    assert_eq!((padded.width, padded.height, padded.content_size(), padded.levels.len()), (64, 44, (61, 43), 7));
    let wanted = paint(64, 44, |x, y| image[(x.min(60), y.min(42))].0);
    assert!(difference(&decode(&padded, 0), &wanted, 4) <= 6);
    let dds = as_dds(&project, &image, "padToBlocks: true");
    assert_eq!((dds.width, dds.content_size()), (64, (61, 43)));
    assert_eq!(parse(project.cook("Assets/b.dds", &*dds.bytes, "maxSize: 32")).content_size(), (30, 21));
}

#[test]
fn padding_follows_the_formats_block_and_never_opens_a_cubes_seams() {
    let project = TestProject::new();
    for (image, settings, size, content) in [
        (gradient(61, 43), "format: ASTC_6x6", (66, 48), (61, 43)),
        (gradient(61, 43), "maxSize: 30", (32, 24), (30, 21)),
        (gradient(61, 43), RAW, (61, 43), (61, 43)),
        (gradient(60, 10), "textureShape: Cube", (12, 12), (12, 12)),
    ] {
        let texture = cook(&project, &image, &format!("{settings}, padToBlocks: true"));

        assert_eq!(((texture.width, texture.height), texture.content_size()), (size, content), "{settings}");
    }
}
