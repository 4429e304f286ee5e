//! Step four: writes the sidecars that the plan calls for. Nothing is ever overwritten unseen.

use std::io;

use rayon::prelude::*;

use super::context::Pass;
use super::read::{FileDetails, NonAsset, ReadFiles, SidecarCause, SidecarError};
use super::request::Mode;
use crate::engines::parse_sidecar;
use crate::model::record::{Identity, Orphan, SidecarText};
use crate::model::{AssetPath, Change, ChangeKind, Error, Guid, Report, Result, SidecarFormat};
use crate::reconcile::{Decision, LiveFile, Write};
use crate::sidecar;
use crate::tree::{is_absent, write};

/// Each decision whose sidecar is written becomes `Saved`. A dry run does all but the writing.
pub(super) fn save(pass: &Pass, read: &mut ReadFiles, decisions: &mut [Decision], report: &mut Report) -> Result<()> {
    let files = (&mut read.live[..], &mut read.details[..], &mut *decisions).into_par_iter();
    let tried: Vec<_> = files
        .enumerate()
        .filter(|(_, (.., decision))| decision.write.is_some() && !pass.request.cancel.is_cancelled())
        .map(|(index, (file, details, decision))| (index, save_one(pass, file, details, decision)))
        .collect();

    let mut written = Vec::new();
    for (index, sidecar) in tried {
        if decisions[index].identity == Identity::Saved {
            written.push(pass.workspace.on_disk(&sidecar));
            if pass.request.mode == Mode::DryRun {
                report.changes.push(Change {
                    path: read.live[index].path.clone(),
                    kind: ChangeKind::Sidecar,
                    detail: None,
                });
            }
            if let Some(Write::Follow(orphan)) = &decisions[index].write {
                read.distrusted.push(orphan.format.path_for(&orphan.path));
                // This comes after any entry that reported the orphan, and so replaces it.
                read.non_assets.push(NonAsset::at(orphan.path.clone()));
            }
        }
        read.distrusted.push(sidecar);
    }
    report.sidecars_written = written.len() as u64;
    if pass.request.mode == Mode::Sync {
        write::flush_all(&written).map_err(Error::io("flush the new sidecars in", &pass.workspace.root))?;
    }
    pass.check_cancelled()
}

/// Returns the sidecar's path.
fn save_one(pass: &Pass, file: &mut LiveFile, details: &mut FileDetails, decision: &mut Decision) -> AssetPath {
    let (format, saved) = match (&decision.write, &file.sidecar) {
        (Some(Write::Follow(orphan)), _) => (orphan.format, move_orphan(pass, orphan, &file.path, decision.guid)),
        (_, Some(old)) => (old.format, rewrite(pass, old, &file.path, decision.guid)),
        (_, None) => {
            let format = decision.inherited.as_ref().map_or(pass.setup.config.sidecar_format, |old| old.format);
            (format, create(pass, format, &file.path, decision, &details.scanned.handler))
        }
    };
    match saved {
        Ok(bytes) => {
            file.sidecar = Some(SidecarText { format, bytes });
            decision.identity = Identity::Saved;
            decision.claimed = None;
        }
        // Someone else got there first. Their change wins, and the next pass reads it.
        Err(error) if is_absent(&error) || error.kind() == io::ErrorKind::AlreadyExists => {}
        Err(error) => {
            details.sidecar_error =
                Some(Box::new(SidecarError { format, cause: SidecarCause::Unwritable(error.to_string()) }));
        }
    }
    format.path_for(&file.path)
}

/// Moves the sidecar that a file left behind to where the file is now.
fn move_orphan(pass: &Pass, orphan: &Orphan, file: &AssetPath, guid: Guid) -> io::Result<Vec<u8>> {
    let workspace = pass.workspace;
    let from = orphan.format.path_for(&orphan.path);
    let text = SidecarText { format: orphan.format, bytes: pass.files.read(from.as_str(), SidecarFormat::MAX_SIZE)? };
    let old_file_is_back = pass.files.stat(orphan.path.as_str()).is_ok()
        && !write::is_respelling(&workspace.on_disk(file), &workspace.on_disk(&orphan.path));
    if old_file_is_back || !holds(&text, guid) {
        return Err(changed_meanwhile());
    }
    if pass.request.mode == Mode::Sync {
        write::rename(&workspace.on_disk(from), &workspace.on_disk(orphan.format.path_for(file)))?;
    }
    Ok(text.bytes)
}

/// Puts another GUID in the sidecar that a file has.
fn rewrite(pass: &Pass, old: &SidecarText, file: &AssetPath, guid: Guid) -> io::Result<Vec<u8>> {
    let path = old.format.path_for(file);
    let bytes = with_guid(old, guid)?;
    if pass.files.read(path.as_str(), SidecarFormat::MAX_SIZE)? != old.bytes {
        return Err(changed_meanwhile());
    }
    if pass.request.mode == Mode::Sync {
        write::replace(&pass.workspace.on_disk(path), &bytes)?;
    }
    Ok(bytes)
}

/// Writes the sidecar that the file once had, or else a new one.
fn create(
    pass: &Pass,
    format: SidecarFormat,
    file: &AssetPath,
    decision: &Decision,
    handler: &str,
) -> io::Result<Vec<u8>> {
    let bytes = match decision.inherited.as_deref() {
        Some(old) if holds(old, decision.guid) => old.bytes.clone(),
        Some(old) => with_guid(old, decision.guid)?,
        None => sidecar::create(format, decision.guid, handler),
    };
    if pass.request.mode == Mode::Sync {
        write::create_unflushed(&pass.workspace.on_disk(format.path_for(file)), &bytes)?;
    }
    Ok(bytes)
}

fn holds(text: &SidecarText, guid: Guid) -> bool {
    parse_sidecar(text).is_ok_and(|parsed| parsed.guid == Some(guid))
}

fn with_guid(text: &SidecarText, guid: Guid) -> io::Result<Vec<u8>> {
    sidecar::with_guid(text.format, &text.bytes, guid).map_err(|error| io::Error::other(error.cause))
}

fn changed_meanwhile() -> io::Error {
    io::ErrorKind::AlreadyExists.into()
}
