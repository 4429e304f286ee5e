//! What the cooks of one workspace share: who has which import, the memory budget, and progress.

use std::collections::HashSet;

use parking_lot::{Condvar, Mutex};

use crate::catalog::StaleImport;
use crate::config::Config;
use crate::import::{Budget, Share};
use crate::model::{AssetId, Progress};

const DEFAULT_MEMORY_BUDGET: u64 = 4 << 30;

#[derive(Default)]
pub(crate) struct CookState {
    claimed: Mutex<HashSet<(AssetId, String)>>,
    released: Condvar,
    memory: Budget,
    /// Of the sync or watcher that is importing; `None` while idle.
    pub progress: Mutex<Option<Progress>>,
}

/// The right to work on one import, from reading its row until the result is committed.
pub(crate) struct Claim<'a> {
    state: &'a CookState,
    import: (AssetId, String),
}

impl CookState {
    /// Waits for the thread that has the import now.
    pub fn claim(&self, import: &StaleImport) -> Claim<'_> {
        let import = (import.id, import.variant.clone());
        let mut claimed = self.claimed.lock();
        self.released.wait_while(&mut claimed, |claimed| !claimed.insert(import.clone()));
        Claim { state: self, import }
    }

    /// Waits until `bytes` fit in the memory budget.
    pub fn reserve_memory(&self, config: &Config, bytes: u64) -> Share<'_> {
        self.memory.take(bytes, config.memory_budget.unwrap_or(DEFAULT_MEMORY_BUDGET))
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.state.claimed.lock().remove(&self.import);
        self.state.released.notify_all();
    }
}
