//! Whole-project reads for analyses and for comparing revisions.

use super::{Reader, columns};
use crate::model::record::{Identity, Record};
use crate::model::{AssetId, AssetPath, AssetType, Fingerprint, Guid, Hash, Result};

/// The little of an asset that a walk over the whole project needs.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub id: AssetId,
    pub path: AssetPath,
    pub asset_type: AssetType,
    pub size: u64,
}

/// What is compared of an asset between two revisions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    pub id: AssetId,
    pub guid: Guid,
    pub path: AssetPath,
    pub asset_type: AssetType,
    pub content: Fingerprint,
    pub identity: Identity,
    pub sidecar: Option<Hash>,
}

impl From<&Record> for Version {
    fn from(record: &Record) -> Self {
        Self {
            id: record.id,
            guid: record.guid,
            path: record.path.clone(),
            asset_type: record.asset_type,
            content: record.content,
            identity: record.identity,
            sidecar: record.sidecar.as_ref().map(|sidecar| Hash::of(&sidecar.bytes)),
        }
    }
}

fn node(row: &rusqlite::Row) -> rusqlite::Result<Node> {
    Ok(Node { id: row.get(0)?, path: row.get(1)?, asset_type: row.get(2)?, size: row.get::<_, i64>(3)? as u64 })
}

impl Reader<'_> {
    /// Every asset, by path.
    pub fn nodes(&self) -> Result<Vec<Node>> {
        self.rows("SELECT id, path, type, size FROM assets ORDER BY path", [], node)
    }

    pub fn node_at(&self, path: &str) -> Result<Option<Node>> {
        self.row("SELECT id, path, type, size FROM assets WHERE path = ?1", [path], node)
    }

    /// The direct users of an asset, once for each edge.
    pub fn user_nodes(&self, id: AssetId) -> Result<Vec<Node>> {
        let sql = "SELECT a.id, a.path, a.type, a.size FROM dependencies e CROSS JOIN assets a ON a.id = e.from_id
                   WHERE e.to_id = ?1";
        self.rows(sql, [id], node)
    }

    /// Every asset, by path.
    pub fn versions(&self) -> Result<Vec<Version>> {
        self.rows(
            "SELECT a.id, a.guid, a.path, a.type, a.size, a.hash, d.identity, d.sidecar
             FROM assets a JOIN asset_details d ON d.id = a.id ORDER BY a.path",
            [],
            |row| {
                Ok(Version {
                    id: row.get(0)?,
                    guid: row.get(1)?,
                    path: row.get(2)?,
                    asset_type: row.get(3)?,
                    content: columns::fingerprint(row, 4)?,
                    identity: row.get(6)?,
                    sidecar: row.get_ref(7)?.as_blob_or_null()?.map(Hash::of),
                })
            },
        )
    }

    /// The assets whose content, which is not empty, another has too. Equal ones lie together, by path.
    pub fn duplicate_contents(&self) -> Result<Vec<AssetId>> {
        self.values(
            "SELECT a.id
             FROM (SELECT size, hash FROM assets WHERE size > 0 GROUP BY size, hash HAVING count(*) > 1) shared
             CROSS JOIN assets a ON a.size = shared.size AND a.hash = shared.hash
             ORDER BY a.size, a.hash, a.path",
            [],
        )
    }

    /// Each other GUID that stands for a whole asset, such as that of a shader's name.
    pub fn aliases(&self) -> Result<Vec<(Guid, AssetId)>> {
        self.rows("SELECT guid, asset_id FROM sub_assets WHERE kind IS NULL", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The assets that have this alias, by path.
    pub fn paths_with_alias(&self, alias: Guid) -> Result<Vec<AssetPath>> {
        self.values(
            "SELECT a.path FROM sub_assets s CROSS JOIN assets a ON a.id = s.asset_id WHERE s.guid = ?1 ORDER BY a.path",
            [alias],
        )
    }

    /// The assets whose sidecar gives `key` a value on the same line.
    pub fn sidecars_setting(&self, key: &str) -> Result<Vec<AssetId>> {
        self.values(
            "SELECT id FROM asset_details
             WHERE CAST(sidecar AS TEXT) GLOB '*' || ?1 || ': [^ ' || char(10, 13) || ']*'",
            [key],
        )
    }

    /// Each user and target between which no reference has a `fileID`.
    pub fn edges_without_pointer(&self) -> Result<Vec<(AssetId, AssetId)>> {
        self.rows(
            "SELECT from_id, to_id FROM dependencies WHERE to_id IS NOT NULL
             GROUP BY from_id, to_id HAVING count(file_id) = 0",
            [],
            |row| row.try_into(),
        )
    }

    /// The GUID and `fileID` of each Unity pointer that leads nowhere, and the asset that holds it.
    pub fn dangling_pointers(&self) -> Result<Vec<(Guid, i64, AssetPath)>> {
        self.rows(
            "SELECT e.to_guid, e.file_id, a.path FROM dependencies e CROSS JOIN assets a ON a.id = e.from_id
             WHERE e.written IS NOT NULL AND e.to_guid IS NOT NULL AND e.file_id IS NOT NULL",
            [],
            |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)),
        )
    }
}
