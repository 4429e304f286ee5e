//! From any audio to the rate, channels and container that its settings ask for.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters};

use super::kind::Kind;
use super::metadata::Metadata;
use super::pcm::Output;
use super::spec::{Spec, check_length};
use super::wav_reader::{Codec, Layout};
use super::{decode, vorbis, wav_writer};
use crate::format::audio::ogg;
use crate::import::{CookContext, ImportError};
use crate::model::Settings;

/// The low-frequency speaker's bit in a channel mask.
const SUBWOOFER: u32 = 8;

/// Audio at the rate and with the channels that the settings ask for.
struct Converted {
    source_spec: Spec,
    spec: Spec,
    samples: Vec<f32>,
    metadata: Metadata,
}

pub(super) fn to_wav(kind: Kind, context: &CookContext<'_>) -> Result<Vec<u8>, ImportError> {
    let (source, settings) = (context.source(), context.settings());
    if kind == Kind::Wav {
        let Layout { spec, codec, data, frames, .. } = Layout::of(source)?;
        let output = wanted_output(spec, settings);
        if wanted_spec(spec, settings) == spec && codec == Codec::Plain(output.coding()) {
            let mut metadata = Metadata::read(kind, source, spec.rate)?;
            metadata.markers.clamp(frames);
            let size = data.len();
            return Ok(wav_writer::write(spec, output, &metadata, size, |file| file.extend_from_slice(&source[data])));
        }
    }
    let Converted { spec, samples, metadata, .. } = convert(kind, context)?;
    let output = wanted_output(spec, settings);
    let size = samples.len() * output.coding().size();
    Ok(wav_writer::write(spec, output, &metadata, size, |file| output.write(&samples, file)))
}

pub(super) fn to_vorbis(kind: Kind, context: &CookContext<'_>) -> Result<Vec<u8>, ImportError> {
    let Converted { source_spec, spec, samples, metadata } = convert(kind, context)?;
    let encoded = vorbis::encode(spec, &samples, &metadata.markers, context)?;
    // Each encoding loses a little, which is not worth less than a tenth of the size.
    let source = context.source();
    let is_vorbis = kind == Kind::Ogg && ogg::find_stream(source, ogg::VORBIS_IDENTIFICATION).is_some();
    if is_vorbis && spec == source_spec && encoded.len() > source.len() - source.len() / 10 {
        return Ok(source.to_vec());
    }
    Ok(encoded)
}

fn wanted_spec(source: Spec, settings: &Settings) -> Spec {
    let rate = settings.integer("sampleRate") as u32;
    Spec {
        rate: if rate == 0 { source.rate } else { rate },
        channels: if settings.bool("mono") { 1 } else { source.channels },
        ..source
    }
}

fn wanted_output(source: Spec, settings: &Settings) -> Output {
    match settings.text("sampleFormat") {
        "S16" => Output::S16,
        "S24" => Output::S24,
        "F32" => Output::F32,
        _ if source.bits > 16 => Output::S24,
        _ => Output::S16,
    }
}

fn convert(kind: Kind, context: &CookContext<'_>) -> Result<Converted, ImportError> {
    let (source, settings) = (context.source(), context.settings());
    let (stated, stated_frames) = decode::measure_bytes(kind, source)?;
    let stated_samples = stated_frames.saturating_mul(wanted_spec(stated, settings).channels as u64);
    check_length(stated_samples)?;
    let mut metadata = Metadata::read(kind, source, stated.rate)?;
    let with_speakers = |spec: Spec| Spec { speakers: metadata.speakers.unwrap_or(spec.speakers), ..spec };

    let is_mono = settings.bool("mono");
    let mut samples = Vec::with_capacity(stated_samples as usize);
    let source_spec = with_speakers(decode::samples(kind, source, &mut |spec, piece| {
        if is_mono {
            mix_down(piece, with_speakers(spec), &mut samples);
        } else {
            samples.extend_from_slice(piece);
        }
        check_length(samples.len() as u64)?;
        context.check_cancelled()
    })?);

    let spec = wanted_spec(source_spec, settings);
    let frames = (samples.len() / spec.channels) as u64;
    metadata.markers.clamp(frames);
    if spec.rate != source_spec.rate && !samples.is_empty() {
        samples = resample(&samples, source_spec.rate, spec)?;
        metadata.resample(source_spec.rate, spec.rate, frames, (samples.len() / spec.channels) as u64);
    }
    Ok(Converted { source_spec, spec, samples, metadata })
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
    output.resize((frames as u64 * u64::from(to.rate)).div_ceil(from.into()) as usize * to.channels, 0.0);
    Ok(output)
}
