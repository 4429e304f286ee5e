//! A private copy of a catalog, from which a scratch workspace can start.

use std::path::Path;

use rusqlite::{Connection, OpenFlags, ffi};

use super::open::open_immutable;
use super::{FILE, Writer};
use crate::model::{AssetId, Error, Result};

/// Copies one committed state of the catalog at `from` to a new file, and writes nothing beside `from`.
///
/// Only SQLite may open it: closing the file by other means would drop this process's locks on it.
pub(super) fn copy_file(from: &Path, to: &Path) -> Result<()> {
    if from.with_file_name(format!("{FILE}-wal")).exists() {
        return back_up(&Connection::open_with_flags(from, OpenFlags::SQLITE_OPEN_READ_ONLY)?, to);
    }
    // Nobody has it open. An ordinary reader would make the log's files, and this one takes no lock.
    let modified = || from.metadata().and_then(|found| found.modified()).map_err(Error::io("read", from));
    let before = modified()?;
    let (uri, flags) = open_immutable(from);
    back_up(&Connection::open_with_flags(uri, flags)?, to)?;
    if modified()? == before { Ok(()) } else { Err(Error::Catalog("it changed while it was copied".to_owned())) }
}

fn back_up(source: &Connection, to: &Path) -> Result<()> {
    let copy = Connection::open(to)?;
    copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    // SAFETY: both connections outlive the backup, which is finished here, and no other thread has them.
    let code = unsafe {
        let backup = ffi::sqlite3_backup_init(copy.handle(), c"main".as_ptr(), source.handle(), c"main".as_ptr());
        if backup.is_null() {
            ffi::SQLITE_ERROR
        } else {
            let code = ffi::sqlite3_backup_step(backup, -1);
            ffi::sqlite3_backup_finish(backup);
            code
        }
    };
    if code == ffi::SQLITE_DONE {
        Ok(())
    } else {
        Err(rusqlite::Error::SqliteFailure(ffi::Error::new(code), None).into())
    }
}

impl Writer<'_> {
    /// Forgets what a first index of the same files could not know: the past, and how cooks went.
    /// Returns the assets that must now be linked again.
    pub fn forget_history(&self) -> Result<Vec<AssetId>> {
        self.sql.execute_batch(
            "DELETE FROM tombstones; DELETE FROM former_paths; DELETE FROM guesses; DELETE FROM outside_inputs;
             DELETE FROM imports WHERE outcome > 1;
             UPDATE asset_details SET copied_from = NULL WHERE copied_from IS NOT NULL;
             UPDATE findings SET findings = x'', has_warnings = 0, is_applied = 0;",
        )?;
        self.values("SELECT DISTINCT from_id FROM dependencies WHERE written IS NOT NULL", [])
    }
}
