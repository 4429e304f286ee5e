//! Audio: PCM in WAV, and Vorbis in Ogg.

use std::time::Duration;

use super::{CUT_SHORT, field, u16_at, u32_at};
use crate::format::audio::markers::{AudioCue, AudioLoop, Markers};
use crate::format::audio::{ogg, riff, tags};
use crate::runtime::{Bytes, LoaderError};

const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
/// The real format code follows later in the chunk.
const EXTENSIBLE: u16 = 0xfffe;

/// PCM audio, ready to mix. Load Vorbis as [`VorbisSound`], and any other compressed audio as [`Bytes`].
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
    /// The parts that repeat.
    pub loops: Vec<AudioLoop>,
    /// The marked places and regions.
    pub cues: Vec<AudioCue>,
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
            return Err(
                "it is not a WAV file; load Vorbis as `VorbisSound`, and other compressed audio as `Bytes`".into()
            );
        }
        let format = chunk(&bytes, b"fmt ")?;
        let is_float = match u16_at(&format, if u16_at(&format, 0)? == EXTENSIBLE { 24 } else { 0 })? {
            INTEGER => false,
            FLOAT => true,
            _ => return Err("its samples are not PCM".into()),
        };
        let (sample_rate, channels, bits_per_sample) = (u32_at(&format, 4)?, u16_at(&format, 2)?, u16_at(&format, 14)?);
        let samples = chunk(&bytes, b"data")?;
        let frame_bits = u64::from(channels) * u64::from(bits_per_sample);
        let mut markers = riff::markers(riff::chunks(&bytes[12..]), String::from_utf8_lossy);
        markers.clamp((samples.len() as u64 * 8).checked_div(frame_bits).unwrap_or(0));
        let Markers { loops, cues } = markers;
        Ok(Self { sample_rate, channels, bits_per_sample, is_float, samples, loops, cues, bytes })
    }

    /// How long it plays.
    pub fn duration(&self) -> Duration {
        let bits_a_second = f64::from(self.sample_rate) * f64::from(self.channels) * f64::from(self.bits_per_sample);
        Duration::try_from_secs_f64(self.samples.len() as f64 * 8.0 / bits_a_second).unwrap_or_default()
    }
}

/// An Ogg Vorbis file, for the engine's own decoder, and what a game needs to know before it decodes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VorbisSound {
    /// Frames a second.
    pub sample_rate: u32,
    /// Samples in each frame.
    pub channels: u16,
    /// The number of frames that it decodes to.
    pub frames: u64,
    /// The parts that repeat.
    pub loops: Vec<AudioLoop>,
    /// The marked places and regions.
    pub cues: Vec<AudioCue>,
    /// The whole file.
    pub bytes: Bytes,
}

impl VorbisSound {
    /// Reads the headers of an Ogg Vorbis file.
    ///
    /// # Errors
    /// If it is not one, or is cut short.
    pub fn parse(bytes: Bytes) -> Result<Self, LoaderError> {
        let serial = ogg::find_stream(&bytes, ogg::VORBIS_IDENTIFICATION)
            .ok_or("it is not an Ogg Vorbis file; load PCM as `Sound`, and other compressed audio as `Bytes`")?;
        let headers: Vec<_> = ogg::packets(&bytes, serial).take(3).collect();
        let [identification, comments, _setup] = &headers[..] else { return Err(CUT_SHORT.into()) };
        let ([channels], sample_rate) = (field(identification, 11)?, u32_at(identification, 12)?);

        let mut frames = 0;
        for page in ogg::pages(&bytes) {
            let page = page.map_err(|_| CUT_SHORT)?;
            if page.serial() == serial {
                frames = page.granule().unwrap_or(frames);
            }
        }
        let comments = tags::comments(comments.strip_prefix(ogg::VORBIS_COMMENTS).unwrap_or_default());
        let mut markers = tags::markers(comments, sample_rate, String::from_utf8_lossy);
        markers.clamp(frames);
        let Markers { loops, cues } = markers;
        Ok(Self { sample_rate, channels: channels.into(), frames, loops, cues, bytes })
    }

    /// How long it plays.
    pub fn duration(&self) -> Duration {
        Duration::try_from_secs_f64(self.frames as f64 / f64::from(self.sample_rate)).unwrap_or_default()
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
