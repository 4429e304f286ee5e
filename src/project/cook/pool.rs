//! The worker pool: threads that take jobs from a crossbeam channel, and the one that commits.

use std::cmp::Reverse;
use std::fs;
use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::attempt::{Attempt, Finished};
use super::journal::Journal;
use super::{Team, Wanted};
use crate::catalog::Stale;
use crate::import::Budget;
use crate::model::{AssetPath, Error, Report, Result};
use crate::project::setup::Setup;
use crate::project::{AssetDb, Cancel, Progress, SyncOptions};
use crate::tree::Files;

const MAX_JOBS: usize = 256;
/// Workers beyond the cooks, so that downloads go on while every core is busy.
const TRANSFERS: usize = 8;
/// The most results in one transaction, which is also the most that may wait for one.
const BATCH: usize = 256;
/// How long a result waits for company while there is a backlog. Each commit empties every reader's page cache.
const GATHERING: Duration = Duration::from_millis(25);
const HEARTBEAT: Duration = Duration::from_millis(200);
/// Codecs recurse, and keep large blocks on the stack.
const STACK_SIZE: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Task {
    /// Restore or cook it, if it is still stale.
    Update,
    /// Cook it, whatever has been done before.
    Cook,
    /// Upload the artifact that it has.
    Share,
}

pub(super) struct Job {
    pub stale: Stale,
    pub task: Task,
}

/// What the jobs of one run share.
pub(super) struct Run<'a> {
    pub db: &'a AssetDb,
    pub setup: Arc<Setup>,
    pub files: Arc<dyn Files>,
    pub team: Option<&'a Team>,
    pub cancel: Cancel,
    /// How many cooks may run at once, and on how many threads between them.
    pub jobs: usize,
    pub threads: Budget,
    /// The assets that it sets out to import. Each will have an event of its own.
    pub planned: FxHashSet<i64>,
    options: &'a SyncOptions,
    helpers: OnceLock<Option<rayon::ThreadPool>>,
    progress: Mutex<Progress>,
}

impl<'a> Run<'a> {
    pub fn new(db: &'a AssetDb, options: &'a SyncOptions, team: Option<&'a Team>) -> Result<Self> {
        db.check_on_disk()?;
        fs::create_dir_all(db.temporary_folder()).map_err(Error::io("create", db.temporary_folder()))?;
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Ok(Self {
            db,
            setup: db.setup()?,
            files: db.files(),
            team,
            cancel: options.cancel.child(),
            jobs: options.jobs.unwrap_or_else(cores).min(MAX_JOBS),
            threads: Budget::default(),
            planned: FxHashSet::default(),
            options,
            helpers: OnceLock::new(),
            progress: Mutex::default(),
        })
    }

    pub fn planning(self, jobs: &[Job]) -> Self {
        Self { planned: jobs.iter().filter(|job| job.task != Task::Share).map(|job| job.stale.id).collect(), ..self }
    }

    /// Runs a cook where it can spread over this run's threads, and leaves the diff pass its own.
    pub fn install<T: Send>(&self, cook: impl FnOnce() -> T + Send) -> T {
        let builder = || rayon::ThreadPoolBuilder::new().num_threads(self.jobs).stack_size(STACK_SIZE);
        match self.helpers.get_or_init(|| builder().thread_name(|_| "assetdb-cook".to_owned()).build().ok()) {
            Some(helpers) => helpers.install(cook),
            None => cook(),
        }
    }

    /// Does one job on this thread, for a parent process that keeps the journal.
    pub fn without_journal(&self, job: Job, report: &mut Report) -> Result<Vec<AssetPath>> {
        let finished = Attempt::begin(self, &job)?.map(|attempt| attempt.run(None, 0)).transpose()?;
        self.commit(Vec::from_iter(finished), report)
    }

    /// Returns the files that turned out to have changed since the last pass.
    pub fn all(&self, mut jobs: Vec<Job>, wanted: Wanted, report: &mut Report) -> Result<Vec<AssetPath>> {
        let mut changed = self.try_suspects(&mut jobs, report)?;

        // The costliest go first, so that the run does not end with one core at work.
        jobs.sort_by_key(|job| (job.task == Task::Share, Reverse(job.stale.cost)));
        let workers = (self.jobs + self.team.map_or(0, |_| TRANSFERS)).min(jobs.len());
        let (queue, backlog) = crossbeam_channel::unbounded();
        for job in jobs {
            self.expect(&job.stale);
            let _ = queue.send(job);
        }
        let (is_whole, urgent) = if let Wanted::All(urgent) = wanted { (true, urgent) } else { (false, None) };
        let (sender, results) = crossbeam_channel::bounded(BATCH);
        let outcome = std::thread::scope(|scope| {
            for _ in 0..workers {
                let (sender, backlog) = (sender.clone(), &backlog);
                scope.spawn(move || self.work(backlog, urgent, &sender));
            }
            drop(sender);
            self.commit_all(results, &backlog, is_whole, report, &mut changed)
        });
        let last = self.progress.lock().clone();
        self.tell(&Progress { total: last.done, work_total: last.work_done, current: None, ..last }, is_whole);
        outcome?;
        if self.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(changed) }
    }

    fn expect(&self, import: &Stale) {
        let mut progress = self.progress.lock();
        (progress.total, progress.work_total) = (progress.total + 1, progress.work_total.saturating_add(import.work()));
    }

    fn work(
        &'a self,
        backlog: &Receiver<Job>,
        urgent: Option<&Receiver<Stale>>,
        results: &Sender<Result<Finished<'a>>>,
    ) {
        let mut journal = Journal::create(&self.db.temporary_folder());
        let next_urgent = || urgent?.try_recv().ok().inspect(|stale| self.expect(stale));
        let next = || next_urgent().map(|stale| Job { stale, task: Task::Update }).or_else(|| backlog.try_recv().ok());
        while let Some(job) = next().filter(|_| !self.cancel.is_cancelled()) {
            let finished = Attempt::begin(self, &job).transpose().map(|attempt| {
                let attempt = attempt?;
                self.progress.lock().current = Some(attempt.asset.path.clone());
                attempt.run(journal.as_mut(), 0)
            });
            let mut progress = self.progress.lock();
            (progress.done, progress.work_done) =
                (progress.done + 1, progress.work_done.saturating_add(job.stale.work()));
            drop(progress);
            if finished.is_some_and(|finished| results.send(finished).is_err()) {
                break;
            }
        }
    }

    fn commit_all(
        &self,
        results: Receiver<Result<Finished>>,
        backlog: &Receiver<Job>,
        is_whole: bool,
        report: &mut Report,
        changed: &mut Vec<AssetPath>,
    ) -> Result<()> {
        let mut outcome = Ok(());
        // After a failure the rest are taken and dropped, which frees their claims for the workers.
        loop {
            let progress = self.progress.lock().clone();
            self.tell(&progress, is_whole);
            let first = match results.recv_timeout(HEARTBEAT) {
                Ok(first) => first,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return outcome,
            };
            let deadline = Instant::now() + if backlog.len() > self.jobs { GATHERING } else { Duration::ZERO };
            let others = std::iter::from_fn(|| results.recv_deadline(deadline).ok());
            let batch: Result<Vec<_>> = [first].into_iter().chain(others).take(BATCH).collect();
            outcome = outcome.and_then(|()| self.commit(batch?, report)).map(|paths| changed.extend(paths));
            if outcome.is_err() {
                self.cancel.cancel();
            }
        }
    }

    fn tell(&self, progress: &Progress, is_whole: bool) {
        if is_whole {
            *self.db.0.cooking.progress.lock() =
                Some(progress.clone()).filter(|progress| progress.done < progress.total);
        }
        if let Some(listener) = &self.options.listener {
            listener(progress);
        }
    }
}
