//! What planning any edit needs: a snapshot, and a look at the files that are not in the catalog.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use crate::catalog::Reader;
use crate::engines::{EditRules, is_sidecar_file};
use crate::model::listing::child;
use crate::model::{AssetPath, Error, Fingerprint, Guid, IdFormat, Result, SidecarFormat};
use crate::reconcile;
use crate::snapshot::Snapshot;
use crate::tree::Files;
use crate::workspace::Setup;

pub(super) struct Planner<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub catalog: &'a Reader<'a>,
    pub files: &'a dyn Files,
    pub setup: Arc<Setup>,
    /// Set in a project that an engine's editor manages.
    pub rules: Option<&'static dyn EditRules>,
}

/// Everything below a folder, catalogued or not, by path. Links are not followed.
#[derive(Default)]
pub(super) struct Contents {
    /// Starting with the folder itself.
    pub folders: Vec<AssetPath>,
    pub files: Vec<AssetPath>,
    /// Links, special files, and names that are not Unicode.
    pub others: Vec<String>,
}

impl<'a> Planner<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Result<Self> {
        let rules = snapshot.engine.edit_rules();
        Ok(Self { snapshot, catalog: snapshot.catalog, files: &*snapshot.files, setup: snapshot.setup()?, rules })
    }

    /// `guid` as the engine writes it.
    pub fn spell(&self, guid: Guid) -> String {
        guid.spelled(self.snapshot.engine.id_format())
    }

    /// As much of a new GUID as the engine's ids can hold.
    pub fn fitted(&self, guid: Guid) -> Guid {
        match self.snapshot.engine.id_format() {
            IdFormat::Uid => Guid::from_godot(u128::from_be_bytes(*guid.as_bytes()) as u64),
            _ => guid,
        }
    }

    /// A GUID that nothing has or `is_taken`, minted as a sync mints, so that teammates who make the same edit agree.
    pub fn mint(&self, path: &AssetPath, content: Fingerprint, is_taken: &dyn Fn(Guid) -> bool) -> Result<Guid> {
        let (config, catalog) = (&self.setup.config, self.catalog);
        for guid in reconcile::candidates(config.mint, config.namespace, path, content).map(|guid| self.fitted(guid)) {
            let was_elsewhere = catalog.tombstone(guid)?.is_some_and(|(old, _)| old.path != *path);
            let is_held = catalog.id_with(guid)?.is_some() || catalog.orphan_with(guid)?.is_some();
            if !was_elsewhere && !is_held && !is_taken(guid) {
                return Ok(guid);
            }
        }
        Ok(self.fitted(Guid::random()))
    }

    /// The file that the engine's editor makes the one at `path` from.
    pub fn source_of(&self, path: &str) -> Option<String> {
        self.rules?.source_of(path)
    }

    /// Whether the name alone makes a file a sidecar. Other programs write `.meta` files too.
    pub fn has_sidecar_name(&self, path: &AssetPath) -> bool {
        let mut formats = self.setup.layout.sidecars().iter();
        formats.any(|&format| format != SidecarFormat::Json && path.as_str().ends_with(format.suffix()))
    }

    /// Refuses a path at which the engine looks for its own files.
    pub fn require_unreserved(&self, path: &AssetPath) -> Result<()> {
        if self.rules.is_some_and(|rules| rules.is_reserved(path)) {
            let engine = self.snapshot.engine.name();
            return Err(Error::refused(format!(
                "{path} is a place for {engine}'s own files; change those in {engine}"
            )));
        }
        Ok(())
    }

    pub fn on_disk(&self, path: impl AsRef<str>) -> PathBuf {
        self.snapshot.workspace.on_disk(path)
    }

    /// Whether anything has this name, be it only a broken link.
    pub fn exists(&self, path: impl AsRef<str>) -> bool {
        self.on_disk(path).symlink_metadata().is_ok()
    }

    /// The formats of the sidecars that lie beside `path`, whether or not they can be understood.
    pub fn sidecars_beside(&self, path: &AssetPath) -> Vec<SidecarFormat> {
        let formats = self.setup.layout.sidecars().iter().copied();
        formats.filter(|format| self.is_sidecar(&format.path_for(path))).collect()
    }

    pub fn is_sidecar(&self, path: &AssetPath) -> bool {
        if self.has_sidecar_name(path) {
            return self.exists(path);
        }
        self.rules.is_none() && is_sidecar_file(path, self.files).unwrap_or(false)
    }

    pub fn contents(&self, folder: &AssetPath) -> Result<Contents> {
        let mut contents = Contents::default();
        let mut pending = vec![folder.clone()];
        while let Some(folder) = pending.pop() {
            let failed = || Error::io("list", self.on_disk(&folder));
            for entry in fs::read_dir(self.on_disk(&folder)).map_err(failed())? {
                let entry = entry.map_err(failed())?;
                let name = entry.file_name();
                let file_type = entry.file_type().map_err(failed())?;
                let path = child(folder.as_str(), &name.to_string_lossy());
                match name.to_str() {
                    Some(_) if file_type.is_dir() => pending.push(AssetPath::trusted(path)),
                    Some(_) if file_type.is_file() => contents.files.push(AssetPath::trusted(path)),
                    _ => contents.others.push(path),
                }
            }
            contents.folders.push(folder);
        }
        contents.folders.sort_unstable();
        contents.files.sort_unstable();
        contents.others.sort_unstable();
        Ok(contents)
    }
}
