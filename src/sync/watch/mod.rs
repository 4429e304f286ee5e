//! Keeping the catalog current in the background.
//!
//! Three threads, so that none waits for another: one runs diff passes, one cooks, and one copies
//! stored events to the listener. The catalog is the only queue between them.

mod busy;
mod changes;
mod inbox;
mod options;
mod shared;
mod subscriptions;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, select_biased};
pub use options::{Notice, WatchOptions};

use self::shared::{NOTICE_BUFFER, RETRY_AFTER, Shared, Woken};
use super::{imports, passes};
use crate::cook::Wanted;
use crate::model::{Cancel, Error, Event, EventKind, Report, Result};
use crate::workspace::Workspace;

/// Events wait in the catalog beyond this many, so a slow listener costs no memory.
const EVENT_BUFFER: usize = 1024;

/// Keeps a project in sync for as long as it lives. Dropping it stops the work and waits for it.
#[derive(Debug)]
pub struct Watcher {
    events: Receiver<Event>,
    notices: Receiver<Notice>,
    is_ready: Arc<AtomicBool>,
    /// Disconnects when the first sync is over, or the watcher stops.
    starting: Receiver<()>,
    cancel: Cancel,
    /// Dropped to wake the threads.
    alive: Option<Sender<()>>,
    threads: Vec<JoinHandle<()>>,
}

impl Watcher {
    /// Every change to the catalog since the watch began, in order, whichever process made it.
    /// [`EventKind::Ready`] follows the first full sync. Nothing waits for these to be read.
    ///
    /// The receiver is [`crossbeam_channel`]'s, so it can join a `select!` with channels of your own.
    pub fn events(&self) -> &Receiver<Event> {
        &self.events
    }

    /// What the user should hear that is about no asset, such as a broken `Assets.toml`. The
    /// watcher carries on by itself once the cause is gone. If it has to stop, a last notice says
    /// why, and both channels disconnect.
    pub fn notices(&self) -> &Receiver<Notice> {
        &self.notices
    }

    /// Waits at most `timeout` for the first full sync to finish, and returns whether it has. It takes no event.
    ///
    /// # Errors
    /// [`Error::Cancelled`] if the watcher stopped before that.
    pub fn wait_until_ready(&self, timeout: Duration) -> Result<bool> {
        match self.starting.recv_timeout(timeout) {
            Err(RecvTimeoutError::Timeout) => Ok(false),
            _ if self.is_ready.load(SeqCst) => Ok(true),
            _ => Err(Error::Cancelled),
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.cancel.cancel();
        self.alive = None;
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

pub(crate) fn start(workspace: &Arc<Workspace>, mut options: WatchOptions) -> Result<Watcher> {
    workspace.require_on_disk()?;
    workspace.reload_setup()?;
    let seq = workspace.peek(|reader| reader.last_seq())?;
    passes::check_options(workspace, &options.sync)?;
    let cancel = options.sync.cancel.child();
    options.sync.cancel = cancel.clone();

    let (alive, stopped) = bounded(0);
    let (notice_sender, notices) = bounded(NOTICE_BUFFER + 1);
    let (event_sender, events) = bounded(EVENT_BUFFER);
    let shared = Arc::new(Shared::new(Arc::clone(workspace), options, stopped, notice_sender));
    workspace.library.listen(shared.events.sender.clone());
    let (started, starting) = bounded(0);
    let is_ready = Arc::new(AtomicBool::new(false));
    let mut watcher = Watcher {
        events,
        notices,
        is_ready: Arc::clone(&is_ready),
        starting,
        cancel,
        alive: Some(alive),
        threads: Vec::new(),
    };
    let mut spawn = |name: &str, work: Box<dyn FnOnce(&Shared) + Send>| -> Result<()> {
        let shared = Arc::clone(&shared);
        let thread = std::thread::Builder::new().name(format!("assetdb-{name}")).spawn(move || shared.supervise(work));
        watcher.threads.push(thread.map_err(Error::io("watch", &workspace.root))?);
        Ok(())
    };
    spawn("changes", Box::new(changes::follow))?;
    spawn("imports", Box::new(move |shared| run_imports(shared, &is_ready, started)))?;
    spawn("events", Box::new(move |shared| forward_events(shared, seq, &event_sender)))?;
    Ok(watcher)
}

fn run_imports(shared: &Shared, is_ready: &AtomicBool, started: Sender<()>) {
    let mut started = Some(started);
    let mut retry = None;
    while shared.wait(&shared.imports, retry) != Woken::Stopping {
        retry = None;
        if let Err(error) = import_once(shared) {
            shared.report(&error);
            retry = Some(RETRY_AFTER);
        } else {
            is_ready.store(true, SeqCst);
            drop(started.take());
        }
    }
}

fn import_once(shared: &Shared) -> Result<()> {
    let workspace = &shared.workspace;
    let mut report = Report::default();
    if !shared.options.sync.skips_imports {
        imports::import(workspace, Wanted::All(Some(&shared.urgent.1)), &shared.options.sync, &mut report)?;
    }
    for note in report.notes {
        shared.notify(note);
    }
    if report.imported + report.from_cache + report.failed > 0 {
        // The cooks may have read files that nothing watches yet.
        shared.changes.wake();
    }
    if shared.ready.load(SeqCst) == 0 {
        // The number is stored before the commit, so that it is there when the event can be read.
        let added = workspace.write(|writer| {
            shared.ready.store(writer.add_event(&Event::bare(EventKind::Ready))?, SeqCst);
            Ok(())
        });
        added.inspect_err(|_| shared.ready.store(0, SeqCst))?;
        workspace.library.announce();
    }
    Ok(())
}

fn forward_events(shared: &Shared, mut seq: u64, listener: &Sender<Event>) {
    loop {
        let (events, retry) = match shared.workspace.library.events_since(seq, EVENT_BUFFER) {
            Ok(events) => (events, None),
            Err(_) => (Vec::new(), Some(RETRY_AFTER)),
        };
        if events.is_empty() && shared.wait(&shared.events, retry) == Woken::Stopping {
            return;
        }
        for event in events {
            let ready = shared.ready.load(SeqCst);
            // A listener that fell behind must still hear that the first sync is over.
            let is_ready_lost = event.kind == EventKind::Reset && (seq + 1..=event.seq).contains(&ready);
            let is_another_watchers = event.kind == EventKind::Ready && event.seq != ready;
            seq = event.seq;
            let mut outgoing = if is_another_watchers { Vec::new() } else { vec![event] };
            if is_ready_lost {
                outgoing.push(Event { seq, ..Event::bare(EventKind::Ready) });
            }
            for event in outgoing {
                select_biased! {
                    recv(shared.stopped) -> _ => return,
                    send(listener, event) -> _ => {}
                }
            }
        }
    }
}
