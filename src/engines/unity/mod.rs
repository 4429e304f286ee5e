//! Unity. Its YAML is not valid YAML, so everything here scans rather than parses.

mod assembly;
mod binary;
mod conventions;
mod handler;
mod hidden;
mod meta;
mod missing;
mod packages;
mod pointers;
mod shader;
mod text;
mod ui;

use std::io;
use std::path::Path;
use std::sync::Arc;

pub(super) use meta::read_meta;

use super::engine::IsOwn;
use super::engine::{Engine, ListedEntry};
use crate::catalog::analysis::Node;
use crate::catalog::{ProjectGraph, Reader};
use crate::config::Config;
use crate::import::Handler;
use crate::model::record::Record;
use crate::model::{
    AssetId, AssetPath, AssetType, IdFormat, MissingReference, ProjectKind, Reason, Result, SidecarFormat,
};
use crate::tree::{Files, TreeRules};

/// The ends of the names of folders that Unity takes for one file, so that their contents have no `.meta`.
const BUNDLES: [&str; 6] = [".bundle", ".framework", ".xcframework", ".plugin", ".androidlib", ".androidpack"];

pub(super) struct Unity;

impl TreeRules for Unity {
    fn sidecar_formats(&self) -> &'static [SidecarFormat] {
        &[SidecarFormat::Unity]
    }

    fn is_hidden(&self, name: &str, is_folder: bool) -> bool {
        hidden::is_hidden(name, is_folder)
    }

    fn folders_are_assets(&self) -> bool {
        true
    }
}

impl Engine for Unity {
    fn kind(&self) -> ProjectKind {
        ProjectKind::Unity
    }

    fn name(&self) -> &'static str {
        "Unity"
    }

    fn is_project_root(&self, has: &dyn Fn(&str) -> bool) -> bool {
        has("ProjectSettings/ProjectVersion.txt") || has("ProjectSettings/ProjectSettings.asset")
    }

    fn library_folder(&self) -> &'static str {
        "Library/AssetDB"
    }

    fn source_directories(&self, _config: &Config) -> Vec<String> {
        ["Assets", "Packages", "ProjectSettings"].map(str::to_owned).into()
    }

    fn is_optional_directory(&self, directory: &str) -> bool {
        directory != "Assets"
    }

    fn is_asset(&self, entry: &ListedEntry, _files: &dyn Files) -> io::Result<bool> {
        let path = entry.path;
        let is_settings = !entry.is_folder && (path.is_under("ProjectSettings") || path.folder() == "Packages");
        Ok(entry.has_sidecar || path.is_under("Assets") || is_settings)
    }

    fn id_format(&self) -> IdFormat {
        IdFormat::Hex
    }

    fn handlers(&self) -> Vec<Arc<dyn Handler>> {
        vec![Arc::new(handler::UnityHandler)]
    }

    fn roots(&self, catalog: &Reader, files: &[(AssetId, AssetPath)]) -> Result<Vec<AssetId>> {
        let mut roots = catalog.sidecars_setting("assetBundleName")?;
        roots.extend(files.iter().filter(|(_, path)| conventions::is_root(path)).map(|(id, _)| id));
        Ok(roots)
    }

    fn used_by_convention(&self, graph: &ProjectGraph, files: &dyn Files, is_own: IsOwn) -> Vec<(AssetId, Reason)> {
        conventions::used_by_convention(graph, files, is_own)
    }

    fn found_by_importer(&self, catalog: &Reader, graph: &ProjectGraph, model: &Record) -> Result<Vec<AssetId>> {
        conventions::found_by_importer(catalog, graph, model)
    }

    fn convention_needs(&self, user: &Node, target: &Node) -> bool {
        // An atlas that nothing refers to is still built, but serves only the sprites that are in use.
        !(user.path.extension().starts_with("spriteatlas") && target.asset_type == AssetType::Folder)
    }

    fn classify_missing(
        &self,
        catalog: &Reader,
        files: &dyn Files,
        root: &Path,
        missing: &mut Vec<MissingReference>,
    ) -> Result<()> {
        missing::classify(catalog, files, root, missing)
    }

    fn package_manifests(&self) -> &'static [&'static str] {
        &missing::MANIFESTS
    }

    fn missing_sidecar_message(&self, path: &AssetPath) -> Option<&'static str> {
        let is_in_bundle = path.folder().split('/').any(|name| BUNDLES.iter().any(|end| name.ends_with(end)));
        (path.is_under("Assets") && !is_in_bundle).then_some(
            "it has no .meta file, so each checkout will give it a different GUID\nOpen the project in Unity, and commit the .meta.",
        )
    }

    fn no_roots_message(&self) -> (&'static str, &'static str) {
        ("ProjectSettings/EditorBuildSettings.asset", "no scene is in the build, so nearly everything looks unused")
    }
}
