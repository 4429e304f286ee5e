//! Aseprite sprites: layers composited, and frames laid out as a sheet.

use std::io::Write;

use assetdb::ProblemCode::{ImportFailed, Unsupported};
use serde_json::{Value, json};

use super::*;
use crate::cooking::assert_problem;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const CLEAR: [u8; 4] = [0; 4];

/// Layer flags and types.
const HIDDEN: u16 = 0;
const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 9;
const REFERENCE: u16 = 65;
const IMAGE: u16 = 0;
const GROUP: u16 = 1;
const TILEMAP: u16 = 2;

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A frame or a chunk: its size, its type and its body.
fn sized(kind: u16, body: &[&[u8]]) -> Vec<u8> {
    let body = body.concat();
    [&(body.len() as u32 + 6).to_le_bytes()[..], &kind.to_le_bytes(), &body].concat()
}

/// Frame `n` lasts `100 + n` milliseconds. Index 0 is transparent.
fn sprite((width, height): (u16, u16), bits: u16, frames: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let mut file = words(&[0, 0, 0xA5E0, frames.len() as u16, width, height, bits, 1]);
    file.resize(128, 0);
    for (duration, chunks) in (100..).zip(frames) {
        file.extend(sized(0xF1FA, &[&words(&[chunks.len() as u16, duration, 0, 0, 0]), &chunks.concat()]));
    }
    let size = file.len() as u32;
    file[..4].copy_from_slice(&size.to_le_bytes());
    file
}

/// A tilemap uses tileset 0.
fn blended_layer(flags: u16, kind: u16, depth: u16, mode: u16, opacity: u8) -> Vec<u8> {
    sized(0x2004, &[&words(&[flags, kind, depth, 0, 0, mode, opacity.into(), 0, 1]), b"L", &[0; 4]])
}

fn layer(flags: u16, kind: u16, depth: u16) -> Vec<u8> {
    blended_layer(flags, kind, depth, 0, 255)
}

fn any_cel(layer: u16, x: i16, z_index: i16, kind: u16, content: &[&[u8]]) -> Vec<u8> {
    let place = words(&[layer, x.cast_unsigned(), 0]);
    sized(0x2005, &[&place, &[255], &words(&[kind, z_index.cast_unsigned()]), &[0; 5], &content.concat()])
}

/// One row of pixels.
fn cel<const N: usize>(layer: u16, x: i16, pixels: &[[u8; N]]) -> Vec<u8> {
    any_cel(layer, x, 0, 2, &[&words(&[pixels.len() as u16, 1]), &deflated(pixels.as_flattened())])
}

fn link(layer: u16, x: i16, frame: u16) -> Vec<u8> {
    any_cel(layer, x, 0, 1, &[&words(&[frame])])
}

fn tileset(count: u16, (width, height): (u16, u16), pixels: &[[u8; 4]]) -> Vec<u8> {
    let data = deflated(pixels.as_flattened());
    sized(
        0x2023,
        &[&words(&[0, 0, 6, 0, count, 0, width, height]), &[0; 18], &(data.len() as u32).to_le_bytes(), &data],
    )
}

/// Three frames of 2 x 1, with a tag and an ICC profile.
pub fn sample() -> Vec<u8> {
    let tags =
        sized(0x2018, &[&words(&[1, 0, 0, 0, 0, 1, 2]), &[2], &words(&[3, 0, 0, 0, 0, 0, 5]), "pasó".as_bytes()]);
    let profile = sized(0x2007, &[&words(&[2, 0, 0, 0, 0, 0, 0, 0, 2, 0, 7])]);
    let first = vec![profile, layer(VISIBLE, IMAGE, 0), tags, cel(0, 0, &[RED])];
    sprite((2, 1), 32, &[first, vec![cel(0, -1, &[RED, GREEN, BLUE, RED])], vec![link(0, 1, 0)]])
}

fn cooked(file: Vec<u8>) -> Vec<[u8; 4]> {
    pixels(&TestProject::new(), "Assets/a.aseprite", file).pixels().map(|pixel| pixel.0).collect()
}

#[test]
fn every_frame_is_in_the_sheet_with_its_timing_and_the_first_is_the_thumbnail() {
    let project = TestProject::new();

    let sheet = parse(project.cook("Assets/a.ase", sample(), "textureType: Sprite"));

    assert_eq!(*sheet.levels[0], *[RED, CLEAR, GREEN, BLUE, CLEAR, RED].as_flattened());
    let frames: Value = serde_json::from_slice(sheet.metadata("assetdb.frames").unwrap()).unwrap();
    let tag = json!({"name": "pasó", "from": 1, "to": 2, "direction": "pingpong", "repeat": 3});
    assert_eq!(
        frames,
        json!({"columns": 3, "rows": 1, "frame_width": 2, "frame_height": 1, "durations": [100, 101, 102], "tags": [tag]})
    );
    let properties = ["width", "height", "frames", "frame_width"].map(|name| project.property("Assets/a.ase", name));
    assert_eq!(properties, [6.0, 1.0, 3.0, 2.0]);
    let drawn = thumbnail(&project, "Assets/a.ase");
    assert_eq!((drawn.dimensions(), drawn[(0, 0)].0), ((2, 1), RED));
}

#[test]
fn a_long_animation_wraps_into_rows_and_an_array_has_no_spare_layer() {
    let mut frames: Vec<_> = (0..5).map(|at| vec![cel(0, 0, &[[at, 0, 0, 255]])]).collect();
    frames[0].insert(0, layer(VISIBLE, IMAGE, 0));
    let (project, file) = (TestProject::new(), sprite((600, 1), 32, &frames));

    let sheet = pixels(&project, "Assets/a.ase", &file);
    let array = parse(project.cook("Assets/a.ase", &file, &format!("{RAW}, textureShape: Texture2DArray")));

    assert_eq!((sheet.dimensions(), sheet[(600, 1)].0, sheet[(1200, 1)].0), ((1800, 2), [4, 0, 0, 255], CLEAR));
    assert_eq!(array.levels[0].chunks(600 * 4).map(|layer| layer[0]).collect::<Vec<_>>(), [0, 1, 2, 3, 4]);
}

#[test]
fn hidden_layers_hidden_groups_and_reference_layers_are_left_out() {
    let mut chunks =
        vec![layer(HIDDEN, IMAGE, 0), layer(HIDDEN, GROUP, 0), layer(VISIBLE, GROUP, 1), layer(VISIBLE, IMAGE, 2)];
    chunks.extend([layer(REFERENCE, IMAGE, 0), layer(VISIBLE, GROUP, 0), layer(VISIBLE, IMAGE, 1)]);
    chunks.extend([cel(0, 0, &[RED]), cel(3, 1, &[RED]), cel(4, 2, &[RED]), cel(6, 3, &[BLUE])]);

    assert_eq!(cooked(sprite((4, 1), 32, &[chunks])), [CLEAR, CLEAR, CLEAR, BLUE]);
}

#[test]
fn a_cels_z_index_outranks_the_order_of_layers() {
    let raised = any_cel(0, 0, 1, 0, &[&words(&[1, 1]), &RED]);
    let chunks = vec![layer(VISIBLE, IMAGE, 0), layer(VISIBLE, IMAGE, 0), raised, cel(1, 0, &[BLUE, BLUE])];

    assert_eq!(cooked(sprite((2, 1), 32, &[chunks])), [RED, BLUE]);
}

#[test]
fn layers_blend_by_their_mode_and_opacity() {
    for (mode, opacity, wanted) in [
        (0, 128, [150, 125, 150, 255]),
        (1, 255, [78, 59, 49, 255]),
        (2, 255, [222, 191, 251, 255]),
        (10, 255, [100, 50, 200, 255]),
        (14, 255, [78, 128, 228, 255]),
        (16, 255, [255, 250, 255, 255]),
    ] {
        let mut chunks = vec![layer(VISIBLE, IMAGE, 0), blended_layer(VISIBLE, IMAGE, 0, mode, opacity)];
        chunks.extend([cel(0, 0, &[[200, 100, 50, 255]]), cel(1, 0, &[[100, 150, 250, 255]])]);

        assert_near(cooked(sprite((1, 1), 32, &[chunks]))[0], wanted, 1);
    }
}

#[test]
fn a_groups_opacity_counts_only_where_the_file_composites_groups() {
    let mut chunks = vec![blended_layer(VISIBLE, GROUP, 0, 0, 100), layer(VISIBLE, IMAGE, 1), layer(VISIBLE, IMAGE, 1)];
    chunks.extend([cel(1, 0, &[RED]), cel(2, 0, &[BLUE])]);
    let mut file = sprite((1, 1), 32, &[chunks]);
    assert_eq!(cooked(file.clone()), [BLUE]);

    file[14] |= 2;

    assert_eq!(cooked(file), [[0, 0, 255, 100]]);
}

#[test]
fn indexed_and_grey_sprites_get_their_colours() {
    let old_palette = sized(0x0004, &[&words(&[1]), &[0, 2], &RED[..3], &GREEN[..3]]);
    let change = sized(0x2019, &[&words(&[2, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0]), &BLUE]);
    let indexed = |flags| {
        let first = vec![old_palette.clone(), layer(flags, IMAGE, 0), cel(0, 0, &[[0], [1]])];
        cooked(sprite((2, 1), 8, &[first, vec![change.clone(), link(0, 0, 0)]]))
    };

    assert_eq!(indexed(VISIBLE), [CLEAR, GREEN, CLEAR, BLUE]);
    assert_eq!(indexed(BACKGROUND), [RED, GREEN, RED, BLUE]);
    assert_eq!(
        cooked(sprite((1, 1), 16, &[vec![layer(VISIBLE, IMAGE, 0), cel(0, 0, &[[90, 40]])]])),
        [[90, 90, 90, 40]]
    );
}

#[test]
fn tiles_are_drawn_with_their_flips() {
    const MASKS: [u32; 4] = [0x1FFF_FFFF, 1 << 31, 1 << 30, 1 << 29];
    const WHITE: [u8; 4] = [255; 4];
    let tiles = [1, 1 | MASKS[1], 1 | MASKS[2], 1 | MASKS[3], 0].map(u32::to_le_bytes);
    let masks = MASKS.map(u32::to_le_bytes);
    let map =
        any_cel(0, 0, 0, 3, &[&words(&[5, 1, 32]), masks.as_flattened(), &[0; 10], &deflated(tiles.as_flattened())]);
    let set = tileset(2, (2, 2), &[CLEAR, CLEAR, CLEAR, CLEAR, RED, GREEN, BLUE, WHITE]);

    let image = cooked(sprite((10, 2), 32, &[vec![set, layer(VISIBLE, TILEMAP, 0), map]]));

    assert_eq!(image[..10], [RED, GREEN, GREEN, RED, BLUE, WHITE, RED, BLUE, CLEAR, CLEAR]);
}

#[test]
fn a_small_file_that_asks_for_too_much_fails_alone() {
    let project = TestProject::with(["Assets/good.png"]);
    project.write("Assets/canvas.ase", sprite((4096, 4096), 32, &vec![Vec::new(); 100]));
    project.write("Assets/tiles.ase", sprite((1, 1), 32, &[vec![tileset(65_535, (4096, 4096), &[RED])]]));
    let vast_cel = any_cel(0, 0, 0, 2, &[&words(&[65_535, 65_535]), &deflated(&[0; 1 << 20])]);
    project.write("Assets/cel.ase", sprite((1, 1), 32, &[vec![layer(VISIBLE, IMAGE, 0), vast_cel]]));
    project.write("Assets/loop.ase", sprite((1, 1), 32, &[vec![layer(VISIBLE, IMAGE, 0), link(0, 0, 0)]]));

    let report = project.sync();

    assert_problem(&report, "Assets/canvas.ase", ImportFailed, "too large");
    assert_problem(&report, "Assets/tiles.ase", ImportFailed, "too large");
    assert_problem(&report, "Assets/cel.ase", ImportFailed, "cut short");
    assert_problem(&report, "Assets/loop.ase", ImportFailed, "linked to no frame");
    assert_eq!(report.imported, 1);
}

#[test]
fn a_newer_feature_or_another_format_named_ase_is_unsupported() {
    let project = TestProject::new();
    project.write("Assets/new.ase", sprite((1, 1), 32, &[vec![blended_layer(VISIBLE, IMAGE, 0, 40, 255)]]));
    project.write("Assets/swatches.ase", b"ASEF\0\x01\0\0\0\0\0\0");

    let report = project.sync();

    assert_problem(&report, "Assets/new.ase", Unsupported, "blend mode 40");
    assert_problem(&report, "Assets/swatches.ase", Unsupported, "Adobe swatch");
}
