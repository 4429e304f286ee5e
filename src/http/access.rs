//! The token, and the file through which local tools find a running service.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::model::{Error, Guid, Result};

const FILE_NAME: &str = "service.json";

/// 64 hex digits from the system's random source.
pub(super) fn new_token() -> String {
    format!("{}{}", Guid::random(), Guid::random()).replace('-', "")
}

/// `service.json` in the library folder, for as long as this value lives.
pub(super) struct AccessFile {
    folder: PathBuf,
    text: String,
}

impl AccessFile {
    pub fn create(library: &Path, url: &str, token: &str) -> Result<Self> {
        let text = format!("{}\n", serde_json::json!({ "url": url, "token": token, "pid": std::process::id() }));
        let file = Self { folder: library.to_owned(), text };
        file.write().map_err(Error::io("write", file.path()))?;
        Ok(file)
    }

    /// Writes the file again if it went with a deleted library.
    pub fn restore(&self) {
        if !self.path().exists()
            && let Err(error) = self.write()
        {
            tracing::warn!("cannot write {}: {error}", self.path().display());
        }
    }

    fn path(&self) -> PathBuf {
        self.folder.join(FILE_NAME)
    }

    fn write(&self) -> std::io::Result<()> {
        // A temporary file is private from its first moment, so the token is never readable by others.
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(self.text.as_bytes())?;
        file.persist(self.path())?;
        Ok(())
    }
}

impl Drop for AccessFile {
    fn drop(&mut self) {
        // A service started later has put its own file here, which must stay.
        if std::fs::read_to_string(self.path()).is_ok_and(|text| text == self.text) {
            // A file left behind only holds a token that no longer works.
            let _ = std::fs::remove_file(self.path());
        }
    }
}
