//! Keeping the catalog current in the background.
//!
//! Three threads, so that none waits for another: one runs diff passes, one cooks, and one copies
//! stored events to the listener. The catalog is the only queue between them.

mod changes;
mod subscriptions;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded, select_biased};
use parking_lot::Mutex;

use super::cook::Wanted;
use super::{AssetDb, Cancel, SyncOptions};
use crate::catalog::{Ending, Stale};
use crate::model::{Error, Event, EventKind, Report, Result, panic_message};

/// Events wait in the catalog beyond this many, so a slow listener costs no memory.
const EVENT_BUFFER: usize = 1024;
/// One more place is kept free, for the notice that the watcher has stopped.
const NOTICE_BUFFER: usize = 64;
const URGENT_BUFFER: usize = 1024;
/// How long to wait before trying again after an error.
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// How to watch. [`AssetDb::watch`] uses the defaults.
#[derive(Clone, Debug, Default)]
pub struct WatchOptions {
    pub(crate) sync: SyncOptions,
    poll: Option<Duration>,
}

impl WatchOptions {
    /// The defaults: the system's notifications, and the default [`SyncOptions`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Syncs with these options.
    pub fn sync(self, sync: SyncOptions) -> Self {
        Self { sync, ..self }
    }

    /// Looks at the whole tree at this interval, for network drives that report no changes.
    pub fn poll(self, interval: Duration) -> Self {
        Self { poll: Some(interval), ..self }
    }
}

/// Something that the user should hear, which is about no asset.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// What happened, and the remedy if there is one.
    pub message: String,
}

impl std::fmt::Display for Notice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

/// Keeps a project in sync for as long as it lives. Dropping it stops the work and waits for it.
#[derive(Debug)]
pub struct Watcher {
    events: Receiver<Event>,
    notices: Receiver<Notice>,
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
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.cancel.cancel();
        self.alive = None;
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

/// Wakes one thread. Rings that come while it is busy count as one.
struct Bell {
    sender: Sender<()>,
    receiver: Receiver<()>,
}

impl Bell {
    fn new() -> Self {
        let (sender, receiver) = bounded(1);
        Self { sender, receiver }
    }

    fn ring(&self) {
        let _ = self.sender.try_send(());
    }
}

/// What the three threads share.
struct Watching {
    db: AssetDb,
    options: WatchOptions,
    stopped: Receiver<()>,
    changes: Bell,
    imports: Bell,
    news: Bell,
    urgent: (Sender<Stale>, Receiver<Stale>),
    notices: Sender<Notice>,
    last_notice: Mutex<String>,
    /// The number of this watcher's own `Ready`; 0 until it has one.
    ready: AtomicU64,
}

impl AssetDb {
    /// Syncs in the background, now and whenever a file changes. Questions are answered meanwhile.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let game = folder.path();
    /// # std::fs::create_dir(game.join("Assets"))?;
    /// let db = assetdb::AssetDb::open(game)?;
    /// let live = db.watch()?;
    /// // Once a frame, on the main thread:
    /// for event in live.events().try_iter() {
    ///     println!("{} {:?}, and reload {:?}", event.kind, event.path, event.dependents);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Config`], or no thread can be started.
    pub fn watch(&self) -> Result<Watcher> {
        self.watch_with(WatchOptions::new())
    }

    /// As [`watch`](Self::watch), with options.
    ///
    /// # Errors
    /// Also [`Error::Invalid`] for an unknown variant or a malformed cache address.
    pub fn watch_with(&self, mut options: WatchOptions) -> Result<Watcher> {
        self.check_on_disk()?;
        self.reload_setup()?;
        let seq = self.last_seq()?;
        self.prepare(&options.sync)?;
        let cancel = options.sync.cancel.child();
        options.sync.cancel = cancel.clone();

        let ((alive, stopped), (notify, notices), (publish, events)) =
            (bounded(0), bounded(NOTICE_BUFFER + 1), bounded(EVENT_BUFFER));
        let watching = Arc::new(Watching {
            db: self.clone(),
            options,
            stopped,
            changes: Bell::new(),
            imports: Bell::new(),
            news: Bell::new(),
            urgent: bounded(URGENT_BUFFER),
            notices: notify,
            last_notice: Mutex::default(),
            ready: AtomicU64::new(0),
        });
        self.0.library.listen(watching.news.sender.clone());
        let mut watcher = Watcher { events, notices, cancel, alive: Some(alive), threads: Vec::new() };
        let mut spawn = |name: &str, work: Box<dyn FnOnce(&Watching) + Send>| {
            let watching = Arc::clone(&watching);
            let thread =
                std::thread::Builder::new().name(format!("assetdb-{name}")).spawn(move || watching.supervise(work));
            thread.map(|thread| watcher.threads.push(thread)).map_err(Error::io("watch", self.root()))
        };
        spawn("changes", Box::new(Watching::follow_changes))?;
        spawn("imports", Box::new(Watching::import))?;
        spawn("events", Box::new(move |watching| watching.forward(seq, &publish)))?;
        Ok(watcher)
    }
}

impl Watching {
    /// Runs the work of one thread. If that panics, the listeners are told and the other threads
    /// end too, which disconnects both channels.
    fn supervise(&self, work: impl FnOnce(&Self)) {
        let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(self))) else { return };
        let cause = panic_message(&*panic);
        let message = format!(
            "the watcher has stopped after a panic: {cause}\nChanges are not followed until it is started again."
        );
        let _ = self.notices.try_send(Notice { message });
        self.options.sync.cancel.cancel();
        for bell in [&self.changes, &self.imports, &self.news] {
            bell.ring();
        }
    }

    /// Waits for `bell`, or at most `limit`. `None` once the watcher is stopping, else whether it rang.
    fn wait(&self, bell: &Bell, limit: Option<Duration>) -> Option<bool> {
        let timeout = limit.map_or_else(crossbeam_channel::never, crossbeam_channel::after);
        let rang = select_biased! {
            recv(self.stopped) -> _ => return None,
            recv(bell.receiver) -> _ => true,
            recv(timeout) -> _ => false,
        };
        (!self.options.sync.cancel.is_cancelled()).then_some(rang)
    }

    /// Says a thing once, however often it comes up in a row.
    fn notify(&self, notice: String) {
        let mut last = self.last_notice.lock();
        if *last != notice && self.notices.len() < NOTICE_BUFFER && !self.options.sync.cancel.is_cancelled() {
            last.clone_from(&notice);
            let _ = self.notices.try_send(Notice { message: notice });
        }
    }

    fn import(&self) {
        let mut retry = None;
        while self.wait(&self.imports, retry).is_some() {
            retry = self.import_once().map_err(|error| self.notify(error.to_string())).err().map(|()| RETRY_AFTER);
        }
    }

    fn import_once(&self) -> Result<()> {
        let mut report = Report::default();
        if !self.options.sync.skips_imports {
            self.db.cook(Wanted::All(Some(&self.urgent.1)), &self.options.sync, &mut report)?;
        }
        report.notes.into_iter().for_each(|note| self.notify(note));
        if report.imported + report.from_cache + report.failed > 0 {
            // The cooks may have read files that nothing watches yet.
            self.changes.ring();
        }
        if self.ready.load(SeqCst) == 0 {
            let library = &self.db.0.library;
            let add = |writer: &crate::catalog::Writer| {
                writer.add_event(&Event::bare(EventKind::Ready)).map(|seq| self.ready.store(seq, SeqCst))
            };
            library.catalog().write(Ending::Commit, add).inspect_err(|_| self.ready.store(0, SeqCst))?;
            library.announce();
        }
        Ok(())
    }

    fn forward(&self, mut seq: u64, listener: &Sender<Event>) {
        loop {
            let events = self.db.0.library.events_since(seq, EVENT_BUFFER);
            if events.as_ref().is_ok_and(Vec::is_empty) || events.is_err() {
                if self.wait(&self.news, events.is_err().then_some(RETRY_AFTER)).is_none() {
                    return;
                }
                continue;
            }
            for event in events.into_iter().flatten() {
                let ready = self.ready.load(SeqCst);
                // A listener that fell behind must still hear that the first sync is over.
                let is_ready_lost = event.kind == EventKind::Reset && (seq + 1..=event.seq).contains(&ready);
                seq = event.seq;
                let lost = is_ready_lost.then(|| Event { seq, ..Event::bare(EventKind::Ready) });
                let own = Some(event).filter(|event| event.kind != EventKind::Ready || event.seq == ready);
                for event in own.into_iter().chain(lost) {
                    select_biased! {
                        recv(self.stopped) -> _ => return,
                        send(listener, event) -> _ => {}
                    }
                }
            }
        }
    }
}
