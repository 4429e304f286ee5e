//! Guesses that look wrong, and that a pass could no longer take back. Only `keep` settles one.

use super::fixer::Fixer;
use crate::edit::draft::{Draft, sidecar_holding, sidecar_problem};
use crate::edit::outcome::{Step, StepKind};
use crate::edit::plan::FileChange;
use crate::model::record::{Identity, Record, SidecarText};
use crate::model::{ProblemCode, Result, SidecarFormat};
use crate::snapshot::doubts::{Doubtful, Rival, doubts};

pub(super) fn settle_doubts(fixer: &mut Fixer) -> Result<()> {
    for doubt in doubts(fixer.catalog)? {
        let takes_guid = fixer.keep.contains(&doubt.asset.path);
        match &doubt.rival {
            // A folder that holds both does not say that anything should change.
            Rival::Asset(holder) if fixer.keep.contains(&holder.path) => {
                let step = Step::new(StepKind::Kept, &holder.path).detailed(format!("GUID {}", holder.guid));
                fixer.repairs.push((step, FileChange::AcceptGuess(holder.guid)));
            }
            _ if takes_guid && fixer.given.insert(doubt.other) => match hand_over(fixer, &doubt)? {
                Ok(changes) => {
                    let step = Step::new(StepKind::Written, &fixer.sidecar_path(&doubt.asset));
                    let detail = format!("it has GUID {} again, with its labels and settings", doubt.other);
                    fixer.repairs.push((step.detailed(detail), FileChange::InOrder(changes)));
                }
                Err(obstacle) => {
                    let message = format!("it cannot take GUID {}: {obstacle}", doubt.other);
                    fixer.leave(ProblemCode::UncertainIdentity, &doubt.asset.path, message);
                }
            },
            _ => fixer.undecided.push(doubt.problem()),
        }
        fixer.doubted.insert(doubt.other);
    }
    Ok(())
}

/// The changes that give the asset the other GUID, or what stands in the way. The GUID is in its
/// new place before it leaves the old one.
fn hand_over(fixer: &mut Fixer, doubt: &Doubtful) -> Result<Result<Vec<FileChange>, String>> {
    let asset = &doubt.asset;
    if fixer.is_named(asset.guid)? {
        return Ok(Err(format!("its own, {}, is in use\nChange those references first.", asset.guid)));
    }
    let (sidecar, release) = match &doubt.rival {
        Rival::Asset(holder) => {
            let new_guid = fixer.mint(holder)?;
            let renumbered = sidecar_holding(&fixer.planner.setup.config, holder, new_guid).ok();
            let (Some(old), Some(new)) = (saved_sidecar(fixer, holder)?, renumbered) else {
                return Ok(Err(format!("the sidecar of {} cannot be rewritten\nRepair that first.", holder.path)));
            };
            let draft = Draft { path: fixer.sidecar_path(holder), old: Some(old.bytes.clone()), new: new.bytes };
            (Some(old), Some(FileChange::Write(draft)))
        }
        Rival::Orphan(old) => {
            let orphans = fixer.orphans()?;
            let format = orphans.iter().find(|orphan| orphan.path == *old).map_or(SidecarFormat::Yaml, |it| it.format);
            let path = format.path_for(old);
            let bytes = fixer.planner.files.read(path.as_str(), SidecarFormat::MAX_SIZE).ok();
            (bytes.map(|bytes| SidecarText { format, bytes }), Some(FileChange::Remove(path)))
        }
        Rival::Vanished(_) => (fixer.catalog.tombstone(doubt.other)?.and_then(|(old, _)| old.sidecar), None),
    };
    let Some(sidecar) = sidecar else {
        return Ok(Err("the sidecar that had it cannot be read\nWrite the GUID into this file's by hand.".to_owned()));
    };

    let path = sidecar.format.path_for(&asset.path);
    let own_path = fixer.sidecar_path(asset);
    let mut changes = match saved_sidecar(fixer, asset)? {
        Some(own) if own_path == path => {
            vec![FileChange::Replace(Draft { path, old: Some(own.bytes), new: sidecar.bytes })]
        }
        Some(_) => return Ok(Err(format!("{own_path} is of another format\nDelete it, and move the other here."))),
        None => vec![FileChange::Write(Draft { path, old: None, new: sidecar.bytes })],
    };
    changes.extend(release);
    fixer.unsettled.retain(|unsettled| unsettled.id != asset.id);
    Ok(Ok(changes))
}

/// The asset's sidecar, if that is on disk and can be read.
fn saved_sidecar(fixer: &Fixer, asset: &Record) -> Result<Option<SidecarText>> {
    let is_sound = asset.identity == Identity::Saved && sidecar_problem(fixer.catalog, asset)?.is_none();
    Ok(if is_sound { asset.sidecar.clone() } else { None })
}
