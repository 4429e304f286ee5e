//! The diff pass: it compares the tree with the catalog, and brings the catalog up to date.
//!
//! Its steps are `list`, `read`, `reconcile::plan`, `save` and `apply`. Start-up, the watcher,
//! queries, dry runs, `check` and git revisions all take this one path. Sidecars are saved before
//! the catalog, so a crash in between loses nothing: the next pass simply finds them.
//!
//! It cooks nothing, writes no registry and knows nothing of edits: see `sync`.

mod apply;
mod context;
mod describe;
mod events;
mod guesses;
mod history;
mod link;
mod list;
mod locator;
mod patterns;
mod postpone;
mod read;
mod request;
mod save;
mod scan;
mod use_problems;

use std::sync::LazyLock;

pub(crate) use request::{Changes, Mode, PassResult, Request, Writes};

use self::context::Pass;
use self::guesses::GuessChanges;
use self::history::ProjectHistory;
use self::read::ReadFiles;
use crate::catalog::{self, Fact};
use crate::model::Result;
use crate::model::guess::Doubt;
use crate::model::record::{Orphan, SidecarText};
use crate::reconcile::{self, Decision, Revisions, Write};
use crate::registry;
use crate::tree::git::Git;
use crate::tree::write;
use crate::workspace::{TreeLock, Workspace};

/// How often a pass starts again because it may have seen half of a move.
const MAX_RESTARTS: usize = 2;

/// Runs one pass. If the catalog turns out to be damaged, it is set aside and built again.
pub(crate) fn run(workspace: &Workspace, lock: &TreeLock, request: &Request) -> Result<PassResult> {
    let attempt = || on_pass_threads(|| run_until_done(workspace, request));
    let mut result = match attempt() {
        Err(error) if catalog::is_damage(&error) => {
            workspace.library.note_if_damaged(&error);
            workspace.library.reopen_if_replaced(lock)?;
            attempt()?
        }
        outcome => outcome?,
    };
    result.report.notes.extend(workspace.library.take_notes());
    Ok(result)
}

enum Outcome {
    Done(Box<PassResult>),
    /// What it saw may be half of a move. Nothing was changed.
    NeedsFullScan,
}

fn run_until_done(workspace: &Workspace, request: &Request) -> Result<PassResult> {
    let catalog = workspace.library.catalog();
    let files = workspace.files();
    let setup = workspace.reload_setup()?;
    let git = if workspace.engine.writes_sidecars() { Git::find(&workspace.root) } else { None };
    let (last_setup, asset_count) =
        catalog.peek(|reader| Ok((reader.fact(Fact::Configuration)?, reader.fact(Fact::AssetCount)?)))?;
    let mut pass = Pass {
        workspace,
        catalog: &catalog,
        files: &*files,
        setup: &setup,
        request,
        git: git.as_ref(),
        is_reconfigured: last_setup != Some(setup.fingerprint),
        is_indexed: last_setup.is_some(),
        is_empty: asset_count.unwrap_or(0) == 0,
    };
    let whole_tree = Request { scope: None, ..request.clone() };
    if pass.is_reconfigured {
        pass.request = &whole_tree;
    }
    let mut restarts = 0;
    loop {
        match run_steps(&pass, restarts < MAX_RESTARTS)? {
            Outcome::Done(result) => return Ok(*result),
            Outcome::NeedsFullScan => {
                pass.request = &whole_tree;
                restarts += 1;
            }
        }
    }
}

fn run_steps(pass: &Pass, may_restart: bool) -> Result<Outcome> {
    let git_before = pass.git.map(Git::activity);
    let (folders, changed_paths) = list::list(pass)?;
    let mut read = read::read(pass, changed_paths)?;
    let Some(Decided { mut decisions, doubts, leftovers }) = decide(pass, &mut read, may_restart)? else {
        return Ok(Outcome::NeedsFullScan);
    };

    let mut result = PassResult::default();
    let has_writes = !leftovers.is_empty() || decisions.iter().any(|decision| decision.write.is_some());
    if pass.request.mode != Mode::Refresh && (has_writes || may_change_registry(pass, &read)) {
        if has_writes && pass.request.defers_writes {
            return Ok(Outcome::Done(Box::new(PassResult { writes: Writes::Deferred, ..result })));
        }
        // If git did anything since the listing began, the listing may be of half a checkout.
        if git_before.is_some_and(|before| before.is_busy() || pass.git.map(Git::activity) != Some(before)) {
            result.writes = Writes::WaitingForGit;
        } else {
            save::save(pass, &mut read, &mut decisions, &mut result.report)?;
            save::remove_leftovers(pass, &mut read, &leftovers);
        }
    }
    if pass.request.mode == Mode::Sync && pass.workspace.engine.writes_sidecars() {
        for path in &folders.temporaries {
            write::remove_if_abandoned(&pass.workspace.on_disk(path));
        }
    }
    result.report.files_visited = folders.files_visited;
    result.report.dirs_visited = folders.folders_visited;
    let guesses = GuessChanges::new(pass, &read, &decisions, &doubts)?;
    apply::apply(pass, folders, read, decisions, &guesses, &mut result)?;
    Ok(Outcome::Done(Box::new(result)))
}

struct Decided {
    /// One for each live file.
    decisions: Vec<Decision>,
    /// Each with the index of its file.
    doubts: Vec<(usize, Doubt)>,
    /// The orphans to remove.
    leftovers: Vec<(Orphan, SidecarText)>,
}

/// Step three. Gives `None` if it may restart, and what it saw may be half of a move.
fn decide(pass: &Pass, read: &mut ReadFiles, may_restart: bool) -> Result<Option<Decided>> {
    pass.catalog.read(|reader| {
        let history = ProjectHistory::new(pass, reader, read)?;
        let mut revisions = Revisions::default();
        if history.has_guesses() {
            revisions = reconcile::revise(&read.live, &read.gone, &history)?;
        }
        let withdrawn = revisions.assume(&mut read.live);

        let history = ProjectHistory::new(pass, reader, read)?;
        let mut decisions = reconcile::plan(&read.live, &read.gone, &history, pass.identity_rules())?;
        revisions.complete(withdrawn, &read.live, &mut decisions, &history)?;
        if may_restart && may_be_half_a_move(pass, &decisions, &history)? {
            return Ok(None);
        }
        let doubts = revisions.doubts(&read.live, &read.gone, &decisions, &history)?;
        Ok(Some(Decided { decisions, doubts, leftovers: history.leftovers }))
    })
}

/// A file that moves while we look, or outside our scope, seems to be a copy of itself. Giving it
/// a new GUID would lose the old one, so the original must be seen to be there.
fn may_be_half_a_move(pass: &Pass, decisions: &[Decision], history: &ProjectHistory) -> Result<bool> {
    if pass.request.scope.is_some() && decisions.iter().any(|decision| decision.is_revised) {
        return Ok(true);
    }
    for copy in decisions.iter().filter(|decision| decision.write == Some(Write::Rewrite)) {
        if pass.request.scope.is_some() {
            return Ok(true);
        }
        if let Some(guid) = copy.claimed
            && let Some(original) = history.unread_holder(guid)?
            && pass.files.stat(original.as_str()).is_err()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn may_change_registry(pass: &Pass, read: &ReadFiles) -> bool {
    let has_changes = !read.live.is_empty() || !read.gone.is_empty();
    has_changes && pass.files.stat(registry::FILE).is_ok()
}

/// Runs `work` on threads that only passes use. On the caller's own rayon pool, a thread that holds
/// the tree lock could pick up a job of the caller's that waits for that lock.
fn on_pass_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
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
