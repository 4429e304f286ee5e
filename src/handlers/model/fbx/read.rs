//! Reads an FBX into a [`Model`], in metres with Y up: its nodes, and what hangs from them.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use ufbx::{LightType, ProjectionMode};

use super::convert::{quat, vec3};
use super::load::load;
use super::{animation, geometry, materials};
use crate::handlers::model::document::{Mesh, Model, SizeBudget};
use crate::handlers::model::errors::damaged;
use crate::handlers::model::json;
use crate::import::{CookContext, ImportError};

pub(in crate::handlers::model) fn read(context: &mut CookContext<'_>) -> Result<Model, ImportError> {
    let scene = load(context.source())?;
    let mut budget = SizeBudget::for_source(context.source());
    let mut model = Model::default();
    materials::read(&scene, context.path(), &mut model);
    // Nodes and materials keep the numbers that ufbx gives them.
    for node in &scene.nodes {
        let node = read_node(node, &mut model)?;
        model.push("nodes", node);
    }
    for mesh in scene.meshes.iter().filter(|mesh| mesh.num_triangles > 0) {
        context.check_cancelled()?;
        add_mesh(mesh, &mut model, &mut budget)?;
    }
    for stack in &scene.anim_stacks {
        context.check_cancelled()?;
        animation::read(&scene, stack, &mut model, &mut budget)?;
    }
    model.push("scenes", json!({ "nodes": [scene.root_node.element.typed_id] }));
    model.json["scene"] = 0.into();
    Ok(model)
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
    if let Some(light) = &node.light {
        let index = json::push(&mut model.json["extensions"]["KHR_lights_punctual"]["lights"], read_light(light));
        written["extensions"]["KHR_lights_punctual"]["light"] = index.into();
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
        ProjectionMode::Orthographic => json!({ "type": "orthographic", "orthographic": {
            "xmag": positive(camera.orthographic_size.x)?,
            "ymag": positive(camera.orthographic_size.y)?,
            "znear": near,
            "zfar": far,
        }}),
    })
}

fn read_light(light: &ufbx::Light) -> Value {
    let color = vec3(light.color).map(|channel| channel.max(0.0).clamp(0.0, 1.0));
    let mut written = json!({ "type": "point", "color": color, "intensity": (light.intensity as f32).max(0.0) });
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

/// In FBX a node chooses the materials, and in glTF a mesh does. So nodes that choose differently get copies.
fn add_mesh(mesh: &ufbx::Mesh, model: &mut Model, budget: &mut SizeBudget) -> Result<(), ImportError> {
    let first_node = mesh.element.instances.first().map(|node| match &node.parent {
        Some(parent) if node.is_geometry_transform_helper => parent,
        _ => node,
    });
    let mut json = json!({ "name": &*first_node.map_or(&mesh.element, |node| &node.element).name });
    let channels = geometry::blend_channels(mesh);
    if !channels.is_empty() {
        json["weights"] = channels.iter().map(|channel| channel.weight as f32).collect();
        json["extras"]["targetNames"] = channels.iter().map(|channel| &*channel.element.name).collect();
    }
    let skin = geometry::Skin::of(mesh)?;

    let mut copies: FxHashMap<Vec<usize>, usize> = FxHashMap::default();
    let unplaced = mesh.element.instances.is_empty().then_some(None);
    for node in mesh.element.instances.iter().map(Some).chain(unplaced) {
        let materials = node.map(|node| &node.materials).filter(|chosen| !chosen.is_empty()).unwrap_or(&mesh.materials);
        let materials: Vec<usize> = materials.iter().map(|material| material.element.typed_id as usize).collect();
        if !copies.contains_key(&materials) {
            let primitives = geometry::primitives(mesh, &materials, skin.as_ref(), budget)?;
            model.meshes.push(Mesh { json: json.clone(), primitives, is_sub_asset: copies.is_empty() });
            copies.insert(materials.clone(), model.meshes.len() - 1);
        }
        let Some(index) = node.map(|node| node.element.typed_id as usize) else { continue };
        model.json["nodes"][index]["mesh"] = copies[&materials].into();
        if let Some(skin) = &skin {
            model.json["nodes"][index]["skin"] = skin.add_to(model, index, budget)?.into();
        }
    }
    Ok(())
}
