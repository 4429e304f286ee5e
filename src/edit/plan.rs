//! An edit that has been worked out in full and not yet made.

use super::additions::Additions;
use super::draft::Draft;
use super::journal::Journal;
use super::outcome::{Edited, Step};
use super::patch::Patch;
use crate::model::{AssetPath, Guid};

/// How an edit is carried out.
#[derive(Clone, Debug, Default)]
pub struct EditOptions {
    pub(crate) blockers: bool,
    pub(crate) dry_run: bool,
    pub(crate) force: bool,
    pub(crate) diff: bool,
}

impl EditOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a refusal that other files cause an [`Error::Blocked`](crate::Error::Blocked), which lists them.
    pub fn blockers(self, blockers: bool) -> Self {
        Self { blockers, ..self }
    }

    /// Lists the steps without taking them.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// Fills in [`Edited::diff`]. Without a dry run, the edit is [`Invalid`](crate::Error::Invalid).
    pub fn diff(self, diff: bool) -> Self {
        Self { diff, ..self }
    }

    /// Removes assets even while others use them, and replaces one even if some references stay. In a Unity or
    /// Godot project, also moves and copies though some references cannot be rewritten. Nothing makes an edit overwrite a file.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }
}

pub(crate) struct Plan {
    /// The outcome if all goes well, without its assets. This is a dry run's answer.
    pub edited: Edited,
    /// The assets to list in the outcome.
    pub assets: Vec<Guid>,
    pub(super) action: Action,
}

pub(super) enum Action {
    /// All or nothing, even if the process is killed.
    Move(Journal),
    /// All or nothing, unless the process is killed.
    Add(Additions),
    Remove(Removal),
    /// The references are rewritten before any file goes.
    Merge(Journal, Removal),
    /// One for each step. Each is whole by itself, and one that fails stops no other.
    Each(Vec<FileChange>),
    /// The move can be shown, but not made, for this reason.
    Refuse(Journal, String),
}

#[derive(Default)]
pub(super) struct Removal {
    /// The GUIDs of the assets that go.
    pub guids: Vec<Guid>,
    /// In order: each file before its sidecar.
    pub files: Vec<AssetPath>,
    /// Each before those inside it. One that is not empty stays.
    pub folders: Vec<AssetPath>,
}

pub(super) enum FileChange {
    Write(Draft),
    /// As `Write`, over a damaged sidecar, which is first copied into the library.
    Replace(Draft),
    Rename {
        from: AssetPath,
        to: AssetPath,
    },
    Remove(AssetPath),
    Patch(Patch),
    /// A sidecar that the closing pass writes, as any sync would.
    LeaveToPass,
    /// No file changes: what passes have guessed about this GUID becomes final.
    AcceptGuess(Guid),
    /// Each is made only if those before it were.
    InOrder(Vec<FileChange>),
}

impl Plan {
    pub(super) fn of_changes(changes: Vec<(Step, FileChange)>, mut edited: Edited, assets: Vec<Guid>) -> Self {
        let (steps, changes) = changes.into_iter().unzip();
        edited.steps = steps;
        Self { edited, assets, action: Action::Each(changes) }
    }
}
