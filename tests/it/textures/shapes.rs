//! Cube maps, arrays and volumes.

use assetdb::ProblemCode;

use super::*;
use crate::cooking::assert_problem;

/// Cells of 4 x 4 pixels, whose red says which they are and whose green says how far down a pixel is.
fn grid(columns: u32, rows: u32) -> RgbaImage {
    paint(columns * 4, rows * 4, |x, y| [(y / 4 * columns + x / 4) as u8 * 10, (y % 4) as u8, 0, 255])
}

/// The first pixel of each image of a level.
fn corners(texture: &Texture, level: usize, channel: usize) -> Vec<u8> {
    let size = ((texture.width >> level) * (texture.height >> level) * 4) as usize;
    texture.levels[level].chunks(size).map(|image| image[channel]).collect()
}

#[test]
fn each_layout_of_a_cube_gives_its_faces_in_order() {
    let project = TestProject::new();
    for (columns, rows, cells) in [
        (6, 1, [0, 10, 20, 30, 40, 50]),
        (1, 6, [0, 10, 20, 30, 40, 50]),
        (4, 3, [60, 40, 10, 90, 50, 70]),
        (3, 4, [50, 30, 10, 70, 40, 100]),
    ] {
        let cube = cook(&project, &grid(columns, rows), &format!("{RAW}, textureShape: TextureCube"));

        assert_eq!((cube.faces, cube.width, cube.height, cube.levels.len()), (6, 4, 4, 3));
        assert_eq!([corners(&cube, 0, 0), corners(&cube, 2, 0)], [cells, cells], "{columns} x {rows}");
        assert_eq!(
            corners(&cube, 0, 1)[5],
            if rows == 4 { 3 } else { 0 },
            "only an upright cross has a face upside down"
        );
    }
}

#[test]
fn a_panorama_becomes_the_cube_that_surrounds_its_viewer() {
    // Red is the quarter of the horizon, from behind the viewer; green is the sky and blue the ground.
    let panorama =
        paint(64, 32, |x, y| [((x + 8) / 16 % 4) as u8 * 50, 255 * u8::from(y < 6), 255 * u8::from(y > 25), 255]);

    let cube = cook(&TestProject::new(), &panorama, &format!("{RAW}, textureShape: Cube"));

    let centres: Vec<_> = cube.levels[0].chunks(16 * 16 * 4).map(|face| &face[(8 * 16 + 8) * 4..][..3]).collect();
    assert_eq!([centres[0], centres[1], centres[4], centres[5]], [[150, 0, 0], [50, 0, 0], [100, 0, 0], [0, 0, 0]]);
    assert_eq!([&centres[2][1..], &centres[3][1..]], [[255, 0], [0, 255]]);
}

#[test]
fn an_arrays_layers_never_bleed_into_each_other() {
    let project = TestProject::new();
    for (image, settings) in [(grid(3, 2), ", columns: 3, rows: 2"), (grid(3, 2), ", rows: 2"), (grid(1, 6), "")] {
        let array = cook(&project, &image, &format!("{RAW}, textureShape: Texture2DArray{settings}"));

        assert_eq!((array.layers, array.width, array.height), (6, 4, 4));
        assert_eq!(corners(&array, 2, 0), [0, 10, 20, 30, 40, 50]);
    }
}

#[test]
fn a_volumes_slices_merge_in_its_mipmaps() {
    let volume = cook(&TestProject::new(), &grid(4, 1), &format!("{RAW}, textureShape: Texture3D, isSRGB: false"));

    assert_eq!(volume.depth, 4);
    assert_eq!([1, 2].map(|level| corners(&volume, level, 0)), [vec![5, 25], vec![15]]);
}

#[test]
fn an_image_that_does_not_fit_its_shape_says_what_would() {
    let (project, file) = (TestProject::new(), encode(gradient(10, 7), ImageFormat::Png));
    project.write_with("Assets/cube.png", &file, "textureShape: Cube");
    project.write_with("Assets/array.png", &file, "textureShape: Texture2DArray, columns: 3");
    project.write_with("Assets/thin.png", &file, "textureShape: Texture3D, columns: 20, rows: 20");

    let report = project.sync();

    assert_problem(&report, "Assets/cube.png", ProblemCode::ImportFailed, "a cross (4:3 or 3:4)");
    assert_problem(&report, "Assets/array.png", ProblemCode::ImportFailed, "Set columns and rows");
    assert_problem(&report, "Assets/thin.png", ProblemCode::ImportFailed, "Set columns and rows");
}
