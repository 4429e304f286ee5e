//! Works out which written paths a move or a copy would break, and has them rewritten.

use super::destination::Originals;
use super::patch::Patch;
use super::planner::Planner;
use super::relocation::{Relocation, Route};
use super::rewrite::{Retarget, Rewriter};
use crate::model::record::Record;
use crate::model::{Blocker, BlockerKind, Error, PathHint, Problem, Reference, Result};
use crate::snapshot::users::target_of;

/// A refusal lists at most this many references.
const FAILURES_SHOWN: usize = 50;

/// What keeps the paths of one asset leading to the same files, wherever those end up.
pub(super) struct Repairs {
    pub file: Option<Patch>,
    pub sidecar: Option<Patch>,
}

/// Each path that it cannot repair is added to `failures`.
pub(super) fn repair(relocation: &Relocation, holder: &Record, failures: &mut Vec<Problem>) -> Result<Repairs> {
    let mut repair_with = |rewriter: Rewriter| {
        let rewritten = rewriter.rewrite(&|reference| decide(&rewriter, holder, reference))?;
        failures.extend(rewritten.failures.into_iter().map(|failure| failure.problem));
        Ok::<_, Error>(rewritten.patch)
    };
    let file = if relocation.planner.snapshot.engine.is_build_setting(&holder.path) {
        repair_with(Rewriter::of_build_setting(relocation, holder))?
    } else {
        repair_with(Rewriter::new(relocation, holder))?
    };
    let sidecar = match Rewriter::of_sidecar(relocation, holder) {
        Some(rewriter) => repair_with(rewriter)?,
        None => None,
    };
    Ok(Repairs { file, sidecar })
}

/// In an engine's project, a reference that cannot be rewritten stops the edit. `done` is "moved" or "copied".
pub(super) fn require_all_rewritten(planner: &Planner, failures: &[Problem], done: &str) -> Result<()> {
    if planner.rules.is_none() || failures.is_empty() {
        return Ok(());
    }
    let mut lines = vec![format!("not every reference can be rewritten, so nothing is {done}")];
    lines.extend(failures.iter().take(FAILURES_SHOWN).map(Problem::to_string));
    if failures.len() > FAILURES_SHOWN {
        lines.push(format!("and {} more", failures.len() - FAILURES_SHOWN));
    }
    lines.push(format!("Make this change in {}, or force it.", planner.snapshot.engine.name()));
    let blocker =
        |at: &Problem| Blocker { kind: BlockerKind::NotRewritable, asset: None, file: at.path.clone(), line: at.line };
    Err(Error::refused(lines.join("\n")).because(failures.iter().map(blocker)))
}

fn decide(rewriter: &Rewriter, holder: &Record, reference: &Reference) -> Result<Option<Retarget>> {
    let relocation = rewriter.relocation;
    let planner = relocation.planner;
    // An engine writes a path beside an id, and falls back on it.
    if let Some(guid) = reference.guid
        && planner.rules.is_none()
        && planner.catalog.id_with(guid)?.is_some()
    {
        return Ok(None);
    }
    // The source of a generated file is implied, and written nowhere.
    if planner.source_of(&reference.written).is_some() && !rewriter.names_generated_file(reference) {
        return Ok(None);
    }
    let Some(route) = relocation.route_before(reference, holder.path.folder())? else {
        return lost_name(relocation, holder, reference);
    };
    let target = relocation.new_path(&route.file).to_string();
    if is_intact(rewriter, reference, &route, &target)? {
        return Ok(None);
    }
    if let Some(rules) = planner.rules
        && reference.is_detected
        && reference.written == route.file
        && rules.may_be_address(planner.catalog, planner.files, &holder.path, &route.file)?
    {
        return Ok(Some(Retarget::Name {
            target,
            cause: "it may be the file's address, which stays as it is and still works",
        }));
    }
    Ok(Some(Retarget::Path { route, target }))
}

/// For a reference by a name that the engine derives from its target's path.
fn lost_name(relocation: &Relocation, holder: &Record, reference: &Reference) -> Result<Option<Retarget>> {
    let planner = relocation.planner;
    let Some(rules) = planner.rules else { return Ok(None) };
    if reference.written.is_empty() || relocation.originals == Originals::Stay {
        return Ok(None);
    }
    let Some(id) = target_of(planner.snapshot, reference, holder.path.folder())? else { return Ok(None) };
    let Some(asset) = planner.catalog.asset(id)? else { return Ok(None) };
    let target = relocation.new_path(asset.path.as_str());
    let is_lost = target != asset.path && rules.is_broken_by_move(reference, &asset.path, &target);
    let cause = "the engine makes that name from the file's path";
    Ok(is_lost.then(|| Retarget::Name { target: target.to_string(), cause }))
}

fn is_intact(rewriter: &Rewriter, reference: &Reference, route: &Route, target: &str) -> Result<bool> {
    let relocation = rewriter.relocation;
    // Later hints are our guesses at a broken path. A path that worked must not come to need them.
    let used = reference.paths.iter().position(|hint| *hint == route.hint).map_or(reference.paths.len(), |at| at + 1);
    if !relocation.leads_to(&reference.paths[..used], rewriter.new_path.folder(), target)? {
        return Ok(false);
    }
    if !reference.is_detected && !matches!(route.hint, PathHint::Anywhere(_)) {
        return Ok(true);
    }
    // We try many starts, but the game has one. The path must hold from the same one as before.
    let Some(candidate) = route.hint.from(&rewriter.same_start(route)) else { return Ok(false) };
    Ok(relocation.find_after(&candidate, target)?.is_some_and(|found| found == target))
}
