//! Makes the changes that a plan lists. It decides nothing.

use std::fs;
use std::io;

use rayon::prelude::*;

use super::outcome::{Edited, Step, StepKind};
use super::plan::{Action, FileChange, Plan, Removal};
use super::{draft, journal};
use crate::model::{Error, Problem, ProblemCode, Result};
use crate::tree::write;
use crate::workspace::{TreeLock, Workspace};

pub(crate) fn apply(workspace: &Workspace, lock: &TreeLock, plan: Plan) -> Result<Edited> {
    let mut edited = plan.edited;
    match plan.action {
        Action::Move(journal) => {
            journal::carry_out(workspace, lock, &journal)?;
            for path in journal.unpatched(workspace) {
                edited.steps.retain(|step| step.kind != StepKind::Repaired || step.path != *path);
                let message =
                    "another program saved it meanwhile, so its references are not repaired\nRun `assetdb fix`.";
                edited.problems.push(Problem::new(ProblemCode::MissingReference, path, message));
            }
        }
        Action::Add(additions) => additions.make(workspace)?,
        Action::Remove(removal) => remove(workspace, &removal)?,
        Action::Merge(journal, removal) => {
            journal::carry_out(workspace, lock, &journal)?;
            if let Some(path) = journal.unpatched(workspace).next() {
                return Err(Error::refused(format!("{path} was saved meanwhile, so no copy is removed; merge again")));
            }
            remove(workspace, &removal)?;
        }
        Action::Each(changes) => make_each(workspace, &changes, &mut edited),
        Action::Refuse(reason) => return Err(Error::Refused(reason)),
    }
    Ok(edited)
}

fn remove(workspace: &Workspace, removal: &Removal) -> Result<()> {
    // Otherwise the pass would take this for the second half of a move by copy and delete.
    workspace.write(|writer| removal.guids.iter().try_for_each(|&guid| writer.disown_copies(guid)))?;
    for path in removal.files.iter().map(|path| workspace.on_disk(path)) {
        write::remove(&path).map_err(Error::io("remove", &path))?;
    }
    for folder in removal.folders.iter().rev() {
        let _ = fs::remove_dir(workspace.on_disk(folder));
    }
    Ok(())
}

/// Each step that fails becomes a problem.
fn make_each(workspace: &Workspace, changes: &[FileChange], edited: &mut Edited) {
    let outcomes: Vec<_> = changes.par_iter().map(|change| make(workspace, change)).collect();
    for (step, outcome) in std::mem::take(&mut edited.steps).into_iter().zip(outcomes) {
        match outcome {
            Ok(()) => edited.steps.push(step),
            Err(error) => edited.problems.push(failure(&step, &error)),
        }
    }
}

fn make(workspace: &Workspace, change: &FileChange) -> io::Result<()> {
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
        FileChange::Rename { from, to } => write::rename(&workspace.on_disk(from), &workspace.on_disk(to)),
        FileChange::Remove(path) => write::remove(&workspace.on_disk(path)),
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
        FileChange::InOrder(changes) => changes.iter().try_for_each(|change| make(workspace, change)),
    }
}

fn failure(step: &Step, error: &io::Error) -> Problem {
    let message =
        format!("it cannot be {}: {error}\nIt is as it was. Fix that, then run the command again.", step.kind);
    Problem::new(ProblemCode::Unreadable, &step.path, message)
}
