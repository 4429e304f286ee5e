//! What the repository has and this checkout leaves out. References to it are not broken.

use std::collections::{HashMap, HashSet};
use std::io::Read;

use super::view::Snapshot;
use crate::catalog::FlawedLink;
use crate::engines::parse_sidecar;
use crate::model::listing::up_to_root;
use crate::model::record::SidecarText;
use crate::model::{Guid, ProblemCode, Result, SidecarFormat};
use crate::tree::git::composed;
use crate::tree::{NotCheckedOut, past};

/// `links`, less those that dangle only because their target is not checked out.
pub(super) fn without_those_not_checked_out(snapshot: &Snapshot, links: Vec<FlawedLink>) -> Result<Vec<FlawedLink>> {
    if links.iter().all(|link| link.found.is_some()) {
        return Ok(links);
    }
    let absent = snapshot.files.not_checked_out();
    if absent.is_empty() {
        return Ok(links);
    }
    let mut kept = Vec::new();
    for link in links {
        let former = link.reference.guid.map(|guid| snapshot.catalog.tombstone(guid)).transpose()?.flatten();
        let is_absent = link.to_path.as_deref().is_some_and(|path| absent.includes(path))
            || former.is_some_and(|(asset, _)| absent.includes(asset.path.as_str()));
        if !is_absent {
            kept.push(link);
        }
    }
    if kept.iter().any(|link| link.found.is_none() && link.reference.guid.is_some()) {
        let guids = guids_of(snapshot, &absent)?;
        kept.retain(|link| !link.reference.guid.is_some_and(|guid| guids.contains(&guid)));
    }
    Ok(kept)
}

/// The sidecars that only look like orphans, since their file or folder is not checked out. By their owner's path.
pub(crate) fn sidecars_of_absent(snapshot: &Snapshot) -> Result<HashMap<String, String>> {
    let orphans = snapshot.catalog.problem_files(ProblemCode::OrphanSidecar)?;
    if orphans.is_empty() {
        return Ok(HashMap::new());
    }
    let absent = snapshot.files.not_checked_out();
    let folders: HashSet<_> = absent.files().flat_map(|(path, _)| up_to_root(path)).collect();
    Ok(orphans.into_iter().filter(|(owner, _)| absent.includes(owner) || folders.contains(&*composed(owner))).collect())
}

/// The first asset or submodule that is not checked out, among those that are `wanted`.
pub(crate) fn first_not_checked_out(snapshot: &Snapshot, wanted: impl Fn(&str) -> bool) -> Result<Option<String>> {
    let absent = snapshot.files.not_checked_out();
    let setup = snapshot.setup()?;
    let would_walk = setup.layout.would_walk(&*snapshot.files);
    let files = absent.files().map(|(path, _)| path);
    let files = files.filter(|path| setup.layout.owner_of(path).is_none() && would_walk(path, false));
    let submodules = absent.submodules().filter(|folder| would_walk(folder, true));
    Ok(files.chain(submodules).filter(|path| wanted(path)).min().map(str::to_owned))
}

/// The GUIDs in the sidecars that are not checked out. What git cannot give is reported as missing.
fn guids_of(snapshot: &Snapshot, absent: &NotCheckedOut) -> Result<HashSet<Guid>> {
    let mut guids = HashSet::new();
    read_sidecars(snapshot, absent, |_, text| guids.extend(parse_sidecar(text).ok().and_then(|sidecar| sidecar.guid)))?;
    Ok(guids)
}

/// The paths of the sidecars that are not checked out, and are known to refer to nothing.
pub(super) fn sidecars_without_references(snapshot: &Snapshot, absent: &NotCheckedOut) -> Result<HashSet<String>> {
    let mut paths = HashSet::new();
    read_sidecars(snapshot, absent, |path, text| {
        if parse_sidecar(text).is_ok_and(|sidecar| sidecar.references.is_empty()) {
            paths.insert(path.to_owned());
        }
    })?;
    Ok(paths)
}

/// Visits each sidecar that is not checked out, unless git cannot give it or would have to download it.
fn read_sidecars(snapshot: &Snapshot, absent: &NotCheckedOut, mut visit: impl FnMut(&str, &SidecarText)) -> Result<()> {
    let root = &snapshot.workspace.root;
    let setup = snapshot.setup()?;
    let format_of = |path: &str| setup.layout.sidecars().iter().copied().find(|format| path.ends_with(format.suffix()));
    let (sidecars, blobs): (Vec<_>, Vec<_>) =
        absent.files().filter_map(|(path, blob)| Some(((path, format_of(path)?), blob))).unzip();
    if !blobs.is_empty() && !past::is_partial_clone(root) {
        let _ = past::read_blobs(root, &blobs, |index, blob| {
            let (path, format) = sidecars[index];
            let mut text = SidecarText { format, bytes: Vec::new() };
            blob.take(SidecarFormat::MAX_SIZE).read_to_end(&mut text.bytes)?;
            visit(path, &text);
            Ok(())
        });
    }
    Ok(())
}
