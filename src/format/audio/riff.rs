//! Reads the markers in a WAV file's chunks: `smpl`, `cue ` and the `adtl` list.

use std::collections::HashMap;

use super::markers::{AudioCue, AudioLoop, Decode, LoopDirection, MAX_MARKERS, Markers};

/// The words of a sampler chunk before its loops, and in each of them.
pub(crate) const SAMPLER_WORDS: usize = 9;
pub(crate) const LOOP_WORDS: usize = 6;
const CUE_WORDS: usize = 6;

/// A name and a body.
pub(crate) type Chunk<'a> = ([u8; 4], &'a [u8]);

/// The chunks that follow each other in `bytes`. The last may be cut short.
pub(crate) fn chunks(mut bytes: &[u8]) -> impl Iterator<Item = Chunk<'_>> + Clone {
    std::iter::from_fn(move || {
        let (name, rest) = bytes.split_first_chunk::<4>()?;
        let (size, rest) = rest.split_first_chunk::<4>()?;
        let size = (u32::from_le_bytes(*size) as usize).min(rest.len());
        bytes = rest.get(size.next_multiple_of(2)..).unwrap_or_default();
        Some((*name, &rest[..size]))
    })
}

pub(crate) fn markers<'a>(all: impl Iterator<Item = Chunk<'a>> + Clone, decode: Decode) -> Markers {
    let named = |wanted: &'static [u8; 4]| all.clone().filter(move |(name, _)| name == wanted).map(|(_, body)| body);
    let loops = named(b"smpl").last().map(loops).unwrap_or_default();
    let mut cues: Vec<_> = named(b"cue ").flat_map(cues).take(MAX_MARKERS + 1).collect();

    let positions: HashMap<u32, usize> = cues.iter().enumerate().map(|(position, cue)| (cue.id, position)).collect();
    for (name, body) in named(b"LIST").filter_map(|list| list.strip_prefix(b"adtl")).flat_map(chunks) {
        let Some((id, rest)) = body.split_first_chunk::<4>() else { continue };
        let Some(&position) = positions.get(&u32::from_le_bytes(*id)) else { continue };
        let text = |bytes: &[u8]| decode(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned();
        let cue = &mut cues[position];
        match &name {
            b"labl" => cue.name = text(rest),
            b"note" => cue.note = text(rest),
            b"ltxt" => {
                cue.length = rest.first_chunk().map_or(0, |length| u32::from_le_bytes(*length)).into();
                // The region's purpose, country, language, dialect and code page come before its text.
                if cue.name.is_empty() {
                    cue.name = text(rest.get(16..).unwrap_or_default());
                }
            }
            _ => {}
        }
    }
    Markers { loops, cues }
}

fn loops(sampler: &[u8]) -> Vec<AudioLoop> {
    let Some((head, rest)) = sampler.as_chunks::<4>().0.split_first_chunk::<SAMPLER_WORDS>() else { return Vec::new() };
    let count = (u32::from_le_bytes(head[7]) as usize).min(MAX_MARKERS + 1);
    let read = |words: &[[u8; 4]; LOOP_WORDS]| {
        let [_id, direction, start, last, _fraction, play_count] = words.map(u32::from_le_bytes);
        let frames = u64::from(start)..u64::from(last) + 1;
        AudioLoop { frames, direction: LoopDirection::from_code(direction), play_count }
    };
    rest.as_chunks().0.iter().take(count).map(read).collect()
}

fn cues(chunk: &[u8]) -> impl Iterator<Item = AudioCue> {
    let (count, rest) = chunk.as_chunks::<4>().0.split_first().unwrap_or((&[0; 4], &[]));
    rest.as_chunks::<CUE_WORDS>().0.iter().take(u32::from_le_bytes(*count) as usize).map(|words| {
        let [id, position, _chunk, _chunk_start, block_start, offset] = words.map(u32::from_le_bytes);
        // In compressed audio the offset may count from the start of a block.
        let frame = if block_start == 0 { offset } else { position };
        AudioCue { id, frame: frame.into(), ..AudioCue::default() }
    })
}
