//! [`AssetDb`]: the public face, which ties the tree, the catalog and the handlers together.
//!
//! Each file here adds one group of methods. None of them knows a wire format or any SQL.

mod artifacts;
mod blind_spots;
#[cfg(feature = "server")]
pub(crate) mod browse;
mod check;
mod cook;
mod edit;
mod graph;
mod handlers;
mod info;
mod init;
mod keys;
mod library;
mod locate;
mod lookup;
mod media;
mod open;
mod options;
mod pass;
mod payload;
mod problems;
mod questions;
mod roots;
mod search;
mod setup;
mod ship;
mod sync;
mod watch;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use edit::*;
pub use info::Info;
pub use media::*;
pub use open::{OpenOptions, Storage};
pub use options::{Cancel, Progress, SyncOptions};
use parking_lot::{Mutex, RwLock};
pub use payload::Payload;
pub use questions::*;
pub use ship::*;
pub use watch::{Notice, WatchOptions, Watcher};

use crate::cache::LocalStore;
use crate::catalog::Reader;
use crate::import::Handler;
use crate::model::{Error, Guid, ProjectKind, Result};
use crate::tree::Files;

/// An open project: its catalog, and the means to keep that current.
///
/// Opening is instant and reads no source, so questions are answered from the stored catalog
/// until [`refresh`](Self::refresh), [`sync`](Self::sync) or [`watch`](Self::watch) has looked at
/// the tree. Clones share one catalog, every method may be called from any thread, and reads go
/// on during a sync. Other processes may have the same project open.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let game = folder.path();
/// # std::fs::create_dir(game.join("Assets"))?;
/// # std::fs::write(game.join("Assets/hero.txt"), "a hero")?;
/// use assetdb::AssetDb;
///
/// let db = AssetDb::open(game)?;
/// db.sync()?;
/// let hero = db.asset("Assets/hero.txt")?;
/// assert_eq!(db.path_of(hero.guid)?, "Assets/hero.txt");
/// for user in db.users(&hero)? {
///     println!("{} needs the hero", user.path);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct AssetDb(Arc<Shared>);

struct Shared {
    root: PathBuf,
    kind: ProjectKind,
    options: OpenOptions,
    library: library::Library,
    files: RwLock<Arc<dyn Files>>,
    /// As of the last pass, or of the first call that needed it.
    setup: Mutex<Option<Arc<setup::Setup>>>,
    cooking: cook::Cooking,
    #[cfg(feature = "server")]
    browsing: browse::Browsing,
    store: LocalStore,
}

impl AssetDb {
    /// The project's folder, absolute and with links resolved.
    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// The folder that holds the catalog and all else that can be rebuilt.
    pub fn library(&self) -> &Path {
        self.0.library.folder()
    }

    /// Whose conventions the project follows.
    pub fn kind(&self) -> ProjectKind {
        self.0.kind
    }

    /// `guid` as the project's engine spells it.
    pub fn spell(&self, guid: Guid) -> String {
        // Only Godot has more than one spelling for an id.
        let stored = (self.kind() == ProjectKind::Godot).then(|| self.peek(|reader| reader.asset_with(guid)).ok()?);
        stored.flatten().map_or_else(|| guid.spelled(self.kind()), |asset| asset.guid_text)
    }

    /// Runs `ask` on one unchanging snapshot of the catalog.
    pub(crate) fn read<T>(&self, ask: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        self.0.library.catalog().read(ask).inspect_err(|error| self.0.library.note(error))
    }

    /// As [`read`](Self::read), cheaper, for a single statement.
    pub(crate) fn peek<T>(&self, ask: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        self.0.library.catalog().peek(ask).inspect_err(|error| self.0.library.note(error))
    }

    /// The files that the catalog describes: the working tree, or a git revision.
    pub(crate) fn files(&self) -> Arc<dyn Files> {
        Arc::clone(&self.0.files.read())
    }

    /// Refuses a catalog in memory, which only answers questions.
    pub(crate) fn check_on_disk(&self) -> Result<()> {
        let refusal = "this catalog is in memory, so it only answers questions; open the project on disk to change it";
        if self.0.library.is_on_disk() { Ok(()) } else { Err(Error::Refused(refusal.to_owned())) }
    }

    fn custom_handlers(&self) -> &[Arc<dyn Handler>] {
        &self.0.options.handlers
    }

    fn isolation(&self) -> &[OsString] {
        &self.0.options.isolate
    }
}

impl std::fmt::Debug for AssetDb {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AssetDb").field("root", &self.root()).field("kind", &self.kind()).finish_non_exhaustive()
    }
}
