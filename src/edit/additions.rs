//! New files and folders, and making all of them or none.

use std::collections::HashMap;
use std::fs;
use std::io;

use super::patch::Patch;
use super::spelling;
use crate::import::MAX_WHOLE_FILE;
use crate::model::{AssetPath, Error, Fingerprint, Guid, Result};
use crate::tree::write;
use crate::workspace::Workspace;

/// What a new file holds.
pub(super) enum Source {
    Bytes(Vec<u8>),
    File(AssetPath),
    /// The file, with its paths patched and the GUIDs of the originals replaced.
    Relinked(AssetPath, Option<Patch>),
}

/// In the order in which they are made.
#[derive(Default)]
pub(super) struct Additions {
    pub folders: Vec<AssetPath>,
    pub files: Vec<(AssetPath, Source)>,
    /// From each original, and each of its parts, to its copy.
    pub guids: HashMap<Guid, Guid>,
}

impl Additions {
    pub fn make(&self, workspace: &Workspace) -> Result<()> {
        let mut made = 0;
        let outcome = self.make_counting(workspace, &mut made);
        if outcome.is_err() {
            // The first error is the one to tell. What cannot be removed is a harmless extra copy.
            let _ = self.files[..made].iter().rev().try_for_each(|(path, _)| write::remove(&workspace.on_disk(path)));
            for folder in self.folders.iter().rev() {
                let _ = fs::remove_dir(workspace.on_disk(folder));
            }
        }
        outcome
    }

    fn make_counting(&self, workspace: &Workspace, files_made: &mut usize) -> Result<()> {
        for folder in self.folders.iter().map(|folder| workspace.on_disk(folder)) {
            fs::create_dir_all(&folder).map_err(Error::io("make the folder", &folder))?;
        }
        for (path, source) in &self.files {
            self.make_file(workspace, path, source).map_err(Error::io("write", workspace.on_disk(path)))?;
            *files_made += 1;
        }
        Ok(())
    }

    fn make_file(&self, workspace: &Workspace, path: &AssetPath, source: &Source) -> io::Result<()> {
        let target = workspace.on_disk(path);
        match source {
            Source::Bytes(bytes) => write::create(&target, bytes),
            Source::File(from) => write::copy_writable(&workspace.on_disk(from), &target),
            Source::Relinked(from, patch) => {
                let mut bytes = workspace.files().read(from.as_str(), MAX_WHOLE_FILE)?;
                if let Some(patch) = patch {
                    if Fingerprint::of(&bytes) != patch.before {
                        return Err(io::Error::other(format!("{from} changed while it was copied; try again")));
                    }
                    bytes = patch.applied(&bytes);
                }
                spelling::replace_guids(&mut bytes, &self.guids);
                write::create(&target, &bytes)
            }
        }
    }
}
