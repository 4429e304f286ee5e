//! What an edit did, or in a dry run would do.

use crate::model::{Asset, AssetPath, Problem, Severity, named_enum};

/// The outcome of an edit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edited {
    /// What was done, in order. A file's sidecar goes with it, and has no step of its own.
    pub steps: Vec<Step>,
    /// The assets that were edited, moved or made, as the catalog has them afterwards; by path.
    /// Empty, with a warning, if the edit is made but the catalog could not be updated.
    pub assets: Vec<Asset>,
    /// An error is a part that could not be done. A warning is something left for a person to
    /// fix, such as a path inside a binary file.
    pub problems: Vec<Problem>,
    /// The changes to text as a unified diff, for a dry run that asked for it.
    pub diff: Option<String>,
}

impl Edited {
    /// Whether some part could not be done.
    pub fn has_errors(&self) -> bool {
        self.problems.iter().any(|problem| problem.severity == Severity::Error)
    }

    /// The files and folders that the steps change.
    pub(crate) fn touched(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().flat_map(|step| {
            let origin = if step.kind == StepKind::Moved { step.detail.as_deref() } else { None };
            [step.path.as_str()].into_iter().chain(origin)
        })
    }
}

named_enum! {
    /// What a [`Step`] does.
    pub enum StepKind {
        /// A file or folder has a new path.
        Moved = "moved",
        /// A file or folder is a new copy.
        Copied = "copied",
        /// A file or folder is deleted.
        Removed = "removed",
        /// References inside a file are rewritten.
        Repaired = "repaired",
        /// A sidecar, a new asset or the registry is written.
        Written = "written",
        /// An asset keeps a GUID that was in doubt. No file changes.
        Kept = "kept",
    }
}

/// One change to the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// What is done.
    pub kind: StepKind,
    /// The file or folder, where it is afterwards.
    pub path: AssetPath,
    /// For a move or a copy, where from. Otherwise a remark for people.
    pub detail: Option<String>,
}

impl Step {
    pub(crate) fn new(kind: StepKind, path: &AssetPath) -> Self {
        Self { kind, path: path.clone(), detail: None }
    }

    pub(crate) fn detailed(self, detail: impl ToString) -> Self {
        Self { detail: Some(detail.to_string()), ..self }
    }
}
