//! [`AssetDb`]: the public face. Each method only hands its work to a layer below.

mod analysis;
mod browse;
mod edits;
mod lookup;
mod open;
mod ship;
mod snapshot;
mod sync;

use std::path::Path;
use std::sync::Arc;

pub use analysis::CheckOptions;
pub use open::OpenOptions;
pub use snapshot::Snapshot;

use crate::analysis::browse::InventoryCache;
use crate::model::{ProjectKind, Result};
use crate::workspace::Workspace;

/// An open project: its catalog, and the means to keep that current.
///
/// Opening is instant and reads no source, so queries are answered from the stored catalog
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
pub struct AssetDb {
    workspace: Arc<Workspace>,
    inventory: Arc<InventoryCache>,
}

impl AssetDb {
    /// The project's folder, absolute and with links resolved.
    pub fn root(&self) -> &Path {
        &self.workspace.root
    }

    /// The folder that holds the catalog and all else that can be rebuilt.
    pub fn library(&self) -> &Path {
        self.workspace.library.folder()
    }

    /// Whose conventions the project follows.
    pub fn kind(&self) -> ProjectKind {
        self.workspace.engine.kind()
    }

    fn new(workspace: Workspace) -> Self {
        Self { workspace: Arc::new(workspace), inventory: Arc::default() }
    }

    fn read<T>(&self, query: impl FnOnce(&crate::snapshot::Snapshot) -> Result<T>) -> Result<T> {
        crate::snapshot::read(&self.workspace, query)
    }
}

impl std::fmt::Debug for AssetDb {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AssetDb").field("root", &self.root()).field("kind", &self.kind()).finish_non_exhaustive()
    }
}
