//! What edits and the registry ask of the catalog.

use super::{Reader, Writer, columns};
use crate::model::guess::{Guess, GuessKind};
use crate::model::record::{Identity, Record};
use crate::model::{AssetPath, Fingerprint, Guid, ProblemCode, Result};

impl Reader<'_> {
    /// The records of everything below `folder`, by path.
    pub fn records_below(&self, folder: &str) -> Result<Vec<Record>> {
        let ids =
            self.values("SELECT id FROM assets WHERE path > ?1 AND path < ?2 ORDER BY path", columns::below(folder))?;
        ids.into_iter().filter_map(|id| self.record(id).transpose()).collect()
    }

    /// Each asset's GUID, path and content, and whether that GUID is on disk.
    pub fn identities(&self) -> Result<Vec<(Guid, AssetPath, Fingerprint, bool)>> {
        self.rows(
            "SELECT a.guid, a.path, a.size, a.hash, d.identity = ?1 FROM assets a JOIN asset_details d ON d.id = a.id",
            [Identity::Saved],
            |row| Ok((row.get(0)?, row.get(1)?, columns::fingerprint(row, 2)?, row.get(4)?)),
        )
    }

    /// For each stored problem with `code`, by path: the asset or folder that owns it, and its file.
    pub fn problem_files(&self, code: ProblemCode) -> Result<Vec<(String, String)>> {
        self.rows("SELECT DISTINCT owner, path FROM problems WHERE code = ?1 ORDER BY path", [code], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })
    }
}

impl Writer<'_> {
    /// Forgets that the asset with this GUID began as a copy, or may have.
    pub fn forget_original_of(&self, copy: Guid) -> Result<()> {
        self.forget_guesses(copy)?;
        self.run(
            "UPDATE asset_details SET copied_from = NULL WHERE id = (SELECT id FROM assets WHERE guid = ?1)",
            [copy],
        )
    }

    /// Forgets which assets began as copies of `original`, and lets no new file be taken for it.
    pub fn disown_copies(&self, original: Guid) -> Result<()> {
        self.forget_guesses(original)?;
        if let Some(path) = self.path_of(original)? {
            self.add_guess(&Guess::new(original, &path, GuessKind::Removed, None))?;
        }
        self.run("UPDATE asset_details SET copied_from = NULL WHERE copied_from = ?1", [original])
    }
}
