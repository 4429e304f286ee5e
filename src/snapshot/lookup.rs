//! Look-ups by GUID or path. A hit costs one statement and no transaction, since editors make them by the thousand.

use super::view::{Snapshot, read};
use crate::model::{Asset, AssetPath, AssetRef, Guid, IdFormat, Result, join};
use crate::workspace::Workspace;

pub(crate) fn asset(workspace: &Workspace, asset: AssetRef) -> Result<Asset> {
    if let AssetRef::Guid(guid) = asset
        && let Some(found) = workspace.peek(|catalog| catalog.asset_with(guid))?
    {
        return Ok(found);
    }
    read(workspace, |snapshot| snapshot.asset(asset))
}

/// The asset with this very path or GUID. It never looks for similar names, so a miss is as quick as a hit.
pub(crate) fn exact_asset(workspace: &Workspace, text: &str) -> Result<Option<Asset>> {
    workspace.peek(|catalog| match text.parse() {
        Ok(guid) => catalog.asset_with(guid),
        Err(_) => catalog.id_at(text)?.map_or(Ok(None), |id| catalog.asset(id)),
    })
}

pub(crate) fn guid_of(workspace: &Workspace, path: &AssetPath) -> Result<Option<Guid>> {
    workspace.peek(|catalog| {
        let found = catalog.locate(path.as_str())?;
        if found.is_none() {
            catalog.check_indexed()?;
        }
        Ok(found.map(|found| found.guid))
    })
}

pub(crate) fn path_of(workspace: &Workspace, guid: Guid) -> Result<AssetPath> {
    match workspace.peek(|catalog| catalog.path_of(guid))? {
        Some(path) => Ok(path),
        None => Ok(asset(workspace, guid.into())?.path),
    }
}

/// `folder` may be empty, for the whole project.
pub(crate) fn assets_in(snapshot: &Snapshot, folder: &str) -> Result<Vec<Asset>> {
    if join("", folder).is_some_and(|folder| folder.is_empty()) {
        return snapshot.catalog.assets_below("");
    }
    snapshot.catalog.assets_below(AssetPath::new(folder)?.as_str())
}

/// `guid` as the project's engine spells it.
pub(crate) fn spell(workspace: &Workspace, guid: Guid) -> String {
    let format = workspace.engine.id_format();
    // Only a `uid://` has more than one spelling.
    if format == IdFormat::Uid
        && let Ok(Some(asset)) = workspace.peek(|catalog| catalog.asset_with(guid))
    {
        return asset.guid_text;
    }
    guid.spelled(format)
}
