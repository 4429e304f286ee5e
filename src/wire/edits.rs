//! What an edit did.

use serde::Serialize;

use super::{Asset, Problem, list};

/// The outcome of an edit, or of its dry run.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Edited {
    pub steps: Vec<Step>,
    /// Those that were edited, moved or made, as they are afterwards.
    pub assets: Vec<Asset>,
    /// Errors are parts that could not be done; warnings are left for a person to fix.
    pub problems: Vec<Problem>,
    /// The changes to text as a unified diff, in a dry run that asked for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

impl From<crate::Edited> for Edited {
    fn from(edited: crate::Edited) -> Self {
        Self {
            steps: list(edited.steps),
            assets: list(edited.assets),
            problems: list(edited.problems),
            diff: edited.diff,
        }
    }
}

/// One change to the tree.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Step {
    /// moved, copied, removed, repaired, written or kept.
    pub kind: &'static str,
    pub path: String,
    /// For a move or a copy, where from; otherwise a remark.
    pub detail: Option<String>,
}

impl From<crate::Step> for Step {
    fn from(step: crate::Step) -> Self {
        Self { kind: step.kind.as_str(), path: step.path.to_string(), detail: step.detail }
    }
}
