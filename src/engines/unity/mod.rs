//! Unity. Its YAML is not valid YAML, so everything here scans rather than parses.

mod assembly;
mod audit;
mod binary;
mod build;
mod conventions;
mod edits;
mod handler;
mod hidden;
mod hierarchy;
mod importer;
mod keys;
mod meta;
mod missing;
mod objects;
mod packages;
mod pointers;
mod shader;
mod sites;
mod sprites;
mod text;
mod types;
mod ui;

use std::io;
use std::path::Path;
use std::sync::Arc;

pub(super) use meta::read_meta;

use self::sprites::Sprites;
use super::edits::EditRules;
use super::engine::{Bundle, Engine, Fault, IsOwn, ListedEntry, NamedSite, assets_with_alias};
use crate::catalog::analysis::Node;
use crate::catalog::{ProjectGraph, Reader};
use crate::config::Config;
use crate::import::Handler;
use crate::model::record::Record;
use crate::model::{
    AssetId, AssetPath, AssetType, Guid, IdFormat, LookupKey, MissingReference, ProjectKind, Reason, Result, Scan,
    SidecarFormat,
};
use crate::tree::{Files, TreeRules};

/// The ends of the names of folders that Unity takes for one file, so that their contents have no `.meta`.
const BUNDLES: [&str; 6] = [".bundle", ".framework", ".xcframework", ".plugin", ".androidlib", ".androidpack"];

#[derive(PartialEq, Eq)]
pub(super) enum Unity {
    Project,
    /// A folder that is only a package, with no project around it.
    Package,
}

impl Unity {
    /// Whether Unity gives the file at `path` a `.meta`.
    fn imports(&self, path: &AssetPath) -> bool {
        *self == Self::Package || path.is_under("Assets")
    }
}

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
        match self {
            Self::Project => has("ProjectSettings/ProjectVersion.txt") || has("ProjectSettings/ProjectSettings.asset"),
            // A native project may have been made in the same folder.
            Self::Package => {
                has("package.json.meta") && has(packages::DESCRIPTION) && !has("Assets") && !has("Library")
            }
        }
    }

    fn library_folder(&self) -> &'static str {
        match self {
            Self::Project => "Library/AssetDB",
            // Unity imports all of a package, but for hidden names.
            Self::Package => ".assetdb",
        }
    }

    fn source_directories(&self, _config: &Config) -> Vec<String> {
        match self {
            Self::Project => ["Assets", "Packages", "ProjectSettings"].map(str::to_owned).into(),
            Self::Package => vec![String::new()],
        }
    }

    fn is_optional_directory(&self, directory: &str) -> bool {
        matches!(directory, "Packages" | "ProjectSettings")
    }

    fn is_asset(&self, entry: &ListedEntry, _files: &dyn Files) -> io::Result<bool> {
        let path = entry.path;
        let is_settings = !entry.is_folder && (path.is_under("ProjectSettings") || path.folder() == "Packages");
        Ok(entry.has_sidecar || self.imports(path) || is_settings)
    }

    fn id_format(&self) -> IdFormat {
        IdFormat::Hex
    }

    fn handlers(&self) -> Vec<Arc<dyn Handler>> {
        vec![Arc::new(handler::UnityHandler)]
    }

    fn add_parts(&self, asset: &Record, scan: &mut Scan) {
        scan.aliases.extend(shader::graph_name(&asset.path, scan));
        let Some(meta) = asset.sidecar.as_ref().filter(|_| asset.asset_type == AssetType::Texture) else { return };
        if let Some(sprites) = Sprites::read(&crate::model::text::decode_lines(&meta.bytes)) {
            sprites.names.iter().for_each(|name| scan.add_sub_asset("sprite", name));
            if !sprites.is_empty() {
                scan.aliases.push(Guid::of_engine_type("Sprite"));
            }
        }
    }

    fn add_mapped_paths(&self, catalog: &Reader, paths: &mut Vec<String>, waits: &mut Vec<LookupKey>) -> Result<()> {
        packages::add_mapped_paths(catalog, paths, waits)
    }

    fn edit_rules(&self) -> Option<&dyn EditRules> {
        Some(self)
    }

    fn roots(&self, catalog: &Reader, _files: &dyn Files, listed: &[(AssetId, AssetPath)]) -> Result<Vec<AssetId>> {
        conventions::roots(catalog, listed)
    }

    fn owners(&self, catalog: &Reader) -> Result<Vec<AssetId>> {
        assets_with_alias(catalog, text::addressables_alias())
    }

    fn used_by_convention(&self, graph: &ProjectGraph, files: &dyn Files, is_own: IsOwn) -> Vec<(AssetId, Reason)> {
        match self {
            Self::Project => conventions::used_by_convention(graph, files, is_own),
            // The projects that install it may use any of it.
            Self::Package => graph.files().map(|node| (node.id, Reason::Package)).collect(),
        }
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
        missing::classify(catalog, files, root, *self == Self::Package, missing)
    }

    fn skips_missing_in(&self, file: &str) -> bool {
        // Code that did need the assembly fails to compile, which nobody overlooks.
        file.ends_with(".asmdef")
    }

    fn audit(&self, catalog: &Reader, files: &dyn Files) -> Result<Vec<Fault>> {
        audit::audit(catalog, files)
    }

    fn package_manifests(&self) -> &'static [&'static str] {
        &missing::MANIFESTS
    }

    fn import_settings(&self, sidecar: &str) -> Vec<(String, String)> {
        importer::import_settings(sidecar)
    }

    fn common_types(&self) -> &'static [&'static str] {
        &types::COMMON
    }

    fn base_of_variant(&self, text: &str) -> Option<Guid> {
        hierarchy::Hierarchy::read(text).base()
    }

    fn name_sites(&self, catalog: &Reader, files: &dyn Files, text: &str, offsets: &[usize]) -> Result<Vec<NamedSite>> {
        sites::name_sites(catalog, files, text, offsets)
    }

    fn shipped_roots(
        &self,
        catalog: &Reader,
        files: &dyn Files,
        graph: &ProjectGraph,
        roots: Vec<AssetId>,
    ) -> Result<Vec<AssetId>> {
        build::shipped_roots(catalog, files, graph, roots)
    }

    fn bundles(&self, catalog: &Reader, files: &dyn Files, graph: &ProjectGraph) -> Result<Vec<Bundle>> {
        build::bundles(catalog, files, graph)
    }

    fn missing_sidecar_message(&self, path: &AssetPath) -> Option<&'static str> {
        let is_in_bundle = path.folder().split('/').any(|name| BUNDLES.iter().any(|end| name.ends_with(end)));
        (self.imports(path) && !is_in_bundle).then_some(
            "it has no .meta file, so each checkout will give it a different GUID\nOpen the project in Unity, and commit the .meta.",
        )
    }

    fn no_roots_message(&self) -> (&'static str, &'static str) {
        match self {
            Self::Project => (
                "ProjectSettings/EditorBuildSettings.asset",
                "no scene is in the build, so nearly everything looks unused",
            ),
            Self::Package => (packages::DESCRIPTION, "a package has no build scenes, so nothing can be called unused"),
        }
    }
}

/// Feeds the readers that no handler calls.
#[cfg(fuzzing)]
pub(crate) fn fuzz_objects(mut bytes: &[u8]) {
    let text = crate::model::text::decode_lines(bytes);
    Sprites::read(&text);
    importer::import_settings(&text);
    hierarchy::Hierarchy::read(&text).base();
    objects::read_objects(&mut bytes).expect("memory can be read");
}
