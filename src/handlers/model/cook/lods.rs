//! Levels of detail: coarser index lists over a mesh's own vertices, so skins and morphs still apply.

use meshopt::{SimplifyOptions, VertexDataAdapter};

use crate::handlers::model::document::{Mesh, NORMAL, Primitive, Topology, texcoord};
use crate::handlers::model::json;

/// How far the first level may stray, as a share of the mesh's size. It doubles with each level.
const FIRST_ERROR: f32 = 0.02;
/// How much a change of normal and of UV counts, beside one of position.
const WEIGHTS: [f32; 5] = [0.25, 0.25, 0.25, 0.5, 0.5];

/// Adds up to `levels` levels. One that would save less than a tenth is left out.
pub(super) fn generate(mesh: &mut Mesh, levels: usize) {
    json::object_at(&mut mesh.json, "extras")["lods"] = Vec::<usize>::new().into();
    let mut previous: usize = mesh.primitives.iter().map(|primitive| primitive.indices.len()).sum();
    for level in 1..=levels {
        let lists: Vec<Vec<u32>> = mesh.primitives.iter().map(|primitive| simplify(primitive, level)).collect();
        let size: usize = lists.iter().map(Vec::len).sum();
        if size * 10 < previous * 9 {
            mesh.primitives.iter_mut().zip(lists).for_each(|(primitive, list)| primitive.lods.push(list));
            previous = size;
        }
    }
}

fn simplify(primitive: &Primitive, level: usize) -> Vec<u32> {
    let previous = primitive.lods.last().unwrap_or(&primitive.indices);
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&primitive.positions().values), 12, 0);
    let (Topology::Triangles, Ok(positions)) = (primitive.topology, positions) else { return previous.clone() };

    let count = primitive.positions().count();
    let (normals, uvs) = (&primitive.attributes[NORMAL], primitive.attributes.get(&texcoord(0)));
    let shading = |vertex| normals.get(vertex).iter().chain(uvs.map_or(&[0.0; 2][..], |uvs| uvs.get(vertex)));
    let shading: Vec<f32> = (0..count as u32).flat_map(shading).copied().collect();
    let target = ((primitive.indices.len() / 3) >> level).max(1) * 3;
    let error = FIRST_ERROR * (1 << (level - 1)) as f32;
    let attempt = |options| {
        let (stride, locks) = (size_of_val(&WEIGHTS), vec![false; count]);
        let indices = &primitive.indices;
        meshopt::simplify_with_attributes_and_locks(
            indices, &positions, &shading, &WEIGHTS, stride, &locks, target, error, options, None,
        )
    };

    let mut indices = attempt(SimplifyOptions::None);
    // Every edge of a flat-shaded mesh is a seam, so nothing collapses unless seams may.
    if indices.len() > target + target / 2 {
        indices = attempt(SimplifyOptions::Permissive);
    }
    if indices.is_empty() || indices.len() >= previous.len() {
        return previous.clone();
    }
    meshopt::optimize_vertex_cache(&indices, count)
}
