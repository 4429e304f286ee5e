//! Which folders the system is asked to watch, and what its notifications mean for the next pass.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::Watching;
use crate::model::listing::{is_within, up_to_root};
use crate::model::{ProjectKind, Result, below_root};
use crate::project::setup::{CONFIG_FILE, Setup};
use crate::registry;
use crate::tree::IGNORE_FILE;
use crate::tree::watch::{Dirty, Target, Watches};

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
}

impl Subscriptions {
    /// Makes the watches that are missing or outdated. What they may have missed becomes pending.
    pub fn renew(&mut self, watching: &Watching, pending: &mut Pending) -> Result<()> {
        let (db, setup) = (&watching.db, watching.db.setup()?);
        let start = |targets: &[Target], dirty, bell| Watches::start(targets, setup.layout.follow_links, dirty, bell);
        let (sources, others) = (source_targets(db.root(), &setup), other_targets(watching, &setup)?);
        if self.sources.targets != sources {
            self.sources = Group::default();
            let watches = start(&sources, &self.dirty, &watching.changes.sender);
            self.is_exhausted |= watches.is_err();
            self.sources = Group { targets: sources, watches: Vec::from_iter(watches) };
            pending.everything = true;
        }
        if self.others.targets != others {
            self.others.watches.clear();
            let (signal, unread) = ([Target::Only(db.0.library.signal_file())], Arc::default());
            let watches =
                [start(&others, &self.dirty, &watching.changes.sender), start(&signal, &unread, &watching.news.sender)];
            self.is_exhausted |= watches.iter().any(Result::is_err);
            self.others = Group { targets: others, watches: watches.into_iter().flatten().collect() };
            pending.anything = true;
            watching.news.ring();
        }
        Ok(())
    }

    /// Moves what the system has reported into `pending`. Returns whether any of it matters.
    pub fn collect(&mut self, watching: &Watching, pending: &mut Pending) -> bool {
        let dirty = std::mem::take(&mut *self.dirty.lock());
        self.is_exhausted |= dirty.exhausted;
        if dirty.overflowed {
            self.sources.targets.clear();
            self.others.targets.clear();
            pending.everything = true;
        }
        let Ok(setup) = watching.db.setup() else {
            pending.everything = true;
            return true;
        };
        let mut matters = dirty.overflowed;
        for path in dirty.paths {
            matters |= self.note(watching, &setup, &path, pending);
        }
        matters
    }

    fn note(&mut self, watching: &Watching, setup: &Setup, path: &Path, pending: &mut Pending) -> bool {
        let db = &watching.db;
        let is_target = |group: &Group| group.targets.iter().any(|target| target.path().starts_with(path));
        if path.starts_with(db.library()) || db.library().starts_with(path) && path != db.root() {
            // An artifact or the catalog went, or a folder that holds them.
            let is_artifact = path.starts_with(db.imports_folder());
            let is_vital = is_target(&self.others) || path.parent() == Some(db.library());
            if is_vital {
                self.others.targets.clear();
            }
            pending.anything |= is_vital || is_artifact;
            pending.library_is_going |= (is_vital || is_artifact) && !path.exists() && watching.has_lost_files();
            return is_vital || is_artifact;
        }
        if is_target(&self.sources) {
            // A folder that is replaced takes its watch with it.
            self.sources.targets.clear();
            pending.everything = true;
            return true;
        }
        let Some(inside) = below_root(db.root(), path) else { return false };
        let is_engines_own =
            db.kind() == ProjectKind::Godot && [".git", ".godot"].iter().any(|own| is_within(&inside, own));
        let is_in_sources = setup.layout.roots.iter().any(|root| is_within(&inside, root)) && !is_engines_own;
        if [CONFIG_FILE, IGNORE_FILE, registry::FILE].contains(&inside.as_str())
            || path.ends_with(IGNORE_FILE) && !is_in_sources
        {
            pending.anything = true;
        } else if is_in_sources {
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

impl Watching {
    /// Whether the library lacks something that we did not remove ourselves.
    fn has_lost_files(&self) -> bool {
        !self.db.0.library.signal_file().exists()
            || self.db.peek(|reader| self.db.artifacts_were_touched(reader)).unwrap_or(true)
    }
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

fn other_targets(watching: &Watching, setup: &Setup) -> Result<Vec<Target>> {
    let db = &watching.db;
    let mut targets = BTreeSet::from([db.library().to_owned(), db.imports_folder()].map(Target::Removals));
    for (input, _) in db.peek(|reader| reader.outside_inputs())? {
        if !setup.layout.roots.iter().any(|root| is_within(&input, root)) {
            let path = db.root().join(input);
            targets
                .extend(path.ancestors().skip(1).find(|folder| folder.is_dir()).map(PathBuf::from).map(Target::Only));
        }
    }
    targets.retain(|target| target.path().exists());
    Ok(Vec::from_iter(targets))
}
