//! What a sync would do.

use super::passes;
use crate::model::{Change, ChangeKind, Report, Result, SyncOptions};
use crate::pass::{Mode, Request};
use crate::snapshot::variants::check_variants;
use crate::snapshot::{Snapshot, problems};
use crate::workspace::Workspace;
use crate::workspace::import_keys::{InputResolver, plan_import};

pub(crate) fn dry_run(workspace: &Workspace, options: &SyncOptions) -> Result<Report> {
    workspace.reload_setup()?;
    if check_variants(workspace, &options.variants).is_err() {
        // A sidecar that the catalog has not seen yet may declare them.
        let scratch = workspace.scratch()?;
        passes::refresh(&scratch)?;
        check_variants(&scratch, &options.variants)?;
    }
    let preview = |snapshot: &Snapshot, report: &mut Report| {
        if !options.skips_imports {
            predict_imports(snapshot, options, report)?;
        }
        report.problems = problems::problems(snapshot)?;
        Ok(())
    };
    let request = Request { preview: Some(&preview), ..Request::with_options(Mode::DryRun, options) };
    Ok(passes::catch_up(workspace, &workspace.lock_or_cancel(&options.cancel)?, &request)?.report)
}

fn predict_imports(snapshot: &Snapshot, options: &SyncOptions, report: &mut Report) -> Result<()> {
    let catalog = snapshot.catalog;
    let setup = snapshot.setup()?;
    for variant in options.all_variants() {
        for stale in catalog.stale_imports(variant)? {
            let Some(asset) = catalog.record(stale.id)? else { continue };
            let Some(import) = catalog.import(stale.id, variant)? else { continue };
            let Some((_, recipe)) = plan_import(&setup, &asset, variant) else { continue };
            let resolver = InputResolver { setup: &setup, files: &*snapshot.files, asset: &asset };
            let reason = resolver.reason(catalog, &import, &recipe)?;
            let detail = if variant.is_empty() { reason } else { format!("variant {variant}: {reason}") };
            report.changes.push(Change { path: asset.path, kind: ChangeKind::Import, detail: Some(detail) });
            report.imported += 1;
        }
    }
    Ok(())
}
