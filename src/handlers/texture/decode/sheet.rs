//! How the frames of an animation lie in one image, and how they are played.

use serde::Serialize;

/// A sheet stays one row up to this width, which is also the default `maxSize`.
const ROW_WIDTH: u32 = 2048;

/// Frames in reading order, with no gaps. A game reads this as JSON, so the names are public.
#[derive(Clone, Debug, Serialize)]
pub struct Sheet {
    pub columns: u32,
    pub rows: u32,
    pub frame_width: u32,
    pub frame_height: u32,
    /// Of each frame, in milliseconds.
    pub durations: Vec<u16>,
    pub tags: Vec<Tag>,
}

/// A named run of frames.
#[derive(Clone, Debug, Serialize)]
pub struct Tag {
    pub name: String,
    pub from: u16,
    /// Inclusive.
    pub to: u16,
    pub direction: &'static str,
    /// Zero for no end.
    pub repeat: u16,
}

/// The columns and rows for `frames` of this size: one row if it is short, then more rows, and
/// in the end a square. None of the three may be zero.
pub fn grid(frames: u32, width: u32, height: u32) -> (u32, u32) {
    let mut columns = (ROW_WIDTH / width).clamp(1, frames);
    while columns < frames && frames.div_ceil(columns) * height > (columns * width).max(ROW_WIDTH) {
        columns += 1;
    }
    (columns, frames.div_ceil(columns))
}
