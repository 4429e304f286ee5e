//! An FBX mesh's bones and weights.

use rustc_hash::FxHashMap;
use serde_json::json;

use super::convert::matrix;
use crate::handlers::model::document::{Attributes, Model, SizeBudget, Stream};
use crate::handlers::model::errors::too_large;
use crate::handlers::model::json;
use crate::import::ImportError;

/// A mesh's first skin, with its clusters as glTF joints.
pub(super) struct Skin<'a> {
    deformer: &'a ufbx::SkinDeformer,
    /// Each joint's node and inverse bind matrix.
    joints: Vec<(usize, [f32; 16])>,
    joint_of_cluster: Vec<Option<usize>>,
    /// Whether some control point has no bone. It then follows the mesh's node, as one more joint.
    has_loose_points: bool,
    /// How many influences a control point keeps.
    bones_per_point: usize,
}

impl<'a> Skin<'a> {
    pub fn of(mesh: &'a ufbx::Mesh, max_bones: usize) -> Result<Option<Self>, ImportError> {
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
            return Err(too_large("a skin has more than 65,534 bones"));
        }
        let bones_per_point = deformer.max_weights_per_vertex.min(max_bones).max(1);
        let mut skin = Self { deformer, joints, joint_of_cluster, has_loose_points: false, bones_per_point };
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
        let mut skin = json!({ "joints": nodes, "inverseBindMatrices": matrices });
        // glTF blends only linearly, so an engine must be told of any other way.
        match self.deformer.skinning_method {
            ufbx::SkinningMethod::DualQuaternion => skin["extras"]["skinning"] = "dualQuaternion".into(),
            ufbx::SkinningMethod::BlendedDqLinear => skin["extras"]["skinning"] = "blended".into(),
            ufbx::SkinningMethod::Linear | ufbx::SkinningMethod::Rigid => {}
        }
        Ok(model.push("skins", skin))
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

    /// The strongest influences on each point, in sets of four. The cook normalises them.
    pub fn attributes(&self, points: &[usize], budget: &mut SizeBudget) -> Result<Attributes, ImportError> {
        let set_count = self.bones_per_point.div_ceil(4);
        budget.spend(points.len(), 8 * set_count)?;
        let mut joints = vec![Stream::zeros(4, points.len()); set_count];
        let mut weights = joints.clone();
        for (vertex, &point) in points.iter().enumerate() {
            // A point without bones follows the extra joint.
            joints[0].values[vertex * 4] = self.joints.len() as f32;
            weights[0].values[vertex * 4] = 1.0;
            for (slot, (joint, weight)) in self.influences(point).take(self.bones_per_point).enumerate() {
                joints[slot / 4].values[vertex * 4 + slot % 4] = joint as f32;
                weights[slot / 4].values[vertex * 4 + slot % 4] = weight;
            }
        }
        let mut attributes = Attributes::new();
        for (set, (joints, weights)) in joints.into_iter().zip(weights).enumerate() {
            attributes.insert(format!("JOINTS_{set}"), joints);
            attributes.insert(format!("WEIGHTS_{set}"), weights);
        }
        Ok(attributes)
    }
}
