//! Encodes samples as Ogg Vorbis, with their markers as comments.

use std::num::{NonZeroU8, NonZeroU32};
use std::ops::RangeInclusive;

use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder, VorbisError};

use super::spec::Spec;
use crate::format::audio::markers::{LoopDirection, Markers};
use crate::import::{CookContext, ImportError};

/// Encoders choose one at random, which would make every cook differ.
const SERIAL: i32 = i32::from_le_bytes(*b"ADBV");
const BLOCK_FRAMES: usize = 4096;
/// The encoder refuses higher rates. At very low ones its output differs from run to run.
const RATES: RangeInclusive<u32> = 4000..=200_000;

/// For three to eight channels, the WAV channel masks that Vorbis has a layout for, and which of
/// the WAV's channels each of its own is (Vorbis I, section 4.3.9).
const LAYOUTS: [(&[u32], &[usize]); 6] = [
    (&[0x7], &[0, 2, 1]),
    (&[0x33, 0x603], &[0, 1, 2, 3]),
    (&[0x37, 0x607], &[0, 2, 1, 3, 4]),
    (&[0x3F, 0x60F], &[0, 2, 1, 4, 5, 3]),
    (&[0x70F], &[0, 2, 1, 5, 6, 4, 3]),
    (&[0x63F], &[0, 2, 1, 6, 7, 4, 5, 3]),
];

pub(super) fn encode(
    spec: Spec,
    samples: &[f32],
    markers: &Markers,
    context: &CookContext<'_>,
) -> Result<Vec<u8>, ImportError> {
    let order = channel_order(spec)?;
    let rate =
        NonZeroU32::new(spec.rate).filter(|rate| RATES.contains(&rate.get())).ok_or_else(|| unsupported_rate(spec))?;
    let channels = NonZeroU8::new(spec.channels as u8).unwrap_or(NonZeroU8::MIN);
    let failed = |error: VorbisError| {
        ImportError::failed(format!("the Vorbis encoder failed: {error}\nSet compression to PCM."))
    };
    let target_quality = context.settings().number("quality") as f32 / 10.0;
    let mut builder = VorbisEncoderBuilder::new_with_serial(rate, channels, Vec::new(), SERIAL);
    builder.bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr { target_quality });
    builder.comment_tags(comments(markers, spec.rate)).map_err(failed)?;
    let mut encoder = builder.build().map_err(|_| unsupported_rate(spec))?;

    let mut planes = vec![Vec::new(); spec.channels];
    for block in samples.chunks(BLOCK_FRAMES * spec.channels) {
        context.check_cancelled()?;
        for (plane, &channel) in planes.iter_mut().zip(&order) {
            plane.clear();
            plane.extend(block[channel..].iter().step_by(spec.channels).map(|sample| sample.clamp(-1.0, 1.0)));
        }
        encoder.encode_audio_block(&planes).map_err(failed)?;
    }
    encoder.finish().map_err(failed)
}

fn unsupported_rate(spec: Spec) -> ImportError {
    ImportError::unsupported(format!(
        "Vorbis cannot be encoded at {} Hz\nSet sampleRate, for example to 48000.",
        spec.rate
    ))
}

fn channel_order(spec: Spec) -> Result<Vec<usize>, ImportError> {
    let Some((masks, order)) = LAYOUTS.iter().find(|(_, order)| order.len() == spec.channels) else {
        return Ok((0..spec.channels).collect());
    };
    if spec.speakers != 0 && !masks.contains(&spec.speakers) {
        return Err(ImportError::unsupported(format!(
            "Vorbis has no layout for its speakers (channel mask {:#x})\nSet mono, or set compression to PCM.",
            spec.speakers
        )));
    }
    Ok(order.to_vec())
}

/// The tags that [`crate::format::audio::tags::markers`] reads.
fn comments(markers: &Markers, rate: u32) -> Vec<(String, String)> {
    let mut tags = Vec::new();
    for (number, each) in (1..).zip(&markers.loops) {
        let prefix = if number == 1 { "LOOP".to_owned() } else { format!("LOOP{number}") };
        let mut add = |field: &str, value: u64| tags.push((format!("{prefix}{field}"), value.to_string()));
        add("START", each.frames.start);
        add("LENGTH", each.frames.end - each.frames.start);
        if each.direction != LoopDirection::Forward {
            add("TYPE", each.direction as u64);
        }
        if each.play_count > 0 {
            add("COUNT", each.play_count.into());
        }
    }
    for (number, cue) in (1..).zip(&markers.cues) {
        let mut add = |field: &str, value: String| tags.push((format!("CHAPTER{number:03}{field}"), value));
        let milliseconds = cue.frame * 1000 / u64::from(rate);
        let (minutes, seconds) = (milliseconds / 60_000, milliseconds / 1000 % 60);
        add("", format!("{:02}:{:02}:{seconds:02}.{:03}", minutes / 60, minutes % 60, milliseconds % 1000));
        add("FRAME", cue.frame.to_string());
        if cue.length > 0 {
            add("LENGTH", cue.length.to_string());
        }
        for (field, text) in [("NAME", &cue.name), ("NOTE", &cue.note)] {
            if !text.is_empty() {
                add(field, text.replace('\0', ""));
            }
        }
    }
    tags
}
