//! Filling empty tables, as a first index does.

use super::Writer;
use crate::model::Result;

/// SQLite sorts in runs of its cache's size. Short runs suit the processor's cache, and share out among threads.
const SORTING_KIB: i64 = 16 << 10;
/// Resolving references reads all over `assets`, at a time when the pass has let go of its own memory.
const LINKING_KIB: i64 = 256 << 10;

/// The tables that a first index fills in bulk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Table {
    Assets,
    SubAssets,
    Dependencies,
}

impl Table {
    fn name(self) -> &'static str {
        match self {
            Self::Assets => "assets",
            Self::SubAssets => "sub_assets",
            Self::Dependencies => "dependencies",
        }
    }
}

impl Writer<'_> {
    /// Runs `fill` with the indexes of `tables` set aside. For a table that starts empty, sorting
    /// once afterwards is quicker than keeping them in order.
    pub fn without_indexes<T>(&self, tables: &[Table], fill: impl FnOnce() -> Result<T>) -> Result<T> {
        const INDEXES: &str =
            "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND tbl_name = ?1 AND sql NOT NULL";
        if tables.is_empty() {
            return fill();
        }
        let mut indexes: Vec<(String, String)> = Vec::new();
        for table in tables {
            indexes.extend(self.rows(INDEXES, [table.name()], |row| row.try_into())?);
        }
        indexes.iter().try_for_each(|(name, _)| self.sql.execute_batch(&format!("DROP INDEX \"{name}\"")))?;
        let result = if tables.contains(&Table::Dependencies) { self.with_cache(LINKING_KIB, fill) } else { fill() }?;
        let sort = || indexes.iter().try_for_each(|(_, create)| Ok(self.sql.execute_batch(create)?));
        self.with_cache(SORTING_KIB, sort)?;
        Ok(result)
    }
}
