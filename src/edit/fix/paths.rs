//! Paths to a file that was moved by hand, and an engine's references whose id and path have drifted apart.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::fixer::Fixer;
use crate::edit::outcome::{Step, StepKind};
use crate::edit::relocation::{Relocation, Route};
use crate::edit::rewrite::{Retarget, Rewriter};
use crate::model::record::{Identity, Record};
use crate::model::{AssetPath, Guid, Problem, ProblemCode, Reference, Result, Severity};
use crate::snapshot::problems::missing_references;
use crate::snapshot::users::target_of;

/// What to do about a reference that has both an id and a path.
enum Drift {
    None,
    Repair(Retarget),
    /// The id is this file's, and the path another's.
    TwoFiles(AssetPath),
}

pub(super) fn repair_paths(fixer: &mut Fixer) -> Result<()> {
    let planner = fixer.planner;
    // For each file with a broken path, where what it named was, and where that is now.
    let mut moves = BTreeMap::<AssetPath, HashMap<String, AssetPath>>::new();
    for missing in missing_references(planner.snapshot, None)? {
        if let (Some(was), Some(now)) = (missing.was, missing.now)
            && planner.catalog.moved_from(was.as_str())?.as_ref() == Some(&now)
        {
            moves.entry(missing.from).or_default().insert(was.to_string(), now);
        }
    }
    let mut holders: BTreeSet<_> = moves.keys().cloned().collect();
    if planner.rules.is_some() {
        holders.extend(planner.catalog.file_paths()?.into_iter().map(|(_, path)| path));
    }
    let relocation = Relocation::none(planner);
    for path in holders {
        let Some(holder) = planner.catalog.record_at(path.as_str())? else { continue };
        for rewriter in Rewriter::of_both(&relocation, &holder) {
            let conflicts = RefCell::new(BTreeSet::new());
            let decide = |reference: &Reference| {
                match drift(fixer, &holder, reference)? {
                    Drift::None => {}
                    Drift::Repair(retarget) => return Ok(Some(retarget)),
                    Drift::TwoFiles(by_id) => {
                        conflicts.borrow_mut().insert(two_files(&rewriter.new_path, reference, &by_id));
                        return Ok(None);
                    }
                }
                if reference.paths.is_empty() || target_of(planner.snapshot, reference, path.folder())?.is_some() {
                    return Ok(None);
                }
                let moved = |old: &str| {
                    let now = moves.get(&path).and_then(|moves| moves.get(old)).or(fixer.moved.get(old));
                    Ok(now.map(AssetPath::to_string))
                };
                let route = relocation.follow(&reference.paths, path.folder(), &moved)?;
                Ok(route.map(|route| Retarget::Path { target: route.file.clone(), route }))
            };
            let rewritten = rewriter.rewrite(&decide)?;
            let failures = rewritten.failures.into_iter().map(|failure| failure.problem);
            fixer
                .undecided
                .extend(failures.chain(conflicts.take()).map(|problem| problem.with_severity(Severity::Error)));
            if let Some(patch) = rewritten.patch {
                let detail = match planner.rules {
                    Some(_) => "it had an id or a path that was out of date",
                    None => "it named a file that has moved",
                };
                fixer.patch(patch, Step::new(StepKind::Repaired, &rewriter.new_path).detailed(detail))?;
            }
        }
    }
    Ok(())
}

/// An engine goes by the id where it knows it, and by the path where it does not. A repair keeps what it loads.
fn drift(fixer: &Fixer, holder: &Record, reference: &Reference) -> Result<Drift> {
    let planner = fixer.planner;
    let (Some(id), Some(hint), Some(_)) = (reference.guid, reference.paths.first(), planner.rules) else {
        return Ok(Drift::None);
    };
    let start = hint.starts(holder.path.folder(), &planner.setup.layout.sources)[0];
    let Some(path) = hint.from(start).filter(|path| reference.required && planner.source_of(path).is_none()) else {
        return Ok(Drift::None);
    };
    let by_id = file_with(fixer, id)?;
    let mut candidates = vec![path];
    planner.snapshot.engine.add_mapped_paths(planner.catalog, &mut candidates, &mut Vec::new())?;
    let Some(path) = candidates.iter().find(|path| planner.exists(path)) else {
        let Some(target) = by_id.map(|path| path.to_string()) else { return Ok(Drift::None) };
        let route = Route { hint: hint.clone(), start: start.to_owned(), file: target.clone() };
        return Ok(Drift::Repair(Retarget::Path { route, target }));
    };
    let Some(by_path) = planner.catalog.record_at(path)? else { return Ok(Drift::None) };
    let own_id = fixer.new_guids.get(&by_path.path).copied();
    let own_id = own_id.or((by_path.identity == Identity::Saved).then_some(by_path.guid));
    // The path tells which of two files with one id was meant.
    let shared_the_id = by_path.guid == id || by_path.claimed == Some(id);
    Ok(match (by_id, own_id) {
        (_, Some(own_id)) if own_id == id => Drift::None,
        (Some(by_id), _) if !shared_the_id && by_id != by_path.path => Drift::TwoFiles(by_id),
        (_, Some(new)) => Drift::Repair(Retarget::GuidOfPath { new, target: path.clone() }),
        (_, None) => Drift::None,
    })
}

/// The file that has `id` once the repairs are made.
fn file_with(fixer: &Fixer, id: Guid) -> Result<Option<AssetPath>> {
    match fixer.new_guids.iter().find(|(_, guid)| **guid == id) {
        Some((path, _)) => Ok(Some(path.clone())),
        None => fixer.catalog.path_of(id),
    }
}

fn two_files(file: &AssetPath, reference: &Reference, by_id: &AssetPath) -> Problem {
    let message = format!(
        "one reference names two files: {by_id} by its id, and {} by its path\n\
         Correct the path if the id is right, and the id if it is not.",
        reference.paths[0].text()
    );
    Problem::new(ProblemCode::StalePath, file, message).at(reference.line)
}
