//! Which glTF extensions can pass through a cook.

use std::collections::HashSet;

use serde_json::Value;

use crate::handlers::model::json;
use crate::import::ImportError;

const DRACO: &str = "KHR_draco_mesh_compression";

/// These describe the source's vertices or buffers, which the cook lays out anew.
const INVALIDATED: [&str; 7] = [
    DRACO,
    "KHR_gaussian_splatting",
    "CESIUM_primitive_outline",
    "EXT_mesh_manifold",
    "EXT_mesh_features",
    "EXT_instance_features",
    "EXT_structural_metadata",
];

/// Removes the extensions that would be wrong after a cook, and refuses a file that requires one.
pub(super) fn remove_stale(root: &mut Value) -> Result<(), ImportError> {
    let mut removed = HashSet::new();
    remove_within(root, &mut removed);
    match json::items(&root["extensionsRequired"]).iter().filter_map(Value::as_str).find(|name| removed.contains(*name))
    {
        Some(DRACO) => Err(ImportError::unsupported(format!(
            "its meshes are compressed with Draco ({DRACO}), which cannot be read\nExport it without Draco compression."
        ))),
        Some(name) => Err(ImportError::unsupported(format!(
            "it requires the extension {name}, which cannot be cooked\nExport it without that extension."
        ))),
        None => Ok(()),
    }
}

fn remove_within(value: &mut Value, removed: &mut HashSet<String>) {
    if let Some(Value::Object(extensions)) = value.get_mut("extensions") {
        extensions.retain(|name, content| {
            let holds_data = || json::has_member(content, "bufferView");
            let is_stale = INVALIDATED.contains(&&**name) || holds_data();
            if is_stale {
                removed.insert(name.clone());
            }
            !is_stale
        });
        if extensions.is_empty() {
            json::remove(value, "extensions");
        }
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| remove_within(item, removed)),
        Value::Object(members) => {
            members
                .iter_mut()
                .filter(|(key, _)| *key != "extras")
                .for_each(|(_, member)| remove_within(member, removed));
        }
        _ => {}
    }
}
