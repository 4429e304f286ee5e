//! Several files with one GUID: one keeps it, and the others get new ones with their settings intact.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};

use super::fixer::Fixer;
use super::history::Lineages;
use crate::edit::draft::{Draft, sidecar_holding, sidecar_problem};
use crate::edit::outcome::{Step, StepKind};
use crate::edit::patch::Patch;
use crate::edit::spelling::guid_like;
use crate::import::MAX_WHOLE_FILE;
use crate::model::record::{Identity, Record};
use crate::model::{Error, Fingerprint, Guid, ProblemCode, Result, text};
use crate::snapshot::registry;
use crate::snapshot::source::ids_in;

pub(super) fn separate_duplicates(fixer: &mut Fixer) -> Result<()> {
    let root = fixer.root();
    let tree = fixer.planner.files;
    let disputes = take_disputes(fixer)?;
    let sidecars: Vec<_> = disputes.values().flatten().map(|file| fixer.sidecar_path(file)).collect();
    let lineages = LazyCell::new(|| Lineages::read(root, &sidecars));
    let registered = LazyCell::new(|| {
        HashMap::<_, _>::from_iter(registry::entries(tree).into_iter().map(|each| (each.path, each.guid)))
    });
    for (guid, files) in disputes {
        let spelled = fixer.planner.spell(guid);
        let mut kept = files.iter().filter(|file| fixer.keep.contains(&file.path));
        let named = match (kept.next(), kept.next()) {
            (Some(one), Some(other)) => {
                return Err(Error::refused(format!(
                    "{} and {} cannot both keep {spelled}; name one of them",
                    one.path, other.path
                )));
            }
            (named, _) => named.map(|file| (file, "as asked")),
        };
        let listed = || only(files.iter().filter(|file| registered.get(&file.path) == Some(&guid)));
        let oldest = || {
            let age = |file| Some((lineages.first_held(&fixer.sidecar_path(file), guid)?, file));
            let ages: Vec<_> = files.iter().filter_map(age).collect();
            let first = ages.iter().map(|(commit, _)| commit).min()?;
            only(ages.iter().filter(|(commit, _)| commit == first).map(|&(_, file)| file))
        };
        let is_harmless = files.iter().all(|file| file.content == files[0].content) || !fixer.is_named(guid)?;
        let keeper = named
            .or_else(|| listed().map(|file| (file, "as the registry says")))
            .or_else(|| oldest().map(|file| (file, "since git saw it there first")))
            .or_else(|| is_harmless.then(|| (&files[0], "though no history says which is the original")));
        match keeper {
            Some((keeper, reason)) => renumber(fixer, guid, &files, keeper, reason)?,
            None => {
                let others: Vec<_> = files[1..].iter().map(|file| file.path.as_str()).collect();
                let message = format!(
                    "it shares GUID {spelled} with {}, and no history says which of them is meant where it is used\n\
                         Run `fix` again, and name the one that keeps it.",
                    others.join(", ")
                );
                fixer.leave(ProblemCode::DuplicateGuid, &files[0].path, message);
            }
        }
    }
    Ok(())
}

/// The files that claim each GUID in dispute, starting with the one that has it for now. A copy
/// that a sync can settle is in dispute only if `keep` names it.
fn take_disputes(fixer: &mut Fixer) -> Result<BTreeMap<Guid, Vec<Record>>> {
    let is_disputed = |file: &&Record| file.identity == Identity::Contested || fixer.keep.contains(&file.path);
    let mut disputes = BTreeMap::new();
    for guid in fixer.unsettled.iter().filter(is_disputed).filter_map(|file| file.claimed) {
        let holder = fixer.catalog.record_with(guid)?;
        disputes.extend(holder.map(|holder| (guid, vec![holder])));
    }
    for file in std::mem::take(&mut fixer.unsettled) {
        match file.claimed.and_then(|guid| disputes.get_mut(&guid)) {
            Some(files) => files.push(file),
            None => fixer.unsettled.push(file),
        }
    }
    Ok(disputes)
}

fn renumber(fixer: &mut Fixer, guid: Guid, files: &[Record], keeper: &Record, reason: &str) -> Result<()> {
    let spelled = fixer.planner.spell(guid);
    fixer.new_guids.insert(keeper.path.clone(), guid);
    for file in files.iter().filter(|file| file.id != keeper.id) {
        if sidecar_problem(fixer.catalog, file)?.is_some() {
            let message = format!("it may still share GUID {spelled} with {}\nRun `assetdb fix` again.", keeper.path);
            fixer.leave(ProblemCode::DuplicateGuid, &file.path, message);
            continue;
        }
        let new = fixer.mint(file)?;
        let detail = format!("new GUID {}; {} keeps {spelled}, {reason}", fixer.planner.spell(new), keeper.path);
        if fixer.planner.rules.is_some() {
            renumber_in_place(fixer, file, guid, new, detail)?;
            continue;
        }
        match sidecar_holding(&fixer.planner.setup.config, file, new) {
            Ok(text) => {
                let old = file.sidecar.as_ref().map(|old| old.bytes.clone());
                let draft = Draft { path: text.format.path_for(&file.path), old, new: text.bytes };
                fixer.write(draft, detail);
            }
            Err(error) => {
                let message = format!("{}\nWrite the GUID {new} into its sidecar by hand.", error.cause);
                fixer.leave(ProblemCode::DuplicateGuid, &file.path, message);
            }
        }
    }
    Ok(())
}

/// An engine writes a file's own id before any other, in its sidecar or its header.
fn renumber_in_place(fixer: &mut Fixer, file: &Record, old: Guid, new: Guid, detail: String) -> Result<()> {
    let path = fixer.sidecar_path(file);
    let bytes = fixer.planner.files.read(path.as_str(), MAX_WHOLE_FILE).unwrap_or_default();
    let place = ids_in(&bytes).next().filter(|(_, guid)| *guid == old && !text::is_binary(&bytes));
    let Some((range, _)) = place else {
        let engine = fixer.planner.snapshot.engine.name();
        let message = format!(
            "it has the id of another file, in a form that cannot be rewritten\nMake this copy again in {engine}."
        );
        fixer.leave(ProblemCode::DuplicateGuid, &file.path, message);
        return Ok(());
    };
    let splice = (range.start, bytes[range.clone()].to_vec(), guid_like(new, &bytes[range]).into_bytes());
    let before = Fingerprint::of(&bytes);
    let mut patch = Patch { path: path.clone(), before, after: before, splices: vec![splice] };
    patch.after = Fingerprint::of(&patch.applied(&bytes));
    fixer.new_guids.insert(file.path.clone(), new);
    fixer.patch(patch, Step::new(StepKind::Written, &path).detailed(detail))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next();
    if items.next().is_none() { first } else { None }
}
