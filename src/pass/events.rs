//! The events of one pass, and the dependents that each names.

use rustc_hash::FxHashSet;

use crate::catalog::{EVENTS_KEPT, Reader, Writer};
use crate::model::{AssetId, Event, EventKind, Result};
use crate::snapshot::dependents::dependents;

/// Events as they are gathered. More than would be kept become a single `Reset`.
#[derive(Default)]
pub(super) struct Events {
    /// With the asset whose dependents are still to be named.
    pending: Vec<(Event, Option<AssetId>)>,
    overflowed: bool,
    /// The assets that have an event of their own, which names their dependents.
    pub announced: FxHashSet<AssetId>,
}

impl Events {
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty() && !self.overflowed
    }

    /// Gives up on single events at once if `count` of them are coming.
    pub fn expect(&mut self, count: usize) {
        self.overflowed |= self.pending.len() + count > EVENTS_KEPT;
    }

    /// With `id`, the event will name that asset's dependents as they are at the end of the pass.
    pub fn add(&mut self, id: Option<AssetId>, event: Event) {
        self.expect(1);
        if !self.overflowed {
            self.pending.push((event, id));
            self.announced.extend(id);
        }
    }

    /// For an asset that is about to be removed, whose dependents are known only until then.
    pub fn add_removal(&mut self, reader: &Reader, id: AssetId, mut event: Event) -> Result<()> {
        if !self.overflowed {
            event.dependents = dependents(reader, id, &self.announced)?;
        }
        self.add(None, event);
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
