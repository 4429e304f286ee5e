//! What the virtual file system needs from a place that holds assets.

use std::any::Any;

use super::{Bytes, Entry, PackId, Record, Variant};
use crate::model::{AssetPath, Guid, Result};

/// A place that assets come from: a pack, a project's loose files, or a game's own container.
pub trait Source: Any + Send + Sync {
    /// What is known under `guid`; `None` leaves the question to the sources mounted before.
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
