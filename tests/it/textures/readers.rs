//! The corners of TGA, OpenEXR, JPEG and BMP, where a plain decode would lose or change something.

use assetdb::ProblemCode::Unsupported;
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};

use super::*;
use crate::cooking::assert_problem;

/// Two pixels side by side. `attributes_type` makes it a TGA 2.0 with an extension area.
fn tga(data: &[u8], attribute_bits: u8, attributes_type: Option<u8>) -> Vec<u8> {
    let mut file =
        [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, data.len() as u8 * 4, attribute_bits], data].concat();
    if let Some(kind) = attributes_type {
        let area = file.len() as u32;
        file.extend(
            [&495u16.to_le_bytes()[..], &[0; 492], &[kind], &area.to_le_bytes(), &[0; 4], b"TRUEVISION-XFILE.\0"]
                .concat(),
        );
    }
    file
}

/// One pixel.
fn exr(channels: &[(&str, f32)]) -> Vec<u8> {
    let list = channels.iter().map(|&(name, value)| AnyChannel::new(name, FlatSamples::F32(vec![value])));
    let mut file = Cursor::new(Vec::new());
    Image::from_channels((1, 1), AnyChannels::sort(list.collect())).write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

#[test]
fn the_spare_bits_of_a_tga_are_alpha_only_where_they_mean_it() {
    let project = TestProject::new();
    let (zeros, mixed) = ([0, 17, 51, 0, 0, 0, 0, 0], [0, 17, 51, 51, 0, 0, 0, 0]);
    for (file, wanted) in [
        (tga(&zeros, 0, None), [51, 17, 0, 255]),
        (tga(&zeros, 8, None), [51, 17, 0, 0]),
        (tga(&mixed, 0, None), [51, 17, 0, 51]),
        (tga(&mixed, 8, Some(1)), [51, 17, 0, 255]),
        (tga(&mixed, 8, Some(4)), [255, 85, 0, 51]),
        (tga(&[0, 0x7C, 0, 0x80], 1, None), [255, 0, 0, 0]),
        (tga(&[0, 0x7C, 0, 0], 1, None), [255, 0, 0, 255]),
    ] {
        assert_eq!(pixels(&project, "Assets/a.tga", &file)[(0, 0)].0, wanted, "{:?}", &file[16..22]);
    }
}

#[test]
fn an_exr_gives_its_finished_image_and_never_mixes_render_passes() {
    let project = TestProject::new();
    let combined = [("View.Combined.R", 1.0), ("View.Combined.G", 2.0), ("View.Combined.B", 3.0)];
    let occlusion = [("View.AO.R", 9.0), ("View.AO.G", 9.0), ("View.AO.B", 9.0), ("View.AO.A", 0.5)];
    for channels in [
        &[&combined[..], &occlusion].concat()[..],
        &[("N.X", 1.0), ("N.Y", 2.0), ("N.Z", 3.0)],
        &[("red", 1.0), ("green", 2.0), ("blue", 3.0), ("Z", 9.0)],
    ] {
        assert_eq!(first_halves(&parse(project.cook("Assets/a.exr", exr(channels), RAW)), 0), [1.0, 2.0, 3.0, 1.0]);
    }
}

#[test]
fn an_exr_is_premultiplied_already_and_its_texture_says_so() {
    let (project, file) = (TestProject::new(), exr(&[("R", 0.25), ("G", 0.0), ("B", 0.0), ("A", 0.25)]));
    for (settings, is_marked) in
        [("", true), (", premultiplyAlpha: true", true), (", alphaIsTransparency: false", false)]
    {
        let texture = parse(project.cook("Assets/a.exr", &file, &format!("{RAW}{settings}")));

        assert_eq!((first_halves(&texture, 0), texture.is_premultiplied()), ([0.25, 0.0, 0.0, 0.25], is_marked));
    }
    assert_near(thumbnail(&project, "Assets/a.exr")[(0, 0)].0, [255, 0, 0, 64], 0);
}

#[test]
fn a_rare_kind_of_jpeg_exr_or_bmp_is_unsupported_and_not_damaged() {
    let (project, jpeg) = (TestProject::new(), encode(image::RgbImage::new(8, 8), ImageFormat::Jpeg));
    let frame = jpeg.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    for (name, marker, bits) in [("arithmetic", 0xC9, 8), ("deep", 0xC1, 12)] {
        let mut file = jpeg.clone();
        file[frame + 1] = marker;
        file[frame + 4] = bits;
        project.write(&format!("Assets/{name}.jpg"), file);
    }
    let mut bmp = encode(image::RgbImage::new(8, 8), ImageFormat::Bmp);
    bmp[30] = 6;
    project.write("Assets/ce.bmp", bmp);
    project.write("Assets/chroma.exr", exr(&[("Y", 1.0), ("RY", 0.5), ("BY", 0.5)]));

    let report = project.sync();

    assert_problem(&report, "Assets/arithmetic.jpg", Unsupported, "arithmetic");
    assert_problem(&report, "Assets/deep.jpg", Unsupported, "12-bit");
    assert_problem(&report, "Assets/chroma.exr", Unsupported, "chroma");
    assert_problem(&report, "Assets/ce.bmp", Unsupported, "Windows CE");
}
