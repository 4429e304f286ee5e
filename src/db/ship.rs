//! What comes out of the project: payloads, thumbnails and packs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::AssetDb;
use crate::cook;
use crate::model::{Asset, AssetRef, Result, SyncOptions, stored_variant};
use crate::ship::extract::{self, Extracted};
use crate::ship::loose::LooseSource;
use crate::ship::options::PackOptions;
use crate::ship::pack::{self, PackOutcome, PackReport};
use crate::ship::payload::{self, Payload};

impl AssetDb {
    /// The cooked form of `asset`, in `variant` or else the default one; its source if it has no
    /// cook step. It is cooked first if it is stale, or if its artifact is lost or damaged.
    ///
    /// # Errors
    /// [`Error::ImportFailed`](crate::Error::ImportFailed) if it cannot be cooked, [`Error::NotFound`](crate::Error::NotFound), or [`Error::Invalid`](crate::Error::Invalid)
    /// for an unknown variant.
    pub fn payload<'a>(&self, asset: impl Into<AssetRef<'a>>, variant: Option<&str>) -> Result<Payload> {
        payload::payload(&self.workspace, asset.into(), variant.map_or("", stored_variant))
    }

    /// Writes the asset's [`payload`](Self::payload) to the file `to`, cooking it first if it is stale.
    ///
    /// A name that ends in `.dds` or `.ktx2` picks a texture's container. The texels stay as they are.
    ///
    /// # Errors
    /// As for [`payload`](Self::payload), and [`Error::Refused`](crate::Error::Refused) if `to` is a source or a sidecar
    /// of any project, or names a container that cannot hold the payload.
    pub fn extract<'a>(
        &self,
        asset: impl Into<AssetRef<'a>>,
        variant: Option<&str>,
        to: impl AsRef<Path>,
    ) -> Result<Extracted> {
        extract::extract(&self.workspace, &self.asset(asset)?, variant.map_or("", stored_variant), to.as_ref())
    }

    /// The path of a PNG of the asset, at most 256 pixels on a side; `None` if it has no image.
    ///
    /// It is drawn on the first call, and again once the source, its settings or a file that it
    /// reads has changed. It needs no cook, so it works in Unity and Godot projects too.
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound) for an unknown asset, and [`Error::ImportFailed`](crate::Error::ImportFailed) for a damaged one.
    pub fn thumbnail<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Option<PathBuf>> {
        cook::thumbnail(&self.workspace, &self.read(|snapshot| snapshot.record(asset.into()))?)
    }

    /// The thumbnail that was last drawn of `asset`, which may be out of date. It draws none.
    #[doc(hidden)]
    pub fn cached_thumbnail(&self, asset: &Asset) -> Option<PathBuf> {
        Some(self.workspace.artifacts.thumbnail_path(asset.guid)).filter(|file| file.exists())
    }

    /// Finds what changed, cooks what will be shipped, and writes `index.bin` and `data.pack` in `dir`.
    ///
    /// The same cooked assets and options give the same bytes. Nothing is written in the source
    /// directories, and on any error `dir` keeps the pack that it had.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let game = folder.path();
    /// # std::fs::create_dir(game.join("Assets"))?;
    /// # std::fs::write(game.join("Assets/intro.txt"), "Once upon a time")?;
    /// use assetdb::{AssetDb, PackOptions, runtime::Vfs};
    ///
    /// AssetDb::open(game)?.pack(game.join("build"), &PackOptions::new().root("Assets/intro.txt"))?;
    /// assert_eq!(&*Vfs::open(game.join("build"))?.read("Assets/intro.txt", None)?, b"Once upon a time");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Refused`](crate::Error::Refused), naming each one, if an asset to be shipped has failed or refers to one
    /// that is missing; [`Error::NotFound`](crate::Error::NotFound) for an unknown root; [`Error::Invalid`](crate::Error::Invalid) for a bad option.
    pub fn pack(&self, dir: impl AsRef<Path>, options: &PackOptions) -> Result<PackReport> {
        self.try_pack(dir, options)?.into_result()
    }

    /// The project as a source for the runtime, in the default variant. A load cooks its asset
    /// first if the catalog knows it to be stale.
    pub fn loose_source(&self) -> LooseSource {
        self.loose_source_with(&SyncOptions::new())
    }

    /// As [`loose_source`](Self::loose_source), with the variants and the team cache of `options`.
    pub fn loose_source_with(&self, options: &SyncOptions) -> LooseSource {
        LooseSource::new(Arc::clone(&self.workspace), options)
    }

    /// As [`pack`](Self::pack), but assets that cannot be shipped are data rather than an error.
    ///
    /// # Errors
    /// The others of [`pack`](Self::pack).
    pub fn try_pack(&self, dir: impl AsRef<Path>, options: &PackOptions) -> Result<PackOutcome> {
        pack::pack(&self.workspace, dir.as_ref(), options)
    }
}
