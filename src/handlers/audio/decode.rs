//! Tells what kind of sound a file holds, and decodes it a piece at a time.

use std::io::{Cursor, Read};

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::{Hint, Probe};
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::default::{formats, meta};

use super::wav::Layout;
use super::{Spec, cut_short, damaged};
use crate::import::{ImportError, ScanContext};

/// Takes the next interleaved samples.
pub(super) type Sink<'a> = dyn FnMut(Spec, &[f32]) -> Result<(), ImportError> + 'a;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Wav,
    Ogg,
    Flac,
    Mp3,
}

impl Kind {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Wav => "wav",
            Self::Ogg => "ogg",
            Self::Flac => "flac",
            Self::Mp3 => "mp3",
        }
    }

    fn named(extension: &str) -> Option<Self> {
        [Self::Wav, Self::Ogg, Self::Flac, Self::Mp3].into_iter().find(|kind| kind.extension() == extension)
    }

    /// What the file holds. Only where that is unclear does its name count.
    pub fn of(extension: &str, bytes: &[u8]) -> Result<Self, ImportError> {
        match (bytes, Self::named(extension)) {
            ([], _) => Err(damaged("the file is empty")),
            ([b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..], _) => Ok(Self::Wav),
            ([b'O', b'g', b'g', b'S', ..], _) => Ok(Self::Ogg),
            ([b'f', b'L', b'a', b'C', ..], _) | ([b'I', b'D', b'3', ..], Some(Self::Flac)) => Ok(Self::Flac),
            ([b'I', b'D', b'3', ..] | [0xFF, 0xE0..=0xFF, ..], _) | (_, Some(Self::Mp3)) => Ok(Self::Mp3),
            ([b'R', b'F', b'6', b'4', ..] | [b'R', b'I', b'F', b'X', ..], _) => {
                Err(ImportError::unsupported("64-bit and big-endian WAV files are not supported\nExport a plain one."))
            }
            _ => Err(ImportError::failed(format!(
                "it is named .{extension}, but holds no sound of a known kind\nExport it again, or correct its extension."
            ))),
        }
    }

    /// One that knows this kind alone. A probe skips what it does not know, and would take
    /// another kind's header further in, which nothing here has checked.
    fn probe(self) -> Probe {
        let mut probe = Probe::default();
        match self {
            Self::Wav => probe.register_format::<formats::WavReader<'_>>(),
            Self::Ogg => probe.register_format::<formats::OggReader<'_>>(),
            Self::Flac => probe.register_format::<formats::FlacReader<'_>>(),
            Self::Mp3 => probe.register_format::<formats::MpaReader<'_>>(),
        }
        probe.register_metadata::<meta::ApeReader<'_>>();
        probe.register_metadata::<meta::Id3v1Reader<'_>>();
        probe.register_metadata::<meta::Id3v2Reader<'_>>();
        probe
    }

    /// Refuses a file whose extension promises another kind, which other tools would trip over.
    pub fn check_name(self, extension: &str) -> Result<(), ImportError> {
        match Self::named(extension) {
            Some(named) if named != self => Err(ImportError::failed(format!(
                "it is named .{extension}, but holds {} sound\nChange its extension to .{} with `assetdb mv`.",
                self.extension().to_uppercase(),
                self.extension()
            ))),
            _ => Ok(()),
        }
    }
}

/// The format and the number of frames, without decoding.
pub(super) fn measure(source: &mut ScanContext<'_>) -> Result<(Spec, u64), ImportError> {
    let (extension, size) = (source.extension(), source.size());
    let mut reader = source.reader()?;
    let mut head = Vec::with_capacity(12);
    reader.by_ref().take(12).read_to_end(&mut head)?;
    let kind = Kind::of(extension, &head)?;
    if kind == Kind::Wav
        && let Layout { spec, coding: Some(coding), data, .. } = Layout::read(&mut reader, size)?
    {
        return Ok((spec, (data.len() / coding.size() / spec.channels) as u64));
    }
    drop(reader);

    let mut stream = Stream::open(kind, source.bytes()?)?;
    let mut frames = stream.stated_frames;
    if frames.is_none() {
        while let Some(packet) = stream.next_packet()? {
            frames = Some(frames.unwrap_or(0).saturating_add(packet.dur.get()));
        }
    }
    let channels = stream.parameters.channels.clone().unwrap_or_default();
    Ok((stream.spec(stream.parameters.sample_rate.unwrap_or(0), &channels)?, frames.unwrap_or(0)))
}

/// Decodes the whole sound into `sink`.
pub(super) fn samples(kind: Kind, bytes: &[u8], sink: &mut Sink<'_>) -> Result<Spec, ImportError> {
    let mut piece = Vec::new();
    if kind == Kind::Wav
        && let Layout { spec, coding: Some(coding), data, .. } =
            Layout::read(&mut Cursor::new(bytes), bytes.len() as u64)?
    {
        for frames in bytes[data].chunks(4096 * coding.size() * spec.channels) {
            piece.clear();
            coding.read(frames, &mut piece);
            sink(spec, &piece)?;
        }
        return Ok(spec);
    }
    if kind == Kind::Ogg && !has_whole_pages(bytes) {
        return Err(cut_short());
    }

    let mut stream = Stream::open(kind, bytes)?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(&stream.parameters, &AudioDecoderOptions::default().verify(true))
        .map_err(failed)?;
    let (mut first, mut frames) = (None, 0);
    while let Some(packet) = stream.next_packet()? {
        let decoded = match decoder.decode(&packet) {
            // MP3 has no framing but its own sync words, so stray bytes in good files look like frames.
            Err(Error::DecodeError(_) | Error::IoError(_)) if kind == Kind::Mp3 => continue,
            decoded => decoded.map_err(failed)?,
        };
        let spec = stream.spec(decoded.spec().rate(), decoded.spec().channels())?;
        if *first.get_or_insert(spec) != spec {
            return Err(failed(Error::ResetRequired));
        }
        decoded.copy_to_vec_interleaved(&mut piece);
        frames += decoded.frames() as u64;
        sink(spec, &piece)?;
    }
    let least = match (kind, stream.stated_frames) {
        (Kind::Flac, Some(stated)) => stated,
        // Tag editors trim MP3 files without correcting the count.
        (Kind::Mp3, Some(stated)) => stated - stated / 10,
        _ => 0,
    };
    if frames < least {
        return Err(cut_short());
    }
    if decoder.finalize().verify_ok == Some(false) {
        return Err(damaged("its samples do not match its checksum"));
    }
    first.ok_or_else(|| damaged("it holds no sound"))
}

/// Whether the last page of an Ogg file is all there. The reader would stop before it in silence.
fn has_whole_pages(mut bytes: &[u8]) -> bool {
    const HEADER: usize = 27;
    while bytes.starts_with(b"OggS") {
        let lengths = bytes.get(HEADER - 1).and_then(|&count| bytes.get(HEADER..HEADER + usize::from(count)));
        let size =
            lengths.map(|lengths| HEADER + lengths.len() + lengths.iter().copied().map(usize::from).sum::<usize>());
        match size.and_then(|size| bytes.get(size..)) {
            Some(rest) => bytes = rest,
            None => return false,
        }
    }
    true
}

struct Stream<'a> {
    reader: Box<dyn FormatReader + 'a>,
    track: u32,
    parameters: AudioCodecParameters,
    stated_frames: Option<u64>,
}

impl<'a> Stream<'a> {
    fn open(kind: Kind, bytes: &'a [u8]) -> Result<Self, ImportError> {
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
        let reader =
            kind.probe().probe(&Hint::new(), source, Default::default(), Default::default()).map_err(|error| {
                match error {
                    Error::Unsupported(_) if kind != Kind::Wav => damaged("it holds no sound that can be read"),
                    error => failed(error),
                }
            })?;
        let audio = |track: &Track| Some((track.clone(), track.codec_params.as_ref()?.audio()?.clone()));
        let (track, parameters) =
            reader.default_track(TrackType::Audio).and_then(audio).ok_or_else(|| damaged("it holds no sound"))?;
        // Without an encoder's tag, which also gives the delay, an MP3's length is a guess.
        let stated_frames = track.num_frames.filter(|_| kind != Kind::Mp3 || track.delay.is_some());
        Ok(Self { reader, track: track.id, parameters, stated_frames })
    }

    fn next_packet(&mut self) -> Result<Option<Packet>, ImportError> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track => {}
                // The caller compares what it got with what the header promised.
                Err(Error::IoError(_)) => return Ok(None),
                next => return next.map_err(failed),
            }
        }
    }

    fn spec(&self, rate: u32, channels: &Channels) -> Result<Spec, ImportError> {
        let speakers = match channels {
            Channels::Positioned(positions) => positions.bits() as u32,
            _ => 0,
        };
        Spec { rate, channels: channels.count(), speakers, bits: self.parameters.bits_per_sample.unwrap_or(16) }
            .checked()
    }
}

fn failed(error: Error) -> ImportError {
    match error {
        Error::IoError(_) => cut_short(),
        Error::Unsupported(_) => ImportError::unsupported(
            "its codec cannot be decoded\nExport it as PCM, Vorbis, FLAC or MP3. An Ogg file can also set streaming.",
        ),
        Error::ResetRequired => {
            ImportError::unsupported("it is several streams joined together\nExport it as one, or set streaming.")
        }
        error => damaged(format_args!("it is damaged: {error}")),
    }
}
