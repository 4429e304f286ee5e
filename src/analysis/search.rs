//! Searching by name, label, type and property.

use crate::model::{Asset, Guid, Result};
use crate::query::{Query, Relation};
use crate::snapshot::Snapshot;

/// A query that is ready to run.
pub(crate) struct Search(Query<Relation<Guid>>);

impl Search {
    /// Parses a query, with `find` to look up the assets that it names.
    pub fn parse(query: &str, find: impl Fn(&str) -> Result<Asset>) -> Result<Self> {
        let query = Query::parse(query)?.resolve(|relation| match relation {
            Relation::Uses(asset) => find(&asset).map(|asset| Relation::Uses(asset.guid)),
            Relation::Is(status) => Ok(Relation::Is(status)),
            Relation::EngineType(name) => Ok(Relation::EngineType(name)),
        })?;
        Ok(Self(query))
    }

    pub fn page(&self, snapshot: &Snapshot, offset: usize, limit: usize) -> Result<Vec<Asset>> {
        snapshot.catalog.search(self.0.clone(), offset, limit)
    }

    pub fn count(&self, snapshot: &Snapshot) -> Result<usize> {
        snapshot.catalog.count_matches(self.0.clone())
    }
}
