//! The working tree.

use std::io::{self, Read};
use std::path::PathBuf;

use super::{Content, Files, Folder, Metadata, NotCheckedOut, SMALL_FILE, os};
use crate::model::below_root;

pub(crate) struct Disk {
    /// Absolute, with links resolved.
    pub root: PathBuf,
}

impl Files for Disk {
    fn folder(&self, path: &str) -> io::Result<Box<dyn Folder + '_>> {
        os::open_folder(&self.root.join(path))
    }

    fn stat(&self, path: &str) -> io::Result<Metadata> {
        os::stat(&self.root.join(path))
    }

    fn open(&self, path: &str) -> io::Result<Content> {
        let mut file = os::open_file(&self.root.join(path))?;
        let found = file.metadata()?;
        if !found.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if found.len() > SMALL_FILE {
            return Ok(Content::Large(file, found.len()));
        }
        // Asking for one byte more than the length finds the end in a single system call.
        let mut bytes = vec![0; found.len() as usize + 1];
        let first = file.read(&mut bytes)?;
        bytes.truncate(first);
        if first as u64 != found.len() {
            file.take(SMALL_FILE).read_to_end(&mut bytes)?;
        }
        Ok(Content::Small(bytes))
    }

    fn real_path(&self, path: &str) -> Option<String> {
        below_root(&self.root, &os::canonical(&self.root.join(path)).ok()?)
    }

    fn not_checked_out(&self) -> NotCheckedOut {
        NotCheckedOut::find(&self.root)
    }

    fn is_working_tree(&self) -> bool {
        true
    }
}
