//! Opening the database, and bringing its schema up to date.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{ErrorCode, OpenFlags};
use rusqlite_migration::{M, Migrations};

use super::connections::{Connections, naming_full_disk};
use super::copy::copy_file;
use super::{Catalog, FILE};
use crate::model::{Error, Guid, IdFormat, Result};

/// Released migrations never change. A new schema is a new one at the end.
const MIGRATIONS: [&str; 8] = [
    include_str!("../../migrations/01-catalog/up.sql"),
    include_str!("../../migrations/02-former-paths/up.sql"),
    include_str!("../../migrations/03-texture-uses/up.sql"),
    include_str!("../../migrations/04-findings/up.sql"),
    include_str!("../../migrations/05-guesses/up.sql"),
    include_str!("../../migrations/06-recipes/up.sql"),
    include_str!("../../migrations/07-text-index/up.sql"),
    include_str!("../../migrations/08-event-details/up.sql"),
];

/// A database that is open but may still need [`Opened::migrate`].
pub(crate) struct Opened {
    connections: Connections,
    version: usize,
}

impl Opened {
    /// Opens `file`, creating it empty if it is absent.
    pub fn file(file: &Path) -> Result<Self> {
        Self::at(file, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI).map_err(|error| naming_full_disk(file, error))
    }

    /// As [`file`](Self::file), also in a folder that cannot be written, where SQLite cannot make
    /// the files that readers share. Nothing may change the database while it is open that way.
    pub fn file_even_if_read_only(file: &Path) -> Result<Self> {
        match Self::file(file) {
            // A log holds commits that the file lacks, and cannot be read this way.
            Err(Error::Catalog(_)) if !has_log(file) => {
                let (uri, flags) = open_immutable(file);
                Self::at(&uri, flags)
            }
            outcome => outcome,
        }
    }

    /// An empty database that lives as long as its [`Catalog`].
    pub fn in_memory() -> Result<Self> {
        Self::at(Path::new(&format!("file:/assetdb-{}?vfs=memdb", Guid::random())), OpenFlags::default())
    }

    /// A copy of the catalog at `file`, in a temporary folder that lives as long as its [`Catalog`].
    pub fn copy_of(file: &Path) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(Error::io("write in", std::env::temp_dir()))?;
        copy_file(file, &folder.path().join(FILE))?;
        let mut opened = Self::file(&folder.path().join(FILE))?;
        opened.connections.temporary_folder = Some(folder);
        opened.connections.writer()?.execute_batch("PRAGMA synchronous = OFF")?;
        Ok(opened)
    }

    fn at(file: &Path, flags: OpenFlags) -> Result<Self> {
        let (connections, version) = Connections::open(file, flags, |connection| {
            let found: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
            if found as usize > MIGRATIONS.len() {
                return Err(Error::TooNew { path: file.to_owned(), found, supported: MIGRATIONS.len() as u32 });
            }
            Ok(found as usize)
        })?;
        Ok(Self { connections, version })
    }

    pub fn is_current(&self) -> bool {
        self.version == MIGRATIONS.len()
    }

    /// The caller keeps other processes out meanwhile.
    pub fn migrate(&mut self) -> Result<()> {
        self.run_migrations().map_err(|error| naming_full_disk(self.connections.file(), error))
    }

    fn run_migrations(&self) -> Result<()> {
        let mut writer = self.connections.writer()?;
        writer.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")?;
        Migrations::new(MIGRATIONS.map(M::up).to_vec()).to_latest(&mut writer).map_err(|error| match error {
            // A plain SQL error here means that the file holds someone else's tables.
            rusqlite_migration::Error::RusqliteError { err, .. }
                if err.sqlite_error_code().is_some_and(|code| code != ErrorCode::Unknown) =>
            {
                err.into()
            }
            other => Error::corrupt(FILE, format!("it is not a catalog: {other}")),
        })?;
        // The first reader joins the log now, while the file's name is sure to mean this file.
        self.connections.with_reader(|reader| Ok(reader.query_row("SELECT count(*) FROM meta", [], |_| Ok(()))?))
    }

    pub fn into_catalog(self, id_format: IdFormat) -> Catalog {
        Catalog { id_format, connections: self.connections, graph: Mutex::default() }
    }
}

/// How to read `file` with no lock and no log.
pub(super) fn open_immutable(file: &Path) -> (PathBuf, OpenFlags) {
    let path = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    (format!("file:{path}?immutable=1").into(), flags)
}

fn has_log(file: &Path) -> bool {
    file.with_file_name(format!("{FILE}-wal")).metadata().is_ok_and(|log| log.len() > 0)
}

#[cfg(test)]
mod tests {
    use rusqlite::StatementStatus;

    use super::*;
    use crate::catalog::assets::select_assets;

    #[test]
    fn a_look_up_is_compiled_once() {
        let mut opened = Opened::in_memory().unwrap();
        opened.migrate().unwrap();
        let compilations = opened.connections.with_reader(|reader| {
            let mut look_up = reader.prepare(select_assets!("WHERE a.guid = ?1"))?;
            for _ in 0..3 {
                assert!(!look_up.exists([Guid::random()])?);
            }
            Ok(look_up.get_status(StatementStatus::RePrepare))
        });
        assert_eq!(compilations.unwrap(), 0);
    }
}
