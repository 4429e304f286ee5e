//! The cache that a team shares: verification, retries, and when to give up on it.
//!
//! SidecarError here never fails a sync. It gives one warning, and the work is done locally.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::envelope;
use super::folder::Folder;
use super::remote::{Failure, LARGE_UPLOAD, MAX_ENTRY_SIZE, Remote, TimeLimit};
use super::shelf::Shelf;
use crate::model::{Error, Hash, Result};

/// The wait before each further attempt.
const RETRY_AFTER: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
/// After this many sluggish answers in a row, cooking is the quicker way.
const MAX_SLUGGISH: u32 = 3;
/// After this many small uploads in a row are refused, the cause is not in the entries.
const MAX_REFUSALS: u32 = 8;

/// Verified entries by key, in a shared folder, on an HTTP server or in an S3 bucket.
pub(crate) struct TeamCache {
    remote: Box<dyn Remote>,
    limit: TimeLimit,
    read_only: bool,
    reading: AtomicBool,
    writing: AtomicBool,
    sluggish: AtomicU32,
    refusals: AtomicU32,
    /// Why downloads or uploads were stopped.
    stop_warning: OnceLock<String>,
    /// The first trouble with a single entry.
    entry_warning: OnceLock<String>,
}

impl TeamCache {
    /// Understands `url`, without touching the disk or the network.
    pub fn connect(url: &str, read_only: bool) -> Result<Self> {
        let limit = TimeLimit::from_environment()?;
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        let remote: Box<dyn Remote> = match scheme.to_ascii_lowercase().as_str() {
            "file" => Box::new(Folder::new(rest, limit, read_only)?),
            #[cfg(feature = "team-cache")]
            "http" | "https" => Box::new(super::network::Server::new(url, limit)?),
            #[cfg(feature = "team-cache")]
            "s3" => Box::new(super::network::S3::new(url, limit)?),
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
            refusals: AtomicU32::new(0),
            stop_warning: OnceLock::new(),
            entry_warning: OnceLock::new(),
        })
    }

    /// Whether the user asked that nothing be uploaded.
    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// What stopped the transfers, or else the first thing that went wrong, if anything did.
    pub fn warning(&self) -> Option<String> {
        self.stop_warning.get().or(self.entry_warning.get()).cloned()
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
            let remedy = "Those assets are cooked here, and a writer's uploads repair them.";
            self.warn(&self.entry_warning, "holds damaged entries", remedy);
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
        if entry.len() as u64 > MAX_ENTRY_SIZE {
            let trouble = format!("does not take an entry of {} bytes", entry.len());
            self.warn(&self.entry_warning, &trouble, "Each machine cooks an artifact over 2 GiB for itself.");
            return false;
        }
        let upload = || self.remote.put(shelf, key, &entry);
        match self.attempt(&self.writing, upload, |()| entry.len()) {
            Some(Ok(())) => {
                self.refusals.store(0, Relaxed);
                true
            }
            Some(Err(failure)) => {
                self.note_failed_upload(&failure, entry.len());
                false
            }
            None => false,
        }
    }

    fn note_failed_upload(&self, failure: &Failure, size: usize) {
        let ends_uploads = match failure {
            // Each further upload would cost the whole time limit.
            Failure::TimedOut { .. } => true,
            Failure::TooLarge => false,
            // Servers enforce a size limit in many ways, such as by hanging up.
            _ if size > LARGE_UPLOAD => false,
            _ => self.refusals.fetch_add(1, Relaxed) + 1 >= MAX_REFUSALS,
        };
        let mut remedy = failure.remedy().to_owned();
        if !matches!(failure, Failure::TooLarge) {
            remedy += " To stop uploading, pass --cache-read-only.";
        }
        if ends_uploads {
            self.writing.store(false, Relaxed);
            let trouble = format!("cannot be written to: {failure}");
            self.warn(&self.stop_warning, &trouble, &format!("What is cooked here is not shared. {remedy}"));
        } else {
            let trouble = format!("cannot be written to with an entry of {size} bytes: {failure}");
            self.warn(&self.entry_warning, &trouble, &format!("What it refuses is not shared. {remedy}"));
        }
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
                (Err(Failure::Passing { .. }), Some(wait)) => {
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
            self.give_up(&Failure::timed_out());
        }
    }

    fn give_up(&self, failure: &Failure) {
        self.reading.store(false, Relaxed);
        self.writing.store(false, Relaxed);
        let remedy = format!("Assets are cooked here instead. {}", failure.remedy());
        self.warn(&self.stop_warning, &format!("cannot be used: {failure}"), &remedy);
    }

    fn warn(&self, warning: &OnceLock<String>, trouble: &str, remedy: &str) {
        warning.get_or_init(|| format!("the team cache at {} {trouble}\n{remedy}", self.remote.name()));
    }
}

impl std::fmt::Debug for TeamCache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("TeamCache").field(&self.remote.name()).finish()
    }
}
