//! Answers that need a catalog of their own: `check`, and comparing git revisions.
//!
//! Each works in a scratch workspace, so nothing in the project is written. `check` reads every file.
//! A comparison may start from a copy of the project's catalog.

mod deleted;
pub(crate) mod impact;
mod pairing;
mod scratch;
mod seed;
mod since;

pub(crate) use scratch::at_revision;

use crate::analysis::check::findings;
use crate::model::{Problem, ProblemCode, Result};
use crate::snapshot;
use crate::sync::passes;
use crate::tree::git;
use crate::workspace::Workspace;

/// What `check` looks at.
#[derive(Default)]
pub(crate) struct CheckScope<'a> {
    /// The revision, or range, whose problems do not count.
    pub since: Option<&'a str>,
    /// The revision to check, in place of the working tree.
    pub at: Option<&'a str>,
    /// If there are any, the only codes to report.
    pub codes: &'a [ProblemCode],
}

/// Everything that is wrong with the project's files, as a fresh clone would find it.
pub(crate) fn check(workspace: &Workspace, scope: &CheckScope) -> Result<Vec<Problem>> {
    // A hook runs before the first commit too, and then every problem is new.
    let is_all_new = scope.since == Some("HEAD") && git::has_no_commit(&workspace.root)?;
    let scratch = match (scope.since.filter(|_| !is_all_new), scope.at) {
        (Some(since), at) => return since::check_since(workspace, since, at, scope.codes),
        (None, Some(at)) => at_revision(workspace, at)?,
        (None, None) => {
            let scratch = workspace.scratch()?;
            passes::refresh(&scratch)?;
            scratch
        }
    };
    deleted::add_tombstones_from_git(&scratch, scope.at)?;
    snapshot::read(&scratch, |snapshot| findings(snapshot, scope.codes))
}
