//! One open project: its root, engine, files, configuration, library and artifacts.
//!
//! A [`Workspace`] holds state and gives access to it. It runs no pass, cook or edit.

mod adopt;
pub(crate) mod artifacts;
mod as_is;
mod asset_config;
mod cook_state;
pub(crate) mod git_advice;
mod handlers;
pub(crate) mod import_keys;
pub(crate) mod init;
mod library;
mod locate;
mod lock_wait;
mod scanner;
mod setup;
pub(crate) mod survey;
pub(crate) mod trust;
pub(crate) mod vcs;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use asset_config::{AssetConfig, HandlerChoice};
pub(crate) use cook_state::Claim;
pub(crate) use handlers::{Origin, Registered};
pub use library::Storage;
pub(crate) use library::TreeLock;
pub(crate) use lock_wait::LockWait;
use parking_lot::{Mutex, RwLock};
pub(crate) use scanner::Scanner;
pub(crate) use setup::{MAX_CONFIG, Setup};

use self::artifacts::Artifacts;
use self::cook_state::CookState;
use self::library::Library;
use self::setup::SetupSource;
use crate::catalog::{Ending, Reader, Writer};
use crate::engines::Engine;
use crate::import::Handler;
use crate::model::{Cancel, Error, Result};
use crate::tree::{Disk, Files, is_absent, os};

/// How to open a workspace.
#[derive(Clone, Default)]
pub(crate) struct Options {
    /// `None` for the engine's usual folder.
    pub library: Option<PathBuf>,
    pub storage: Storage,
    /// The program's own handlers.
    pub handlers: Vec<Arc<dyn Handler>>,
    /// The command that cooks one asset in a child process; empty if there is none.
    pub isolate: Vec<OsString>,
    pub lock_wait: LockWait,
    /// Whether a catalog that cannot be written is opened all the same, for queries.
    pub allows_read_only: bool,
}

pub(crate) struct Workspace {
    /// Absolute, with links resolved.
    pub root: PathBuf,
    pub engine: &'static dyn Engine,
    pub options: Options,
    pub library: Library,
    pub artifacts: Artifacts,
    pub cooks: CookState,
    files: RwLock<Arc<dyn Files>>,
    /// As of the last pass, or of the first call that needed it.
    setup: Mutex<Option<Arc<Setup>>>,
}

impl Workspace {
    /// Opens the project that `folder` lies in.
    pub fn open(folder: &Path, options: Options) -> Result<Self> {
        let (root, engine) = locate::locate(folder)?;
        let files = Arc::new(Disk { root: root.clone() });
        Self::new(root, engine, files, options)
    }

    /// The same project and handlers with an empty catalog in memory, which knows no history.
    pub fn scratch(&self) -> Result<Self> {
        let options = Options { storage: Storage::Memory, ..self.options.clone() };
        Self::new(self.root.clone(), self.engine, self.files(), options)
    }

    fn new(root: PathBuf, engine: &'static dyn Engine, files: Arc<dyn Files>, options: Options) -> Result<Self> {
        let folder = match &options.library {
            Some(folder) => {
                os::canonical(folder).or_else(|_| std::path::absolute(folder)).map_err(Error::io("open", folder))?
            }
            None => root.join(engine.library_folder()).components().collect(),
        };
        if root.starts_with(&folder) || folder == root.join("Assets") {
            let folder = folder.display();
            return Err(Error::invalid(format!(
                "{folder} holds sources, so it cannot be the library; choose a folder of its own"
            )));
        }
        let library = Library::open(
            folder,
            engine.id_format(),
            options.storage,
            options.allows_read_only,
            options.lock_wait.clone(),
        )?;
        library.claim_for(&root)?;
        Ok(Self {
            artifacts: Artifacts::new(library.folder(), library.is_on_disk()),
            library,
            root,
            engine,
            options,
            cooks: CookState::default(),
            files: RwLock::new(files),
            setup: Mutex::default(),
        })
    }

    /// The files that the catalog describes: the working tree, or a git revision.
    pub fn files(&self) -> Arc<dyn Files> {
        Arc::clone(&self.files.read())
    }

    /// Has the next pass look at other files, such as those of another revision.
    pub fn set_files(&self, _lock: &TreeLock, files: Arc<dyn Files>) {
        *self.files.write() = files;
    }

    /// Where a path from the project root is on disk.
    pub fn on_disk(&self, path: impl AsRef<str>) -> PathBuf {
        self.root.join(path.as_ref())
    }

    /// Waits for other passes and edits, here or in other processes, to finish.
    pub fn lock(&self) -> Result<TreeLock<'_>> {
        self.lock_or_cancel(&Cancel::new())
    }

    /// As [`lock`](Self::lock), but `cancel` ends the wait.
    pub fn lock_or_cancel(&self, cancel: &Cancel) -> Result<TreeLock<'_>> {
        // Locking makes a missing library again, and with it every folder above.
        self.require_root().map_err(Error::io("open", &self.root))?;
        self.library.lock(cancel)
    }

    /// Whether the project's folder has been moved or deleted since it was opened.
    pub fn is_gone(&self) -> bool {
        self.root.metadata().is_err_and(|error| is_absent(&error))
    }

    fn require_root(&self) -> io::Result<()> {
        if self.is_gone() {
            let message = "the project was moved or deleted; open it where it is now";
            return Err(io::Error::new(io::ErrorKind::NotFound, message));
        }
        Ok(())
    }

    /// Makes a folder in the library, and those above it, but never the folder of a project that is gone.
    pub fn create_library_folder(&self, folder: &Path) -> io::Result<()> {
        self.require_root()?;
        std::fs::create_dir_all(folder)
    }

    /// The configuration as of the last pass.
    pub fn setup(&self) -> Result<Arc<Setup>> {
        let cached = self.setup.lock().clone();
        match cached {
            Some(setup) => Ok(setup),
            None => self.reload_setup(),
        }
    }

    /// The configuration as it is on disk now.
    pub fn reload_setup(&self) -> Result<Arc<Setup>> {
        let files = self.files();
        let source = SetupSource {
            root: &self.root,
            library: self.library.folder(),
            engine: self.engine,
            files: &*files,
            custom_handlers: &self.options.handlers,
        };
        let mut cached = self.setup.lock();
        let setup = source.load(cached.as_ref())?;
        *cached = Some(Arc::clone(&setup));
        Ok(setup)
    }

    /// Runs `query` on one unchanging state of the catalog.
    pub fn read<T>(&self, query: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        self.library.catalog().read(query).inspect_err(|error| self.library.note_if_damaged(error))
    }

    /// As [`read`](Self::read), cheaper, for a single statement.
    pub fn peek<T>(&self, query: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        self.library.catalog().peek(query).inspect_err(|error| self.library.note_if_damaged(error))
    }

    /// Runs `change` in one transaction.
    pub fn write<T>(&self, change: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        self.library.catalog().write(Ending::Commit, change)
    }

    /// Refuses a catalog in memory.
    pub fn require_on_disk(&self) -> Result<()> {
        if self.library.is_on_disk() {
            return Ok(());
        }
        Err(Error::refused(
            "this catalog is in memory, so it only answers queries; open the project on disk to change it",
        ))
    }
}

impl std::fmt::Debug for Workspace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Workspace").field("root", &self.root).field("kind", &self.engine.kind()).finish_non_exhaustive()
    }
}
