//! One step along the graph, as every query takes it: a reference to a folder stands for all below it.

use super::view::Snapshot;
use crate::catalog::{Wait, guid_key, name_key, path_key};
use crate::model::listing::ancestors;
use crate::model::record::Record;
use crate::model::{
    AssetId, AssetPath, AssetRef, AssetType, Direction, Error, Guid, PathHint, Reference, Result, Scan, fold, join,
};
use crate::workspace::AssetConfig;

/// The assets one step from `id`, each once.
pub(crate) fn neighbors(snapshot: &Snapshot, id: AssetId, direction: Direction) -> Result<Vec<AssetId>> {
    let catalog = snapshot.catalog;
    let mut found = catalog.neighbors(id, direction)?;
    if !snapshot.engine.folders_are_assets() {
        return Ok(found);
    }
    match direction {
        Direction::Users => {
            for folder in folders_above(snapshot, id)? {
                found.extend(catalog.neighbors(folder, Direction::Users)?);
            }
        }
        Direction::Deps => {
            for folder in catalog.assets(found.clone())?.iter().filter(|asset| asset.asset_type == AssetType::Folder) {
                found.extend(catalog.files_below(folder.path.as_str())?.into_iter().map(|(id, _)| id));
            }
        }
    }
    found.retain(|&other| other != id);
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

/// The folders that hold asset `id`, where folders are assets.
pub(crate) fn folders_above(snapshot: &Snapshot, id: AssetId) -> Result<Vec<AssetId>> {
    let mut folders = Vec::new();
    if snapshot.engine.folders_are_assets()
        && let Some(asset) = snapshot.catalog.asset(id)?
    {
        for folder in ancestors(asset.path.folder()) {
            folders.extend(snapshot.catalog.id_at(folder)?);
        }
    }
    Ok(folders)
}

/// The asset that `reference`, in a file in `folder`, leads to.
pub(crate) fn target_of(snapshot: &Snapshot, reference: &Reference, folder: &str) -> Result<Option<AssetId>> {
    if let Some(guid) = reference.guid
        && let Some(id) = snapshot.catalog.owner_of(guid)?
    {
        return Ok(Some(id));
    }
    let setup = snapshot.setup()?;
    for hint in &reference.paths {
        let mut candidates = PathHint::candidates(std::slice::from_ref(hint), folder, &setup.layout.sources);
        snapshot.engine.add_mapped_paths(snapshot.catalog, &mut candidates, &mut Vec::new())?;
        let chosen = hint.choose(&candidates, |candidate| -> Result<_> {
            Ok(snapshot.catalog.locate(candidate)?.map(|found| (found.id, found.path == candidate.as_str())))
        })?;
        if chosen.is_some() {
            return Ok(chosen);
        }
    }
    Ok(None)
}

/// What references call an asset that is gone.
pub(crate) struct Gone {
    guids: Vec<Guid>,
    path: Option<String>,
}

impl Gone {
    /// History gives the path for a GUID, and the GUID for a path. Without history, either is enough.
    pub fn named(snapshot: &Snapshot, asset: AssetRef) -> Result<Self> {
        let catalog = snapshot.catalog;
        if let Ok(live) = snapshot.asset(asset) {
            return Err(Error::refused(format!("{} is not deleted; ask for its users", live.path)));
        }
        let guid = match asset {
            AssetRef::Guid(guid) => guid,
            AssetRef::Text(text) => match text.trim().parse() {
                Ok(guid) => guid,
                Err(_) => return Self::at(snapshot, text),
            },
        };
        let former = catalog.tombstone(guid)?.filter(|(_, part)| part.is_none()).map(|(former, _)| former.path);
        let path = former.or(catalog.orphan_with(guid)?);
        let mut guids = vec![guid];
        if let Some(path) = &path {
            guids.extend(catalog.former_parts_at(path.as_str())?);
        }
        Ok(Self { guids, path: path.as_ref().map(AssetPath::to_string) })
    }

    fn at(snapshot: &Snapshot, text: &str) -> Result<Self> {
        let catalog = snapshot.catalog;
        let Some(path) = join("", text.strip_prefix("res://").unwrap_or(text)) else {
            return Err(Error::invalid(format!("`{text}` is neither a path in the project nor a GUID")));
        };
        let mut guids = catalog.former_parts_at(&path)?;
        guids.extend(catalog.tombstone_at(&path)?.map(|former| former.guid));
        guids.extend(catalog.orphan_at(&path)?);
        Ok(Self { guids, path: Some(path) })
    }

    /// Whether `reference`, in a file in `folder`, names it and leads to nothing else.
    pub fn is_named_by(&self, snapshot: &Snapshot, reference: &Reference, folder: &str) -> Result<bool> {
        let candidates = PathHint::candidates(&reference.paths, folder, &snapshot.setup()?.layout.sources);
        let is_named = reference.guid.is_some_and(|guid| self.guids.contains(&guid))
            || self.path.as_ref().is_some_and(|path| candidates.iter().any(|candidate| fold(candidate) == fold(path)));
        Ok(is_named && target_of(snapshot, reference, folder)?.is_none())
    }

    /// The assets that still refer to it, by path.
    pub fn users(&self, snapshot: &Snapshot) -> Result<Vec<Record>> {
        let by_path =
            self.path.iter().flat_map(|path| [path_key(path), name_key(path.rsplit('/').next().unwrap_or(path))]);
        let mut waiting = Vec::new();
        for key in self.guids.iter().map(|&guid| guid_key(guid)).chain(by_path) {
            waiting.extend(snapshot.catalog.waiting(key, Wait::Link)?);
        }
        waiting.sort_unstable();
        waiting.dedup();

        let setup = snapshot.setup()?;
        let mut users = Vec::new();
        for id in waiting {
            let Some(user) = snapshot.catalog.record(id)? else { continue };
            let in_sidecar = AssetConfig::of(&setup, &user).sidecar.references;
            for reference in Scan::decode(&user.scan).references.iter().chain(&in_sidecar) {
                if self.is_named_by(snapshot, reference, user.path.folder())? {
                    users.push(user);
                    break;
                }
            }
        }
        users.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(users)
    }
}
