//! Bringing stale imports up to date.
//!
//! No queue is stored: each run asks the catalog what is stale, so there is nothing to repair
//! after a crash. Workers restore or cook into temporary files, and one thread commits them.
//! It runs no pass: a file that turns out to have changed is handed back to the caller.

mod attempt;
mod commit;
mod inputs;
mod job;
mod journal;
mod pool;
mod reuse;
mod run;
mod shard;
mod suspects;
mod team;
mod thumbnail;

pub(crate) use job::Wanted;
pub(crate) use team::{Team, check_options};
pub(crate) use thumbnail::thumbnail;

use self::job::{Job, Task};
use self::run::Run;
use crate::catalog::StaleImport;
use crate::model::{AssetId, AssetPath, Report, Result, Scan, SyncOptions};
use crate::snapshot::variants::check_variants;
use crate::tree::write;
use crate::workspace::import_keys::{InputResolver, KeyUpdate, base_keys};
use crate::workspace::{AssetConfig, Workspace};

/// Runs the imports that are `wanted`, and adds what was done to `report`. Returns the files that
/// turned out to have changed since the last pass; their imports are still stale.
pub(crate) fn cook(
    workspace: &Workspace,
    wanted: Wanted,
    options: &SyncOptions,
    team: Option<&Team>,
    report: &mut Report,
) -> Result<Vec<AssetPath>> {
    if let Wanted::Only(ids) | Wanted::Again(ids) = wanted {
        key_variants(workspace, ids, &options.variants)?;
    }
    let mut changed = Vec::new();
    // One variant after another, so that those with equal settings are cooked once.
    for variant in options.all_variants() {
        let jobs = workspace.read(|reader| job::jobs(reader, wanted, variant, options.shard, team))?;
        if !jobs.is_empty() {
            let run = Run::new(workspace, options, team, &jobs)?;
            changed.extend(pool::run_all(&run, jobs, wanted, report)?);
        }
    }
    Ok(changed)
}

/// Cooks one import on this thread, for a parent process that keeps the crash journal.
pub(crate) fn cook_alone(workspace: &Workspace, id: AssetId, variant: &str) -> Result<()> {
    let job = Job { stale: StaleImport { id, variant: variant.to_owned(), cost: 0 }, task: Task::Cook };
    let options = SyncOptions::new();
    let run = Run::new(workspace, &options, None, &[])?;
    if let Some(attempt) = attempt::Attempt::begin(&run, &job)? {
        commit::commit(&run, vec![attempt.execute(None, 0)?], &mut Report::default())?;
    }
    Ok(())
}

/// Removes what dead processes left outside the source directories, except the journals that name a suspect.
pub(crate) fn sweep_leftovers(workspace: &Workspace) {
    if workspace.engine.writes_sidecars() {
        // The registry is written there.
        write::sweep_abandoned(&workspace.root);
    }
    let temporary = workspace.artifacts.temporary_folder();
    write::sweep(workspace.library.folder());
    write::sweep(&temporary);
    drop(journal::Journal::abandoned(&temporary));
}

/// Gives each of `ids` that is cooked an import in each of `variants`.
fn key_variants(workspace: &Workspace, ids: &[AssetId], variants: &[String]) -> Result<()> {
    if variants.is_empty() {
        return Ok(());
    }
    let mut lacking = Vec::new();
    workspace.read(|reader| {
        for &id in ids {
            let imports = reader.imports_of(id)?;
            let has = |name: &String| imports.iter().any(|import| import.variant == *name);
            if !imports.is_empty() && !variants.iter().all(has) {
                lacking.push(id);
            }
        }
        Ok(())
    })?;
    if lacking.is_empty() {
        return Ok(());
    }
    check_variants(workspace, variants)?;
    let setup = workspace.setup()?;
    let files = workspace.files();
    workspace.write(|writer| {
        for id in lacking {
            let Some(asset) = writer.record(id)? else { continue };
            let existing = writer.imports_of(id)?;
            let mut kept: Vec<_> = existing.iter().map(|import| import.variant.clone()).collect();
            kept.extend_from_slice(variants);
            let resolver = InputResolver { setup: &setup, files: &*files, asset: &asset };
            let keys =
                base_keys(&asset, &Scan::decode(&asset.scan), &AssetConfig::of(&setup, &asset), &kept, &existing);
            KeyUpdate { resolver, existing: &existing }.store(writer, keys.as_deref())?;
        }
        Ok(())
    })
}
