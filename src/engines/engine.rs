//! The seam between assetdb and an engine. What an engine does not say it can do, it cannot.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::edits::EditRules;
use crate::catalog::analysis::Node;
use crate::catalog::{ProjectGraph, Reader};
use crate::config::Config;
use crate::import::Handler;
use crate::model::record::Record;
use crate::model::{
    AssetId, AssetPath, AssetType, Guid, IdFormat, LookupKey, MissingReference, Problem, ProjectKind, Reason, Result,
    Scan, SidecarFormat,
};
use crate::tree::{Files, TreeRules};

pub(crate) type IsOwn<'a> = &'a dyn Fn(&AssetPath) -> bool;

pub(crate) trait Engine: TreeRules {
    /// The public tag that selects it.
    fn kind(&self) -> ProjectKind;

    /// As messages spell it.
    fn name(&self) -> &'static str;

    // Layout

    /// Whether a folder is the root of one of its projects; `has` says whether a path exists in it.
    fn is_project_root(&self, has: &dyn Fn(&str) -> bool) -> bool;

    /// Where the catalog goes, from the project root: inside a folder that the engine can rebuild.
    fn library_folder(&self) -> &'static str;

    /// The folders to walk, none inside another. The empty one is the project root.
    fn source_directories(&self, config: &Config) -> Vec<String>;

    /// Whether a project may lack this source directory.
    fn is_optional_directory(&self, _directory: &str) -> bool {
        false
    }

    /// Whether a listed file or folder is an asset.
    fn is_asset(&self, entry: &ListedEntry, _files: &dyn Files) -> io::Result<bool> {
        Ok(!entry.is_folder)
    }

    // Formats

    fn id_format(&self) -> IdFormat;

    /// The handlers of its own formats, which outrank the built-in ones.
    fn handlers(&self) -> Vec<Arc<dyn Handler>>;

    /// Adds to `scan` the sub-assets and aliases that follow from the asset's sidecar or its path,
    /// which a handler never sees.
    fn add_parts(&self, _asset: &Record, _scan: &mut Scan) {}

    /// Puts in front of `paths` the project paths that the engine takes them for, and adds to `waits`
    /// the keys of whatever would change that.
    fn add_mapped_paths(&self, _catalog: &Reader, _paths: &mut Vec<String>, _waits: &mut Vec<LookupKey>) -> Result<()> {
        Ok(())
    }

    /// Whether a reference by path works when the file exists but is not catalogued.
    fn loads_skipped_files(&self) -> bool {
        false
    }

    /// The kind of sidecar that the file at `path` should have.
    fn sidecar_format_for(&self, _path: &AssetPath) -> SidecarFormat {
        self.sidecar_formats()[0]
    }

    /// Whether this project's version of the engine keeps ids in sidecars.
    fn has_ids(&self, _files: &dyn Files) -> bool {
        true
    }

    // What assetdb may do

    /// Whether a pass mints GUIDs, and writes sidecars and the registry.
    fn writes_sidecars(&self) -> bool {
        false
    }

    /// Whether assets are cooked, and so have our import settings.
    fn cooks(&self) -> bool {
        false
    }

    /// Whether `mv`, `rm` and the other edits may change the project unasked.
    fn is_editable(&self) -> bool {
        false
    }

    /// How to edit a project that the engine's editor manages. With these, it is edited if it is opened for writing.
    fn edit_rules(&self) -> Option<&dyn EditRules> {
        None
    }

    // What the engine uses

    /// The assets that it loads without a reference. `listed` is every file in the catalog.
    fn roots(&self, _catalog: &Reader, _files: &dyn Files, _listed: &[(AssetId, AssetPath)]) -> Result<Vec<AssetId>> {
        Ok(Vec::new())
    }

    /// The assets that list others, which point back at them without needing what else they list.
    fn owners(&self, _catalog: &Reader) -> Result<Vec<AssetId>> {
        Ok(Vec::new())
    }

    /// The files that it or its tools may use because of where they lie or what they are called.
    /// `is_own` says whether a file belongs to a package that is the team's own.
    fn used_by_convention(&self, _graph: &ProjectGraph, _files: &dyn Files, _is_own: IsOwn) -> Vec<(AssetId, Reason)> {
        Vec::new()
    }

    /// The files that its importer may look up by name, or has written, for `model`.
    fn found_by_importer(&self, _catalog: &Reader, _graph: &ProjectGraph, _model: &Record) -> Result<Vec<AssetId>> {
        Ok(Vec::new())
    }

    /// Whether a file that is used only by convention needs `target`, which it refers to.
    fn convention_needs(&self, _user: &Node, _target: &Node) -> bool {
        true
    }

    /// Whether the game's own code does the loading, so that it may do so by a file's name alone,
    /// and may lie outside the source directories.
    fn loads_by_bare_name(&self) -> bool {
        false
    }

    /// Whether a file only says how the game is built, so that its strings load nothing.
    fn is_build_setting(&self, _path: &AssetPath) -> bool {
        false
    }

    /// Whether a file that is no script holds data which the game's own code reads.
    fn is_game_data(&self, extension: &str) -> bool {
        // The engine's own scenes and resources have been scanned in full.
        ["json", "xml", "yaml", "yml", "toml", "csv", "tsv", "ini", "cfg", "txt", "fnt", "atlas"].contains(&extension)
    }

    /// Drops the references that a package on this machine satisfies, and marks as external those
    /// that an absent one probably does.
    fn classify_missing(
        &self,
        _catalog: &Reader,
        _files: &dyn Files,
        _root: &Path,
        _missing: &mut Vec<MissingReference>,
    ) -> Result<()> {
        Ok(())
    }

    /// Whether the engine skips a reference in this file that leads nowhere, and goes on as if it were not there.
    fn skips_missing_in(&self, _file: &str) -> bool {
        false
    }

    /// The faults that show only when files are compared with each other. It may read the whole
    /// project, so only `check` and `impact` ask.
    fn audit(&self, _catalog: &Reader, _files: &dyn Files) -> Result<Vec<Fault>> {
        Ok(Vec::new())
    }

    /// The files that list the project's packages.
    fn package_manifests(&self) -> &'static [&'static str] {
        &[]
    }

    // What queries ask, only on demand

    /// The name and value of each import setting in one of its own sidecars.
    fn import_settings(&self, _sidecar: &str) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The types that a search may name even if no asset has them.
    fn common_types(&self) -> &'static [&'static str] {
        &[]
    }

    /// The asset that a prefab variant with this text is based on.
    fn base_of_variant(&self, _text: &str) -> Option<Guid> {
        None
    }

    /// What the editor calls the places of the references at `offsets` in `text`, which are in order.
    /// Nothing for a file that is not in one of its own formats.
    fn name_sites(
        &self,
        _catalog: &Reader,
        _files: &dyn Files,
        _text: &str,
        _offsets: &[usize],
    ) -> Result<Vec<NamedSite>> {
        Ok(Vec::new())
    }

    /// Those of `roots` that are built into the game itself, with what a settings file lists in the place of that file.
    fn shipped_roots(
        &self,
        _catalog: &Reader,
        _files: &dyn Files,
        _graph: &ProjectGraph,
        roots: Vec<AssetId>,
    ) -> Result<Vec<AssetId>> {
        Ok(roots)
    }

    /// What it builds apart from the game.
    fn bundles(&self, _catalog: &Reader, _files: &dyn Files, _graph: &ProjectGraph) -> Result<Vec<Bundle>> {
        Ok(Vec::new())
    }

    // Messages

    /// The cause and the remedy for an asset that has no sidecar; `None` if it needs none.
    fn missing_sidecar_message(&self, path: &AssetPath) -> Option<&'static str>;

    /// The file that should name the game's first scene, and what to say if no scene is a root.
    fn no_roots_message(&self) -> (&'static str, &'static str);

    fn remedies(&self) -> Remedies {
        Remedies {
            damaged_sidecar: "Correct it, or restore it from version control.",
            orphan_sidecar: "Restore what it belongs to, or delete it.",
            duplicate_guid: "The engine will give one of them a new id, and may choose the wrong one. `assetdb fix` changes the copy's.",
        }
    }
}

/// A file or folder that a pass has listed.
pub(crate) struct ListedEntry<'a> {
    pub path: &'a AssetPath,
    pub is_folder: bool,
    pub has_sidecar: bool,
}

/// One finding of [`Engine::audit`].
pub(crate) struct Fault {
    /// The asset that has it, in its own file or its sidecar.
    pub asset: AssetPath,
    pub problem: Problem,
    /// If it is a reference that leads nowhere, what that names, such as "object 5 of Mix.mixer".
    pub missing: Option<String>,
}

/// One finding of [`Engine::name_sites`].
pub(crate) struct NamedSite {
    /// The offset that was asked about.
    pub reference: usize,
    /// Where the reference is used, which is elsewhere if the file only declares it at `reference`.
    pub offset: usize,
    pub context: String,
}

/// Assets that are built into a file of their own, with copies of whatever they need that no bundle lists.
pub(crate) struct Bundle {
    pub name: String,
    pub is_addressable: bool,
    /// The files that it lists, each once.
    pub entries: Vec<AssetId>,
}

/// The assets whose scan has `alias`.
pub(super) fn assets_with_alias(catalog: &Reader, alias: Guid) -> Result<Vec<AssetId>> {
    let paths = catalog.paths_with_alias(alias)?;
    paths.iter().filter_map(|path| catalog.id_at(path.as_str()).transpose()).collect()
}

/// What to tell the user to do about each problem of identity.
pub(crate) struct Remedies {
    pub damaged_sidecar: &'static str,
    pub orphan_sidecar: &'static str,
    pub duplicate_guid: &'static str,
}

/// The textures anywhere in the project that are named like one that `model` refers to. An importer
/// searches for a texture that is not where the model says.
pub(super) fn textures_named_like(catalog: &Reader, graph: &ProjectGraph, model: &Record) -> Result<Vec<AssetId>> {
    let mut found = Vec::new();
    for reference in Scan::decode(&model.scan).references() {
        let name = reference.written.rsplit(['/', '\\']).next().unwrap_or_default();
        let paths = catalog.paths_with_stem(name)?;
        let nodes = paths.iter().filter_map(|path| graph.at(path.as_str()));
        found.extend(nodes.filter(|node| node.asset_type == AssetType::Texture).map(|node| node.id));
    }
    Ok(found)
}
