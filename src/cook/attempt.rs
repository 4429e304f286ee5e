//! One import, from its row to a temporary file that is ready to commit.

use std::fs;
use std::io;
use std::time::Instant;

use super::inputs::{ProjectInputs, read_source};
use super::job::{Job, Task};
use super::journal::{Entry, Journal};
use super::reuse::find_cooked;
use super::run::Run;
use crate::catalog::{Import, Outcome};
use crate::format::Artifact;
use crate::import::key::{Recipe, Recorded, decode};
use crate::import::trailer::Trailer;
use crate::import::{CookContext, Cooked, ImportError};
use crate::model::record::Record;
use crate::model::{AssetPath, Fingerprint, Hash, Result, Settings};
use crate::tree::is_absent;
use crate::tree::write::Temporary;
use crate::workspace::import_keys::{last_inputs, plan_import};
use crate::workspace::{Claim, Registered};

/// An import that has been claimed and found to have work to do.
pub(super) struct Attempt<'a> {
    pub run: &'a Run<'a>,
    pub asset: Record,
    pub import: Import,
    pub task: Task,
    pub recipe: Recipe,
    pub base: Hash,
    pub reason: String,
    /// The other files that the cook read or looked for.
    pub consulted: Vec<AssetPath>,
    /// What the cook found, or the one whose artifact was restored. Encoded.
    pub findings: Vec<u8>,
    pub handler: &'a Registered,
    started: Instant,
    _claim: Claim<'a>,
}

/// How an attempt ended.
pub(super) enum Ended {
    Cooked(Staged),
    Restored(Staged),
    Failed(ImportError, Recorded),
    /// The artifact that it had is now in the team cache.
    Shared,
    /// The source is not the one that was catalogued.
    SourceChanged,
    /// There is nothing to record.
    Dropped,
}

/// An artifact in a temporary file.
pub(super) struct Staged {
    pub file: Temporary,
    pub recorded: Recorded,
    /// Whether the team cache has it.
    pub is_shared: bool,
}

pub(super) struct Finished<'a> {
    pub attempt: Attempt<'a>,
    pub ended: Ended,
    pub duration_ms: u32,
}

/// What running the handler gave.
enum CookResult {
    Artifact(Vec<u8>, Recorded),
    Failed(ImportError, Recorded),
    SourceChanged,
}

impl<'a> Attempt<'a> {
    /// `None` if there is nothing to do any more, or nothing that this program can do.
    pub fn begin(run: &'a Run<'a>, job: &Job) -> Result<Option<Self>> {
        let claim = run.workspace.cooks.claim(&job.stale);
        run.workspace.read(|reader| {
            let Some(asset) = reader.record(job.stale.id)? else { return Ok(None) };
            let Some(import) = reader.import(asset.id, &job.stale.variant)? else { return Ok(None) };
            let Some((handler, recipe)) = plan_import(&run.setup, &asset, &import.variant) else { return Ok(None) };
            let base = recipe.base_key();
            // Another base key means that the configuration has changed since this run began.
            if base != import.base_key || job.task == Task::Update && !import.is_stale() {
                return Ok(None);
            }
            let reason = if import.is_stale() {
                run.resolver(&asset).reason(reader, &import, &recipe)?
            } else {
                "a reimport was asked for".to_owned()
            };
            Ok(Some(Self {
                run,
                asset,
                import,
                task: job.task,
                recipe,
                base,
                reason,
                consulted: Vec::new(),
                findings: Vec::new(),
                handler,
                started: Instant::now(),
                _claim: claim,
            }))
        })
    }

    /// Fails it without a cook.
    pub fn fail(self, error: ImportError) -> Finished<'a> {
        let inputs = last_inputs(&self.import);
        let recorded =
            self.run.workspace.read(|reader| self.run.resolver(&self.asset).answers(reader, inputs.0.keys()));
        self.end(Ended::Failed(error, recorded.unwrap_or_default()))
    }

    /// Does its task. `journal` has an entry, with `crashes`, for as long as a handler is at work.
    pub fn execute(mut self, mut journal: Option<&mut Journal>, crashes: u32) -> Result<Finished<'a>> {
        let run = self.run;
        if self.task == Task::Share {
            let ended = if self.share_existing() { Ended::Shared } else { Ended::Dropped };
            return Ok(self.end(ended));
        }
        if self.task == Task::Update
            && let Some(found) = find_cooked(run, &self.asset, &self.import.variant, self.base)?
        {
            let place = if found.is_from_team { "the team cache" } else { "an earlier cook" };
            self.reason = format!("{}; restored from {place}", self.reason);
            self.findings = found.findings;
            let ended = self.stage(&found.bytes, found.recorded, found.is_from_team, Ended::Restored);
            return Ok(self.end(ended));
        }

        let thread = run.threads.take(1, run.jobs as u64);
        let memory = run.workspace.cooks.reserve_memory(&run.setup.config, self.import.cost);
        self.started = Instant::now();
        if let Some(journal) = &mut journal {
            let variant = self.import.variant.clone();
            journal.set(Some(Entry { guid: *self.asset.guid.as_bytes(), variant, base_key: self.base, crashes }));
        }
        let result = run.on_cook_threads(|| self.cook());
        if let Some(journal) = journal {
            journal.set(None);
        }
        drop((thread, memory));

        let ended = match result {
            CookResult::Artifact(bytes, recorded) => self.stage(&bytes, recorded, false, Ended::Cooked),
            CookResult::SourceChanged => Ended::SourceChanged,
            // Ctrl-C also reaches the programs that handlers run, and they then fail.
            CookResult::Failed(error, _) if error == ImportError::Cancelled || run.cancel.is_cancelled() => {
                Ended::Dropped
            }
            CookResult::Failed(error, recorded) => Ended::Failed(error, recorded),
        };
        Ok(self.end(ended))
    }

    fn end(self, ended: Ended) -> Finished<'a> {
        let duration_ms = self.started.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        Finished { attempt: self, ended, duration_ms }
    }

    fn cook(&mut self) -> CookResult {
        let run = self.run;
        let asset = &self.asset;
        let source = match read_source(&*run.files, asset) {
            _ if run.cancel.is_cancelled() => return CookResult::Failed(ImportError::Cancelled, Recorded::default()),
            Ok(source) if Fingerprint::of(&source) == asset.content => source,
            Ok(_) => return CookResult::SourceChanged,
            Err(_) if run.files.stat(asset.path.as_str()).is_err_and(|error| is_absent(&error)) => {
                return CookResult::SourceChanged;
            }
            Err(error) => return CookResult::Failed(error, Recorded::default()),
        };

        let is_unwanted = || {
            let now = run.workspace.peek(|reader| reader.import(asset.id, &self.import.variant));
            run.cancel.is_cancelled()
                || now.is_ok_and(|now| now.is_none_or(|now| now.wanted_key != self.import.wanted_key))
        };
        let inputs = ProjectInputs::new(run.workspace, &run.setup, &*run.files, &is_unwanted);
        let settings: Settings = serde_json::from_str(&self.recipe.settings).unwrap_or_default();
        let mut context = CookContext::new(&asset.path, asset.guid, &source, &settings, &inputs);
        let cooked = self.handler.call(|handler| handler.cook(&mut context));
        let findings = context.findings().encode();
        let trailer = Trailer { base: self.base, recorded: context.into_recorded() };
        drop(source);
        self.consulted = inputs.consulted.into_inner();
        self.findings = findings;
        match cooked {
            Ok(cooked) => CookResult::Artifact(self.artifact_bytes(&cooked, &trailer), trailer.recorded),
            Err(error) => CookResult::Failed(error, trailer.recorded),
        }
    }

    fn artifact_bytes(&self, cooked: &Cooked, trailer: &Trailer) -> Vec<u8> {
        let artifact = Artifact {
            guid: self.asset.guid,
            payload_type: cooked.payload_type,
            handler_version: self.recipe.version,
            import_key: trailer.recorded.full_key(self.base),
            memory_cost: cooked.memory_cost,
            payload: &cooked.payload,
            dependencies: trailer.recorded.dependencies(),
            inputs: &trailer.encode_with(&self.findings),
        };
        artifact.to_bytes()
    }

    /// Writes an artifact to a temporary file, and to the team cache unless it came from there.
    fn stage(&self, bytes: &[u8], recorded: Recorded, is_from_team: bool, ended: fn(Staged) -> Ended) -> Ended {
        let is_shared = is_from_team || self.run.team.is_some_and(|team| team.share(self.base, &recorded, bytes));
        match Temporary::holding(&self.run.workspace.artifacts.temporary_folder(), bytes) {
            Ok((file, _)) => ended(Staged { file, recorded, is_shared }),
            Err(error) => Ended::Failed(unwritable(&error), recorded),
        }
    }

    /// Uploads the artifact that it has. Returns whether the team cache now has it.
    fn share_existing(&self) -> bool {
        let Some(team) = self.run.team.filter(|team| team.cache.takes_uploads()) else { return false };
        let path = self.run.workspace.artifacts.path(self.asset.guid, &self.import.variant);
        if self.import.outcome == Outcome::Cooked
            && let Ok(bytes) = fs::read(path)
            && let Some(artifact) = Artifact::parse(&bytes)
            && Some(artifact.import_key) == self.import.done_key
            && let Some(trailer) = decode::<Trailer>(artifact.inputs)
        {
            return team.share(trailer.base, &trailer.recorded, &bytes);
        }
        false
    }
}

pub(super) fn unwritable(error: &io::Error) -> ImportError {
    ImportError::Transient(format!(
        "its artifact cannot be written: {error}\nMake room in the library folder. The next sync tries again."
    ))
}
