//! What cooks found: stored with each import's result, and applied by the next pass.

use super::{Reader, Writer};
use crate::model::{AssetId, AssetPath, Result};

impl Reader<'_> {
    pub fn has_findings(&self, id: AssetId) -> Result<bool> {
        Ok(self.value::<i64>("SELECT 1 FROM findings WHERE asset_id = ?1 LIMIT 1", [id])?.is_some())
    }

    /// The findings that count, by variant. The default variant's stand until its next cook. Another
    /// may never be cooked again, so its findings count only while it is up to date.
    pub fn findings(&self, id: AssetId) -> Result<Vec<(String, Vec<u8>)>> {
        self.rows(
            "SELECT f.variant, f.findings FROM findings f CROSS JOIN imports i USING (asset_id, variant)
             WHERE f.asset_id = ?1 AND (f.variant = '' OR i.wanted_key IS i.done_key) ORDER BY f.variant",
            [id],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )
    }

    /// The default variant's findings that hold warnings, of one asset or of all, each with its asset's path.
    pub fn findings_with_warnings(&self, of: Option<AssetId>) -> Result<Vec<(AssetPath, Vec<u8>)>> {
        match of {
            None => self.rows(
                "SELECT a.path, f.findings FROM findings f INDEXED BY idx_findings_warned CROSS JOIN assets a ON a.id = f.asset_id
                 WHERE f.has_warnings AND f.variant = ''",
                [],
                |row| row.try_into(),
            ),
            Some(id) => self.rows(
                "SELECT a.path, f.findings FROM findings f CROSS JOIN assets a ON a.id = f.asset_id
                 WHERE f.asset_id = ?1 AND f.has_warnings AND f.variant = ''",
                [id],
                |row| row.try_into(),
            ),
        }
    }

    /// The assets whose findings no pass has applied yet.
    pub fn with_new_findings(&self) -> Result<Vec<AssetId>> {
        self.values("SELECT DISTINCT asset_id FROM findings INDEXED BY idx_findings_waiting WHERE NOT is_applied", [])
    }

    /// The variants of an asset that are cooked, and whose findings no pass has applied yet.
    pub fn cooked_with_new_findings(&self, id: AssetId) -> Result<Vec<String>> {
        self.values(
            "SELECT f.variant FROM findings f CROSS JOIN imports i USING (asset_id, variant)
             WHERE f.asset_id = ?1 AND NOT f.is_applied AND i.outcome = 1 ORDER BY f.variant",
            [id],
        )
    }
}

impl Writer<'_> {
    /// Returns whether a pass must now apply them.
    pub fn set_findings(&self, id: AssetId, variant: &str, findings: &[u8], has_warnings: bool) -> Result<bool> {
        let old: Vec<u8> = self
            .value("SELECT findings FROM findings WHERE asset_id = ?1 AND variant = ?2", (id, variant))?
            .unwrap_or_default();
        // While another variant was stale, even the same findings did not count.
        let is_known = old == findings && (variant.is_empty() || findings.is_empty());
        if !is_known {
            self.run(
                "INSERT OR REPLACE INTO findings VALUES (?1, ?2, ?3, ?4, 0)",
                (id, variant, findings, has_warnings),
            )?;
        }
        Ok(!is_known)
    }

    /// Marks an asset's findings as applied, and drops those that are empty or whose import is gone or blocked.
    pub fn settle_findings(&self, id: AssetId) -> Result<()> {
        self.run(
            "DELETE FROM findings WHERE asset_id = ?1 AND (length(findings) = 0
                OR variant NOT IN (SELECT variant FROM imports WHERE asset_id = ?1 AND outcome <> 4))",
            [id],
        )?;
        self.run("UPDATE findings SET is_applied = 1 WHERE asset_id = ?1 AND NOT is_applied", [id])
    }

    pub fn clear_findings(&self, id: AssetId) -> Result<()> {
        self.run("DELETE FROM findings WHERE asset_id = ?1", [id])
    }
}
