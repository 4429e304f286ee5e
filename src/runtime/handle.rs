//! What game code holds on to.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::group::Group;
use super::slot::Slot;
use super::{Entry, LoadError};
use crate::model::Guid;

/// How far a load has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum LoadState {
    /// It, or a dependency that was asked for, is still on its way.
    Loading,
    /// It is ready, with any dependencies that were asked for.
    Loaded,
    /// It or a dependency failed. After a failed reload, [`AssetHandle::get`] keeps the last good content.
    Failed(LoadError),
}

/// A shared, typed reference to an asset. The asset is freed when its last handle is dropped.
///
/// Keep the handle and call [`get`](Self::get) when you need the content: after a reload it gives the new one.
pub struct AssetHandle<T> {
    slot: Arc<Slot>,
    group: Option<Arc<Group>>,
    asset: PhantomData<fn() -> T>,
}

impl<T: Send + Sync + 'static> AssetHandle<T> {
    pub(super) fn new(slot: Arc<Slot>, group: Option<Arc<Group>>) -> Self {
        Self { slot, group, asset: PhantomData }
    }

    /// The GUID that was asked for.
    pub fn guid(&self) -> Guid {
        self.slot.guid
    }

    /// The current content; `None` until it has loaded. It never waits for a load.
    pub fn get(&self) -> Option<Arc<T>> {
        Arc::clone(&self.slot.state().loaded.as_ref()?.value).downcast().ok()
    }

    /// Waits for the content, and for any dependencies that were asked for.
    ///
    /// # Errors
    /// The first failure among them.
    pub fn wait(&self) -> Result<Arc<T>, LoadError> {
        if let Some(group) = &self.group {
            group.finish()?;
        }
        self.slot.finish()?.value.downcast().map_err(|_| LoadError::NoLoader(self.slot.kind.name))
    }

    /// How far the load has come.
    pub fn state(&self) -> LoadState {
        let dependencies = self.group.as_ref().map_or(Some(Ok(())), |group| group.outcome());
        let own = self.slot.state();
        match (own.error.clone(), dependencies) {
            (Some(error), _) | (None, Some(Err(error))) => LoadState::Failed(error),
            (None, Some(Ok(()))) if own.loaded.is_some() => LoadState::Loaded,
            (None, _) => LoadState::Loading,
        }
    }

    /// How many times it has loaded. When this grows, upload the content again.
    pub fn version(&self) -> u64 {
        self.slot.state().version
    }

    /// Its path, labels, dependencies and variants; `None` until it has loaded.
    pub fn entry(&self) -> Option<Arc<Entry>> {
        self.slot.state().loaded.as_ref().map(|loaded| Arc::clone(&loaded.entry))
    }

    /// The name of the variant that was chosen; `None` until it has loaded.
    pub fn variant(&self) -> Option<String> {
        self.slot.state().loaded.as_ref().map(|loaded| loaded.variant().name.clone())
    }
}

impl<T> Clone for AssetHandle<T> {
    fn clone(&self) -> Self {
        Self { slot: Arc::clone(&self.slot), group: self.group.clone(), asset: PhantomData }
    }
}

/// Handles are equal when they share one loaded asset.
impl<T> PartialEq for AssetHandle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.slot, &other.slot)
    }
}

impl<T> Eq for AssetHandle<T> {}

impl<T> fmt::Debug for AssetHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AssetHandle<{}>({})", self.slot.kind.name, self.slot.guid)
    }
}
