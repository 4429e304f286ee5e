//! Reads an FBX into a [`Model`], in metres with Y up: its nodes, and what hangs from them.

use rustc_hash::FxHashMap;
use serde_json::json;

use super::convert::index_of;
use super::load::{import_error, load, memory_limit};
use super::morphs::MorphTarget;
use super::skin::Skin;
use super::visibility::NodeTargets;
use super::{animation, geometry, materials, nodes};
use crate::handlers::model::document::{Mesh, Model, SizeBudget};
use crate::handlers::model::options::Options;
use crate::import::{CookContext, ImportError};

pub(in crate::handlers::model) fn read(context: &mut CookContext<'_>) -> Result<Model, ImportError> {
    let scene = load(context.source())?;
    let mut budget = SizeBudget::for_source(context.source());
    let mut model = Model::default();
    // Nodes and materials keep the numbers that ufbx gives them.
    materials::read(&scene, context.path(), &mut model);
    let targets = nodes::read(&scene, &mut model)?;
    let max_bones = Options::from(context.settings()).max_bones_per_vertex;
    for mesh in scene.meshes.iter().filter(|mesh| geometry::is_drawn(mesh)) {
        context.check_cancelled()?;
        add_mesh(mesh, max_bones, &targets, &mut model, &mut budget)?;
    }
    for surface in &scene.nurbs_surfaces {
        context.check_cancelled()?;
        add_nurbs_surface(surface, &targets, &mut model, &mut budget)?;
    }
    for stack in &scene.anim_stacks {
        context.check_cancelled()?;
        animation::read(&scene, stack, &targets, &mut model, &mut budget)?;
    }
    nodes::link_lod_groups(&scene, &mut model);
    model.push("scenes", json!({ "nodes": [index_of(&scene.root_node)] }));
    model.json["scene"] = 0.into();
    Ok(model)
}

/// A mesh goes by the name of the first node that shows it.
fn mesh_name(geometry: &ufbx::Element) -> &str {
    let first_node = geometry.instances.first().map(|node| match &node.parent {
        Some(parent) if node.is_geometry_transform_helper => parent,
        _ => node,
    });
    &first_node.map_or(geometry, |node| &node.element).name
}

/// In FBX a node chooses the materials, and in glTF a mesh does. So nodes that choose differently get copies.
fn add_mesh(
    mesh: &ufbx::Mesh,
    max_bones: usize,
    targets: &[NodeTargets],
    model: &mut Model,
    budget: &mut SizeBudget,
) -> Result<(), ImportError> {
    let mut json = json!({ "name": mesh_name(&mesh.element) });
    let morphs = MorphTarget::all_of(mesh);
    if !morphs.is_empty() {
        json["weights"] = morphs.iter().map(|morph| morph.weight(morph.channel.weight)).collect();
        json["extras"]["targetNames"] = morphs.iter().map(MorphTarget::name).collect();
    }
    let skin = Skin::of(mesh, max_bones)?;

    let mut copies: FxHashMap<Vec<usize>, usize> = FxHashMap::default();
    let unplaced = mesh.element.instances.is_empty().then_some(None);
    for node in mesh.element.instances.iter().map(Some).chain(unplaced) {
        let materials = node.map(|node| &node.materials).filter(|chosen| !chosen.is_empty()).unwrap_or(&mesh.materials);
        let materials: Vec<usize> = materials.iter().map(|material| material.element.typed_id as usize).collect();
        if !copies.contains_key(&materials) {
            let primitives = geometry::primitives(mesh, &materials, skin.as_ref(), model, budget)?;
            // The scan lists only meshes that have triangles.
            let is_sub_asset = copies.is_empty() && mesh.num_triangles > 0;
            model.meshes.push(Mesh { json: json.clone(), primitives, is_sub_asset });
            copies.insert(materials.clone(), model.meshes.len() - 1);
        }
        let Some(index) = node.map(|node| targets[index_of(node)].content) else { continue };
        model.json["nodes"][index]["mesh"] = copies[&materials].into();
        if let Some(skin) = &skin {
            model.json["nodes"][index]["skin"] = skin.add_to(model, index, budget)?.into();
        }
    }
    Ok(())
}

/// Cuts a surface into triangles. One that is part of a trimmed surface is on no node, and is left out.
fn add_nurbs_surface(
    surface: &ufbx::NurbsSurface,
    targets: &[NodeTargets],
    model: &mut Model,
    budget: &mut SizeBudget,
) -> Result<(), ImportError> {
    /// The most steps along each span, whatever the file asks for.
    const MAX_STEPS: u32 = 16;
    let is_valid = surface.basis_u.valid && surface.basis_v.valid && !surface.control_points.is_empty();
    if surface.element.instances.is_empty() || !is_valid {
        return Ok(());
    }
    let input_size = size_of_val(&*surface.control_points);
    let options = ufbx::TessellateSurfaceOpts {
        temp_allocator: memory_limit(input_size),
        result_allocator: memory_limit(input_size),
        span_subdivision_u: surface.span_subdivision_u.min(MAX_STEPS) as usize,
        span_subdivision_v: surface.span_subdivision_v.min(MAX_STEPS) as usize,
        ..Default::default()
    };
    let mesh = surface.tessellate(options).map_err(import_error)?;
    let materials: Vec<usize> = surface.material.iter().map(|material| material.element.typed_id as usize).collect();
    let primitives = geometry::primitives(&mesh, &materials, None, model, budget)?;
    model.meshes.push(Mesh { json: json!({ "name": mesh_name(&surface.element) }), primitives, is_sub_asset: false });
    for node in &surface.element.instances {
        model.json["nodes"][targets[index_of(node)].content]["mesh"] = (model.meshes.len() - 1).into();
    }
    Ok(())
}
