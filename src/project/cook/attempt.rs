//! One import, from its row to a temporary file that is ready to commit.

use std::fs;
use std::io;
use std::time::Instant;

use super::claims::Claim;
use super::inputs::{Surroundings, read_source};
use super::journal::{Entry, Journal};
use super::pool::{Job, Run, Task};
use super::reuse::Trailer;
use crate::catalog::{Import, Outcome};
use crate::format::Artifact;
use crate::import::key::{Recipe, Recorded, decode, encode};
use crate::import::{CookContext, ImportError};
use crate::model::record::Record;
use crate::model::{AssetPath, Fingerprint, Hash, Result, Settings};
use crate::project::handlers::Registered;
use crate::project::keys::{Oracle, last_inputs};
use crate::tree::is_absent;
use crate::tree::write::Temporary;

/// An import that has been claimed and found to have work to do.
pub(super) struct Attempt<'a> {
    pub run: &'a Run<'a>,
    pub asset: Record,
    pub import: Import,
    pub task: Task,
    pub recipe: Recipe,
    pub base: Hash,
    pub reason: String,
    handler: &'a Registered,
    started: Instant,
    _claim: Claim<'a>,
}

/// How an attempt ended.
pub(super) enum Ended {
    Cooked(Product),
    Restored(Product),
    Failed(ImportError, Recorded),
    /// The artifact that it had is now in the team cache.
    Shared,
    /// The source is not the one that was catalogued.
    Overtaken,
    Dropped,
}

pub(super) struct Product {
    pub file: Temporary,
    pub recorded: Recorded,
    pub is_shared: bool,
}

pub(super) struct Finished<'a> {
    pub attempt: Attempt<'a>,
    pub ended: Ended,
    pub duration_ms: u32,
    /// The other files that the cook read or looked for.
    pub consulted: Vec<AssetPath>,
}

impl<'a> Attempt<'a> {
    /// `None` if there is nothing to do any more, or nothing that this program can do.
    pub fn begin(run: &'a Run<'a>, job: &Job) -> Result<Option<Self>> {
        let claim = run.db.0.cooking.claims.take(&job.stale);
        run.db.read(|reader| {
            let (id, variant) = (job.stale.id, &job.stale.variant);
            let Some((asset, import)) = reader.record(id)?.zip(reader.import(id, variant)?) else { return Ok(None) };
            let oracle = Oracle { setup: &run.setup, files: &*run.files, asset: &asset };
            let Some((handler, recipe)) = run.setup.plan_import(&asset, variant) else { return Ok(None) };
            let base = recipe.base_key();
            // Another base key means that the configuration has changed since this run began.
            if base != import.base_key || job.task == Task::Update && !import.is_stale() {
                return Ok(None);
            }
            let reason = match import.is_stale() {
                true => oracle.reason(reader, &import, &recipe)?,
                false => "a reimport was asked for".to_owned(),
            };
            let (task, started) = (job.task, Instant::now());
            Ok(Some(Self { run, asset, import, task, recipe, base, reason, handler, started, _claim: claim }))
        })
    }

    pub fn oracle(&self) -> Oracle<'_> {
        Oracle { setup: &self.run.setup, files: &*self.run.files, asset: &self.asset }
    }

    pub fn entry(&self, strikes: u32) -> Entry {
        Entry { guid: *self.asset.guid.as_bytes(), variant: self.import.variant.clone(), base_key: self.base, strikes }
    }

    pub fn end(self, ended: Ended) -> Finished<'a> {
        let duration_ms = self.started.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        Finished { attempt: self, ended, duration_ms, consulted: Vec::new() }
    }

    /// Fails it without a cook.
    pub fn blame(self, error: ImportError) -> Finished<'a> {
        let recorded = self
            .run
            .db
            .read(|reader| self.oracle().answers(reader, last_inputs(&self.import).0.keys(), &mut Default::default()));
        self.end(Ended::Failed(error, recorded.unwrap_or_default()))
    }

    /// `journal` has an entry, with `strikes`, for as long as a handler is at work.
    pub fn run(mut self, mut journal: Option<&mut Journal>, strikes: u32) -> Result<Finished<'a>> {
        if self.task == Task::Share {
            let ended = self.share_existing();
            return Ok(self.end(ended));
        }
        if self.task == Task::Update
            && let Some(found) = self.find_cooked()?
        {
            let place = if found.is_from_team { "the team cache" } else { "an earlier cook" };
            self.reason = format!("{}; restored from {place}", self.reason);
            let ended = self.stage(&found.bytes, found.recorded, found.is_from_team, Ended::Restored);
            return Ok(self.end(ended));
        }

        let run = self.run;
        let shares = (run.threads.take(1, run.jobs as u64), run.db.reserve_memory(&run.setup, self.import.cost));
        self.started = Instant::now();
        journal.iter_mut().for_each(|journal| journal.set(Some(self.entry(strikes))));
        let (outcome, recorded, consulted) = run.install(|| self.cook());
        journal.iter_mut().for_each(|journal| journal.set(None));
        drop(shares);

        let ended = match outcome {
            Ok(Some(bytes)) => self.stage(&bytes, recorded, false, Ended::Cooked),
            Ok(None) => Ended::Overtaken,
            // Ctrl-C also reaches the programs that handlers run, and they then fail.
            Err(error) if error == ImportError::Cancelled || run.cancel.is_cancelled() => Ended::Dropped,
            Err(error) => Ended::Failed(error, recorded),
        };
        Ok(Finished { consulted, ..self.end(ended) })
    }

    /// The artifact's bytes; `None` if the source has changed.
    fn cook(&self) -> (Result<Option<Vec<u8>>, ImportError>, Recorded, Vec<AssetPath>) {
        let (run, asset) = (self.run, &self.asset);
        let source = match read_source(&*run.files, asset) {
            _ if run.cancel.is_cancelled() => Err(ImportError::Cancelled),
            Ok(source) => Ok(Some(source).filter(|source| Fingerprint::of(source) == asset.content)),
            Err(_) if run.files.stat(asset.path.as_str()).is_err_and(|error| is_absent(&error)) => Ok(None),
            Err(error) => Err(error),
        };
        let Ok(Some(source)) = source else { return (source, Recorded::default(), Vec::new()) };

        let is_unwanted = || {
            let now = run.db.peek(|reader| reader.import(asset.id, &self.import.variant));
            run.cancel.is_cancelled()
                || now.is_ok_and(|now| now.is_none_or(|now| now.wanted_key != self.import.wanted_key))
        };
        let surroundings = Surroundings::new(run.db, &run.setup, &*run.files, &is_unwanted);
        let settings: Settings = serde_json::from_str(&self.recipe.settings).unwrap_or_default();
        let mut context = CookContext::new(&asset.path, asset.guid, &source, &settings, &surroundings);
        let cooked = self.handler.call(|handler| handler.cook(&mut context));
        let trailer = Trailer { base: self.base, recorded: context.into_recorded() };
        drop(source);
        let bytes = cooked.map(|cooked| {
            let artifact = Artifact {
                guid: asset.guid,
                payload_type: cooked.payload_type,
                handler_version: self.recipe.version,
                import_key: trailer.recorded.full_key(self.base),
                memory_cost: cooked.memory_cost,
                payload: &cooked.payload,
                dependencies: trailer.recorded.dependencies(),
                inputs: &encode(&trailer),
            };
            Some(artifact.to_bytes())
        });
        (bytes, trailer.recorded, surroundings.consulted.into_inner())
    }

    /// Writes an artifact to a temporary file, and to the team cache unless it came from there.
    fn stage(&self, bytes: &[u8], recorded: Recorded, is_shared: bool, ended: fn(Product) -> Ended) -> Ended {
        let is_shared = is_shared || self.run.team.is_some_and(|team| team.share(self.base, &recorded, bytes));
        match Temporary::holding(&self.run.db.temporary_folder(), bytes) {
            Ok((file, _)) => ended(Product { file, recorded, is_shared }),
            Err(error) => Ended::Failed(unwritable(&error), recorded),
        }
    }

    fn share_existing(&self) -> Ended {
        let share = || {
            let team =
                self.run.team.filter(|team| team.cache.takes_uploads() && self.import.outcome == Outcome::Cooked)?;
            let bytes = fs::read(self.run.db.artifact_path(self.asset.guid, &self.import.variant)).ok()?;
            let artifact =
                Artifact::parse(&bytes).filter(|artifact| Some(artifact.import_key) == self.import.done_key)?;
            let trailer: Trailer = decode(artifact.inputs)?;
            team.share(trailer.base, &trailer.recorded, &bytes).then_some(Ended::Shared)
        };
        share().unwrap_or(Ended::Dropped)
    }
}

pub(super) fn unwritable(error: &io::Error) -> ImportError {
    ImportError::Transient(format!(
        "its artifact cannot be written: {error}\nMake room in the library folder. The next sync tries again."
    ))
}
