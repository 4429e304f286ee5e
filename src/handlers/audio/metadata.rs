//! What a source says beside its samples, and a game needs: loops, cues and speakers.

use symphonia::core::meta::{ChapterGroup, ChapterGroupItem, RawTag, RawValue, StandardTag};

use super::compressed::Stream;
use super::kind::{Kind, after_id3};
use super::wav_reader::Layout;
use crate::format::audio::markers::{AudioCue, MAX_MARKERS, Markers};
use crate::format::audio::riff::{self, Chunk, LOOP_WORDS, SAMPLER_WORDS};
use crate::format::audio::{ogg, tags};
use crate::import::ImportError;
use crate::model::text::decode_fragment;

const OGG_FLAC: &[u8] = b"\x7FFLAC";
const FLAC_APPLICATION: u8 = 2;
const FLAC_COMMENTS: u8 = 4;
const FLAC_CUE_SHEET: u8 = 5;
const MAX_FLAC_BLOCKS: usize = 1024;

#[derive(Default)]
pub(super) struct Metadata {
    pub markers: Markers,
    /// The source's own `smpl` chunk, which has the root note and tuning as well as the loops.
    pub sampler: Vec<u8>,
    /// The channel mask, if a tag overrides the usual one.
    pub speakers: Option<u32>,
}

impl Metadata {
    pub fn read(kind: Kind, file: &[u8], rate: u32) -> Result<Self, ImportError> {
        let metadata = match kind {
            Kind::Wav => {
                let layout = Layout::of(file)?;
                Self::of_chunks(layout.marker_chunks.iter().map(|(name, body)| (*name, &file[body.clone()])))
            }
            Kind::Ogg => Self::of_ogg(file, rate),
            Kind::Flac => Self::of_flac(&flac_blocks(file), rate),
            Kind::Mp3 => Self::of_mp3(file, rate)?,
        };
        if metadata.markers.loops.len().max(metadata.markers.cues.len()) > MAX_MARKERS {
            return Err(ImportError::unsupported("it has more than 65,535 loops or cues\nRemove some, or split it."));
        }
        Ok(metadata)
    }

    fn of_chunks<'a>(chunks: impl Iterator<Item = Chunk<'a>> + Clone) -> Self {
        let sampler = chunks.clone().filter(|(name, body)| name == b"smpl" && body.len() >= SAMPLER_WORDS * 4).last();
        let sampler = sampler.map(|(_, body)| body.to_vec()).unwrap_or_default();
        Self { markers: riff::markers(chunks, decode_fragment), sampler, speakers: None }
    }

    fn of_ogg(file: &[u8], rate: u32) -> Self {
        if let Some(serial) = ogg::find_stream(file, ogg::VORBIS_IDENTIFICATION) {
            let packet = ogg::packets(file, serial).nth(1).unwrap_or_default();
            let block = packet.strip_prefix(ogg::VORBIS_COMMENTS).unwrap_or_default();
            return Self { markers: tags::markers(tags::comments(block), rate, decode_fragment), ..Self::default() };
        }
        let Some(serial) = ogg::find_stream(file, OGG_FLAC) else { return Self::default() };
        // Each header packet after the first is one block. Audio starts with a sync code.
        let headers = ogg::packets(file, serial).skip(1).take_while(|packet| packet.first() != Some(&0xFF));
        let headers: Vec<_> = headers.take(MAX_FLAC_BLOCKS).collect();
        let blocks = headers.iter().filter_map(|packet| Some((packet.first()? & 0x7F, packet.get(4..)?)));
        Self::of_flac(&blocks.collect::<Vec<_>>(), rate)
    }

    /// Tags outrank the chunks of the WAV file that it was made from, and those outrank a cue sheet.
    fn of_flac(blocks: &[(u8, &[u8])], rate: u32) -> Self {
        let of_type = |wanted| blocks.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, body)| *body);
        // `flac --keep-foreign-metadata` stores each chunk in a block of its own.
        let chunks = of_type(FLAC_APPLICATION).filter_map(|body| riff::chunks(body.strip_prefix(b"riff")?).next());
        let mut metadata = Self::of_chunks(chunks);

        let mut comments = of_type(FLAC_COMMENTS).flat_map(tags::comments);
        let tagged = tags::markers(comments.clone(), rate, decode_fragment);
        if !tagged.loops.is_empty() {
            metadata.markers.loops = tagged.loops;
            metadata.sampler.clear();
        }
        if !tagged.cues.is_empty() {
            metadata.markers.cues = tagged.cues;
        } else if metadata.markers.cues.is_empty() {
            metadata.markers.cues = of_type(FLAC_CUE_SHEET).next().map(cue_sheet).unwrap_or_default();
        }
        if let Some((_, mask)) =
            comments.find(|(key, _)| key.eq_ignore_ascii_case(b"WAVEFORMATEXTENSIBLE_CHANNEL_MASK"))
        {
            metadata.speakers = u32::from_str_radix(&decode_fragment(mask.get(2..).unwrap_or_default()), 16).ok();
        }
        metadata
    }

    /// Loops from ID3's `TXXX` frames or APE tags, and cues from ID3's chapters.
    fn of_mp3(file: &[u8], rate: u32) -> Result<Self, ImportError> {
        let mut reader = Stream::open(Kind::Mp3, file)?.reader;
        let mut log = reader.metadata();
        let mut found = Vec::new();
        while let Some(revision) = log.current() {
            found.extend(revision.media.tags.iter().filter_map(|tag| key_and_value(&tag.raw)));
            if log.pop().is_none() {
                break;
            }
        }
        let found = found.iter().map(|(key, value)| (key.as_bytes(), value.as_bytes()));
        let mut markers = tags::markers(found, rate, decode_fragment);
        if let Some(chapters) = reader.chapters() {
            markers.cues = chapter_cues(chapters, rate);
        }
        Ok(Self { markers, ..Self::default() })
    }

    /// Moves every position to another rate. What ended with the sound still does.
    pub fn resample(&mut self, from: u32, to: u32, frames_before: u64, frames_after: u64) {
        let scale = |frame: u64| match frame {
            _ if frame == frames_before => frames_after,
            _ => (frame * u64::from(to) + u64::from(from) / 2) / u64::from(from),
        };
        for each in &mut self.markers.loops {
            each.frames = scale(each.frames.start)..scale(each.frames.end);
        }
        for cue in &mut self.markers.cues {
            cue.length = scale(cue.frame + cue.length) - scale(cue.frame);
            cue.frame = scale(cue.frame);
        }
        self.markers.clamp(frames_after);

        let words = self.sampler.as_chunks_mut::<4>().0;
        let Some((head, loops)) = words.split_first_chunk_mut::<SAMPLER_WORDS>() else { return };
        head[2] = (1_000_000_000 / to).to_le_bytes();
        let count = u32::from_le_bytes(head[7]) as usize;
        for [_, _, start, last, ..] in loops.as_chunks_mut::<LOOP_WORDS>().0.iter_mut().take(count) {
            *start = (scale(u32::from_le_bytes(*start).into()) as u32).to_le_bytes();
            let end = (u64::from(u32::from_le_bytes(*last)) + 1).min(frames_before);
            *last = (scale(end).saturating_sub(1) as u32).to_le_bytes();
        }
    }
}

/// The type and the body of each metadata block (RFC 9639).
fn flac_blocks(file: &[u8]) -> Vec<(u8, &[u8])> {
    let after_tag = after_id3(file);
    let Some(start) = memchr::memmem::find(after_tag, b"fLaC") else { return Vec::new() };
    let (mut rest, mut blocks) = (&after_tag[start + 4..], Vec::new());
    while let Some((&[flags, high, middle, low], after)) = rest.split_first_chunk() {
        let Some((body, after)) = after.split_at_checked(u32::from_be_bytes([0, high, middle, low]) as usize) else {
            break;
        };
        blocks.push((flags & 0x7F, body));
        if flags & 0x80 != 0 || blocks.len() == MAX_FLAC_BLOCKS {
            break;
        }
        rest = after;
    }
    blocks
}

/// A cue for each index point of each track. The lead-out track has none.
fn cue_sheet(block: &[u8]) -> Vec<AudioCue> {
    const SHEET_HEADER: usize = 396;
    const TRACK_HEADER: usize = 36;
    const INDEX_POINT: usize = 12;
    let offset = |bytes: &[u8]| bytes.first_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes));
    let (mut rest, mut cues) = (block.get(SHEET_HEADER..).unwrap_or_default(), Vec::new());
    while let Some((track, after)) = rest.split_first_chunk::<TRACK_HEADER>() {
        let Some((points, after)) = after.split_at_checked(usize::from(track[35]) * INDEX_POINT) else { break };
        for point in points.chunks(INDEX_POINT) {
            cues.push(AudioCue {
                id: cues.len() as u32 + 1,
                frame: offset(track).saturating_add(offset(point)),
                name: format!("Track {:02} index {:02}", track[8], point[8]),
                ..AudioCue::default()
            });
        }
        rest = after;
    }
    cues
}

fn key_and_value(tag: &RawTag) -> Option<(String, String)> {
    let text = |value: &RawValue| match value {
        RawValue::String(text) => Some(text.to_string()),
        RawValue::StringList(texts) => texts.first().cloned(),
        _ => None,
    };
    let description = tag.sub_fields.iter().flatten().find(|field| field.field == "DESCRIPTION");
    let key = description.and_then(|field| text(&field.value)).unwrap_or_else(|| tag.key.clone());
    Some((key, text(&tag.value)?))
}

fn chapter_cues(chapters: &ChapterGroup, rate: u32) -> Vec<AudioCue> {
    let frame = |time: symphonia::core::units::Time| (time.as_secs_f64() * f64::from(rate)).round() as u64;
    let (mut cues, mut unread) = (Vec::new(), vec![chapters]);
    while let Some(group) = unread.pop() {
        for item in &group.items {
            match item {
                ChapterGroupItem::Group(inner) => unread.push(inner),
                ChapterGroupItem::Chapter(chapter) => {
                    let title = chapter.tags.iter().find_map(|tag| match &tag.std {
                        Some(StandardTag::ChapterTitle(title)) => Some(title.to_string()),
                        _ => None,
                    });
                    let start = frame(chapter.start_time);
                    let length = chapter.end_time.map_or(0, |end| frame(end).saturating_sub(start));
                    cues.push(AudioCue {
                        frame: start,
                        length,
                        name: title.unwrap_or_default(),
                        ..AudioCue::default()
                    });
                }
            }
        }
    }
    cues.sort_by_key(|cue| cue.frame);
    for (id, cue) in (1..).zip(&mut cues) {
        cue.id = id;
    }
    cues
}
