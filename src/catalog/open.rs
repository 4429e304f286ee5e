//! Opening the database, and bringing its schema up to date.

use std::path::Path;
use std::time::Duration;

use parking_lot::Mutex;
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};

use super::{Catalog, FILE};
use crate::model::{Error, Guid, ProjectKind, Result};

/// Released migrations never change. A new schema is a new one at the end.
const MIGRATIONS: [&str; 1] = [include_str!("../../migrations/01-catalog/up.sql")];
/// A writer waits this long for another process's transaction, such as a first index.
const PATIENCE: Duration = Duration::from_secs(600);
const MAX_READERS: u32 = 64;

/// A database that is open but may still need [`Opened::migrate`].
pub(crate) struct Opened {
    connection: Connection,
    manager: SqliteConnectionManager,
    version: usize,
}

impl Opened {
    /// Opens `file`, creating it empty if it is absent.
    pub fn file(file: &Path) -> Result<Self> {
        Self::at(file, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)
    }

    /// An empty database that lives as long as its [`Catalog`].
    pub fn in_memory() -> Result<Self> {
        Self::at(Path::new(&format!("file:/assetdb-{}?vfs=memdb", Guid::random())), OpenFlags::default())
    }

    fn at(file: &Path, flags: OpenFlags) -> Result<Self> {
        let connection = Connection::open_with_flags(file, flags)?;
        connection.busy_timeout(PATIENCE)?;
        let found: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if found as usize > MIGRATIONS.len() {
            return Err(Error::TooNew { path: file.to_owned(), found, supported: MIGRATIONS.len() as u32 });
        }
        // NORMAL can lose the last commits in a power cut, never the file; the next pass redoes them.
        // These also load the schema, so damage to it shows here.
        connection.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 8388608",
        )?;
        let manager =
            SqliteConnectionManager::file(file).with_flags(flags - OpenFlags::SQLITE_OPEN_CREATE).with_init(|reader| {
                reader.busy_timeout(PATIENCE)?;
                reader.set_prepared_statement_cache_capacity(64);
                reader.execute_batch("PRAGMA cache_size = -32768; PRAGMA query_only = 1")
            });
        Ok(Self { connection, manager, version: found as usize })
    }

    pub fn is_current(&self) -> bool {
        self.version == MIGRATIONS.len()
    }

    /// The caller keeps other processes out meanwhile.
    pub fn migrate(&mut self) -> Result<()> {
        self.connection.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")?;
        Migrations::new(MIGRATIONS.map(M::up).to_vec()).to_latest(&mut self.connection).map_err(|error| match error {
            // A plain SQL error here means that the file holds someone else's tables.
            rusqlite_migration::Error::RusqliteError { err, .. } if !err.to_string().contains("already exists") => {
                err.into()
            }
            other => Error::corrupt(FILE, format!("it is not a catalog: {other}")),
        })
    }

    pub fn into_catalog(self, kind: ProjectKind) -> Result<Catalog> {
        self.connection.set_prepared_statement_cache_capacity(96);
        // No connection is made until one is wanted, and none is timed out, so an idle pool does no work.
        let readers = r2d2::Pool::builder()
            .max_size(MAX_READERS)
            .min_idle(Some(0))
            .idle_timeout(None)
            .max_lifetime(None)
            .test_on_check_out(false)
            .error_handler(Box::new(r2d2::NopErrorHandler))
            .build_unchecked(self.manager);
        Ok(Catalog { kind, readers, writer: Mutex::new(self.connection), graph: Mutex::default() })
    }
}
