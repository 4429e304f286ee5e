//! An asset together with all that it needs, held as one flat list.
//!
//! Slots never hold one another, so a cycle of references is freed like anything else.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex};

use super::LoadError;
use super::shared::Shared;
use super::slot::{Slot, lock};
use crate::model::Guid;

pub(super) struct Group {
    root: Arc<Slot>,
    shared: Arc<Shared>,
    /// Held for the length of a walk, so that a second thread waits for it instead of repeating it.
    walking: Mutex<()>,
    members: Mutex<Option<Members>>,
}

struct Members {
    slots: Vec<Arc<Slot>>,
    first_error: Option<LoadError>,
}

impl Group {
    pub fn new(root: Arc<Slot>, shared: Arc<Shared>) -> Self {
        Self { root, shared, walking: Mutex::new(()), members: Mutex::new(None) }
    }

    /// How the last walk ended; `None` until one has.
    pub fn outcome(&self) -> Option<Result<(), LoadError>> {
        lock(&self.members).as_ref().map(|members| members.first_error.clone().map_or(Ok(()), Err))
    }

    /// Loads the root and everything that it reaches, unless that has been done.
    pub fn finish(&self) -> Result<(), LoadError> {
        let _walking = lock(&self.walking);
        self.outcome().unwrap_or_else(|| self.walk())
    }

    /// Follows the references as they are after a reload: new ones are loaded, and old ones let go.
    pub fn refresh(&self, changed: &HashSet<Guid>) {
        let _walking = lock(&self.walking);
        let whole =
            lock(&self.members).as_ref().filter(|held| held.first_error.is_none()).map(|held| held.slots.clone());
        if whole.is_some_and(|slots| !slots.iter().any(|slot| slot.depends_on(changed))) {
            return;
        }
        // The handle reports a failure.
        let _ = self.walk();
    }

    fn walk(&self) -> Result<(), LoadError> {
        let (mut slots, mut first_error) = (Vec::new(), None);
        let mut seen = HashSet::from([self.root.guid]);
        let mut waiting = VecDeque::from([Ok(Arc::clone(&self.root))]);
        while let Some(slot) = waiting.pop_front() {
            let loaded = slot.and_then(|slot| {
                slots.push(Arc::clone(&slot));
                slot.finish()
            });
            match loaded {
                Ok(loaded) => {
                    let unseen = loaded.entry.dependencies.iter().filter(|&&guid| seen.insert(guid));
                    waiting.extend(unseen.map(|&guid| self.shared.dependency(guid)));
                }
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        let former = lock(&self.members).replace(Members { slots, first_error: first_error.clone() });
        drop(former);
        first_error.map_or(Ok(()), Err)
    }
}
