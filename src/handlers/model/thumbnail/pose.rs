//! Where each vertex of a model is in its rest pose, as the camera sees it.

use glam::{Mat3, Mat4, Quat, Vec3};
use serde_json::Value;

use crate::handlers::model::document::{Mesh, Model, NORMAL, Primitive};
use crate::handlers::model::json;

/// Nodes can repeat a mesh without bound, so a image stops after this many corners.
const MAX_CORNERS: usize = 60_000_000;

/// One primitive in one place.
pub(super) struct PosedPrimitive<'a> {
    pub primitive: &'a Primitive,
    /// Each vertex's position and normal.
    pub vertices: Vec<(Vec3, Vec3)>,
}

struct Placement<'a> {
    mesh: &'a Mesh,
    transform: Mat4,
    skin: Option<usize>,
}

pub(super) struct PosedScene<'a> {
    placements: Vec<Placement<'a>>,
    /// The matrix of each joint of each skin.
    skins: Vec<Vec<Mat4>>,
}

impl<'a> PosedScene<'a> {
    pub fn new(model: &'a Model, view: Mat4) -> Self {
        let nodes = json::items(&model.json["nodes"]);
        let scene = &model.json["scenes"][json::index(&model.json["scene"]).unwrap_or(0)];
        let mut transforms: Vec<Option<Mat4>> = vec![None; nodes.len()];
        let mut pending: Vec<_> = json::indices(&scene["nodes"]).map(|root| (root, view, true)).collect();
        let mut placements = Vec::new();
        while let Some((index, parent, is_parent_visible)) = pending.pop() {
            let node = &nodes[index];
            let transform = parent * local_transform(node);
            let is_visible = is_parent_visible && node["extensions"]["KHR_node_visibility"]["visible"] != false;
            if transforms[index].replace(transform).is_none() {
                pending.extend(json::indices(&node["children"]).map(|child| (child, transform, is_visible)));
                if is_visible && let Some(mesh) = json::index(&node["mesh"]) {
                    placements.push(Placement {
                        mesh: &model.meshes[mesh],
                        transform,
                        skin: json::index(&node["skin"]),
                    });
                }
            }
        }
        // A library of meshes may have no scene.
        if placements.is_empty() {
            placements.extend(model.meshes.iter().map(|mesh| Placement { mesh, transform: view, skin: None }));
        }

        let skins = json::items(&model.json["skins"]).iter().map(|skin| {
            let binds = json::index(&skin["inverseBindMatrices"]).map_or(&[][..], |array| model.floats(array));
            let mut binds = binds.as_chunks().0.iter().map(Mat4::from_cols_array);
            let joint = |node: usize| transforms[node].unwrap_or(view) * binds.next().unwrap_or_default();
            json::indices(&skin["joints"]).map(joint).collect()
        });
        Self { placements, skins: skins.collect() }
    }

    pub fn primitives(&self) -> impl Iterator<Item = PosedPrimitive<'a>> {
        let all = self.placements.iter().flat_map(|placed| placed.mesh.primitives.iter().map(move |it| (placed, it)));
        all.scan(0, |corners, (placement, primitive)| {
            let drawn = std::mem::replace(corners, *corners + primitive.indices.len());
            (drawn < MAX_CORNERS).then(|| self.pose(placement, primitive))
        })
    }

    fn pose(&self, placement: &Placement<'_>, primitive: &'a Primitive) -> PosedPrimitive<'a> {
        let attribute = |name: &str| primitive.attributes.get(name);
        let skin = placement.skin.zip(attribute("JOINTS_0").zip(attribute("WEIGHTS_0")));
        let (positions, normals) = (primitive.positions(), attribute(NORMAL));
        let vertices = (0..positions.count() as u32).map(|vertex| {
            let transform = skin.map_or(placement.transform, |(skin, (joints, weights))| {
                let matrix = |&joint: &f32| self.skins[skin].get(joint as usize).unwrap_or(&placement.transform);
                let total: f32 = weights.get(vertex).iter().sum();
                joints
                    .get(vertex)
                    .iter()
                    .map(matrix)
                    .zip(weights.get(vertex))
                    .map(|(matrix, weight)| *matrix * (weight / total))
                    .sum()
            });
            let normal = normals.map_or(Vec3::Z, |normals| Mat3::from_mat4(transform) * normals.vec3(vertex));
            (transform.transform_point3(positions.vec3(vertex)), normal.normalize_or(Vec3::Z))
        });
        PosedPrimitive { primitive, vertices: vertices.collect() }
    }
}

fn local_transform(node: &Value) -> Mat4 {
    if node["matrix"].is_array() {
        return Mat4::from_cols_array(&json::floats(&node["matrix"], Mat4::IDENTITY.to_cols_array()));
    }
    Mat4::from_scale_rotation_translation(
        json::floats(&node["scale"], [1.0; 3]).into(),
        Quat::from_array(json::floats(&node["rotation"], Quat::IDENTITY.to_array())),
        json::floats(&node["translation"], [0.0; 3]).into(),
    )
}
