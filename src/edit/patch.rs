//! Replacements of bytes in one file.

use serde::{Deserialize, Serialize};

use crate::model::{AssetPath, Fingerprint};

/// Replacements in one file, which can be made and unmade.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Patch {
    /// Where the file is after the move.
    pub path: AssetPath,
    pub before: Fingerprint,
    pub after: Fingerprint,
    /// In order: an offset in the old file, the bytes there, and their replacement.
    pub splices: Vec<(usize, Vec<u8>, Vec<u8>)>,
}

impl Patch {
    /// `bytes`, which have the fingerprint `before`, with the replacements made.
    pub fn applied(&self, bytes: &[u8]) -> Vec<u8> {
        let mut result = Vec::with_capacity(bytes.len());
        let mut done = 0;
        for (start, old, new) in &self.splices {
            result.extend_from_slice(bytes.get(done..*start).unwrap_or_default());
            result.extend_from_slice(new);
            done = start.saturating_add(old.len());
        }
        result.extend_from_slice(bytes.get(done..).unwrap_or_default());
        result
    }

    /// Adds the replacements of `other`, which is for other places in the same `bytes`.
    pub fn merge(&mut self, other: Self, bytes: &[u8]) {
        self.splices.extend(other.splices);
        self.splices.sort_unstable();
        self.splices.dedup_by_key(|(start, ..)| *start);
        self.after = Fingerprint::of(&self.applied(bytes));
    }

    pub fn reversed(&self) -> Self {
        let mut shift = 0isize;
        let splices = self.splices.iter().map(|(start, old, new)| {
            let start = start.saturating_add_signed(shift);
            shift += new.len() as isize - old.len() as isize;
            (start, new.clone(), old.clone())
        });
        Self { path: self.path.clone(), before: self.after, after: self.before, splices: splices.collect() }
    }
}
