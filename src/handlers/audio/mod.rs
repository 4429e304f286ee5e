//! Audio in; PCM in a WAV file out, or Ogg Vorbis, or the compressed file itself for streaming.

mod adpcm;
mod compressed;
mod convert;
mod decode;
mod errors;
mod kind;
mod metadata;
mod pcm;
mod spec;
mod vorbis;
mod wav_reader;
mod wav_writer;
mod waveform;

use std::sync::Arc;

use crate::format::PayloadType;
use crate::import::{CookContext, Cooked, Handler, ImportError, ScanContext};
use crate::model::{AssetType, Scan, Setting, SettingKind};
use kind::Kind;
use spec::{MAX_RATE, MAX_SAMPLES};

pub(super) fn handlers() -> Vec<Arc<dyn Handler>> {
    vec![Arc::new(AudioHandler)]
}

struct AudioHandler;

impl Handler for AudioHandler {
    fn name(&self) -> &str {
        "AudioAssetHandler"
    }

    fn version(&self) -> u32 {
        2
    }

    fn configuration(&self) -> String {
        "symphonia 0.6, rubato 5, vorbis_rs 0.5".to_owned()
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["wav", "ogg", "oga", "flac", "mp3"]
    }

    fn asset_type(&self, _extension: &str) -> AssetType {
        AssetType::Audio
    }

    fn settings(&self) -> Vec<Setting> {
        let rates = SettingKind::Integer(0, MAX_RATE.into());
        let formats = ["Auto", "S16", "S24", "F32"];
        vec![
            Setting::choice("compression", &["PCM", "Vorbis"], "PCM", "PCM in a WAV file, or Vorbis in an Ogg file."),
            Setting::new("quality", SettingKind::Number(-1.0, 10.0), 4.0, "Vorbis quality, on the scale of oggenc."),
            Setting::new("sampleRate", rates, 0, "The rate to resample to, in Hz; 0 keeps the source's."),
            Setting::new("mono", SettingKind::Bool, false, "Whether to mix all channels into one."),
            Setting::choice("sampleFormat", &formats, "Auto", "Auto is S24 for a source above 16 bits, else S16."),
            Setting::new("streaming", SettingKind::Bool, false, "Whether to keep a compressed source as it is."),
        ]
    }

    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let mut scan = Scan::default();
        match decode::measure(source) {
            Ok((spec, frames)) => {
                scan.set_property("duration", frames as f64 / f64::from(spec.rate));
                scan.set_property("channels", spec.channels as u32);
                scan.set_property("sample_rate", spec.rate);
            }
            Err(error @ ImportError::Transient(_)) => return Err(error),
            // Audio refers to nothing, so the catalog is whole without it. The cook says what is wrong.
            Err(_) => {}
        }
        Ok(scan)
    }

    fn cooks(&self) -> bool {
        true
    }

    fn memory_needed(&self, source_size: u64, scan: &Scan) -> u64 {
        let property = |name| scan.property(name).unwrap_or_default();
        let samples = property("duration") * property("channels") * property("sample_rate").max(48_000.0);
        // Decoded, resampled and written, at up to four bytes each.
        source_size.saturating_add((samples as u64).min(MAX_SAMPLES) * 12)
    }

    fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        let (source, settings, extension) = (context.source(), context.settings(), context.path().extension());
        let kind = Kind::of(&extension, source)?;
        kind.check_name(&extension)?;
        let is_streamed = kind != Kind::Wav && settings.bool("streaming");
        let unchanged = || Cooked::new(PayloadType::new(kind.extension()), source.to_vec());

        if settings.text("compression") == "Vorbis" {
            return match convert::to_vorbis(kind, context) {
                Ok(file) => Ok(Cooked::new(PayloadType::OGG, file)),
                Err(ImportError::Unsupported(_)) if is_streamed => Ok(unchanged()),
                Err(error) => Err(error),
            };
        }
        if !is_streamed {
            return Ok(Cooked::new(PayloadType::WAV, convert::to_wav(kind, context)?));
        }
        // A game finds a damaged stream only in the middle of play. Opus has no decoder here to ask.
        match decode::samples(kind, source, &mut |_, _| context.check_cancelled()) {
            Ok(_) | Err(ImportError::Unsupported(_)) => Ok(unchanged()),
            Err(error) => Err(error),
        }
    }

    fn draws(&self) -> bool {
        true
    }

    fn thumbnail(&self, context: &mut CookContext<'_>, size: u32) -> Result<Option<Vec<u8>>, ImportError> {
        waveform::draw(Kind::of(&context.path().extension(), context.source())?, context.source(), size).map(Some)
    }
}
