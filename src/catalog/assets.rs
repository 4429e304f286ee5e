//! Looking assets up.

use rusqlite::Row;

use super::{Reader, columns, path_key};
use crate::model::{Asset, AssetId, AssetPath, Fingerprint, Guid, Result, SubAsset, fold};

/// A query for [`Reader::asset_from`], over `assets a` and its default import `i`, ending in `$rest`.
macro_rules! select_assets {
    ($rest:literal) => {
        concat!(
            "SELECT a.guid, a.spelling, a.path, a.type, a.handler, a.size, a.hash, a.labels,
                CASE WHEN i.asset_id IS NULL THEN 'up-to-date'
                     WHEN i.wanted_key IS i.done_key THEN iif(i.outcome = 1, 'up-to-date', 'failed')
                     WHEN i.outcome = 5 THEN 'failed'
                     WHEN i.outcome = 0 THEN 'new' ELSE 'stale' END AS status,
                (SELECT identity = 0 FROM asset_details WHERE id = a.id)
                    AND NOT EXISTS (SELECT 1 FROM problems INDEXED BY idx_problem_owner
                                    WHERE owner = a.path AND code = 'bad-sidecar')
             FROM assets a LEFT JOIN imports i ON i.asset_id = a.id AND i.variant = '' ",
            $rest
        )
    };
}
pub(super) use select_assets;

/// The asset that a path leads to.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    pub id: AssetId,
    pub guid: Guid,
    pub path: AssetPath,
    pub content: Fingerprint,
}

impl Reader<'_> {
    pub(super) fn asset_from(&self, row: &Row) -> rusqlite::Result<Asset> {
        let guid: Guid = row.get(0)?;
        let content = columns::fingerprint(row, 5)?;
        Ok(Asset {
            guid,
            guid_text: row.get::<_, Option<String>>(1)?.unwrap_or_else(|| guid.spelled(self.id_format)),
            guid_is_stable: row.get(9)?,
            path: row.get(2)?,
            asset_type: row.get(3)?,
            handler: row.get(4)?,
            size: content.size,
            hash: content.hash,
            labels: columns::labels(row, 7)?,
            status: row.get(8)?,
        })
    }

    pub fn asset(&self, id: AssetId) -> Result<Option<Asset>> {
        self.row(select_assets!("WHERE a.id = ?1"), [id], |row| self.asset_from(row))
    }

    pub fn asset_with(&self, guid: Guid) -> Result<Option<Asset>> {
        self.row(select_assets!("WHERE a.guid = ?1"), [guid], |row| self.asset_from(row))
    }

    /// The assets with these ids, in the order given.
    pub fn assets(&self, ids: impl IntoIterator<Item = AssetId>) -> Result<Vec<Asset>> {
        ids.into_iter().filter_map(|id| self.asset(id).transpose()).collect()
    }

    /// The assets with these ids, by path.
    pub fn assets_by_path(&self, ids: impl IntoIterator<Item = AssetId>) -> Result<Vec<Asset>> {
        let mut assets = self.assets(ids)?;
        assets.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(assets)
    }

    /// Everything below `folder`, by path.
    pub fn assets_below(&self, folder: &str) -> Result<Vec<Asset>> {
        self.rows(select_assets!("WHERE a.path > ?1 AND a.path < ?2 ORDER BY a.path"), columns::below(folder), |row| {
            self.asset_from(row)
        })
    }

    pub fn path_of(&self, guid: Guid) -> Result<Option<AssetPath>> {
        self.value("SELECT path FROM assets WHERE guid = ?1", [guid])
    }

    pub fn guid_at(&self, path: &str) -> Result<Option<Guid>> {
        self.value("SELECT guid FROM assets WHERE path = ?1", [path])
    }

    pub fn id_at(&self, path: &str) -> Result<Option<AssetId>> {
        self.value("SELECT id FROM assets WHERE path = ?1", [path])
    }

    /// The asset that itself has `guid`.
    pub fn id_with(&self, guid: Guid) -> Result<Option<AssetId>> {
        self.value("SELECT id FROM assets WHERE guid = ?1", [guid])
    }

    /// The asset that has `guid` as a part or an alias; of several, the first by path.
    pub fn parent_of(&self, guid: Guid) -> Result<Option<AssetId>> {
        // Nearly always there is none or one, and SQLite takes longer to set up a sort than to look.
        let sql = "SELECT a.path, a.id FROM sub_assets s CROSS JOIN assets a ON a.id = s.asset_id WHERE s.guid = ?1";
        let parents: Vec<(AssetPath, AssetId)> = self.rows(sql, [guid], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(parents.into_iter().min().map(|(_, id)| id))
    }

    /// The asset that has `guid`, itself or as a part or an alias.
    pub fn owner_of(&self, guid: Guid) -> Result<Option<AssetId>> {
        match self.id_with(guid)? {
            Some(id) => Ok(Some(id)),
            None => self.parent_of(guid),
        }
    }

    /// The asset at `path`; failing that, the first whose path differs only in case or Unicode form.
    pub fn locate(&self, path: &str) -> Result<Option<Located>> {
        let mut found =
            self.rows("SELECT id, guid, path, size, hash FROM assets WHERE path_key = ?1", [path_key(path)], |row| {
                Ok(Located {
                    id: row.get(0)?,
                    guid: row.get(1)?,
                    path: row.get(2)?,
                    content: columns::fingerprint(row, 3)?,
                })
            })?;
        if let Some(exact) = found.iter().position(|asset| asset.path == path) {
            return Ok(Some(found.swap_remove(exact)));
        }
        Ok(found.into_iter().filter(|asset| fold(asset.path.as_str()) == fold(path)).min_by(|a, b| a.path.cmp(&b.path)))
    }

    pub fn sub_assets(&self, id: AssetId) -> Result<Vec<SubAsset>> {
        self.rows(
            "SELECT guid, name, kind FROM sub_assets WHERE asset_id = ?1 AND kind IS NOT NULL ORDER BY position",
            [id],
            |row| Ok(SubAsset { guid: row.get(0)?, name: row.get(1)?, kind: row.get(2)? }),
        )
    }

    /// The first few assets with this file name in any case.
    pub fn paths_named(&self, name: &str) -> Result<Vec<AssetPath>> {
        self.values("SELECT path FROM assets WHERE name = ?1 ORDER BY id LIMIT 64", [fold(name)])
    }

    /// The first few assets with this file name but for the extension.
    pub fn paths_with_stem(&self, name: &str) -> Result<Vec<AssetPath>> {
        let stem = fold(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        self.values("SELECT path FROM assets WHERE name > ?1 || '.' AND name < ?1 || '/' LIMIT 64", [stem])
    }

    /// Calls `visit` with the path and folded file name of every asset.
    pub fn each_name(&self, mut visit: impl FnMut(&str, &str)) -> Result<()> {
        self.rows("SELECT path, name FROM assets", [], |row| {
            visit(row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?);
            Ok(())
        })?;
        Ok(())
    }

    /// The first asset by path with this content.
    pub fn path_with(&self, content: Fingerprint) -> Result<Option<AssetPath>> {
        self.value(
            "SELECT path FROM assets WHERE size = ?1 AND hash = ?2 ORDER BY path LIMIT 1",
            (content.size as i64, content.hash),
        )
    }
}
