//! How a sync is steered, watched and stopped.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{AssetPath, stored_variant};

/// Stops work from another thread. Clones share one flag, which is never lowered.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    parent: Option<Arc<Cancel>>,
}

impl Cancel {
    /// One that has not been raised.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the work to stop. It keeps what it has finished, and returns
    /// [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.flag.load(Ordering::Relaxed) || self.parent.as_ref().is_some_and(|parent| parent.is_cancelled())
    }

    /// One that is raised with this one, or alone.
    pub(crate) fn child(&self) -> Self {
        Self { flag: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }
}

/// How far the imports have come.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// Imports finished.
    pub done: u64,
    /// Imports in all.
    pub total: u64,
    /// An estimate of the work finished, in no particular unit. It predicts time better than `done`.
    pub work_done: u64,
    /// An estimate of the work in all.
    pub work_total: u64,
    /// The asset whose import began last.
    pub current: Option<AssetPath>,
}

type Listener = Arc<dyn Fn(&Progress) + Send + Sync>;

/// How to sync. [`AssetDb::sync`](crate::AssetDb::sync) uses the defaults.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let game = folder.path();
/// # std::fs::create_dir(game.join("Assets"))?;
/// # std::fs::write(game.join("Assets/notes.txt"), "")?;
/// # let db = assetdb::AssetDb::open(game)?;
/// use assetdb::{Cancel, SyncOptions};
///
/// let stop = Cancel::new(); // a clone of it can go to a Cancel button
/// let options = SyncOptions::new().jobs(2).cancel(stop.clone()).progress(|now| println!("{}/{}", now.done, now.total));
/// assert_eq!(db.sync_with(&options)?.added, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct SyncOptions {
    pub(crate) skips_imports: bool,
    pub(crate) rehash: bool,
    pub(crate) jobs: Option<usize>,
    pub(crate) variants: Vec<String>,
    pub(crate) skips_default_variant: bool,
    pub(crate) cache: Option<String>,
    pub(crate) cache_read_only: bool,
    pub(crate) shard: Option<(u32, u32)>,
    pub(crate) cancel: Cancel,
    pub(crate) listener: Option<Listener>,
}

impl SyncOptions {
    /// The defaults: cook the default variant on every core, with no team cache.
    pub fn new() -> Self {
        Self::default()
    }

    /// With `false`, updates the catalog and sidecars but cooks nothing.
    pub fn import(self, import: bool) -> Self {
        Self { skips_imports: !import, ..self }
    }

    /// With `true`, reads every source and artifact again, trusting no timestamp.
    pub fn rehash(self, rehash: bool) -> Self {
        Self { rehash, ..self }
    }

    /// Cooks on this many threads. Zero means one for each core.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: (jobs > 0).then_some(jobs), ..self }
    }

    /// Cooks this variant as well as the default one.
    pub fn variant(mut self, name: impl AsRef<str>) -> Self {
        let name = stored_variant(name.as_ref());
        if !name.is_empty() && !self.variants.iter().any(|known| known == name) {
            self.variants.push(name.to_owned());
        }
        self
    }

    /// Cooks these variants as well as the default one, in place of any that were named before.
    #[doc(hidden)]
    pub fn variants(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        names.into_iter().fold(Self { variants: Vec::new(), ..self }, Self::variant)
    }

    /// Uses the team cache at this `file://`, `http(s)://` or `s3://` address.
    pub fn cache(self, url: impl AsRef<str>) -> Self {
        Self { cache: Some(url.as_ref().to_owned()), ..self }
    }

    /// With `true`, downloads from the team cache but never uploads.
    pub fn cache_read_only(self, cache_read_only: bool) -> Self {
        Self { cache_read_only, ..self }
    }

    /// Takes the team cache from `ASSETDB_CACHE` and `ASSETDB_CACHE_READ_ONLY`, as the command line does.
    pub fn cache_from_env(mut self) -> Self {
        // CI systems pass an unset secret as an empty variable.
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        if let Some(url) = variable("ASSETDB_CACHE") {
            self.cache = Some(url);
        }
        if let Some(value) = variable("ASSETDB_CACHE_READ_ONLY") {
            self.cache_read_only = !["0", "f", "false", "n", "no", "off"].contains(&value.to_lowercase().as_str());
        }
        self
    }

    /// Cooks only share `share` of `shares`, counted from 1, into the team cache. Machines with the
    /// same checkout agree on the shares.
    pub fn shard(self, share: u32, shares: u32) -> Self {
        Self { shard: Some((share, shares)), ..self }
    }

    /// Stops when `cancel` is raised.
    pub fn cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// Calls `listener` as imports finish, and a few times a second meanwhile.
    pub fn progress(self, listener: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// The default variant, whose name is empty, and then those asked for.
    pub(crate) fn all_variants(&self) -> impl Iterator<Item = &str> {
        let default = if self.skips_default_variant { None } else { Some("") };
        default.into_iter().chain(self.variants.iter().map(String::as_str))
    }
}

impl std::fmt::Debug for SyncOptions {
    // The cache's address may hold a password.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SyncOptions")
            .field("import", &!self.skips_imports)
            .field("rehash", &self.rehash)
            .field("jobs", &self.jobs)
            .field("variants", &self.variants)
            .field("shard", &self.shard)
            .finish_non_exhaustive()
    }
}
