//! How a process asks a running watcher which files have changed, so that it need not walk the tree.
//!
//! It creates a marker file in a folder that the watcher keeps locked. The system reports the marker
//! after every change that came before it, and the watcher then writes its [`Answer`] into the file.
//! The watcher runs no pass for this: whoever asked does.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::catalog;
use crate::import::key::{decode, encode};
use crate::model::Guid;
use crate::tree::os;
use crate::workspace::{TreeLock, Workspace};

const FOLDER: &str = "AssetDB.watcher";
/// How long to wait for a watcher that does not answer.
const TIMEOUT: Duration = Duration::from_millis(100);
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Answer {
    /// The watcher may have missed something.
    Unknown,
    /// The catalog is current but for these files and folders.
    Changed {
        /// The fingerprint of the watcher's configuration and handlers, which decide what it watches.
        setup: i64,
        paths: Vec<String>,
    },
}

pub(super) fn folder_of(workspace: &Workspace) -> PathBuf {
    workspace.library.folder().join(FOLDER)
}

/// The only files and folders that may differ from the catalog; `None` unless a watcher vouches for that.
pub(super) fn changed_paths(workspace: &Workspace, _lock: &TreeLock) -> Option<Vec<String>> {
    let folder = folder_of(workspace);
    if !workspace.library.is_on_disk() || !is_locked(&folder) {
        return None;
    }
    match ask(&folder)? {
        Answer::Changed { setup, paths } if setup == workspace.reload_setup().ok()?.fingerprint => Some(paths),
        _ => None,
    }
}

/// Whether a watcher has stopped answering in the middle of a write, as when it is suspended.
pub(super) fn is_stuck(workspace: &Workspace) -> bool {
    let (folder, library) = (folder_of(workspace), &workspace.library);
    library.is_on_disk() && folder.exists() && library.is_busy() && ask(&folder).is_none() && library.is_busy()
}

fn ask(folder: &Path) -> Option<Answer> {
    let path = folder.join(Guid::random().to_string());
    let answer = read_answer(File::options().read(true).write(true).create_new(true).open(&path).ok()?);
    if answer.is_none() {
        let _ = fs::remove_file(path);
    }
    answer
}

/// A watcher that was killed leaves its folder, but not its lock.
fn is_locked(folder: &Path) -> bool {
    File::open(folder).is_ok_and(|folder| matches!(folder.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn read_answer(mut marker: File) -> Option<Answer> {
    let start = Instant::now();
    let mut bytes = Vec::new();
    loop {
        let waited = start.elapsed();
        marker.read_to_end(&mut bytes).ok()?;
        // Half an answer does not decode.
        let answer = decode(&bytes);
        if answer.is_some() || waited >= TIMEOUT {
            return answer;
        }
        std::thread::sleep(SHORTEST_PAUSE.max(waited / 8));
    }
}

/// The right to answer markers, which one watcher of a library has at a time. Dropping it removes the folder.
pub(super) struct MarkerFolder {
    folder: PathBuf,
    /// Of the folder and of the catalog's file, when the folder was locked.
    ids: [u64; 2],
    _lock: File,
}

impl MarkerFolder {
    /// `None` if another watcher has it, or it cannot be made. The tree's lock keeps out a query,
    /// which holds the folder's for a moment to see whether it is free.
    pub fn claim(workspace: &Workspace, _lock: &TreeLock) -> Option<Self> {
        let folder = folder_of(workspace);
        let _ = fs::create_dir(&folder);
        let lock = File::open(&folder).ok()?;
        lock.try_lock().ok()?;
        Some(Self { ids: ids(&folder)?, folder, _lock: lock })
    }

    /// False once the library or its catalog has been removed or replaced.
    pub fn is_intact(&self) -> bool {
        ids(&self.folder) == Some(self.ids)
    }

    /// Writes into `marker`, unless it has been answered or withdrawn. Whoever made it still has it open.
    pub fn answer(&self, marker: &Path, answer: impl FnOnce() -> Answer) {
        if let Ok(mut file) = File::options().write(true).open(marker)
            && fs::remove_file(marker).is_ok()
        {
            let answer = if self.is_intact() { answer() } else { Answer::Unknown };
            let _ = file.write_all(&encode(&answer));
        }
    }
}

impl Drop for MarkerFolder {
    fn drop(&mut self) {
        // A folder that has taken its place is another watcher's.
        if os::file_id(&self.folder) == Some(self.ids[0]) {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}

fn ids(folder: &Path) -> Option<[u64; 2]> {
    Some([os::file_id(folder)?, os::file_id(&folder.with_file_name(catalog::FILE))?])
}
