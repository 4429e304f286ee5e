//! The guesses that passes have made about identity.

use rusqlite::{Row, params};

use super::{Reader, Writer, path_key};
use crate::model::guess::{Doubt, Guess, GuessKind, REMEMBERED_SECONDS, REVISABLE_SECONDS};
use crate::model::{AssetPath, Fingerprint, Guid, Hash, Result};

const MOVED: i64 = 0;
const RESTORED: i64 = 1;
const RENUMBERED: i64 = 2;
const MINTED: i64 = 3;
const REMOVED: i64 = 4;
const DOUBTED_SUCCESSOR: i64 = 5;
const DOUBTED_COPY: i64 = 6;

macro_rules! select_guesses {
    ($rest:literal) => {
        concat!(
            "SELECT guid, path, kind, origin, other_guid, last_id, sidecar_hash, unixepoch() - made_at FROM guesses ",
            $rest
        )
    };
}

fn guess(row: &Row) -> rusqlite::Result<Guess> {
    let kind = match row.get(2)? {
        MOVED => GuessKind::Moved { from: row.get(3)? },
        RESTORED => GuessKind::Restored,
        RENUMBERED => GuessKind::Renumbered,
        MINTED => GuessKind::Minted { gave_up: row.get(4)?, last_id: row.get(5)? },
        DOUBTED_SUCCESSOR => GuessKind::Doubt(Doubt::Successor(row.get(4)?)),
        DOUBTED_COPY => GuessKind::Doubt(Doubt::Copy(row.get(4)?)),
        _ => GuessKind::Removed,
    };
    let age: i64 = row.get(7)?;
    let is_recent = age.abs() < REVISABLE_SECONDS;
    Ok(Guess { guid: row.get(0)?, path: row.get(1)?, kind, sidecar_hash: row.get(6)?, is_recent })
}

impl Reader<'_> {
    pub fn has_guesses(&self) -> Result<bool> {
        Ok(self.value::<i64>("SELECT 1 FROM guesses LIMIT 1", [])?.is_some())
    }

    /// The latest first.
    pub fn guesses_about(&self, guid: Guid) -> Result<Vec<Guess>> {
        self.rows(select_guesses!("WHERE guid = ?1 ORDER BY rowid DESC"), [guid], guess)
    }

    /// Whether the asset with `guid` was taken for a new file.
    pub fn was_minted(&self, guid: Guid) -> Result<bool> {
        Ok(self.value::<i64>("SELECT 1 FROM guesses WHERE guid = ?1 AND kind = ?2", (guid, MINTED))?.is_some())
    }

    /// The latest guess that took a sidecar away from `path`.
    pub fn move_from(&self, path: &AssetPath) -> Result<Option<Guess>> {
        self.row(select_guesses!("WHERE origin = ?1 ORDER BY rowid DESC LIMIT 1"), [path], guess)
    }

    /// Every doubt that was raised, whether or not it still matters.
    pub fn doubts(&self) -> Result<Vec<Guess>> {
        self.rows(select_guesses!("INDEXED BY idx_guess_doubt WHERE kind >= 5"), [], guess)
    }

    /// The assets that were given a new GUID when they lost the one that the asset at `path` has.
    pub fn former_holders(&self, path: &AssetPath) -> Result<Vec<AssetPath>> {
        self.values(
            "SELECT former.path FROM assets a CROSS JOIN guesses g ON g.other_guid = a.guid
             CROSS JOIN assets former ON former.guid = g.guid WHERE a.path = ?1 AND g.kind = ?2",
            (path, MINTED),
        )
    }

    /// The assets with this content that were taken for new files.
    pub fn minted_with(&self, content: Fingerprint) -> Result<Vec<AssetPath>> {
        self.values(
            "SELECT a.path FROM assets a CROSS JOIN guesses g ON g.guid = a.guid
             WHERE a.size = ?1 AND a.hash = ?2 AND g.kind = ?3",
            (content.size as i64, content.hash, MINTED),
        )
    }

    /// The paths of the orphan sidecars that a recent guess wrote in place of one that had left.
    pub fn replacement_orphans(&self) -> Result<Vec<AssetPath>> {
        self.values(
            "SELECT o.path FROM orphans o CROSS JOIN guesses g ON g.guid = o.guid
             WHERE g.path = o.path AND (g.kind = ?1 OR g.kind = ?2 AND g.other_guid IS NOT NULL)
               AND g.made_at > unixepoch() - ?3",
            (RESTORED, MINTED, REVISABLE_SECONDS),
        )
    }

    /// Whether the asset with `guid` vanished from `path` recently, and not by a command.
    pub fn has_just_vanished(&self, guid: Guid, path: &AssetPath) -> Result<bool> {
        let found = self.value::<i64>(
            "SELECT 1 FROM tombstones WHERE guid = ?1 AND path_key = ?2 AND removed_at > unixepoch() - ?3
               AND NOT EXISTS (SELECT 1 FROM guesses WHERE guid = ?1 AND kind = ?4)",
            (guid, path_key(path.as_str()), REVISABLE_SECONDS, REMOVED),
        )?;
        Ok(found.is_some())
    }

    /// Whether anything refers to `guid`, be it an asset's or not.
    pub fn is_guid_named(&self, guid: Guid) -> Result<bool> {
        match self.id_with(guid)? {
            Some(id) => self.is_named(id),
            None => Ok(!self.waiting(super::guid_key(guid), super::Wait::Link)?.is_empty()),
        }
    }
}

impl Writer<'_> {
    pub fn add_guess(&self, guess: &Guess) -> Result<()> {
        let (kind, origin, other, last_id) = match &guess.kind {
            GuessKind::Moved { from } => (MOVED, Some(from), None, None),
            GuessKind::Restored => (RESTORED, None, None, None),
            GuessKind::Renumbered => (RENUMBERED, None, None, None),
            GuessKind::Minted { gave_up, last_id } => (MINTED, None, *gave_up, Some(*last_id)),
            GuessKind::Removed => (REMOVED, None, None, None),
            GuessKind::Doubt(Doubt::Successor(other)) => (DOUBTED_SUCCESSOR, None, Some(*other), None),
            GuessKind::Doubt(Doubt::Copy(other)) => (DOUBTED_COPY, None, Some(*other), None),
        };
        self.run("DELETE FROM guesses WHERE guid = ?1 AND kind = ?2 AND +origin IS ?3", (guess.guid, kind, origin))?;
        self.run(
            "INSERT INTO guesses VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, unixepoch())",
            params![guess.guid, guess.path, kind, origin, other, last_id, guess.sidecar_hash],
        )
    }

    /// Notes the sidecar of a guess that was made by a pass that could not write.
    pub fn complete_guess(&self, guid: Guid, sidecar_hash: Hash) -> Result<()> {
        self.run("UPDATE guesses SET sidecar_hash = ?2 WHERE guid = ?1 AND sidecar_hash IS NULL", (guid, sidecar_hash))
    }

    /// Notes that a pass has put the sidecar with `guid` beside `path`. If it had been taken from
    /// there, that move and all later ones are undone.
    pub fn continue_moves(&self, guid: Guid, path: &AssetPath) -> Result<()> {
        self.run(
            "DELETE FROM guesses WHERE guid = ?1 AND kind = ?3
               AND rowid >= (SELECT rowid FROM guesses WHERE origin = ?2 AND guid = ?1)",
            (guid, path, MOVED),
        )?;
        self.run("UPDATE guesses SET path = ?2 WHERE guid = ?1 AND kind = ?3", (guid, path, MOVED))
    }

    pub fn forget_moves_from(&self, path: &AssetPath) -> Result<()> {
        self.run("DELETE FROM guesses WHERE origin = ?1", [path])
    }

    /// Makes final all that was guessed about `guid`, and ends any doubt about who should have it.
    pub fn forget_guesses(&self, guid: Guid) -> Result<()> {
        self.run("DELETE FROM guesses WHERE guid = ?1", [guid])?;
        self.run("DELETE FROM guesses WHERE other_guid = ?1 AND kind <> ?2", (guid, MINTED))
    }

    /// For an asset that has vanished: drops the guesses that only its being there could make matter.
    pub fn forget_guesses_of_vanished(&self, guid: Guid) -> Result<()> {
        self.run(
            "DELETE FROM guesses WHERE guid = ?1 AND (kind IN (?2, ?4, ?5) OR kind = ?3 AND other_guid IS NULL)",
            (guid, RENUMBERED, MINTED, DOUBTED_SUCCESSOR, DOUBTED_COPY),
        )
    }

    /// For a sidecar that was written in place of one that had left, and is now withdrawn.
    pub fn forget_replacement(&self, guid: Guid) -> Result<()> {
        self.run("DELETE FROM guesses WHERE guid = ?1 AND kind IN (?2, ?3)", (guid, RESTORED, MINTED))
    }

    pub fn forget_old_guesses(&self) -> Result<()> {
        self.run("DELETE FROM guesses WHERE made_at < unixepoch() - ?1", [REMEMBERED_SECONDS])
    }
}
