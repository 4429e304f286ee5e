//! The operating system's change notifications, reduced to "look at this path".
//!
//! A notification is only a hint of where to look. What happened is for the diff pass to say.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// Past this many dirty paths, one full pass is cheaper than remembering them.
const MAX_DIRTY: usize = 20_000;

pub(crate) enum Notification {
    Changed(PathBuf),
    /// A file that was open for writing was closed. It is the only sign of a write through mapped memory.
    Closed(PathBuf),
    /// Changes below this path may go unreported.
    NotWatched(PathBuf),
    Overflowed,
    Exhausted,
}

/// Is called on the system's thread, in the order in which the system reports.
pub(crate) type Listener = Arc<dyn Fn(Notification) + Send + Sync>;

/// What has been reported since it was last taken.
#[derive(Debug, Default)]
pub(crate) struct Dirty {
    pub paths: BTreeSet<PathBuf>,
    /// Notifications were lost, so the watches must be made anew and everything looked at.
    pub overflowed: bool,
    /// The system has no more watches to give.
    pub exhausted: bool,
}

/// A place to watch.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    /// A folder and all below it.
    Tree(PathBuf),
    /// A file, or the entries of a folder.
    Only(PathBuf),
    /// The entries of a folder that are removed.
    Removals(PathBuf),
}

impl Target {
    pub fn path(&self) -> &Path {
        let (Self::Tree(path) | Self::Only(path) | Self::Removals(path)) = self;
        path
    }
}

/// Live watches. Dropping it ends them.
pub(crate) struct Watches {
    /// The system rations these, so each is made only if it is needed. The second is for removals.
    watchers: [Option<RecommendedWatcher>; 2],
    follow_links: bool,
    listener: Listener,
}

impl Watches {
    /// Windows and macOS watch a tree as a whole, which ends at its links.
    pub const CAN_FOLLOW_LINKS: bool = !cfg!(any(windows, target_os = "macos"));

    /// Targets that do not exist are skipped.
    pub fn start(targets: &[Target], follow_links: bool, listener: Listener) -> notify::Result<Self> {
        let mut watches = Self { watchers: [None, None], follow_links, listener };
        targets.iter().try_for_each(|target| watches.add(target))?;
        Ok(watches)
    }

    pub fn add(&mut self, target: &Target) -> notify::Result<()> {
        let changes = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let (slot, kinds, mode) = match target {
            Target::Tree(_) => (0, changes, RecursiveMode::Recursive),
            Target::Only(_) => (0, changes, RecursiveMode::NonRecursive),
            Target::Removals(_) => (1, EventKindMask::REMOVE, RecursiveMode::NonRecursive),
        };
        let watcher = match &mut self.watchers[slot] {
            Some(watcher) => watcher,
            empty => {
                let listener = Arc::clone(&self.listener);
                let config = notify::Config::default().with_event_kinds(kinds).with_follow_symlinks(self.follow_links);
                empty.insert(RecommendedWatcher::new(move |event| report(event, &*listener), config)?)
            }
        };
        match watcher.watch(target.path(), mode) {
            Err(error) if target.path().exists() => Err(error),
            _ => Ok(()),
        }
    }

    /// Waits until each new folder that has been reported is watched too. Until then, a file can
    /// arrive in it unreported.
    pub fn wait_for_new_folders(&self) {
        // The thread that adds those watches replies only once it has.
        for watcher in self.watchers.iter().flatten() {
            let _ = watcher.watched_paths();
        }
    }
}

fn report(event: notify::Result<notify::Event>, listener: &dyn Fn(Notification)) {
    match event {
        Ok(event) if event.need_rescan() => listener(Notification::Overflowed),
        Ok(event) if event.kind == EventKind::Access(AccessKind::Close(AccessMode::Write)) => {
            event.paths.into_iter().map(Notification::Closed).for_each(listener);
        }
        Ok(event) if matches!(event.kind, EventKind::Access(_)) => {}
        // Windows says this of a folder whenever one of its entries changes, and reports that entry too.
        Ok(event) if event.kind == EventKind::Modify(ModifyKind::Any) => {
            event.paths.into_iter().filter(|path| !path.is_dir()).map(Notification::Changed).for_each(listener);
        }
        Ok(event) => event.paths.into_iter().map(Notification::Changed).for_each(listener),
        Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => listener(Notification::Exhausted),
        Err(error) if error.paths.is_empty() => listener(Notification::Overflowed),
        Err(error) => error.paths.into_iter().map(Notification::NotWatched).for_each(listener),
    }
}

impl Dirty {
    pub fn note(&mut self, notification: Notification) {
        match notification {
            Notification::Overflowed => self.overflowed = true,
            Notification::Exhausted => self.exhausted = true,
            _ if self.overflowed => {}
            Notification::Changed(path) | Notification::Closed(path) | Notification::NotWatched(path) => {
                self.paths.insert(path);
            }
        }
        if self.paths.len() > MAX_DIRTY {
            self.overflowed = true;
            self.paths.clear();
        }
    }
}
