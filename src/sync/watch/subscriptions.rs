//! Which folders the system is asked to watch, and what its notifications mean for the next pass.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::busy::BusyFiles;
use super::shared::Shared;
use crate::model::listing::CONFIG_FILE;
use crate::model::listing::{is_within, up_to_root};
use crate::model::{Result, below_root};
use crate::registry;
use crate::tree::IGNORE_FILE;
use crate::tree::watch::{Dirty, Target, Watches};
use crate::workspace::Setup;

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
    dirty: Arc<Mutex<Dirty>>,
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
        let start =
            |targets: &[Target], dirty, signal| Watches::start(targets, setup.layout.follow_links, dirty, signal);
        let sources = source_targets(&workspace.root, &setup);
        let others = other_targets(shared, &setup)?;
        if self.sources.targets != sources {
            self.sources = Group::default();
            let watches = start(&sources, &self.dirty, &shared.changes.sender);
            self.is_exhausted |= watches.is_err();
            self.sources = Group { targets: sources, watches: Vec::from_iter(watches) };
            pending.everything = true;
        }
        if self.others.targets != others {
            self.others.watches.clear();
            let signal = [Target::Only(workspace.library.signal_file())];
            let unread = Arc::default();
            let watches =
                [start(&others, &self.dirty, &shared.changes.sender), start(&signal, &unread, &shared.events.sender)];
            self.is_exhausted |= watches.iter().any(Result::is_err);
            self.others = Group { targets: others, watches: watches.into_iter().flatten().collect() };
            pending.anything = true;
            shared.events.wake();
        }
        Ok(())
    }

    /// Moves what the system has reported into `pending`. Returns whether a pass should wait for
    /// `quiet` after it.
    pub fn collect(&mut self, shared: &Shared, pending: &mut Pending, quiet: Duration) -> bool {
        let dirty = std::mem::take(&mut *self.dirty.lock());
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
        // Where the project root is a source directory, these change all the time and hold no asset.
        let library_home = workspace.engine.library_folder().split('/').next().unwrap_or_default();
        let is_engines_own = is_within(&inside, ".git") || is_within(&inside, library_home);
        let is_in_sources = setup.layout.roots.iter().any(|root| is_within(&inside, root)) && !is_engines_own;
        if [CONFIG_FILE, IGNORE_FILE, registry::FILE].contains(&inside.as_str())
            || path.ends_with(IGNORE_FILE) && !is_in_sources
        {
            pending.anything = true;
        } else if is_in_sources {
            if !self.busy.note_change(&inside, quiet, Instant::now()) {
                return false;
            }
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
