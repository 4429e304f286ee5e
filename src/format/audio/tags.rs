//! Reads Vorbis comments, and the markers in them or in any other tags.
//!
//! No standard has loops. `LOOPSTART` with `LOOPLENGTH` or `LOOPEND` is what game engines read.
//! Cues are the chapters of Xiph's chapter extension, to which `FRAME`, `LENGTH` and `NOTE` are added.

use std::collections::BTreeMap;

use super::markers::{AudioCue, AudioLoop, Decode, LoopDirection, Markers};

/// A key and a value.
pub(crate) type Tag<'a> = (&'a [u8], &'a [u8]);

/// The tags of a Vorbis comment block, as far as it is whole.
pub(crate) fn comments(block: &[u8]) -> impl Iterator<Item = Tag<'_>> + Clone {
    fn field(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let (length, rest) = bytes.split_first_chunk::<4>()?;
        rest.split_at_checked(u32::from_le_bytes(*length) as usize)
    }
    let after_vendor = field(block).and_then(|(_, rest)| rest.split_first_chunk::<4>());
    let (count, mut rest) = after_vendor.unwrap_or((&[0; 4], &[]));
    let fields = std::iter::from_fn(move || {
        let (comment, after) = field(rest)?;
        rest = after;
        Some(comment)
    });
    fields.take(u32::from_le_bytes(*count) as usize).filter_map(|comment| {
        let equals = comment.iter().position(|&byte| byte == b'=')?;
        Some((&comment[..equals], &comment[equals + 1..]))
    })
}

#[derive(Default)]
struct LoopTags {
    start: Option<u64>,
    length: Option<u64>,
    end: Option<u64>,
    direction: u32,
    play_count: u32,
}

#[derive(Default)]
struct ChapterTags {
    time: Option<u64>,
    frame: Option<u64>,
    cue: AudioCue,
}

/// A loop that names no end reaches past any sound, until [`Markers::clamp`] is called.
pub(crate) fn markers<'a>(tags: impl Iterator<Item = Tag<'a>>, rate: u32, decode: Decode) -> Markers {
    let mut loops = BTreeMap::<u16, LoopTags>::new();
    let mut chapters = BTreeMap::<u16, ChapterTags>::new();
    for (key, value) in tags {
        let key = decode(key).to_ascii_uppercase().replace(['_', '-', ' '], "");
        let frames = || position(&decode(value), rate);
        if let Some((number, field)) = numbered(&key, "LOOP") {
            let tags = loops.entry(number.unwrap_or(1)).or_default();
            match field {
                "START" => tags.start = frames(),
                "LENGTH" => tags.length = frames(),
                "END" => tags.end = frames(),
                "TYPE" => tags.direction = decode(value).parse().unwrap_or(0),
                "COUNT" => tags.play_count = decode(value).parse().unwrap_or(0),
                _ => {}
            }
        } else if let Some((Some(number), field)) = numbered(&key, "CHAPTER") {
            let tags = chapters.entry(number).or_default();
            match field {
                "" => tags.time = frames(),
                "FRAME" => tags.frame = frames(),
                "LENGTH" => tags.cue.length = frames().unwrap_or(0),
                "NAME" => tags.cue.name = decode(value).into_owned(),
                "NOTE" => tags.cue.note = decode(value).into_owned(),
                _ => {}
            }
        }
    }
    let cue = |(number, tags): (u16, ChapterTags)| {
        Some(AudioCue { id: number.into(), frame: tags.frame.or(tags.time)?, ..tags.cue })
    };
    Markers {
        loops: loops.into_values().filter_map(LoopTags::into_loop).collect(),
        cues: chapters.into_iter().filter_map(cue).collect(),
    }
}

impl LoopTags {
    fn into_loop(self) -> Option<AudioLoop> {
        // Editors write a length or an end of zero to mean the end of the file.
        let (length, end) = (self.length.filter(|&length| length > 0), self.end.filter(|&end| end > 0));
        if self.start.is_none() && length.is_none() && end.is_none() {
            return None;
        }
        let start = self.start.unwrap_or(0);
        let end = length.map(|length| start.saturating_add(length)).or(end).unwrap_or(u64::MAX);
        Some(AudioLoop {
            frames: start..end,
            direction: LoopDirection::from_code(self.direction),
            play_count: self.play_count,
        })
    }
}

/// The number, if any, and the field of a key such as `CHAPTER001NAME`.
fn numbered<'a>(key: &'a str, prefix: &str) -> Option<(Option<u16>, &'a str)> {
    let rest = key.strip_prefix(prefix)?;
    let field = rest.trim_start_matches(|next: char| next.is_ascii_digit());
    match &rest[..rest.len() - field.len()] {
        "" => Some((None, field)),
        digits => Some((Some(digits.parse().ok()?), field)),
    }
}

/// A whole number is a frame. Anything with a colon or a point is a time: `[[HH:]MM:]SS[.fff]`.
fn position(text: &str, rate: u32) -> Option<u64> {
    let text = text.trim();
    if !text.contains([':', '.']) {
        return text.parse().ok();
    }
    let mut seconds = 0.0;
    for part in text.split(':') {
        seconds = seconds * 60.0 + part.parse::<f64>().ok().filter(|number| *number >= 0.0)?;
    }
    Some((seconds * f64::from(rate)).round() as u64)
}
