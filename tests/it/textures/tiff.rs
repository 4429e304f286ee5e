//! The sample layouts of TIFF.

use std::collections::BTreeMap;

use assetdb::ProblemCode::Unsupported;

use super::*;
use crate::cooking::assert_problem;

const COMPRESSION: u16 = 259;
const STRIP_OFFSETS: u16 = 273;
const ORIENTATION: u16 = 274;
const STRIP_SIZES: u16 = 279;
const PLANAR: u16 = 284;
const PREDICTOR: u16 = 317;
const COLOR_MAP: u16 = 320;
const TILE_WIDTH: u16 = 322;
const TILE_HEIGHT: u16 = 323;
const TILE_OFFSETS: u16 = 324;
const TILE_SIZES: u16 = 325;
const EXTRA_SAMPLES: u16 = 338;
const SAMPLE_FORMAT: u16 = 339;

type TwoPixels = [[u8; 4]; 2];

/// Two pixels side by side, in a big-endian file. `tags` add to the required ones, or replace them.
fn tiff(photometric: u16, samples: u16, bits: u16, data: &[u8], tags: &[(u16, &[u16])]) -> Vec<u8> {
    let (all_bits, size) = (vec![bits; samples.into()], [data.len() as u16]);
    let required: [(u16, &[u16]); 8] = [
        (256, &[2]),
        (257, &[1]),
        (258, &all_bits),
        (COMPRESSION, &[1]),
        (262, &[photometric]),
        (STRIP_OFFSETS, &[8]),
        (277, &[samples]),
        (STRIP_SIZES, &size),
    ];
    let mut tags: BTreeMap<_, _> = required.into_iter().chain(tags.iter().copied()).collect();
    let mut file = [b"MM\0*\0\0\0\0", data].concat();
    file.resize(file.len().next_multiple_of(2), 0);
    let is_tiled = tags.contains_key(&TILE_OFFSETS);
    tags.retain(|&tag, _| !(is_tiled && matches!(tag, STRIP_OFFSETS | STRIP_SIZES)));
    let mut directory = (tags.len() as u16).to_be_bytes().to_vec();
    for (tag, values) in tags {
        let mut value: Vec<_> = values.iter().flat_map(|value| value.to_be_bytes()).collect();
        if value.len() > 4 {
            let offset = file.len() as u32;
            file.append(&mut value);
            value.extend(offset.to_be_bytes());
        }
        value.resize(4, 0);
        directory.extend([tag, 3, 0, values.len() as u16].map(u16::to_be_bytes).as_flattened());
        directory.extend(value);
    }
    let offset = file.len() as u32;
    file[4..8].copy_from_slice(&offset.to_be_bytes());
    [file, directory, vec![0; 4]].concat()
}

/// Files of whole-number samples, each with a name and the two pixels that it holds.
pub fn layouts() -> Vec<(&'static str, Vec<u8>, TwoPixels)> {
    let grey = |first, second| [[first, first, first, 255], [second, second, second, 255]];
    let colors = [[10, 20, 30, 255], [11, 22, 33, 255]];
    let grey_and_alpha = [[200, 200, 200, 90], [7, 7, 7, 255]];
    let palette = [0, 10, 11, 0, 0, 20, 22, 0, 0, 30, 33, 0].map(|value| value * 257);
    let mut differences = Vec::new();
    std::io::copy(
        &mut flate2::read::ZlibEncoder::new(&[10u8, 20, 30, 99, 1, 2, 3, 0][..], Default::default()),
        &mut differences,
    )
    .unwrap();
    let predicted: &[(u16, &[u16])] = &[(EXTRA_SAMPLES, &[0]), (PREDICTOR, &[2]), (COMPRESSION, &[8])];
    let planes: &[(u16, &[u16])] = &[(PLANAR, &[2]), (STRIP_OFFSETS, &[8, 10, 12]), (STRIP_SIZES, &[2; 3])];
    let grey_planes: &[(u16, &[u16])] =
        &[(PLANAR, &[2]), (STRIP_OFFSETS, &[8, 10]), (STRIP_SIZES, &[2; 2]), (EXTRA_SAMPLES, &[2])];
    vec![
        (
            "premultiplied",
            tiff(2, 4, 8, &[51, 17, 0, 51, 1, 2, 3, 255], &[(EXTRA_SAMPLES, &[1])]),
            [[255, 85, 0, 51], [1, 2, 3, 255]],
        ),
        ("unlisted-alpha", tiff(2, 4, 8, &[1, 2, 3, 4, 5, 6, 7, 8], &[]), [[1, 2, 3, 4], [5, 6, 7, 8]]),
        ("grey-alpha", tiff(1, 2, 8, &[200, 90, 7, 255], &[(EXTRA_SAMPLES, &[2])]), grey_and_alpha),
        ("planar-grey-alpha", tiff(1, 2, 8, &[200, 7, 90, 255], grey_planes), grey_and_alpha),
        ("white-is-zero", tiff(0, 1, 1, &[0x80], &[]), grey(0, 255)),
        ("grey-4", tiff(1, 1, 4, &[0x3F], &[]), grey(51, 255)),
        ("grey-32", tiff(1, 1, 32, &[0x33, 0x33, 0x33, 0x33, 255, 255, 255, 255], &[]), grey(51, 255)),
        ("palette", tiff(3, 1, 2, &[0b0110_0000], &[(COLOR_MAP, &palette)]), colors),
        ("planar", tiff(2, 3, 8, &[10, 11, 20, 22, 30, 33], planes), colors),
        ("spare-channel", tiff(2, 4, 8, &differences, predicted), colors),
        ("mirrored", tiff(2, 3, 8, &[11, 22, 33, 10, 20, 30], &[(ORIENTATION, &[2])]), colors),
        ("cmyk", tiff(5, 4, 8, &[255, 0, 0, 0, 0, 0, 0, 204], &[]), [[0, 255, 255, 255], [51, 51, 51, 255]]),
    ]
}

#[test]
fn each_layout_of_samples_gives_the_pixels_that_it_means() {
    let project = TestProject::new();
    for (name, file, wanted) in layouts() {
        assert_eq!(*pixels(&project, "Assets/a.tif", file), *wanted.as_flattened(), "{name}");
    }
}

#[test]
fn tiles_that_overhang_the_image_never_spill_into_the_next_plane() {
    let planes = [[10; 256], [20; 256], [30; 256]];
    let tags: &[(u16, &[u16])] = &[
        (PLANAR, &[2]),
        (TILE_WIDTH, &[16]),
        (TILE_HEIGHT, &[16]),
        (TILE_OFFSETS, &[8, 264, 520]),
        (TILE_SIZES, &[256; 3]),
    ];

    let image = pixels(&TestProject::new(), "Assets/a.tif", tiff(2, 3, 8, planes.as_flattened(), tags));

    assert_eq!(image, paint(2, 1, |_, _| [10, 20, 30, 255]));
}

#[test]
fn a_spare_channel_is_alpha_on_request() {
    let file = tiff(2, 4, 8, &[1, 2, 3, 4, 5, 6, 7, 8], &[(EXTRA_SAMPLES, &[0])]);

    let texture = parse(TestProject::new().cook("Assets/a.tif", file, &format!("{RAW}, extraChannelIsAlpha: true")));

    assert_eq!(*texture.levels[0], [1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn an_image_stored_on_its_side_is_stood_up() {
    let project = TestProject::new();
    for (orientation, top) in [(5, 1), (6, 1), (7, 2), (8, 2)] {
        let image = pixels(&project, "Assets/a.tif", tiff(1, 1, 8, &[1, 2], &[(ORIENTATION, &[orientation])]));

        assert_eq!(
            (image.dimensions(), image[(0, 0)][0], project.property("Assets/a.tif", "height")),
            ((1, 2), top, 2.0)
        );
    }
}

#[test]
fn floats_of_any_width_keep_their_range() {
    let project = TestProject::new();
    let halves = half::f16::from_f32(-40.5).to_be_bytes().to_vec();
    for sample in [halves, (-40.5f32).to_be_bytes().to_vec(), (-40.5f64).to_be_bytes().to_vec()] {
        let file = tiff(1, 1, sample.len() as u16 * 8, &sample.repeat(2), &[(SAMPLE_FORMAT, &[3])]);

        assert_eq!(first_halves(&parse(project.cook("Assets/a.tif", file, RAW)), 0), [-40.5, -40.5, -40.5, 1.0]);
    }
}

#[test]
fn a_valid_layout_that_is_not_read_is_unsupported() {
    let project = TestProject::new();
    project.write("Assets/signed.tif", tiff(1, 1, 16, &[0; 4], &[(SAMPLE_FORMAT, &[2])]));
    project.write("Assets/lab.tif", tiff(8, 3, 8, &[0; 6], &[]));
    project.write("Assets/twelve.tif", tiff(1, 1, 12, &[0; 3], &[]));
    project.write("Assets/lzma.tif", tiff(1, 1, 8, &[0; 2], &[(COMPRESSION, &[34_925])]));

    let report = project.sync();

    for (name, cause) in [("signed", "signed"), ("lab", "Lab"), ("twelve", "12-bit"), ("lzma", "compression")] {
        assert_problem(&report, &format!("Assets/{name}.tif"), Unsupported, cause);
    }
}
