//! The imports that were in flight when a process died. Any of them, or none, may have caused it.

use std::process::{Command, ExitStatus, Stdio};

use super::attempt::Attempt;
use super::commit::commit;
use super::job::Job;
use super::journal::{Entry, Journal};
use super::run::Run;
use crate::catalog::{Import, Outcome};
use crate::import::ImportError;
use crate::model::{AssetId, AssetPath, Guid, Report, Result};
use crate::tree::os;

/// With no child process, a crash cannot be told from a kill. So only an asset that was alone in
/// a dying process this often is blamed.
const MAX_CRASHES: u32 = 2;
const REMEDY: &str = "The file may be damaged. It is tried again when it changes, or by `assetdb reimport`.";

/// Takes the suspects out of `jobs`, and tries them one at a time. Returns the files that turned out to have changed.
pub(super) fn try_suspects(run: &Run, jobs: &mut Vec<Job>, report: &mut Report) -> Result<Vec<AssetPath>> {
    let mut changed = Vec::new();
    for mut journal in Journal::abandoned(&run.workspace.artifacts.temporary_folder()) {
        if run.cancel.is_cancelled() {
            break;
        }
        let Some(entry) = journal.entry.clone() else { continue };
        let Some((id, import)) = current_import(run, &entry)? else {
            journal.set(None);
            continue;
        };
        match jobs.iter().position(|job| job.stale.id == id && job.stale.variant == entry.variant) {
            Some(index) => changed.extend(try_alone(run, &jobs.swap_remove(index), &entry, &mut journal, report)?),
            // It stays a suspect for the run that does want it.
            None if import.is_stale() => {}
            None => journal.set(None),
        }
    }
    Ok(changed)
}

/// The import that `entry` is about, unless it has gone or has other inputs now.
fn current_import(run: &Run, entry: &Entry) -> Result<Option<(AssetId, Import)>> {
    run.workspace.read(|reader| {
        let Some(id) = reader.id_with(Guid::from_bytes(entry.guid))? else { return Ok(None) };
        Ok(reader.import(id, &entry.variant)?.filter(|now| now.base_key == entry.base_key).map(|now| (id, now)))
    })
}

/// Clears the journal's entry, unless the import is still a suspect.
fn try_alone(
    run: &Run,
    job: &Job,
    entry: &Entry,
    journal: &mut Journal,
    report: &mut Report,
) -> Result<Vec<AssetPath>> {
    let Some(attempt) = Attempt::begin(run, job)? else {
        journal.set(None);
        return Ok(Vec::new());
    };
    let finished = match cook_in_child(run, entry) {
        Some(status) if os::crashed(status) => {
            attempt.fail(ImportError::Failed(format!("cooking it crashed a process of its own ({status})\n{REMEDY}")))
        }
        Some(status) => {
            // The child has committed its own result.
            if status.success()
                && let Some(now) = run.workspace.peek(|reader| reader.import(job.stale.id, &entry.variant))?
            {
                if now.outcome != Outcome::Cooked {
                    report.failed += 1;
                } else if !now.is_stale() {
                    report.imported += 1;
                }
                journal.set(None);
            }
            return Ok(Vec::new());
        }
        None if entry.crashes >= MAX_CRASHES => attempt
            .fail(ImportError::Failed(format!("the program ended each time that it cooked this alone\n{REMEDY}"))),
        None => attempt.execute(Some(journal), entry.crashes + 1)?,
    };
    let changed = commit(run, vec![finished], report)?;
    journal.set(None);
    Ok(changed)
}

/// `None` if no child process can be started.
fn cook_in_child(run: &Run, entry: &Entry) -> Option<ExitStatus> {
    let (program, arguments) = run.workspace.options.isolate.split_first()?;
    let mut command = Command::new(program);
    command.args(arguments).args([&Guid::from_bytes(entry.guid).to_string(), &entry.variant]);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().ok()
}
