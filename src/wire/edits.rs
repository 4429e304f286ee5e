//! What an edit did.

use serde::Serialize;

use super::{Asset, Problem, list};
use crate::project;

/// The outcome of an edit, or of its dry run.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Edited {
    pub steps: Vec<Step>,
    /// Those that were edited, moved or made, as they are afterwards.
    pub assets: Vec<Asset>,
    /// Errors are parts that could not be done; warnings are left for a person to mend.
    pub problems: Vec<Problem>,
}

impl From<project::Edited> for Edited {
    fn from(edited: project::Edited) -> Self {
        Self { steps: list(edited.steps), assets: list(edited.assets), problems: list(edited.problems) }
    }
}

/// One change to the tree.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Step {
    /// moved, copied, removed, repaired or written.
    pub kind: &'static str,
    pub path: String,
    /// For a move or a copy, where from; otherwise a remark.
    pub detail: Option<String>,
}

impl From<project::Step> for Step {
    fn from(step: project::Step) -> Self {
        Self { kind: step.kind.as_str(), path: step.path.to_string(), detail: step.detail }
    }
}
