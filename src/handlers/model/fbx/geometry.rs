//! An FBX mesh's triangles, lines and points, with their vertex attributes.

use glam::Vec3;

use super::convert::vec3;
use super::morphs::MorphTarget;
use super::skin::Skin;
use crate::handlers::model::document::{
    Attributes, Model, NORMAL, POSITION, Primitive, SizeBudget, Stream, TANGENT, Topology, texcoord,
};
use crate::handlers::model::{json, vertices};
use crate::import::ImportError;

/// Carries each corner's control point through welding. Skins and shapes are stored by control point.
const CONTROL_POINT: &str = "_CONTROL_POINT";

/// Whether the mesh gives any primitive.
pub(super) fn is_drawn(mesh: &ufbx::Mesh) -> bool {
    mesh.num_triangles + mesh.num_line_faces + mesh.num_point_faces > 0
}

/// One primitive for each material and kind of face.
pub(super) fn primitives(
    mesh: &ufbx::Mesh,
    materials: &[usize],
    skin: Option<&Skin<'_>>,
    model: &Model,
    budget: &mut SizeBudget,
) -> Result<Vec<Primitive>, ImportError> {
    let morphs = MorphTarget::all_of(mesh);
    let mut primitives = Vec::new();
    for part in &mesh.material_parts {
        let material = materials.get(part.index as usize).copied();
        let tangent_set =
            material.map_or(0, |index| json::texcoord_set(&model.json["materials"][index]["normalTexture"]));
        for (topology, corners) in corners(mesh, part).into_iter().filter(|(_, corners)| !corners.is_empty()) {
            budget.spend(corners.len(), 1)?;
            let (indices, corners) = vertices::number_distinct(corners.into_iter());
            // The first set of each is in proportion to the file. A further set may be one value for all corners.
            budget.spend(
                corners.len(),
                2 * mesh.uv_sets.len().saturating_sub(1) + 4 * mesh.color_sets.len().saturating_sub(1),
            )?;
            let mut attributes = attributes(mesh, &corners);
            if topology == Topology::Triangles {
                attributes.extend(tangents(mesh, tangent_set, &corners).map(|tangents| (TANGENT.to_owned(), tangents)));
            }
            let mut primitive = Primitive::new(topology, indices, attributes, material);
            vertices::weld(&mut primitive);

            let points = primitive.attributes.remove(CONTROL_POINT).map(|stream| stream.values).unwrap_or_default();
            let points: Vec<usize> = points.iter().map(|point| point.to_bits() as usize).collect();
            budget.spend(points.len(), 8 + 6 * morphs.len())?;
            if let Some(skin) = skin {
                primitive.attributes.extend(skin.attributes(&points, budget)?);
            }
            primitive.targets = morphs.iter().map(|morph| morph.attributes(&points)).collect();
            primitives.push(primitive);
        }
    }
    Ok(primitives)
}

/// The corners of a part's triangles, of its faces with two corners, and of those with one.
fn corners(mesh: &ufbx::Mesh, part: &ufbx::MeshPart) -> [(Topology, Vec<usize>); 3] {
    let mut triangles = Vec::with_capacity(part.num_triangles * 3);
    let (mut lines, mut points, mut of_face) = (Vec::new(), Vec::new(), Vec::new());
    for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]) {
        let first = face.index_begin as usize;
        match face.num_indices as usize {
            0 => {}
            1 => points.push(first),
            2 => lines.extend([first, first + 1]),
            count => {
                of_face.resize((count - 2) * 3, 0);
                let count = mesh.triangulate_face(&mut of_face, face) as usize;
                triangles.extend(of_face[..count * 3].iter().map(|&corner| corner as usize));
            }
        }
    }
    [(Topology::Triangles, triangles), (Topology::Lines, lines), (Topology::Points, points)]
}

fn attributes(mesh: &ufbx::Mesh, corners: &[usize]) -> Attributes {
    let corners = || corners.iter().copied();
    let mut attributes = Attributes::from([
        (POSITION.to_owned(), Stream::of(corners().map(|corner| vec3(mesh.vertex_position[corner])))),
        (CONTROL_POINT.to_owned(), Stream::of(corners().map(|corner| [f32::from_bits(mesh.vertex_indices[corner])]))),
    ]);
    if mesh.vertex_normal.exists {
        attributes.insert(NORMAL.to_owned(), Stream::of(corners().map(|corner| vec3(mesh.vertex_normal[corner]))));
    }
    for (set, uvs) in mesh.uv_sets.iter().map(|set| &set.vertex_uv).filter(|uvs| uvs.exists).enumerate() {
        let uvs = corners().map(|corner| uvs[corner]).map(|uv| [uv.x as f32, (1.0 - uv.y) as f32]);
        attributes.insert(texcoord(set), Stream::of(uvs));
    }
    let color_sets = mesh.color_sets.iter().map(|set| &set.vertex_color).filter(|colors| colors.exists);
    for (set, colors) in color_sets.enumerate() {
        let colors =
            corners().map(|corner| colors[corner]).map(|it| [it.x, it.y, it.z, it.w].map(|channel| channel as f32));
        attributes.insert(format!("COLOR_{set}"), Stream::of(colors));
    }
    attributes
}

/// The file's own tangents for a set of UVs. Its normal maps were baked against them.
fn tangents(mesh: &ufbx::Mesh, set: usize, corners: &[usize]) -> Option<Stream> {
    let set = mesh.uv_sets.get(set)?;
    if !(mesh.vertex_normal.exists && set.vertex_tangent.exists && set.vertex_bitangent.exists) {
        return None;
    }
    Some(Stream::of(corners.iter().map(|&corner| {
        let [normal, tangent, bitangent] = [&mesh.vertex_normal, &set.vertex_tangent, &set.vertex_bitangent]
            .map(|values| Vec3::from(vec3(values[corner])));
        let sign = if normal.cross(tangent).dot(bitangent) < 0.0 { -1.0 } else { 1.0 };
        tangent.extend(sign).to_array()
    })))
}
