//! The state of each import. There is no queue: stale means that the wanted key is not the done key.

use rusqlite::{Row, params};

use super::{Reader, Writer};
use crate::model::{AssetId, AssetPath, AssetType, CacheId, Guid, Hash, Result, Status};

const FIRST_RECIPE_PRUNING: i64 = 256;

/// How the last attempt ended. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Untried = 0,
    Cooked = 1,
    Failed = 2,
    Unsupported = 3,
    /// Not tried, because of a problem that is reported already: a bad setting or an LFS pointer.
    Blocked = 4,
    /// The machine failed, not the input, so it stays stale.
    Retry = 5,
}

impl Outcome {
    pub const ALL: [Self; 6] =
        [Self::Untried, Self::Cooked, Self::Failed, Self::Unsupported, Self::Blocked, Self::Retry];
}

/// One asset in one variant.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    /// Empty for the default variant.
    pub variant: String,
    pub base_key: Hash,
    pub wanted_key: Hash,
    pub done_key: Option<Hash>,
    pub outcome: Outcome,
    pub cost: u64,
    pub message: Option<String>,
    pub reason: Option<String>,
    pub duration_ms: Option<u32>,
    pub imported_at: Option<i64>,
    pub recipe: Vec<u8>,
    pub inputs: Vec<u8>,
}

impl Import {
    pub fn is_stale(&self) -> bool {
        self.done_key != Some(self.wanted_key)
    }

    pub fn is_blocked_by(&self, obstacle: &str) -> bool {
        self.outcome == Outcome::Blocked && !self.is_stale() && self.message.as_deref() == Some(obstacle)
    }

    /// As `select_assets!` works it out for the default variant.
    pub fn status(&self) -> Status {
        match self.outcome {
            Outcome::Cooked if !self.is_stale() => Status::UpToDate,
            _ if !self.is_stale() => Status::Failed,
            Outcome::Retry => Status::Failed,
            Outcome::Untried => Status::New,
            _ => Status::Stale,
        }
    }
}

/// What to record of an attempt.
pub(crate) struct Attempt<'a> {
    pub key: Hash,
    pub outcome: Outcome,
    pub message: Option<String>,
    pub reason: &'a str,
    pub duration_ms: u32,
    pub shared_with: Option<CacheId>,
    /// In two parts: what many imports share, and the rest.
    pub recipe: (&'a [u8], &'a [u8]),
    pub inputs: &'a [u8],
}

/// An import that has work to do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StaleImport {
    pub id: AssetId,
    pub variant: String,
    pub cost: u64,
}

impl StaleImport {
    /// How long it will take, in no particular unit. Even the smallest has a file to write.
    pub fn work(&self) -> u64 {
        self.cost.saturating_add(64 << 10)
    }
}

macro_rules! select_imports {
    ($rest:literal) => {
        concat!(
            "SELECT variant, base_key, wanted_key, done_key, outcome, cost, message, reason, duration_ms,
                    imported_at, recipe, inputs, (SELECT start FROM recipes WHERE id = recipe_id) FROM imports ",
            $rest
        )
    };
}

fn import(row: &Row) -> rusqlite::Result<Import> {
    let bytes = |column| -> rusqlite::Result<&[u8]> { Ok(row.get_ref(column)?.as_blob_or_null()?.unwrap_or_default()) };
    Ok(Import {
        variant: row.get(0)?,
        base_key: row.get(1)?,
        wanted_key: row.get(2)?,
        done_key: row.get(3)?,
        outcome: row.get(4)?,
        cost: row.get::<_, i64>(5)? as u64,
        message: row.get(6)?,
        reason: row.get(7)?,
        duration_ms: row.get(8)?,
        imported_at: row.get(9)?,
        recipe: [bytes(12)?, bytes(10)?].concat(),
        inputs: bytes(11)?.to_vec(),
    })
}

fn stale(row: &Row) -> rusqlite::Result<StaleImport> {
    Ok(StaleImport { id: row.get(0)?, variant: row.get(1)?, cost: row.get::<_, i64>(2)? as u64 })
}

impl Reader<'_> {
    pub fn import(&self, id: AssetId, variant: &str) -> Result<Option<Import>> {
        self.row(select_imports!("WHERE asset_id = ?1 AND variant = ?2"), (id, variant), import)
    }

    pub fn imports_of(&self, id: AssetId) -> Result<Vec<Import>> {
        self.rows(select_imports!("WHERE asset_id = ?1"), [id], import)
    }

    pub fn stale_imports(&self, variant: &str) -> Result<Vec<StaleImport>> {
        self.rows(
            "SELECT asset_id, variant, cost FROM imports WHERE wanted_key IS NOT done_key AND variant = ?1",
            [variant],
            stale,
        )
    }

    /// The finished imports that the team cache with this key is not known to have.
    pub fn unshared_imports(&self, variant: &str, cache: CacheId) -> Result<Vec<StaleImport>> {
        self.rows(
            "SELECT asset_id, variant, cost FROM imports WHERE +variant = ?1 AND outcome = 1 AND wanted_key = done_key AND shared_with IS NOT ?2",
            (variant, cache),
            stale,
        )
    }

    /// Every import of a variant, in an order that is the same on every machine.
    pub fn imports_by_path(&self, variant: &str) -> Result<Vec<StaleImport>> {
        self.rows(
            "SELECT i.asset_id, i.variant, i.cost FROM assets a CROSS JOIN imports i ON i.asset_id = a.id AND i.variant = ?1 ORDER BY a.path",
            [variant],
            stale,
        )
    }

    /// The assets that are cooked but have no row for `variant` yet.
    pub fn lacking_variant(&self, variant: &str) -> Result<Vec<AssetId>> {
        self.values(
            "SELECT asset_id FROM imports d WHERE variant = ''
             AND NOT EXISTS (SELECT 1 FROM imports WHERE asset_id = d.asset_id AND variant = ?1)",
            [variant],
        )
    }

    /// The id, GUID, variant and key of each import that should have an artifact.
    pub fn cooked(&self) -> Result<Vec<(AssetId, Guid, String, Hash)>> {
        self.rows(
            "SELECT a.id, a.guid, i.variant, i.done_key FROM imports i CROSS JOIN assets a ON a.id = i.asset_id
             WHERE i.outcome = 1 AND i.done_key IS NOT NULL",
            [],
            |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?)),
        )
    }

    /// The GUID and variant of every import.
    pub fn import_names(&self) -> Result<Vec<(Guid, String)>> {
        self.rows("SELECT a.guid, i.variant FROM imports i CROSS JOIN assets a ON a.id = i.asset_id", [], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })
    }

    /// The assets of a handler that have no up-to-date artifact in the default variant.
    pub fn uncooked_by(&self, handler: &str) -> Result<Vec<(AssetPath, AssetType)>> {
        self.rows(
            "SELECT a.path, a.type FROM assets a CROSS JOIN imports i ON i.asset_id = a.id AND i.variant = ''
             WHERE a.handler = ?1 AND (i.outcome <> 1 OR i.wanted_key IS NOT i.done_key)",
            [handler],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )
    }

    /// The failures that stand, of one asset or of all: path, variant, outcome and message.
    pub fn import_failures(&self, of: Option<AssetId>) -> Result<Vec<(AssetPath, String, Outcome, String)>> {
        macro_rules! select_failures {
            ($index:literal, $condition:literal) => {
                concat!(
                    "SELECT a.path, i.variant, i.outcome, i.message FROM imports i ",
                    $index,
                    " CROSS JOIN assets a ON a.id = i.asset_id
                     WHERE i.outcome > 1 AND i.outcome <> 4 AND (i.wanted_key IS i.done_key OR i.outcome = 5) ",
                    $condition,
                    " ORDER BY a.path, i.variant"
                )
            };
        }
        match of {
            None => self.rows(select_failures!("INDEXED BY idx_import_failed", ""), [], |row| row.try_into()),
            Some(id) => self.rows(select_failures!("", "AND i.asset_id = ?1"), [id], |row| row.try_into()),
        }
    }
}

impl Writer<'_> {
    /// Sets the key that an import should have, making its row if need be.
    pub fn want(&self, id: AssetId, variant: &str, base: Hash, wanted: Hash, cost: u64) -> Result<()> {
        self.run(
            "INSERT INTO imports (asset_id, variant, base_key, wanted_key, outcome, cost) VALUES (?1, ?2, ?3, ?4, 0, ?5)
             ON CONFLICT DO UPDATE SET base_key = ?3, wanted_key = ?4, cost = ?5",
            (id, variant, base, wanted, cost.min(i64::MAX as u64) as i64),
        )
    }

    /// Marks an import as one that cannot be tried, until it is wanted under another key.
    pub fn block(&self, id: AssetId, variant: &str, message: &str) -> Result<()> {
        self.want(id, variant, Hash::default(), Hash::default(), 0)?;
        self.run(
            "UPDATE imports SET done_key = wanted_key, outcome = 4, message = ?3 WHERE asset_id = ?1 AND variant = ?2",
            (id, variant, message),
        )
    }

    pub fn finish(&self, id: AssetId, variant: &str, attempt: &Attempt) -> Result<()> {
        let (recipe_start, recipe_rest) = attempt.recipe;
        self.run(
            "UPDATE imports SET wanted_key = ?3, done_key = iif(?4 = 5, NULL, ?3), outcome = ?4, message = ?5, reason = ?6,
                    duration_ms = ?7, shared_with = ?8, recipe = ?9, inputs = ?10, recipe_id = ?11,
                    imported_at = iif(?4 = 1, unixepoch(), imported_at)
             WHERE asset_id = ?1 AND variant = ?2",
            params![
                id, variant, attempt.key, attempt.outcome, attempt.message, attempt.reason, attempt.duration_ms, attempt.shared_with,
                recipe_rest, Some(attempt.inputs).filter(|inputs| !inputs.is_empty()), self.recipe_id(recipe_start)?,
            ],
        )
    }

    /// The row that holds `start`, which is made if need be.
    fn recipe_id(&self, start: &[u8]) -> Result<i64> {
        if let Some(id) = self.value("SELECT id FROM recipes WHERE start = ?1", [start])? {
            return Ok(id);
        }
        self.run("INSERT INTO recipes (start) VALUES (?1)", [start])?;
        let id = self.sql.last_insert_rowid();
        // Pruning reads every import, so it waits until the ids have doubled.
        if id >= FIRST_RECIPE_PRUNING && id.count_ones() == 1 {
            self.run(
                "DELETE FROM recipes WHERE id < ?1 AND id NOT IN (SELECT recipe_id FROM imports WHERE recipe_id NOT NULL)",
                [id],
            )?;
        }
        Ok(id)
    }

    pub fn mark_shared(&self, id: AssetId, variant: &str, key: Hash, cache: CacheId) -> Result<()> {
        self.run(
            "UPDATE imports SET shared_with = ?4 WHERE asset_id = ?1 AND variant = ?2 AND done_key = ?3",
            (id, variant, key, cache),
        )
    }

    /// Makes a finished import stale, because its artifact is lost.
    pub fn undo_import(&self, id: AssetId, variant: &str) -> Result<()> {
        self.run(
            "UPDATE imports SET done_key = NULL WHERE asset_id = ?1 AND variant = ?2 AND outcome = 1",
            (id, variant),
        )
    }

    pub fn remove_import(&self, id: AssetId, variant: &str) -> Result<()> {
        self.run("DELETE FROM imports WHERE asset_id = ?1 AND variant = ?2", (id, variant))
    }
}
