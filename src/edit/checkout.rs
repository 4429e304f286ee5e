//! What a plan needs of version control, where files are read-only until they are checked out.
//!
//! It is worked out from the finished plan, so no planner knows of it.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::journal::{Journal, Rename};
use super::outcome::Edited;
use super::plan::{Action, FileChange, Plan};
use super::planner::Planner;
use crate::config::vcs::VcsAction;
use crate::model::listing::ancestors;
use crate::model::{AssetPath, Error, Problem, ProblemCode, Result};
use crate::registry;
use crate::snapshot::{self, Snapshot};
use crate::tree::write;
use crate::workspace::Workspace;
use crate::workspace::vcs::Vcs;

pub(crate) struct Checkout<'a> {
    workspace: &'a Workspace,
    pub(super) vcs: Vcs<'a>,
    files: Affected,
}

/// The files that a plan changes, each where it is beforehand.
#[derive(Default)]
struct Affected {
    written: BTreeSet<AssetPath>,
    moved: BTreeSet<AssetPath>,
    removed: BTreeSet<AssetPath>,
    added: BTreeSet<AssetPath>,
}

impl<'a> Checkout<'a> {
    /// Refuses a plan that needs a read-only file, or a command that is not allowed. It changes no file.
    /// Where there is a `move` command, the plan then moves folders file by file.
    pub fn prepare(workspace: &'a Workspace, plan: &mut Plan) -> Result<Self> {
        let vcs = Vcs::of(workspace)?;
        let files = snapshot::read(workspace, |snapshot| affected_by(snapshot, plan, vcs.has(VcsAction::Move)))?;
        Self { workspace, vcs, files }.checked()
    }

    /// As [`prepare`](Self::prepare), for writing one file, which may be new.
    pub fn of_file(workspace: &'a Workspace, path: AssetPath) -> Result<Self> {
        let mut files = Affected::default();
        if workspace.on_disk(&path).exists() {
            files.written.insert(path);
        } else {
            files.added.insert(path);
        }
        Self { workspace, vcs: Vcs::of(workspace)?, files }.checked()
    }

    fn checked(self) -> Result<Self> {
        let needed = [
            (VcsAction::Edit, !self.to_check_out().is_empty()),
            (VcsAction::Add, !self.files.added.is_empty()),
            (VcsAction::Move, !self.files.moved.is_empty()),
            (VcsAction::Delete, !self.files.removed.is_empty()),
        ];
        for (action, _) in needed.into_iter().filter(|(_, is_needed)| *is_needed) {
            self.vcs.require_allowed(action)?;
        }
        if !self.vcs.has(VcsAction::Edit) {
            self.require_writable("Or name a command that does, as `edit` under [vcs] in Assets.toml.")?;
        }
        Ok(self)
    }

    /// Perforce moves only a file that is checked out, and deletes only one that is not.
    fn to_check_out(&self) -> BTreeSet<&AssetPath> {
        let mut files: BTreeSet<_> = self.files.written.iter().chain(&self.files.moved).collect();
        if !self.vcs.has(VcsAction::Delete) {
            files.extend(&self.files.removed);
        }
        files
    }

    fn require_writable(&self, remedy: &str) -> Result<()> {
        let mut read_only = self.to_check_out();
        read_only.retain(|&path| {
            let file = self.workspace.on_disk(path);
            if self.files.written.contains(path) {
                return file.metadata().is_ok_and(|found| found.permissions().readonly());
            }
            let is_left_to_command = self.files.moved.contains(path) && self.vcs.has(VcsAction::Move);
            // A link is moved or removed by itself, whatever it leads to.
            !is_left_to_command && file.symlink_metadata().is_ok_and(|found| found.permissions().readonly())
        });
        if read_only.is_empty() {
            return Ok(());
        }
        let list: String = read_only.iter().map(|path| format!("\n{path}")).collect();
        Err(Error::refused(format!(
            "these files are read-only, so nothing is changed{list}\nCheck them out, or make them writable. {remedy}"
        )))
    }

    /// Runs the `edit` command on each file that needs it.
    pub fn check_out(&self) -> Result<()> {
        if !self.vcs.has(VcsAction::Edit) {
            return Ok(());
        }
        for (done, path) in self.to_check_out().into_iter().enumerate() {
            self.vcs.run(VcsAction::Edit, &[path]).map_err(|error| {
                let others = if done == 0 { "" } else { " The files before it stay checked out." };
                Error::refused(format!(
                    "{path} cannot be checked out, so nothing is changed: {error}\nFix that, then run the command again.{others}"
                ))
            })?;
        }
        self.require_writable("The `edit` command of [vcs] ran, and did not.")
    }

    /// Runs the `add` command on each new file, now that it can see what kind of file that is.
    pub fn add_new_files(&self, edited: &mut Edited) {
        for path in self.files.added.iter().filter(|path| self.workspace.on_disk(path).exists()) {
            if let Err(error) = self.vcs.run(VcsAction::Add, &[path]) {
                let message = format!("it is written, but not added to version control: {error}\nAdd it by hand.");
                edited.problems.push(Problem::new(ProblemCode::Unreadable, path, message));
            }
        }
    }
}

fn affected_by(snapshot: &Snapshot, plan: &mut Plan, moves_each_file: bool) -> Result<Affected> {
    let planner = &Planner::new(snapshot)?;
    let mut files = Affected::default();
    match &mut plan.action {
        Action::Move(journal) => files.note_journal(planner, journal, moves_each_file)?,
        Action::Add(additions) => files.added.extend(additions.files.iter().map(|(path, _)| path.clone())),
        Action::Remove(removal) => files.removed.extend(removal.files.iter().cloned()),
        Action::Merge(journal, removal) => {
            files.note_journal(planner, journal, moves_each_file)?;
            files.removed.extend(removal.files.iter().cloned());
        }
        Action::Each(changes) => {
            for (step, change) in plan.edited.steps.iter().zip(changes.iter()) {
                files.note_change(planner, &step.path, change);
            }
        }
        Action::Refuse(..) => return Ok(files),
    }
    // The registry lists each source's path and content, and the closing pass keeps it current.
    let is_source = |path: &AssetPath| planner.setup.layout.owner_of(path.as_str()).is_none();
    let changes_sources =
        [&files.written, &files.moved, &files.removed, &files.added].into_iter().flatten().any(is_source);
    if changes_sources && planner.exists(registry::FILE) {
        files.written.insert(AssetPath::trusted(registry::FILE));
    }
    Ok(files)
}

impl Affected {
    fn note_journal(&mut self, planner: &Planner, journal: &mut Journal, moves_each_file: bool) -> Result<()> {
        self.added.extend(journal.folder_sidecars.iter().map(|(_, sidecar, _)| sidecar.clone()));
        let origins: HashMap<_, _> =
            journal.renames.iter().flat_map(Rename::pairs).map(|(from, to)| (to.as_str(), from)).collect();
        for patch in &journal.patches {
            let path = patch.path.as_str();
            let moved = ancestors(path).find_map(|to| Some(format!("{}{}", origins.get(to)?, &path[to.len()..])));
            self.written.insert(moved.map_or_else(|| patch.path.clone(), AssetPath::trusted));
        }

        let by_file = file_by_file(planner, &journal.renames)?;
        self.moved.extend(by_file.renames.iter().flat_map(Rename::pairs).map(|(from, _)| from.clone()));
        if moves_each_file {
            let is_respelling = |rename: &&Rename| {
                let from = planner.on_disk(&rename.from);
                from.is_dir() && write::is_respelling(&from, &planner.on_disk(&rename.to))
            };
            if let Some(Rename { from, .. }) = journal.renames.iter().find(is_respelling) {
                return Err(Error::refused(format!(
                    "moving each file would leave the case of {from} as it is; move it by way of another name"
                )));
            }
            journal.renames = by_file.renames;
            journal.folders.extend(by_file.folders);
            journal.emptied = by_file.emptied;
        }
        Ok(())
    }

    /// `path` is that of the change's step.
    fn note_change(&mut self, planner: &Planner, path: &AssetPath, change: &FileChange) {
        let written = match change {
            FileChange::Write(draft) | FileChange::Replace(draft) => &draft.path,
            FileChange::Patch(patch) => &patch.path,
            FileChange::LeaveToPass => path,
            FileChange::Rename { from, .. } => return self.moved.extend([from.clone()]),
            FileChange::Remove(path) => return self.removed.extend([path.clone()]),
            FileChange::AcceptGuess(_) => return,
            FileChange::InOrder(changes) => {
                return changes.iter().for_each(|change| self.note_change(planner, path, change));
            }
        };
        if planner.exists(written) {
            self.written.insert(written.clone());
        } else {
            self.added.insert(written.clone());
        }
    }
}

/// The same moves, with each folder's made one file at a time.
fn file_by_file(planner: &Planner, renames: &[Rename]) -> Result<Journal> {
    let mut journal = Journal::default();
    for rename in renames {
        if !planner.on_disk(&rename.from).symlink_metadata().is_ok_and(|found| found.is_dir()) {
            journal.renames.push(rename.clone());
            continue;
        }
        let new_path = |old: &AssetPath| {
            AssetPath::trusted(format!("{}{}", rename.to, &old.as_str()[rename.from.as_str().len()..]))
        };
        let inside = planner.contents(&rename.from)?;
        let files: BTreeSet<_> =
            inside.files.into_iter().chain(inside.others.into_iter().map(AssetPath::trusted)).collect();
        let mut taken_along = HashSet::new();
        // In this order, a file comes before its sidecars.
        for file in &files {
            if taken_along.contains(file) {
                continue;
            }
            let formats = planner.setup.layout.sidecars().iter();
            let sidecars: Vec<_> = formats.filter_map(|format| files.get(&format.path_for(file))).collect();
            taken_along.extend(sidecars.iter().copied());
            let sidecars = sidecars.into_iter().map(|sidecar| (sidecar.clone(), new_path(sidecar))).collect();
            journal.renames.push(Rename { from: file.clone(), to: new_path(file), sidecars });
        }
        for (from, to) in rename.sidecars.iter().cloned() {
            journal.renames.push(Rename { from, to, sidecars: Vec::new() });
        }
        journal.folders.extend(inside.folders.iter().map(new_path));
        journal.emptied.extend(inside.folders);
    }
    Ok(journal)
}
