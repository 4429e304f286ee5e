//! What listeners are told.

use super::{AssetPath, Guid, named_enum};

named_enum! {
    /// What an [`Event`] reports.
    pub enum EventKind {
        /// A watcher has finished its first full sync.
        Ready = "ready",
        /// An asset entered the catalog.
        Added = "added",
        /// An asset's content, settings or labels changed.
        Modified = "modified",
        /// An asset has a new path.
        Moved = "moved",
        /// An asset left the catalog.
        Removed = "removed",
        /// An asset has a new artifact.
        Imported = "imported",
        /// An asset could not be cooked, or a bad setting keeps it from being tried.
        Failed = "failed",
        /// Events that the listener never saw are gone, so it must ask afresh for what it shows.
        Reset = "reset",
    }
}

/// One change to the catalog, stored in the same transaction as the change itself.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Event {
    /// Grows with each event, across processes and restarts.
    pub seq: u64,
    /// What happened.
    pub kind: EventKind,
    /// The asset; `None` for `Ready` and `Reset`.
    pub guid: Option<Guid>,
    /// Its path; for `Removed`, its last one.
    pub path: Option<AssetPath>,
    /// For `Moved`, where it was.
    pub old_path: Option<AssetPath>,
    /// The assets to reload with it: its users, and the users of whatever takes it as an input.
    /// Where that has an event of its own in the same pass or cook, that event names them.
    pub dependents: Vec<Guid>,
    /// For `Imported` and `Failed`, the variant; `None` for the default one.
    pub variant: Option<String>,
    /// For `Failed`, the cause and the remedy.
    pub message: Option<String>,
}

#[cfg(feature = "catalog")]
impl Event {
    /// An event about no asset, not yet numbered.
    pub(crate) fn bare(kind: EventKind) -> Self {
        Self {
            seq: 0,
            kind,
            guid: None,
            path: None,
            old_path: None,
            dependents: Vec::new(),
            variant: None,
            message: None,
        }
    }

    pub(crate) fn about(kind: EventKind, guid: Guid, path: &AssetPath) -> Self {
        Self { guid: Some(guid), path: Some(path.clone()), ..Self::bare(kind) }
    }

    /// `variant` is empty for the default one.
    pub(crate) fn imported(guid: Guid, path: &AssetPath, variant: &str) -> Self {
        let variant = (!variant.is_empty()).then(|| variant.to_owned());
        Self { variant, ..Self::about(EventKind::Imported, guid, path) }
    }

    pub(crate) fn failed(guid: Guid, path: &AssetPath, variant: &str, message: String) -> Self {
        Self { kind: EventKind::Failed, message: Some(message), ..Self::imported(guid, path, variant) }
    }
}
