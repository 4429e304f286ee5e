//! The imports that were in flight when a process died. Any of them, or none, may have caused it.

use std::process::{Command, Stdio};

use super::attempt::Attempt;
use super::journal::Journal;
use super::pool::{Job, Run};
use crate::catalog::Outcome;
use crate::import::ImportError;
use crate::model::{AssetPath, Guid, Report, Result};
use crate::tree::os;

/// With no child process, a crash cannot be told from a kill. So only an asset that was alone in
/// a dying process this often is blamed.
const MAX_STRIKES: u32 = 2;
const REMEDY: &str = "The file may be damaged. It is tried again when it changes, or by `assetdb reimport`.";

impl Run<'_> {
    /// Takes the suspects out of `jobs`, and tries them one at a time.
    pub(super) fn try_suspects(&self, jobs: &mut Vec<Job>, report: &mut Report) -> Result<Vec<AssetPath>> {
        let mut changed = Vec::new();
        for mut journal in Journal::abandoned(&self.db.temporary_folder()) {
            let Some(entry) = journal.entry.clone().filter(|_| !self.cancel.is_cancelled()) else { continue };
            let guid = Guid::from_bytes(entry.guid);
            let found = self.db.read(|reader| {
                let Some(id) = reader.id_with(guid)? else { return Ok(None) };
                Ok(reader.import(id, &entry.variant)?.filter(|now| now.base_key == entry.base_key).map(|now| (id, now)))
            })?;
            let is_it = |job: &Job| {
                found.as_ref().is_some_and(|(id, _)| job.stale.id == *id) && job.stale.variant == entry.variant
            };
            let Some(job) = jobs.iter().position(is_it).map(|index| jobs.swap_remove(index)) else {
                // It stays a suspect for the run that does want it.
                if found.is_none_or(|(_, import)| !import.is_stale()) {
                    journal.set(None);
                }
                continue;
            };
            if let Some(attempt) = Attempt::begin(self, &job)? {
                let finished = match self.in_child(guid, &entry.variant) {
                    Some(status) if os::crashed(status) => {
                        let message = format!("cooking it crashed a process of its own ({status})\n{REMEDY}");
                        Some(attempt.blame(ImportError::Failed(message)))
                    }
                    Some(status) => {
                        let now = self.db.peek(|reader| reader.import(job.stale.id, &entry.variant))?;
                        match now.filter(|_| status.success()) {
                            // It stays a suspect.
                            None => continue,
                            Some(now) if now.outcome == Outcome::Cooked => {
                                report.imported += u64::from(!now.is_stale())
                            }
                            Some(_) => report.failed += 1,
                        }
                        None
                    }
                    None if entry.strikes >= MAX_STRIKES => {
                        let message = format!("the program ended each time that it cooked this alone\n{REMEDY}");
                        Some(attempt.blame(ImportError::Failed(message)))
                    }
                    None => Some(attempt.run(Some(&mut journal), entry.strikes + 1)?),
                };
                changed.extend(self.commit(Vec::from_iter(finished), report)?);
            }
            journal.set(None);
        }
        Ok(changed)
    }

    /// `None` if no child process can be started.
    fn in_child(&self, guid: Guid, variant: &str) -> Option<std::process::ExitStatus> {
        let (program, arguments) = self.db.isolation().split_first()?;
        let mut command = Command::new(program);
        command.args(arguments).args([&guid.to_string(), variant]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().ok()
    }
}
