//! Searching by name, label, type and property.

use super::AssetDb;
use crate::model::{Asset, Guid, Result};
use crate::query::{Query, Relation};

impl AssetDb {
    /// The best `limit` assets that match `query`, best first.
    ///
    /// Words match anywhere in a path or label, whatever their case or Unicode form, and all must
    /// match. A match in the file name outranks one in a label, and that one in a folder; ties go
    /// by file name. An empty query matches every asset.
    ///
    /// | Term | Matches |
    /// |---|---|
    /// | `"two words"`, `-word`, `sword OR axe` | The phrase; assets without the word; either |
    /// | `label:hero` or `l:`, `type:texture` or `t:`, `ext:png`, `is:failed` | That label, type, extension or status |
    /// | `in:Assets/Env` | Anything below the folder |
    /// | `uses:ASSET` | The direct users of the asset |
    /// | `size>1mb`, `width>=2048`, `duration<2` | By size, or by any property |
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let game = folder.path();
    /// # std::fs::create_dir(game.join("Assets"))?;
    /// # std::fs::write(game.join("Assets/HeroSword01.json"), "{}")?;
    /// # std::fs::write(game.join("Assets/sword.txt"), "")?;
    /// # let db = assetdb::AssetDb::open(game)?;
    /// # db.sync()?;
    /// let found = db.search("sword ext:json size<1kb", 50)?;
    /// assert_eq!(found[0].path, "Assets/HeroSword01.json");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) if a filter cannot take its value,
    /// [`NotFound`](crate::Error::NotFound) if `uses:` names no asset, or
    /// [`NotIndexed`](crate::Error::NotIndexed).
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Asset>> {
        self.search_page(query, 0, limit)
    }

    /// Like [`search`](Self::search), but leaves out the best `offset` matches.
    pub fn search_page(&self, query: &str, offset: usize, limit: usize) -> Result<Vec<Asset>> {
        self.prepare_search(query, |asset| self.asset(asset))?.page(offset, limit)
    }

    /// The number of assets that match `query`. Unlike a search, this cannot stop early.
    pub fn search_count(&self, query: &str) -> Result<usize> {
        self.prepare_search(query, |asset| self.asset(asset))?.count()
    }

    /// Parses a query, with `find` to look up the assets that it names.
    pub(crate) fn prepare_search(&self, query: &str, find: impl Fn(&str) -> Result<Asset>) -> Result<Search<'_>> {
        let query = Query::parse(query)?.resolve(|relation| match relation {
            Relation::Uses(asset) => find(&asset).map(|asset| Relation::Uses(asset.guid)),
            Relation::Is(status) => Ok(Relation::Is(status)),
        })?;
        Ok(Search { db: self, query })
    }
}

/// A query that is ready to run.
pub(crate) struct Search<'a> {
    db: &'a AssetDb,
    query: Query<Relation<Guid>>,
}

impl Search<'_> {
    pub fn page(&self, offset: usize, limit: usize) -> Result<Vec<Asset>> {
        self.db.read(|reader| reader.check_indexed().and_then(|()| reader.search(self.query.clone(), offset, limit)))
    }

    pub fn count(&self) -> Result<usize> {
        self.db.read(|reader| reader.check_indexed().and_then(|()| reader.count_matches(self.query.clone())))
    }
}
