//! The recent past as numbered events.

use super::{Reader, Writer};
use crate::model::{Event, EventKind, Guid, Result};

/// A listener that falls further behind than this gets a `Reset`.
pub(crate) const EVENTS_KEPT: usize = 65_536;

impl Reader<'_> {
    pub fn last_seq(&self) -> Result<u64> {
        Ok(self.value::<i64>("SELECT seq FROM sqlite_sequence WHERE name = 'events'", [])?.unwrap_or(0) as u64)
    }

    /// The first `limit` events after `seq`; or one `Reset` if some are no longer kept, or `seq`
    /// comes from a catalog that has since been rebuilt.
    pub fn events_since(&self, seq: u64, limit: usize) -> Result<Vec<Event>> {
        let last = self.last_seq()?;
        if seq == last || limit == 0 {
            return Ok(Vec::new());
        }
        let bounds = [seq.min(last) as i64, limit.min(EVENTS_KEPT) as i64];
        let events = self.rows(
            "SELECT seq, kind, guid, path, old_path, dependents, variant, message FROM events WHERE seq > ?1 ORDER BY seq LIMIT ?2",
            bounds,
            |row| {
                let dependents = row.get_ref(5)?.as_blob_or_null()?.unwrap_or_default();
                Ok(Event {
                    seq: row.get::<_, i64>(0)? as u64,
                    kind: row.get(1)?,
                    guid: row.get(2)?,
                    path: row.get(3)?,
                    old_path: row.get(4)?,
                    dependents: dependents.as_chunks().0.iter().copied().map(Guid::from_bytes).collect(),
                    variant: row.get(6)?,
                    message: row.get(7)?,
                })
            },
        )?;
        let is_whole = events.first().is_some_and(|first| first.seq - 1 == seq);
        Ok(if is_whole { events } else { vec![Event { seq: last, ..Event::bare(EventKind::Reset) }] })
    }
}

impl Writer<'_> {
    /// Stores `event` under the next number, which it returns.
    pub fn add_event(&self, event: &Event) -> Result<u64> {
        let dependents: Vec<u8> = event.dependents.iter().flat_map(|guid| *guid.as_bytes()).collect();
        self.run(
            "INSERT INTO events (kind, guid, path, old_path, dependents, variant, message) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            (event.kind, event.guid, &event.path, &event.old_path, Some(dependents).filter(|bytes| !bytes.is_empty()), &event.variant, &event.message),
        )?;
        Ok(self.sql.last_insert_rowid() as u64)
    }

    pub fn trim_events(&self) -> Result<()> {
        self.run("DELETE FROM events WHERE seq <= ?1", [self.last_seq()? as i64 - EVENTS_KEPT as i64])
    }

    /// Makes the numbers of a rebuilt catalog go on from `seq` with a `Reset`, so that no listener
    /// mistakes them for ones it has seen.
    pub fn continue_events_after(&self, seq: u64) -> Result<()> {
        if seq == 0 {
            return Ok(());
        }
        // Another process may have rebuilt it first, and numbered its events from 1.
        let seq = seq.max(self.last_seq()?);
        self.run("INSERT INTO events (seq, kind) VALUES (?1, ?2)", (seq as i64 + 1, EventKind::Reset))
    }
}
