//! Ctrl-C and SIGTERM: the first asks the work to stop, and a second ends the process.
//!
//! Ending at any point is safe, since every write is atomic; stopping first only saves the cooks
//! that are under way.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use crossbeam_channel::Receiver;

use super::Exit;
use crate::Cancel;

/// How long one write to stdout or stderr may hold up a stop.
const STUCK_AFTER: Duration = Duration::from_secs(1);

static CANCEL: LazyLock<Cancel> = LazyLock::new(Cancel::new);
/// Goes up before and after each write to stdout or stderr, so it is odd during one.
static PRINTS: AtomicU64 = AtomicU64::new(0);
static SIGNAL_IS_EXPECTED: AtomicBool = AtomicBool::new(false);

pub(super) struct Interrupt {
    signal: Receiver<Infallible>,
}

impl Interrupt {
    /// Catches the signals from now on. Until the first call they end the process as usual.
    pub fn catch() -> &'static Self {
        static CAUGHT: OnceLock<Interrupt> = OnceLock::new();
        CAUGHT.get_or_init(|| {
            let (sender, signal) = crossbeam_channel::bounded(0);
            let interrupt = Self { signal };
            let mut waiting = Some(sender.clone());
            let installed = ctrlc::set_handler(move || {
                CANCEL.cancel();
                if waiting.take().is_none() {
                    std::process::exit(Exit::CannotRun as i32);
                }
                // Without the thread, a second signal still ends the process.
                let _ = std::thread::Builder::new().spawn(exit_if_output_is_stuck);
            });
            if installed.is_err() {
                // The host program has a handler of its own, so ours must never seem to have fired.
                std::mem::forget(sender);
            }
            interrupt
        })
    }

    /// A token that the first signal cancels.
    pub fn cancel(&self) -> Cancel {
        Self::token()
    }

    /// As [`cancel`](Self::cancel), without starting to catch signals.
    pub fn token() -> Cancel {
        CANCEL.clone()
    }

    /// Says that a signal is how this command is meant to end, and so no failure.
    pub fn expect_signal(&self) {
        SIGNAL_IS_EXPECTED.store(true, Relaxed);
    }

    /// Runs a write that blocks for ever if nobody reads the pipe. A signal ends the process even then.
    pub fn while_printing(print: impl FnOnce()) {
        PRINTS.fetch_add(1, Relaxed);
        print();
        PRINTS.fetch_add(1, Relaxed);
    }

    /// A channel that the first signal closes, so that any number of threads can wait for it.
    pub fn signal(&self) -> &Receiver<Infallible> {
        &self.signal
    }
}

fn exit_if_output_is_stuck() {
    loop {
        let before = PRINTS.load(Relaxed);
        std::thread::sleep(STUCK_AFTER);
        if before % 2 == 1 && PRINTS.load(Relaxed) == before {
            let exit = if SIGNAL_IS_EXPECTED.load(Relaxed) { Exit::Done } else { Exit::CannotRun };
            std::process::exit(exit as i32);
        }
    }
}
