//! References to what the repository has and this checkout leaves out. They are not broken.

use std::collections::HashSet;
use std::io::Read;

use super::view::Snapshot;
use crate::catalog::FlawedLink;
use crate::engines::parse_sidecar;
use crate::model::record::SidecarText;
use crate::model::{Guid, Result, SidecarFormat};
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

/// The GUIDs in the sidecars that are not checked out, unless git would have to download them.
fn guids_of(snapshot: &Snapshot, absent: &NotCheckedOut) -> Result<HashSet<Guid>> {
    let root = &snapshot.workspace.root;
    let setup = snapshot.setup()?;
    let format_of = |path: &str| setup.layout.sidecars().iter().copied().find(|format| path.ends_with(format.suffix()));
    let (formats, blobs): (Vec<_>, Vec<_>) =
        absent.files().filter_map(|(path, blob)| Some((format_of(path)?, blob))).unzip();
    let mut guids = HashSet::new();
    if !blobs.is_empty() && !past::is_partial_clone(root) {
        // What git cannot give is reported as missing.
        let _ = past::read_blobs(root, &blobs, |index, blob| {
            let mut text = SidecarText { format: formats[index], bytes: Vec::new() };
            blob.take(SidecarFormat::MAX_SIZE).read_to_end(&mut text.bytes)?;
            guids.extend(parse_sidecar(&text).ok().and_then(|sidecar| sidecar.guid));
            Ok(())
        });
    }
    Ok(guids)
}
