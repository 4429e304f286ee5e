//! A pass with what must come before and after it: an interrupted move, and the registry.

use std::time::Duration;

use super::{marker, registry};
use crate::model::{ProblemCode, Report, Result, SyncOptions};
use crate::pass::{self, Mode, PassResult, Request, Writes};
use crate::snapshot::variants::check_variants;
use crate::tree::git::Git;
use crate::workspace::{TreeLock, Workspace};
use crate::{cook, edit};

/// How long a sync that has sidecars to write waits for a git command to finish.
const GIT_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) fn run(workspace: &Workspace, lock: &TreeLock, request: &Request) -> Result<PassResult> {
    if request.mode != Mode::Sync {
        return pass::run(workspace, lock, request);
    }
    workspace.require_on_disk()?;
    let recovery = if workspace.is_editable() {
        edit::finish_interrupted_move(workspace, lock)
    } else {
        edit::require_no_interrupted_move(workspace).map(|()| false)
    };
    let mut result = match recovery {
        // The move may have touched files outside the request's scope.
        Ok(true) => pass::run(workspace, lock, &Request { scope: None, ..request.clone() })?,
        _ => pass::run(workspace, lock, request)?,
    };
    if let Err(error) = recovery {
        result.report.notes.push(error.to_string());
    }
    if workspace.engine.writes_sidecars() && result.writes == Writes::Done {
        result.report.problems.extend(registry::keep_current(workspace, lock)?);
    }
    Ok(result)
}

/// Has the outcome of `request`, a pass over the whole tree. Beside a watcher, it looks only where that says.
pub(crate) fn catch_up(workspace: &Workspace, lock: &TreeLock, request: &Request) -> Result<PassResult> {
    if !request.rehash
        && let Some(mut paths) = marker::changed_paths(workspace, lock)
        // No notification says that such a file can be read again. A damaged catalog is the pass's to repair.
        && let Ok(unreadable) = workspace.peek(|reader| reader.problems_with(ProblemCode::Unreadable))
    {
        paths.extend(unreadable.into_iter().map(|problem| problem.path));
        // A file that needs a sidecar may have been moved from elsewhere since the watcher answered.
        let scoped = Request { scope: Some(paths), defers_writes: request.mode == Mode::Sync, ..request.clone() };
        let result = run(workspace, lock, &scoped)?;
        if result.writes != Writes::Deferred {
            return Ok(result);
        }
    }
    run(workspace, lock, request)
}

/// Brings the catalog up to date with the whole tree, and writes only in the library.
pub(crate) fn refresh(workspace: &Workspace) -> Result<Report> {
    Ok(catch_up(workspace, &workspace.lock()?, &Request::new(Mode::Refresh))?.report)
}

/// A pass over `paths` alone, unless it meets a file without a GUID. That may be one half of a
/// move, so then it gives way to a pass in `mode` over the whole tree.
pub(crate) fn run_over(
    workspace: &Workspace,
    lock: &TreeLock,
    paths: impl IntoIterator<Item = impl ToString>,
    mode: Mode,
) -> Result<PassResult> {
    let result = run(workspace, lock, &Request { defers_writes: true, ..Request::scoped(Mode::Sync, paths) })?;
    if result.writes == Writes::Deferred { run(workspace, lock, &Request::new(mode)) } else { Ok(result) }
}

/// Returns whether git has finished its work in the tree.
pub(crate) fn wait_for_git(workspace: &Workspace) -> bool {
    Git::find(&workspace.root).is_some_and(|git| git.wait_until_unlocked(GIT_TIMEOUT))
}

/// Refuses bad options before any work is done. The report is of the pass that it may take to
/// find a variant that only a new sidecar declares.
pub(crate) fn check_options(workspace: &Workspace, options: &SyncOptions) -> Result<Report> {
    cook::check_options(options)?;
    if options.variants.is_empty()
        || workspace.reload_setup().is_ok() && check_variants(workspace, &options.variants).is_ok()
    {
        return Ok(Report::default());
    }
    let report = refresh(workspace)?;
    check_variants(workspace, &options.variants)?;
    Ok(report)
}
