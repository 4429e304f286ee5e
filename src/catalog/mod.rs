//! `AssetDB.sqlite`, and all the SQL.
//!
//! WAL mode; one writer, whose transactions are short and never span an import; readers on a pool.
//! It stores what it is given, and decides nothing.

pub(crate) mod analysis;
mod assets;
pub(crate) mod browse;
mod bulk;
mod columns;
mod connections;
mod copy;
mod edges;
pub(crate) mod edits;
mod events;
mod findings;
mod guesses;
mod history;
mod imports;
mod listings;
mod open;
pub(crate) mod packing;
mod paths;
mod problems;
mod project_graph;
mod pruning;
mod records;
pub(crate) mod search;
mod texture_uses;

use std::cell::RefCell;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use assets::Located;
pub(crate) use bulk::Table;
pub(crate) use columns::{ANY_PATH, guid_key, name_key, path_key};
pub(crate) use edges::{FlawedLink, Link, Wait};
pub(crate) use events::EVENTS_KEPT;
pub(crate) use imports::{Attempt, Import, Outcome, StaleImport};
pub(crate) use open::Opened;
use parking_lot::Mutex;
pub(crate) use project_graph::{AssetSet, ProjectGraph};
use rusqlite::types::FromSql;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row, ToSql, TransactionBehavior, TransactionState};
pub(crate) use texture_uses::TextureUse;

use crate::model::graph::Graph;
use crate::model::{Error, IdFormat, Result};

/// The name of the database file.
pub(crate) const FILE: &str = "AssetDB.sqlite";

pub(crate) struct Catalog {
    id_format: IdFormat,
    connections: connections::Connections,
    /// With the generation that it was built from.
    graph: Mutex<Option<(i64, Arc<Graph>)>>,
}

/// A connection to run queries on.
pub(crate) struct Reader<'a> {
    sql: &'a Connection,
    id_format: IdFormat,
    catalog: &'a Catalog,
}

/// An open write transaction. It reads its own changes.
pub(crate) struct Writer<'a> {
    reader: Reader<'a>,
    text_index: RefCell<records::TextIndexChanges>,
}

impl<'a> Deref for Writer<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}

/// How a write transaction ends if all goes well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Commit,
    /// For a dry run.
    RollBack,
}

impl Catalog {
    /// Runs `ask` on one unchanging snapshot.
    pub fn read<T>(&self, ask: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        self.connections.with_reader(|connection| {
            let snapshot = connection.transaction()?;
            ask(&Reader { sql: &snapshot, id_format: self.id_format, catalog: self })
        })
    }

    /// As [`read`](Self::read) without the snapshot, which would double the cost of one statement.
    pub fn peek<T>(&self, ask: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        self.connections.with_reader(|sql| ask(&Reader { sql, id_format: self.id_format, catalog: self }))
    }

    /// Runs `change` in one transaction. An error rolls it back.
    pub fn write<T>(&self, ending: Ending, change: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        self.transact(ending, change).map_err(|error| connections::naming_full_disk(self.connections.file(), error))
    }

    /// Whether a [`write`](Self::write) would have to wait.
    pub fn is_being_written(&self) -> bool {
        self.connections.is_being_written()
    }

    fn transact<T>(&self, ending: Ending, change: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        let mut connection = self.connections.writer()?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let writer = Writer {
            reader: Reader { sql: &transaction, id_format: self.id_format, catalog: self },
            text_index: RefCell::default(),
        };
        let result = change(&writer)?;
        if ending == Ending::Commit {
            writer.update_text_index()?;
            transaction.commit()?;
            self.connections.trim_log(&connection);
            self.connections.trim_cache(&connection);
        }
        Ok(result)
    }
}

/// A fact about the catalog as a whole.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fact {
    /// The fingerprint of the configuration and handlers of the last full pass.
    Configuration,
    AssetCount,
    /// Grows whenever an asset or an edge changes.
    Generation,
    /// The stamp of `Imports/` after our own last change to it.
    ImportsStamp,
    /// The generation, mixed with the registry's stamp, when the two last agreed.
    Registry,
    /// One bit for each kind of uncooked source that the user has been told of.
    HintedKinds,
    /// How many rows have left the text index since it was last compacted.
    TextIndexRemovals,
}

impl Fact {
    fn key(self) -> &'static str {
        match self {
            Self::Configuration => "configuration",
            Self::AssetCount => "asset_count",
            Self::Generation => "generation",
            Self::ImportsStamp => "imports_stamp",
            Self::Registry => "registry",
            Self::HintedKinds => "hinted_kinds",
            Self::TextIndexRemovals => "text_index_removals",
        }
    }
}

impl Reader<'_> {
    pub fn fact(&self, fact: Fact) -> Result<Option<i64>> {
        self.value("SELECT value FROM meta WHERE key = ?1", [fact.key()])
    }

    /// The dependency graph of this snapshot, built only when it has changed.
    pub fn graph(&self) -> Result<Arc<Graph>> {
        if self.sql.transaction_state(None::<&str>)? == TransactionState::Write {
            // A dry run's generation is rolled back, and its number used again.
            return Ok(Arc::new(self.load_graph()?));
        }
        let generation = self.fact(Fact::Generation)?.unwrap_or(0);
        let mut cached = self.catalog.graph.lock();
        match &*cached {
            Some((built, graph)) if *built == generation => Ok(Arc::clone(graph)),
            _ => Ok(Arc::clone(&cached.insert((generation, Arc::new(self.load_graph()?))).1)),
        }
    }

    /// Whether a diff pass has ever finished.
    pub fn is_indexed(&self) -> Result<bool> {
        Ok(self.fact(Fact::Configuration)?.is_some())
    }

    pub fn check_indexed(&self) -> Result<()> {
        if self.is_indexed()? { Ok(()) } else { Err(Error::NotIndexed) }
    }

    /// Runs `work` with a page cache of this size.
    fn with_cache<T>(&self, kibibytes: i64, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let usual: i64 = self.sql.pragma_query_value(None, "cache_size", |row| row.get(0))?;
        self.sql.pragma_update(None, "cache_size", -kibibytes)?;
        let result = work();
        self.sql.pragma_update(None, "cache_size", usual)?;
        result
    }

    fn rows<T>(&self, sql: &str, params: impl Params, map: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.sql.prepare_cached(sql)?.query_map(params, map)?.collect::<rusqlite::Result<_>>()?)
    }

    fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        map: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.sql.prepare_cached(sql)?.query_row(params, map).optional()?)
    }

    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        self.row(sql, params, |row| row.get(0))
    }

    fn values<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.rows(sql, params, |row| row.get(0))
    }
}

impl Writer<'_> {
    pub fn set_fact(&self, fact: Fact, value: i64) -> Result<()> {
        self.run("INSERT OR REPLACE INTO meta VALUES (?1, ?2)", [&fact.key() as &dyn ToSql, &value])
    }

    fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.sql.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Corrupt {
                path: PathBuf::from(FILE),
                message: format!("{error}; the next sync sets it aside and rebuilds it"),
            },
            Some(ErrorCode::DiskFull) => Self::Catalog(connections::DISK_FULL.to_owned()),
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen) => {
                Self::Catalog(format!("{error}; make the library folder writable, or choose another"))
            }
            _ => Self::Catalog(error.to_string()),
        }
    }
}

/// Whether `error` says that the database file itself is damaged.
pub(crate) fn is_damage(error: &Error) -> bool {
    matches!(error, Error::Corrupt { path, .. } if path.as_os_str() == FILE)
}
