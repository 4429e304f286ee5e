//! What Godot uses because of where it lies or what it is called, with no reference to it.

use super::exports::{PRESETS_FILE, Presets};
use super::project::{PROJECT_FILE, Project};
use crate::catalog::analysis::Node;
use crate::catalog::{ProjectGraph, Reader};
use crate::engines::engine::{IsOwn, textures_named_like};
use crate::model::record::Record;
use crate::model::{AssetId, AssetPath, AssetType, Reason, Result};
use crate::tree::Files;

/// The files that Godot reads without being told to.
const SETTINGS_FILES: [&str; 3] = [PROJECT_FILE, "override.cfg", PRESETS_FILE];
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
pub(super) fn roots(files: &dyn Files, listed: &[(AssetId, AssetPath)]) -> Vec<AssetId> {
    let (defaults, presets) = (Project::read(files).default_files(), Presets::read(files));
    let is_root = |path: &AssetPath| {
        SETTINGS_FILES.contains(&path.as_str())
            || defaults.contains(&path.as_str())
            || path.as_str().ends_with(".gdextension")
            || presets.include(path)
    };
    listed.iter().filter(|(_, path)| is_root(path)).map(|&(id, _)| id).collect()
}

/// Whether Godot 4.4 and later keep the file's id in a `.uid` file.
pub(super) fn has_uid_file(path: &AssetPath) -> bool {
    matches!(path.extension().as_str(), "gd" | "cs" | "gdshader" | "gdshaderinc" | "gdextension")
}

/// Whether the editor only copies the file, to start a new script from.
pub(super) fn is_template(path: &AssetPath) -> bool {
    path.is_under("script_templates")
}

pub(super) fn used_by_convention(graph: &ProjectGraph, files: &dyn Files, is_own: IsOwn) -> Vec<(AssetId, Reason)> {
    let presets = Presets::read(files);
    graph.files().filter_map(|node| Some((node.id, reason(node, &presets, is_own)?))).collect()
}

fn reason(node: &Node, presets: &Presets, is_own: IsOwn) -> Option<Reason> {
    if node.path.is_under("addons") && !is_own(&node.path) {
        return Some(Reason::Package);
    }
    if presets.exclude(&node.path) {
        return Some(Reason::EditorOnly);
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
