//! A shaded image of a model's default scene, drawn without a GPU.

mod canvas;
mod pose;
mod shading;

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Mat4, Vec2, Vec3};
use serde_json::json;

use self::canvas::Canvas;
use self::shading::TextureCache;
use super::cook::normals;
use super::document::{Attributes, Mesh, Model, NORMAL, POSITION, Primitive, Stream, Topology, texcoord};
use super::images;
use super::material::{Material, MaterialWriter};
use super::options::Options;
use crate::import::{CookContext, ImportError};

/// The share of the image that the model fills.
const FILL: f32 = 0.92;

/// `None` if there is nothing to see.
pub(super) fn of_model(
    mut model: Model,
    context: &mut CookContext<'_>,
    size: u32,
) -> Result<Option<Vec<u8>>, ImportError> {
    for mesh in &mut model.meshes {
        // No extension is drawn, so none can mind that vertices are split.
        mesh.primitives.iter_mut().for_each(|primitive| primitive.has_fixed_order = false);
        normals::complete(&mut mesh.primitives);
    }
    // From the front right, and a little above.
    let view = Mat4::from_rotation_x(25f32.to_radians()) * Mat4::from_rotation_y(-35f32.to_radians());
    let upright = Mat4::from_rotation_x(if Options::from(context.settings()).z_up { -FRAC_PI_2 } else { 0.0 });
    let scene = pose::PosedScene::new(&model, view * upright);

    let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for (point, _) in scene.primitives().flat_map(|posed| posed.vertices).filter(|(point, _)| point.is_finite()) {
        (low, high) = (low.min(point.truncate()), high.max(point.truncate()));
    }
    let extent = (high - low).max_element();
    if !extent.is_finite() {
        return Ok(None);
    }
    let mut canvas = Canvas::new(size, (low + high) / 2.0, if extent > 0.0 { extent / FILL } else { 1.0 });
    let mut textures = TextureCache::default();
    for posed in scene.primitives() {
        context.check_cancelled()?;
        canvas.draw(&posed, &textures.shading(&model, posed.primitive, context));
    }
    Ok(images::encode_png(&canvas.into_image()))
}

/// A material, shown on a ball.
pub(super) fn of_material(
    material: &Material,
    context: &mut CookContext<'_>,
    size: u32,
) -> Result<Option<Vec<u8>>, ImportError> {
    const STEPS: u32 = 48;
    let grid = || {
        (0..=STEPS).flat_map(|row| (0..=STEPS).map(move |column| Vec2::new(column as f32, row as f32) / STEPS as f32))
    };
    let points = Stream::of(grid().map(|at| {
        let ((across, along), (ring, height)) = ((at.x * TAU).sin_cos(), (at.y * PI).sin_cos());
        Vec3::new(-across * ring, height, -along * ring).to_array()
    }));
    let uvs = Stream::of(grid().map(|at| [at.x * 2.0, at.y]));
    let quads = (0..STEPS).flat_map(|row| (0..STEPS).map(move |column| row * (STEPS + 1) + column));
    let indices = quads.flat_map(|at| [at, at + STEPS + 1, at + 1, at + 1, at + STEPS + 1, at + STEPS + 2]).collect();
    let attributes =
        Attributes::from([(NORMAL.to_owned(), points.clone()), (POSITION.to_owned(), points), (texcoord(0), uvs)]);

    let mut model = Model::default();
    MaterialWriter::default().add(&mut model, material);
    let primitives = vec![Primitive::new(Topology::Triangles, indices, attributes, Some(0))];
    model.meshes.push(Mesh { json: json!({}), primitives, is_sub_asset: false });
    of_model(model, context, size)
}
