//! Finds assets by path for the linker, from memory once that is quicker than asking the catalog.

use rustc_hash::FxHashMap;

use crate::catalog::{Reader, path_key};
use crate::model::{AssetId, AssetPath, LookupKey, Result};

/// Loading one path costs about this many times less than looking one up.
const LOOKUP_COST: u64 = 8;

#[derive(Clone, Copy)]
pub(super) struct Found {
    pub id: AssetId,
    /// Whether its path is spelled just as was asked.
    pub is_exact: bool,
}

/// It holds only while no asset comes, goes or moves.
#[derive(Default)]
pub(super) struct Locator {
    /// Whether any asset is known to have left a path.
    pub knows_the_past: bool,
    lookups_until_loading: u64,
    /// One asset for each key. Where several share one, the catalog decides.
    loaded: Option<FxHashMap<LookupKey, (AssetId, AssetPath)>>,
}

impl Locator {
    pub fn new(reader: &Reader, asset_count: u64) -> Result<Self> {
        let lookups_until_loading = asset_count / LOOKUP_COST;
        Ok(Self { knows_the_past: reader.has_vacated_paths()?, lookups_until_loading, loaded: None })
    }

    pub fn locate(&mut self, reader: &Reader, path: &str) -> Result<Option<Found>> {
        if self.lookups_until_loading > 0 {
            self.lookups_until_loading -= 1;
        } else {
            let loaded = match &mut self.loaded {
                Some(loaded) => loaded,
                unloaded => unloaded.insert(reader.paths_by_key()?.into_iter().collect()),
            };
            match loaded.get(&path_key(path)) {
                None => return Ok(None),
                Some((id, known)) if *known == path => return Ok(Some(Found { id: *id, is_exact: true })),
                Some(_) => {}
            }
        }
        Ok(reader.locate(path)?.map(|found| Found { id: found.id, is_exact: found.path == path }))
    }
}
