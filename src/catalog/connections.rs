//! The connections to one database: readers for any number of threads, and one writer.
//!
//! Each is made when it is first wanted, so a process that asks one question reads the schema once
//! and starts no thread.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::model::{Error, Result};

/// A writer waits this long for another process's transaction, such as a first index.
const PATIENCE: Duration = Duration::from_secs(600);
const MAX_READERS: u32 = 64;
const CACHED_STATEMENTS: usize = 96;
/// This also loads the schema, so damage to it shows at once.
const READER: &str = "PRAGMA cache_size = -32768; PRAGMA query_only = 1";
/// NORMAL can lose the last commits in a power cut, never the file; the next pass redoes them.
const WRITER: &str = "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 8388608";

pub(super) struct Connections {
    file: PathBuf,
    flags: OpenFlags,
    /// For whoever finds `first` in use.
    pool: OnceLock<r2d2::Pool<SqliteConnectionManager>>,
    first: Mutex<Connection>,
    writer: Mutex<Option<Connection>>,
}

impl Connections {
    /// `check` sees the database before its schema is loaded. Only this first connection may create the file.
    pub fn open<T>(file: &Path, flags: OpenFlags, check: impl FnOnce(&Connection) -> Result<T>) -> Result<(Self, T)> {
        let first = Connection::open_with_flags(file, flags)?;
        prepare(&first)?;
        let checked = check(&first)?;
        first.execute_batch(READER)?;
        let (file, flags) = (file.to_owned(), flags - OpenFlags::SQLITE_OPEN_CREATE);
        Ok((Self { file, flags, pool: OnceLock::new(), first: Mutex::new(first), writer: Mutex::default() }, checked))
    }

    pub fn with_reader<T>(&self, ask: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        match self.first.try_lock() {
            Some(mut first) => ask(&mut first),
            None => ask(&mut *self.pool().get().map_err(|error| Error::Catalog(error.to_string()))?),
        }
    }

    /// Waits for the thread that has it.
    pub fn writer(&self) -> Result<MappedMutexGuard<'_, Connection>> {
        let mut held = self.writer.lock();
        let writer = match held.take() {
            Some(writer) => writer,
            None => {
                let writer = Connection::open_with_flags(&self.file, self.flags)?;
                prepare(&writer).and_then(|()| writer.execute_batch(WRITER)).map(|()| writer)?
            }
        };
        Ok(MutexGuard::map(held, |held| held.insert(writer)))
    }

    fn pool(&self) -> &r2d2::Pool<SqliteConnectionManager> {
        self.pool.get_or_init(|| {
            let manager = SqliteConnectionManager::file(&self.file)
                .with_flags(self.flags)
                .with_init(|reader| prepare(reader).and_then(|()| reader.execute_batch(READER)));
            // No connection is timed out, so an idle pool does no work.
            r2d2::Pool::builder()
                .max_size(MAX_READERS)
                .min_idle(Some(0))
                .idle_timeout(None)
                .max_lifetime(None)
                .test_on_check_out(false)
                .error_handler(Box::new(r2d2::NopErrorHandler))
                .build_unchecked(manager)
        })
    }
}

fn prepare(connection: &Connection) -> rusqlite::Result<()> {
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    // Otherwise a statement on a table with a partial index is compiled anew for each value bound to it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.busy_timeout(PATIENCE)
}
