//! The connections to one database: readers for any number of threads, and one writer.
//!
//! Each is made when it is first wanted, so a process that asks one query reads the schema once
//! and starts no thread.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::model::{Error, Result, is_disk_full};

/// A writer waits this long for another process's transaction, such as a first index.
const PATIENCE: Duration = Duration::from_secs(600);
const MAX_READERS: u32 = 64;
const CACHED_STATEMENTS: usize = 96;
/// This also loads the schema, so damage to it shows at once.
const READER: &str = "PRAGMA cache_size = -32768; PRAGMA query_only = 1";
/// NORMAL can lose the last commits in a power cut, never the file; the next pass redoes them.
const WRITER: &str =
    "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 8388608; PRAGMA threads = 4";
/// The writer tries to empty the write-ahead log each time it has grown by this much.
const LOG_STEP: u64 = 32 << 20;
/// How long it then waits for readers. One that takes longer leaves the log as it is.
const LOG_PATIENCE: Duration = Duration::from_millis(250);
/// How long the writer keeps the pages that it has touched.
const CACHE_LIFETIME: Duration = Duration::from_secs(5);
/// The least that SQLite needs for its index of the log.
const PROBE_BYTES: usize = 32 << 10;
pub(super) const DISK_FULL: &str = "the disk is full; free some space";

pub(super) struct Connections {
    file: PathBuf,
    flags: OpenFlags,
    /// For whoever finds `first` in use.
    pool: OnceLock<r2d2::Pool<SqliteConnectionManager>>,
    first: Mutex<Connection>,
    writer: Mutex<Option<Connection>>,
    /// The size of the log after the last try at emptying it, or its least size since.
    log_floor: AtomicU64,
    cache_emptied: Mutex<Instant>,
    /// Where a copy lies. It comes last, so that it is removed after the connections are closed.
    pub temporary_folder: Option<tempfile::TempDir>,
}

impl Connections {
    /// `check` sees the database before its schema is loaded. Only this first connection may create the file.
    pub fn open<T>(file: &Path, flags: OpenFlags, check: impl FnOnce(&Connection) -> Result<T>) -> Result<(Self, T)> {
        let first = Connection::open_with_flags(file, flags)?;
        prepare(&first)?;
        let checked = check(&first)?;
        first.execute_batch(READER)?;
        let (file, flags) = (file.to_owned(), flags - OpenFlags::SQLITE_OPEN_CREATE);
        let (pool, writer, log_floor, temporary_folder) = Default::default();
        let cache_emptied = Mutex::new(Instant::now());
        Ok((
            Self { file, flags, pool, first: Mutex::new(first), writer, log_floor, cache_emptied, temporary_folder },
            checked,
        ))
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

    /// Whether another thread or process is in the middle of a write.
    pub fn is_being_written(&self) -> bool {
        if self.writer.is_locked() {
            return true;
        }
        let Ok(writer) = self.writer() else { return false };
        let _ = writer.busy_timeout(Duration::ZERO);
        let probe = writer.execute_batch("BEGIN IMMEDIATE; ROLLBACK");
        let _ = writer.busy_timeout(PATIENCE);
        probe.is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy))
    }

    /// SQLite starts its log afresh only when it finds no reader in it, which in a busy service is never.
    pub fn trim_log(&self, writer: &Connection) {
        let mut log = self.file.clone().into_os_string();
        log.push("-wal");
        let size = || std::fs::metadata(&log).map_or(0, |log| log.len());
        let before = size();
        if before.saturating_sub(self.log_floor.fetch_min(before, Relaxed)) > LOG_STEP {
            // The commit stands whatever happens here, and a later one tries again.
            let _ = writer.busy_timeout(LOG_PATIENCE);
            let _ = writer.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
            let _ = writer.busy_timeout(PATIENCE);
            self.log_floor.store(size(), Relaxed);
        }
    }

    /// The writer's cache is sized for a first index. Left alone, it would fill with pages that a
    /// service touched once, long ago.
    pub fn trim_cache(&self, writer: &Connection) {
        let mut emptied = self.cache_emptied.lock();
        if emptied.elapsed() >= CACHE_LIFETIME {
            *emptied = Instant::now();
            let _ = writer.execute_batch("PRAGMA shrink_memory");
        }
    }

    pub fn file(&self) -> &Path {
        &self.file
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

/// SQLite calls a full disk an I/O error unless a plain write met it, so the disk itself is asked.
pub(super) fn naming_full_disk(file: &Path, error: Error) -> Error {
    let Error::Catalog(_) = &error else { return error };
    let Some(folder) = file.parent().filter(|folder| folder.is_absolute()) else { return error };
    let probe = tempfile::tempfile_in(folder).and_then(|mut probe| {
        probe.write_all(&[1; PROBE_BYTES])?;
        probe.sync_data()
    });
    if probe.is_err_and(|cause| is_disk_full(&cause)) { Error::Catalog(DISK_FULL.to_owned()) } else { error }
}

fn prepare(connection: &Connection) -> rusqlite::Result<()> {
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    // Otherwise a statement on a table with a partial index is compiled anew for each value bound to it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.busy_timeout(PATIENCE)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::thread;

    use super::*;
    use crate::catalog::{Ending, FILE, Opened};
    use crate::model::IdFormat;

    #[test]
    fn the_log_stays_short_although_someone_is_always_reading() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(FILE);
        let mut opened = Opened::file(&file).unwrap();
        opened.migrate().unwrap();
        let catalog = opened.into_catalog(IdFormat::Uuid);
        let (is_done, log) = (AtomicBool::new(false), folder.path().join("AssetDB.sqlite-wal"));

        let longest = thread::scope(|scope| {
            scope.spawn(|| {
                let readers = [(); 2].map(|()| Connection::open(&file).unwrap());
                // One lets go of its snapshot only while the other holds one, like a slow query.
                for reader in readers.iter().cycle().take_while(|_| !is_done.load(Relaxed)) {
                    let end = if reader.is_autocommit() { "" } else { "COMMIT;" };
                    reader.execute_batch(&format!("{end} BEGIN")).unwrap();
                    reader.query_row("SELECT count(*) FROM meta", [], |_| Ok(())).unwrap();
                    thread::sleep(LOG_PATIENCE / 25);
                }
            });
            let write_a_mebibyte = |_| {
                let sql = "INSERT OR REPLACE INTO directories VALUES ('', randomblob(1 << 20))";
                catalog.write(Ending::Commit, |writer| writer.run(sql, [])).ok()?;
                Some(log.metadata().ok()?.len())
            };
            let sizes: Option<Vec<_>> = (0..(5 * LOG_STEP) >> 20).map(write_a_mebibyte).collect();
            is_done.store(true, Relaxed);
            sizes.unwrap().into_iter().max().unwrap()
        });
        assert!(longest < 4 * LOG_STEP, "{longest}");
    }
}
