//! Changes to the tree that a person asks for: labels, settings, moves, copies, removals, repairs.
//!
//! Each edit holds the tree lock, looks at the tree, plans in full, and only then writes. It never
//! touches the catalog itself: an ordinary diff pass records the result, events included.

mod copying;
mod destination;
mod draft;
mod fix;
mod journal;
mod moving;
mod outcome;
mod relink;
mod removing;
mod request;
mod select;
mod settings;
mod sidecars;
mod spelling;

use std::path::PathBuf;
use std::sync::Arc;

pub use fix::FixOptions;
pub use outcome::{Edited, Step, StepKind};
pub use request::SidecarEdit;

use super::AssetDb;
use super::library::TreeLock;
use super::pass::{Mode, Passed, Request};
use super::setup::Setup;
use crate::catalog::Reader;
use crate::model::record::Identity;
use crate::model::{Error, Guid, ProjectKind, Result};
use crate::tree::Files;

/// How an edit is carried out.
#[derive(Clone, Debug, Default)]
pub struct EditOptions {
    dry_run: bool,
    force: bool,
}

impl EditOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists the steps without taking them.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// Removes assets even while others use them. Nothing makes an edit overwrite a file.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }
}

/// One edit, from its look at the tree to the pass that records it.
struct Editing<'a> {
    db: &'a AssetDb,
    lock: TreeLock<'a>,
    setup: Arc<Setup>,
    files: Arc<dyn Files>,
    is_dry_run: bool,
}

impl AssetDb {
    /// Brings the catalog up to date, for `scope` or else for everything, and keeps it so.
    fn begin_edit(&self, is_dry_run: bool, scope: Option<Vec<String>>) -> Result<Editing<'_>> {
        self.require_writable(is_dry_run)?;
        let lock = self.lock_tree()?;
        // An earlier move that cannot be finished is reported by syncs, and stops only moves.
        let may_narrow = !is_dry_run && matches!(self.finish_interrupted_move(&lock), Ok(false));
        match scope.filter(|_| may_narrow) {
            Some(scope) => self.pass_over(&lock, scope, Mode::Question)?,
            None => self.pass(&lock, &Request::new(Mode::Question))?,
        };
        Ok(Editing { db: self, lock, setup: self.setup()?, files: self.files(), is_dry_run })
    }

    /// A pass over `paths` alone, unless it meets a file without a GUID. That may be one half of a
    /// move, so then it gives way to a pass in `mode` over the whole tree.
    pub(super) fn pass_over(
        &self,
        lock: &TreeLock,
        paths: impl IntoIterator<Item = impl ToString>,
        mode: Mode,
    ) -> Result<Passed> {
        let passed = self.pass(lock, &Request { defers_writes: true, ..Request::scoped(Mode::Sync, paths) })?;
        if passed.was_deferred { self.pass(lock, &Request::new(mode)) } else { Ok(passed) }
    }

    pub(super) fn require_writable(&self, is_dry_run: bool) -> Result<()> {
        let refusal = match self.kind() {
            ProjectKind::Unity => "this is a Unity project, which assetdb only reads; make the change in Unity",
            ProjectKind::Godot => "this is a Godot project, which assetdb only reads; make the change in Godot",
            _ if !self.files().is_working_tree() => "a git revision cannot be changed; open the working tree",
            _ if is_dry_run => return Ok(()),
            _ => return self.check_on_disk(),
        };
        Err(Error::Refused(refusal.to_owned()))
    }
}

impl Editing<'_> {
    /// Makes a plan. Only once that is not refused are waiting GUIDs saved, as a sync saves them.
    fn plan<T>(&self, plan: impl Fn(&Reader) -> Result<T>) -> Result<T> {
        let (first, waiting) = self.db.read(|reader| Ok((plan(reader)?, reader.unsettled(Identity::Unsaved)?)))?;
        if self.is_dry_run || waiting.is_empty() {
            return Ok(first);
        }
        self.db.pass(&self.lock, &Request::new(Mode::Sync))?;
        self.db.read(plan)
    }

    /// Has the catalog take in the steps, and lists the assets with `guids` as they are then.
    fn finish(&self, mut edited: Edited, guids: impl IntoIterator<Item = Guid>) -> Result<Edited> {
        if !self.is_dry_run && !edited.steps.is_empty() {
            let passed = self.db.pass_over(&self.lock, edited.touched(), Mode::Sync)?;
            edited.problems.extend(passed.report.problems);
        }
        edited.assets = self.db.read(|reader| {
            guids.into_iter().filter_map(|guid| reader.asset_with(guid).transpose()).collect::<Result<_>>()
        })?;
        edited.assets.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        edited.problems.sort_unstable();
        Ok(edited)
    }

    fn on_disk(&self, path: impl AsRef<str>) -> PathBuf {
        self.db.root().join(path.as_ref())
    }

    /// Whether anything has this name, be it only a broken link.
    fn exists(&self, path: impl AsRef<str>) -> bool {
        self.on_disk(path).symlink_metadata().is_ok()
    }
}

fn refused<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Refused(message.into()))
}
