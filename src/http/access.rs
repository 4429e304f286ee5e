//! The token, and the file through which local tools find a running service.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::model::{Error, Guid, Result};

const FILE_NAME: &str = "service.json";
/// Locked while a service runs. Unlike the file above, the lock cannot outlive its process.
const LOCK_NAME: &str = "AssetDB.service";

/// 64 hex digits from the system's random source.
pub(super) fn new_token() -> String {
    format!("{}{}", Guid::random(), Guid::random()).replace('-', "")
}

/// The right to be a library's one service.
pub(super) struct Claim {
    folder: PathBuf,
    lock: File,
}

impl Claim {
    /// Refuses if another service has it, and says where that one is.
    pub fn take(library: &Path) -> Result<Self> {
        let path = library.join(LOCK_NAME);
        let lock = File::options().append(true).create(true).read(true).open(&path);
        let lock = lock.map_err(Error::io("write", &path))?;
        // Any other failure means a file system with no locks, which is no reason not to serve.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::refused(already_served(&library.join(FILE_NAME))));
        }
        Ok(Self { folder: library.to_owned(), lock })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started shares the file.
        let _ = self.lock.unlock();
    }
}

fn already_served(access_file: &Path) -> String {
    // It is absent while the other service starts, and unreadable if that is another user's.
    let bytes = std::fs::read(access_file).unwrap_or_default();
    let access: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let place = match access["url"].as_str() {
        Some(url) => format!("at {url}, by process {}", access["pid"]),
        None => "by another process".to_owned(),
    };
    format!(
        "this project is already served {place}\nUse that service, whose token is in {}, or stop it first.",
        access_file.display()
    )
}

/// `service.json` in the library folder, for as long as this value lives.
pub(super) struct AccessFile {
    claim: Claim,
    text: String,
}

impl AccessFile {
    pub fn create(claim: Claim, url: &str, token: &str) -> Result<Self> {
        let text = format!("{}\n", serde_json::json!({ "url": url, "token": token, "pid": std::process::id() }));
        let file = Self { claim, text };
        file.write().map_err(Error::io("write", file.path()))?;
        Ok(file)
    }

    /// Takes the claim and writes the file again, if they went with a deleted library.
    pub fn restore(&mut self) {
        if let Err(error) = self.try_restore() {
            tracing::warn!("{error}");
        }
    }

    fn try_restore(&mut self) -> Result<()> {
        if self.path().exists() {
            return Ok(());
        }
        if !self.claim.folder.join(LOCK_NAME).exists() {
            self.claim = Claim::take(&self.claim.folder)?;
        }
        self.write().map_err(Error::io("write", self.path()))
    }

    fn path(&self) -> PathBuf {
        self.claim.folder.join(FILE_NAME)
    }

    fn write(&self) -> std::io::Result<()> {
        // A temporary file is private from its first moment, so the token is never readable by others.
        let mut file = tempfile::NamedTempFile::new_in(&self.claim.folder)?;
        file.write_all(self.text.as_bytes())?;
        file.persist(self.path())?;
        Ok(())
    }
}

impl Drop for AccessFile {
    fn drop(&mut self) {
        // If the library was replaced, the file may be another service's.
        if std::fs::read_to_string(self.path()).is_ok_and(|text| text == self.text) {
            // A file left behind only holds a token that no longer works.
            let _ = std::fs::remove_file(self.path());
        }
    }
}
