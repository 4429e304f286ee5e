//! One asset loaded as one type: the thing that handles share and the cache points to weakly.
//!
//! Whichever thread needs a queued slot first does the work, and the others wait for it. So a
//! blocking load never waits behind the background queue.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::loader::{AnyAsset, Kind};
use super::shared::Shared;
use super::{Entry, LoadContext, LoadError, Variant};
use crate::model::{Error, Guid, Hash, panic_message};

/// Loaders run outside every lock, so a poisoned one still guards consistent data.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Slot {
    /// The GUID that was asked for, which may be a sub-asset's.
    pub guid: Guid,
    pub kind: Kind,
    shared: Arc<Shared>,
    state: Mutex<State>,
    settled: Condvar,
}

#[derive(Default)]
pub(super) struct State {
    phase: Phase,
    /// Kept through a reload, and after one that fails.
    pub loaded: Option<Loaded>,
    pub error: Option<LoadError>,
    pub version: u64,
    /// Waking no one still costs a system call.
    waiters: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Queued,
    Loading,
    Settled,
}

#[derive(Clone)]
pub(super) struct Loaded {
    pub value: AnyAsset,
    pub entry: Arc<Entry>,
    /// The position of the chosen variant in `entry`.
    variant: usize,
}

impl Loaded {
    pub fn variant(&self) -> &Variant {
        &self.entry.variants[self.variant]
    }
}

impl State {
    pub fn is_settled(&self) -> bool {
        self.phase == Phase::Settled
    }

    fn charge(&self) -> Option<u64> {
        self.loaded.as_ref().map(|loaded| loaded.variant().memory_cost)
    }
}

impl Slot {
    pub fn new(guid: Guid, kind: Kind, shared: Arc<Shared>) -> Self {
        Self { guid, kind, shared, state: Mutex::default(), settled: Condvar::new() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Gives a failed load another chance: the budget may have room by now.
    pub fn retry_if_failed(&self) {
        let mut state = self.state();
        if state.is_settled() && state.loaded.is_none() {
            (state.phase, state.error) = (Phase::Queued, None);
        }
    }

    /// The asset, loaded by this thread unless another has begun.
    pub fn finish(&self) -> Result<Loaded, LoadError> {
        let state = self.wait_while(|state| state.phase == Phase::Loading && state.loaded.is_none());
        match (&state.loaded, &state.error) {
            (Some(loaded), _) => Ok(loaded.clone()),
            (None, Some(error)) => Err(error.clone()),
            (None, None) => self.load(state),
        }
    }

    /// Whether a change to these assets may matter to it. Any change may cure a failure.
    pub fn depends_on(&self, changed: &HashSet<Guid>) -> bool {
        self.state().loaded.as_ref().is_none_or(|loaded| changed.contains(&loaded.entry.guid))
            || changed.contains(&self.guid)
    }

    /// Loads it afresh, after any load under way, which may have read the old content. Says
    /// whether it now has new content.
    pub fn reload(&self) -> bool {
        let state = self.wait_while(|state| state.phase == Phase::Loading);
        let version = state.version;
        state.is_settled() && self.load(state).is_ok() && self.state().version != version
    }

    fn wait_while(&self, condition: impl FnMut(&mut State) -> bool) -> MutexGuard<'_, State> {
        let mut state = self.state();
        state.waiters += 1;
        state = self.settled.wait_while(state, condition).unwrap_or_else(PoisonError::into_inner);
        state.waiters -= 1;
        state
    }

    fn load(&self, mut state: MutexGuard<'_, State>) -> Result<Loaded, LoadError> {
        (state.phase, state.error) = (Phase::Loading, None);
        let (former, held) = (state.charge(), state.loaded.clone());
        drop(state);

        let mut charge = former;
        // Even a source that panics must wake those who wait.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.produce(held, &mut charge))).unwrap_or_else(|panic| {
            Err(Error::Refused(format!("reading {} panicked: {}", self.guid, panic_message(&*panic))).into())
        });

        let mut state = self.state();
        let replaced = match &outcome {
            Ok(loaded) => {
                let is_same = state.loaded.as_ref().is_some_and(|old| Arc::ptr_eq(&old.value, &loaded.value));
                state.version += u64::from(!is_same);
                state.loaded.replace(loaded.clone())
            }
            Err(error) => {
                self.shared.budget.restore(charge, former);
                state.error = Some(error.clone());
                None
            }
        };
        state.phase = Phase::Settled;
        if state.waiters > 0 {
            self.settled.notify_all();
        }
        drop(state);
        // Only now, unlocked: the old value may hold handles of its own.
        drop(replaced);
        outcome
    }

    fn produce(&self, held: Option<Loaded>, charge: &mut Option<u64>) -> Result<Loaded, LoadError> {
        let loader = self.shared.loaders.get(self.kind)?;
        let entry = self.shared.vfs.entry(self.guid)?;
        let position = self.shared.reserve_variant(&entry, *charge)?;
        let variant = &entry.variants[position];
        *charge = Some(variant.memory_cost);
        // One edit raises several events, and a new label or path leaves the payload as it was.
        if let Some(held) = held.filter(|held| variant.hash != Hash::default() && variant.hash == held.variant().hash) {
            return Ok(Loaded { value: held.value, entry: Arc::new(entry), variant: position });
        }

        let bytes = self.shared.vfs.read_variant(&entry, variant)?;
        let sub_asset = entry.sub_assets.iter().find(|part| part.guid == self.guid);
        let context = LoadContext { entry: &entry, variant, sub_asset, bytes };
        let value = catch_unwind(AssertUnwindSafe(|| loader(context).map_err(|error| error.to_string())))
            .unwrap_or_else(|panic| Err(format!("its loader panicked: {}", panic_message(&*panic))))
            .map_err(|message| LoadError::Loader { path: entry.path.clone(), type_name: self.kind.name, message })?;
        Ok(Loaded { value, entry: Arc::new(entry), variant: position })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.shared.budget.restore(self.state().charge(), None);
        self.shared.forget(self.guid, self.kind);
    }
}
