//! Answers that need a catalog of their own: `check`, and comparing git revisions.
//!
//! Each indexes into a scratch workspace in memory, so the project's own catalog has no say and nothing is written.

mod deleted;
pub(crate) mod impact;
mod pairing;
mod scratch;
pub(crate) mod since;

pub(crate) use scratch::at_revision;

use crate::analysis::check::findings;
use crate::model::{Problem, Result};
use crate::snapshot;
use crate::sync::passes;
use crate::workspace::Workspace;

/// Everything that is wrong with the project's files, as a fresh clone would find it.
pub(crate) fn check(workspace: &Workspace) -> Result<Vec<Problem>> {
    let scratch = workspace.scratch()?;
    passes::refresh(&scratch)?;
    deleted::add_tombstones_from_git(&scratch)?;
    snapshot::read(&scratch, findings)
}
