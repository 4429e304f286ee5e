//! Puts finished imports in place, many to a transaction.
//!
//! A result counts only if the catalog would still give the answers that its cook was given.

use super::attempt::{Attempt, Ended, Finished, Staged, unwritable};
use super::job::Task;
use super::run::Run;
use crate::catalog::{self, Outcome, Writer};
use crate::import::key::{Recorded, encode};
use crate::import::{Findings, ImportError};
use crate::model::{AssetPath, Event, EventKind, Report, Result};
use crate::snapshot::dependents::dependents;
use crate::tree::is_absent;
use crate::tree::write::Temporary;
use crate::workspace::Origin;
use crate::workspace::import_keys::InputSources;

#[derive(PartialEq, Eq)]
enum Inputs {
    AsCatalogued,
    /// The catalog and the disk disagree about what went into the import, so it is not recorded.
    Changed,
}

/// Returns the files that turned out to have changed since the last pass.
pub(super) fn commit(run: &Run, batch: Vec<Finished>, report: &mut Report) -> Result<Vec<AssetPath>> {
    let workspace = run.workspace;
    let mut changed = Vec::new();
    // Their claims must outlive the transaction, or a waiting thread would still see them stale.
    let mut attempts = Vec::new();
    let has_events = workspace.write(|writer| {
        let were_touched = workspace.artifacts.were_touched(writer)?;
        let last_seq = writer.last_seq()?;
        for Finished { mut attempt, ended, duration_ms } in batch {
            if record(&attempt, writer, ended, duration_ms, report)? == Inputs::Changed {
                changed.append(&mut attempt.consulted);
                changed.push(attempt.asset.path.clone());
            }
            attempts.push(attempt);
        }
        if !were_touched {
            workspace.artifacts.store_stamp(writer)?;
        }
        writer.trim_events()?;
        Ok(writer.last_seq()? != last_seq)
    })?;
    if has_events {
        workspace.library.announce();
    }
    Ok(changed)
}

fn record(attempt: &Attempt, writer: &Writer, ended: Ended, duration_ms: u32, report: &mut Report) -> Result<Inputs> {
    let run = attempt.run;
    let id = attempt.asset.id;
    let variant = attempt.import.variant.as_str();
    // The asset may have gone, or been saved again, while it was cooked.
    let Some(asset) = writer.record(id)?.filter(|now| now.guid == attempt.asset.guid) else {
        return Ok(Inputs::AsCatalogued);
    };
    let Some(import) = writer.import(id, variant)?.filter(|now| now.base_key == attempt.base) else {
        return Ok(Inputs::AsCatalogued);
    };

    let team = run.team.map(|team| team.id);
    let is_restored = matches!(ended, Ended::Restored(_));
    let (file, recorded, shared_with) = match ended {
        Ended::Dropped => return Ok(Inputs::AsCatalogued),
        Ended::SourceChanged => return Ok(Inputs::Changed),
        Ended::Shared => {
            if let (Some(team), Some(key)) = (team, attempt.import.done_key) {
                writer.mark_shared(id, variant, key, team)?;
            }
            return Ok(Inputs::AsCatalogued);
        }
        // Another process got there first.
        _ if attempt.task == Task::Update && !import.is_stale() => return Ok(Inputs::AsCatalogued),
        Ended::Failed(error, recorded) => (Err(error), recorded, None),
        Ended::Cooked(Staged { file, recorded, is_shared }) | Ended::Restored(Staged { file, recorded, is_shared }) => {
            (Ok(file), recorded, if is_shared { team } else { None })
        }
    };
    let mut sources = InputSources::default();
    let is_current = run.resolver(&asset).answers_with_sources(writer, recorded.0.keys(), &mut sources)? == recorded;
    if !is_current && !matches!(file, Err(ImportError::Transient(_))) {
        return Ok(Inputs::Changed);
    }
    sources.store(writer, id)?;

    let outcome = file.and_then(|file| put_in_place(attempt, file));
    let (recipe_start, recipe_rest) = attempt.recipe.encode_in_parts();
    let row = catalog::Attempt {
        key: recorded.full_key(attempt.base),
        outcome: match outcome {
            Ok(()) => Outcome::Cooked,
            Err(ImportError::Unsupported(_)) => Outcome::Unsupported,
            Err(ImportError::Failed(_)) => Outcome::Failed,
            Err(_) => Outcome::Retry,
        },
        message: outcome.as_ref().err().map(ToString::to_string),
        reason: &attempt.reason,
        duration_ms,
        shared_with,
        recipe: (&recipe_start, &recipe_rest),
        inputs: &if recorded == Recorded::default() { Vec::new() } else { encode(&recorded) },
    };
    writer.finish(id, variant, &row)?;
    let has_new_findings = attempt.handler.origin == Origin::Command && store_findings(attempt, writer)?;

    match outcome {
        Ok(()) if is_restored => report.from_cache += 1,
        Ok(()) => report.imported += 1,
        Err(_) => report.failed += 1,
    }
    let event = match outcome {
        // The pass that applies them has the event, so that no listener sees the import without its edges.
        Ok(()) if has_new_findings => return Ok(Inputs::AsCatalogued),
        Ok(()) => Event {
            dependents: dependents(writer, id, &run.planned)?,
            ..Event::about(EventKind::Imported, asset.guid, &asset.path)
        },
        Err(_) => Event::about(EventKind::Failed, asset.guid, &asset.path),
    };
    writer.add_event(&event)?;
    Ok(Inputs::AsCatalogued)
}

/// Returns whether a pass must now apply them.
fn store_findings(attempt: &Attempt, writer: &Writer) -> Result<bool> {
    let has_warnings = !Findings::decode(&attempt.findings).warnings.is_empty();
    writer.set_findings(attempt.asset.id, &attempt.import.variant, &attempt.findings, has_warnings)
}

fn put_in_place(attempt: &Attempt, file: Temporary) -> Result<(), ImportError> {
    let artifacts = &attempt.run.workspace.artifacts;
    let path = artifacts.path(attempt.asset.guid, &attempt.import.variant);
    match path.metadata() {
        Ok(_) => artifacts.keep_in_store(&path),
        Err(error) if is_absent(&error) => {
            attempt.run.workspace.create_library_folder(&artifacts.folder()).map_err(|error| unwritable(&error))?
        }
        Err(_) => {}
    }
    file.replace(&path).map_err(|error| unwritable(&error))
}
