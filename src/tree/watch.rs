//! The operating system's change notifications, reduced to "look at this path".
//!
//! A notification is only a hint of where to look. What happened is for the diff pass to say.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossbeam_channel::Sender;
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

/// Past this many dirty paths, one full pass is cheaper than remembering them.
const MAX_DIRTY: usize = 20_000;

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
    _watchers: [Option<RecommendedWatcher>; 2],
}

impl Watches {
    /// Targets that do not exist are skipped. Each change lands in `dirty`, then rings `signal`.
    pub fn start(
        targets: &[Target],
        follow_links: bool,
        dirty: &Arc<Mutex<Dirty>>,
        signal: &Sender<()>,
    ) -> notify::Result<Self> {
        let watcher = |kinds| {
            let (dirty, signal) = (Arc::clone(dirty), signal.clone());
            let config = notify::Config::default().with_event_kinds(kinds).with_follow_symlinks(follow_links);
            let handler = move |event| {
                dirty.lock().note(event);
                let _ = signal.try_send(());
            };
            RecommendedWatcher::new(handler, config)
        };
        // The system rations these, so each is made only if it is needed.
        let mut watchers = [None, None];
        for target in targets {
            let (slot, kinds, path, mode) = match target {
                Target::Tree(path) => (0, EventKindMask::CORE, path, RecursiveMode::Recursive),
                Target::Only(path) => (0, EventKindMask::CORE, path, RecursiveMode::NonRecursive),
                Target::Removals(path) => (1, EventKindMask::REMOVE, path, RecursiveMode::NonRecursive),
            };
            let watcher = match &mut watchers[slot] {
                Some(watcher) => watcher,
                empty => empty.insert(watcher(kinds)?),
            };
            if let Err(error) = watcher.watch(path, mode)
                && path.exists()
            {
                return Err(error);
            }
        }
        Ok(Self { _watchers: watchers })
    }
}

impl Dirty {
    pub fn note(&mut self, event: notify::Result<notify::Event>) {
        match event {
            Ok(event) if event.need_rescan() => self.overflowed = true,
            Ok(event) if matches!(event.kind, EventKind::Access(_)) || self.overflowed => {}
            Ok(event) => self.paths.extend(event.paths),
            Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => self.exhausted = true,
            Err(error) if error.paths.is_empty() => self.overflowed = true,
            Err(error) => self.paths.extend(error.paths),
        }
        if self.paths.len() > MAX_DIRTY {
            self.overflowed = true;
            self.paths.clear();
        }
    }
}
