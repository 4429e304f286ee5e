//! Turns a [`Model`] into one optimised GLB. Every step is deterministic.

mod glb;
mod guids;
mod lods;
pub(super) mod normals;
mod repair;
mod tangents;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::document::{Attributes, Mesh, Model, Primitive, TANGENT, Topology};
use super::options::Options;
use super::{json, vertices};
use crate::import::{CookContext, ImportError};

pub(super) fn cook(mut model: Model, context: &mut CookContext<'_>) -> Result<Vec<u8>, ImportError> {
    let options = Options::from(context.settings());
    for mesh in &mut model.meshes {
        optimise(mesh, &model.json["materials"], &options, context)?;
    }
    guids::write_guids(&mut model, context)?;
    if options.lods > 0 {
        let seams = lods::Seams::of(&model.meshes);
        for mesh in &mut model.meshes {
            context.check_cancelled()?;
            lods::generate(mesh, options.lods, &seams);
        }
    }
    apply_scale_and_up_axis(&mut model, &options);
    glb::write(model)
}

fn optimise(
    mesh: &mut Mesh,
    materials: &Value,
    options: &Options,
    context: &CookContext<'_>,
) -> Result<(), ImportError> {
    let material_of = |primitive: &Primitive| primitive.material().map_or(&Value::Null, |index| &materials[index]);
    for primitive in &mut mesh.primitives {
        context.check_cancelled()?;
        repair::repair(primitive, material_of(primitive))?;
        if options.flip_uvs {
            flip_uvs(primitive);
        }
    }
    normals::complete(&mut mesh.primitives);
    for primitive in &mut mesh.primitives {
        context.check_cancelled()?;
        let material = material_of(primitive);
        tangents::complete(primitive, material, options.tangents && !primitive.has_fixed_order);
        if primitive.has_fixed_order {
            continue;
        }
        context.check_cancelled()?;
        vertices::weld(primitive);
        // Blended triangles are drawn over each other in their order, which artists arrange.
        if primitive.topology == Topology::Triangles && material["alphaMode"] != "BLEND" {
            primitive.indices = meshopt::optimize_vertex_cache(&primitive.indices, primitive.positions().count());
        }
        vertices::order_by_first_use(primitive);
    }
    Ok(())
}

fn flip_uvs(primitive: &mut Primitive) {
    let flip = |attributes: &mut Attributes, origin: f32| {
        for (_, uvs) in attributes.iter_mut().filter(|(name, _)| name.starts_with("TEXCOORD_")) {
            uvs.elements_mut().for_each(|uv| uv[1] = origin - uv[1]);
        }
    };
    flip(&mut primitive.attributes, 1.0);
    primitive.targets.iter_mut().for_each(|offsets| flip(offsets, 0.0));
    // The bitangent follows V.
    if let Some(tangents) = primitive.attributes.get_mut(TANGENT) {
        tangents.elements_mut().for_each(|tangent| tangent[3] = -tangent[3]);
    }
}

/// Applies `scale` and `upAxis` through a new parent for each root, so skins and animations stay right.
fn apply_scale_and_up_axis(model: &mut Model, options: &Options) {
    if options.scale == 1.0 && !options.z_up {
        return;
    }
    // This extension promises that node 0 is the root, which it no longer will be.
    for list in ["extensionsUsed", "extensionsRequired"] {
        if let Some(Value::Array(names)) = model.json.get_mut(list) {
            names.retain(|name| name != "GODOT_single_root");
        }
    }
    let mut parents = BTreeMap::new();
    let mut scenes = model.json["scenes"].take();
    for roots in json::items_mut(&mut scenes).iter_mut().filter_map(|scene| scene.get_mut("nodes")) {
        for root in json::items_mut(roots) {
            let parent = parents.entry(json::index(root)).or_insert_with(|| {
                let mut parent = json!({ "children": [root], "scale": vec![options.scale; 3] });
                if options.z_up {
                    parent["rotation"] = json!([-(0.5f64.sqrt()), 0.0, 0.0, 0.5f64.sqrt()]);
                }
                model.push("nodes", parent)
            });
            *root = (*parent).into();
        }
    }
    model.json["scenes"] = scenes;
}
