//! Cooks, with a pass in between whenever a file changes under them or they find references.

use super::passes;
use crate::cook::{self, Team, Wanted};
use crate::model::{AssetId, Report, Result, SyncOptions};
use crate::pass::{Mode, Request};
use crate::workspace::Workspace;

/// A file that changes under this many cooks in a row is left for the next run.
const MAX_ROUNDS: usize = 3;

/// Adds what was done to `report`.
pub(crate) fn import(
    workspace: &Workspace,
    mut wanted: Wanted,
    options: &SyncOptions,
    report: &mut Report,
) -> Result<()> {
    let team = Team::connect(options)?;
    if let Wanted::All(_) = wanted {
        cook::sweep_leftovers(workspace);
    }
    for _ in 0..MAX_ROUNDS {
        let finished_before = finished(report);
        let changed = cook::cook(workspace, wanted, options, team.as_ref(), report)?;
        let made_others_stale = finished(report) > finished_before && apply_findings(workspace, report)?;
        if changed.is_empty() && !made_others_stale {
            break;
        }
        let request = Request {
            reread: changed.clone(),
            cancel: options.cancel.clone(),
            ..Request::scoped(Mode::Refresh, changed)
        };
        report.absorb(passes::run(workspace, &workspace.lock()?, &request)?.report);
        if let Wanted::Again(ids) = wanted {
            wanted = Wanted::Only(ids);
        }
    }
    report.notes.extend(team.and_then(|team| team.cache.warning()));
    workspace.artifacts.trim_store_if_grown(workspace.setup()?.config.store_limit);
    Ok(())
}

fn finished(report: &Report) -> u64 {
    report.imported + report.from_cache + report.failed
}

/// Has a pass turn what the cooks found into edges and sub-assets. Returns whether that made an import stale.
fn apply_findings(workspace: &Workspace, report: &mut Report) -> Result<bool> {
    if workspace.peek(|reader| reader.with_new_findings())?.is_empty() {
        return Ok(false);
    }
    let no_files = Request { scope: Some(Vec::new()), ..Request::new(Mode::Refresh) };
    let result = passes::run(workspace, &workspace.lock()?, &no_files)?;
    report.absorb(result.report);
    Ok(!result.newly_stale.is_empty())
}

/// One of a series of imports. A team cache that gives trouble is dropped from `options`, so that
/// the series waits for it, and warns of it, only once.
pub(crate) fn import_in_series(
    workspace: &Workspace,
    ids: &[AssetId],
    options: &mut SyncOptions,
    report: &mut Report,
) -> Result<()> {
    let notes_before = report.notes.len();
    import(workspace, Wanted::Only(ids), options, report)?;
    if report.notes.len() > notes_before {
        options.cache = None;
    }
    Ok(())
}

/// Brings one asset's imports up to date now.
pub(crate) fn import_one(workspace: &Workspace, id: AssetId, options: &SyncOptions) -> Result<()> {
    import(workspace, Wanted::Only(&[id]), options, &mut Report::default())
}
