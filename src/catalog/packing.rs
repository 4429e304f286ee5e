//! What packing and the loose source ask of the catalog.

use super::Reader;
use crate::model::{AssetId, AssetPath, EdgeKind, Guid, Problem, Result};

/// The far end of an edge.
pub(crate) struct Need {
    pub id: AssetId,
    pub guid: Guid,
    pub kind: EdgeKind,
}

impl Reader<'_> {
    /// The id and path of every asset that is a file.
    pub fn file_paths(&self) -> Result<Vec<(AssetId, AssetPath)>> {
        self.rows("SELECT id, path FROM assets WHERE type <> 'folder'", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The files that an asset needs directly.
    pub fn needs(&self, id: AssetId) -> Result<Vec<Need>> {
        self.rows(
            "SELECT a.id, a.guid, e.kind FROM dependencies e CROSS JOIN assets a ON a.id = e.to_id
             WHERE e.from_id = ?1 AND a.type <> 'folder'",
            [id],
            |row| Ok(Need { id: row.get(0)?, guid: row.get(1)?, kind: row.get(2)? }),
        )
    }

    /// Each stored problem, with the path of the asset or folder that it belongs to.
    pub fn problems_with_owners(&self) -> Result<Vec<(String, Problem)>> {
        self.rows("SELECT code, path, message, line, owner FROM problems", [], |row| {
            Ok((row.get(4)?, super::problems::problem(row)?))
        })
    }
}
