//! What a content browser shows: folders, sorted pages, sizes, and the graph a step at a time.

use std::fs::File;
use std::ops::Range;

use super::AssetDb;
use crate::analysis::browse::{self, BrowseOptions, Folder, Neighbors, Page, SizeNode, Totals};
use crate::model::{Asset, AssetRef, AssetType, Direction, Result};

impl AssetDb {
    /// The assets in `folder`, which is empty for the project root. The list is kept in memory until
    /// an asset changes, so any page in any order is quick.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # std::fs::create_dir(folder.path().join("Assets"))?;
    /// # let db = assetdb::AssetDb::open(folder.path())?;
    /// # db.create("Assets/Notes/long.txt", b"a long note")?;
    /// # db.create("Assets/short.txt", b"short")?;
    /// use assetdb::{BrowseOptions, BrowseOrder};
    ///
    /// let largest = db.browse("Assets", &BrowseOptions::new().recursive(true).order(BrowseOrder::Size).range(0..1))?;
    /// assert_eq!((largest.assets[0].path.as_str(), largest.total), ("Assets/Notes/long.txt", 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed), or [`Invalid`](crate::Error::Invalid) if the folder lies outside the project.
    pub fn browse(&self, folder: &str, options: &BrowseOptions) -> Result<Page> {
        self.snapshot(|snapshot| snapshot.browse(folder, options))
    }

    /// The folders directly in `parent` that have an asset somewhere below them, by name.
    ///
    /// # Errors
    /// As [`browse`](Self::browse).
    pub fn folders(&self, parent: &str) -> Result<Vec<Folder>> {
        self.snapshot(|snapshot| snapshot.folders(parent))
    }

    /// Where the source bytes below `folder` are, pruned to what a treemap can show.
    ///
    /// # Errors
    /// As [`browse`](Self::browse).
    #[doc(hidden)]
    pub fn folder_sizes(&self, folder: &str) -> Result<SizeNode> {
        self.snapshot(|snapshot| snapshot.folder_sizes(folder))
    }

    /// How many assets there are, by type and by label.
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed).
    pub fn totals(&self) -> Result<Totals> {
        self.snapshot(|snapshot| snapshot.totals())
    }

    /// A `range` of the assets one step from `asset`, of `only` one type or of all.
    ///
    /// # Errors
    /// [`NotFound`](crate::Error::NotFound) or [`NotIndexed`](crate::Error::NotIndexed).
    pub fn neighbors<'a>(
        &self,
        asset: impl Into<AssetRef<'a>>,
        direction: Direction,
        only: Option<AssetType>,
        range: Range<usize>,
    ) -> Result<Neighbors> {
        self.read(|snapshot| browse::neighbors(snapshot, asset.into(), direction, only, range))
    }

    /// A `range` of the assets that have edges, those with most first.
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed).
    #[doc(hidden)]
    pub fn hubs(&self, range: Range<usize>) -> Result<Page> {
        let (assets, total) = self.read(|snapshot| browse::hubs(snapshot, range))?;
        Ok(Page { assets, total })
    }

    /// What is wrong with `Assets.toml`, if anything. Until it is fixed, answers are as of the last pass.
    #[doc(hidden)]
    pub fn config_fault(&self) -> Option<String> {
        browse::config_error(&*self.workspace.files())
    }

    /// A number that changes whenever the problems may have, even if no event says so, as for a damaged sidecar. It is
    /// cheap to poll.
    ///
    /// # Errors
    /// If the catalog cannot be read.
    #[doc(hidden)]
    pub fn problems_mark(&self) -> Result<u64> {
        browse::problems_mark(&self.workspace)
    }

    /// For a program that hands files to others: refuses an asset that a link leads out of the project.
    ///
    /// # Errors
    /// [`Refused`](crate::Error::Refused), or [`Io`](crate::Error::Io) if the file is gone.
    #[doc(hidden)]
    pub fn require_inside(&self, asset: &Asset) -> Result<()> {
        browse::require_inside(&*self.workspace.files(), asset)
    }

    /// Opens an asset's source file, as it is now.
    ///
    /// # Errors
    /// As [`require_inside`](Self::require_inside).
    #[doc(hidden)]
    pub fn open_source(&self, asset: &Asset) -> Result<File> {
        browse::open_source(&self.workspace, asset)
    }
}
