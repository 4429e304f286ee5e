//! Whole asset rows, as the diff pass reads and writes them, and the text index that follows them.

use rusqlite::{Row, params};

use super::{Fact, Reader, Writer, columns, path_key};
use crate::model::record::{Identity, Record};
use crate::model::{AssetId, AssetPath, Guid, Result, SubAsset, fold};

const FEWEST_REMOVALS_TO_COMPACT: i64 = 1024;

macro_rules! select_records {
    ($rest:literal) => {
        concat!(
            "SELECT a.id, a.guid, a.path, a.type, a.handler, a.size, a.hash, a.labels, a.properties, a.spelling,
                    d.identity, d.claimed_guid, d.copied_from, d.sidecar_format, d.sidecar, d.settings_hash, d.scan_key, d.scan,
                    (SELECT min(role) FROM texture_uses WHERE texture_id = a.id)
             FROM assets a JOIN asset_details d ON d.id = a.id ",
            $rest
        )
    };
}

fn record_from(row: &Row) -> rusqlite::Result<Record> {
    Ok(Record {
        id: row.get(0)?,
        guid: row.get(1)?,
        path: row.get(2)?,
        asset_type: row.get(3)?,
        handler: row.get(4)?,
        content: columns::fingerprint(row, 5)?,
        labels: columns::labels(row, 7)?,
        properties: row.get(8)?,
        spelling: row.get(9)?,
        identity: row.get(10)?,
        claimed: row.get(11)?,
        copied_from: row.get(12)?,
        sidecar: columns::sidecar(row, 13)?,
        settings_hash: row.get(15)?,
        scan_key: row.get(16)?,
        scan: row.get::<_, Option<_>>(17)?.unwrap_or_default(),
        role: row.get(18)?,
    })
}

/// For `json_each`.
fn json_ids(ids: &[AssetId]) -> String {
    serde_json::to_string(&Vec::from_iter(ids.iter().map(|id| id.0))).unwrap_or_default()
}

/// FTS5 writes out its pending terms whenever another statement needs a journal, so changes to
/// the index are gathered and made together at the end of the transaction.
#[derive(Default)]
pub(super) struct TextIndexChanges {
    removed: Vec<(AssetId, [String; 3])>,
    added: Vec<AssetId>,
}

impl Reader<'_> {
    pub fn record(&self, id: AssetId) -> Result<Option<Record>> {
        self.row(select_records!("WHERE a.id = ?1"), [id], record_from)
    }

    /// In one statement, which is quicker than one for each.
    pub fn records(&self, ids: &[AssetId]) -> Result<Vec<Record>> {
        self.rows(
            select_records!("WHERE a.id IN (SELECT value FROM json_each(?1)) ORDER BY a.id"),
            [json_ids(ids)],
            record_from,
        )
    }

    pub fn record_at(&self, path: &str) -> Result<Option<Record>> {
        self.row(select_records!("WHERE a.path = ?1"), [path], record_from)
    }

    /// Of the asset that itself has `guid`.
    pub fn record_with(&self, guid: Guid) -> Result<Option<Record>> {
        self.row(select_records!("WHERE a.guid = ?1"), [guid], record_from)
    }

    /// The assets whose identity is at least as far from settled as `from`.
    pub fn unsettled(&self, from: Identity) -> Result<Vec<AssetPath>> {
        self.values(
            "SELECT a.path FROM asset_details d JOIN assets a ON a.id = d.id WHERE d.identity > 1 AND d.identity >= ?1",
            [from],
        )
    }

    /// The assets that began as copies of `original`.
    pub fn copies_of(&self, original: Guid) -> Result<Vec<AssetPath>> {
        self.values(
            "SELECT a.path FROM asset_details d JOIN assets a ON a.id = d.id WHERE d.copied_from = ?1",
            [original],
        )
    }

    /// The assets whose sidecar holds this text anywhere.
    pub fn sidecars_holding(&self, text: &str) -> Result<Vec<AssetId>> {
        self.values("SELECT id FROM asset_details WHERE instr(sidecar, ?1)", [text.as_bytes()])
    }

    pub fn last_id(&self) -> Result<AssetId> {
        Ok(self.value("SELECT coalesce(max(id), 0) FROM assets", [])?.unwrap_or_default())
    }
}

impl Writer<'_> {
    pub fn insert(&self, record: &Record) -> Result<()> {
        let folded = fold(record.path.as_str());
        let (folder, name) = folded.rsplit_once('/').unwrap_or(("", &folded));
        let has_labels = !record.labels.is_empty();
        let tags = if has_labels { format!("\n{}\n", fold(&record.labels.join("\n"))) } else { String::new() };
        let labels = has_labels.then(|| serde_json::to_string(&record.labels).unwrap_or_default());
        self.run(
            "INSERT INTO assets VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)",
            params![
                record.id,
                record.guid,
                record.path,
                path_key(record.path.as_str()),
                name,
                folder,
                tags,
                record.asset_type,
                record.handler,
                record.content.size as i64,
                record.content.hash,
                labels,
                record.properties,
                record.spelling,
            ],
        )?;
        let sidecar = record.sidecar.as_ref();
        self.run(
            "INSERT INTO asset_details VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![
                record.id,
                record.identity,
                record.claimed,
                record.copied_from,
                sidecar.map(|text| text.format),
                sidecar.map(|text| &text.bytes),
                record.settings_hash,
                record.scan_key,
                Some(&record.scan).filter(|scan| !scan.is_empty()),
            ],
        )?;
        self.text_index.borrow_mut().added.push(record.id);
        Ok(())
    }

    /// Takes out an asset's own rows, so that it can be inserted anew.
    pub fn remove_rows(&self, id: AssetId) -> Result<()> {
        let text =
            self.row("SELECT name || '/', upper(folder), upper(tags) FROM assets WHERE id = ?1", [id], |row| {
                Ok([row.get(0)?, row.get(1)?, row.get(2)?])
            })?;
        self.text_index.borrow_mut().removed.extend(text.map(|text| (id, text)));
        self.run("DELETE FROM assets WHERE id = ?1", [id])?;
        self.run("DELETE FROM asset_details WHERE id = ?1", [id])
    }

    /// Removes an asset and all that is its own. Edges into it stay until their sources are linked again.
    pub fn delete(&self, id: AssetId) -> Result<()> {
        self.remove_rows(id)?;
        self.run("DELETE FROM dependencies WHERE from_id = ?1", [id])?;
        for sql in [
            "DELETE FROM sub_assets WHERE asset_id = ?1",
            "DELETE FROM waits WHERE asset_id = ?1",
            "DELETE FROM imports WHERE asset_id = ?1",
            "DELETE FROM findings WHERE asset_id = ?1",
        ] {
            self.run(sql, [id])?;
        }
        Ok(())
    }

    pub fn clear_parts(&self, id: AssetId) -> Result<()> {
        self.run("DELETE FROM sub_assets WHERE asset_id = ?1", [id])
    }

    pub fn add_parts(&self, id: AssetId, parts: &[SubAsset], aliases: &[Guid]) -> Result<()> {
        let parts = parts.iter().map(|part| (part.guid, Some(part.kind.as_str()), part.name.as_str()));
        for ((guid, kind, name), position) in parts.chain(aliases.iter().map(|&alias| (alias, None, ""))).zip(0..) {
            self.run("INSERT INTO sub_assets VALUES (?1, ?2, ?3, ?4, ?5)", params![id, position, guid, kind, name])?;
        }
        Ok(())
    }

    pub(super) fn update_text_index(&self) -> Result<()> {
        let TextIndexChanges { mut removed, mut added } = self.text_index.take();
        let removals = removed.len() as i64;
        removed.sort_unstable_by_key(|(id, _)| *id);
        for (id, [name, folder, tags]) in removed {
            self.run(
                "INSERT INTO assets_fts (assets_fts, rowid, name, folder, tags) VALUES ('delete', ?1, ?2, ?3, ?4)",
                (id, name, folder, tags),
            )?;
        }
        added.sort_unstable();
        if !added.is_empty() {
            self.run(
                "INSERT INTO assets_fts (rowid, name, folder, tags)
                 SELECT a.id, a.name || '/', upper(a.folder), upper(a.tags)
                 FROM json_each(?1) j CROSS JOIN assets a ON a.id = j.value",
                [json_ids(&added)],
            )?;
        }
        if removals > 0 { self.compact_text_index_if_due(removals) } else { Ok(()) }
    }

    /// FTS5 keeps a removed row, and a note of its removal, until both are merged into its oldest
    /// segment. Left alone, that happens ever more rarely.
    fn compact_text_index_if_due(&self, new_removals: i64) -> Result<()> {
        let removals = self.fact(Fact::TextIndexRemovals)?.unwrap_or(0) + new_removals;
        let assets = self.fact(Fact::AssetCount)?.unwrap_or(0);
        if removals < (assets / 4).max(FEWEST_REMOVALS_TO_COMPACT) {
            return self.set_fact(Fact::TextIndexRemovals, removals);
        }
        self.run("INSERT INTO assets_fts (assets_fts) VALUES ('optimize')", [])?;
        self.set_fact(Fact::TextIndexRemovals, 0)
    }
}
