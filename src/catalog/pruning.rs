//! Forgetting old tombstones that nothing refers to, so that years of churn do not grow the catalog.

use rustc_hash::FxHashSet;

use super::{Writer, path_key};
use crate::model::{Guid, Result};

/// The latest tombstones are kept even if nothing refers to them, since a deleted file may come back.
const LATEST_KEPT: i64 = 20_000;
/// So is every one of these last seconds, however large the deletion.
const SECONDS_KEPT: i64 = 300;
/// Pruning reads every edge, so it waits for this many new tombstones.
const PRUNE_EVERY: i64 = 1024;

impl Writer<'_> {
    /// A number that grows with each new tombstone.
    pub fn tombstone_mark(&self) -> Result<i64> {
        Ok(self.value("SELECT coalesce(max(rowid), 0) FROM tombstones", [])?.unwrap_or(0))
    }

    /// Prunes, if it has become due since `mark`. Every reference must have been linked by now.
    pub fn prune_tombstones_if_due(&self, mark: i64) -> Result<()> {
        if self.tombstone_mark()? / PRUNE_EVERY <= mark / PRUNE_EVERY {
            return Ok(());
        }
        let old: Vec<(Guid, String)> = self.rows(
            "SELECT guid, path FROM tombstones WHERE removed_at < unixepoch() - ?1
             AND rowid <= (SELECT rowid FROM tombstones ORDER BY rowid DESC LIMIT 1 OFFSET ?2)",
            [SECONDS_KEPT, LATEST_KEPT],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )?;
        if old.is_empty() {
            return Ok(());
        }
        let named_guids = FxHashSet::from_iter(self.values::<Guid>(
            "SELECT to_guid FROM dependencies WHERE to_guid IS NOT NULL
             UNION SELECT guid FROM orphans
             UNION SELECT copied_from FROM asset_details WHERE copied_from IS NOT NULL",
            [],
        )?);
        let paths = self.values::<String>(
            "SELECT to_path FROM dependencies WHERE to_path IS NOT NULL UNION SELECT path FROM orphans",
            [],
        )?;
        let named_paths: FxHashSet<_> = paths.iter().map(|path| path_key(path)).collect();
        for (guid, path) in old {
            if !named_guids.contains(&guid) && !named_paths.contains(&path_key(&path)) {
                self.remove_tombstone(guid)?;
                // With the tombstone goes all that could bring the asset back.
                self.run("DELETE FROM guesses WHERE guid = ?1", [guid])?;
            }
        }
        Ok(())
    }
}
