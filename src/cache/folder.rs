//! A team cache in a shared folder: `file://`.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use super::remote::{CHECK_ADDRESS, Failure, MAX_ENTRY_SIZE, Remote, TimeLimit};
use super::shelf::Shelf;
use super::shelves::Shelves;
use crate::model::{Error, Hash, Result};

pub(super) struct Folder {
    shelves: Arc<Shelves>,
    limit: TimeLimit,
    /// A writer makes the folder; for a reader its absence is worth a warning.
    must_exist: bool,
}

impl Folder {
    /// The folder named by what follows `file://`.
    pub fn new(location: &str, limit: TimeLimit, must_exist: bool) -> Result<Self> {
        let decoded = percent_encoding::percent_decode_str(location).decode_utf8_lossy();
        let path = decoded.strip_prefix("localhost").filter(|rest| rest.starts_with('/')).unwrap_or(&decoded);
        let root = match path.as_bytes() {
            [b'/', _, b':', ..] if cfg!(windows) => PathBuf::from(&path[1..]),
            [b'/', ..] | [_, b':', ..] => PathBuf::from(path),
            [_, ..] if cfg!(windows) => PathBuf::from(format!("//{path}")),
            _ => PathBuf::new(),
        };
        if !root.has_root() {
            return Err(Error::invalid("a file:// cache needs an absolute path, as in file:///mnt/team/cache"));
        }
        Ok(Self { shelves: Arc::new(Shelves::new(root)), limit, must_exist })
    }

    /// A call on a dead network mount cannot be interrupted, so it is left behind on its own thread.
    fn in_time<T: Send + 'static>(
        &self,
        bytes: u64,
        work: impl FnOnce(&Shelves) -> io::Result<T> + Send + 'static,
    ) -> Result<T, Failure> {
        let (shelves, (answer, answered)) = (Arc::clone(&self.shelves), mpsc::channel());
        std::thread::Builder::new().spawn(move || drop(answer.send(work(&shelves)))).map_err(failure)?;
        answered.recv_timeout(self.limit.for_transfer(bytes)).map_err(|_| Failure::timed_out())?.map_err(failure)
    }
}

impl Remote for Folder {
    fn name(&self) -> String {
        self.shelves.root().display().to_string()
    }

    fn get(&self, shelf: Shelf, key: Hash) -> Result<Option<Vec<u8>>, Failure> {
        let must_exist = self.must_exist;
        let size = self.in_time(0, move |shelves| match unless_absent(fs::metadata(shelves.path(shelf, key)))? {
            None if must_exist => fs::metadata(shelves.root()).map(|_| None),
            found => Ok(found.filter(fs::Metadata::is_file).map(|about| about.len())),
        })?;
        match size {
            None => Ok(None),
            Some(size) if size > MAX_ENTRY_SIZE => Err(Failure::TooLarge),
            Some(size) => self.in_time(size, move |shelves| unless_absent(fs::read(shelves.path(shelf, key)))),
        }
    }

    fn put(&self, shelf: Shelf, key: Hash, entry: &Arc<Vec<u8>>) -> Result<(), Failure> {
        let entry = Arc::clone(entry);
        self.in_time(entry.len() as u64, move |shelves| shelves.publish(shelf, key, |to| fs::write(to, &*entry)))
    }
}

fn unless_absent<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn failure(error: io::Error) -> Failure {
    use io::ErrorKind::{NotADirectory, PermissionDenied, ReadOnlyFilesystem, StorageFull};
    match error.kind() {
        PermissionDenied | ReadOnlyFilesystem => {
            Failure::lasting(error, "Check the folder's permissions, and how it is mounted.")
        }
        StorageFull => Failure::lasting(error, "Delete old entries from the folder."),
        NotADirectory => Failure::lasting(error, CHECK_ADDRESS),
        _ => Failure::passing(error, CHECK_ADDRESS),
    }
}
