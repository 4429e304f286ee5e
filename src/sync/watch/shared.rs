//! What the three threads of a watcher share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded, select_biased};
use parking_lot::Mutex;

use super::options::{Notice, WatchOptions};
use crate::catalog::StaleImport;
use crate::model::{Error, panic_message};
use crate::workspace::Workspace;

/// The most notices that wait to be read. One more place is kept for the notice that the watcher has stopped.
pub(super) const NOTICE_BUFFER: usize = 64;
const URGENT_BUFFER: usize = 1024;
/// How long to wait before trying again after an error.
pub(super) const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Wakes one thread. Signals that come while it is busy count as one.
pub(super) struct Signal {
    pub sender: Sender<()>,
    receiver: Receiver<()>,
}

impl Signal {
    fn new() -> Self {
        let (sender, receiver) = bounded(1);
        Self { sender, receiver }
    }

    pub fn wake(&self) {
        let _ = self.sender.try_send(());
    }
}

/// Why a wait ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Woken {
    Signalled,
    TimedOut,
    Stopping,
}

pub(super) struct Shared {
    pub workspace: Arc<Workspace>,
    pub options: WatchOptions,
    /// Disconnects when the watcher is dropped.
    pub stopped: Receiver<()>,
    pub changes: Signal,
    pub imports: Signal,
    pub events: Signal,
    /// The imports of what a user has just saved, which go ahead of the backlog.
    pub urgent: (Sender<StaleImport>, Receiver<StaleImport>),
    notices: Sender<Notice>,
    pub last_notice: Mutex<String>,
    /// The number of this watcher's own `Ready` event; 0 until it has one.
    pub ready: AtomicU64,
}

impl Shared {
    pub fn new(
        workspace: Arc<Workspace>,
        options: WatchOptions,
        stopped: Receiver<()>,
        notices: Sender<Notice>,
    ) -> Self {
        Self {
            workspace,
            options,
            stopped,
            changes: Signal::new(),
            imports: Signal::new(),
            events: Signal::new(),
            urgent: bounded(URGENT_BUFFER),
            notices,
            last_notice: Mutex::default(),
            ready: AtomicU64::new(0),
        }
    }

    pub fn is_stopping(&self) -> bool {
        self.options.sync.cancel.is_cancelled()
    }

    /// Runs the work of one thread. If that panics, the watcher stops.
    pub fn supervise(&self, work: impl FnOnce(&Self)) {
        let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(self))) else { return };
        let cause = panic_message(&*panic);
        self.stop(format!(
            "the watcher has stopped after a panic: {cause}\nChanges are not followed until it is started again."
        ));
    }

    /// Tells of an error. The watcher tries again, unless the project itself is gone.
    pub fn report(&self, error: &Error) {
        if !self.workspace.is_gone() {
            return self.notify(error.to_string());
        }
        if !self.is_stopping() {
            self.stop(format!(
                "the watcher has stopped, because {} was moved or deleted\nStart it again where the project is now.",
                self.workspace.root.display()
            ));
        }
    }

    /// Gives the listeners a last notice and ends every thread, which disconnects both channels.
    fn stop(&self, message: String) {
        let _ = self.notices.try_send(Notice { message });
        self.options.sync.cancel.cancel();
        for signal in [&self.changes, &self.imports, &self.events] {
            signal.wake();
        }
    }

    /// Waits for `signal`, or at most `limit`.
    pub fn wait(&self, signal: &Signal, limit: Option<Duration>) -> Woken {
        let timeout = limit.map_or_else(crossbeam_channel::never, crossbeam_channel::after);
        let woken = select_biased! {
            recv(self.stopped) -> _ => Woken::Stopping,
            recv(signal.receiver) -> _ => Woken::Signalled,
            recv(timeout) -> _ => Woken::TimedOut,
        };
        if self.is_stopping() { Woken::Stopping } else { woken }
    }

    /// Says a thing once, however often it comes up in a row.
    pub fn notify(&self, notice: String) {
        let mut last = self.last_notice.lock();
        if *last != notice && self.notices.len() < NOTICE_BUFFER && !self.is_stopping() {
            last.clone_from(&notice);
            let _ = self.notices.try_send(Notice { message: notice });
        }
    }
}
