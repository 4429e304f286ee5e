//! What planning any edit needs: a snapshot, and a look at the files that are not in the catalog.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use crate::catalog::Reader;
use crate::engines::is_sidecar_file;
use crate::model::listing::child;
use crate::model::{AssetPath, Error, Result, SidecarFormat};
use crate::snapshot::Snapshot;
use crate::tree::Files;
use crate::workspace::Setup;

pub(super) struct Planner<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub catalog: &'a Reader<'a>,
    pub files: &'a dyn Files,
    pub setup: Arc<Setup>,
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
        Ok(Self { snapshot, catalog: snapshot.catalog, files: &*snapshot.files, setup: snapshot.setup()? })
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
        if path.as_str().ends_with(SidecarFormat::Yaml.suffix()) {
            return self.exists(path);
        }
        is_sidecar_file(path, self.files).unwrap_or(false)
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
