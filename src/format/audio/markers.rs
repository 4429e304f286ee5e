//! Loop points and cue markers, apart from any format. All positions count frames.

use std::ops::Range;

/// Readers stop one past this many loops or cues, so that the importer can tell there were more.
pub(crate) const MAX_MARKERS: usize = 65_535;

/// A part of a sound that repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AudioLoop {
    /// The frames that repeat.
    pub frames: Range<u64>,
    /// Which way they play.
    pub direction: LoopDirection,
    /// How often they play; 0 is for ever.
    pub play_count: u32,
}

/// Which way a loop plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoopDirection {
    /// From its start to its end.
    Forward = 0,
    /// Forward and backward in turn.
    PingPong = 1,
    /// From its end to its start.
    Backward = 2,
}

impl LoopDirection {
    /// From the number that a WAV file has for it.
    pub(crate) fn from_code(code: u32) -> Self {
        match code {
            1 => Self::PingPong,
            2 => Self::Backward,
            _ => Self::Forward,
        }
    }
}

/// A marked place or region in a sound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AudioCue {
    /// Its number in the file.
    pub id: u32,
    /// The frame where it starts.
    pub frame: u64,
    /// The frames in a region; 0 for a single place.
    pub length: u64,
    /// Its label, which may be empty.
    pub name: String,
    /// Its comment, which may be empty.
    pub note: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Markers {
    pub loops: Vec<AudioLoop>,
    pub cues: Vec<AudioCue>,
}

impl Markers {
    /// Ends each loop and region with the sound at the latest, and drops loops that are then empty.
    pub fn clamp(&mut self, frames: u64) {
        for each in &mut self.loops {
            each.frames.end = each.frames.end.min(frames);
        }
        self.loops.retain(|each| !each.frames.is_empty());
        for cue in &mut self.cues {
            cue.frame = cue.frame.min(frames);
            cue.length = cue.length.min(frames - cue.frame);
        }
    }
}

/// Turns the bytes of a label into text.
pub(crate) type Decode = fn(&[u8]) -> std::borrow::Cow<'_, str>;
