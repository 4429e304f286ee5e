//! MikkTSpace tangents, which is what normal maps are baked against.

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::Vec3;
use serde_json::Value;

use super::normals::{snap, unit};
use crate::handlers::model::document::{NORMAL, Primitive, Stream, TANGENT, Topology, texcoord};
use crate::handlers::model::{json, vertices};

/// Keeps the source's tangents if all are usable. Otherwise makes new ones, if asked and if there are UVs.
pub(super) fn complete(primitive: &mut Primitive, material: &Value, generate: bool) {
    if primitive.attributes.get_mut(TANGENT).is_some_and(normalise) {
        return;
    }
    primitive.attributes.remove(TANGENT);
    primitive.targets.iter_mut().for_each(|target| drop(target.remove(TANGENT)));

    let uvs = primitive.attributes.get(&texcoord(json::texcoord_set(&material["normalTexture"])));
    let (Some(normals), Some(uvs)) = (primitive.attributes.get(NORMAL), uvs) else { return };
    if !generate || primitive.topology != Topology::Triangles {
        return;
    }
    let tangents = vec![[1.0, 0.0, 0.0, 1.0]; primitive.indices.len()];
    let mut corners = Corners { indices: &primitive.indices, positions: primitive.positions(), normals, uvs, tangents };
    if bevy_mikktspace::generate_tangents(&mut corners).is_ok() {
        let tangents = corners.tangents;
        vertices::set_by_corner(primitive, TANGENT, &tangents);
    }
}

fn normalise(tangents: &mut Stream) -> bool {
    tangents.elements_mut().all(|tangent| {
        tangent[3] = 1.0f32.copysign(tangent[3]);
        unit(Vec3::from_slice(tangent)).map(|direction| direction.write_to_slice(tangent)).is_some()
    })
}

struct Corners<'a> {
    indices: &'a [u32],
    positions: &'a Stream,
    normals: &'a Stream,
    uvs: &'a Stream,
    tangents: Vec<[f32; 4]>,
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.positions.vec3(self.indices[face * 3 + corner]).into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals.vec3(self.indices[face * 3 + corner]).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // MikkTSpace has V pointing up, and glTF down.
        let uv = self.uvs.get(self.indices[face * 3 + corner]);
        [uv[0], 1.0 - uv[1]]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let normal = Vec3::from(self.normal(face, corner));
        let [x, y, z, sign] = space.unwrap_or_default().tangent_encoded();
        // Where the UVs have no area, the result may be zero or lie along the normal.
        let along_surface = Vec3::new(x, y, z).reject_from_normalized(normal);
        let tangent = if along_surface.length() > 0.1 { along_surface } else { normal.any_orthogonal_vector() };
        self.tangents[face * 3 + corner] = snap(tangent.normalize_or(Vec3::X)).extend(sign).into();
    }
}
