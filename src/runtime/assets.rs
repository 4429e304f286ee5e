//! The asset server as a game sees it: typed loads, their options, and hot reload.

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use super::budget::Budget;
use super::loader::{Kind, Loaders};
use super::shared::Shared;
use super::slot::lock;
use super::workers::Workers;
use super::{AssetHandle, LoadContext, LoadError, LoaderError, Usage, Vfs, payloads};
use crate::format::PayloadType;
use crate::model::{Guid, Result};

const DEFAULT_THREADS: usize = 2;
/// How often a live source is asked what changed.
const RELOAD_INTERVAL: Duration = Duration::from_millis(50);

/// Loads assets by GUID, and shares each among all who ask. Clones are the same server.
#[derive(Clone)]
pub struct Assets(Arc<Shared>);

/// Configures an [`Assets`].
#[must_use]
pub struct AssetsBuilder {
    vfs: Vfs,
    loaders: Loaders,
    variants: Vec<String>,
    budget: Option<u64>,
    threads: usize,
    reloads_itself: bool,
}

/// How [`Assets::load_with`] loads. The default is the asset alone, on the calling thread.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct LoadOptions {
    background: bool,
    dependencies: bool,
}

impl LoadOptions {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns the handle at once, and loads on another thread.
    pub fn in_background(self) -> Self {
        Self { background: true, ..self }
    }

    /// Also loads all that the asset needs at run time, and keeps it for as long as the handle lives.
    pub fn with_dependencies(self) -> Self {
        Self { dependencies: true, ..self }
    }
}

impl AssetsBuilder {
    /// Registers the loader for `T`, in place of any earlier one.
    ///
    /// A dependency whose payload is one of `payload_types` is loaded as `T`. For an asset with no
    /// cook step the payload type is its extension. A loader must not wait for an asset that
    /// refers back to its own.
    pub fn loader<T: Send + Sync + 'static>(
        mut self,
        payload_types: &[PayloadType],
        load: impl Fn(LoadContext<'_>) -> Result<T, LoaderError> + Send + Sync + 'static,
    ) -> Self {
        self.loaders.add(payload_types, load);
        self
    }

    /// The variants that this machine can use, best first. Unless set, the costliest counts as the best.
    pub fn variants(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { variants: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Limits the bytes of loaded assets. Each load takes the best variant that still fits.
    pub fn budget(self, bytes: u64) -> Self {
        Self { budget: Some(bytes), ..self }
    }

    /// The number of threads for background loads; two unless set. With none, every load blocks.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: count, ..self }
    }

    /// Lets content change only inside [`Assets::reload_changed`], such as between two frames.
    pub fn manual_reload(self) -> Self {
        Self { reloads_itself: false, ..self }
    }

    /// Starts the server.
    pub fn build(self) -> Assets {
        let is_live = self.vfs.sources().any(|source| source.is_live());
        let shared = Arc::new(Shared {
            vfs: self.vfs,
            loaders: self.loaders,
            budget: Budget::new(self.budget),
            variants: self.variants,
            workers: Workers::new(self.threads),
            slots: Mutex::default(),
            groups: is_live.then(Mutex::default),
            reloading: Mutex::new(()),
        });
        if is_live && self.reloads_itself {
            let weak = Arc::downgrade(&shared);
            // Without this thread, `reload_changed` still works.
            let _ = std::thread::Builder::new().name("assetdb-reload".to_owned()).spawn(move || {
                while weak.upgrade().map(|shared| Assets(shared).reload_changed()).is_some() {
                    std::thread::sleep(RELOAD_INTERVAL);
                }
            });
        }
        Assets(shared)
    }
}

impl Assets {
    /// A server with the built-in loaders and no memory budget.
    pub fn new(vfs: Vfs) -> Self {
        Self::builder(vfs).build()
    }

    /// A server to configure. It starts with the built-in loaders.
    pub fn builder(vfs: Vfs) -> AssetsBuilder {
        AssetsBuilder {
            vfs,
            loaders: payloads::loaders(),
            variants: Vec::new(),
            budget: None,
            threads: DEFAULT_THREADS,
            reloads_itself: true,
        }
    }

    /// The file system that it loads from.
    pub fn vfs(&self) -> &Vfs {
        &self.0.vfs
    }

    /// Loads an asset as `T` and waits for it. If someone holds it or is loading it, that work is shared.
    ///
    /// # Errors
    /// If it is unknown or damaged, does not fit in the budget, or its loader fails.
    pub fn load<T: Send + Sync + 'static>(&self, guid: Guid) -> Result<AssetHandle<T>, LoadError> {
        self.load_with(guid, LoadOptions::new())
    }

    /// Starts to load an asset as `T`. The handle reports the outcome.
    pub fn load_in_background<T: Send + Sync + 'static>(&self, guid: Guid) -> AssetHandle<T> {
        self.start(guid, LoadOptions::new().in_background())
    }

    /// Loads an asset as `T`, in the background or with its dependencies.
    ///
    /// # Errors
    /// As for [`load`](Self::load), for any of the assets. In the background, the handle reports them instead.
    pub fn load_with<T: Send + Sync + 'static>(
        &self,
        guid: Guid,
        options: LoadOptions,
    ) -> Result<AssetHandle<T>, LoadError> {
        let handle = self.start(guid, options);
        if !options.background {
            handle.wait()?;
        }
        Ok(handle)
    }

    /// The memory that loaded assets take.
    pub fn usage(&self) -> Usage {
        self.0.budget.usage()
    }

    /// Changes the memory budget for later loads. Nothing that is held is evicted.
    pub fn set_budget(&self, bytes: Option<u64>) {
        self.0.budget.set_limit(bytes);
    }

    /// Loads again each held asset that has changed, and returns those that now have new content.
    ///
    /// A background thread calls this, unless [`AssetsBuilder::manual_reload`] was chosen.
    ///
    /// # Errors
    /// If a source cannot tell what changed. An asset that fails to reload says so through its handle.
    pub fn reload_changed(&self) -> Result<Vec<Guid>> {
        let _one_at_a_time = lock(&self.0.reloading);
        let held = || lock(&self.0.slots).keys().map(|&(guid, _)| guid).collect();
        let mut changed = HashSet::new();
        for source in self.0.vfs.sources() {
            changed.extend(source.changes(&held)?);
        }
        if changed.is_empty() {
            return Ok(Vec::new());
        }

        let slots: Vec<_> = lock(&self.0.slots).values().cloned().collect();
        let reloaded = slots.iter().filter_map(Weak::upgrade).filter(|slot| slot.depends_on(&changed) && slot.reload());
        let mut guids: Vec<_> = reloaded.map(|slot| slot.guid).collect();
        let groups = self.0.groups.as_ref().map(|groups| lock(groups).clone()).unwrap_or_default();
        groups.iter().filter_map(Weak::upgrade).for_each(|group| group.refresh(&changed));
        guids.sort_unstable();
        guids.dedup();
        Ok(guids)
    }

    fn start<T: Send + Sync + 'static>(&self, guid: Guid, options: LoadOptions) -> AssetHandle<T> {
        let slot = self.0.slot(guid, Kind::of::<T>());
        let group = options.dependencies.then(|| self.0.group(&slot));
        // A queued job holds nothing, so dropping the handle cancels it.
        if options.background {
            match group.as_ref().map(Arc::downgrade) {
                Some(group) => self.0.workers.run(move || drop(group.upgrade().map(|group| group.finish()))),
                None if slot.state().is_settled() => {}
                None => {
                    let slot = Arc::downgrade(&slot);
                    self.0.workers.run(move || drop(slot.upgrade().map(|slot| slot.finish())));
                }
            }
        }
        AssetHandle::new(slot, group)
    }
}

impl fmt::Debug for Assets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assets").field("vfs", &self.0.vfs).field("usage", &self.usage()).finish()
    }
}

impl fmt::Debug for AssetsBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AssetsBuilder").field("variants", &self.variants).finish_non_exhaustive()
    }
}
