//! Which orphan sidecar belongs to a file that moved without it, in a project where the engine's editor writes them.

use super::view::Snapshot;
use crate::model::record::Orphan;
use crate::model::{AssetPath, Fingerprint, Result};

/// The orphans whose file had the content of the one at `path`; failing that, those with its name.
/// `had_content` adds to what the catalog remembers.
pub(crate) fn stranded_sidecars<'a>(
    snapshot: &Snapshot,
    path: &AssetPath,
    orphans: &'a [Orphan],
    had_content: &dyn Fn(&Orphan, Fingerprint) -> bool,
) -> Result<Vec<&'a Orphan>> {
    let mut found = Vec::new();
    if let Some(file) = snapshot.catalog.locate(path.as_str())?.filter(|file| file.content.size > 0) {
        let former = snapshot.catalog.tombstones_with(file.content)?;
        let is_same =
            |orphan: &&Orphan| former.iter().any(|old| old.path == orphan.path) || had_content(orphan, file.content);
        found.extend(orphans.iter().filter(is_same));
    }
    let is_namesake = |orphan: &&Orphan| orphan.path.file_name() == path.file_name();
    if found.is_empty() {
        found.extend(orphans.iter().filter(is_namesake));
    } else if found.iter().any(is_namesake) {
        found.retain(is_namesake);
    }
    Ok(found)
}
