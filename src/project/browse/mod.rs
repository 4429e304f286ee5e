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

use super::AssetDb;
use super::setup::{CONFIG_FILE, MAX_CONFIG};
use crate::catalog::{Catalog, Fact, Reader};
use crate::config::Config;
use crate::model::{Asset, Error, Result};
use crate::tree::Content;

/// The last inventory.
#[derive(Default)]
pub(super) struct Browsing(Mutex<Option<Taken>>);

/// An inventory, with the catalog and generation that it was taken from. A rebuilt catalog counts
/// its generations from the start.
type Taken = (Weak<Catalog>, i64, Arc<Inventory>);

impl AssetDb {
    /// Runs `ask` on one snapshot and its inventory, which is taken only when assets have changed.
    pub(crate) fn with_inventory<T>(&self, ask: impl FnOnce(&Reader, &Inventory) -> Result<T>) -> Result<T> {
        let catalog = Arc::downgrade(&self.0.library.catalog());
        self.read(|reader| {
            let generation = reader.fact(Fact::Generation)?.unwrap_or(0);
            let inventory = match &mut *self.0.browsing.0.lock() {
                Some((from, at, inventory)) if from.ptr_eq(&catalog) && *at == generation => Arc::clone(inventory),
                last => {
                    let inventory = Arc::new(Inventory::new(reader.briefs()?, reader.label_sets()?));
                    Arc::clone(&last.insert((catalog, generation, inventory)).2)
                }
            };
            ask(reader, &inventory)
        })
    }

    /// The asset with this very path or GUID. It never looks for similar names, so a miss is as quick as a hit.
    pub(crate) fn exact_asset(&self, text: &str) -> Result<Option<Asset>> {
        self.peek(|reader| match text.parse() {
            Ok(guid) => reader.asset_with(guid),
            Err(_) => reader.id_at(text)?.map_or(Ok(None), |id| reader.asset(id)),
        })
    }

    /// A range of the assets below `folder`, and how many there are.
    pub(crate) fn browse(&self, folder: &str, order: Order, range: Range<usize>) -> Result<(Vec<Asset>, usize)> {
        self.with_inventory(|reader, inventory| {
            let assets = reader.assets(inventory.ids(folder, order).take(range.end).skip(range.start))?;
            Ok((assets, inventory.subtree(folder).assets.len()))
        })
    }

    /// The folders directly in `parent` that have an asset somewhere below them.
    pub(crate) fn folders(&self, parent: &str) -> Result<Vec<Folder>> {
        self.with_inventory(|_, inventory| Ok(inventory.subtree(parent).folders()))
    }

    /// Where the bytes below `folder` are.
    pub(crate) fn sizes(&self, folder: &str) -> Result<SizeNode> {
        self.with_inventory(|reader, inventory| {
            let spell = |id| Ok(reader.asset(id)?.map(|asset| asset.guid_text).unwrap_or_default());
            sizes::measure(inventory.subtree(folder), &spell)
        })
    }

    /// What is wrong with `Assets.toml`, if anything. No pass runs until that is mended.
    pub(crate) fn config_fault(&self) -> Option<String> {
        let fault = Config::parse(&self.files().read(CONFIG_FILE, MAX_CONFIG).ok()?).err()?;
        Some(format!("{CONFIG_FILE}: {fault}"))
    }

    /// Changes with the problems that no event announces, such as a damaged sidecar or `Assets.toml`.
    pub(crate) fn problems_mark(&self) -> Result<u64> {
        let config = self.files().stat(CONFIG_FILE).map_or(0, |found| found.changed.as_nanos() as u64);
        Ok(config ^ self.peek(|reader| reader.problems_mark())? as u64)
    }

    /// Refuses an asset that a link leads out of the project, even one that was put there since the last pass.
    pub(crate) fn confine(&self, asset: &Asset) -> Result<()> {
        let (files, path) = (self.files(), asset.path.as_str());
        files.stat(path).map_err(Error::io("read", path))?;
        if files.is_inside(path) {
            return Ok(());
        }
        Err(Error::Refused(format!("{path} is a link to a file outside the project, which the service does not read")))
    }

    /// Opens an asset's source file.
    pub(crate) fn source(&self, asset: &Asset) -> Result<Content> {
        self.confine(asset)?;
        self.files().open(asset.path.as_str()).map_err(Error::io("read", &asset.path))
    }
}
