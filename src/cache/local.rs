//! Superseded artifacts, kept on this machine so that going back to a branch cooks nothing.
//!
//! An entry's modification time is the time of its last use. Entries are not verified here:
//! artifacts carry their own checksum.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::shelf::Shelf;
use super::shelves::Shelves;
use crate::model::Hash;

/// A folder of entries by key. Writes that fail are dropped, since the store is only a shortcut.
#[derive(Debug)]
pub(crate) struct LocalStore {
    shelves: Shelves,
}

impl LocalStore {
    /// The store in `dir`, which is made on the first write.
    pub fn new(dir: PathBuf) -> Self {
        Self { shelves: Shelves::new(dir) }
    }

    /// Takes in an artifact file that is about to be replaced or removed.
    ///
    /// The two may share their bytes, so `file` must never be rewritten in place afterwards.
    pub fn keep(&self, key: Hash, file: &Path) {
        let link_or_copy = |to: &Path| fs::hard_link(file, to).or_else(|_| fs::copy(file, to).map(drop));
        if self.shelves.publish(Shelf::Artifacts, key, link_or_copy).is_ok() {
            mark_used(&self.shelves.path(Shelf::Artifacts, key));
        }
    }

    /// The entry under `key`, which now counts as recently used.
    pub fn get(&self, shelf: Shelf, key: Hash) -> Option<Vec<u8>> {
        let path = self.shelves.path(shelf, key);
        fs::read(&path).ok().inspect(|_| mark_used(&path))
    }

    /// Stores `bytes` under `key`, in place of what was there.
    pub fn put(&self, shelf: Shelf, key: Hash, bytes: &[u8]) {
        if let Err(error) = self.shelves.publish(shelf, key, |to| fs::write(to, bytes)) {
            tracing::debug!("cannot write to {}: {error}", self.shelves.root().display());
        }
    }

    /// Removes the least recently used entries until `limit` bytes remain, and returns the bytes freed.
    pub fn trim(&self, limit: u64) -> io::Result<u64> {
        self.shelves.sweep();
        let mut entries = Vec::new();
        for shelf in Shelf::ALL {
            for group in list(&self.shelves.root().join(shelf.name()))? {
                for file in list(&group.path())? {
                    // Another process may be trimming too.
                    let Ok(about) = file.metadata() else { continue };
                    if about.is_file() {
                        entries.push((about.modified()?, about.len(), file.path()));
                    }
                }
            }
        }
        entries.sort_unstable();

        let excess = entries.iter().map(|(_, size, _)| size).sum::<u64>().saturating_sub(limit);
        let mut freed = 0;
        for (_, size, path) in entries {
            if freed >= excess {
                break;
            }
            match fs::remove_file(path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => freed += size,
            }
        }
        Ok(freed)
    }
}

fn mark_used(path: &Path) {
    let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
}

/// What `dir` holds; nothing if it is not a folder.
fn list(dir: &Path) -> io::Result<Vec<fs::DirEntry>> {
    match fs::read_dir(dir) {
        Ok(entries) => entries.collect(),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}
