//! Opening a project, in the working tree or at a git revision.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::AssetDb;
use crate::import::Handler;
use crate::model::{AssetPath, Cancel, Result};
use crate::revisions;
use crate::workspace::git_advice::{GitAdvice, git_advice};
use crate::workspace::{self, LockWait, Storage, Workspace, init};

/// How to open a project. [`AssetDb::open`] uses the defaults.
#[derive(Clone, Default)]
pub struct OpenOptions(workspace::Options);

impl OpenOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the catalog and artifacts in `folder` rather than inside the project.
    pub fn library(self, folder: impl Into<PathBuf>) -> Self {
        Self(workspace::Options { library: Some(folder.into()), ..self.0 })
    }

    /// Chooses where the catalog is kept.
    pub fn storage(self, storage: Storage) -> Self {
        Self(workspace::Options { storage, ..self.0 })
    }

    /// Lets edits change a Unity or Godot project, and a sync finish one that was cut short. Without
    /// it they only make dry runs. Any other project can always be edited.
    pub fn write(self, allows_edits: bool) -> Self {
        Self(workspace::Options { allows_edits, ..self.0 })
    }

    /// Adds a handler. It outranks the built-in ones, and those added before it, for its name and
    /// its extensions.
    pub fn handler(mut self, handler: impl Handler) -> Self {
        self.0.handlers.push(Arc::new(handler));
        self
    }

    /// Names a program, with its arguments, for cooking an asset that was in flight when an
    /// earlier run died. It gets two more arguments, a GUID and a variant, and must pass them to
    /// [`AssetDb::import_alone`]. Without it, such assets are tried one at a time in this process.
    pub fn isolate(self, command: Vec<OsString>) -> Self {
        Self(workspace::Options { isolate: command, ..self.0 })
    }

    /// Steers the waits for another process's sync or edit: `cancel` ends them, and `announce` gets
    /// a message for the user once one has lasted a second.
    #[doc(hidden)]
    pub fn lock_wait(self, cancel: Cancel, announce: fn(&str)) -> Self {
        Self(workspace::Options { lock_wait: LockWait { cancel, announce: Some(announce) }, ..self.0 })
    }

    /// Opens a library that cannot be written too, for a caller that will only ask the stored catalog.
    #[doc(hidden)]
    pub fn allow_read_only(self, allows_read_only: bool) -> Self {
        Self(workspace::Options { allows_read_only, ..self.0 })
    }

    /// Opens the project that `folder` lies in. A damaged catalog is set aside, and the next
    /// pass's report says so.
    ///
    /// # Errors
    /// [`Error::NoProject`](crate::Error::NoProject), [`Error::TooNew`](crate::Error::TooNew), or the library cannot be made.
    pub fn open(self, folder: impl AsRef<Path>) -> Result<AssetDb> {
        Ok(AssetDb::new(Workspace::open(folder.as_ref(), self.0)?))
    }
}

impl std::fmt::Debug for OpenOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpenOptions")
            .field("library", &self.0.library)
            .field("storage", &self.0.storage)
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

    /// Makes `folder` a project, and returns the paths that it wrote: `Assets.toml`, the source
    /// directories, and a `.gitattributes` that stops git from converting their line ends.
    ///
    /// What is there already is kept, so a second call writes nothing.
    ///
    /// # Errors
    /// [`Error::Refused`](crate::Error::Refused) inside a Unity or Godot project, or among another project's assets.
    pub fn init(folder: impl AsRef<Path>) -> Result<Vec<AssetPath>> {
        init::init(folder.as_ref())
    }

    /// What to tell the user after [`init`](Self::init) in `folder`. It changes nothing.
    #[doc(hidden)]
    pub fn git_advice(folder: impl AsRef<Path>) -> GitAdvice {
        git_advice(folder.as_ref())
    }

    /// The project as it is at a git revision, indexed in memory with nothing checked out. It
    /// answers queries, and refuses to sync or edit.
    ///
    /// # Errors
    /// [`Error::Git`](crate::Error::Git) if git does not know the revision.
    pub fn at_revision(&self, revision: &str) -> Result<Self> {
        Ok(Self::new(revisions::at_revision(&self.workspace, revision)?))
    }
}
