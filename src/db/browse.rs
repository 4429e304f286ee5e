//! What the asset browser asks, beyond the public API.

use std::ops::Range;
use std::path::PathBuf;

use super::AssetDb;
use crate::analysis::browse::{self, Folder, Inventory, Neighbors, Order, SizeNode};
use crate::model::{Asset, AssetRef, AssetType, Direction, Error, Guid, Result};
use crate::snapshot::{Snapshot, lookup};
use crate::tree::Content;

impl AssetDb {
    pub(crate) fn with_inventory<T>(&self, query: impl FnOnce(&Snapshot, &Inventory) -> Result<T>) -> Result<T> {
        self.inventory.read(&self.workspace, query)
    }

    /// Fails rather than answer from a catalog that is empty because it is being built.
    fn with_indexed_inventory<T>(&self, query: impl FnOnce(&Snapshot, &Inventory) -> Result<T>) -> Result<T> {
        self.with_inventory(|snapshot, inventory| {
            snapshot.catalog.check_indexed()?;
            query(snapshot, inventory)
        })
    }

    pub(crate) fn exact_asset(&self, text: &str) -> Result<Option<Asset>> {
        lookup::exact_asset(&self.workspace, text)
    }

    pub(crate) fn browse(&self, folder: &str, order: Order, range: Range<usize>) -> Result<(Vec<Asset>, usize)> {
        self.with_indexed_inventory(|snapshot, inventory| browse::page(snapshot, inventory, folder, order, range))
    }

    /// The folders directly in `parent` that have an asset somewhere below them.
    pub(crate) fn folders(&self, parent: &str) -> Result<Vec<Folder>> {
        self.with_indexed_inventory(|_, inventory| Ok(inventory.subtree(parent).folders()))
    }

    pub(crate) fn sizes(&self, folder: &str) -> Result<SizeNode> {
        self.with_indexed_inventory(|snapshot, inventory| browse::sizes(snapshot, inventory, folder))
    }

    pub(crate) fn neighbors(
        &self,
        asset: AssetRef,
        direction: Direction,
        only: Option<AssetType>,
        range: Range<usize>,
    ) -> Result<Neighbors> {
        self.read(|snapshot| browse::neighbors(snapshot, asset, direction, only, range))
    }

    pub(crate) fn hubs(&self, range: Range<usize>) -> Result<(Vec<Asset>, usize)> {
        self.read(|snapshot| browse::hubs(snapshot, range))
    }

    pub(crate) fn config_fault(&self) -> Option<String> {
        browse::config_error(&*self.workspace.files())
    }

    pub(crate) fn problems_mark(&self) -> Result<u64> {
        browse::problems_mark(&self.workspace)
    }

    /// Where the asset's thumbnail is, if one has been drawn.
    pub(crate) fn thumbnail_path(&self, guid: Guid) -> PathBuf {
        self.workspace.artifacts.thumbnail_path(guid)
    }

    pub(crate) fn require_inside(&self, asset: &Asset) -> Result<()> {
        browse::require_inside(&*self.workspace.files(), asset)
    }

    /// Opens an asset's source file.
    pub(crate) fn source(&self, asset: &Asset) -> Result<Content> {
        self.require_inside(asset)?;
        self.workspace.files().open(asset.path.as_str()).map_err(Error::io("read", &asset.path))
    }
}
