//! Keeps the cooks that run at once within an amount of something, such as memory.

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub(crate) struct Budget {
    /// Whoever holds this is next, so a large cook is not starved by a stream of small ones.
    turn: Mutex<()>,
    in_use: Mutex<u64>,
    freed: Condvar,
}

/// A share of the budget, given back on drop.
pub(crate) struct Share<'a>(&'a Budget, u64);

impl Budget {
    /// Waits until `amount` fits within `limit`. A cook that needs more than all of it runs alone.
    pub fn take(&self, amount: u64, limit: u64) -> Share<'_> {
        let amount = amount.min(limit);
        let _turn = self.turn.lock();
        let mut in_use = self.in_use.lock();
        self.freed.wait_while(&mut in_use, |in_use| *in_use > limit - amount);
        *in_use += amount;
        Share(self, amount)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        *self.0.in_use.lock() -= self.1;
        self.0.freed.notify_all();
    }
}
