//! Puts finished imports in place, many to a transaction.
//!
//! A result counts only if the catalog would still give the answers that its cook was given.

use std::fs;

use super::attempt::{Attempt, Ended, Finished, Product, unwritable};
use super::pool::{Run, Task};
use crate::catalog::{self, Ending, Fact, Outcome, Writer};
use crate::import::ImportError;
use crate::import::key::{Recorded, encode};
use crate::model::{AssetPath, Event, EventKind, Report, Result};
use crate::project::keys::{Oracle, Trail};
use crate::project::pass::dependents;
use crate::tree::is_absent;

impl Run<'_> {
    /// Returns the files that turned out to have changed since the last pass.
    pub(super) fn commit(&self, batch: Vec<Finished>, report: &mut Report) -> Result<Vec<AssetPath>> {
        let db = self.db;
        let mut changed = Vec::new();
        // Their claims must outlive the transaction, or a waiting thread would still see them stale.
        let mut attempts = Vec::new();
        let has_events = db.0.library.catalog().write(Ending::Commit, |writer| {
            let (was_in_order, last_seq) = (!db.artifacts_were_touched(writer)?, writer.last_seq()?);
            for Finished { attempt, ended, duration_ms, consulted } in batch {
                if !attempt.record(writer, ended, duration_ms, report)? {
                    changed.extend(consulted.into_iter().chain([attempt.asset.path.clone()]));
                }
                attempts.push(attempt);
            }
            if was_in_order {
                writer.set_fact(Fact::ImportsStamp, db.imports_stamp())?;
            }
            writer.trim_events()?;
            Ok(writer.last_seq()? != last_seq)
        })?;
        if has_events {
            db.0.library.announce();
        }
        Ok(changed)
    }
}

impl Attempt<'_> {
    /// Returns `false` if the catalog and the disk disagree about what went into the import.
    fn record(&self, writer: &Writer, ended: Ended, duration_ms: u32, report: &mut Report) -> Result<bool> {
        let (id, variant) = (self.asset.id, self.import.variant.as_str());
        let now = writer.record(id)?.filter(|now| now.guid == self.asset.guid).zip(writer.import(id, variant)?);
        let Some((asset, import)) = now.filter(|(_, import)| import.base_key == self.base) else { return Ok(true) };
        let team = self.run.team.map(|team| team.id);
        let is_restored = matches!(ended, Ended::Restored(_));
        let (outcome, recorded, shared_with) = match ended {
            Ended::Dropped => return Ok(true),
            Ended::Overtaken => return Ok(false),
            Ended::Shared => {
                let shared = team.zip(self.import.done_key);
                return shared.map_or(Ok(()), |(team, key)| writer.mark_shared(id, variant, key, team)).map(|()| true);
            }
            // Another process got there first.
            _ if self.task == Task::Update && !import.is_stale() => return Ok(true),
            Ended::Failed(error, recorded) => (Err(error), recorded, None),
            Ended::Cooked(Product { file, recorded, is_shared })
            | Ended::Restored(Product { file, recorded, is_shared }) => {
                (Ok(file), recorded, team.filter(|_| is_shared))
            }
        };
        let mut trail = Trail::default();
        let is_current =
            Oracle { asset: &asset, ..self.oracle() }.answers(writer, recorded.0.keys(), &mut trail)? == recorded;
        if !is_current && !matches!(outcome, Err(ImportError::Transient(_))) {
            return Ok(false);
        }
        trail.store(writer, id)?;

        let db = self.run.db;
        let outcome = outcome.and_then(|file| {
            let path = db.artifact_path(asset.guid, variant);
            match path.metadata() {
                Ok(_) => db.supersede(&path),
                Err(error) if is_absent(&error) => {
                    fs::create_dir_all(db.imports_folder()).map_err(|error| unwritable(&error))?
                }
                Err(_) => {}
            }
            file.replace(&path).map_err(|error| unwritable(&error))
        });
        let attempt = catalog::Attempt {
            key: recorded.full_key(self.base),
            outcome: match outcome {
                Ok(()) => Outcome::Cooked,
                Err(ImportError::Unsupported(_)) => Outcome::Unsupported,
                Err(ImportError::Failed(_)) => Outcome::Failed,
                Err(_) => Outcome::Retry,
            },
            message: outcome.as_ref().err().map(ToString::to_string),
            reason: &self.reason,
            duration_ms,
            shared_with,
            recipe: &encode(&self.recipe),
            inputs: &if recorded == Recorded::default() { Vec::new() } else { encode(&recorded) },
        };
        writer.finish(id, variant, &attempt)?;

        let (count, kind) = match outcome {
            Ok(()) if is_restored => (&mut report.from_cache, EventKind::Imported),
            Ok(()) => (&mut report.imported, EventKind::Imported),
            Err(_) => (&mut report.failed, EventKind::Failed),
        };
        *count += 1;
        let mut event = Event::about(kind, asset.guid, &asset.path);
        if kind == EventKind::Imported {
            event.dependents = dependents(writer, id, &self.run.planned)?;
        }
        writer.add_event(&event).map(|_| true)
    }
}
