//! The main job, and all else that strings the lower layers together: finish an interrupted move,
//! run a pass, keep the registry current, cook. Edits, dry runs and the watcher are here too.

pub(crate) mod dry_run;
pub(crate) mod edits;
pub(crate) mod imports;
mod marker;
pub(crate) mod passes;
pub(crate) mod registry;
pub(crate) mod watch;

use std::collections::BTreeSet;

use crate::catalog;
use crate::cook::Wanted;
use crate::model::{AssetPath, AssetRef, Error, Guid, ProblemCode, Report, Result, SyncOptions};
use crate::pass::{Mode, Request, Writes};
use crate::snapshot::blind_spots::lacking_handler;
use crate::snapshot::{self, doubts, problems};
use crate::tree::git::Git;
use crate::workspace::Workspace;

/// A pass that writes sidecars, then the imports that are stale.
pub(crate) fn sync(workspace: &Workspace, options: &SyncOptions) -> Result<Report> {
    match sync_once(workspace, options) {
        // The pass may never touch a damaged page that a later step does.
        Err(error) if catalog::is_damage(&error) => {
            workspace.library.note_if_damaged(&error);
            sync_once(workspace, options)
        }
        outcome => outcome,
    }
}

fn sync_once(workspace: &Workspace, options: &SyncOptions) -> Result<Report> {
    let mut report = passes::check_options(workspace, options)?;
    let request = Request::with_options(Mode::Sync, options);
    let first = passes::catch_up(workspace, &workspace.lock_or_cancel(&options.cancel)?, &request)?;
    report.absorb(first.report);
    if first.writes == Writes::WaitingForGit && passes::wait_for_git(workspace) {
        let lock = workspace.lock_or_cancel(&options.cancel)?;
        report.absorb(passes::run(workspace, &lock, &Request { rehash: false, ..request })?.report);
    } else if first.writes == Writes::WaitingForGit {
        report.notes.extend(Git::find(&workspace.root).and_then(|git| git.lock_notice()));
    }
    if options.skips_imports {
        workspace.artifacts.trim_store_if_grown(workspace.setup()?.config.store_limit);
    } else {
        imports::import(workspace, Wanted::All(None), options, &mut report)?;
    }
    with_problems(workspace, report)
}

/// A private copy of the catalog, if a stuck watcher keeps the real one from being brought up to date.
pub(crate) fn copy_if_stuck(workspace: &Workspace) -> Result<Option<Workspace>> {
    if !marker::is_stuck(workspace) {
        return Ok(None);
    }
    let copy = workspace.scratch()?;
    copy.library.start_from_copy();
    Ok(Some(copy))
}

/// A pass that writes only in the library. The report's problems are the files that could not be read.
pub(crate) fn refresh(workspace: &Workspace) -> Result<Report> {
    let mut report = passes::refresh(workspace)?;
    snapshot::read(workspace, |snapshot| {
        report.problems = snapshot.catalog.problems_with(ProblemCode::Unreadable)?;
        let count = lacking_handler(snapshot)?.len();
        if count > 0 {
            report.notes.push(format!(
                "{count} of the assets need a handler that this program lacks, so its answers may be incomplete"
            ));
        }
        Ok(report)
    })
}

/// Cooks these assets again, even if nothing has changed.
pub(crate) fn reimport(workspace: &Workspace, assets: &[AssetRef], options: &SyncOptions) -> Result<Report> {
    if !workspace.engine.cooks() {
        let kind = workspace.engine.kind();
        return Err(Error::refused(format!("nothing is cooked in a {kind} project; reimport in its editor")));
    }
    let mut report = passes::check_options(workspace, options)?;
    report.absorb(refresh(workspace)?);
    let ids: BTreeSet<_> =
        snapshot::read(workspace, |snapshot| assets.iter().map(|&asset| snapshot.resolve(asset)).collect())?;
    imports::import(workspace, Wanted::Again(&Vec::from_iter(ids)), options, &mut report)?;
    with_problems(workspace, report)
}

/// Catalogues the file at `path` and saves its sidecar. Refuses to give a GUID that may still change.
pub(crate) fn ensure_guid(workspace: &Workspace, path: &AssetPath) -> Result<Guid> {
    let lock = workspace.lock()?;
    let first = passes::run_over(workspace, &lock, [path], Mode::Sync)?;
    if first.writes == Writes::WaitingForGit && passes::wait_for_git(workspace) {
        passes::run_over(workspace, &lock, [path], Mode::Sync)?;
    }
    let asset = snapshot::read(workspace, |snapshot| {
        let asset = snapshot.record(path.into())?;
        if !snapshot.asset(path.into())?.guid_is_stable {
            let causes: String =
                problems::problems_of(snapshot, &asset)?.iter().map(|problem| format!("\n{problem}")).collect();
            return Err(Error::refused(format!("{path} has no GUID of its own yet{causes}")));
        }
        Ok(asset)
    })?;
    // A copy takes over the GUID of an original that vanishes, unless its own has been handed out.
    if asset.copied_from.is_some() || workspace.read(|reader| reader.was_minted(asset.guid))? {
        workspace.write(|writer| writer.forget_original_of(asset.guid))?;
    }
    Ok(asset.guid)
}

fn with_problems(workspace: &Workspace, mut report: Report) -> Result<Report> {
    report.problems.extend(snapshot::read(workspace, problems::problems)?);
    report.problems.extend(snapshot::read(workspace, doubts::problems)?);
    report.problems.sort();
    report.problems.dedup();
    Ok(report)
}
