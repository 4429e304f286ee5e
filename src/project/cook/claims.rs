//! Keeps two threads from working on one import.

use std::collections::HashSet;

use parking_lot::{Condvar, Mutex};

use crate::catalog::Stale;

#[derive(Default)]
pub(super) struct Claims {
    held: Mutex<HashSet<(i64, String)>>,
    released: Condvar,
}

/// The right to work on one import, from reading its row until the result is committed.
pub(super) struct Claim<'a>(&'a Claims, (i64, String));

impl Claims {
    /// Waits for whoever has the import now.
    pub fn take(&self, import: &Stale) -> Claim<'_> {
        let name = (import.id, import.variant.clone());
        let mut held = self.held.lock();
        self.released.wait_while(&mut held, |held| !held.insert(name.clone()));
        Claim(self, name)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.held.lock().remove(&self.1);
        self.0.released.notify_all();
    }
}
