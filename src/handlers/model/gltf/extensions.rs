//! Sorts a glTF's extensions: those that the cook knows, those that cannot survive it, and the unknown.

use std::collections::HashSet;

use serde_json::Value;

use crate::handlers::model::json;
use crate::import::ImportError;

const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MANIFOLD: &str = "EXT_mesh_manifold";

/// These describe how the source lays out its geometry, which the cook does anew.
const INVALIDATED: [&str; 3] = [DRACO, MANIFOLD, "EXT_mesh_primitive_restart"];

/// The reader undoes these.
const DECODED: [&str; 3] = ["KHR_mesh_quantization", "EXT_meshopt_compression", "KHR_meshopt_compression"];

/// These address objects by JSON pointer, meshes among them.
const WITH_POINTERS: [&str; 2] = ["KHR_animation_pointer", "KHR_interactivity"];

/// The starts of the names of extensions that number no vertex, and no accessor that the reader does not follow.
const PASSED_THROUGH: [&str; 12] = [
    "KHR_materials_",
    "KHR_texture_",
    "KHR_node_",
    "KHR_lights_punctual",
    "KHR_xmp",
    "EXT_texture_",
    "EXT_lights_image_based",
    "EXT_mesh_gpu_instancing",
    "MSFT_lod",
    "MSFT_packing_",
    "MSFT_texture_dds",
    "ADOBE_materials_",
];

pub(super) fn is_unknown(name: &str) -> bool {
    let is_listed = INVALIDATED.contains(&name) || DECODED.contains(&name) || WITH_POINTERS.contains(&name);
    !is_listed && !PASSED_THROUGH.iter().any(|start| name.starts_with(start))
}

/// The extensions of one object, by name.
pub(super) fn of(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object["extensions"].as_object().into_iter().flatten()
}

pub(super) fn has_unknown(object: &Value) -> bool {
    of(object).any(|(name, _)| is_unknown(name))
}

/// Visits every extension in `value`, at any depth.
pub(super) fn for_each(value: &Value, visit: &mut dyn FnMut(&str, &Value)) {
    json::for_each_member(value, &mut |key, member| {
        if key == "extensions" {
            member.as_object().into_iter().flatten().for_each(|(name, content)| visit(name, content));
        }
    });
}

/// An extension that may refer to meshes or primitives by number, if there is one.
pub(super) fn that_may_number_meshes(root: &Value) -> Option<String> {
    let mut found = None;
    for_each(root, &mut |name, _| {
        if found.is_none() && (is_unknown(name) || WITH_POINTERS.contains(&name)) {
            found = Some(name.to_owned());
        }
    });
    found
}

/// Refuses a file whose geometry cannot be read without an extension that it requires.
pub(super) fn check_required(root: &Value) -> Result<(), ImportError> {
    let mut unreadable = HashSet::new();
    for list in ["buffers", "bufferViews", "accessors"] {
        for_each(&root[list], &mut |name, _| {
            if is_unknown(name) {
                unreadable.insert(name.to_owned());
            }
        });
    }
    for_each(&root["meshes"], &mut |name, content| {
        // Raw bytes on a mesh are its geometry, compressed.
        if INVALIDATED.contains(&name) || (is_unknown(name) && json::has_member(content, "bufferView")) {
            unreadable.insert(name.to_owned());
        }
    });
    let mut required = json::items(&root["extensionsRequired"]).iter().filter_map(Value::as_str);
    match required.find(|name| unreadable.contains(*name)) {
        Some(DRACO) => Err(ImportError::unsupported(format!(
            "its meshes are compressed with Draco ({DRACO}), which cannot be read\nExport it without Draco compression."
        ))),
        Some(name) => Err(ImportError::unsupported(format!(
            "it requires the extension {name}, which cannot be cooked\nExport it without that extension."
        ))),
        None => Ok(()),
    }
}

/// Removes the extensions that would be wrong after a cook.
pub(super) fn remove_invalidated(root: &mut Value) {
    // An extension may be only declared, and be on no object. The writer declares the rest.
    if let Some(Value::Array(used)) = root.get_mut("extensionsUsed") {
        used.retain(|name| name.as_str().is_some_and(|name| !INVALIDATED.contains(&name) && !DECODED.contains(&name)));
    }
    for mesh in root.get_mut("meshes").into_iter().flat_map(json::items_mut) {
        remove_from(mesh);
        mesh.get_mut("primitives").into_iter().flat_map(json::items_mut).for_each(remove_from);
    }
}

fn remove_from(object: &mut Value) {
    if let Some(Value::Object(extensions)) = object.get_mut("extensions") {
        extensions.retain(|name, _| !INVALIDATED.contains(&name.as_str()));
        if extensions.is_empty() {
            json::remove(object, "extensions");
        }
    }
}
