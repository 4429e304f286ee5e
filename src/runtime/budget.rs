//! Counts the memory that loaded assets take, against an optional limit.

use std::sync::Mutex;

use super::slot::lock;

/// The memory that loaded assets take, by the costs that their handlers stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Assets that are loaded, or being loaded.
    pub assets: u64,
    /// The bytes that they take.
    pub bytes: u64,
    /// The most that `bytes` has been.
    pub peak_bytes: u64,
    /// The limit on `bytes`, if there is one.
    pub budget: Option<u64>,
}

pub(super) struct Budget(Mutex<Usage>);

impl Budget {
    pub fn new(limit: Option<u64>) -> Self {
        Self(Mutex::new(Usage { budget: limit, ..Usage::default() }))
    }

    pub fn usage(&self) -> Usage {
        *lock(&self.0)
    }

    pub fn set_limit(&self, limit: Option<u64>) {
        lock(&self.0).budget = limit;
    }

    /// Trades the charge `held` for `wanted` if that fits. If not, gives the bytes that there is room for.
    pub fn try_exchange(&self, held: Option<u64>, wanted: u64) -> Result<(), u64> {
        let mut usage = lock(&self.0);
        let others = usage.bytes.saturating_sub(held.unwrap_or(0));
        let room = usage.budget.unwrap_or(u64::MAX).saturating_sub(others);
        if wanted > room {
            return Err(room);
        }
        usage.exchange(held, Some(wanted));
        Ok(())
    }

    /// Trades the charge `held` for one that was granted before, or for none.
    pub fn restore(&self, held: Option<u64>, former: Option<u64>) {
        lock(&self.0).exchange(held, former);
    }
}

impl Usage {
    fn exchange(&mut self, old: Option<u64>, new: Option<u64>) {
        self.assets = self.assets + u64::from(new.is_some()) - u64::from(old.is_some());
        self.bytes = self.bytes.saturating_sub(old.unwrap_or(0)).saturating_add(new.unwrap_or(0));
        self.peak_bytes = self.peak_bytes.max(self.bytes);
    }
}
