//! A project that assetdb manages itself: it writes the sidecars, cooks the assets and makes edits.

mod hidden;

use std::io;
use std::sync::Arc;

use super::engine::{Engine, ListedEntry, Remedies};
use crate::config::Config;
use crate::import::Handler;
use crate::model::listing::CONFIG_FILE;
use crate::model::{AssetPath, IdFormat, ProjectKind, SidecarFormat};
use crate::sidecar;
use crate::tree::{Files, FolderRule, TreeRules};

pub(super) struct Native {
    /// The engines whose projects must get no sidecars, even inside this one.
    pub foreign: &'static [&'static dyn Engine],
}

impl TreeRules for Native {
    fn sidecar_formats(&self) -> &'static [SidecarFormat] {
        // A `.meta` here may also be Unity's, or no sidecar at all: its content says.
        &[SidecarFormat::Yaml, SidecarFormat::Json]
    }

    fn is_hidden(&self, name: &str, is_folder: bool) -> bool {
        hidden::is_hidden(name, is_folder)
    }

    fn judge_folder(&self, has: &dyn Fn(&str) -> bool) -> FolderRule {
        match self.foreign.iter().find(|engine| engine.is_project_root(has)) {
            Some(engine) => FolderRule::OtherProject(engine.kind().as_str()),
            // A file that appears in there would make this a Unity project, and leave this folder's stamp as it is.
            None if has("ProjectSettings") => FolderRule::WalkEachTime,
            None => FolderRule::Walk,
        }
    }
}

impl Engine for Native {
    fn kind(&self) -> ProjectKind {
        ProjectKind::Native
    }

    fn name(&self) -> &'static str {
        "assetdb"
    }

    fn is_project_root(&self, has: &dyn Fn(&str) -> bool) -> bool {
        has(CONFIG_FILE) || has(&format!("{}/{}", self.library_folder(), crate::catalog::FILE))
    }

    fn library_folder(&self) -> &'static str {
        "Library"
    }

    fn source_directories(&self, config: &Config) -> Vec<String> {
        config.source_directories.clone()
    }

    fn is_asset(&self, entry: &ListedEntry, files: &dyn Files) -> io::Result<bool> {
        Ok(!entry.is_folder && !is_sidecar_file(entry.path, files)?)
    }

    fn id_format(&self) -> IdFormat {
        IdFormat::Uuid
    }

    fn handlers(&self) -> Vec<Arc<dyn Handler>> {
        crate::handlers::native()
    }

    fn writes_sidecars(&self) -> bool {
        true
    }

    fn cooks(&self) -> bool {
        true
    }

    fn is_editable(&self) -> bool {
        true
    }

    fn loads_by_bare_name(&self) -> bool {
        true
    }

    fn is_game_data(&self, _extension: &str) -> bool {
        true
    }

    fn missing_sidecar_message(&self, _path: &AssetPath) -> Option<&'static str> {
        Some(
            "it has no sidecar, and no GUID is minted from a Git LFS pointer\nRun `git lfs pull`, then `assetdb sync`.",
        )
    }

    fn no_roots_message(&self) -> (&'static str, &'static str) {
        (CONFIG_FILE, "there are no roots, so nothing can be called unused")
    }

    fn remedies(&self) -> Remedies {
        Remedies {
            damaged_sidecar: "Correct it, restore it from version control, or run `assetdb fix`.",
            orphan_sidecar: "It is kept, so the file gets its GUID back if it returns. If the file was moved, move this after it, over any sidecar that it has been given. Delete it only if the file is gone for good.",
            duplicate_guid: "Nothing is rewritten. `assetdb fix` gives the copy a new one.",
        }
    }
}

/// Whether `path` is a `.meta` file that holds a sidecar. Other programs use that extension too.
pub(crate) fn is_sidecar_file(path: &AssetPath, files: &dyn Files) -> io::Result<bool> {
    if !path.as_str().ends_with(SidecarFormat::Json.suffix()) {
        return Ok(false);
    }
    match files.read(path.as_str(), SidecarFormat::MAX_SIZE) {
        Ok(bytes) => Ok(sidecar::sniff_meta(&bytes).is_some()),
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Ok(false),
        Err(error) => Err(error),
    }
}
