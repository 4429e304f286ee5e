//! What references by path ask of the catalog: who is at a path, who was, and who names it.

use super::{Reader, Writer, columns, path_key};
use crate::model::listing::ancestors;
use crate::model::{AssetId, AssetPath, AssetType, Guid, LookupKey, Result, fold};

/// A stored scan that holds nothing but a flag is no longer than this.
const EMPTY_SCAN_LENGTH: i64 = 32;

impl Reader<'_> {
    pub fn paths_by_key(&self) -> Result<Vec<(LookupKey, (AssetId, AssetPath))>> {
        self.rows("SELECT path_key, id, path FROM assets", [], |row| {
            Ok((LookupKey(row.get(0)?), (row.get(1)?, row.get(2)?)))
        })
    }

    /// The assets below `folder`, which is empty for the root, that are no folders. By path.
    pub fn files_below(&self, folder: &str) -> Result<Vec<(AssetId, AssetPath)>> {
        if folder.is_empty() {
            return self.file_paths();
        }
        let sql = "SELECT id, path FROM assets WHERE path > ?1 AND path < ?2 AND type <> 'folder' ORDER BY path";
        self.rows(sql, columns::below(folder), |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// By path.
    pub fn scripts(&self) -> Result<Vec<AssetPath>> {
        self.values("SELECT path FROM assets WHERE type = 'script' ORDER BY path", [])
    }

    /// The assets of at most `max_size` bytes that are neither media nor scripts, by path.
    pub fn data_files(&self, max_size: u32) -> Result<Vec<AssetPath>> {
        self.values(
            "SELECT path FROM assets
             WHERE type IN ('data', 'scene', 'prefab', 'map', 'material', 'other') AND size <= ?1 ORDER BY path",
            [max_size],
        )
    }

    /// The assets of a kind that can be opaque whose scans found no reference, with those scans.
    pub fn nearly_empty_scans(&self) -> Result<Vec<(AssetPath, AssetType, Vec<u8>)>> {
        self.rows(
            "SELECT a.path, a.type, d.scan FROM assets a CROSS JOIN asset_details d ON d.id = a.id
             WHERE a.type IN ('model', 'scene', 'prefab', 'map', 'material', 'font') AND length(d.scan) BETWEEN 1 AND ?1",
            [EMPTY_SCAN_LENGTH],
            |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)),
        )
    }

    /// The assets that name, by path, any asset with this file name.
    pub fn users_of_name(&self, file_name: &str) -> Result<Vec<AssetId>> {
        self.values(
            "SELECT e.from_id FROM assets a CROSS JOIN dependencies e ON e.to_id = a.id WHERE a.name = ?1 AND NOT e.by_guid",
            [fold(file_name)],
        )
    }

    /// The GUIDs of the assets that refer to a folder which holds asset `id`.
    pub fn users_of_folders_above(&self, id: AssetId) -> Result<Vec<Guid>> {
        let Some(path) = self.value::<AssetPath>("SELECT path FROM assets WHERE id = ?1", [id])? else {
            return Ok(Vec::new());
        };
        let mut users = Vec::new();
        for folder in ancestors(path.folder()) {
            if let Some(folder) = self.id_at(folder)? {
                users.extend(
                    self.uses_of(folder)?.into_iter().filter(|(user, ..)| *user != id).map(|(_, guid, _)| guid),
                );
            }
        }
        Ok(users)
    }

    pub fn has_vacated_paths(&self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM tombstones) OR EXISTS (SELECT 1 FROM former_paths)
                       OR EXISTS (SELECT 1 FROM orphans)";
        Ok(self.value(sql, [])?.unwrap_or(false))
    }

    /// Whether an asset is known to have been at `path`: it was deleted or moved, or its sidecar is still there.
    pub fn was_vacated(&self, path: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM tombstones WHERE path_key = ?1 AND path = ?2 AND part IS NULL)
                       OR EXISTS (SELECT 1 FROM former_paths WHERE path = ?2) OR EXISTS (SELECT 1 FROM orphans WHERE path = ?2)";
        Ok(self.value(sql, (path_key(path), path))?.unwrap_or(false))
    }

    /// Where the asset that moved away from `path` is now.
    pub fn moved_from(&self, path: &str) -> Result<Option<AssetPath>> {
        self.value("SELECT a.path FROM former_paths f CROSS JOIN assets a ON a.guid = f.guid WHERE f.path = ?1", [path])
    }
}

impl Writer<'_> {
    /// Notes that asset `id` has left `path`, if anything names it by path.
    pub fn add_former_path(&self, path: &AssetPath, id: AssetId, guid: Guid) -> Result<()> {
        self.run(
            "INSERT OR REPLACE INTO former_paths
             SELECT ?1, ?2 WHERE EXISTS (SELECT 1 FROM dependencies WHERE to_id = ?3 AND NOT by_guid)",
            (path, guid, id),
        )
    }

    pub fn remove_former_path(&self, path: &AssetPath) -> Result<()> {
        self.run("DELETE FROM former_paths WHERE path = ?1", [path])
    }
}
