//! What decoded audio looks like, and how much of it is taken.

use super::errors::damaged;
use crate::import::ImportError;

/// The most samples that are held decoded, over all channels: 93 minutes of 48 kHz stereo.
pub(super) const MAX_SAMPLES: u64 = 1 << 29;
pub(super) const MAX_RATE: u32 = 768_000;
const MAX_CHANNELS: usize = 64;

/// Takes the next interleaved samples.
pub(super) type Sink<'a> = dyn FnMut(Spec, &[f32]) -> Result<(), ImportError> + 'a;

/// What a sound's samples are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spec {
    pub rate: u32,
    pub channels: usize,
    /// The speakers that the channels feed, as WAV's channel mask; zero if the file does not say.
    pub speakers: u32,
    /// Sixteen for a lossy codec.
    pub bits: u32,
}

impl Spec {
    pub fn checked(self) -> Result<Self, ImportError> {
        if (1..=MAX_RATE).contains(&self.rate) && (1..=MAX_CHANNELS).contains(&self.channels) {
            return Ok(self);
        }
        Err(damaged(format_args!(
            "its header claims {} channels at {} Hz, and the limit is 64 at 768,000 Hz",
            self.channels, self.rate
        )))
    }
}

pub(super) fn check_length(samples: u64) -> Result<(), ImportError> {
    if samples > MAX_SAMPLES {
        return Err(ImportError::failed(
            "it is too long to decode: the limit is 93 minutes of 48 kHz stereo\nSplit it, or compress it and set streaming.",
        ));
    }
    Ok(())
}
