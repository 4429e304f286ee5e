//! Levels of detail: coarser index lists over a mesh's own vertices, so skins and morphs still apply.

use meshopt::{SimplifyOptions, VertexDataAdapter};
use rustc_hash::FxHashMap;

use crate::handlers::model::document::{Mesh, NORMAL, Primitive, Topology, texcoord};
use crate::handlers::model::{json, vertices};

/// How far the first level may stray, as a share of the mesh's size. It doubles with each level.
const FIRST_ERROR: f32 = 0.02;
/// How much a change of normal and of UV counts, beside one of position.
const WEIGHTS: [f32; 5] = [0.25, 0.25, 0.25, 0.5, 0.5];

/// A position, by its bits.
type Point = [u32; 3];

/// Where the open edges of several primitives meet, as they do wherever a surface changes material.
/// Each primitive is simplified alone, so the vertices there must stay, or a crack opens.
pub(super) struct Seams {
    /// How many primitives have an open edge at each point.
    borders: FxHashMap<Point, u32>,
}

impl Seams {
    /// Takes all of a model's meshes, since an OBJ may give each material a mesh of its own.
    pub fn of(meshes: &[Mesh]) -> Self {
        let mut borders = FxHashMap::default();
        let primitives = meshes.iter().flat_map(|mesh| &mesh.primitives);
        for primitive in primitives.filter(|primitive| primitive.topology == Topology::Triangles) {
            for point in border(primitive) {
                *borders.entry(point).or_default() += 1;
            }
        }
        Self { borders }
    }

    /// Whether each vertex lies on a seam.
    fn locks(&self, primitive: &Primitive) -> Vec<bool> {
        points(primitive).map(|point| self.borders.get(&point).is_some_and(|&count| count > 1)).collect()
    }
}

fn points(primitive: &Primitive) -> impl Iterator<Item = Point> {
    primitive.positions().values.as_chunks::<3>().0.iter().map(|point| point.map(f32::to_bits))
}

/// The distinct ends of the edges that do not have exactly two triangles.
fn border(primitive: &Primitive) -> Vec<Point> {
    let (point_of_vertex, points) = vertices::number_distinct(points(primitive));
    let mut edges = Vec::with_capacity(primitive.indices.len());
    for triangle in primitive.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|vertex| point_of_vertex[vertex as usize]);
        edges.extend([(a, b), (b, c), (c, a)].map(|(from, to)| [from.min(to), from.max(to)]));
    }
    edges.sort_unstable();
    let open_edges = edges.chunk_by(|a, b| a == b).filter(|uses| uses.len() != 2);
    let mut ends: Vec<u32> = open_edges.flat_map(|uses| uses[0]).collect();
    ends.sort_unstable();
    ends.dedup();
    ends.into_iter().map(|end| points[end as usize]).collect()
}

/// Adds up to `levels` levels. One that would save less than a tenth is left out.
pub(super) fn generate(mesh: &mut Mesh, levels: usize, seams: &Seams) {
    json::object_at(&mut mesh.json, "extras")["lods"] = Vec::<usize>::new().into();
    let mut previous: usize = mesh.primitives.iter().map(|primitive| primitive.indices.len()).sum();
    for level in 1..=levels {
        let lists: Vec<Vec<u32>> = mesh.primitives.iter().map(|primitive| simplify(primitive, level, seams)).collect();
        let size: usize = lists.iter().map(Vec::len).sum();
        if size * 10 < previous * 9 {
            mesh.primitives.iter_mut().zip(lists).for_each(|(primitive, list)| primitive.lods.push(list));
            previous = size;
        }
    }
}

fn simplify(primitive: &Primitive, level: usize, seams: &Seams) -> Vec<u32> {
    let previous = primitive.lods.last().unwrap_or(&primitive.indices);
    if primitive.has_fixed_order {
        return previous.clone();
    }
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&primitive.positions().values), 12, 0);
    let (Topology::Triangles, Ok(positions)) = (primitive.topology, positions) else { return previous.clone() };

    let count = primitive.positions().count();
    let (normals, uvs) = (&primitive.attributes[NORMAL], primitive.attributes.get(&texcoord(0)));
    let shading = |vertex| normals.get(vertex).iter().chain(uvs.map_or(&[0.0; 2][..], |uvs| uvs.get(vertex)));
    let shading: Vec<f32> = (0..count as u32).flat_map(shading).copied().collect();
    let target = ((primitive.indices.len() / 3) >> level).max(1) * 3;
    let error = FIRST_ERROR * (1 << (level - 1)) as f32;
    let locks = seams.locks(primitive);
    let attempt = |options| {
        let stride = size_of_val(&WEIGHTS);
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
