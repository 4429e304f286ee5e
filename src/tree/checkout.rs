//! What a repository has and this checkout leaves out: files outside a sparse checkout, and submodules
//! that were never cloned. None of it is lost.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::git::{self, Git, composed};
use crate::model::listing::up_to_root;

/// Paths are from the project root, in the form of [`composed`].
#[derive(Default)]
pub(crate) struct NotCheckedOut {
    /// With the blob of each.
    files: HashMap<String, String>,
    submodules: HashSet<String>,
}

impl NotCheckedOut {
    pub(super) fn of_submodules(submodules: HashSet<String>) -> Self {
        Self { files: HashMap::new(), submodules }
    }

    /// It starts no process unless the checkout is sparse.
    pub(super) fn find(root: &Path) -> Self {
        let mut absent = Self::default();
        let Some(git) = Git::find(root) else { return absent };
        for submodule in git.submodules().iter().filter(|path| !root.join(path).join(".git").exists()) {
            absent.submodules.insert(composed(submodule).into_owned());
        }
        if !git.may_be_sparse() {
            return absent;
        }
        let listed = git::run(root, &["ls-files", "-z", "-t", "--stage"], &[]).unwrap_or_default();
        for line in git::lines(&listed) {
            if let Some((fields, path)) = line.split_once('\t')
                && let ["S", _, blob, _] = fields.split(' ').collect::<Vec<_>>()[..]
                && !root.join(path).exists()
            {
                absent.files.insert(composed(path).into_owned(), blob.to_owned());
            }
        }
        absent
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.submodules.is_empty()
    }

    pub fn includes(&self, path: &str) -> bool {
        let path = composed(path);
        self.files.contains_key(&*path) || up_to_root(&path).any(|folder| self.submodules.contains(folder))
    }

    pub fn submodules(&self) -> impl Iterator<Item = &str> {
        self.submodules.iter().map(String::as_str)
    }

    /// The path and blob of each file outside a sparse checkout.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, blob)| (path.as_str(), blob.as_str()))
    }
}
