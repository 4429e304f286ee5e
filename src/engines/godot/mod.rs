//! Godot: text and binary resources, sidecars, project settings and scripts.

mod audit;
mod binary;
mod compressed;
mod conventions;
mod edits;
mod exports;
mod handler;
mod importer;
mod paths;
mod project;
mod script;
mod settings;
mod sites;
mod text;

use std::path::Path;
use std::sync::Arc;

pub(super) use settings::{read_import, read_uid};

use self::project::{PROJECT_FILE, Project};
use super::edits::EditRules;
use super::engine::{Engine, Fault, IsOwn, NamedSite};
use crate::catalog::{ProjectGraph, Reader};
use crate::config::Config;
use crate::import::Handler;
use crate::model::record::Record;
use crate::model::{
    AssetId, AssetPath, Guid, IdFormat, MissingReference, ProjectKind, Reason, Result, Scan, SidecarFormat,
};
use crate::tree::{Files, FolderRule, TreeRules};

/// The formats that the editor gives an `.import` file.
const IMPORTED: [&str; 20] = [
    "png", "jpg", "jpeg", "webp", "svg", "tga", "bmp", "exr", "hdr", "wav", "ogg", "mp3", "glb", "gltf", "fbx", "dae",
    "ttf", "otf", "woff", "woff2",
];

/// The types that a search may name even if no asset has them.
const COMMON_TYPES: [&str; 10] = [
    "Animation",
    "AudioStreamMP3",
    "AudioStreamOggVorbis",
    "AudioStreamWAV",
    "CompressedTexture2D",
    "FontFile",
    "ShaderMaterial",
    "StandardMaterial3D",
    "Theme",
    "TileSet",
];

pub(super) struct Godot;

impl TreeRules for Godot {
    fn sidecar_formats(&self) -> &'static [SidecarFormat] {
        &[SidecarFormat::GodotImport, SidecarFormat::GodotUid]
    }

    fn is_hidden(&self, name: &str, is_folder: bool) -> bool {
        // Godot saves a scene to `*.tmp` first, and on Windows often leaves that behind.
        name.starts_with('.') || !is_folder && (name.ends_with(".tmp") || name.ends_with(".TMP"))
    }

    fn judge_folder(&self, has: &dyn Fn(&str) -> bool) -> FolderRule {
        if has(".gdignore") || has(PROJECT_FILE) { FolderRule::Skip } else { FolderRule::Walk }
    }
}

impl Engine for Godot {
    fn kind(&self) -> ProjectKind {
        ProjectKind::Godot
    }

    fn name(&self) -> &'static str {
        "Godot"
    }

    fn is_project_root(&self, has: &dyn Fn(&str) -> bool) -> bool {
        has(PROJECT_FILE)
    }

    fn library_folder(&self) -> &'static str {
        ".godot/assetdb"
    }

    fn source_directories(&self, _config: &Config) -> Vec<String> {
        vec![String::new()]
    }

    fn id_format(&self) -> IdFormat {
        IdFormat::Uid
    }

    fn handlers(&self) -> Vec<Arc<dyn Handler>> {
        vec![Arc::new(handler::GodotHandler)]
    }

    fn add_parts(&self, asset: &Record, scan: &mut Scan) {
        let Some(import) = &asset.sidecar else { return };
        let import = crate::model::text::decode_lines(&import.bytes);
        // Each output of one source has the same alias.
        scan.aliases.extend(settings::generated_files(&import).into_iter().find_map(paths::generated_alias));
        let class =
            settings::entries(&import).into_iter().find(|entry| (entry.section, entry.key) == ("remap", "type"));
        scan.aliases.extend(class.map(|entry| Guid::of_engine_type(entry.value)));
    }

    fn is_build_setting(&self, path: &AssetPath) -> bool {
        *path == "export_presets.cfg"
    }

    fn loads_skipped_files(&self) -> bool {
        true
    }

    fn sidecar_format_for(&self, path: &AssetPath) -> SidecarFormat {
        if conventions::has_uid_file(path) { SidecarFormat::GodotUid } else { SidecarFormat::GodotImport }
    }

    fn has_ids(&self, files: &dyn Files) -> bool {
        !Project::read(files).is_godot_3()
    }

    fn edit_rules(&self) -> Option<&dyn EditRules> {
        Some(self)
    }

    fn roots(&self, _catalog: &Reader, files: &dyn Files, listed: &[(AssetId, AssetPath)]) -> Result<Vec<AssetId>> {
        Ok(conventions::roots(files, listed))
    }

    fn used_by_convention(&self, graph: &ProjectGraph, files: &dyn Files, is_own: IsOwn) -> Vec<(AssetId, Reason)> {
        conventions::used_by_convention(graph, files, is_own)
    }

    fn audit(&self, catalog: &Reader, files: &dyn Files) -> Result<Vec<Fault>> {
        audit::audit(catalog, files)
    }

    fn found_by_importer(&self, catalog: &Reader, graph: &ProjectGraph, model: &Record) -> Result<Vec<AssetId>> {
        conventions::found_by_importer(catalog, graph, model)
    }

    fn classify_missing(
        &self,
        _catalog: &Reader,
        files: &dyn Files,
        _root: &Path,
        missing: &mut Vec<MissingReference>,
    ) -> Result<()> {
        missing.retain(|reference| !conventions::is_template(&reference.from));
        // A submodule that is not checked out is an empty folder.
        let is_absent = |add_on: &str| {
            let names = files.folder(&format!("addons/{add_on}")).and_then(|folder| folder.names());
            names.unwrap_or_default().is_empty()
        };
        for reference in missing.iter_mut().filter(|reference| reference.was.is_none()) {
            let add_on = reference.written.strip_prefix("res://addons/").and_then(|rest| rest.split_once('/'));
            reference.external = add_on.is_some_and(|(name, _)| is_absent(name));
        }
        Ok(())
    }

    fn import_settings(&self, sidecar: &str) -> Vec<(String, String)> {
        importer::import_settings(sidecar)
    }

    fn common_types(&self) -> &'static [&'static str] {
        &COMMON_TYPES
    }

    fn name_sites(
        &self,
        _catalog: &Reader,
        _files: &dyn Files,
        text: &str,
        offsets: &[usize],
    ) -> Result<Vec<NamedSite>> {
        Ok(sites::name_sites(text, offsets))
    }

    fn shipped_roots(
        &self,
        _catalog: &Reader,
        _files: &dyn Files,
        graph: &ProjectGraph,
        roots: Vec<AssetId>,
    ) -> Result<Vec<AssetId>> {
        let mut shipped = Vec::new();
        for id in roots {
            if [PROJECT_FILE, exports::PRESETS_FILE].contains(&graph.node(id).path.as_str()) {
                shipped.extend(graph.deps(id));
            } else {
                shipped.push(id);
            }
        }
        Ok(shipped)
    }

    fn missing_sidecar_message(&self, path: &AssetPath) -> Option<&'static str> {
        IMPORTED.contains(&path.extension().as_str()).then_some(
            "it has no .import file, so each checkout will give it a different id\nOpen the project in Godot, and commit the .import.",
        )
    }

    fn no_roots_message(&self) -> (&'static str, &'static str) {
        (PROJECT_FILE, "there is no main scene, so nearly everything looks unused")
    }
}

/// Feeds the readers that no handler calls.
#[cfg(fuzzing)]
pub(crate) fn fuzz_nodes(bytes: &[u8]) {
    let text = crate::model::text::decode_lines(bytes);
    importer::import_settings(&text);
    let offsets: Vec<_> = text.match_indices("://").map(|(offset, _)| offset).collect();
    assert!(sites::name_sites(&text, &offsets).iter().all(|site| text.is_char_boundary(site.offset)));
}
