//! What a server shares with its handles: the weak cache, and the choice of a variant that fits.

use std::any::TypeId;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use super::budget::Budget;
use super::group::Group;
use super::loader::{Kind, Loaders};
use super::slot::{Slot, lock};
use super::vfs::lacks_variant;
use super::workers::Workers;
use super::{Entry, LoadError, Variant, Vfs};
use crate::model::{Guid, Result};

/// All that handles need, so that they may outlive their [`Assets`].
pub(super) struct Shared {
    pub vfs: Vfs,
    pub loaders: Loaders,
    pub budget: Budget,
    pub variants: Vec<String>,
    pub workers: Workers,
    /// A dropped slot locks this to remove itself, so none may be dropped while it is locked.
    pub slots: Mutex<HashMap<(Guid, TypeId), Weak<Slot>>>,
    /// Kept only where a source is live.
    pub groups: Option<Mutex<Vec<Weak<Group>>>>,
    pub reloading: Mutex<()>,
}

impl Shared {
    pub fn slot(self: &Arc<Self>, guid: Guid, kind: Kind) -> Arc<Slot> {
        let mut slots = lock(&self.slots);
        let cached = slots.entry((guid, kind.id)).or_default();
        if let Some(slot) = cached.upgrade() {
            drop(slots);
            slot.retry_if_failed();
            return slot;
        }
        let slot = Arc::new(Slot::new(guid, kind, Arc::clone(self)));
        *cached = Arc::downgrade(&slot);
        slot
    }

    pub fn group(self: &Arc<Self>, root: &Arc<Slot>) -> Arc<Group> {
        let group = Arc::new(Group::new(Arc::clone(root), Arc::clone(self)));
        if let Some(mut groups) = self.groups.as_ref().map(lock) {
            if groups.len() == groups.capacity() {
                groups.retain(|group| group.strong_count() > 0);
            }
            groups.push(Arc::downgrade(&group));
        }
        group
    }

    /// The slot for a dependency, as the type that is registered for its payload.
    pub fn dependency(self: &Arc<Self>, guid: Guid) -> Result<Arc<Slot>, LoadError> {
        let entry = self.vfs.entry(guid)?;
        let best = self.usable_variants(&entry)?[0];
        Ok(self.slot(guid, self.loaders.kind_for(&entry.variants[best])))
    }

    /// Removes a dropped slot from the cache, unless a new one has taken its place.
    pub fn forget(&self, guid: Guid, kind: Kind) {
        if let std::collections::hash_map::Entry::Occupied(cached) = lock(&self.slots).entry((guid, kind.id))
            && cached.get().strong_count() == 0
        {
            cached.remove();
        }
    }

    /// Charges the budget for the best variant that fits, in place of `held`, and gives its position.
    pub fn reserve_variant(&self, entry: &Entry, held: Option<u64>) -> Result<usize, LoadError> {
        let (mut needed, mut available) = (u64::MAX, 0);
        for position in self.usable_variants(entry)? {
            let cost = entry.variants[position].memory_cost;
            match self.budget.try_exchange(held, cost) {
                Ok(()) => return Ok(position),
                Err(room) => (needed, available) = (needed.min(cost), room),
            }
        }
        Err(LoadError::OverBudget { path: entry.path.clone(), needed, available })
    }

    /// Positions in `entry.variants`, best first, and never none.
    fn usable_variants(&self, entry: &Entry) -> Result<Vec<usize>> {
        let position = |name: &str| entry.variants.iter().position(|variant| variant.name == name);
        let mut usable: Vec<_> = self.variants.iter().filter_map(|name| position(name)).collect();
        if self.variants.is_empty() {
            usable.extend(0..entry.variants.len());
            usable.sort_by_key(|&at| Reverse(entry.variants[at].memory_cost));
        } else if usable.is_empty() {
            usable.extend(position(Variant::DEFAULT));
        }
        if usable.is_empty() { Err(lacks_variant(entry, &self.variants.join("` or `"))) } else { Ok(usable) }
    }
}
