//! Starts a scratch workspace from a copy of the project's catalog, in place of indexing every file.
//!
//! By the first invariant, such a copy differs from a first index only in its history. That is taken out here.

use std::collections::BTreeSet;

use crate::catalog::{Fact, Wait, guid_key, name_key, path_key};
use crate::model::record::{FormerAsset, Identity, Record};
use crate::model::{AssetId, AssetPath, Direction, ProblemCode, Result};
use crate::pass::{Mode, Request};
use crate::snapshot::blind_spots::lacking_handler;
use crate::snapshot::{self, Snapshot, registry};
use crate::sync::passes;
use crate::workspace::Workspace;

/// Makes `scratch`, which has just had a pass, what a first index of its files would be.
pub(super) fn forget_history(scratch: &Workspace) -> Result<()> {
    let mut relink = scratch.write(|writer| writer.forget_history())?;
    // One that is indexed anew may turn out to share its GUID with another.
    let mut renewed = BTreeSet::new();
    loop {
        let paths = snapshot::read(scratch, resting_on_history)?;
        if paths.is_subset(&renewed) {
            break;
        }
        renewed.extend(paths);
        relink.extend(remove_assets(scratch, &mut renewed)?);
        run(scratch, Vec::from_iter(renewed.iter().cloned()), std::mem::take(&mut relink))?;
    }
    relink.extend(add_tombstones_from_registry(scratch)?);
    run(scratch, Vec::new(), relink)
}

fn run(scratch: &Workspace, reread: Vec<AssetPath>, relink: Vec<AssetId>) -> Result<()> {
    let request = Request { scope: Some(Vec::new()), reread, relink, ..Request::new(Mode::Refresh) };
    passes::run(scratch, &scratch.lock()?, &request)?;
    Ok(())
}

/// The assets whose GUID, settings or scan may be remembered, and not read from their own files.
fn resting_on_history(snapshot: &Snapshot) -> Result<BTreeSet<AssetPath>> {
    use ProblemCode::{BadSidecar, LfsPointer, MissingSidecar, Unreadable};
    let catalog = snapshot.catalog;
    let mut paths = BTreeSet::from_iter(catalog.unsettled(Identity::Unsaved)?);
    paths.extend(catalog.duplicate_guids()?.into_iter().map(|(.., keeper)| keeper));
    paths.extend(lacking_handler(snapshot)?);
    for code in [BadSidecar, LfsPointer, MissingSidecar, Unreadable] {
        for (owner, file) in catalog.problem_files(code)? {
            let is_remembered = match code {
                LfsPointer => file != owner,
                MissingSidecar => snapshot.engine.writes_sidecars(),
                _ => true,
            };
            if is_remembered && catalog.id_at(&owner)?.is_some() {
                paths.insert(AssetPath::trusted(owner));
            }
        }
    }
    Ok(paths)
}

/// Leaves no tombstones. Returns the assets that used them.
///
/// A file takes the GUID that the registry has for its content only if the catalog lacks that
/// content, as it does in a first index. So assets of equal content go too, and are added to `paths`.
fn remove_assets(scratch: &Workspace, paths: &mut BTreeSet<AssetPath>) -> Result<Vec<AssetId>> {
    let has_registry = scratch.files().stat(crate::registry::FILE).is_ok();
    scratch.write(|writer| {
        let mut count = writer.fact(Fact::AssetCount)?.unwrap_or(0);
        let mut users = Vec::new();
        let mut pending = Vec::from_iter(paths.iter().cloned());
        while let Some(path) = pending.pop() {
            let Some(Record { id, content, .. }) = writer.record_at(path.as_str())? else { continue };
            users.extend(writer.neighbors(id, Direction::Users)?);
            writer.clear_texture_uses(id)?;
            writer.delete(id)?;
            count -= 1;
            paths.insert(path);
            if has_registry && content.size > 0 {
                pending.extend(writer.path_with(content)?);
            }
        }
        writer.set_fact(Fact::AssetCount, count)?;
        Ok(users)
    })
}

/// As a first index does. Returns the assets that name what the registry has lost.
fn add_tombstones_from_registry(scratch: &Workspace) -> Result<Vec<AssetId>> {
    if !scratch.engine.writes_sidecars() {
        return Ok(Vec::new());
    }
    let entries = registry::entries(&*scratch.files());
    scratch.write(|writer| {
        let mut users = Vec::new();
        for entry in entries {
            if writer.id_with(entry.guid)?.is_some() {
                continue;
            }
            for key in [guid_key(entry.guid), path_key(entry.path.as_str()), name_key(entry.path.file_name())] {
                users.extend(writer.waiting(key, Wait::Link)?);
            }
            let lost = FormerAsset { guid: entry.guid, path: entry.path, content: entry.content, sidecar: None };
            writer.add_tombstone(&lost, None)?;
        }
        Ok(users)
    })
}
