//! From GUIDs to paths and back, searching, and what has happened lately.

use super::AssetDb;
use crate::analysis::info::{self, Info};
use crate::analysis::search::{Search, SearchResults};
use crate::model::{Asset, AssetPath, AssetRef, Event, Guid, Result, stored_variant};
use crate::snapshot::{lookup, variants};

impl AssetDb {
    /// `guid` as the project's engine spells it.
    pub fn spell(&self, guid: Guid) -> String {
        lookup::spell(&self.workspace, guid)
    }

    /// Whether a diff pass has ever finished. Until one has, queries give [`Error::NotIndexed`](crate::Error::NotIndexed).
    ///
    /// # Errors
    /// If the catalog cannot be read.
    pub fn is_indexed(&self) -> Result<bool> {
        self.workspace.peek(|catalog| catalog.is_indexed())
    }

    /// The asset with this GUID or path. A sub-asset's GUID gives its parent, and a path in the
    /// wrong case still finds its asset.
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound), with paths that look like the one given, or [`Error::NotIndexed`](crate::Error::NotIndexed).
    pub fn asset<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Asset> {
        lookup::asset(&self.workspace, asset.into())
    }

    /// The asset with this very path or GUID. Unlike [`asset`](Self::asset) it tries no other
    /// spelling and looks for no similar names, so a miss is as quick as a hit.
    ///
    /// # Errors
    /// If the catalog cannot be read.
    #[doc(hidden)]
    pub fn exact_asset(&self, text: &str) -> Result<Option<Asset>> {
        lookup::exact_asset(&self.workspace, text)
    }

    /// The GUID of the asset at `path`; `None` if there is none.
    ///
    /// # Errors
    /// [`Error::NotIndexed`](crate::Error::NotIndexed), or [`Error::Invalid`](crate::Error::Invalid) if the path leads out of the project.
    pub fn guid_of(&self, path: &str) -> Result<Option<Guid>> {
        lookup::guid_of(&self.workspace, &AssetPath::new(path)?)
    }

    /// The path of the asset with `guid`. This is the quickest look-up.
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound) or [`Error::NotIndexed`](crate::Error::NotIndexed).
    pub fn path_of(&self, guid: Guid) -> Result<AssetPath> {
        lookup::path_of(&self.workspace, guid)
    }

    /// Every asset, by path.
    ///
    /// # Errors
    /// [`Error::NotIndexed`](crate::Error::NotIndexed).
    pub fn assets(&self) -> Result<Vec<Asset>> {
        self.assets_in("")
    }

    /// The assets anywhere below `folder`, by path.
    ///
    /// # Errors
    /// [`Error::NotIndexed`](crate::Error::NotIndexed), or [`Error::Invalid`](crate::Error::Invalid) if the folder lies outside the project.
    pub fn assets_in(&self, folder: &str) -> Result<Vec<Asset>> {
        self.read(|snapshot| lookup::assets_in(snapshot, folder))
    }

    /// All that is known about `asset`.
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound), [`Error::NotIndexed`](crate::Error::NotIndexed) or [`Error::Config`](crate::Error::Config).
    pub fn info<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Info> {
        self.read(|snapshot| info::info(snapshot, asset.into(), ""))
    }

    /// As [`info`](Self::info), with the settings, status and import of `variant`. It cooks nothing.
    ///
    /// # Errors
    /// As for [`info`](Self::info), and [`Error::Invalid`](crate::Error::Invalid) for an unknown variant.
    pub fn variant_info<'a>(&self, asset: impl Into<AssetRef<'a>>, variant: &str) -> Result<Info> {
        let variant = stored_variant(variant);
        if !variant.is_empty() {
            variants::check_variants(&self.workspace, &[variant.to_owned()])?;
        }
        self.read(|snapshot| info::info(snapshot, asset.into(), variant))
    }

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
    /// | `uses:ASSET`, `uses:FOLDER` | The direct users of the asset, or of any in the folder |
    /// | `is:unused`, `is:addressable`, `variantof:PREFAB` | What `unused` lists; Unity's Addressables; prefab variants |
    /// | `isReadable=1`, `maxSize>1024` | By an import setting |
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
    /// [`NotFound`](crate::Error::NotFound) if `uses:` names no asset or folder, or
    /// [`NotIndexed`](crate::Error::NotIndexed).
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Asset>> {
        self.search_page(query, 0, limit)
    }

    /// Like [`search`](Self::search), but leaves out the best `offset` matches.
    pub fn search_page(&self, query: &str, offset: usize, limit: usize) -> Result<Vec<Asset>> {
        Ok(self.search_with_warnings(query, offset, limit)?.assets)
    }

    /// Like [`search_page`](Self::search_page), with a warning for each filter that names nothing in the project.
    pub fn search_with_warnings(&self, query: &str, offset: usize, limit: usize) -> Result<SearchResults> {
        self.run_search(&Search::parse(query)?, offset, limit)
    }

    /// The number of assets that match `query`. Unlike a search, this cannot stop early.
    pub fn search_count(&self, query: &str) -> Result<usize> {
        self.count_matches(&Search::parse(query)?)
    }

    /// As [`search_with_warnings`](Self::search_with_warnings), for a query that is parsed already.
    #[doc(hidden)]
    pub fn run_search(&self, search: &Search, offset: usize, limit: usize) -> Result<SearchResults> {
        self.read(|snapshot| search.page(snapshot, offset, limit))
    }

    /// As [`search_count`](Self::search_count), for a query that is parsed already.
    #[doc(hidden)]
    pub fn count_matches(&self, search: &Search) -> Result<usize> {
        self.read(|snapshot| search.count(snapshot))
    }

    /// The names of the variants that `Assets.toml` and the sidecars declare, sorted.
    ///
    /// # Errors
    /// [`Error::Config`](crate::Error::Config), or the catalog cannot be read.
    pub fn variants(&self) -> Result<Vec<String>> {
        variants::variants(&self.workspace)
    }

    /// The number of the latest event; 0 before the first.
    ///
    /// # Errors
    /// If the catalog cannot be read.
    pub fn last_seq(&self) -> Result<u64> {
        self.workspace.peek(|catalog| catalog.last_seq())
    }

    /// The first `limit` events after number `seq`, from any process. The latest 65,536 are kept;
    /// asking for older ones gives a single [`Reset`](crate::EventKind::Reset).
    ///
    /// # Errors
    /// If the catalog cannot be read.
    pub fn events_since(&self, seq: u64, limit: usize) -> Result<Vec<Event>> {
        self.workspace.read(|catalog| catalog.events_since(seq, limit))
    }
}
