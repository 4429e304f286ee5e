//! Which folders the system is asked to watch, and what its notifications mean for the next pass.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::busy::BusyFiles;
use super::inbox::{Inbox, is_in_sources};
use super::shared::Shared;
use crate::model::listing::CONFIG_FILE;
use crate::model::listing::{is_within, up_to_root};
use crate::model::{Result, below_root};
use crate::registry;
use crate::sync::marker::{self, MarkerFolder};
use crate::tree::watch::{Listener, Notification, Target, Watches};
use crate::tree::{IGNORE_FILE, os};
use crate::workspace::{Setup, Workspace};

/// What the next pass must look at.
#[derive(Debug, Default)]
pub(super) struct Pending {
    pub paths: BTreeSet<String>,
    pub everything: bool,
    /// Something outside the source directories changed, which any pass notices.
    pub anything: bool,
    /// The library is being removed, and should not be made again under the hands of whoever does it.
    pub library_is_going: bool,
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && !self.everything && !self.anything
    }
}

/// Watches, with the targets that they were made for. No targets means that they must be made anew.
#[derive(Default)]
struct Group {
    targets: Vec<Target>,
    watches: Vec<Watches>,
}

#[derive(Default)]
pub(super) struct Subscriptions {
    inbox: Arc<Mutex<Inbox>>,
    /// Costly to make, since every folder is visited.
    sources: Group,
    /// The library, and the folders of inputs that are not assets.
    others: Group,
    pub is_exhausted: bool,
    pub busy: BusyFiles,
}

impl Subscriptions {
    /// Makes the watches that are missing or outdated. What they may have missed becomes pending.
    pub fn renew(&mut self, shared: &Shared, pending: &mut Pending) -> Result<()> {
        let workspace = &shared.workspace;
        let setup = workspace.setup()?;
        let start = |targets: &[Target], listener| Watches::start(targets, setup.layout.follow_links, listener);
        let sources = source_targets(&workspace.root, &setup);
        let others = other_targets(shared, &setup)?;
        if self.sources.targets != sources {
            self.inbox.lock().stop_answering();
            self.sources = Group::default();
            self.inbox.lock().has_gaps = false;
            let watches = start(&sources, self.source_listener(shared));
            self.is_exhausted |= watches.is_err();
            self.sources = Group { targets: sources, watches: Vec::from_iter(watches) };
            pending.everything = true;
        }
        self.claim_markers(shared, &setup, pending)?;
        if self.others.targets != others {
            self.others.watches.clear();
            let signal = [Target::Only(workspace.library.signal_file())];
            let events = shared.events.sender.clone();
            let wake_events = move |_: Notification| {
                let _ = events.try_send(());
            };
            let watches = [start(&others, self.listener(shared)), start(&signal, Arc::new(wake_events))];
            self.is_exhausted |= watches.iter().any(Result::is_err);
            self.others = Group { targets: others, watches: watches.into_iter().flatten().collect() };
            pending.anything = true;
            shared.events.wake();
        }
        Ok(())
    }

    fn listener(&self, shared: &Shared) -> Listener {
        let (inbox, changes) = (Arc::clone(&self.inbox), shared.changes.sender.clone());
        Arc::new(move |notification| {
            inbox.lock().note(notification);
            let _ = changes.try_send(());
        })
    }

    /// It also answers markers, which come in one stream with the changes to the sources.
    fn source_listener(&self, shared: &Shared) -> Listener {
        let (inbox, note) = (Arc::clone(&self.inbox), self.listener(shared));
        // The system's thread ends in its own time, and must not keep the catalog open.
        let workspace = Arc::downgrade(&shared.workspace);
        let library = shared.workspace.library.folder().to_owned();
        let markers = marker::folder_of(&shared.workspace);
        Arc::new(move |notification| match &notification {
            Notification::Changed(path) if path.starts_with(&markers) => {
                if let Some(workspace) = workspace.upgrade() {
                    inbox.lock().answer(&workspace, path);
                }
            }
            // The library may lie among the sources, and each pass closes its lock.
            Notification::Closed(path) if path.starts_with(&library) => {}
            Notification::NotWatched(_) => {
                inbox.lock().has_gaps = true;
                note(notification);
            }
            _ => note(notification),
        })
    }

    /// Offers to tell other processes what has changed, if the watches are sure to hear of it all.
    fn claim_markers(&mut self, shared: &Shared, setup: &Setup, pending: &mut Pending) -> Result<()> {
        let workspace = &shared.workspace;
        // Nothing watches the file that a link leads to.
        if !setup.layout.follow_links && self.inbox.lock().markers.as_ref().is_some_and(MarkerFolder::is_intact) {
            return Ok(());
        }
        self.inbox.lock().stop_answering();
        let folders = self.sources.targets.iter().map(Target::path).chain([workspace.library.folder()]);
        if setup.layout.follow_links || !folders.filter(|path| path.exists()).all(os::reports_changes_in_order) {
            return Ok(());
        }
        let Some(watches) = self.sources.watches.first_mut() else { return Ok(()) };
        let markers = MarkerFolder::claim(workspace, &workspace.lock_or_cancel(&shared.options.sync.cancel)?);
        if markers.is_some() {
            self.inbox.lock().markers = markers;
            self.is_exhausted |= watches.add(&Target::Only(marker::folder_of(workspace))).is_err();
            // The library may be another than it was.
            pending.everything = true;
        }
        Ok(())
    }

    /// Call it between the last [`collect`](Self::collect) and a pass.
    pub fn prepare_pass(&self) {
        self.sources.watches.iter().for_each(Watches::wait_for_new_folders);
    }

    /// A pass has read all that was collected and is not busy.
    pub fn note_pass(&mut self, workspace: &Workspace) -> Result<()> {
        self.busy.note_pass();
        let setup = workspace.setup()?;
        if self.sources.targets == source_targets(&workspace.root, &setup) && !setup.layout.follow_links {
            self.inbox.lock().note_pass(setup, self.busy.paths().cloned().collect());
        }
        Ok(())
    }

    /// Moves what the system has reported into `pending`. Returns whether a pass should wait for
    /// `quiet` after it.
    pub fn collect(&mut self, shared: &Shared, pending: &mut Pending, quiet: Duration) -> bool {
        let dirty = self.inbox.lock().take(&shared.workspace);
        self.is_exhausted |= dirty.exhausted;
        if dirty.overflowed {
            self.sources.targets.clear();
            self.others.targets.clear();
            pending.everything = true;
        }
        let Ok(setup) = shared.workspace.setup() else {
            self.busy = BusyFiles::default();
            pending.everything = true;
            return true;
        };
        let mut matters = dirty.overflowed;
        for path in dirty.paths {
            matters |= self.note(shared, &setup, &path, pending, quiet);
        }
        pending.paths.extend(self.busy.take_due(Instant::now()));
        matters
    }

    fn note(&mut self, shared: &Shared, setup: &Setup, path: &Path, pending: &mut Pending, quiet: Duration) -> bool {
        let workspace = &shared.workspace;
        let is_target = |group: &Group| group.targets.iter().any(|target| target.path().starts_with(path));
        if path.starts_with(workspace.library.folder())
            || workspace.library.folder().starts_with(path) && path != workspace.root
        {
            // An artifact or the catalog went, or a folder that holds them.
            let is_artifact = path.starts_with(workspace.artifacts.folder());
            let is_vital = is_target(&self.others) || path.parent() == Some(workspace.library.folder());
            if is_vital {
                self.others.targets.clear();
            }
            pending.anything |= is_vital || is_artifact;
            pending.library_is_going |= (is_vital || is_artifact) && !path.exists() && has_lost_files(shared);
            return is_vital || is_artifact;
        }
        if is_target(&self.sources) {
            // A folder that is replaced takes its watch with it.
            self.sources.targets.clear();
            pending.everything = true;
            return true;
        }
        let Some(inside) = below_root(&workspace.root, path) else { return false };
        let is_in_sources = is_in_sources(workspace, setup, &inside);
        if [CONFIG_FILE, IGNORE_FILE, registry::FILE].contains(&inside.as_str())
            || path.ends_with(IGNORE_FILE) && !is_in_sources
        {
            pending.anything = true;
        } else if is_in_sources {
            if !self.busy.note_change(&inside, quiet, Instant::now()) {
                return false;
            }
            pending.paths.extend(setup.layout.deciding_folder(&inside).map(str::to_owned));
            pending.paths.insert(inside);
        } else if self.others.targets.iter().any(|target| path.parent() == Some(target.path()) || path == target.path())
        {
            pending.anything = true;
            self.others.targets.retain(|target| target.path() != path);
        } else {
            return false;
        }
        true
    }
}

impl Drop for Subscriptions {
    fn drop(&mut self) {
        // The listeners share the inbox, and may outlive their watches for a moment.
        self.inbox.lock().stop_answering();
    }
}

/// Whether the library lacks something that we did not remove ourselves.
fn has_lost_files(shared: &Shared) -> bool {
    let workspace = &shared.workspace;
    !workspace.library.signal_file().exists()
        || workspace.peek(|reader| workspace.artifacts.were_touched(reader)).unwrap_or(true)
}

/// Each source directory that exists, and the folders above it, where it may come and go.
fn source_targets(root: &Path, setup: &Setup) -> Vec<Target> {
    let mut targets = BTreeSet::new();
    for source in &setup.layout.roots {
        targets.insert(Target::Tree(root.join(source).components().collect()));
        targets.extend(up_to_root(source).skip(1).map(|folder| Target::Only(root.join(folder).components().collect())));
    }
    Vec::from_iter(targets)
}

fn other_targets(shared: &Shared, setup: &Setup) -> Result<Vec<Target>> {
    let workspace = &shared.workspace;
    let mut targets =
        BTreeSet::from([workspace.library.folder().to_owned(), workspace.artifacts.folder()].map(Target::Removals));
    for (input, _) in workspace.peek(|reader| reader.outside_inputs())? {
        if !setup.layout.roots.iter().any(|root| is_within(&input, root)) {
            let path = workspace.root.join(input);
            targets
                .extend(path.ancestors().skip(1).find(|folder| folder.is_dir()).map(PathBuf::from).map(Target::Only));
        }
    }
    targets.retain(|target| target.path().exists());
    Ok(Vec::from_iter(targets))
}
