//! Ctrl-C and SIGTERM: the first asks the work to stop, and a second ends the process.
//!
//! Ending at any point is safe, since every write is atomic; stopping first only saves the cooks
//! that are under way.

use std::convert::Infallible;
use std::sync::OnceLock;

use crossbeam_channel::Receiver;

use super::Exit;
use crate::Cancel;

pub(super) struct Interrupt {
    cancel: Cancel,
    signal: Receiver<Infallible>,
}

impl Interrupt {
    /// Catches the signals from now on. Until the first call they end the process as usual.
    pub fn catch() -> &'static Self {
        static CAUGHT: OnceLock<Interrupt> = OnceLock::new();
        CAUGHT.get_or_init(|| {
            let (sender, signal) = crossbeam_channel::bounded(0);
            let interrupt = Self { cancel: Cancel::new(), signal };
            let (cancel, mut waiting) = (interrupt.cancel(), Some(sender.clone()));
            let installed = ctrlc::set_handler(move || {
                cancel.cancel();
                if waiting.take().is_none() {
                    std::process::exit(Exit::CannotRun as i32);
                }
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
        self.cancel.clone()
    }

    /// A channel that the first signal closes, so that any number of threads can wait for it.
    pub fn signal(&self) -> &Receiver<Infallible> {
        &self.signal
    }
}
