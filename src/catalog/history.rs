//! What is gone: tombstones, and the sidecars that files left behind.

use rusqlite::{Row, params};

use super::{Reader, Writer, columns, path_key};
use crate::model::record::{FormerAsset, Orphan};
use crate::model::{AssetPath, Fingerprint, Guid, Result};

macro_rules! select_tombstones {
    ($rest:literal) => {
        concat!("SELECT guid, path, size, hash, sidecar_format, sidecar, part FROM tombstones ", $rest)
    };
}

fn former(row: &Row) -> rusqlite::Result<FormerAsset> {
    Ok(FormerAsset {
        guid: row.get(0)?,
        path: row.get(1)?,
        content: columns::fingerprint(row, 2)?,
        sidecar: columns::sidecar(row, 4)?,
    })
}

impl Reader<'_> {
    /// What had `guid`, and if that was a part of an asset, which.
    pub fn tombstone(&self, guid: Guid) -> Result<Option<(FormerAsset, Option<String>)>> {
        self.row(select_tombstones!("WHERE guid = ?1"), [guid], |row| Ok((former(row)?, row.get(6)?)))
    }

    /// The last asset to have left `path`.
    pub fn tombstone_at(&self, path: &str) -> Result<Option<FormerAsset>> {
        self.row(
            select_tombstones!("WHERE path_key = ?1 AND path = ?2 AND part IS NULL ORDER BY rowid DESC LIMIT 1"),
            (path_key(path), path),
            former,
        )
    }

    /// The GUIDs of the sub-assets that the assets at `path` had.
    pub fn former_parts_at(&self, path: &str) -> Result<Vec<Guid>> {
        self.values(
            "SELECT guid FROM tombstones WHERE path_key = ?1 AND path = ?2 AND part IS NOT NULL",
            (path_key(path), path),
        )
    }

    /// The latest first.
    pub fn tombstones_with(&self, content: Fingerprint) -> Result<Vec<FormerAsset>> {
        self.rows(select_tombstones!("WHERE hash = ?1 AND part IS NULL ORDER BY rowid DESC"), [content.hash], former)
    }

    pub fn has_tombstones(&self) -> Result<bool> {
        Ok(self.value::<i64>("SELECT 1 FROM tombstones LIMIT 1", [])?.is_some())
    }

    /// By path.
    pub fn orphans(&self) -> Result<Vec<Orphan>> {
        self.rows("SELECT path, guid, sidecar_format FROM orphans ORDER BY path", [], |row| {
            Ok(Orphan { path: row.get(0)?, guid: row.get(1)?, format: row.get(2)? })
        })
    }

    pub fn orphan_at(&self, path: &str) -> Result<Option<Guid>> {
        self.value("SELECT guid FROM orphans WHERE path = ?1", [path])
    }

    /// The path of the file that the orphan sidecar with `guid` belonged to.
    pub fn orphan_with(&self, guid: Guid) -> Result<Option<AssetPath>> {
        self.value("SELECT path FROM orphans WHERE guid = ?1 ORDER BY path LIMIT 1", [guid])
    }
}

impl Writer<'_> {
    /// Leaves a tombstone for an asset, or with `part` for one of its sub-assets.
    pub fn add_tombstone(&self, old: &FormerAsset, part: Option<&str>) -> Result<()> {
        let sidecar = old.sidecar.as_ref();
        self.run(
            "INSERT OR REPLACE INTO tombstones VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, unixepoch())",
            params![
                old.guid,
                old.path,
                path_key(old.path.as_str()),
                old.content.size as i64,
                old.content.hash,
                sidecar.map(|text| text.format),
                sidecar.map(|text| &text.bytes),
                part,
            ],
        )
    }

    pub fn remove_tombstone(&self, guid: Guid) -> Result<()> {
        self.run("DELETE FROM tombstones WHERE guid = ?1", [guid])
    }

    pub fn add_orphan(&self, orphan: &Orphan) -> Result<()> {
        self.run("INSERT OR REPLACE INTO orphans VALUES (?1, ?2, ?3)", (&orphan.path, orphan.guid, orphan.format))
    }

    /// Returns its GUID, if there was one.
    pub fn remove_orphan(&self, path: &AssetPath) -> Result<Option<Guid>> {
        let guid = self.orphan_at(path.as_str())?;
        if guid.is_some() {
            self.run("DELETE FROM orphans WHERE path = ?1", [path])?;
        }
        Ok(guid)
    }
}
