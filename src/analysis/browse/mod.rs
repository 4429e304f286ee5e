//! The project as people look through it: by folder, by size, and along edges.

mod inventory;
mod neighbors;
mod sizes;

use std::ops::Range;
use std::sync::{Arc, Weak};

pub(crate) use inventory::{Folder, Inventory, Order, tally};
pub(crate) use neighbors::Neighbor;
use parking_lot::Mutex;
pub(crate) use sizes::{SizeKind, SizeNode};

pub(crate) use neighbors::{Neighbors, hubs, neighbors};

use crate::catalog::{Catalog, Fact};
use crate::config::Config;
use crate::model::listing::CONFIG_FILE;
use crate::model::{Asset, Error, Result};
use crate::snapshot::Snapshot;
use crate::tree::Files;
use crate::workspace::{MAX_CONFIG, Workspace};

/// The last inventory, which is taken again only when assets have changed.
#[derive(Default)]
pub(crate) struct InventoryCache(Mutex<Option<Cached>>);

struct Cached {
    /// A rebuilt catalog counts its generations from the start.
    catalog: Weak<Catalog>,
    generation: i64,
    inventory: Arc<Inventory>,
}

impl InventoryCache {
    /// Runs `query` on one snapshot and its inventory, even before the first pass.
    pub fn read<T>(&self, workspace: &Workspace, query: impl FnOnce(&Snapshot, &Inventory) -> Result<T>) -> Result<T> {
        let catalog = Arc::downgrade(&workspace.library.catalog());
        workspace.read(|reader| {
            let generation = reader.fact(Fact::Generation)?.unwrap_or(0);
            let inventory = match &mut *self.0.lock() {
                Some(cached) if cached.catalog.ptr_eq(&catalog) && cached.generation == generation => {
                    Arc::clone(&cached.inventory)
                }
                cached => {
                    let inventory = Arc::new(Inventory::new(reader.briefs()?, reader.label_sets()?));
                    *cached = Some(Cached { catalog, generation, inventory: Arc::clone(&inventory) });
                    inventory
                }
            };
            query(&Snapshot::new(workspace, reader), &inventory)
        })
    }
}

/// A range of the assets below `folder`, and how many there are.
pub(crate) fn page(
    snapshot: &Snapshot,
    inventory: &Inventory,
    folder: &str,
    order: Order,
    range: Range<usize>,
) -> Result<(Vec<Asset>, usize)> {
    let assets = snapshot.catalog.assets(inventory.ids(folder, order).take(range.end).skip(range.start))?;
    Ok((assets, inventory.subtree(folder).assets.len()))
}

/// Where the bytes below `folder` are.
pub(crate) fn sizes(snapshot: &Snapshot, inventory: &Inventory, folder: &str) -> Result<SizeNode> {
    let spell = |id| Ok(snapshot.catalog.asset(id)?.map(|asset| asset.guid_text).unwrap_or_default());
    sizes::measure(inventory.subtree(folder), &spell)
}

/// What is wrong with `Assets.toml`, if anything. No pass runs until that is fixed.
pub(crate) fn config_error(files: &dyn Files) -> Option<String> {
    let error = Config::parse(&files.read(CONFIG_FILE, MAX_CONFIG).ok()?).err()?;
    Some(format!("{CONFIG_FILE}: {error}"))
}

/// Changes with the problems that no event announces, such as a damaged sidecar or `Assets.toml`.
pub(crate) fn problems_mark(workspace: &Workspace) -> Result<u64> {
    let config = workspace.files().stat(CONFIG_FILE).map_or(0, |found| found.changed.as_nanos() as u64);
    Ok(config ^ workspace.peek(|reader| reader.problems_mark())? as u64)
}

/// Refuses an asset that a link leads out of the project, even one that was put there since the last pass.
pub(crate) fn require_inside(files: &dyn Files, asset: &Asset) -> Result<()> {
    let path = asset.path.as_str();
    files.stat(path).map_err(Error::io("read", path))?;
    if files.is_inside(path) {
        return Ok(());
    }
    Err(Error::refused(format!("{path} is a link to a file outside the project, which the service does not read")))
}
