//! What the team cache needs from each kind of storage, and the limits that all of them keep to.

use std::sync::Arc;
use std::time::Duration;

use super::shelf::Shelf;
use crate::model::{Error, Hash, Result};

/// The largest entry that is sent or fetched. Anything larger is cooked on each machine.
pub(super) const MAX_ENTRY_SIZE: u64 = 2 << 30;
/// Above this size, an upload may be refused for its size alone. It is nginx's default limit.
pub(super) const LARGE_UPLOAD: usize = 1 << 20;
pub(super) const CHECK_ADDRESS: &str = "Check the address in --cache or ASSETDB_CACHE.";
pub(super) const WAIT_LONGER: &str = "Set ASSETDB_CACHE_TIMEOUT to wait more seconds.";
pub(super) const RAISE_UPLOAD_LIMIT: &str =
    "If the server or a proxy limits uploads, raise the limit (client_max_body_size in nginx).";
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);
/// A transfer slower than this, in bytes a second, counts as stalled.
const SLOWEST_RATE: u64 = 128 << 10;

/// Storage that several machines share. One call is one attempt: retries are the caller's.
pub(super) trait Remote: Send + Sync {
    /// Where it is, for messages. It holds no password or key.
    fn name(&self) -> String;

    fn get(&self, shelf: Shelf, key: Hash) -> Result<Option<Vec<u8>>, Failure>;

    fn put(&self, shelf: Shelf, key: Hash, entry: &Arc<Vec<u8>>) -> Result<(), Failure>;
}

/// Why one attempt failed. No text here may hold a URL, which could carry a secret.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Failure {
    /// Another attempt may work.
    #[error("{cause}")]
    Passing { cause: String, remedy: String },
    /// Another attempt would end the same way.
    #[error("{cause}")]
    Lasting { cause: String, remedy: String },
    #[error("it did not answer in time")]
    TimedOut { remedy: String },
    /// About this entry only; others may be fine.
    #[error("it is too large")]
    TooLarge,
}

impl Failure {
    pub fn passing(cause: impl ToString, remedy: impl Into<String>) -> Self {
        Self::Passing { cause: cause.to_string(), remedy: remedy.into() }
    }

    pub fn lasting(cause: impl ToString, remedy: impl Into<String>) -> Self {
        Self::Lasting { cause: cause.to_string(), remedy: remedy.into() }
    }

    pub fn timed_out() -> Self {
        Self::TimedOut { remedy: WAIT_LONGER.to_owned() }
    }

    /// Sentences that name the setting to change.
    pub fn remedy(&self) -> &str {
        match self {
            Self::Passing { remedy, .. } | Self::Lasting { remedy, .. } | Self::TimedOut { remedy } => remedy,
            Self::TooLarge => RAISE_UPLOAD_LIMIT,
        }
    }
}

/// How long storage may take.
#[derive(Clone, Copy, Debug)]
pub(super) struct TimeLimit(Duration);

impl TimeLimit {
    pub fn from_environment() -> Result<Self> {
        let Some(text) = variable("ASSETDB_CACHE_TIMEOUT") else { return Ok(Self(DEFAULT_TIME_LIMIT)) };
        match text.parse::<f64>() {
            Ok(seconds) if (0.001..=86_400.0).contains(&seconds) => Ok(Self(Duration::from_secs_f64(seconds))),
            _ => {
                Err(Error::invalid(format!("ASSETDB_CACHE_TIMEOUT is `{text}`; give a number of seconds, such as 30")))
            }
        }
    }

    /// The time after which an attempt that moves `bytes` is given up.
    pub fn for_transfer(self, bytes: u64) -> Duration {
        self.0 + time_to_move(bytes)
    }

    /// Whether an attempt, though it worked, was too slow to repeat for every asset.
    pub fn is_sluggish(self, took: Duration, bytes: u64) -> bool {
        took > self.0 / 5 + time_to_move(bytes)
    }
}

fn time_to_move(bytes: u64) -> Duration {
    Duration::from_millis(bytes.min(MAX_ENTRY_SIZE) * 1000 / SLOWEST_RATE)
}

/// An environment variable. An empty one counts as unset, as CI systems leave absent secrets.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
