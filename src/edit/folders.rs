//! The sidecars of the folders that an edit makes, where folders are assets.

use super::planner::Planner;
use crate::model::{AssetPath, Fingerprint, Result};

/// For each of the new `folders` that needs one: the folder, its sidecar, and the content of that.
pub(super) fn folder_sidecars(
    planner: &Planner,
    folders: &[AssetPath],
) -> Result<Vec<(AssetPath, AssetPath, Vec<u8>)>> {
    let Some(rules) = planner.rules else { return Ok(Vec::new()) };
    let mut sidecars = Vec::new();
    for folder in folders {
        let path = planner.snapshot.engine.sidecar_format_for(folder).path_for(folder);
        // Git keeps the sidecar of an empty folder, but not the folder.
        if planner.exists(&path) {
            continue;
        }
        let guid = planner.mint(folder, Fingerprint::of(&[]), &|_| false)?;
        sidecars.extend(rules.folder_sidecar(guid).map(|bytes| (folder.clone(), path, bytes)));
    }
    Ok(sidecars)
}
