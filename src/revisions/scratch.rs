//! A scratch catalog that follows the project from one revision to another.

use std::cell::Cell;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::pairing::{Range, Touched};
use super::seed;
use crate::model::{AssetPath, Error, Fingerprint, Guid, Result};
use crate::pass::{Changes, Mode, PassResult, Request};
use crate::sync::passes;
use crate::tree::differences::{self, Differences};
use crate::tree::{Differing, Disk, Files, Overlay, Revision};
use crate::workspace::Workspace;
use crate::{catalog, registry, snapshot};

/// Set, it has a comparison read both sides in full, and trust neither the catalog nor the working tree.
const READ_IN_FULL: &str = "ASSETDB_FULL_REVISIONS";

/// The project as it is at `revision`, with nothing checked out.
pub(crate) fn at_revision(workspace: &Workspace, revision: &str) -> Result<Workspace> {
    let scratch = workspace.scratch()?;
    move_to(&scratch, Arc::new(Revision::open(&workspace.root, revision)?), &Request::new(Mode::Refresh))?;
    Ok(scratch)
}

fn move_to(scratch: &Workspace, files: Arc<dyn Files>, request: &Request) -> Result<PassResult> {
    let lock = scratch.lock()?;
    scratch.set_files(&lock, files);
    passes::run(scratch, &lock, request)
}

/// The two sides of a range.
pub(super) struct Comparison {
    /// A first index of the base, until [`advance`](Self::advance).
    pub scratch: Workspace,
    pub touched: Touched,
    head: Arc<dyn Files>,
    /// All that may differ between the two; `None` for everything.
    differing: Option<Arc<Differing>>,
    /// A file that was read from the working tree has come or gone, as when an ignore file changes.
    has_change_from_disk: Cell<bool>,
}

/// Runs `query` on a comparison, which starts from the project's catalog if there is a usable one.
pub(super) fn compare<T>(workspace: &Workspace, range: &Range, query: impl Fn(&Comparison) -> Result<T>) -> Result<T> {
    for revision in [&range.base].into_iter().chain(&range.head) {
        Revision::require(&workspace.root, revision)?;
    }
    if std::env::var_os(READ_IN_FULL).is_some() {
        return query(&Comparison::in_full(workspace, range)?);
    }
    let scratch = workspace.scratch()?;
    let (differences, is_copy) = std::thread::scope(|scope| {
        let copying = scope.spawn(|| scratch.library.start_from_copy());
        let differences = Differences::find(&workspace.root, &range.base);
        (differences, copying.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let differences = match differences {
        // Two revisions need no index, and no working tree that git can read.
        Err(_) if range.head.is_some() => return query(&Comparison::in_full(workspace, range)?),
        differences => differences?,
    };
    let attempt = |scratch, is_copy| -> Result<T> {
        let comparison = Comparison::over_working_tree(scratch, is_copy, range, &differences)?;
        let answer = query(&comparison)?;
        // Its size would count, and a checkout may have other line ends than either revision.
        if range.head.is_some() && comparison.has_change_from_disk.get() {
            drop(comparison);
            return query(&Comparison::in_full(workspace, range)?);
        }
        Ok(answer)
    };
    match attempt(scratch, is_copy) {
        Err(error) if is_copy && (catalog::is_damage(&error) || matches!(error, Error::Catalog(_))) => {
            attempt(workspace.scratch()?, false)
        }
        outcome => outcome,
    }
}

fn registered(root: &Path, revision: &str) -> Result<HashSet<(AssetPath, Guid, Fingerprint)>> {
    let files = Revision::open_part(root, revision, [registry::FILE])?;
    Ok(snapshot::registry::entries(&files).into_iter().map(|entry| (entry.path, entry.guid, entry.content)).collect())
}

impl Comparison {
    /// Reads from git only what the working tree has otherwise.
    fn over_working_tree(scratch: Workspace, is_copy: bool, range: &Range, differences: &Differences) -> Result<Self> {
        let root = &scratch.root;
        let mut paths: Vec<_> = differences.changed.iter().chain(&differences.not_compared).cloned().collect();
        if let Some(head) = &range.head {
            let changed = differences::between(root, &range.base, head)?;
            if changed.contains(registry::FILE) {
                // A new entry must be held against git's bytes: a checkout may have other line ends.
                let (old, new) = (registered(root, &range.base)?, registered(root, head)?);
                paths.extend(old.symmetric_difference(&new).map(|(path, ..)| path.to_string()));
            }
            paths.extend(changed);
        }
        let differing = Arc::new(Differing::new(paths));
        let overlay = |revision: &str| -> Result<Arc<dyn Files>> {
            Ok(Arc::new(Overlay::open(root, revision, Arc::clone(&differing))?))
        };
        let (head, touched): (Arc<dyn Files>, _) = match &range.head {
            Some(head) => (overlay(head)?, Touched::Unknown),
            None => (Arc::new(Disk { root: root.clone() }), Touched::Only(differences.changed.clone())),
        };
        move_to(&scratch, overlay(&range.base)?, &Request::new(Mode::Refresh))?;
        if is_copy {
            seed::forget_history(&scratch)?;
        }
        Ok(Self { scratch, touched, head, differing: Some(differing), has_change_from_disk: Cell::new(false) })
    }

    fn in_full(workspace: &Workspace, range: &Range) -> Result<Self> {
        let root = &workspace.root;
        let (head, touched): (Arc<dyn Files>, _) = match &range.head {
            Some(head) => (Arc::new(Revision::open(root, head)?), Touched::Unknown),
            None => {
                (Arc::new(Disk { root: root.clone() }), Touched::Only(Differences::find(root, &range.base)?.changed))
            }
        };
        let scratch = at_revision(workspace, &range.base)?;
        Ok(Self { scratch, touched, head, differing: None, has_change_from_disk: Cell::new(false) })
    }

    /// Moves the catalog on to the head, in one incremental pass. What vanished leaves tombstones.
    pub fn advance(&self) -> Result<Changes> {
        let (scratch, head) = (&self.scratch, Arc::clone(&self.head));
        if let Some(differing) = &self.differing {
            let request =
                Request { scope: Some(differing.scope()), lists_changes: true, ..Request::new(Mode::Refresh) };
            let changes = move_to(scratch, head, &request)?.changes;
            let old: HashSet<_> = changes.before.iter().map(|asset| asset.path.as_str()).collect();
            let new: HashSet<_> = changes.after.iter().map(|asset| asset.path.as_str()).collect();
            self.has_change_from_disk.set(old.symmetric_difference(&new).any(|path| !differing.includes(path)));
            return Ok(changes);
        }
        let (before, former_edges) = scratch.read(|reader| Ok((reader.versions()?, reader.edges(None)?)))?;
        move_to(scratch, head, &Request::new(Mode::Refresh))?;
        Ok(Changes { before, after: scratch.read(|reader| reader.versions())?, former_edges })
    }
}
