//! The cache that a team shares: verification, retries, and when to give up on it.
//!
//! SidecarError here never fails a sync. It gives one warning, and the work is done locally.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::folder::Folder;
use super::remote::{Failure, MAX_ENTRY_SIZE, Remote, TimeLimit};
use super::{Shelf, envelope};
use crate::model::{Error, Hash, Result};

/// The wait before each further attempt.
const RETRY_AFTER: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
/// After this many sluggish answers in a row, cooking is the quicker way.
const MAX_SLUGGISH: u32 = 3;

/// Verified entries by key, in a shared folder, on an HTTP server or in an S3 bucket.
pub(crate) struct TeamCache {
    remote: Box<dyn Remote>,
    limit: TimeLimit,
    read_only: bool,
    reading: AtomicBool,
    writing: AtomicBool,
    sluggish: AtomicU32,
    warning: OnceLock<String>,
}

impl TeamCache {
    /// Understands `url`, without touching the disk or the network.
    pub fn connect(url: &str, read_only: bool) -> Result<Self> {
        let limit = TimeLimit::from_environment()?;
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        let remote: Box<dyn Remote> = match scheme.to_ascii_lowercase().as_str() {
            "file" => Box::new(Folder::new(rest, limit, read_only)?),
            #[cfg(feature = "team-cache")]
            "http" | "https" => Box::new(super::http::Server::new(url, limit)?),
            #[cfg(feature = "team-cache")]
            "s3" => Box::new(super::s3::S3::new(url, limit)?),
            #[cfg(not(feature = "team-cache"))]
            "http" | "https" | "s3" => {
                return Err(Error::invalid("this build reaches only file:// caches; enable the `team-cache` feature"));
            }
            _ => return Err(Error::invalid("a team cache's address starts with file://, http://, https:// or s3://")),
        };
        Ok(Self {
            remote,
            limit,
            read_only,
            reading: AtomicBool::new(true),
            writing: AtomicBool::new(!read_only),
            sluggish: AtomicU32::new(0),
            warning: OnceLock::new(),
        })
    }

    /// Whether the user asked that nothing be uploaded.
    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// The first thing that went wrong, if anything did.
    pub fn warning(&self) -> Option<String> {
        self.warning.get().cloned()
    }

    /// What was put under `key`; `None` if it is absent, damaged or out of reach.
    pub fn get(&self, shelf: Shelf, key: Hash) -> Option<Vec<u8>> {
        let size = |entry: &Option<Vec<u8>>| entry.as_ref().map_or(0, Vec::len);
        let content = match self.attempt(&self.reading, || self.remote.get(shelf, key), size)? {
            Ok(entry) => envelope::open(key, entry?),
            Err(Failure::TooLarge) => None,
            Err(failure) => {
                self.give_up(&failure);
                return None;
            }
        };
        if content.is_none() {
            self.warn("holds damaged entries", "Those assets are cooked here, and a writer's uploads repair them.");
        }
        content
    }

    /// Whether uploads are still tried: it is neither read-only nor out of reach.
    pub fn takes_uploads(&self) -> bool {
        self.writing.load(Relaxed)
    }

    /// Uploads `bytes` under `key`, and says whether they arrived.
    pub fn put(&self, shelf: Shelf, key: Hash, bytes: &[u8]) -> bool {
        if !self.takes_uploads() {
            return false;
        }
        let entry = Arc::new(envelope::seal(key, bytes));
        let upload = || match entry.len() as u64 {
            ..=MAX_ENTRY_SIZE => self.remote.put(shelf, key, &entry),
            _ => Err(Failure::TooLarge),
        };
        match self.attempt(&self.writing, upload, |()| entry.len()) {
            Some(Ok(())) => return true,
            None => {}
            Some(Err(Failure::TooLarge)) => self.warn(
                &format!("does not take an entry of {} bytes", entry.len()),
                "Each machine cooks that asset for itself. Raise the server's limit on uploads, if it has one.",
            ),
            Some(Err(failure)) => {
                self.writing.store(false, Relaxed);
                self.warn(
                    &format!("cannot be written to: {failure}"),
                    "What is cooked here is not shared. Check your access, or make it read-only.",
                );
            }
        }
        false
    }

    /// Runs `transfer`, again after a passing failure; `None` once `allowed` has been cleared.
    fn attempt<T>(
        &self,
        allowed: &AtomicBool,
        transfer: impl Fn() -> Result<T, Failure>,
        size: impl Fn(&T) -> usize,
    ) -> Option<Result<T, Failure>> {
        let mut waits = RETRY_AFTER.into_iter();
        while allowed.load(Relaxed) {
            let started = Instant::now();
            let outcome = transfer();
            match (&outcome, waits.next()) {
                (Err(Failure::Passing(_)), Some(wait)) => {
                    std::thread::sleep(wait);
                    continue;
                }
                (Ok(moved), _) => self.note_pace(started.elapsed(), size(moved)),
                (Err(_), _) => {}
            }
            return Some(outcome);
        }
        None
    }

    fn note_pace(&self, took: Duration, bytes: usize) {
        if !self.limit.is_sluggish(took, bytes as u64) {
            self.sluggish.store(0, Relaxed);
        } else if self.sluggish.fetch_add(1, Relaxed) + 1 >= MAX_SLUGGISH {
            self.give_up(&Failure::TimedOut);
        }
    }

    fn give_up(&self, failure: &Failure) {
        self.reading.store(false, Relaxed);
        self.writing.store(false, Relaxed);
        let remedy = match failure {
            Failure::TimedOut => "Assets are cooked here instead. Set ASSETDB_CACHE_TIMEOUT to wait more seconds.",
            _ => "Assets are cooked here instead. Check its address and your access.",
        };
        self.warn(&format!("cannot be used: {failure}"), remedy);
    }

    fn warn(&self, trouble: &str, remedy: &str) {
        self.warning.get_or_init(|| format!("the team cache at {} {trouble}\n{remedy}", self.remote.name()));
    }
}

impl std::fmt::Debug for TeamCache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("TeamCache").field(&self.remote.name()).finish()
    }
}
