//! An FBX mesh's triangles, skin weights and blend shapes.

use rustc_hash::FxHashMap;
use serde_json::json;

use super::convert::{matrix, vec3};
use crate::handlers::model::document::{
    Attributes, Model, NORMAL, POSITION, Primitive, SizeBudget, Stream, Topology, texcoord,
};
use crate::handlers::model::errors::damaged;
use crate::handlers::model::{json, vertices};
use crate::import::ImportError;

/// The most sets of UVs, and of colours, that are kept.
pub(super) const MAX_SETS: usize = 8;
/// Carries each corner's control point through welding. Skins and shapes are stored by control point.
const CONTROL_POINT: &str = "_CONTROL_POINT";

/// One primitive for each material that has triangles.
pub(super) fn primitives(
    mesh: &ufbx::Mesh,
    materials: &[usize],
    skin: Option<&Skin<'_>>,
    budget: &mut SizeBudget,
) -> Result<Vec<Primitive>, ImportError> {
    let channels = blend_channels(mesh);
    let mut triangles = vec![0; mesh.max_face_triangles * 3];
    let mut primitives = Vec::new();
    for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let mut corners = Vec::with_capacity(part.num_triangles * 3);
        for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]).filter(|face| face.num_indices >= 3)
        {
            let count = mesh.triangulate_face(&mut triangles, face) as usize;
            corners.extend(triangles[..count * 3].iter().map(|&corner| corner as usize));
        }
        budget.spend(corners.len(), 1)?;
        let (indices, corners) = vertices::number_distinct(corners.into_iter());
        let material = materials.get(part.index as usize).copied();
        let mut primitive = Primitive::new(Topology::Triangles, indices, attributes(mesh, &corners), material);
        vertices::weld(&mut primitive);

        let points = primitive.attributes.remove(CONTROL_POINT).map(|stream| stream.values).unwrap_or_default();
        let points: Vec<usize> = points.iter().map(|point| point.to_bits() as usize).collect();
        budget.spend(points.len(), 8 + 6 * channels.len())?;
        primitive.attributes.extend(skin.into_iter().flat_map(|skin| skin.attributes(&points)));
        primitive.targets = channels.iter().map(|channel| target(channel, &points)).collect();
        primitives.push(primitive);
    }
    Ok(primitives)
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
    for (set, uvs) in mesh.uv_sets.iter().map(|set| &set.vertex_uv).filter(|uvs| uvs.exists).take(MAX_SETS).enumerate()
    {
        let uvs = corners().map(|corner| uvs[corner]).map(|uv| [uv.x as f32, (1.0 - uv.y) as f32]);
        attributes.insert(texcoord(set), Stream::of(uvs));
    }
    let color_sets = mesh.color_sets.iter().map(|set| &set.vertex_color).filter(|colors| colors.exists);
    for (set, colors) in color_sets.take(MAX_SETS).enumerate() {
        let colors =
            corners().map(|corner| colors[corner]).map(|it| [it.x, it.y, it.z, it.w].map(|channel| channel as f32));
        attributes.insert(format!("COLOR_{set}"), Stream::of(colors));
    }
    attributes
}

/// The channels that become morph targets, in order.
pub(super) fn blend_channels(mesh: &ufbx::Mesh) -> Vec<&ufbx::BlendChannel> {
    let channels = mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels);
    channels.filter(|channel| channel.target_shape.is_some()).collect()
}

/// glTF has no in-between shapes, so a channel is its full shape.
fn target(channel: &ufbx::BlendChannel, points: &[usize]) -> Attributes {
    let mut target = Attributes::new();
    let Some(shape) = &channel.target_shape else { return target };
    let slots: Vec<usize> =
        points.iter().map(|&point| ufbx::get_blend_shape_offset_index(shape, point) as usize).collect();
    let stream = |offsets: &[ufbx::Vec3]| {
        Stream::of(slots.iter().map(|&slot| offsets.get(slot).copied().map_or([0.0; 3], vec3)))
    };
    target.insert(POSITION.to_owned(), stream(&shape.position_offsets));
    if shape.normal_offsets.iter().any(|&offset| vec3(offset) != [0.0; 3]) {
        target.insert(NORMAL.to_owned(), stream(&shape.normal_offsets));
    }
    target
}

/// A mesh's first skin, with its clusters as glTF joints.
pub(super) struct Skin<'a> {
    deformer: &'a ufbx::SkinDeformer,
    /// Each joint's node and inverse bind matrix.
    joints: Vec<(usize, [f32; 16])>,
    joint_of_cluster: Vec<Option<usize>>,
    /// Whether some control point has no bone. It then follows the mesh's node, as one more joint.
    has_loose_points: bool,
}

impl<'a> Skin<'a> {
    pub fn of(mesh: &'a ufbx::Mesh) -> Result<Option<Self>, ImportError> {
        let Some(deformer) = mesh.skin_deformers.first() else { return Ok(None) };
        let (mut joints, mut joint_of_node) = (Vec::new(), FxHashMap::default());
        let joint_of_cluster = deformer.clusters.iter().map(|cluster| {
            let node = cluster.bone_node.as_ref()?.element.typed_id as usize;
            Some(*joint_of_node.entry(node).or_insert_with(|| {
                joints.push((node, matrix(&cluster.geometry_to_bone)));
                joints.len() - 1
            }))
        });
        let joint_of_cluster = joint_of_cluster.collect();
        if joints.len() >= u16::MAX.into() {
            return Err(damaged("a skin has more than 65,534 bones"));
        }
        let mut skin = Self { deformer, joints, joint_of_cluster, has_loose_points: false };
        skin.has_loose_points = (0..mesh.num_vertices).any(|point| skin.influences(point).next().is_none());
        Ok(Some(skin).filter(|skin| !skin.joints.is_empty()))
    }

    /// Adds the glTF skin for the mesh at `node`.
    pub fn add_to(&self, model: &mut Model, node: usize, budget: &mut SizeBudget) -> Result<usize, ImportError> {
        budget.spend(self.joints.len(), 32)?;
        let mut joints = self.joints.clone();
        if self.has_loose_points {
            // A child stands in for the node, which may be a bone already.
            let anchor = model.push("nodes", json!({ "name": "Unskinned" }));
            json::push(&mut model.json["nodes"][node]["children"], anchor.into());
            joints.push((anchor, glam::Mat4::IDENTITY.to_cols_array()));
        }
        let matrices = model.push_array(Stream::of(joints.iter().map(|(_, matrix)| *matrix)));
        let nodes: Vec<usize> = joints.iter().map(|(node, _)| *node).collect();
        Ok(model.push("skins", json!({ "joints": nodes, "inverseBindMatrices": matrices })))
    }

    /// Joints and weights, strongest first.
    fn influences(&self, point: usize) -> impl Iterator<Item = (usize, f32)> {
        let range = self.deformer.vertices.get(point).map_or(0..0, |vertex| {
            vertex.weight_begin as usize..vertex.weight_begin as usize + vertex.num_weights as usize
        });
        let weights = self.deformer.weights.get(range).unwrap_or_default().iter();
        weights
            .filter_map(|weight| {
                Some(((*self.joint_of_cluster.get(weight.cluster_index as usize)?)?, weight.weight as f32))
            })
            .filter(|(_, weight)| *weight > 0.0)
    }

    /// The four strongest influences on each point. The cook normalises them.
    fn attributes(&self, points: &[usize]) -> [(String, Stream); 2] {
        let (mut joints, mut weights) = (Stream::zeros(4, points.len()), Stream::zeros(4, points.len()));
        for ((&point, joints), weights) in points.iter().zip(joints.elements_mut()).zip(weights.elements_mut()) {
            (joints[0], weights[0]) = (self.joints.len() as f32, 1.0);
            for (slot, (joint, weight)) in self.influences(point).take(4).enumerate() {
                (joints[slot], weights[slot]) = (joint as f32, weight);
            }
        }
        [("JOINTS_0".to_owned(), joints), ("WEIGHTS_0".to_owned(), weights)]
    }
}
