//! Sound in; PCM in a WAV file out, or the compressed file itself for streaming.

mod convert;
mod decode;
mod wav;
mod waveform;

use std::sync::Arc;

use crate::format::PayloadType;
use crate::import::{CookContext, Cooked, Handler, ImportError, ScanContext};
use crate::model::{AssetType, Scan, Setting, SettingKind};
use decode::Kind;

/// The most samples that are held decoded, over all channels: 93 minutes of 48 kHz stereo.
const MAX_SAMPLES: usize = 1 << 29;
const MAX_RATE: u32 = 768_000;
const MAX_CHANNELS: usize = 64;

pub(super) fn handlers() -> Vec<Arc<dyn Handler>> {
    vec![Arc::new(AudioHandler)]
}

/// What a sound's samples are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Spec {
    rate: u32,
    channels: usize,
    /// The speakers that the channels feed, as WAV's channel mask; zero if the file does not say.
    speakers: u32,
    /// Sixteen for a lossy codec.
    bits: u32,
}

impl Spec {
    fn checked(self) -> Result<Self, ImportError> {
        if (1..=MAX_RATE).contains(&self.rate) && (1..=MAX_CHANNELS).contains(&self.channels) {
            return Ok(self);
        }
        Err(damaged(format_args!(
            "its header claims {} channels at {} Hz, and the limit is 64 at 768,000 Hz",
            self.channels, self.rate
        )))
    }
}

struct AudioHandler;

impl Handler for AudioHandler {
    fn name(&self) -> &str {
        "AudioAssetHandler"
    }

    fn configuration(&self) -> String {
        "symphonia 0.6, rubato 5".to_owned()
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
            // A sound refers to nothing, so the catalog is whole without it. The cook says what is wrong.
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
        source_size.saturating_add((samples as u64).min(MAX_SAMPLES as u64) * 12)
    }

    fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        let (source, extension) = (context.source(), context.path().extension());
        let kind = Kind::of(&extension, source)?;
        kind.check_name(&extension)?;
        if kind == Kind::Wav || !context.settings().bool("streaming") {
            return Ok(Cooked::new(PayloadType::WAV, convert::to_wav(kind, context)?));
        }
        // A game finds a damaged stream only in the middle of play. Opus has no decoder here to ask.
        match decode::samples(kind, source, &mut |_, _| context.check_cancelled()) {
            Ok(_) | Err(ImportError::Unsupported(_)) => {
                Ok(Cooked::new(PayloadType::new(kind.extension()), source.to_vec()))
            }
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

fn damaged(cause: impl std::fmt::Display) -> ImportError {
    ImportError::failed(format!("{cause}\nExport or copy the file again."))
}

fn cut_short() -> ImportError {
    damaged("the file is cut short")
}
