//! The project as people look through it: by folder, by size, and along edges.

mod inventory;
mod natural;
mod neighbors;
mod sizes;

use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Weak};

pub(crate) use inventory::Inventory;
pub use inventory::{BrowseOrder, Folder};
pub use neighbors::{Neighbor, Neighbors};
pub(crate) use neighbors::{hubs, neighbors};
use parking_lot::Mutex;
pub use sizes::{SizeKind, SizeNode};

use super::search::Search;
use crate::catalog::{Catalog, Fact, Reader};
use crate::config::Config;
use crate::model::listing::{CONFIG_FILE, Stamp, parent};
use crate::model::{Asset, AssetType, Error, Guid, Result, join};
use crate::snapshot::Snapshot;
use crate::tree::{Files, os};
use crate::workspace::{MAX_CONFIG, Workspace};

/// Which of a folder's assets [`AssetDb::browse`](crate::AssetDb::browse) lists, and in what order.
#[derive(Clone, Debug)]
#[must_use]
pub struct BrowseOptions {
    recursive: bool,
    search: String,
    order: BrowseOrder,
    until: Option<Guid>,
    range: Range<usize>,
}

impl Default for BrowseOptions {
    fn default() -> Self {
        Self {
            recursive: false,
            search: String::new(),
            order: BrowseOrder::default(),
            until: None,
            range: 0..usize::MAX,
        }
    }
}

impl BrowseOptions {
    /// The defaults: all that lie directly in the folder, by path.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists the assets of the folders below it too.
    pub fn recursive(self, recursive: bool) -> Self {
        Self { recursive, ..self }
    }

    /// Lists only those that match `query`, as [`AssetDb::search`](crate::AssetDb::search) takes it.
    pub fn search(self, query: &str) -> Self {
        Self { search: query.to_owned(), ..self }
    }

    /// Ends the sorted list with this asset, so that its length says where to scroll to. The list
    /// is empty if the asset is not in it.
    #[doc(hidden)]
    pub fn until(self, last: Guid) -> Self {
        Self { until: Some(last), ..self }
    }

    /// Sorts them this way.
    pub fn order(self, order: BrowseOrder) -> Self {
        Self { order, ..self }
    }

    /// Gives only these positions of the sorted list.
    pub fn range(self, range: Range<usize>) -> Self {
        Self { range, ..self }
    }
}

/// A part of a list of assets.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Page {
    /// The part that was asked for.
    pub assets: Vec<Asset>,
    /// The length of the whole list.
    pub total: usize,
}

/// The project's assets, counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// How many there are.
    pub assets: usize,
    /// Their source bytes.
    pub size: u64,
    /// How many are of each type, commonest first.
    pub types: Vec<(AssetType, usize)>,
    /// How many have each label, commonest first.
    pub labels: Vec<(String, usize)>,
}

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
    /// The inventory of what `reader`, a reader of `catalog`, sees.
    pub fn get(&self, catalog: &Weak<Catalog>, reader: &Reader) -> Result<Arc<Inventory>> {
        let generation = reader.fact(Fact::Generation)?.unwrap_or(0);
        Ok(match &mut *self.0.lock() {
            Some(cached) if cached.catalog.ptr_eq(catalog) && cached.generation == generation => {
                Arc::clone(&cached.inventory)
            }
            cached => {
                let inventory = Arc::new(Inventory::new(reader.briefs()?, reader.label_sets()?));
                *cached = Some(Cached { catalog: catalog.clone(), generation, inventory: Arc::clone(&inventory) });
                inventory
            }
        })
    }
}

/// Empty for the project root.
fn normalized(folder: &str) -> Result<String> {
    join("", folder).ok_or_else(|| {
        Error::invalid(format!("`{folder}` is not a folder inside the project; give it relative to the project root"))
    })
}

pub(crate) fn page(snapshot: &Snapshot, inventory: &Inventory, folder: &str, options: &BrowseOptions) -> Result<Page> {
    let folder = normalized(folder)?;
    let mut listed: Vec<_> = inventory.listed(&folder, options.order).collect();
    if !options.recursive {
        listed.retain(|asset| parent(&asset.path) == folder);
    }
    if !options.search.is_empty() {
        let ranks = Search::parse(&options.search)?.ranks(snapshot)?;
        listed.retain(|asset| ranks.contains_key(&asset.id));
        if options.order == BrowseOrder::BestMatch {
            listed.sort_by_cached_key(|asset| ranks[&asset.id]);
        }
    }
    if let Some(guid) = options.until {
        let last = snapshot.resolve(guid.into())?;
        let length = listed.iter().position(|asset| asset.id == last).map_or(0, |at| at + 1);
        listed.truncate(length);
    }
    let wanted = listed.iter().take(options.range.end).skip(options.range.start);
    Ok(Page { assets: snapshot.catalog.assets(wanted.map(|asset| asset.id))?, total: listed.len() })
}

pub(crate) fn folders(inventory: &Inventory, parent: &str) -> Result<Vec<Folder>> {
    Ok(inventory.subtree(&normalized(parent)?).folders())
}

pub(crate) fn totals(inventory: &Inventory) -> Totals {
    let all = inventory.subtree("");
    Totals { assets: all.assets.len(), size: all.size(), types: inventory.types(), labels: inventory.labels().to_vec() }
}

/// Where the bytes below `folder` are.
pub(crate) fn sizes(snapshot: &Snapshot, inventory: &Inventory, folder: &str) -> Result<SizeNode> {
    let spell = |id| Ok(snapshot.catalog.asset(id)?.map(|asset| asset.guid_text).unwrap_or_default());
    sizes::measure(inventory.subtree(&normalized(folder)?), &spell)
}

/// What is wrong with `Assets.toml`, if anything. No pass runs until that is fixed.
pub(crate) fn config_error(files: &dyn Files) -> Option<String> {
    let error = Config::parse(&files.read(CONFIG_FILE, MAX_CONFIG).ok()?).err()?;
    Some(format!("{CONFIG_FILE}: {error}"))
}

/// Changes with every asset, edge and stored problem, and with `Assets.toml`, whether or not an event says so.
pub(crate) fn problems_mark(workspace: &Workspace) -> Result<u64> {
    let config = workspace.files().stat(CONFIG_FILE).map_or(0, |found| found.changed.as_nanos() as u64);
    workspace.peek(|reader| {
        let generation = reader.fact(Fact::Generation)?.unwrap_or(0);
        let applied_config = reader.fact(Fact::Configuration)?.unwrap_or(0);
        Ok(Stamp::of(&[config, applied_config as u64, generation as u64, reader.problems_mark()? as u64]).0)
    })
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

pub(crate) fn open_source(workspace: &Workspace, asset: &Asset) -> Result<File> {
    let files = workspace.files();
    if !files.is_working_tree() {
        return Err(Error::refused("a git revision has no files to open; open the working tree"));
    }
    require_inside(&*files, asset)?;
    let open = || {
        let file = os::open_file(&workspace.on_disk(&asset.path))?;
        if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a regular file")) }
    };
    open().map_err(Error::io("read", &asset.path))
}
