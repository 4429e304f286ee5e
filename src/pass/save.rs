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
    let mut save_where = |is_wanted: fn(&Write) -> bool| -> Vec<_> {
        let files = (&mut read.live[..], &mut read.details[..], &mut *decisions).into_par_iter();
        files
            .enumerate()
            .filter(|(_, (.., decision))| decision.write.as_ref().is_some_and(is_wanted))
            .filter(|_| !pass.request.cancel.is_cancelled())
            .map(|(index, (file, details, decision))| (index, save_one(pass, file, details, decision)))
            .collect()
    };
    // A sidecar that is taken back makes room for the one that its last holder gets.
    let mut tried = save_where(|write| matches!(write, Write::TakeBack(_)));
    tried.extend(save_where(|write| !matches!(write, Write::TakeBack(_))));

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
            if decisions[index].is_revised && pass.request.mode == Mode::Sync {
                let Decision { guid, .. } = decisions[index];
                let path = &read.live[index].path;
                report.notes.push(format!("{path} now has GUID {guid}: an earlier sync saw only half of the change"));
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

/// Removes the sidecars that a pass wrote for files which have since left. The catalog remembers what they held.
pub(super) fn remove_leftovers(pass: &Pass, read: &mut ReadFiles, leftovers: &[(Orphan, SidecarText)]) {
    for (orphan, text) in leftovers {
        // One that has just followed its file is no longer there. One that cannot be removed stays an orphan.
        if pass.files.stat(orphan.path.as_str()).is_err() && withdraw(pass, text, &orphan.path).is_ok() {
            read.distrusted.push(orphan.format.path_for(&orphan.path));
            read.non_assets.push(NonAsset::at(orphan.path.clone()));
            read.withdrawn.push(orphan.clone());
        }
    }
}

/// Returns the sidecar's path.
fn save_one(pass: &Pass, file: &mut LiveFile, details: &mut FileDetails, decision: &mut Decision) -> AssetPath {
    let format = match (&decision.write, &file.sidecar) {
        (Some(Write::Follow(orphan) | Write::TakeBack(orphan)), _) => orphan.format,
        (_, Some(old)) => old.format,
        (_, None) => decision.inherited.as_ref().map_or(pass.setup.config.sidecar_format, |old| old.format),
    };
    let made_room = decision.withdrawn.as_ref().map_or(Ok(()), |minted| withdraw(pass, minted, &file.path));
    let saved = made_room.and_then(|()| match (&decision.write, &file.sidecar) {
        (Some(Write::Follow(orphan)), _) => move_orphan(pass, orphan, &file.path, decision.guid),
        (Some(Write::TakeBack(holder)), _) => take_back(pass, holder, &file.path, decision),
        (_, Some(old)) => rewrite(pass, old, &file.path, decision.guid),
        (_, None) => create(pass, format, &file.path, decision, &details.scanned.handler),
    });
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

/// Moves a sidecar back from the file that an earlier pass gave it to.
fn take_back(pass: &Pass, holder: &Orphan, file: &AssetPath, decision: &Decision) -> io::Result<Vec<u8>> {
    let from = holder.format.path_for(&holder.path);
    let bytes = pass.files.read(from.as_str(), SidecarFormat::MAX_SIZE)?;
    if decision.inherited.as_ref().is_none_or(|seen| seen.bytes != bytes) {
        return Err(changed_meanwhile());
    }
    if pass.request.mode == Mode::Sync {
        write::rename(&pass.workspace.on_disk(from), &pass.workspace.on_disk(holder.format.path_for(file)))?;
    }
    Ok(bytes)
}

/// Removes the sidecar of `file` that an earlier pass wrote, if it is still as it was `seen`.
fn withdraw(pass: &Pass, seen: &SidecarText, file: &AssetPath) -> io::Result<()> {
    let path = seen.format.path_for(file);
    if pass.files.read(path.as_str(), SidecarFormat::MAX_SIZE)? != seen.bytes {
        return Err(changed_meanwhile());
    }
    if pass.request.mode == Mode::Sync {
        write::remove(&pass.workspace.on_disk(path))?;
    }
    Ok(())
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
