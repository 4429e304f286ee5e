//! Opening a project, in the working tree or at a git revision.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use super::library::Library;
use super::locate::{default_library, locate};
use super::pass::{Mode, Request};
use super::{AssetDb, Shared};
use crate::cache::LocalStore;
use crate::import::Handler;
use crate::model::{Error, ProjectKind, Report, Result};
use crate::tree::{Disk, Files, Revision, os};

/// Where the catalog is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// In the library folder, which is made if need be.
    #[default]
    Disk,
    /// As `Disk` where a usable catalog is there already, else as `Memory`.
    DiskIfPresent,
    /// In memory, starting empty. Nothing is written to the library, and nothing is cooked.
    Memory,
}

/// How to open a project. [`AssetDb::open`] uses the defaults.
#[derive(Clone, Default)]
pub struct OpenOptions {
    library: Option<PathBuf>,
    storage: Storage,
    pub(super) handlers: Vec<Arc<dyn Handler>>,
    pub(super) isolate: Vec<OsString>,
}

impl OpenOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the catalog and artifacts in `folder` rather than inside the project.
    pub fn library(self, folder: impl Into<PathBuf>) -> Self {
        Self { library: Some(folder.into()), ..self }
    }

    /// Chooses where the catalog is kept.
    pub fn storage(self, storage: Storage) -> Self {
        Self { storage, ..self }
    }

    /// Adds a handler. It outranks the built-in ones, and those added before it, for its name and
    /// its extensions.
    pub fn handler(mut self, handler: impl Handler) -> Self {
        self.handlers.push(Arc::new(handler));
        self
    }

    /// Names a program, with its arguments, for cooking an asset that was in flight when an
    /// earlier run died. It gets two more arguments, a GUID and a variant, and must pass them to
    /// [`AssetDb::import_alone`]. Without it, such assets are tried one at a time in this process.
    pub fn isolate(self, command: Vec<OsString>) -> Self {
        Self { isolate: command, ..self }
    }

    /// Opens the project that `folder` lies in. A damaged catalog is set aside, and the next
    /// pass's report says so.
    ///
    /// # Errors
    /// [`Error::NoProject`], [`Error::TooNew`], or the library cannot be made.
    pub fn open(self, folder: impl AsRef<Path>) -> Result<AssetDb> {
        let (root, kind) = locate(folder.as_ref())?;
        let files = Arc::new(Disk { root: root.clone() });
        self.assemble(root, kind, files)
    }

    fn assemble(self, root: PathBuf, kind: ProjectKind, files: Arc<dyn Files>) -> Result<AssetDb> {
        let folder = match &self.library {
            Some(folder) => {
                os::canonical(folder).or_else(|_| std::path::absolute(folder)).map_err(Error::io("open", folder))?
            }
            None => default_library(&root, kind),
        };
        if root.starts_with(&folder) || folder == root.join("Assets") {
            let folder = folder.display();
            return Err(Error::invalid(format!(
                "{folder} holds sources, so it cannot be the library; choose a folder of its own"
            )));
        }
        let library = Library::open(folder, kind, self.storage)?;
        library.claim_for(&root)?;
        Ok(AssetDb(Arc::new(Shared {
            store: LocalStore::new(library.folder().join("Store")),
            library,
            root,
            kind,
            options: self,
            files: RwLock::new(files),
            setup: Mutex::default(),
            cooking: Default::default(),
            #[cfg(feature = "server")]
            browsing: Default::default(),
        })))
    }
}

impl std::fmt::Debug for OpenOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpenOptions")
            .field("library", &self.library)
            .field("storage", &self.storage)
            .finish_non_exhaustive()
    }
}

impl AssetDb {
    /// Opens the project that `folder` lies in, with the default [`OpenOptions`].
    ///
    /// # Errors
    /// As [`OpenOptions::open`].
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        OpenOptions::new().open(folder)
    }

    /// The project as it is at a git revision, indexed in memory with nothing checked out. It
    /// answers questions, and refuses to sync or edit.
    ///
    /// # Errors
    /// [`Error::Git`] if git does not know the revision.
    pub fn at_revision(&self, revision: &str) -> Result<Self> {
        let db = self.in_memory()?;
        db.advance_to(Some(revision))?;
        Ok(db)
    }

    /// The same project and handlers with an empty catalog in memory, which knows no history.
    pub(crate) fn in_memory(&self) -> Result<Self> {
        self.0.options.clone().storage(Storage::Memory).assemble(self.0.root.clone(), self.kind(), self.files())
    }

    /// Moves a catalog in memory on to another revision, or with `None` to the working tree, in
    /// one incremental pass. The report lists the changes, and what vanished leaves tombstones.
    pub(crate) fn advance_to(&self, revision: Option<&str>) -> Result<Report> {
        let lock = self.lock_tree()?;
        *self.0.files.write() = match revision {
            Some(revision) => Arc::new(Revision::open(self.root(), revision)?),
            None => Arc::new(Disk { root: self.0.root.clone() }),
        };
        Ok(self.pass(&lock, &Request { lists_changes: true, ..Request::new(Mode::Question) })?.report)
    }
}
