//! The worker pool: threads that take jobs from a crossbeam channel, and the one that commits.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::attempt::{Attempt, Finished};
use super::commit::commit;
use super::job::{Job, Task, Wanted};
use super::journal::Journal;
use super::run::Run;
use super::suspects::try_suspects;
use crate::catalog::StaleImport;
use crate::model::{AssetPath, Error, Progress, Report, Result};

/// Workers beyond the cooks, so that downloads go on while every core is busy.
const TRANSFERS: usize = 8;
/// The most results in one transaction, which is also the most that may wait for one.
const BATCH: usize = 256;
/// How long to wait for more results before committing a batch, while there is a backlog. Each
/// commit empties every reader's page cache.
const BATCH_DELAY: Duration = Duration::from_millis(100);
/// Progress is reported at least this often.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

struct Pool<'a> {
    run: &'a Run<'a>,
    backlog: Receiver<Job>,
    /// Imports that go ahead of the backlog.
    urgent: Option<&'a Receiver<StaleImport>>,
    /// The stale imports in the backlog that have not gone ahead of it. Empty if none can.
    waiting: Mutex<FxHashSet<StaleImport>>,
    /// Whether this is the import of the whole project, whose progress anyone may ask for.
    is_whole_project: bool,
    progress: Mutex<Progress>,
}

/// Returns the files that turned out to have changed since the last pass.
pub(super) fn run_all<'a>(
    run: &'a Run<'a>,
    mut jobs: Vec<Job>,
    wanted: Wanted<'a>,
    report: &mut Report,
) -> Result<Vec<AssetPath>> {
    let mut changed = try_suspects(run, &mut jobs, report)?;

    let (queue, backlog) = crossbeam_channel::unbounded();
    let urgent = if let Wanted::All(urgent) = wanted { urgent } else { None };
    let is_whole_project = matches!(wanted, Wanted::All(_));
    let pool = Pool { run, backlog, urgent, waiting: Mutex::default(), is_whole_project, progress: Mutex::default() };
    let workers = (run.jobs + run.team.map_or(0, |_| TRANSFERS)).min(jobs.len());
    // The costliest go first, so that the run does not end with one core at work.
    jobs.sort_by_key(|job| (job.task == Task::Share, Reverse(job.stale.cost)));
    for job in jobs {
        pool.add_to_total(&job.stale);
        if pool.may_go_ahead(&job) {
            pool.waiting.lock().insert(job.stale.clone());
        }
        let _ = queue.send(job);
    }

    let (sender, results) = crossbeam_channel::bounded(BATCH);
    let committed = std::thread::scope(|scope| {
        for _ in 0..workers {
            let sender = sender.clone();
            let pool = &pool;
            scope.spawn(move || pool.work(&sender));
        }
        drop(sender);
        pool.commit_all(results, report)
    });
    let last = pool.progress.lock().clone();
    pool.publish(&Progress { total: last.done, work_total: last.work_done, current: None, ..last });
    changed.extend(committed?);
    if run.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(changed) }
}

impl<'a> Pool<'a> {
    fn work(&self, results: &Sender<Result<Finished<'a>>>) {
        let mut journal = Journal::create(&self.run.workspace.artifacts.temporary_folder());
        while !self.run.cancel.is_cancelled()
            && let Some(job) = self.next_job()
        {
            let finished = self.run_job(&job, journal.as_mut()).transpose();
            self.add_to_done(&job.stale);
            if finished.is_some_and(|finished| results.send(finished).is_err()) {
                break;
            }
        }
    }

    fn next_job(&self) -> Option<Job> {
        if let Some(stale) = self.urgent.and_then(|urgent| urgent.try_recv().ok()) {
            if !self.waiting.lock().remove(&stale) {
                self.add_to_total(&stale);
            }
            return Some(Job { stale, task: Task::Update });
        }
        self.backlog.try_iter().find(|job| !self.may_go_ahead(job) || self.waiting.lock().remove(&job.stale))
    }

    fn may_go_ahead(&self, job: &Job) -> bool {
        self.urgent.is_some() && job.task == Task::Update
    }

    /// `None` if it had nothing left to do.
    fn run_job(&self, job: &Job, journal: Option<&mut Journal>) -> Result<Option<Finished<'a>>> {
        let Some(attempt) = Attempt::begin(self.run, job)? else { return Ok(None) };
        self.progress.lock().current = Some(attempt.asset.path.clone());
        attempt.execute(journal, 0).map(Some)
    }

    /// Returns the files that turned out to have changed.
    fn commit_all(&self, results: Receiver<Result<Finished>>, report: &mut Report) -> Result<Vec<AssetPath>> {
        let mut changed = Vec::new();
        let mut failure = None;
        loop {
            let progress = self.progress.lock().clone();
            self.publish(&progress);
            let first = match results.recv_timeout(PROGRESS_INTERVAL) {
                Ok(first) => first,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return failure.map_or(Ok(changed), Err),
            };
            // After a failure the rest are taken and dropped, which frees their claims for the workers.
            if failure.is_some() {
                continue;
            }
            let delay = if self.backlog.len() > self.run.jobs { BATCH_DELAY } else { Duration::ZERO };
            let deadline = Instant::now() + delay;
            let others = std::iter::from_fn(|| results.recv_deadline(deadline).ok());
            let batch: Result<Vec<_>> = [first].into_iter().chain(others).take(BATCH).collect();
            match batch.and_then(|batch| commit(self.run, batch, report)) {
                Ok(paths) => changed.extend(paths),
                Err(error) => {
                    failure = Some(error);
                    self.run.cancel.cancel();
                }
            }
        }
    }

    fn add_to_total(&self, import: &StaleImport) {
        let mut progress = self.progress.lock();
        progress.total += 1;
        progress.work_total = progress.work_total.saturating_add(import.work());
    }

    fn add_to_done(&self, import: &StaleImport) {
        let mut progress = self.progress.lock();
        progress.done += 1;
        progress.work_done = progress.work_done.saturating_add(import.work());
    }

    fn publish(&self, progress: &Progress) {
        if self.is_whole_project {
            *self.run.workspace.cooks.progress.lock() = (progress.done < progress.total).then(|| progress.clone());
        }
        if let Some(listener) = &self.run.options.listener {
            listener(progress);
        }
    }
}
