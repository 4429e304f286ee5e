//! Writes WAV files of plain samples, with their markers.

use super::metadata::Metadata;
use super::pcm::Output;
use super::spec::Spec;
use super::wav_reader::{TAG_EXTENSIBLE, TAG_FLOAT, TAG_PCM};
use crate::format::audio::markers::{AudioCue, AudioLoop};

/// What follows the tag in the GUID of an extensible file's format.
const GUID_TAIL: [u8; 14] = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xAA, 0, 0x38, 0x9B, 0x71];
const MIDDLE_C: u32 = 60;

/// A whole file around `size` bytes of samples, which `samples` appends.
pub(super) fn write(
    spec: Spec,
    output: Output,
    metadata: &Metadata,
    size: usize,
    samples: impl FnOnce(&mut Vec<u8>),
) -> Vec<u8> {
    let mut markers = Vec::new();
    write_cues(&mut markers, &metadata.markers.cues);
    if !metadata.sampler.is_empty() {
        add_chunk(&mut markers, b"smpl", &metadata.sampler);
    } else if !metadata.markers.loops.is_empty() {
        add_chunk(&mut markers, b"smpl", &sampler(&metadata.markers.loops, spec.rate));
    }

    let mut file = Vec::with_capacity(80 + size + markers.len());
    file.extend(b"RIFF\0\0\0\0WAVE");
    add_chunk(&mut file, b"fmt ", &format(spec, output));
    file.extend(b"data");
    file.extend((size as u32).to_le_bytes());
    samples(&mut file);
    pad(&mut file);
    file.extend(markers);
    let rest = (file.len() as u32 - 8).to_le_bytes();
    file[4..8].copy_from_slice(&rest);
    file
}

fn format(spec: Spec, output: Output) -> Vec<u8> {
    let tag = if output == Output::F32 { TAG_FLOAT } else { TAG_PCM };
    let bits = output.coding().size() as u16 * 8;
    let frame = spec.channels as u16 * bits / 8;
    // Not every loader reads the extensible header, so it is only for speakers out of the usual order.
    let is_extensible =
        spec.channels > 2 && spec.speakers != 0 && spec.speakers.trailing_ones() as usize != spec.channels;

    let mut format = Vec::with_capacity(40);
    format.extend(if is_extensible { TAG_EXTENSIBLE } else { tag }.to_le_bytes());
    format.extend((spec.channels as u16).to_le_bytes());
    format.extend(words(&[spec.rate, spec.rate * u32::from(frame)]));
    format.extend([frame, bits].into_iter().flat_map(u16::to_le_bytes));
    if is_extensible {
        format.extend([22, bits].into_iter().flat_map(u16::to_le_bytes));
        format.extend(spec.speakers.to_le_bytes().into_iter().chain(tag.to_le_bytes()).chain(GUID_TAIL));
    }
    format
}

fn sampler(loops: &[AudioLoop], rate: u32) -> Vec<u8> {
    let mut chunk = words(&[0, 0, 1_000_000_000 / rate, MIDDLE_C, 0, 0, 0, loops.len() as u32, 0]);
    for (id, each) in (0..).zip(loops) {
        let (start, last) = (each.frames.start as u32, each.frames.end as u32 - 1);
        chunk.extend(words(&[id, each.direction as u32, start, last, 0, each.play_count]));
    }
    chunk
}

fn write_cues(file: &mut Vec<u8>, cues: &[AudioCue]) {
    if cues.is_empty() {
        return;
    }
    let mut points = words(&[cues.len() as u32]);
    // Labels come first, since FFmpeg stops reading at anything else.
    let (mut labels, mut others) = (Vec::new(), Vec::new());
    for cue in cues {
        let text = |text: &str| [&cue.id.to_le_bytes(), text.as_bytes(), b"\0"].concat();
        points.extend(words(&[cue.id, cue.frame as u32, u32::from_le_bytes(*b"data"), 0, 0, cue.frame as u32]));
        if !cue.name.is_empty() {
            add_chunk(&mut labels, b"labl", &text(&cue.name));
        }
        if !cue.note.is_empty() {
            add_chunk(&mut others, b"note", &text(&cue.note));
        }
        if cue.length > 0 {
            add_chunk(&mut others, b"ltxt", &words(&[cue.id, cue.length as u32, u32::from_le_bytes(*b"rgn "), 0, 0]));
        }
    }
    add_chunk(file, b"cue ", &points);
    if !labels.is_empty() || !others.is_empty() {
        add_chunk(file, b"LIST", &[b"adtl", &labels[..], &others].concat());
    }
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().copied().flat_map(u32::to_le_bytes).collect()
}

fn add_chunk(file: &mut Vec<u8>, name: &[u8; 4], body: &[u8]) {
    file.extend(name);
    file.extend((body.len() as u32).to_le_bytes());
    file.extend(body);
    pad(file);
}

fn pad(file: &mut Vec<u8>) {
    file.resize(file.len().next_multiple_of(2), 0);
}
