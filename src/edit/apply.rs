//! Makes the changes that a plan lists. It decides nothing.

use std::fs;
use std::io;

use rayon::prelude::*;

use super::checkout::Checkout;
use super::deleting::delete;
use super::draft;
use super::journal::{self, Journal};
use super::outcome::{Edited, Step, StepKind};
use super::plan::{Action, FileChange, Plan};
use crate::config::vcs::VcsAction;
use crate::model::{Error, Problem, ProblemCode, Result};
use crate::tree::write;
use crate::workspace::vcs::Vcs;
use crate::workspace::{TreeLock, Workspace};

pub(crate) fn apply(workspace: &Workspace, lock: &TreeLock, plan: Plan, checkout: &Checkout) -> Result<Edited> {
    checkout.check_out()?;
    let vcs = &checkout.vcs;
    let mut edited = plan.edited;
    match plan.action {
        Action::Move(journal) => {
            journal::carry_out(workspace, lock, vcs, &journal)?;
            retract_unpatched(workspace, &journal, &mut edited);
        }
        Action::Add(additions) => additions.make(workspace)?,
        Action::Remove(removal) => delete(workspace, vcs, &removal)?,
        Action::Merge(journal, removal) => {
            journal::carry_out(workspace, lock, vcs, &journal)?;
            let outcome = match journal.unpatched(workspace).next() {
                Some(path) => {
                    Err(Error::refused(format!("{path} was saved meanwhile, so no copy is removed; merge again")))
                }
                None => delete(workspace, vcs, &removal),
            };
            outcome.map_err(|error| match journal.unpatch(&workspace.root) {
                Ok(()) => error,
                Err(_) => journal::with_remark(error, "Some references already lead to the copies that stay."),
            })?;
        }
        Action::Each(changes) => make_each(workspace, vcs, &changes, &mut edited),
        Action::Refuse(_, reason) => return Err(Error::Refused(reason)),
    }
    Ok(edited)
}

/// Turns each repair that was not made into a problem.
fn retract_unpatched(workspace: &Workspace, journal: &Journal, edited: &mut Edited) {
    let remedy = if journal.renames.is_empty() { "Run the command again." } else { "Run `assetdb fix`." };
    for path in journal.unpatched(workspace) {
        edited.steps.retain(|step| step.kind != StepKind::Repaired || step.path != *path);
        let message = format!("another program saved it meanwhile, so its references are not repaired\n{remedy}");
        edited.problems.push(Problem::new(ProblemCode::MissingReference, path, message));
    }
}

/// Each step that fails becomes a problem.
fn make_each(workspace: &Workspace, vcs: &Vcs, changes: &[FileChange], edited: &mut Edited) {
    let outcomes: Vec<_> = changes.par_iter().map(|change| make(workspace, vcs, change)).collect();
    for (step, outcome) in std::mem::take(&mut edited.steps).into_iter().zip(outcomes) {
        match outcome {
            Ok(()) => edited.steps.push(step),
            Err(error) => edited.problems.push(failure(&step, &error)),
        }
    }
}

fn make(workspace: &Workspace, vcs: &Vcs, change: &FileChange) -> io::Result<()> {
    match change {
        FileChange::Write(draft) => draft.save(workspace),
        FileChange::Replace(draft) => {
            let backup = draft::backup_path(workspace, &draft.path);
            if let Some(folder) = backup.parent() {
                fs::create_dir_all(folder)?;
            }
            write::replace(&backup, draft.old.as_deref().unwrap_or_default())?;
            draft.save(workspace)
        }
        FileChange::Rename { from, to } => {
            vcs.announce_move(from, to)?;
            let (from, to) = (workspace.on_disk(from), workspace.on_disk(to));
            let is_moved = !from.exists() && to.exists();
            if is_moved { Ok(()) } else { write::rename(&from, &to) }
        }
        FileChange::Remove(path) => {
            vcs.run(VcsAction::Delete, &[path])?;
            write::remove(&workspace.on_disk(path))
        }
        FileChange::Patch(patch) => {
            if journal::patch_file(&workspace.root, patch)? {
                Ok(())
            } else {
                Err(io::Error::other("another program has just changed it"))
            }
        }
        FileChange::LeaveToPass => Ok(()),
        FileChange::AcceptGuess(guid) => {
            workspace.write(|writer| writer.forget_guesses(*guid)).map_err(io::Error::other)
        }
        FileChange::InOrder(changes) => changes.iter().try_for_each(|change| make(workspace, vcs, change)),
    }
}

fn failure(step: &Step, error: &io::Error) -> Problem {
    let message =
        format!("it cannot be {}: {error}\nIt is as it was. Fix that, then run the command again.", step.kind);
    Problem::new(ProblemCode::Unreadable, &step.path, message)
}
