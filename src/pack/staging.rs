//! Replaces a pack's two files so that a kill at any point leaves a whole pack, old or new.
//!
//! The new index is first put beside the old as `index.bin.next`. Renaming `data.pack` is then the
//! one step that switches packs, since a reader takes whichever index matches the data.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::format::index::{DATA_FILE, INDEX_FILE, NEXT_INDEX_FILE};
use crate::model::{Error, Guid, Result};
use crate::runtime::Pack;
use crate::tree::{os, write};

const TEMPORARY_EXTENSION: &str = "pack-tmp";
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// An output folder, and the temporary file that is being written in it.
pub(super) struct Staging {
    dir: PathBuf,
    temporary: PathBuf,
    /// Keeps other writers out, where the file system has locks.
    lock: Option<File>,
}

impl Staging {
    /// Takes the folder, and clears up after a writer that was killed there.
    pub fn begin(dir: &Path) -> Result<Self> {
        fs::create_dir_all(dir).map_err(Error::io("create", dir))?;
        let lock = os::lock_folder(dir);
        for file in fs::read_dir(dir).map_err(Error::io("list", dir))?.flatten() {
            let age = || file.metadata().and_then(|about| about.modified()).ok()?.elapsed().ok();
            let is_ours = file.path().extension().is_some_and(|end| end == TEMPORARY_EXTENSION);
            if is_ours && (lock.is_some() || age() > Some(ABANDONED_AFTER)) {
                let _ = fs::remove_file(file.path());
            }
        }
        let temporary = dir.join(format!(".{}.{TEMPORARY_EXTENSION}", Guid::random()));
        let staging = Self { dir: dir.to_owned(), temporary, lock };
        if Pack::open_with(dir, NEXT_INDEX_FILE).is_ok() {
            staging.rename(&dir.join(NEXT_INDEX_FILE), INDEX_FILE)?;
        }
        Ok(staging)
    }

    /// Where the data will end up, for messages.
    pub fn data_path(&self) -> PathBuf {
        self.dir.join(DATA_FILE)
    }

    pub fn create_data(&self) -> Result<File> {
        File::create_new(&self.temporary).map_err(Error::io("write in", &self.dir))
    }

    /// Makes the finished data and its index the folder's pack.
    pub fn commit(self, data: File, index: &[u8]) -> Result<()> {
        data.sync_all().map_err(Error::io("write", self.data_path()))?;
        drop(data);
        let next = self.dir.join(NEXT_INDEX_FILE);
        let switched = File::create(&next)
            .and_then(|mut file| file.write_all(index).and_then(|()| file.sync_all()))
            .map_err(Error::io("write", &next))
            .and_then(|()| self.rename(&self.temporary, DATA_FILE));
        if switched.is_err() {
            let _ = fs::remove_file(&next);
        }
        switched.and_then(|()| self.rename(&next, INDEX_FILE))
    }

    /// Syncs the folder first, so that a power cut cannot keep this step and lose the one before.
    fn rename(&self, from: &Path, name: &str) -> Result<()> {
        let _ = self.lock.as_ref().map(File::sync_all);
        let to = self.dir.join(name);
        write::rename_over(from, &to).map_err(Error::io("replace", &to))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}
