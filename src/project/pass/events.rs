//! The events of one pass, and the dependents that each names.

use rustc_hash::FxHashSet;

use crate::catalog::{EVENTS_KEPT, Reader, Writer};
use crate::model::{EdgeKind, Event, EventKind, Guid, Result};

/// The assets to reload with asset `id`: its users, and the users of whatever takes it as an
/// input. An asset in `announced` names its own dependents, which keeps a long chain linear.
pub(crate) fn dependents(reader: &Reader, id: i64, announced: &FxHashSet<i64>) -> Result<Vec<Guid>> {
    let (mut found, mut pending, mut expanded) = (Vec::new(), vec![id], FxHashSet::default());
    while let Some(next) = pending.pop() {
        for (user, guid, kind) in reader.uses_of(next)?.into_iter().filter(|(user, ..)| *user != id) {
            found.push(guid);
            if kind == EdgeKind::Input && !announced.contains(&user) && expanded.insert(user) {
                pending.push(user);
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

/// Events as they are gathered. More than would be kept become a single `Reset`.
#[derive(Default)]
pub(super) struct Events {
    /// With the asset whose dependents are still to be named.
    pending: Vec<(Event, Option<i64>)>,
    overflowed: bool,
    pub announced: FxHashSet<i64>,
}

impl Events {
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty() && !self.overflowed
    }

    /// Gives up on single events at once if `count` of them are coming.
    pub fn expect(&mut self, count: usize) {
        self.overflowed |= self.pending.len() + count > EVENTS_KEPT;
    }

    pub fn add(&mut self, id: Option<i64>, event: impl FnOnce(&Self) -> Result<Event>) -> Result<()> {
        self.expect(1);
        if !self.overflowed {
            self.pending.push((event(self)?, id));
            self.announced.extend(id);
        }
        Ok(())
    }

    pub fn store(self, writer: &Writer) -> Result<()> {
        if self.overflowed {
            writer.add_event(&Event::bare(EventKind::Reset))?;
        } else {
            for (mut event, id) in self.pending {
                if let Some(id) = id {
                    event.dependents = dependents(writer, id, &self.announced)?;
                }
                writer.add_event(&event)?;
            }
        }
        writer.trim_events()
    }
}
