//! The problems that reading found, each owned by the file or folder whose next reading replaces it.

use rusqlite::Row;

use super::{Reader, Writer};
use crate::model::{AssetPath, Guid, Problem, ProblemCode, Result};

pub(super) fn problem(row: &Row) -> rusqlite::Result<Problem> {
    Ok(Problem::new(row.get(0)?, row.get_ref(1)?.as_str()?, row.get::<_, String>(2)?).at(row.get(3)?))
}

impl Reader<'_> {
    pub fn stored_problems(&self) -> Result<Vec<Problem>> {
        self.rows("SELECT code, path, message, line FROM problems", [], problem)
    }

    pub fn problems_of(&self, owner: &str) -> Result<Vec<Problem>> {
        self.rows("SELECT code, path, message, line FROM problems WHERE owner = ?1 ORDER BY rowid", [owner], problem)
    }

    pub fn problems_with(&self, code: ProblemCode) -> Result<Vec<Problem>> {
        self.rows("SELECT code, path, message, line FROM problems WHERE code = ?1 ORDER BY path", [code], problem)
    }

    /// The path and handler of each asset that has an `unsupported` problem.
    pub fn handlers_of_unsupported(&self) -> Result<Vec<(AssetPath, String)>> {
        self.rows(
            "SELECT DISTINCT a.path, a.handler FROM problems p CROSS JOIN assets a ON a.path = p.owner WHERE p.code = ?1",
            [ProblemCode::Unsupported],
            |row| row.try_into(),
        )
    }

    /// Each file that claims another's GUID: its path, the GUID, and the path of the one that has it.
    pub fn duplicate_guids(&self) -> Result<Vec<(AssetPath, Guid, AssetPath)>> {
        self.rows(
            "SELECT a.path, d.claimed_guid, keeper.path FROM asset_details d
             CROSS JOIN assets a ON a.id = d.id CROSS JOIN assets keeper ON keeper.guid = d.claimed_guid
             WHERE d.identity > 1 AND d.identity = 5 ORDER BY a.path",
            [],
            |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)),
        )
    }
}

impl Writer<'_> {
    pub fn clear_problems(&self, owner: &str) -> Result<()> {
        self.run("DELETE FROM problems WHERE owner = ?1", [owner])
    }

    pub fn clear_problems_with(&self, owner: &str, code: ProblemCode) -> Result<()> {
        self.run("DELETE FROM problems WHERE owner = ?1 AND +code = ?2", (owner, code))
    }

    pub fn add_problems(&self, owner: &str, problems: &[Problem]) -> Result<()> {
        problems.iter().try_for_each(|problem| {
            self.run(
                "INSERT INTO problems VALUES (?1, ?2, ?3, ?4, ?5)",
                (owner, &problem.path, problem.line, problem.code, &problem.message),
            )
        })
    }
}
