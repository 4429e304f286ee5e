//! An FBX's hierarchy, with its cameras, lights and groups of levels of detail.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use ufbx::{LightType, ProjectionMode};

use super::convert::{index_of, is_helper, quat, vec3};
use super::properties;
use super::visibility::{self, NodeTargets};
use crate::handlers::model::document::Model;
use crate::handlers::model::errors::damaged;
use crate::handlers::model::json;
use crate::import::ImportError;

/// Adds the nodes, at the numbers that ufbx gives them.
pub(super) fn read(scene: &ufbx::Scene, model: &mut Model) -> Result<Vec<NodeTargets>, ImportError> {
    for node in &scene.nodes {
        let node = read_node(node, model)?;
        model.push("nodes", node);
    }
    let targets = visibility::apply(scene, model);
    for (node, target) in scene.nodes.iter().zip(&targets) {
        if let Some(light) = &node.light {
            let index = json::push(&mut model.json["extensions"]["KHR_lights_punctual"]["lights"], read_light(light));
            model.json["nodes"][target.content]["extensions"]["KHR_lights_punctual"]["light"] = index.into();
        }
    }
    Ok(targets)
}

/// Makes the later children of each LOD group alternatives to the first, so that they are not all drawn at once.
pub(super) fn link_lod_groups(scene: &ufbx::Scene, model: &mut Model) {
    for group in &scene.lod_groups {
        for node in &group.element.instances {
            let levels: Vec<usize> =
                node.children.iter().filter(|child| !is_helper(child)).map(|child| index_of(child)).collect();
            let [first, coarser @ ..] = &levels[..] else { continue };
            let distances: Value = group.lod_levels.iter().map(|level| level.distance).collect();
            let key = if group.relative_distances { "lodScreenPercentages" } else { "lodDistances" };
            model.json["nodes"][index_of(node)]["extras"][key] = distances;
            if !coarser.is_empty() {
                model.json["nodes"][*first]["extensions"]["MSFT_lod"] = json!({ "ids": coarser });
            }
        }
    }
    if !scene.lod_groups.is_empty() {
        detach_coarser_levels(model);
    }
}

/// `MSFT_lod` wants the levels outside the scene. One that holds a joint must stay, and is hidden.
fn detach_coarser_levels(model: &mut Model) {
    let nodes = json::items(&model.json["nodes"]);
    let coarser: FxHashSet<usize> =
        nodes.iter().flat_map(|node| json::indices(&node["extensions"]["MSFT_lod"]["ids"])).collect();
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        json::indices(&node["children"]).for_each(|child| parents[child] = Some(parent));
    }
    let mut holds_a_joint = FxHashSet::default();
    for joint in json::items(&model.json["skins"]).iter().flat_map(|skin| json::indices(&skin["joints"])) {
        let mut next = Some(joint);
        while let Some(node) = next
            && holds_a_joint.insert(node)
        {
            next = parents[node];
        }
    }
    for (index, node) in json::items_mut(&mut model.json["nodes"]).iter_mut().enumerate() {
        if let Some(Value::Array(children)) = node.get_mut("children") {
            children.retain(|child| {
                json::index(child).is_none_or(|child| !coarser.contains(&child) || holds_a_joint.contains(&child))
            });
        }
        if coarser.contains(&index) && holds_a_joint.contains(&index) {
            node["extensions"][visibility::EXTENSION] = json!({ "visible": false });
        }
    }
}

fn read_node(node: &ufbx::Node, model: &mut Model) -> Result<Value, ImportError> {
    let name = if node.is_root { "RootNode" } else { &*node.element.name };
    let (translation, scale) = (vec3(node.local_transform.translation), vec3(node.local_transform.scale));
    if !translation.iter().chain(&scale).all(|value| value.is_finite()) {
        return Err(damaged(format!("the transform of `{name}` is not made of finite numbers")));
    }
    let children: Vec<u32> = node.children.iter().map(|child| child.element.typed_id).collect();
    let mut written = json!({ "name": name, "children": children });
    for (key, value, default) in [
        ("translation", &translation[..], &[0.0; 3][..]),
        ("rotation", &quat(node.local_transform.rotation).to_array(), &[0.0, 0.0, 0.0, 1.0]),
        ("scale", &scale, &[1.0; 3]),
    ] {
        if value != default {
            written[key] = value.into();
        }
    }
    if let Some(camera) = node.camera.as_deref().and_then(read_camera) {
        written["camera"] = model.push("cameras", camera).into();
    }
    let properties = properties::user_defined(&node.element);
    if !properties.is_empty() {
        written["extras"]["properties"] = properties.into();
    }
    Ok(written)
}

/// `None` for a camera that can see nothing.
fn read_camera(camera: &ufbx::Camera) -> Option<Value> {
    let positive = |value: f64| (value > 0.0 && value.is_finite()).then_some(value);
    let near = positive(camera.near_plane).unwrap_or(0.01);
    let far = positive(camera.far_plane).filter(|&far| far > near).unwrap_or(near + 1000.0);
    Some(match camera.projection_mode {
        ProjectionMode::Perspective => json!({ "type": "perspective", "perspective": {
            "yfov": positive(camera.field_of_view_deg.y)?.to_radians(),
            "aspectRatio": positive(camera.aspect_ratio).unwrap_or(1.0),
            "znear": near,
            "zfar": far,
        }}),
        // FBX gives the whole width and height, and glTF half of each.
        ProjectionMode::Orthographic => json!({ "type": "orthographic", "orthographic": {
            "xmag": positive(camera.orthographic_size.x)? / 2.0,
            "ymag": positive(camera.orthographic_size.y)? / 2.0,
            "znear": near,
            "zfar": far,
        }}),
    })
}

fn read_light(light: &ufbx::Light) -> Value {
    // glTF's colour stops at 1, so the rest goes into the intensity.
    let color = vec3(light.color).map(|channel| if channel.is_finite() { channel.max(0.0) } else { 0.0 });
    let brightness = color.into_iter().fold(1.0, f32::max);
    let intensity = light.intensity as f32 * brightness;
    let intensity = if light.cast_light && intensity.is_finite() { intensity.max(0.0) } else { 0.0 };
    let mut written =
        json!({ "type": "point", "color": color.map(|channel| channel / brightness), "intensity": intensity });
    // glTF has no area lights, decay or shadows.
    written["extras"]["properties"] = properties::all(&light.element).into();
    if light.type_ == LightType::Directional {
        written["type"] = "directional".into();
    } else if light.type_ == LightType::Spot {
        // FBX gives the whole cone in degrees, and glTF half of it in radians.
        let half = |degrees: f64| (degrees.to_radians() / 2.0).max(0.0);
        let outer = half(light.outer_angle).clamp(0.001, 1.57);
        written["type"] = "spot".into();
        written["spot"] =
            json!({ "innerConeAngle": half(light.inner_angle).min(outer * 0.999), "outerConeAngle": outer });
    }
    written
}
