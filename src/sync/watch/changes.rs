//! When to run a diff pass, and over what.

use std::time::{Duration, Instant};

use super::busy::BusyFiles;
use super::shared::{RETRY_AFTER, Shared, Woken};
use super::subscriptions::{Pending, Subscriptions};
use crate::model::{Problem, Result};
use crate::pass::{Mode, Request, Writes};
use crate::snapshot::{self, doubts};
use crate::sync::passes;
use crate::tree::git::Git;
use crate::tree::watch::Watches;

/// A save is several system calls, so a pass waits for this much quiet.
const QUIET: Duration = Duration::from_millis(20);
/// The quiet that a file without a sidecar waits for, since its sidecar may be on its way.
const GRACE: Duration = Duration::from_millis(300);
/// Changes that never stop are looked at after this many spans of the quiet that was waited for.
const MAX_SPANS: u32 = 25;
/// How long a pass is put off for a git command. Sidecars wait for as long as it takes.
const GIT_TIMEOUT: Duration = Duration::from_secs(5);
const GIT_INTERVAL: Duration = Duration::from_millis(500);
const FALLBACK_INTERVAL: Duration = Duration::from_secs(2);

struct Changes<'a> {
    shared: &'a Shared,
    /// `None` while polling.
    subscriptions: Option<Subscriptions>,
    poll: Option<Duration>,
    pending: Pending,
    is_first: bool,
    waits_for_git: bool,
    /// A git lock has outlasted the timeout, and is probably a dead process's.
    git_is_stuck: bool,
    /// The doubts about identity that stood after the last pass, and so have been announced.
    doubts: Vec<Problem>,
}

/// Runs a pass whenever one is due, until the watcher stops.
pub(super) fn follow(shared: &Shared) {
    let poll = shared.options.poll;
    let mut changes = Changes {
        shared,
        subscriptions: poll.is_none().then(Subscriptions::default),
        poll,
        pending: Pending { everything: true, ..Pending::default() },
        is_first: true,
        waits_for_git: false,
        git_is_stuck: false,
        doubts: Vec::new(),
    };
    while !shared.is_stopping() {
        if let Err(error) = changes.step() {
            shared.report(&error);
            changes.wait_for_changes(Some(RETRY_AFTER));
        }
    }
}

impl Changes<'_> {
    fn step(&mut self) -> Result<()> {
        self.renew()?;
        if self.pending.is_empty() {
            self.wait_for_changes(None);
            return Ok(());
        }
        self.pass_over_pending()
    }

    /// Waits until something has changed and the tree is quiet again, or at most `retry`.
    fn wait_for_changes(&mut self, retry: Option<Duration>) {
        let shared = self.shared;
        let busy_file_is_due = self.busy_files().and_then(|busy| busy.time_until_due(Instant::now()));
        let limits = [self.poll, retry, self.waits_for_git.then_some(GIT_INTERVAL), busy_file_is_due];
        let limit = limits.into_iter().flatten().min();
        match shared.wait(&shared.changes, limit) {
            Woken::Stopping => return,
            Woken::Signalled => {}
            Woken::TimedOut => {
                self.pending.everything |= self.poll.is_some();
                shared.events.wake();
            }
        }
        self.pending.anything |= self.waits_for_git && self.git().is_none_or(|git| !git.activity().is_busy());
        if self.collect(QUIET) {
            self.wait_for_quiet(QUIET);
        }
        if std::mem::take(&mut self.pending.library_is_going) {
            self.wait_for_quiet(GRACE);
        }
        if !self.pending.is_empty() && !shared.is_stopping() {
            let timeout = if self.git_is_stuck { Duration::ZERO } else { GIT_TIMEOUT };
            let stuck = self.git().filter(|git| !git.wait_until_unlocked(timeout));
            if !self.git_is_stuck
                && let Some(notice) = stuck.as_ref().and_then(Git::lock_notice)
            {
                shared.notify(notice);
            }
            self.git_is_stuck = stuck.is_some();
            self.collect(QUIET);
        }
    }

    fn git(&self) -> Option<Git> {
        Git::find(&self.shared.workspace.root)
    }

    fn renew(&mut self) -> Result<()> {
        let Some(subscriptions) = &mut self.subscriptions else { return Ok(()) };
        // A library that was removed is made again here, before it is watched.
        drop(self.shared.workspace.lock_or_cancel(&self.shared.options.sync.cancel)?);
        if !Watches::CAN_FOLLOW_LINKS && self.shared.workspace.setup()?.layout.follow_links {
            self.poll_instead(
                "this system reports no changes behind a link, so with `follow_links` the project is polled instead",
            );
            return Ok(());
        }
        subscriptions.renew(self.shared, &mut self.pending)?;
        if subscriptions.is_exhausted {
            self.poll_instead(
                "the system has no more file watches to give, so the project is polled instead\n\
                 On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances.",
            );
        }
        Ok(())
    }

    fn poll_instead(&mut self, notice: &str) {
        self.shared.notify(notice.to_owned());
        self.subscriptions = None;
        self.poll = Some(FALLBACK_INTERVAL);
        self.pending.everything = true;
    }

    fn collect(&mut self, quiet: Duration) -> bool {
        let Some(subscriptions) = &mut self.subscriptions else { return false };
        subscriptions.collect(self.shared, &mut self.pending, quiet)
    }

    fn busy_files(&mut self) -> Option<&mut BusyFiles> {
        Some(&mut self.subscriptions.as_mut()?.busy)
    }

    /// Waits until nothing that matters has changed for `quiet`. A busy file does not matter.
    fn wait_for_quiet(&mut self, quiet: Duration) {
        let start = Instant::now();
        let mut last_change = start;
        while start.elapsed() < quiet * MAX_SPANS
            && let Some(left) = quiet.checked_sub(last_change.elapsed())
        {
            match self.shared.wait(&self.shared.changes, Some(left)) {
                Woken::Stopping => return,
                Woken::Signalled if self.collect(quiet) => last_change = Instant::now(),
                _ => {}
            }
        }
    }

    /// After an error, it is all still pending.
    fn pass_over_pending(&mut self) -> Result<()> {
        if self.pass(true)? == Writes::Deferred {
            self.wait_for_quiet(GRACE);
            if self.shared.is_stopping() {
                return Ok(());
            }
            self.pass(false)?;
        }
        self.announce_doubts()?;
        if let Some(subscriptions) = &mut self.subscriptions {
            subscriptions.note_pass(&self.shared.workspace)?;
        }
        self.pending = Pending::default();
        self.is_first = false;
        self.shared.last_notice.lock().clear();
        self.shared.imports.wake();
        Ok(())
    }

    fn announce_doubts(&mut self) -> Result<()> {
        let standing = snapshot::read(&self.shared.workspace, doubts::problems)?;
        for doubt in standing.iter().filter(|doubt| self.doubts.binary_search(doubt).is_err()) {
            self.shared.notify(doubt.to_string());
        }
        self.doubts = standing;
        self.doubts.sort_unstable();
        Ok(())
    }

    fn pass(&mut self, defers_writes: bool) -> Result<Writes> {
        let Shared { workspace, options, urgent, .. } = self.shared;
        if let Some(subscriptions) = &self.subscriptions {
            subscriptions.prepare_pass();
        }
        let mode = if options.skips_sidecars { Mode::Refresh } else { Mode::Sync };
        let whole = Request::with_options(mode, &options.sync);
        let busy = self.busy_files().map_or_else(Vec::new, |busy| busy.paths().cloned().collect());
        // Busy files are in the scope too, since one may have been moved to a path that is.
        let scope = (!self.pending.everything).then(|| self.pending.paths.iter().chain(&busy).cloned().collect());
        let request = Request { scope, busy, defers_writes, rehash: whole.rehash && self.is_first, ..whole };
        let result = passes::run(workspace, &workspace.lock_or_cancel(&request.cancel)?, &request)?;
        self.waits_for_git = result.writes == Writes::WaitingForGit;
        for note in result.report.notes {
            self.shared.notify(note);
        }
        // What a user has just saved goes ahead of the backlog.
        for stale in result.newly_stale {
            if !self.is_first && options.sync.all_variants().any(|variant| variant == stale.variant) {
                let _ = urgent.0.try_send(stale);
            }
        }
        Ok(result.writes)
    }
}
