//! PCM sound in WAV.

use std::time::Duration;

use super::{CUT_SHORT, field, u16_at, u32_at};
use crate::runtime::{Bytes, LoaderError};

const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
/// The real format code follows later in the chunk.
const EXTENSIBLE: u16 = 0xfffe;

/// Decoded sound, ready to mix. Load one that was kept compressed for streaming as [`Bytes`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sound {
    /// Frames a second.
    pub sample_rate: u32,
    /// Samples in each frame.
    pub channels: u16,
    /// The width of one sample.
    pub bits_per_sample: u16,
    /// Whether samples are floating-point rather than integers.
    pub is_float: bool,
    /// The samples: interleaved and little-endian.
    pub samples: Bytes,
    /// The whole file.
    pub bytes: Bytes,
}

impl Sound {
    /// Reads a WAV file.
    ///
    /// # Errors
    /// If it is not one, is not PCM, or is cut short.
    pub fn parse(bytes: Bytes) -> Result<Self, LoaderError> {
        if !bytes.starts_with(b"RIFF") || field(&bytes, 8)? != *b"WAVE" {
            return Err("it is not a WAV file; load audio that is kept compressed as `Bytes`".into());
        }
        let format = chunk(&bytes, b"fmt ")?;
        let is_float = match u16_at(&format, if u16_at(&format, 0)? == EXTENSIBLE { 24 } else { 0 })? {
            INTEGER => false,
            FLOAT => true,
            _ => return Err("its samples are not PCM".into()),
        };
        Ok(Self {
            sample_rate: u32_at(&format, 4)?,
            channels: u16_at(&format, 2)?,
            bits_per_sample: u16_at(&format, 14)?,
            is_float,
            samples: chunk(&bytes, b"data")?,
            bytes,
        })
    }

    /// How long it plays.
    pub fn duration(&self) -> Duration {
        let bits_a_second = f64::from(self.sample_rate) * f64::from(self.channels) * f64::from(self.bits_per_sample);
        Duration::try_from_secs_f64(self.samples.len() as f64 * 8.0 / bits_a_second).unwrap_or_default()
    }
}

fn chunk(file: &Bytes, name: &[u8; 4]) -> Result<Bytes, LoaderError> {
    let mut at = 12;
    loop {
        let body = file.slice(at as u64 + 8, u32_at(file, at + 4)?.into()).ok_or(CUT_SHORT)?;
        if field(file, at)? == *name {
            return Ok(body);
        }
        at += 8 + body.len().next_multiple_of(2);
    }
}
