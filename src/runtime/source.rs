//! What the virtual file system needs from a place that holds assets.

use std::any::Any;

use super::{Bytes, Entry, PackId, Record, Variant};
use crate::model::{AssetPath, Guid, Result};

/// A place that assets come from: a pack, a project's loose files, or a game's own container.
///
/// ```
/// use assetdb::runtime::{AssetSource, Assets, Bytes, Entry, Record, Source, Variant, Vfs};
/// use assetdb::{AssetPath, AssetType, Guid, PayloadType, Result};
///
/// /// One text that is compiled into the game.
/// struct BuiltIn(Guid, &'static str);
///
/// impl Source for BuiltIn {
///     fn record(&self, guid: Guid) -> Result<Option<Record>> {
///         let variant = Variant::new(Variant::DEFAULT, PayloadType::new("txt"), AssetSource::Custom, self.1.len() as u64);
///         let entry = Entry::new(self.0, AssetPath::new("credits.txt")?, AssetType::Data, vec![variant]);
///         Ok((guid == self.0).then_some(Record::Asset(entry)))
///     }
///
///     fn guid_of(&self, path: &AssetPath) -> Result<Option<Guid>> {
///         Ok((*path == "credits.txt").then_some(self.0))
///     }
///
///     fn read(&self, _: &Entry, _: &Variant) -> Result<Bytes> {
///         Ok(Vec::from(self.1).into())
///     }
/// }
///
/// let credits = "0906f4eb-c3f0-431b-bcea-132c88ab0c3f".parse()?;
/// let assets = Assets::new(Vfs::new(BuiltIn(credits, "Thanks for playing")));
/// assert_eq!(*assets.load::<String>(credits)?.wait()?, "Thanks for playing");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Source: Any + Send + Sync {
    /// What is known under `guid`; `None` leaves the query to the sources mounted before.
    ///
    /// # Errors
    /// If the source is damaged, or the asset cannot be cooked.
    fn record(&self, guid: Guid) -> Result<Option<Record>>;

    /// The GUID of the asset at `path`.
    ///
    /// # Errors
    /// If the source is damaged.
    fn guid_of(&self, path: &AssetPath) -> Result<Option<Guid>>;

    /// The payload of a variant that this source described.
    ///
    /// # Errors
    /// If it cannot be read, or fails its checksum.
    fn read(&self, entry: &Entry, variant: &Variant) -> Result<Bytes>;

    /// The id that patches know this source by.
    fn id(&self) -> Option<PackId> {
        None
    }

    /// For a patch, the id of the pack that it applies to.
    fn base(&self) -> Option<PackId> {
        None
    }

    /// Whether its assets can change while the game runs. If so, [`changes`](Self::changes) is polled.
    fn is_live(&self) -> bool {
        false
    }

    /// The assets that may have changed since the last call. A source that has lost track
    /// answers with `loaded()`, which is all that are held.
    ///
    /// # Errors
    /// If the source cannot tell. It is asked again later.
    fn changes(&self, _loaded: &dyn Fn() -> Vec<Guid>) -> Result<Vec<Guid>> {
        Ok(Vec::new())
    }
}
