//! What the asset browser shows of the catalog: every asset in brief, labels in use, and neighbors.

use super::{Reader, columns};
use crate::model::{AssetId, AssetType, Direction, EdgeKind, Result};

/// An asset, as far as folders and sizes need it.
pub(crate) struct Brief {
    pub id: AssetId,
    pub path: Box<str>,
    pub asset_type: AssetType,
    pub size: u64,
}

/// An asset that is one step from another.
pub(crate) struct Adjacent {
    pub id: AssetId,
    pub asset_type: AssetType,
    /// Its file name, folded.
    pub name: String,
    /// `Input` if any of the references between the two is one.
    pub kind: EdgeKind,
    /// The first line of the user's own file that names the other.
    pub line: Option<u32>,
}

macro_rules! select_adjacent {
    ($near:literal, $far:literal) => {
        concat!(
            "SELECT a.id, a.type, min(e.kind), min(iif(e.in_sidecar, NULL, e.line)), a.name
             FROM dependencies e CROSS JOIN assets a ON a.id = e.",
            $far,
            " WHERE a.id <> ?1 AND e.",
            $near,
            " = ?1 GROUP BY a.id ORDER BY a.path"
        )
    };
}

impl Reader<'_> {
    /// Every asset, in no order.
    pub fn briefs(&self) -> Result<Vec<Brief>> {
        self.rows("SELECT id, path, type, size FROM assets", [], |row| {
            Ok(Brief {
                id: row.get(0)?,
                path: row.get(1)?,
                asset_type: row.get(2)?,
                size: row.get::<_, i64>(3)? as u64,
            })
        })
    }

    /// Each set of labels that assets have, and how many have it.
    pub fn label_sets(&self) -> Result<Vec<(Vec<String>, usize)>> {
        self.rows("SELECT labels, count(*) FROM assets WHERE tags <> '' GROUP BY tags", [], |row| {
            Ok((columns::labels(row, 0)?, row.get::<_, i64>(1)? as usize))
        })
    }

    /// A number that all but surely changes with the stored problems.
    pub fn problems_mark(&self) -> Result<i64> {
        const SQL: &str = "SELECT count(*) + coalesce(sum(octet_length(path) * octet_length(message) + coalesce(line, 0)), 0) FROM problems";
        Ok(self.value(SQL, [])?.unwrap_or(0))
    }

    /// The other assets one step from `id`, by path.
    pub fn adjacent(&self, id: AssetId, direction: Direction) -> Result<Vec<Adjacent>> {
        let sql = match direction {
            Direction::Deps => select_adjacent!("from_id", "to_id"),
            Direction::Users => select_adjacent!("to_id", "from_id"),
        };
        self.rows(sql, [id], |row| {
            Ok(Adjacent {
                id: row.get(0)?,
                asset_type: row.get(1)?,
                kind: row.get(2)?,
                line: row.get(3)?,
                name: row.get(4)?,
            })
        })
    }
}
