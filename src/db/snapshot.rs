//! Several queries of one state of the catalog.

use std::ops::Range;
use std::sync::{Arc, Weak};

use super::AssetDb;
use crate::analysis::browse::{
    self, BrowseOptions, Folder, Inventory, InventoryCache, Neighbors, Page, SizeNode, Totals,
};
use crate::analysis::dupes::{self, Duplicate};
use crate::analysis::graph;
use crate::analysis::info::{self, Info};
use crate::analysis::search::{Search, SearchResults};
use crate::analysis::shipped::{self, Shipped};
use crate::analysis::sites::{self, Sites};
use crate::analysis::size::{self, Size};
use crate::analysis::unused::{self, Unused, UnusedOptions};
use crate::analysis::why::{self, Chain};
use crate::catalog::Catalog;
use crate::model::{Asset, AssetRef, AssetType, Direction, Edge, MissingReference, Problem, Result};
use crate::snapshot::{self, lookup, problems};

/// One state of the catalog, which no sync or edit changes. See [`AssetDb::snapshot`].
///
/// Each query answers, and fails, as the method of [`AssetDb`] with its name does. One that also reads
/// source files, as `sites` and `unused_with` do, reads those as they are now.
pub struct Snapshot<'a> {
    state: &'a snapshot::Snapshot<'a>,
    catalog: Weak<Catalog>,
    inventories: &'a InventoryCache,
}

impl AssetDb {
    /// Runs `queries` on one state of the catalog, so that their answers agree whatever a watcher
    /// does meanwhile. Syncs and edits do not wait for it, but the catalog's log grows until it returns.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # std::fs::create_dir(folder.path().join("Assets"))?;
    /// # let db = assetdb::AssetDb::open(folder.path())?;
    /// # db.create("Assets/Notes/plot.txt", b"")?;
    /// let (folders, seq) = db.snapshot(|now| Ok((now.folders("Assets")?, now.last_seq()?)))?;
    /// // Every change since that list is an event after `seq`.
    /// assert_eq!((folders.len(), db.events_since(seq, 100)?.len()), (1, 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed), or what `queries` returns.
    pub fn snapshot<T>(&self, queries: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        let catalog = Arc::downgrade(&self.workspace.library.catalog());
        self.read(|state| queries(&Snapshot { state, catalog, inventories: &self.inventory }))
    }
}

impl Snapshot<'_> {
    /// The number of the latest event that this state includes.
    pub fn last_seq(&self) -> Result<u64> {
        self.state.catalog.last_seq()
    }

    /// See [`AssetDb::asset`].
    pub fn asset<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Asset> {
        self.state.asset(asset.into())
    }

    /// See [`AssetDb::info`].
    pub fn info<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Info> {
        info::info(self.state, asset.into(), "")
    }

    /// See [`AssetDb::assets_in`].
    pub fn assets_in(&self, folder: &str) -> Result<Vec<Asset>> {
        lookup::assets_in(self.state, folder)
    }

    /// See [`AssetDb::search_page`].
    pub fn search_page(&self, query: &str, offset: usize, limit: usize) -> Result<Vec<Asset>> {
        Ok(self.search_with_warnings(query, offset, limit)?.assets)
    }

    /// See [`AssetDb::search_with_warnings`].
    pub fn search_with_warnings(&self, query: &str, offset: usize, limit: usize) -> Result<SearchResults> {
        Search::parse(query)?.page(self.state, offset, limit)
    }

    /// See [`AssetDb::search_count`].
    pub fn search_count(&self, query: &str) -> Result<usize> {
        Search::parse(query)?.count(self.state)
    }

    /// See [`AssetDb::browse`].
    pub fn browse(&self, folder: &str, options: &BrowseOptions) -> Result<Page> {
        browse::page(self.state, &*self.inventory()?, folder, options)
    }

    /// See [`AssetDb::folders`].
    pub fn folders(&self, parent: &str) -> Result<Vec<Folder>> {
        browse::folders(&*self.inventory()?, parent)
    }

    /// See [`AssetDb::folder_sizes`].
    #[doc(hidden)]
    pub fn folder_sizes(&self, folder: &str) -> Result<SizeNode> {
        browse::sizes(self.state, &*self.inventory()?, folder)
    }

    /// See [`AssetDb::totals`].
    pub fn totals(&self) -> Result<Totals> {
        Ok(browse::totals(&*self.inventory()?))
    }

    /// See [`AssetDb::deps`].
    pub fn deps<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Vec<Asset>> {
        graph::neighbors(self.state, asset.into(), Direction::Deps)
    }

    /// See [`AssetDb::users`].
    pub fn users<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Vec<Asset>> {
        graph::neighbors(self.state, asset.into(), Direction::Users)
    }

    /// See [`AssetDb::neighbors`].
    pub fn neighbors<'a>(
        &self,
        asset: impl Into<AssetRef<'a>>,
        direction: Direction,
        only: Option<AssetType>,
        range: Range<usize>,
    ) -> Result<Neighbors> {
        browse::neighbors(self.state, asset.into(), direction, only, range)
    }

    /// See [`AssetDb::sites`].
    pub fn sites<'a>(&self, asset: impl Into<AssetRef<'a>>, direction: Direction) -> Result<Vec<Sites>> {
        sites::sites(self.state, asset.into(), direction)
    }

    /// See [`AssetDb::why_used`].
    pub fn why_used<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Option<Chain>> {
        why::why_used(self.state, asset.into())
    }

    /// See [`AssetDb::unused_with`].
    pub fn unused_with(&self, roots: &[AssetRef], options: &UnusedOptions) -> Result<Unused> {
        unused::unused(self.state, roots, options)
    }

    /// See [`AssetDb::size`].
    pub fn size<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Size> {
        size::size(self.state, asset.into())
    }

    /// See [`AssetDb::shipped`].
    pub fn shipped(&self) -> Result<Shipped> {
        shipped::shipped(self.state)
    }

    /// See [`AssetDb::dupes_with_usage`].
    pub fn dupes_with_usage(&self) -> Result<Vec<Vec<Duplicate>>> {
        dupes::dupes_with_usage(self.state)
    }

    /// See [`AssetDb::edges`].
    pub fn edges(&self) -> Result<Vec<Edge>> {
        self.state.catalog.edges(None)
    }

    /// See [`AssetDb::missing_references`].
    pub fn missing_references(&self) -> Result<Vec<MissingReference>> {
        problems::missing_references(self.state, None)
    }

    /// See [`AssetDb::problems`].
    pub fn problems(&self) -> Result<Vec<Problem>> {
        problems::problems(self.state)
    }

    fn inventory(&self) -> Result<Arc<Inventory>> {
        self.inventories.get(&self.catalog, self.state.catalog)
    }
}

impl std::fmt::Debug for Snapshot<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}
