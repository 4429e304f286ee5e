//! What Godot uses because of where it lies or what it is called, with no reference to it.

use crate::catalog::analysis::Node;
use crate::catalog::{ProjectGraph, Reader};
use crate::engines::engine::textures_named_like;
use crate::model::record::Record;
use crate::model::{AssetId, AssetPath, AssetType, Reason, Result};

/// The files that Godot reads without being told to.
const SETTINGS_FILES: [&str; 4] = ["project.godot", "override.cfg", "export_presets.cfg", "default_bus_layout.tres"];
/// Formats that a Godot game may load, beyond those whose type says so.
const DATA_FORMATS: [&str; 16] = [
    "tres",
    "res",
    "theme",
    "stylebox",
    "shape",
    "translation",
    "lmbake",
    "occ",
    "ogv",
    "json",
    "csv",
    "tsv",
    "xml",
    "po",
    "mo",
    "bin",
];

/// The main scene and the autoloads are reached through the settings that list them.
pub(super) fn is_root(path: &AssetPath) -> bool {
    SETTINGS_FILES.contains(&path.as_str()) || path.as_str().ends_with(".gdextension")
}

pub(super) fn reason(node: &Node, is_own: bool) -> Option<Reason> {
    if node.path.is_under("addons") && !is_own {
        return Some(Reason::Package);
    }
    // The whole repository is catalogued, build files and manuals included.
    let extension = node.path.extension();
    let is_resource = matches!(extension.as_str(), "tres" | "res");
    let is_loadable = is_resource || DATA_FORMATS.contains(&extension.as_str()) && !node.path.folder().is_empty();
    (matches!(node.asset_type, AssetType::Other | AssetType::Data) && !is_loadable).then_some(Reason::Tooling)
}

pub(super) fn found_by_importer(catalog: &Reader, graph: &ProjectGraph, model: &Record) -> Result<Vec<AssetId>> {
    let mut found = textures_named_like(catalog, graph, model)?;
    // Godot extracts embedded images to `model_image.png`.
    let stem = model.path.as_str().rsplit_once('.').map_or("", |(stem, _)| stem);
    let extracted =
        graph.starting_with(&format!("{stem}_")).iter().filter(|node| node.asset_type == AssetType::Texture);
    found.extend(extracted.map(|node| node.id));
    Ok(found)
}
