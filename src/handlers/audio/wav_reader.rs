//! Finds the parts of a WAV or RF64 file, and decodes its samples.

use std::io::{Cursor, SeekFrom};
use std::ops::Range;

use super::adpcm::{Adpcm, Variant};
use super::errors::{cut_short, damaged, unknown_codec};
use super::pcm::Coding;
use super::spec::{Sink, Spec};
use crate::import::{ImportError, SourceReader};

pub(super) const TAG_PCM: u16 = 1;
const TAG_MICROSOFT_ADPCM: u16 = 2;
pub(super) const TAG_FLOAT: u16 = 3;
const TAG_A_LAW: u16 = 6;
const TAG_MU_LAW: u16 = 7;
const TAG_IMA_ADPCM: u16 = 0x11;
pub(super) const TAG_EXTENSIBLE: u16 = 0xFFFE;

const MAX_CHUNKS: usize = 1024;
/// Room for all 256 pairs of coefficients that Microsoft ADPCM can have.
const MAX_FORMAT_SIZE: usize = 22 + 256 * 4;
const KNOWN_CHUNKS: [&[u8; 4]; 6] = [b"fmt ", b"data", b"fact", b"smpl", b"cue ", b"LIST"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Codec {
    Plain(Coding),
    Adpcm(Adpcm),
    Unknown,
}

/// Where things are in a WAV file. The ranges lie inside it.
pub(super) struct Layout {
    pub spec: Spec,
    pub codec: Codec,
    /// Whole frames only, where the codec is plain.
    pub data: Range<usize>,
    pub frames: u64,
    /// The name and the body of each chunk that may hold markers.
    pub marker_chunks: Vec<([u8; 4], Range<usize>)>,
}

impl Layout {
    pub fn of(file: &[u8]) -> Result<Self, ImportError> {
        Self::read(&mut Cursor::new(file), file.len() as u64)
    }

    pub fn read(reader: &mut dyn SourceReader, file_size: u64) -> Result<Self, ImportError> {
        let (mut format, mut data, mut marker_chunks) = (None, None, Vec::new());
        let (mut stated_frames, mut long_data_size) = (None, None);
        let riff_size = u32::from_le_bytes(read_at(reader, 4)?);
        let mut at = 12;
        for _ in 0..MAX_CHUNKS {
            let Some(left) = file_size.checked_sub(at + 8) else { break };
            let (name, start) = (read_at::<4>(reader, at)?, at + 8);
            let mut size = u64::from(u32::from_le_bytes(read_at(reader, at + 4)?));
            if name == *b"data" && data.is_none() {
                // A recorder that was interrupted leaves the sizes as they were before the first sample.
                let is_unfinished = size == 0 && (u64::from(riff_size) <= at || riff_size == u32::MAX);
                size = match long_data_size {
                    Some(long) if size == u64::from(u32::MAX) && long > 0 => long,
                    _ if is_unfinished => left,
                    _ => size,
                };
                // Writers to a pipe leave a huge size, and some count their own headers in.
                if size > left + 8 && size < 0x7FFF_F000 && size != file_size {
                    return Err(cut_short());
                }
            }
            let size = size.min(left);
            let body = start as usize..(start + size) as usize;
            match &name {
                b"fmt " => {
                    let mut bytes = [0; MAX_FORMAT_SIZE];
                    reader.read_exact(&mut bytes[..body.len().min(MAX_FORMAT_SIZE)])?;
                    format = Some(parse_format(&bytes)?);
                }
                b"ds64" if size >= 16 => long_data_size = Some(u64::from_le_bytes(read_at(reader, start + 8)?)),
                b"fact" if size >= 4 => stated_frames = Some(u32::from_le_bytes(read_at(reader, start)?).into()),
                b"data" if data.is_none() => data = Some(body),
                b"LIST" if size >= 4 && read_at(reader, start)? == *b"wavl" => {
                    return Err(ImportError::unsupported(
                        "its samples are a list of pieces\nExport it as a plain WAV file.",
                    ));
                }
                b"smpl" | b"cue " | b"LIST" => marker_chunks.push((name, body)),
                _ => {}
            }
            at = start + size;
            // A chunk of odd size is followed by a byte of padding, which some writers leave out.
            if size % 2 == 1 && (at + 4 > file_size || !KNOWN_CHUNKS.contains(&&read_at(reader, at)?)) {
                at += 1;
            }
        }

        let ((spec, codec), mut data) =
            format.zip(data).ok_or_else(|| damaged("it is cut short, or has no samples"))?;
        let frames = match &codec {
            Codec::Plain(coding) => {
                let frame_size = coding.size() * spec.channels;
                data.end -= data.len() % frame_size;
                (data.len() / frame_size) as u64
            }
            Codec::Adpcm(adpcm) => adpcm_frames(adpcm, data.len(), stated_frames),
            Codec::Unknown => stated_frames.unwrap_or(0),
        };
        Ok(Self { spec, codec, data, frames, marker_chunks })
    }

    /// Decodes all of `file`, which this is the layout of.
    pub fn decode(&self, file: &[u8], sink: &mut Sink<'_>) -> Result<(), ImportError> {
        let (data, mut piece) = (&file[self.data.clone()], Vec::new());
        match &self.codec {
            Codec::Plain(coding) => {
                for frames in data.chunks(4096 * coding.size() * self.spec.channels) {
                    piece.clear();
                    coding.read(frames, &mut piece);
                    sink(self.spec, &piece)?;
                }
            }
            Codec::Adpcm(adpcm) => {
                let mut samples_left = self.frames as usize * self.spec.channels;
                for block in data.chunks(adpcm.block_size) {
                    piece.clear();
                    adpcm.decode(block, &mut piece)?;
                    piece.truncate(samples_left);
                    samples_left -= piece.len();
                    sink(self.spec, &piece)?;
                }
            }
            Codec::Unknown => return Err(unknown_codec()),
        }
        Ok(())
    }
}

fn read_at<const N: usize>(reader: &mut dyn SourceReader, at: u64) -> Result<[u8; N], ImportError> {
    let mut bytes = [0; N];
    reader.seek(SeekFrom::Start(at))?;
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// The last block may be short, or padded; only the `fact` chunk tells padding from audio. Some
/// writers get that count wrong, so it is believed only if it falls in the last block.
fn adpcm_frames(adpcm: &Adpcm, size: usize, stated: Option<u64>) -> u64 {
    let whole_blocks = (size / adpcm.block_size) as u64;
    let held = whole_blocks * adpcm.block_frames as u64 + adpcm.frames_in(size % adpcm.block_size) as u64;
    match stated {
        Some(stated) if stated <= held && held - stated < adpcm.block_frames as u64 => stated,
        _ => held,
    }
}

/// `bytes` are the format chunk, with zeros after its end.
fn parse_format(bytes: &[u8; MAX_FORMAT_SIZE]) -> Result<(Spec, Codec), ImportError> {
    let short = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
    let long = |at: usize| u32::from(short(at)) | u32::from(short(at + 2)) << 16;
    let is_extensible = short(0) == TAG_EXTENSIBLE;
    let (tag, speakers) = if is_extensible { (short(24), long(20)) } else { (short(0), 0) };
    let spec = Spec { rate: long(4), channels: short(2).into(), speakers, bits: short(14).into() }.checked()?;
    let block_size = usize::from(short(12));
    let adpcm = |variant| Adpcm::new(variant, spec.channels, block_size, short(18).into()).map(Codec::Adpcm);
    let codec = match (tag, spec.bits) {
        (TAG_PCM, 1..=8) => Codec::Plain(Coding::U8),
        (TAG_PCM, 9..=16) => Codec::Plain(Coding::S16),
        // Some writers pad 24 bits to 32, and say so only in the frame's size.
        (TAG_PCM, 17..=24) if block_size != spec.channels * 4 => Codec::Plain(Coding::S24),
        (TAG_PCM, 17..=32) => Codec::Plain(Coding::S32),
        (TAG_FLOAT, 32) => Codec::Plain(Coding::F32),
        (TAG_FLOAT, 64) => Codec::Plain(Coding::F64),
        (TAG_A_LAW, _) => Codec::Plain(Coding::ALaw),
        (TAG_MU_LAW, _) => Codec::Plain(Coding::MuLaw),
        (TAG_IMA_ADPCM, 4) => adpcm(Variant::Ima)?,
        (TAG_MICROSOFT_ADPCM, 4) if !is_extensible => {
            let pair = |index: usize| [22, 24].map(|first| short(first + index * 4).cast_signed());
            adpcm(Variant::Microsoft { coefficients: (0..usize::from(short(20)).min(256)).map(pair).collect() })?
        }
        _ => Codec::Unknown,
    };
    Ok((spec, codec))
}
