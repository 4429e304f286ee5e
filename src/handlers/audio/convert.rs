//! From any sound to the PCM that its settings ask for.

use std::io::Cursor;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters};

use super::decode::{self, Kind};
use super::wav::{self, Layout, Output};
use super::{MAX_SAMPLES, Spec};
use crate::import::{CookContext, ImportError};

/// The low-frequency speaker's bit in a channel mask.
const SUBWOOFER: u32 = 8;

pub(super) fn to_wav(kind: Kind, context: &CookContext<'_>) -> Result<Vec<u8>, ImportError> {
    let (source, settings) = (context.source(), context.settings());
    let (is_mono, rate) = (settings.bool("mono"), settings.integer("sampleRate") as u32);
    let target = |spec: Spec| {
        let output = match settings.text("sampleFormat") {
            "S16" => Output::S16,
            "S24" => Output::S24,
            "F32" => Output::F32,
            _ if spec.bits > 16 => Output::S24,
            _ => Output::S16,
        };
        let channels = if is_mono { 1 } else { spec.channels };
        (Spec { rate: if rate == 0 { spec.rate } else { rate }, channels, ..spec }, output)
    };

    let layout =
        (kind == Kind::Wav).then(|| Layout::read(&mut Cursor::new(source), source.len() as u64)).transpose()?;
    let sampler = layout.as_ref().map_or(&[][..], |layout| &source[layout.sampler.clone()]);
    if let Some(Layout { spec, coding, data, .. }) = layout {
        let (wanted, output) = target(spec);
        if (wanted, Some(output.coding())) == (spec, coding) {
            return Ok(wav::write(spec, output, data.len(), sampler, |file| file.extend_from_slice(&source[data])));
        }
    }

    let mut samples = Vec::new();
    let spec = decode::samples(kind, source, &mut |spec, piece| {
        if is_mono {
            mix_down(piece, spec, &mut samples);
        } else {
            samples.extend_from_slice(piece);
        }
        check_length(samples.len() as u64)?;
        context.check_cancelled()
    })?;
    let (wanted, output) = target(spec);
    if wanted.rate != spec.rate && !samples.is_empty() {
        samples = resample(&samples, spec.rate, wanted)?;
    }
    let sampler = wav::resample_loops(sampler, spec.rate, wanted.rate);
    Ok(wav::write(wanted, output, samples.len() * output.coding().size(), &sampler, |file| {
        output.write(&samples, file)
    }))
}

fn check_length(samples: u64) -> Result<(), ImportError> {
    if samples > MAX_SAMPLES as u64 {
        return Err(ImportError::failed(
            "it is too long to decode: the limit is 93 minutes of 48 kHz stereo\nSplit it, or compress it and set streaming.",
        ));
    }
    Ok(())
}

/// Averages the channels. The subwoofer's is an effect on top of the others, and is left out.
fn mix_down(piece: &[f32], spec: Spec, out: &mut Vec<f32>) {
    let position = (spec.speakers & (SUBWOOFER - 1)).count_ones() as usize;
    let subwoofer = (spec.speakers & SUBWOOFER != 0 && spec.channels > position.max(2)).then_some(position);
    let count = (spec.channels - usize::from(subwoofer.is_some())) as f32;
    let mix = |frame: &[f32]| (frame.iter().sum::<f32>() - subwoofer.map_or(0.0, |at| frame[at])) / count;
    out.extend(piece.chunks_exact(spec.channels).map(mix));
}

fn resample(samples: &[f32], from: u32, to: Spec) -> Result<Vec<f32>, ImportError> {
    let failed = |error: &dyn std::fmt::Display| {
        ImportError::failed(format!("it cannot go from {from} Hz to {} Hz: {error}\nChange sampleRate.", to.rate))
    };
    let ratio = f64::from(to.rate) / f64::from(from);
    if !(1.0 / 64.0..=64.0).contains(&ratio) {
        return Err(failed(&"the rates are more than 64 times apart"));
    }
    check_length((samples.len() as f64 * ratio) as u64)?;
    let frames = samples.len() / to.channels;
    let parameters = SincInterpolationParameters::default();
    let mut resampler = Async::<f32>::new_sinc(ratio, 1.0, &parameters, 1024, to.channels, FixedAsync::Input)
        .map_err(|error| failed(&error))?;
    let input = InterleavedSlice::new(samples, to.channels, frames).map_err(|error| failed(&error))?;
    let mut output = resampler.process_all(&input, frames, None).map_err(|error| failed(&error))?.take_data();
    // In whole numbers, so that a loop of exactly one second stays exactly one second.
    output.truncate((frames as u64 * u64::from(to.rate)).div_ceil(from.into()) as usize * to.channels);
    Ok(output)
}
