//! The problems that a change brings.

use std::collections::{HashMap, HashSet};

use super::deleted::add_tombstones_from_git;
use super::pairing::{Range, moves, pair};
use super::scratch::{Comparison, compare};
use crate::analysis::check::findings;
use crate::model::{AssetPath, Error, MissingReference, Problem, ProblemCode, Result};
use crate::pass::Changes;
use crate::snapshot::{self, problems};
use crate::workspace::Workspace;

/// The problems that the head of the range has and its base had not. `at` is the head, if `since` names none.
pub(super) fn check_since(
    workspace: &Workspace,
    since: &str,
    at: Option<&str>,
    codes: &[ProblemCode],
) -> Result<Vec<Problem>> {
    let mut range = Range::new(&workspace.root, since, None)?;
    if let Some(at) = at
        && let Some(head) = range.head.replace(at.to_owned())
    {
        return Err(Error::invalid(format!("both `{head}` and `{at}` are given as the revision to check; give one")));
    }
    compare(workspace, &range, |comparison| new_problems(comparison, range.head.as_deref(), codes))
}

fn new_problems(comparison: &Comparison, head: Option<&str>, codes: &[ProblemCode]) -> Result<Vec<Problem>> {
    let Comparison { scratch, touched, .. } = comparison;
    let (old, old_pointers, old_missing) = snapshot::read(scratch, |old| {
        let pointers = old.catalog.problems_with(ProblemCode::LfsPointer)?;
        Ok((findings(old, codes)?, pointers, problems::missing_references(old, None)?))
    })?;
    let Changes { before, after, .. } = comparison.advance()?;
    let missing = snapshot::read(scratch, |new| problems::missing_references(new, None))?;
    let setup = scratch.setup()?;
    let asset_of = |problem: &Problem| setup.layout.owner_of(&problem.path).unwrap_or(&problem.path).to_owned();

    // A problem that moves with its file, or to another line, is the same problem.
    let pairs = pair(&before, &after);
    let moved = moves(&pairs);
    let mut old_counts: HashMap<_, usize> = HashMap::new();
    for problem in &old {
        let path = asset_of(problem);
        let path = moved.get(path.as_str()).map_or(path, ToString::to_string);
        *old_counts.entry((problem.code, path, subject(problem))).or_default() += 1;
    }

    // A new reference that seems to lead into a package may be to a file that was deleted long ago,
    // as after a merge. The same verdict on an old reference is not news.
    let path_now = |path: &AssetPath| moved.get(path.as_str()).map_or(path, |&new| new).to_string();
    let key = |reference: &MissingReference| (path_now(&reference.from), reference.written.clone());
    let old_external: HashSet<_> = old_missing.iter().filter(|reference| reference.external).map(key).collect();
    let external = missing.iter().filter(|reference| reference.external);
    let (still_external, newly_external): (HashSet<_>, HashSet<_>) = external
        .map(|reference| (reference.from.to_string(), reference.written.clone()))
        .partition(|reference| old_external.contains(reference));
    if !newly_external.is_empty() {
        add_tombstones_from_git(scratch, head)?;
    }
    let mut new = snapshot::read(scratch, |new| findings(new, codes))?;
    new.retain(|problem| !still_external.contains(&(asset_of(problem), subject(problem))));

    // Git has only a pointer to an LFS file, and nothing of an ignored one, so whatever is wrong
    // inside those is not known to be new, unless the change touched them or took their target away.
    let pointers: HashSet<_> = old_pointers.iter().map(|problem| problem.path.as_str()).collect();
    let tracked: HashSet<_> = before.iter().map(|asset| asset.path.as_str()).collect();
    let untracked: HashSet<_> =
        after.iter().map(|asset| asset.path.as_str()).filter(|path| !tracked.contains(path)).collect();
    let lost_a_target: HashSet<_> =
        missing.iter().filter(|reference| reference.was.is_some()).map(|reference| reference.from.as_str()).collect();
    let was_unseen = |path: &str| pointers.contains(path) && !lost_a_target.contains(path) || untracked.contains(path);

    new.retain(|problem| {
        let path = asset_of(problem);
        if was_unseen(&path) && !touched.includes(&path) {
            return false;
        }
        match old_counts.get_mut(&(problem.code, path, subject(problem))) {
            Some(count) if *count > 0 => {
                *count -= 1;
                false
            }
            _ => true,
        }
    });
    Ok(new)
}

/// What tells two problems of one code in one file apart: the reference or GUID, or else the cause.
fn subject(problem: &Problem) -> String {
    problem.target.clone().unwrap_or_else(|| problem.message.lines().next().unwrap_or_default().to_owned())
}
