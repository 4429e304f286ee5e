//! What the system has reported and no pass has applied yet. Markers are answered from it, on the
//! thread that hears them, so the answer does not wait for a pass.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crate::model::below_root;
use crate::model::listing::is_within;
use crate::sync::marker::{Answer, MarkerFolder};
use crate::tree::watch::{Dirty, Notification};
use crate::workspace::{Setup, Workspace};

/// With more paths than this, a walk costs little more than looking at each.
const MAX_PATHS: usize = 4096;

#[derive(Default)]
pub(super) struct Inbox {
    dirty: Dirty,
    /// A folder of sources could not be watched.
    pub has_gaps: bool,
    pub markers: Option<MarkerFolder>,
    /// `None` while the catalog may lack a change that was never reported.
    taken: Option<Taken>,
}

/// What has been taken from [`Inbox::dirty`] since the last pass, and what that pass held back.
#[derive(Clone)]
struct Taken {
    setup: Arc<Setup>,
    paths: BTreeSet<String>,
}

impl Taken {
    /// Adds what `dirty` says of the sources; `None` if that is more than a list of paths can say.
    fn with(mut self, workspace: &Workspace, dirty: &Dirty) -> Option<Self> {
        if dirty.overflowed || dirty.exhausted {
            return None;
        }
        for path in dirty.paths.iter().filter(|path| !path.starts_with(workspace.library.folder())) {
            let Some(inside) = below_root(&workspace.root, path) else { continue };
            // A folder that is replaced takes its watch with it.
            if self.setup.layout.roots.iter().any(|root| is_within(root, &inside)) {
                return None;
            }
            if is_in_sources(workspace, &self.setup, &inside) {
                self.paths.extend(self.setup.layout.deciding_folder(&inside).map(str::to_owned));
                self.paths.insert(inside);
            }
        }
        (self.paths.len() <= MAX_PATHS).then_some(self)
    }
}

impl Inbox {
    pub fn note(&mut self, notification: Notification) {
        self.dirty.note(notification);
    }

    /// What has been reported since the last call. Markers go on hearing of it until [`note_pass`](Self::note_pass).
    pub fn take(&mut self, workspace: &Workspace) -> Dirty {
        let dirty = std::mem::take(&mut self.dirty);
        self.taken = self.taken.take().and_then(|taken| taken.with(workspace, &dirty));
        dirty
    }

    /// A pass has applied all that was taken, except `held_back`, and the watches cover the sources of `setup`.
    pub fn note_pass(&mut self, setup: Arc<Setup>, held_back: BTreeSet<String>) {
        self.taken = Some(Taken { setup, paths: held_back });
    }

    /// Answers no marker until the folder is claimed again, and vouches for nothing until the pass after that.
    pub fn stop_answering(&mut self) {
        self.markers = None;
        self.taken = None;
    }

    pub fn answer(&self, workspace: &Workspace, marker: &Path) {
        let Some(markers) = &self.markers else { return };
        markers.answer(marker, || match self.taken.clone().and_then(|taken| taken.with(workspace, &self.dirty)) {
            Some(all) if !self.has_gaps => {
                Answer::Changed { setup: all.setup.fingerprint, paths: Vec::from_iter(all.paths) }
            }
            _ => Answer::Unknown,
        });
    }
}

/// Whether a path from the project root may be an asset's.
pub(super) fn is_in_sources(workspace: &Workspace, setup: &Setup, path: &str) -> bool {
    // Where the project root is a source directory, these change all the time and hold no asset.
    let library_home = workspace.engine.library_folder().split('/').next().unwrap_or_default();
    let is_engines_own =
        is_within(path, ".git") || is_within(path, library_home) && setup.layout.rules.is_hidden(library_home, true);
    setup.layout.roots.iter().any(|root| is_within(path, root)) && !is_engines_own
}
