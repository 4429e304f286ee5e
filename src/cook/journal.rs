//! What each worker is cooking, on disk, for the run that follows a crash.
//!
//! A worker holds a lock on its file, so one that can be locked belongs to a dead process.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::import::key::{decode, encode};
use crate::model::{Guid, Hash};
use crate::tree::write::TEMPORARY_LIFETIME;

const EXTENSION: &str = "cooking";

/// One cook in flight.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub guid: [u8; 16],
    pub variant: String,
    pub base_key: Hash,
    /// How often a process has ended while this was the only thing that it cooked.
    pub crashes: u32,
}

/// One worker's file, removed on drop unless it still has an entry to be tried.
pub(super) struct Journal {
    path: PathBuf,
    file: File,
    pub entry: Option<Entry>,
}

impl Journal {
    /// `None` if it cannot be made, in which case cooks go unrecorded.
    pub fn create(folder: &Path) -> Option<Self> {
        let path = folder.join(format!("{}.{EXTENSION}", Guid::random()));
        let file = File::create_new(&path).ok()?;
        let journal = Self { path, file, entry: None };
        journal.file.lock().ok().map(|()| journal)
    }

    /// The journals of dead processes.
    pub fn abandoned(folder: &Path) -> Vec<Self> {
        let adopt = |path: PathBuf| {
            let mut file = File::options().read(true).write(true).open(&path).ok()?;
            file.try_lock().ok()?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).ok()?;
            // An empty one may be a live worker's, an instant before it takes the lock.
            let is_old = || Some(file.metadata().ok()?.modified().ok()?.elapsed().ok()? >= TEMPORARY_LIFETIME);
            if bytes.is_empty() && !is_old()? {
                return None;
            }
            Some(Self { path, file, entry: decode(&bytes).flatten() })
        };
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        files.filter(|path| path.extension().is_some_and(|end| end == EXTENSION)).filter_map(adopt).collect()
    }

    pub fn set(&mut self, entry: Option<Entry>) {
        // Nothing is flushed: only the process is expected to die, and a power cut blames no one.
        let _ = self.file.rewind().and_then(|()| self.file.write_all(&encode(&entry)));
        self.entry = entry;
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.entry.is_none() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
