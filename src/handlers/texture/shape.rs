//! Cuts one image into the faces of a cube map, or the layers of an array or a volume.

use std::f32::consts::{PI, TAU};

use image::metadata::Orientation;
use rayon::prelude::*;

use super::image::{Curve, Image, Sample};
use super::options::{Options, Shape};
use crate::import::ImportError;

/// The most layers that Direct3D and most Vulkan devices allow.
const MAX_LAYERS: u32 = 2048;

/// The size of each face or layer that an image of this size is cut into. `None` if it cannot be.
pub(super) fn image_size(width: u32, height: u32, options: &Options) -> Option<(u32, u32)> {
    match options.shape {
        Shape::Flat => Some((width, height)),
        Shape::Cube => CubeLayout::of(width, height).map(|(_, side)| (side, side)),
        Shape::Array | Shape::Volume => cell_size(width, height, options.columns, options.rows),
    }
}

#[derive(Clone, Copy)]
enum CubeLayout {
    Row,
    Column,
    Cross,
    UprightCross,
    Panorama,
}

impl CubeLayout {
    /// The layout that has these proportions, and the side of its faces.
    fn of(width: u32, height: u32) -> Option<(Self, u32)> {
        let has_ratio = |across: u64, down: u64| u64::from(width) * down == u64::from(height) * across;
        if has_ratio(6, 1) {
            Some((Self::Row, height))
        } else if has_ratio(1, 6) {
            Some((Self::Column, width))
        } else if has_ratio(4, 3) {
            Some((Self::Cross, width / 4))
        } else if has_ratio(3, 4) {
            Some((Self::UprightCross, width / 3))
        } else if has_ratio(2, 1) {
            Some((Self::Panorama, (width / 4).max(1)))
        } else {
            None
        }
    }
}

/// The six faces, in the order +X, -X, +Y, -Y, +Z, -Z. The image's proportions say how they lie.
pub(super) fn cube_faces(image: &Image, curve: Curve) -> Result<Vec<Image>, ImportError> {
    let (width, height) = (image.width, image.height);
    let (layout, side) = CubeLayout::of(width, height).ok_or_else(|| {
        ImportError::failed(format!(
            "{width} x {height} pixels cannot be a cube map\nUse a strip (6:1 or 1:6), a cross (4:3 or 3:4) or a \
             panorama (2:1), or change textureShape."
        ))
    })?;
    let cut = |cells: [(u32, u32); 6]| {
        cells.map(|(column, row)| image.crop((column * side, row * side), side, side)).to_vec()
    };
    Ok(match layout {
        CubeLayout::Row => cut([0, 1, 2, 3, 4, 5].map(|column| (column, 0))),
        CubeLayout::Column => cut([0, 1, 2, 3, 4, 5].map(|row| (0, row))),
        CubeLayout::Cross => cut([(2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (3, 1)]),
        CubeLayout::UprightCross => {
            let mut faces = cut([(2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (1, 3)]);
            // The foot of an upright cross is folded under the cube, so it is drawn upside down.
            faces[5].orient(Orientation::Rotate180);
            faces
        }
        CubeLayout::Panorama => (0..6).into_par_iter().map(|face| project(image, face, side, curve)).collect(),
    })
}

/// One face of a latitude-longitude panorama whose middle looks along +Z.
fn project(panorama: &Image, face: usize, side: u32, curve: Curve) -> Image {
    let sample = if panorama.sample == Sample::F32 { Sample::F32 } else { Sample::U8 };
    let mut result = Image::blank(side, side, 4, sample);
    let row_size = result.row_size();
    let centre = |at: usize| (2 * at + 1) as f32 / side as f32 - 1.0;
    for (row, out) in result.data.chunks_mut(row_size).enumerate() {
        let pixels: Vec<_> = (0..side as usize)
            .map(|column| {
                let (u, v) = (centre(column), centre(row));
                let [x, y, z] =
                    [[1.0, -v, -u], [-1.0, -v, u], [u, 1.0, v], [u, -1.0, -v], [u, -v, 1.0], [-u, -v, -1.0]][face];
                interpolate(panorama, 0.5 + x.atan2(z) / TAU, 0.5 - y.atan2(x.hypot(z)) / PI, curve)
            })
            .collect();
        match sample {
            Sample::U8 => curve.store(&pixels, out.as_chunks_mut().0),
            _ => out.copy_from_slice(bytemuck::cast_slice(&pixels)),
        }
    }
    result
}

/// The colour at a place given in fractions of the image. It wraps around from side to side.
fn interpolate(image: &Image, u: f32, v: f32, curve: Curve) -> [f32; 4] {
    let (x, y) = (u * image.width as f32 - 0.5, v * image.height as f32 - 0.5);
    let neighbours = |at: f32| [(at.floor() as i64, 1.0 - (at - at.floor())), (at.floor() as i64 + 1, at - at.floor())];
    let mut sum = [0.0; 4];
    for (row, row_share) in neighbours(y) {
        for (column, share) in neighbours(x) {
            let column = column.rem_euclid(image.width.into()) as u32;
            let pixel = image.linear_at(column, row.clamp(0, i64::from(image.height) - 1) as u32, curve);
            sum = std::array::from_fn(|channel| sum[channel] + pixel[channel] * share * row_share);
        }
    }
    sum
}

/// The cells of a grid, in reading order. A count of zero is worked out so that cells are square.
pub(super) fn layers(image: &Image, columns: u32, rows: u32) -> Result<Vec<Image>, ImportError> {
    let (width, height) = (image.width, image.height);
    let (cell_width, cell_height) = cell_size(width, height, columns, rows).ok_or_else(|| {
        ImportError::failed(format!(
            "{width} x {height} pixels do not divide into equal layers\nSet columns and rows to match the image."
        ))
    })?;
    let (columns, rows) = (width / cell_width, height / cell_height);
    if columns * rows > MAX_LAYERS {
        return Err(ImportError::failed(format!(
            "it would have {} layers, and the limit is 2,048\nSet columns and rows to match the image.",
            columns * rows
        )));
    }
    let corner = |cell: u32| (cell % columns * cell_width, cell / columns * cell_height);
    Ok((0..columns * rows).map(|cell| image.crop(corner(cell), cell_width, cell_height)).collect())
}

/// `None` if the cells would not be equal.
fn cell_size(width: u32, height: u32, columns: u32, rows: u32) -> Option<(u32, u32)> {
    let (cell_width, cell_height) = match (width.checked_div(columns), height.checked_div(rows)) {
        (Some(across), Some(down)) => (across, down),
        (Some(side), None) | (None, Some(side)) => (side, side),
        (None, None) => (width.min(height), width.min(height)),
    };
    let divides =
        |length: u32, cell: u32, count: u32| length.is_multiple_of(cell) && (count == 0 || cell * count == length);
    if !divides(width, cell_width, columns) || !divides(height, cell_height, rows) {
        return None;
    }
    Some((cell_width, cell_height))
}
