//! Waiting for the library's lock while another process holds it.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use crossbeam_channel::RecvTimeoutError;

use crate::model::{Cancel, Error, Result};

/// How often a wait looks whether it has been cancelled.
pub(super) const CANCEL_INTERVAL: Duration = Duration::from_millis(50);
/// A shorter wait is not worth a message.
const ANNOUNCE_AFTER: Duration = Duration::from_secs(1);

/// How a program waits for the lock.
#[derive(Clone, Default)]
pub(crate) struct LockWait {
    /// Ends every wait.
    pub cancel: Cancel,
    /// Tells the user of a long wait. Without it, the message is only logged.
    pub announce: Option<fn(&str)>,
}

impl LockWait {
    /// Fails if the program, or the one call that `cancel` belongs to, has been cancelled.
    pub(super) fn check(&self, cancel: &Cancel) -> Result<()> {
        if self.cancel.is_cancelled() || cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Returns `file`, which is open at `path`, once it is locked.
    pub(super) fn lock(&self, file: File, path: &Path, cancel: &Cancel) -> Result<File> {
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => self.wait(file, path, cancel),
            // Some network file systems have no locks. Sidecars are still never overwritten.
            Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Unsupported => Ok(file),
            Err(TryLockError::Error(error)) => Err(Error::io("lock", path)(error)),
        }
    }

    fn wait(&self, file: File, path: &Path, cancel: &Cancel) -> Result<File> {
        // The system's wait cannot be cancelled, so a thread does it. If nobody is left to take the
        // file, it is closed, which unlocks it.
        let (sender, locked) = crossbeam_channel::bounded(0);
        let waiter = std::thread::Builder::new().name("assetdb-lock".to_owned());
        waiter.spawn(move || drop(sender.send(file.lock().map(|()| file)))).map_err(Error::io("lock", path))?;

        let start = Instant::now();
        let mut is_announced = false;
        loop {
            match locked.recv_timeout(CANCEL_INTERVAL) {
                Ok(outcome) => return outcome.map_err(Error::io("lock", path)),
                Err(RecvTimeoutError::Timeout) => self.check(cancel)?,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
            }
            if !is_announced && start.elapsed() >= ANNOUNCE_AFTER {
                is_announced = true;
                self.announce(path);
            }
        }
    }

    fn announce(&self, path: &Path) {
        let message = format!("waiting for another process to finish its sync or edit; it holds {}", path.display());
        match self.announce {
            Some(announce) => announce(&message),
            None => tracing::info!("{message}"),
        }
    }
}
