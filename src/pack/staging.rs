//! Replaces a pack's two files so that a kill at any point leaves a whole pack, old or new.
//!
//! The new index is first put beside the old as `index.bin.next`. Renaming `data.pack` is then the
//! one step that switches packs, since a reader takes whichever index matches the data.
//!
//! Windows may refuse to replace a file that a game has mapped, but lets it be renamed. The old data
//! then makes way first, to `data.pack.replaced`, where a reader still finds it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::format::index::{DATA_FILE, INDEX_FILE, NEXT_INDEX_FILE, OLD_DATA_FILE};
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
        let staging = Self { dir: dir.to_owned(), temporary: temporary_in(dir), lock };
        staging.settle_old_data()?;
        if Pack::open_with(dir, NEXT_INDEX_FILE, DATA_FILE).is_ok() {
            staging.switch_index()?;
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
        os::flush(&data).map_err(Error::io("write", self.data_path()))?;
        drop(data);
        let next = self.dir.join(NEXT_INDEX_FILE);
        let switched = File::create(&next)
            .and_then(|mut file| file.write_all(index).and_then(|()| os::flush(&file)))
            .map_err(Error::io("write", &next))
            .and_then(|()| self.replace(&self.temporary, &self.data_path(), &self.dir.join(OLD_DATA_FILE)));
        if switched.is_err() {
            let _ = fs::remove_file(&next);
        }
        let settled = self.settle_old_data();
        switched.and(settled).and_then(|()| self.switch_index())
    }

    fn switch_index(&self) -> Result<()> {
        let aside = temporary_in(&self.dir);
        let switched = self.replace(&self.dir.join(NEXT_INDEX_FILE), &self.dir.join(INDEX_FILE), &aside);
        let _ = fs::remove_file(aside);
        switched
    }

    /// Renames `from` over `to`. If that is in use, it is renamed to `aside` first.
    fn replace(&self, from: &Path, to: &Path, aside: &Path) -> Result<()> {
        // So that a power cut cannot keep this step and lose the one before.
        let _ = self.lock.as_ref().map(os::flush);
        let replaced = match fs::rename(from, to) {
            Err(error) if os::is_locked(&error) => {
                let made_way = if to.is_file() { write::rename_over(to, aside) } else { Ok(()) };
                made_way.and_then(|()| write::rename_over(from, to))
            }
            outcome => outcome,
        };
        replaced.map_err(Error::io("replace", to))
    }

    /// Puts back data that made way for nothing, and discards data that was replaced.
    fn settle_old_data(&self) -> Result<()> {
        let old = self.dir.join(OLD_DATA_FILE);
        if !old.exists() {
            return Ok(());
        }
        if !self.data_path().exists() {
            return write::rename(&old, &self.data_path()).map_err(Error::io("rename", &old));
        }
        // While a game has it mapped it may be impossible to remove. Under this name, a later writer will.
        let discarded = temporary_in(&self.dir);
        write::rename(&old, &discarded).map_err(Error::io("rename", &old))?;
        let _ = fs::remove_file(discarded);
        Ok(())
    }
}

fn temporary_in(dir: &Path) -> PathBuf {
    dir.join(format!(".{}.{TEMPORARY_EXTENSION}", Guid::random()))
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}
