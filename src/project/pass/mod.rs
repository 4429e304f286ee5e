//! The diff pass: `list` → `read` → `plan` → `save` sidecars → `apply` in one transaction.
//!
//! Start-up, the watcher, questions, dry runs, `check` and git revisions all take this one path.
//! Sidecars are saved before the catalog, so a crash in between loses nothing: the next pass
//! simply finds them.

mod apply;
mod describe;
mod events;
mod history;
mod link;
mod list;
mod read;
mod save;
mod scan;

use std::sync::LazyLock;

pub(crate) use events::dependents;
pub(crate) use read::MAX_SIDECAR;
pub(crate) use scan::decode_scan;

use super::library::TreeLock;
use super::setup::Setup;
use super::{AssetDb, Cancel};
use crate::catalog::{self, Catalog, Fact, Stale};
use crate::model::{AssetPath, Error, ProjectKind, Report, Result};
use crate::reconcile::{self, Decision, Rules, Write};
use crate::tree::Files;
use crate::tree::git::Git;

/// What a pass may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Sidecars and the library.
    Sync,
    /// The library alone. New GUIDs wait in the catalog for the next sync to save them.
    Question,
    /// Nothing: it reports what `Sync` would do.
    DryRun,
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub mode: Mode,
    /// The files and folders to look at; `None` for everything.
    pub scope: Option<Vec<String>>,
    /// Read every source and artifact, whatever its stamp says.
    pub rehash: bool,
    /// Read these sources, whatever their stamps say.
    pub reread: Vec<AssetPath>,
    /// The variants, besides the default, whose imports should be keyed.
    pub variants: Vec<String>,
    /// Change nothing if a sidecar would have to be written, since it may be about to arrive.
    pub defers_writes: bool,
    pub lists_changes: bool,
    pub cancel: Cancel,
}

impl Request {
    /// A pass over the whole tree.
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            scope: None,
            rehash: false,
            reread: Vec::new(),
            variants: Vec::new(),
            defers_writes: false,
            lists_changes: mode == Mode::DryRun,
            cancel: Cancel::default(),
        }
    }

    /// A pass over these files and folders alone.
    pub fn scoped(mode: Mode, paths: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { scope: Some(paths.into_iter().map(|path| path.to_string()).collect()), ..Self::new(mode) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Passed {
    /// Its `problems` are filled only by a dry run.
    pub report: Report,
    /// The first imports that it made stale.
    pub newly_stale: Vec<Stale>,
    /// See [`Request::defers_writes`].
    pub was_deferred: bool,
    /// Sidecars or the registry are left unwritten because git was at work.
    pub waits_for_git: bool,
}

/// What every step of one pass works with.
struct Pass<'a> {
    db: &'a AssetDb,
    catalog: &'a Catalog,
    files: &'a dyn Files,
    setup: &'a Setup,
    request: &'a Request,
    git: Option<&'a Git>,
    /// Whether the configuration or the handlers are not those of the last pass.
    is_reconfigured: bool,
    is_indexed: bool,
    /// Whether the catalog has no asset, so that no row need be looked for.
    is_empty: bool,
}

impl AssetDb {
    pub(crate) fn pass(&self, lock: &TreeLock, request: &Request) -> Result<Passed> {
        let mut recovery = Ok(false);
        if request.mode == Mode::Sync {
            self.check_on_disk()?;
            recovery = self.finish_interrupted_move(lock);
        }
        let widened = matches!(recovery, Ok(true)).then(|| Request { scope: None, ..request.clone() });
        let request = widened.as_ref().unwrap_or(request);
        let mut passed = match apart(|| self.pass_until_sure(lock, request)) {
            Err(error) if catalog::is_damage(&error) => {
                self.0.library.note(&error);
                self.0.library.reopen_if_replaced(lock)?;
                apart(|| self.pass_until_sure(lock, request))
            }
            outcome => outcome,
        }?;
        passed.report.notes.extend(self.0.library.take_notes());
        passed.report.notes.extend(recovery.err().map(|error| error.to_string()));
        if request.mode == Mode::Sync
            && self.kind() == ProjectKind::Native
            && !passed.was_deferred
            && !passed.waits_for_git
        {
            passed.report.problems.extend(self.keep_registry_current(lock)?);
        }
        Ok(passed)
    }

    /// Runs the pass again over the whole tree when what it saw may be half of a move.
    fn pass_until_sure(&self, _lock: &TreeLock, request: &Request) -> Result<Passed> {
        let (catalog, files, setup) = (self.0.library.catalog(), self.files(), self.reload_setup()?);
        let git = Git::find(self.root()).filter(|_| self.kind() == ProjectKind::Native);
        let (stored, count) =
            catalog.peek(|reader| Ok((reader.fact(Fact::Configuration)?, reader.fact(Fact::AssetCount)?)))?;
        let mut pass = Pass {
            db: self,
            catalog: &catalog,
            files: &*files,
            setup: &setup,
            request,
            git: git.as_ref(),
            is_reconfigured: stored != Some(setup.fingerprint),
            is_indexed: stored.is_some(),
            is_empty: count.unwrap_or(0) == 0,
        };
        let whole = Request { scope: None, ..request.clone() };
        if pass.is_reconfigured {
            pass.request = &whole;
        }
        let mut doubts_left = 2;
        loop {
            match pass.run(doubts_left > 0)? {
                Some(passed) => return Ok(passed),
                None => (pass.request, doubts_left) = (&whole, doubts_left - 1),
            }
        }
    }
}

/// Runs `work` on threads that only passes use. On the caller's own rayon pool, a thread that holds
/// the tree lock could pick up a job of the caller's that waits for that lock.
fn apart<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<rayon::ThreadPool>> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().thread_name(|_| "assetdb-pass".to_owned()).build().ok());
    match &*POOL {
        None => work(),
        // A rayon thread that waits for another pool goes on taking jobs from its own.
        Some(pool) if rayon::current_thread_index().is_some() => std::thread::scope(|scope| {
            scope.spawn(|| pool.install(work)).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        }),
        Some(pool) => pool.install(work),
    }
}

impl Pass<'_> {
    /// `None` if it had doubts, and changed nothing.
    fn run(&self, may_doubt: bool) -> Result<Option<Passed>> {
        let git_before = self.git.map(Git::activity);
        let mut listed = self.list()?;
        let mut read = self.read(std::mem::take(&mut listed.units))?;
        let decisions = self.catalog.read(|reader| {
            let history = history::Past::new(self, reader, &read)?;
            let decisions = reconcile::plan(&read.seen, &read.gone, &history, self.rules())?;
            Ok((!may_doubt || self.is_sure_of(&decisions, &history)?).then_some(decisions))
        })?;
        let Some(mut decisions) = decisions else { return Ok(None) };

        let mut passed = Passed::default();
        let has_writes = decisions.iter().any(|decision| decision.write.is_some());
        let may_change_registry =
            || !(read.seen.is_empty() && read.gone.is_empty()) && self.files.stat(crate::registry::FILE).is_ok();
        if self.request.mode != Mode::Question && (has_writes || may_change_registry()) {
            if has_writes && self.request.defers_writes {
                return Ok(Some(Passed { was_deferred: true, ..passed }));
            }
            // If git did anything since the listing began, the listing may be of half a checkout.
            passed.waits_for_git =
                git_before.is_some_and(|before| before.is_busy() || self.git.map(Git::activity) != Some(before));
            if !passed.waits_for_git {
                self.save(&mut read, &mut decisions, &mut passed.report)?;
            }
        }
        if self.request.mode == Mode::Sync && self.db.kind() == ProjectKind::Native {
            listed
                .stale_temporaries
                .iter()
                .for_each(|path| drop(crate::tree::write::remove(&self.db.root().join(path))));
        }
        (passed.report.files_visited, passed.report.dirs_visited) = (listed.files, listed.folders);
        self.apply(listed, read, decisions, &mut passed)?;
        Ok(Some(passed))
    }

    fn rules(&self) -> Rules {
        let config = &self.setup.config;
        Rules {
            kind: self.db.kind(),
            mint: config.mint,
            namespace: config.namespace,
            new_format: config.sidecar_format,
            settles_duplicates: self.db.kind() == ProjectKind::Native && self.db.0.library.is_on_disk(),
        }
    }

    /// A file that moves while we look, or outside our scope, seems to be a copy of itself. Giving
    /// it a new GUID would lose the old one, so the original must be seen to be there.
    fn is_sure_of(&self, decisions: &[Decision], history: &history::Past) -> Result<bool> {
        for decision in decisions.iter().filter(|decision| decision.write == Some(Write::Rewrite)) {
            let original = decision.claimed.map(|guid| history.untouched_holder(guid)).transpose()?.flatten();
            if self.request.scope.is_some() || original.is_some_and(|path| self.files.stat(path.as_str()).is_err()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn check_cancelled(&self) -> Result<()> {
        if self.request.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
