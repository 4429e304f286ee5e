//! How images shrink.

use super::*;

fn smallest(texture: &Texture) -> [u8; 4] {
    decode(texture, texture.levels.len() - 1).get_pixel(0, 0).0
}

#[test]
fn colours_are_averaged_as_light_and_data_as_numbers() {
    let (project, checks) = (TestProject::new(), paint(8, 8, |x, y| [255 * ((x + y) % 2) as u8, 0, 255, 255]));

    assert_eq!(smallest(&cook(&project, &checks, RAW)), [188, 0, 255, 255]);
    assert_eq!(smallest(&cook(&project, &checks, &format!("{RAW}, isSRGB: false"))), [128, 0, 255, 255]);
}

#[test]
fn a_flat_colour_stays_exactly_itself_at_every_level() {
    let project = TestProject::new();
    let stripes = paint(1024, 4, |x, _| [(x / 4) as u8, 255 - (x / 4) as u8, 1, 255]);

    let quarter = decode(&cook(&project, &stripes, RAW), 2);

    assert_eq!(quarter, paint(256, 1, |x, _| [x as u8, 255 - x as u8, 1, 255]));
}

#[test]
fn an_odd_side_loses_no_row() {
    let last_row = paint(3, 3, |_, y| [if y == 2 { 255 } else { 0 }, 0, 0, 255]);

    assert_eq!(smallest(&cook(&TestProject::new(), &last_row, &format!("{RAW}, isSRGB: false")))[0], 85);
}

#[test]
fn max_size_shrinks_in_proportion_and_never_enlarges() {
    let project = TestProject::new();
    let shape = |settings| {
        let texture = cook(&project, &gradient(100, 40), settings);
        (texture.width, texture.height, texture.levels.len())
    };

    assert_eq!(shape("maxSize: 30"), (30, 12, 5));
    assert_eq!(shape("maxSize: 4096"), (100, 40, 7));
    assert_eq!(shape("maxSize: 50, generateMipmaps: false"), (50, 20, 1));
    assert_eq!(project.property("Assets/a.png", "width"), 100.0);
}

#[test]
fn normals_have_unit_length_in_every_mipmap() {
    let bumps = paint(16, 16, |x, _| if x % 2 == 0 { [218, 128, 218, 255] } else { [128, 218, 218, 255] });
    let project = TestProject::new();

    let plain = cook(&project, &bumps, &format!("{RAW}, textureType: NormalMap"));
    for level in 1..plain.levels.len() {
        for pixel in decode(&plain, level).pixels() {
            let length: f32 = pixel.0[..3].iter().map(|&v| (f32::from(v) / 127.5 - 1.0).powi(2)).sum();
            assert!((length - 1.0).abs() < 0.02, "level {level}: {pixel:?}");
        }
    }
    // A plain average would give 173.
    assert_eq!(smallest(&cook(&project, &bumps, "textureType: NormalMap"))[..2], [180, 180]);
}

#[test]
fn hidden_colours_leave_no_fringe_unless_alpha_is_a_mask() {
    let (project, sprite) = (TestProject::new(), paint(2, 2, |x, _| [[255, 0, 0, 255], [0, 255, 0, 0]][x as usize]));

    let [red, green, _, alpha] = smallest(&cook(&project, &sprite, RAW));
    assert!(red == 255 && green <= 1 && alpha.abs_diff(128) <= 1, "{red} {green} {alpha}");
    assert_eq!(smallest(&cook(&project, &sprite, &format!("{RAW}, alphaIsTransparency: false"))), [188, 188, 0, 128]);
}

#[test]
fn a_cut_out_keeps_its_area_only_with_alpha_coverage() {
    let (project, mut random) = (TestProject::new(), fastrand::Rng::with_seed(1));
    let leaves =
        RgbaImage::from_fn(128, 128, |_, _| Rgba([0, 160, 0, if random.f32() < 0.3 { random.u8(200..) } else { 0 }]));
    let coverage = |settings: &str| {
        let level = decode(&cook(&project, &leaves, &format!("{RAW}, alphaCutoff: 0.7{settings}")), 3);
        level.pixels().filter(|pixel| f32::from(pixel[3]) / 255.0 >= 0.7).count() as f32 / 256.0
    };

    assert!(coverage("") < 0.05);
    assert!((coverage(", alphaCoverage: true") - 0.3).abs() < 0.04);
}
