//! Searching. The catalog ranks; this module works out the filters that an asset's own row cannot answer.

mod relations;
mod settings;
mod warnings;

use std::collections::HashMap;

pub(crate) use warnings::Doubt;
pub use warnings::SearchWarning;

use self::relations::Resolver;
use crate::model::{Asset, AssetId, Result};
use crate::query::{Query, Relation, Test};
use crate::snapshot::Snapshot;

/// One page of a search.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SearchResults {
    /// Best first.
    pub assets: Vec<Asset>,
    /// Why the answer may not be to the question that was meant.
    pub warnings: Vec<SearchWarning>,
}

/// A query that is ready for [`AssetDb::run_search`](crate::AssetDb::run_search).
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Search(Query);

impl Search {
    /// Reads the text that [`AssetDb::search`](crate::AssetDb::search) takes.
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) if a filter cannot take its value.
    pub fn parse(query: &str) -> Result<Self> {
        Query::parse(query).map(Self)
    }

    /// Replaces each asset or folder that the query names by what `rename` makes of it.
    ///
    /// # Errors
    /// Those of `rename`.
    pub fn with_names(self, rename: impl Fn(&str) -> Result<String>) -> Result<Self> {
        let renamed = self.0.resolve(|relation| match relation {
            Relation::Uses(name) => rename(&name).map(Relation::Uses).map(Test::Member),
            Relation::VariantOf(name) => rename(&name).map(Relation::VariantOf).map(Test::Member),
            other => Ok(Test::Member(other)),
        });
        renamed.map(Self)
    }

    /// Whether the answer depends on what has been cooked.
    pub(crate) fn asks_for_status(&self) -> bool {
        let mut terms = self.0.clauses.iter().flat_map(|clause| &clause.terms);
        terms.any(|term| matches!(term.test, Test::Member(Relation::Is(_))))
    }

    pub(crate) fn page(&self, snapshot: &Snapshot, offset: usize, limit: usize) -> Result<SearchResults> {
        let mut resolver = Resolver::new(snapshot);
        let query = self.0.clone().resolve(|relation| resolver.resolve(relation))?;
        let assets = snapshot.catalog.search(&query, offset, limit)?;
        let mut warnings = resolver.warnings;
        // Any match shows that the filters which it had to pass name something.
        for clause in query.clauses.iter().filter(|clause| assets.is_empty() || clause.required().is_none()) {
            for term in &clause.terms {
                warnings.extend(warnings::about_test(snapshot, &term.test)?);
            }
        }
        Ok(SearchResults { assets, warnings })
    }

    /// Every match, with its rank. The lowest is the best.
    pub(crate) fn ranks(&self, snapshot: &Snapshot) -> Result<HashMap<AssetId, u32>> {
        let mut resolver = Resolver::new(snapshot);
        snapshot.catalog.ranks(&self.0.clone().resolve(|relation| resolver.resolve(relation))?)
    }

    pub(crate) fn count(&self, snapshot: &Snapshot) -> Result<usize> {
        let mut resolver = Resolver::new(snapshot);
        snapshot.catalog.count_matches(&self.0.clone().resolve(|relation| resolver.resolve(relation))?)
    }
}
