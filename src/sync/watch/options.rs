//! How to watch, and what a watcher says besides events.

use std::time::Duration;

use crate::model::SyncOptions;

/// How to watch. [`AssetDb::watch`](crate::AssetDb::watch) uses the defaults.
#[derive(Clone, Debug, Default)]
pub struct WatchOptions {
    pub(crate) sync: SyncOptions,
    pub(super) poll: Option<Duration>,
    pub(super) skips_sidecars: bool,
}

impl WatchOptions {
    /// The defaults: the system's notifications, and the default [`SyncOptions`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Syncs with these options.
    pub fn sync(self, sync: SyncOptions) -> Self {
        Self { sync, ..self }
    }

    /// Looks at the whole tree at this interval, for network drives that report no changes.
    pub fn poll(self, interval: Duration) -> Self {
        Self { poll: Some(interval), ..self }
    }

    /// With `false`, the watcher writes only in the library: no sidecar, and no registry. A new
    /// file's GUID waits in the catalog for an explicit sync or edit to save it.
    pub fn sidecars(self, sidecars: bool) -> Self {
        Self { skips_sidecars: !sidecars, ..self }
    }
}

/// Something that the user should hear, which is about no asset.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Notice {
    /// What happened, and the remedy if there is one.
    pub message: String,
}

impl std::fmt::Display for Notice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}
