//! `fix`: settles what a sync only reports, because it takes a person's decision.
//!
//! Each kind of problem plans its repairs from the catalog, the registry and git. Each repair is whole by itself.

mod damaged;
mod doubts;
mod duplicates;
mod fixer;
mod history;
mod missing;
mod paths;
mod stranded;

use self::fixer::Fixer;
use super::outcome::Edited;
use super::plan::Plan;
use super::planner::Planner;
use crate::model::{ProblemCode, Result};
use crate::snapshot::Snapshot;

/// What [`AssetDb::fix`](crate::AssetDb::fix) may do.
#[derive(Clone, Debug, Default)]
pub struct FixOptions {
    pub(crate) dry_run: bool,
    pub(crate) diff: bool,
    orphans: bool,
    keep: Vec<String>,
}

impl FixOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists the repairs without making them.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// Fills in [`Edited::diff`]. Without a dry run, the edit is [`Invalid`](crate::Error::Invalid).
    pub fn diff(self, diff: bool) -> Self {
        Self { diff, ..self }
    }

    /// Also deletes the sidecars that have no file.
    pub fn orphans(self, orphans: bool) -> Self {
        Self { orphans, ..self }
    }

    /// Names a file, or a folder of files, that keeps its GUID where others claim it too.
    pub fn keep(mut self, path: &str) -> Self {
        self.keep.push(path.to_owned());
        self
    }
}

pub(crate) fn plan_fix(snapshot: &Snapshot, options: &FixOptions) -> Result<Plan> {
    let planner = Planner::new(snapshot)?;
    let mut fixer = Fixer::new(&planner, &options.keep)?;
    if planner.rules.is_some() {
        // Only the engine's editor knows what else a damaged sidecar should hold.
        fixer.undecided.extend(planner.catalog.problems_with(ProblemCode::BadSidecar)?);
        duplicates::separate_duplicates(&mut fixer)?;
        stranded::reunite_stranded(&mut fixer, options.orphans)?;
    } else {
        damaged::replace_damaged(&mut fixer)?;
        duplicates::separate_duplicates(&mut fixer)?;
        doubts::settle_doubts(&mut fixer)?;
        missing::restore_missing(&mut fixer, options.orphans)?;
    }
    paths::repair_paths(&mut fixer)?;
    Ok(Plan::of_changes(fixer.repairs, Edited { problems: fixer.undecided, ..Edited::default() }, Vec::new()))
}
