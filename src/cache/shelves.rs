//! The layout of a store in a folder: `SHELF/ab/abcd…`, each entry appearing whole or not at all.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use super::shelf::Shelf;
use crate::model::{Guid, Hash};

/// A half-written entry that has not grown for this long has lost its writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);
const INCOMING_EXTENSION: &str = "assetdb-tmp";

#[derive(Debug)]
pub(super) struct Shelves {
    root: PathBuf,
    swept: Once,
}

impl Shelves {
    pub fn new(root: PathBuf) -> Self {
        Self { root, swept: Once::new() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, shelf: Shelf, key: Hash) -> PathBuf {
        let name = key.to_string();
        self.root.join(shelf.name()).join(&name[..2]).join(name)
    }

    /// Has `fill` make a file at a private path, then renames it over the entry.
    ///
    /// Nothing is synced: readers verify what they get, so a power cut costs only a cook.
    pub fn publish(&self, shelf: Shelf, key: Hash, fill: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
        self.swept.call_once(|| self.sweep());
        let incoming = self.incoming().join(format!("{}.{INCOMING_EXTENSION}", Guid::random()));
        let entry = self.path(shelf, key);
        let outcome = with_parent(&incoming, || fill(&incoming))
            .and_then(|()| with_parent(&entry, || fs::rename(&incoming, &entry)));
        // A rename between two links to one file succeeds and leaves both.
        let _ = fs::remove_file(&incoming);
        outcome
    }

    /// Removes what killed writers left behind.
    pub fn sweep(&self) {
        for file in fs::read_dir(self.incoming()).into_iter().flatten().flatten() {
            let path = file.path();
            let age = file.metadata().and_then(|about| about.modified()).ok().and_then(|time| time.elapsed().ok());
            if path.extension().is_some_and(|end| end == INCOMING_EXTENSION) && age > Some(ABANDONED_AFTER) {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn incoming(&self) -> PathBuf {
        self.root.join("incoming")
    }
}

/// Runs `create`, and once more after making the folder of `path` if that was missing.
fn with_parent(path: &Path, create: impl Fn() -> io::Result<()>) -> io::Result<()> {
    match (create(), path.parent()) {
        (Err(error), Some(parent)) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(parent)?;
            create()
        }
        (outcome, _) => outcome,
    }
}
