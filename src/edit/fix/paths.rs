//! Paths to a file that was moved by hand.

use std::collections::{BTreeMap, HashMap};

use super::fixer::Fixer;
use crate::edit::outcome::{Step, StepKind};
use crate::edit::plan::FileChange;
use crate::edit::relocation::Relocation;
use crate::edit::rewrite::{Retarget, Rewriter};
use crate::model::{AssetPath, Reference, Result, Severity};
use crate::snapshot::problems::missing_references;
use crate::snapshot::users::target_of;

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
    let relocation = Relocation::none(planner);
    for (path, moves) in moves {
        let Some(holder) = planner.catalog.record_at(path.as_str())? else { continue };
        let decide = |reference: &Reference| {
            if target_of(planner.snapshot, reference, path.folder())?.is_some() {
                return Ok(None);
            }
            let moved = |old: &str| Ok(moves.get(old).map(AssetPath::to_string));
            let route = relocation.follow(&reference.paths, path.folder(), &moved)?;
            Ok(route.map(|route| Retarget::Path { target: route.file.clone(), route }))
        };
        let rewritten = Rewriter::new(&relocation, &holder).rewrite(&decide)?;
        let failures = rewritten.failures.into_iter();
        fixer.undecided.extend(failures.map(|failure| failure.problem.with_severity(Severity::Error)));
        if let Some(patch) = rewritten.patch {
            let step = Step::new(StepKind::Repaired, &path).detailed("it named a file that has moved");
            fixer.repairs.push((step, FileChange::Patch(patch)));
        }
    }
    Ok(())
}
