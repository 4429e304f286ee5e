//! `merge-driver`.

use std::path::PathBuf;

use super::{Context, Exit};
use crate::{MergeOutcome, Result, merge_files};

#[derive(clap::Args)]
pub(super) struct MergeDriver {
    /// The common ancestor: git's %O
    base: PathBuf,
    /// Our version, which gets the result: %A
    ours: PathBuf,
    /// Their version: %B
    theirs: PathBuf,
    /// The file's path in the repository: %P
    path: Option<String>,
}

impl MergeDriver {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let [base, ours, theirs] = [&self.base, &self.ours, &self.theirs].map(|path| context.file(path));
        let MergeOutcome::Conflict(lost) = merge_files(&base, &ours, &theirs, self.path.as_deref())? else {
            return Ok(Exit::Done);
        };
        let name = self.path.unwrap_or_else(|| self.ours.display().to_string());
        let what = if lost.is_empty() { "changes".to_owned() } else { lost.join(", ") };
        context.out.warn(format!("{name}: their {what} cannot be merged; resolve the conflict, or run `assetdb fix`"));
        Ok(Exit::No)
    }
}
