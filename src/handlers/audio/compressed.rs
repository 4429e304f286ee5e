//! Ogg, FLAC and MP3, through symphonia, with the checks that it leaves out.

use std::collections::HashMap;
use std::io::Cursor;

use symphonia::core::audio::Channels;
use symphonia::core::checksum::Crc32;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::{Hint, Probe};
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::{MediaSourceStream, Monitor};
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;
use symphonia::default::{formats, meta};

use super::errors::{cut_short, damaged, unknown_codec};
use super::kind::{Kind, after_id3};
use super::spec::{Sink, Spec};
use crate::format::audio::ogg::{self, Page};
use crate::import::ImportError;

/// Codecs that an Ogg file may well hold, and that symphonia does not know of.
const OTHER_OGG_CODECS: [&[u8]; 4] = [b"Speex   ", b"PCM     ", b"CELT    ", b"\x80theora"];
/// How far the count in a header may be from the truth, in frames, through stray bytes or sloppy timestamps.
const MP3_SLACK: u64 = 2 * 1152;
const OGG_SLACK: u64 = 1 << 20;

/// The format and the number of frames, without decoding.
pub(super) fn measure(kind: Kind, bytes: &[u8]) -> Result<(Spec, u64), ImportError> {
    let mut stream = Stream::open(kind, bytes)?;
    let frames = match stream.stated_frames {
        _ if kind == Kind::Mp3 => stream.count_mp3_frames()?,
        Some(stated) => stated,
        None => stream.count_frames()?,
    };
    let channels = stream.parameters.channels.clone().unwrap_or_default();
    Ok((stream.spec(stream.parameters.sample_rate.unwrap_or(0), &channels)?, frames))
}

pub(super) fn decode(kind: Kind, bytes: &[u8], sink: &mut Sink<'_>) -> Result<Spec, ImportError> {
    if kind == Kind::Ogg {
        check_pages(bytes)?;
    }
    let mut stream = Stream::open(kind, bytes)?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(&stream.parameters, &AudioDecoderOptions::default().verify(true))
        .map_err(failed)?;
    let end = if kind == Kind::Mp3 { Stream::open(kind, bytes)?.count_mp3_frames()? } else { u64::MAX };
    let (least, most) = match (kind, stream.stated_frames) {
        (Kind::Flac, Some(stated)) => (stated, stated),
        // Tag editors trim MP3 files without correcting the count.
        (Kind::Mp3, Some(stated)) => (stated - stated / 10, u64::MAX),
        (Kind::Ogg, Some(stated)) => (0, stated.saturating_add(OGG_SLACK)),
        _ => (0, u64::MAX),
    };

    let (mut first, mut frames, mut piece) = (None, 0, Vec::new());
    while let Some(mut packet) = stream.next_packet()? {
        if kind == Kind::Mp3 {
            // symphonia would drop all that lies past the length in the header, or past its own guess.
            packet.trim_end = Duration::ZERO;
        }
        let decoded = match decoder.decode(&packet) {
            // MP3 has no framing but its own sync words, so stray bytes in good files look like frames.
            Err(Error::DecodeError(_) | Error::IoError(_)) if kind == Kind::Mp3 => continue,
            decoded => decoded.map_err(failed)?,
        };
        let spec = stream.spec(decoded.spec().rate(), decoded.spec().channels())?;
        if *first.get_or_insert(spec) != spec {
            return Err(failed(Error::ResetRequired));
        }
        let count = (decoded.frames() as u64).min(end - frames);
        frames += count;
        // Memory was set aside for the length in the header.
        if frames > most {
            return Err(damaged("it is longer than its header says"));
        }
        decoded.copy_to_vec_interleaved(&mut piece);
        sink(spec, &piece[..count as usize * spec.channels])?;
    }
    if frames < least {
        return Err(cut_short());
    }
    if decoder.finalize().verify_ok == Some(false) {
        return Err(damaged("its samples do not match its checksum"));
    }
    first.ok_or_else(|| damaged("it holds no sound"))
}

/// symphonia skips a page that is damaged, missing or cut short, and the audio in it, in silence.
fn check_pages(bytes: &[u8]) -> Result<(), ImportError> {
    const SEQUENCE: usize = 18;
    const CHECKSUM: usize = 22;
    let sequence = |page: Page<'_>| u32::from_le_bytes(page.field(SEQUENCE));
    let mut latest = HashMap::new();
    for page in ogg::pages(bytes) {
        let page = page.map_err(|_| cut_short())?;
        let mut checksum = Crc32::new(0);
        for part in [&page.0[..CHECKSUM], &[0; 4], &page.0[CHECKSUM + 4..]] {
            checksum.process_buf_bytes(part);
        }
        if checksum.crc() != u32::from_le_bytes(page.field(CHECKSUM)) {
            return Err(damaged("one of its pages does not match its checksum"));
        }
        // A recording of a broadcast jumps from the headers to wherever it began.
        if let Some(previous) = latest.insert(page.serial(), page)
            && !page.starts_stream()
            && previous.granule() != Some(0)
            && sequence(page) != sequence(previous).wrapping_add(1)
        {
            return Err(damaged("one of its pages is missing"));
        }
    }
    Ok(())
}

pub(super) struct Stream<'a> {
    pub reader: Box<dyn FormatReader + 'a>,
    track: Track,
    parameters: AudioCodecParameters,
    stated_frames: Option<u64>,
}

impl<'a> Stream<'a> {
    pub fn open(kind: Kind, bytes: &'a [u8]) -> Result<Self, ImportError> {
        let unreadable = |error| if has_unknown_codec(kind, bytes) { unknown_codec() } else { error };
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
        let reader = match probe(kind).probe(&Hint::new(), source, Default::default(), Default::default()) {
            Ok(reader) => reader,
            Err(Error::Unsupported(_)) => return Err(unreadable(damaged("it holds no sound that can be read"))),
            Err(error) => return Err(unreadable(failed(error))),
        };
        let audio = |track: &Track| Some((track.clone(), track.codec_params.as_ref()?.audio()?.clone()));
        let Some((track, parameters)) = reader.default_track(TrackType::Audio).and_then(audio) else {
            return Err(unreadable(damaged("it holds no sound")));
        };
        // Without an encoder's tag, which also gives the delay, an MP3's length is a guess.
        let stated_frames = track.num_frames.filter(|_| kind != Kind::Mp3 || track.delay.is_some());
        Ok(Self { reader, track, parameters, stated_frames })
    }

    fn next_packet(&mut self) -> Result<Option<Packet>, ImportError> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                // The caller compares what it got with what the header promised.
                Err(Error::IoError(_)) => return Ok(None),
                next => return next.map_err(failed),
            }
        }
    }

    fn count_frames(&mut self) -> Result<u64, ImportError> {
        let mut frames = 0u64;
        while let Some(packet) = self.next_packet()? {
            frames = frames.saturating_add(packet.dur.get());
        }
        Ok(frames)
    }

    /// The header's count, unless there is none, or more follows because two files were joined.
    fn count_mp3_frames(&mut self) -> Result<u64, ImportError> {
        // Layer III has 1,152 frames to a packet at the rates of MPEG-1, and half as many below.
        let packet_frames = if self.parameters.sample_rate >= Some(32_000) { 1152 } else { 576 };
        let mut frames = 0u64;
        while self.next_packet()?.is_some() {
            frames += packet_frames;
        }
        let unwanted = u64::from(self.track.delay.unwrap_or(0)) + u64::from(self.track.padding.unwrap_or(0));
        let counted = frames.saturating_sub(unwanted);
        Ok(self.stated_frames.filter(|&stated| counted <= stated + MP3_SLACK).unwrap_or(counted))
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

/// Whether a file that symphonia cannot open is valid all the same.
fn has_unknown_codec(kind: Kind, bytes: &[u8]) -> bool {
    match kind {
        Kind::Ogg => OTHER_OGG_CODECS.into_iter().any(|signature| ogg::find_stream(bytes, signature).is_some()),
        // A bit rate of zero in the header means free format.
        Kind::Mp3 => matches!(after_id3(bytes), [0xFF, 0xE0..=0xFF, 0..=0x0F, ..]),
        Kind::Flac | Kind::Wav => false,
    }
}

/// One that knows this kind alone. A probe skips what it does not know, and would take another
/// kind's header further in, which nothing here has checked.
fn probe(kind: Kind) -> Probe {
    let mut probe = Probe::default();
    match kind {
        Kind::Ogg => probe.register_format::<formats::OggReader<'_>>(),
        Kind::Flac => probe.register_format::<formats::FlacReader<'_>>(),
        Kind::Mp3 => probe.register_format::<formats::MpaReader<'_>>(),
        Kind::Wav => {}
    }
    probe.register_metadata::<meta::ApeReader<'_>>();
    probe.register_metadata::<meta::Id3v1Reader<'_>>();
    probe.register_metadata::<meta::Id3v2Reader<'_>>();
    probe
}

fn failed(error: Error) -> ImportError {
    match error {
        Error::IoError(_) => cut_short(),
        Error::Unsupported(_) => unknown_codec(),
        Error::ResetRequired => {
            ImportError::unsupported("it is several streams joined together\nExport it as one, or set streaming.")
        }
        error => damaged(format_args!("it is damaged: {error}")),
    }
}
