//! When to run a diff pass, and over what.

use std::time::{Duration, Instant};

use super::subscriptions::{Pending, Subscriptions};
use super::{RETRY_AFTER, Watching};
use crate::model::Result;
use crate::project::pass::{Mode, Request};
use crate::project::sync::request;
use crate::tree::git::Git;

/// A save is several system calls, so a pass waits for this much quiet.
const QUIET: Duration = Duration::from_millis(20);
/// The quiet that a file without a sidecar waits for, since its sidecar may be on its way.
const GRACE: Duration = Duration::from_millis(300);
/// Changes that never stop are looked at after this many spans of the quiet that was waited for.
const MAX_SPANS: u32 = 25;
/// How long a pass is put off for a git command. Sidecars wait for as long as it takes.
const PATIENCE_WITH_GIT: Duration = Duration::from_secs(5);
const GIT_INTERVAL: Duration = Duration::from_millis(500);
const FALLBACK_INTERVAL: Duration = Duration::from_secs(2);

struct Changes<'a> {
    watching: &'a Watching,
    /// `None` while polling.
    subscriptions: Option<Subscriptions>,
    poll: Option<Duration>,
    pending: Pending,
    is_first: bool,
    waits_for_git: bool,
    /// A git lock has outlasted our patience, and is probably a dead process's.
    git_is_stuck: bool,
}

impl Watching {
    pub(super) fn follow_changes(&self) {
        let poll = self.options.poll;
        let mut changes = Changes {
            watching: self,
            subscriptions: poll.is_none().then(Subscriptions::default),
            poll,
            pending: Pending { everything: true, ..Pending::default() },
            is_first: true,
            waits_for_git: false,
            git_is_stuck: false,
        };
        while changes.step().is_some() {}
    }
}

impl Changes<'_> {
    /// Runs a pass if one is due, and else waits. `None` once the watcher is stopping.
    fn step(&mut self) -> Option<()> {
        let watching = self.watching;
        let outcome = self.renew().and_then(|()| self.pass_if_due());
        if let Err(error) = &outcome {
            watching.notify(error.to_string());
        }
        if outcome.as_ref().is_ok_and(|&has_passed| has_passed) {
            return (!watching.options.sync.cancel.is_cancelled()).then_some(());
        }
        let retry = outcome.is_err().then_some(RETRY_AFTER);
        let limit = [self.poll, retry, self.waits_for_git.then_some(GIT_INTERVAL)].into_iter().flatten().min();
        if !watching.wait(&watching.changes, limit)? {
            self.pending.everything |= self.poll.is_some();
            self.pending.anything |= self.waits_for_git && self.git().is_none_or(|git| !git.activity().is_busy());
            watching.news.ring();
        }
        if self.collect() {
            self.settle(QUIET)?;
        }
        if std::mem::take(&mut self.pending.library_is_going) {
            self.settle(GRACE)?;
        }
        if !self.pending.is_empty() {
            let patience = if self.git_is_stuck { Duration::ZERO } else { PATIENCE_WITH_GIT };
            self.git_is_stuck = self.git().is_some_and(|git| !git.wait_until_unlocked(patience));
            self.collect();
        }
        Some(())
    }

    fn git(&self) -> Option<Git> {
        Git::find(self.watching.db.root())
    }

    fn renew(&mut self) -> Result<()> {
        let Some(subscriptions) = &mut self.subscriptions else { return Ok(()) };
        // A library that was removed is made again here, before it is watched.
        drop(self.watching.db.lock_tree()?);
        subscriptions.renew(self.watching, &mut self.pending)?;
        if subscriptions.is_exhausted {
            let notice = "the system has no more file watches to give, so the project is polled instead\n\
                          On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances.";
            self.watching.notify(notice.to_owned());
            (self.subscriptions, self.poll, self.pending.everything) = (None, Some(FALLBACK_INTERVAL), true);
        }
        Ok(())
    }

    fn collect(&mut self) -> bool {
        self.subscriptions.as_mut().is_some_and(|subscriptions| subscriptions.collect(self.watching, &mut self.pending))
    }

    /// Waits until nothing that matters has changed for `quiet`.
    fn settle(&mut self, quiet: Duration) -> Option<()> {
        let (start, mut last) = (Instant::now(), Instant::now());
        while let Some(left) = quiet.checked_sub(last.elapsed()).filter(|_| start.elapsed() < quiet * MAX_SPANS) {
            if self.watching.wait(&self.watching.changes, Some(left))? && self.collect() {
                last = Instant::now();
            }
        }
        Some(())
    }

    /// Returns whether there was anything to look at. After an error, it is all still pending.
    fn pass_if_due(&mut self) -> Result<bool> {
        if self.pending.is_empty() {
            return Ok(false);
        }
        if self.pass(!self.is_first)? && self.settle(GRACE).is_some() {
            self.pass(false)?;
        }
        (self.pending, self.is_first) = (Pending::default(), false);
        self.watching.last_notice.lock().clear();
        self.watching.imports.ring();
        Ok(true)
    }

    /// Returns whether it was put off.
    fn pass(&mut self, defers_writes: bool) -> Result<bool> {
        let Watching { db, options, urgent, .. } = self.watching;
        let whole = request(Mode::Sync, &options.sync);
        let scope = (!self.pending.everything).then(|| Vec::from_iter(self.pending.paths.iter().cloned()));
        let request = Request { scope, defers_writes, rehash: whole.rehash && self.is_first, ..whole };
        let passed = db.pass(&db.lock_tree()?, &request)?;
        self.waits_for_git = passed.waits_for_git;
        passed.report.notes.into_iter().for_each(|note| self.watching.notify(note));
        // What a user has just saved goes ahead of the backlog.
        for stale in passed.newly_stale.into_iter().filter(|_| !self.is_first) {
            if options.sync.all_variants().any(|variant| variant == stale.variant) {
                let _ = urgent.0.try_send(stale);
            }
        }
        Ok(passed.was_deferred)
    }
}
