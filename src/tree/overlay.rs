//! A git revision laid over the working tree: only the files that may differ are read from git.
//!
//! The others come from disk with their stamps, so a catalog of the working tree vouches for them.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Content, Disk, Files, Folder, IGNORE_FILE, Metadata, NotCheckedOut, Revision, is_absent};
use crate::model::Result;
use crate::model::listing::{child, up_to_root};

/// The part of the working tree that cannot stand in for a revision.
pub(crate) struct Differing {
    /// Files, and folders with all that is in them.
    paths: FxHashSet<String>,
    /// The folders above those.
    folders: FxHashSet<String>,
}

impl Differing {
    pub fn new(paths: impl IntoIterator<Item = String>) -> Self {
        let paths = FxHashSet::from_iter(paths);
        let above: FxHashSet<_> = paths.iter().flat_map(|path| up_to_root(path).skip(1)).collect();
        Self { folders: above.into_iter().map(str::to_owned).collect(), paths }
    }

    /// The scope of a pass that sees all of it.
    pub fn scope(&self) -> Vec<String> {
        // A file's path has its folder listed again, without all that lies below.
        let folders = self.folders.iter().map(|folder| child(folder, IGNORE_FILE));
        self.paths.iter().cloned().chain(folders).collect()
    }

    /// Whether an overlay asks git about `path`.
    pub fn includes(&self, path: &str) -> bool {
        self.folders.contains(path) || up_to_root(path).any(|path| self.paths.contains(path))
    }

    fn names(&self, path: &str) -> bool {
        self.paths.contains(path) || self.folders.contains(path)
    }
}

pub(crate) struct Overlay {
    disk: Disk,
    revision: Revision,
    differing: Arc<Differing>,
}

enum Source {
    Disk,
    Git,
    /// A folder with entries from each.
    Both,
}

impl Overlay {
    pub fn open(root: &Path, revision: &str, differing: Arc<Differing>) -> Result<Self> {
        let revision = Revision::open_part(root, revision, differing.paths.iter().map(String::as_str))?;
        Ok(Self { disk: Disk { root: root.to_owned() }, revision, differing })
    }

    fn source(&self, path: &str) -> Source {
        if up_to_root(path).any(|path| self.differing.paths.contains(path)) {
            return Source::Git;
        }
        match up_to_root(path).find(|path| self.differing.folders.contains(*path)) {
            Some(folder) if self.revision.folder(folder).is_err() => Source::Git,
            Some(folder) if folder == path => Source::Both,
            _ => Source::Disk,
        }
    }

    fn files_for(&self, path: &str) -> &dyn Files {
        match self.source(path) {
            Source::Disk => &self.disk,
            Source::Git | Source::Both => &self.revision,
        }
    }
}

impl Files for Overlay {
    fn folder(&self, path: &str) -> io::Result<Box<dyn Folder + '_>> {
        match self.source(path) {
            Source::Disk => self.disk.folder(path),
            Source::Git => self.revision.folder(path),
            Source::Both => {
                let on_disk = match self.disk.folder(path) {
                    Err(error) if is_absent(&error) => None,
                    folder => Some(folder?),
                };
                let in_git = self.revision.folder(path)?;
                Ok(Box::new(Mixed { path: path.to_owned(), on_disk, in_git, differing: &self.differing }))
            }
        }
    }

    fn stat(&self, path: &str) -> io::Result<Metadata> {
        self.files_for(path).stat(path)
    }

    fn open(&self, path: &str) -> io::Result<Content> {
        self.files_for(path).open(path)
    }

    fn real_path(&self, path: &str) -> Option<String> {
        self.files_for(path).real_path(path)
    }

    fn not_checked_out(&self) -> NotCheckedOut {
        self.revision.not_checked_out()
    }

    fn is_working_tree(&self) -> bool {
        false
    }
}

struct Mixed<'a> {
    path: String,
    on_disk: Option<Box<dyn Folder + 'a>>,
    in_git: Box<dyn Folder + 'a>,
    differing: &'a Differing,
}

impl Mixed<'_> {
    fn is_from_git(&self, name: &str) -> bool {
        self.differing.names(&child(&self.path, name))
    }
}

impl Folder for Mixed<'_> {
    fn metadata(&self) -> io::Result<Metadata> {
        self.in_git.metadata()
    }

    fn names(&self) -> io::Result<Vec<OsString>> {
        let mut names = self.in_git.names()?;
        names.retain(|name| self.is_from_git(&name.to_string_lossy()));
        if let Some(folder) = &self.on_disk {
            names.extend(folder.names()?.into_iter().filter(|name| !self.is_from_git(&name.to_string_lossy())));
        }
        Ok(names)
    }

    fn stat(&self, name: &str) -> io::Result<Metadata> {
        match &self.on_disk {
            Some(folder) if !self.is_from_git(name) => folder.stat(name),
            _ => self.in_git.stat(name),
        }
    }

    fn listed(&self, name: &str) -> Option<Metadata> {
        let listed = self.on_disk.as_ref()?.listed(name)?;
        if self.is_from_git(name) { None } else { Some(listed) }
    }
}
