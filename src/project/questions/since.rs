//! The problems that a change brings.

use std::collections::{HashMap, HashSet};

use super::revisions::{Range, Touched, moves, pair};
use crate::model::{Problem, ProblemCode, Result};
use crate::project::AssetDb;

impl AssetDb {
    /// The problems that [`check`](Self::check) finds in the working tree and did not find at
    /// `revision`, which may also be a range as for [`impact`](Self::impact). Any reference to a
    /// GUID that the revision had and the tree lacks is among them.
    ///
    /// # Errors
    /// [`Error::Git`](crate::Error::Git) if git does not know the revision.
    pub fn check_since(&self, revision: &str) -> Result<Vec<Problem>> {
        let range = Range::new(self, revision, None)?;
        let db = self.at_revision(&range.base)?;
        let (old, before) = (db.findings()?, db.read(|reader| reader.versions())?);
        let stored = db.read(|reader| reader.stored_problems())?;
        db.advance_to(range.head.as_deref())?;
        let (mut new, after) = (db.findings()?, db.read(|reader| reader.versions())?);

        // A problem that moves with its file, or to another line, is the same problem.
        let pairs = pair(&before, &after);
        let (moved, setup) = (moves(&pairs), db.setup()?);
        let owner = |path: &'_ str| setup.layout.owner_of(path).unwrap_or(path).to_owned();
        let cause = |problem: &Problem| {
            // The cause of a clash names the other file, which may have moved too.
            let is_clash = matches!(problem.code, ProblemCode::DuplicateGuid | ProblemCode::WrongCase);
            let cause = problem.message.lines().next().unwrap_or_default();
            let renames = moved.iter().filter(|(old, _)| is_clash && cause.contains(**old));
            renames
                .max_by_key(|(old, _)| old.len())
                .map_or_else(|| cause.to_owned(), |(old, new)| cause.replace(*old, new.as_str()))
        };
        let mut known: HashMap<_, usize> = HashMap::new();
        for problem in &old {
            let path = owner(&problem.path);
            let path = moved.get(path.as_str()).map_or(path, ToString::to_string);
            *known.entry((problem.code, path, cause(problem))).or_default() += 1;
        }

        // Git has only a pointer to an LFS file, and nothing of an ignored one, so whatever is wrong
        // inside those is not known to be new.
        let touched = Touched::new(self, &range)?;
        let pointers: HashSet<_> = stored
            .iter()
            .filter(|problem| problem.code == ProblemCode::LfsPointer)
            .map(|problem| &problem.path)
            .collect();
        let tracked: HashSet<_> = before.iter().map(|asset| asset.path.as_str()).collect();
        let untracked: HashSet<_> =
            after.iter().map(|asset| asset.path.as_str()).filter(|path| !tracked.contains(path)).collect();
        let missing = db.missing_references()?;
        let bereft: HashSet<_> = missing
            .iter()
            .filter(|reference| reference.was.is_some())
            .map(|reference| reference.from.as_str())
            .collect();
        new.retain(|problem| {
            let path = owner(&problem.path);
            let was_unseen =
                pointers.contains(&path) && !bereft.contains(path.as_str()) || untracked.contains(path.as_str());
            if was_unseen && !touched.includes(&path) {
                return false;
            }
            let first_line = problem.message.lines().next().unwrap_or_default().to_owned();
            let left = known.get_mut(&(problem.code, path, first_line)).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_none()
        });
        Ok(new)
    }
}
