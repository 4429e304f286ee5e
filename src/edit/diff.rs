//! The changes that a plan makes to text, as a unified diff.

use std::fmt::Write;
use std::time::Duration;

use similar::TextDiff;

use super::additions::Source;
use super::journal::Journal;
use super::patch::Patch;
use super::plan::{Action, FileChange, Plan};
use super::spelling::replace_guids;
use crate::import::MAX_WHOLE_FILE;
use crate::model::listing::is_within;
use crate::model::{Error, Result, text};
use crate::snapshot::Snapshot;

/// After this long on one file, the diff is right but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) fn diff(snapshot: &Snapshot, plan: &Plan) -> Result<String> {
    let mut diff = Diff { snapshot, text: String::new() };
    match &plan.action {
        Action::Move(journal) | Action::Merge(journal, _) | Action::Refuse(journal, _) => {
            for patch in &journal.patches {
                diff.add_patch(&path_before(journal, patch.path.as_str()), patch)?;
            }
        }
        Action::Add(additions) => {
            for (path, source) in &additions.files {
                if let Source::Relinked(from, patch) = source {
                    let old = diff.read(from.as_str())?;
                    let mut new = patch.as_ref().map_or_else(|| old.clone(), |patch| patch.applied(&old));
                    replace_guids(&mut new, &additions.guids);
                    diff.add(from.as_str(), &old, path.as_str(), &new);
                }
            }
        }
        Action::Each(changes) => {
            for change in changes {
                match change {
                    FileChange::Patch(patch) => diff.add_patch(patch.path.as_str(), patch)?,
                    FileChange::Write(draft) | FileChange::Replace(draft) => {
                        let path = draft.path.as_str();
                        diff.add(path, draft.old.as_deref().unwrap_or_default(), path, &draft.new);
                    }
                    _ => {}
                }
            }
        }
        Action::Remove(_) => {}
    }
    Ok(diff.text)
}

fn path_before(journal: &Journal, path: &str) -> String {
    if let Some((from, _)) = journal.renames.iter().flat_map(|rename| &rename.sidecars).find(|(_, to)| *to == path) {
        return from.to_string();
    }
    match journal.renames.iter().find(|rename| is_within(path, rename.to.as_str())) {
        Some(rename) => format!("{}{}", rename.from, &path[rename.to.as_str().len()..]),
        None => path.to_owned(),
    }
}

struct Diff<'a> {
    snapshot: &'a Snapshot<'a>,
    text: String,
}

impl Diff<'_> {
    fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.snapshot.files.read(path, MAX_WHOLE_FILE).map_err(Error::io("read", self.snapshot.workspace.on_disk(path)))
    }

    fn add_patch(&mut self, old_path: &str, patch: &Patch) -> Result<()> {
        let old = self.read(old_path)?;
        self.add(old_path, &old, patch.path.as_str(), &patch.applied(&old));
        Ok(())
    }

    fn add(&mut self, old_path: &str, old: &[u8], new_path: &str, new: &[u8]) {
        let (old_name, new_name) = (format!("a/{old_path}"), format!("b/{new_path}"));
        // Writing to a string cannot fail.
        let _ = if text::is_binary(old) {
            writeln!(self.text, "Binary files {old_name} and {new_name} differ")
        } else {
            let (old, new) = (text::decode(old), text::decode(new));
            let lines = TextDiff::configure().timeout(PATIENCE).diff_lines(&*old, &*new);
            write!(self.text, "{}", lines.unified_diff().header(&old_name, &new_name))
        };
    }
}
