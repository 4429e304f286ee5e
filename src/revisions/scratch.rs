//! A catalog in memory that follows the project from one revision to another.

use std::sync::Arc;

use crate::model::Result;
use crate::pass::{Mode, Request};
use crate::sync::passes;
use crate::tree::{Disk, Files, Revision};
use crate::workspace::Workspace;

/// The project as it is at `revision`, with nothing checked out.
pub(crate) fn at_revision(workspace: &Workspace, revision: &str) -> Result<Workspace> {
    let scratch = workspace.scratch()?;
    advance(&scratch, Some(revision))?;
    Ok(scratch)
}

/// Moves `scratch` on to another revision, or with `None` to the working tree, in one incremental
/// pass. What vanished leaves tombstones.
pub(super) fn advance(scratch: &Workspace, revision: Option<&str>) -> Result<()> {
    let files: Arc<dyn Files> = match revision {
        Some(revision) => Arc::new(Revision::open(&scratch.root, revision)?),
        None => Arc::new(Disk { root: scratch.root.clone() }),
    };
    let lock = scratch.lock()?;
    scratch.set_files(&lock, files);
    passes::run(scratch, &lock, &Request::new(Mode::Refresh))?;
    Ok(())
}
