//! The assets in a relation that a search can ask for, and the names that its filters can take.

use std::collections::BTreeSet;

use crate::catalog::Reader;
use crate::catalog::assets::select_assets;
use crate::model::{AssetId, Guid, Result, Status, fold};
use crate::query::Ids;

impl Reader<'_> {
    pub fn with_status(&self, wanted: Status) -> Result<Ids> {
        // Two partial indexes hold every asset that is not up to date, and they are seldom many.
        const UNSETTLED: &str = concat!(
            "SELECT id, status FROM (",
            select_assets!(
                "WHERE a.id IN (SELECT asset_id FROM imports INDEXED BY idx_import_failed WHERE outcome > 1 UNION ALL
                                SELECT asset_id FROM imports INDEXED BY idx_import_stale WHERE wanted_key IS NOT done_key)"
            ),
            ") CROSS JOIN assets USING (guid) WHERE status <> 'up-to-date'"
        );
        let unsettled: Vec<(AssetId, Status)> = self.rows(UNSETTLED, [], |row| row.try_into())?;
        if wanted != Status::UpToDate {
            return Ok(unsettled.into_iter().filter(|&(_, status)| status == wanted).map(|(id, _)| id).collect());
        }
        let mut ids = Ids::from_iter(self.values::<AssetId>("SELECT id FROM assets", [])?);
        for (id, _) in unsettled {
            ids.remove(&id);
        }
        Ok(ids)
    }

    /// `None` if no asset has the type, and no script is named for it.
    pub fn of_engine_type(&self, name: &str) -> Result<Option<Ids>> {
        // Unity names a ScriptableObject's class for its file.
        let scripts: Vec<Guid> = self.values("SELECT guid FROM assets WHERE name = ?1 || '.cs'", [fold(name)])?;
        let mut ids = Ids::default();
        for alias in scripts.iter().map(|&script| Guid::of_script_type(script)).chain([Guid::of_engine_type(name)]) {
            ids.extend(self.values::<AssetId>("SELECT asset_id FROM sub_assets WHERE guid = ?1", [alias])?);
        }
        Ok((!ids.is_empty() || !scripts.is_empty()).then_some(ids))
    }

    /// The direct users of the assets at any depth below a folder, whose path is folded.
    pub fn users_of_folder(&self, folder: &str) -> Result<Vec<AssetId>> {
        self.values(
            "SELECT from_id FROM assets CROSS JOIN dependencies ON to_id = id
             WHERE (?1 = '' OR folder = ?1 OR (folder >= ?1 || '/' AND folder < ?1 || '0')) AND from_id <> to_id",
            [folder],
        )
    }

    pub fn has_property(&self, name: &str) -> Result<bool> {
        let sql = "SELECT id FROM assets WHERE instr(lower(properties), '\"' || lower(?1) || '\":') LIMIT 1";
        Ok(self.value::<AssetId>(sql, [name])?.is_some())
    }

    pub fn property_names(&self) -> Result<Vec<String>> {
        self.values("SELECT DISTINCT j.key FROM assets, json_each(properties) j WHERE properties IS NOT NULL", [])
    }

    pub fn folded_labels(&self) -> Result<BTreeSet<String>> {
        let sets: Vec<String> = self.values("SELECT DISTINCT tags FROM assets WHERE tags <> ''", [])?;
        Ok(sets.iter().flat_map(|tags| tags.lines()).filter(|label| !label.is_empty()).map(str::to_owned).collect())
    }

    pub fn folder_paths(&self) -> Result<Vec<String>> {
        self.values("SELECT path FROM directories ORDER BY path", [])
    }
}
