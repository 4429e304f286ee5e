//! Works out which written paths a move or a copy would break, and has them rewritten.

use super::patch::Patch;
use super::relocation::{Relocation, Route};
use super::rewrite::{Retarget, Rewriter};
use crate::model::record::Record;
use crate::model::{PathHint, Problem, Reference, Result};

/// The patch that keeps the paths in `holder` leading to the same files, wherever those end up.
/// Each path that it cannot repair is added to `problems`.
pub(super) fn repair(relocation: &Relocation, holder: &Record, problems: &mut Vec<Problem>) -> Result<Option<Patch>> {
    let rewriter = Rewriter::new(relocation, holder);
    let rewritten = rewriter.rewrite(&|reference| {
        if let Some(guid) = reference.guid
            && relocation.planner.catalog.id_with(guid)?.is_some()
        {
            return Ok(None);
        }
        let Some(route) = relocation.route_before(reference, holder.path.folder())? else { return Ok(None) };
        let target = relocation.new_path(&route.file).to_string();
        if is_intact(&rewriter, reference, &route, &target)? {
            return Ok(None);
        }
        Ok(Some(Retarget::Path { route, target }))
    })?;
    problems.extend(rewritten.failures.into_iter().map(|failure| failure.problem));
    Ok(rewritten.patch)
}

fn is_intact(rewriter: &Rewriter, reference: &Reference, route: &Route, target: &str) -> Result<bool> {
    let relocation = rewriter.relocation;
    if !relocation.leads_to(&reference.paths, rewriter.new_path.folder(), target)? {
        return Ok(false);
    }
    if !reference.is_detected && !matches!(route.hint, PathHint::Anywhere(_)) {
        return Ok(true);
    }
    // We try many starts, but the game has one. The path must hold from the same one as before.
    let Some(candidate) = route.hint.from(&rewriter.same_start(route)) else { return Ok(false) };
    Ok(relocation.find_after(&candidate, target)?.is_some_and(|found| found == target))
}
