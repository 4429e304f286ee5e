//! Reads and writes WAV files of plain samples. Other codecs in a WAV file are left to symphonia.

use std::io::SeekFrom;
use std::ops::Range;

use super::{Spec, cut_short, damaged};
use crate::import::{ImportError, SourceReader};

const TAG_PCM: u16 = 1;
const TAG_FLOAT: u16 = 3;
const TAG_EXTENSIBLE: u16 = 0xFFFE;
/// What follows the tag in the GUID of an extensible file's format.
const GUID_TAIL: [u8; 14] = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xAA, 0, 0x38, 0x9B, 0x71];
const MAX_CHUNKS: usize = 1024;
/// The words of a sampler chunk before its loops, and in each of them.
const SAMPLER_WORDS: usize = 9;
const LOOP_WORDS: usize = 6;

/// How one sample is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coding {
    U8,
    S16,
    S24,
    S32,
    F32,
    F64,
}

impl Coding {
    pub fn size(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::S16 => 2,
            Self::S24 => 3,
            Self::S32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// Appends the samples in `bytes`, with full scale at one.
    pub fn read(self, bytes: &[u8], out: &mut Vec<f32>) {
        fn each<const N: usize>(bytes: &[u8], out: &mut Vec<f32>, convert: impl Fn([u8; N]) -> f32) {
            out.extend(bytes.as_chunks().0.iter().copied().map(convert));
        }
        let whole = |bytes| i32::from_le_bytes(bytes) as f32 / 2_147_483_648.0;
        let finite = |value: f32| if value.is_finite() { value } else { 0.0 };
        match self {
            Self::U8 => each(bytes, out, |[a]| whole([0, 0, 0, a ^ 0x80])),
            Self::S16 => each(bytes, out, |[a, b]| whole([0, 0, a, b])),
            Self::S24 => each(bytes, out, |[a, b, c]| whole([0, a, b, c])),
            Self::S32 => each(bytes, out, whole),
            Self::F32 => each(bytes, out, |bytes| finite(f32::from_le_bytes(bytes))),
            Self::F64 => each(bytes, out, |bytes| finite(f64::from_le_bytes(bytes) as f32)),
        }
    }
}

/// A coding that a cook writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Output {
    S16,
    S24,
    F32,
}

impl Output {
    pub fn coding(self) -> Coding {
        match self {
            Self::S16 => Coding::S16,
            Self::S24 => Coding::S24,
            Self::F32 => Coding::F32,
        }
    }

    pub fn write(self, samples: &[f32], out: &mut Vec<u8>) {
        let scaled = |sample: f32, scale: f64| (f64::from(sample) * scale + 0.5f64.copysign(sample.into())) as i32;
        for &sample in samples {
            match self {
                Self::S16 => out.extend((scaled(sample, 32_768.0).clamp(-0x8000, 0x7FFF) as i16).to_le_bytes()),
                Self::S24 => out.extend(&scaled(sample, 8_388_608.0).clamp(-0x80_0000, 0x7F_FFFF).to_le_bytes()[..3]),
                Self::F32 => out.extend(sample.to_le_bytes()),
            }
        }
    }
}

/// Where things are in a WAV file. The ranges lie inside it.
pub(super) struct Layout {
    pub spec: Spec,
    /// `None` for a compressed codec, such as ADPCM.
    pub coding: Option<Coding>,
    /// Whole frames only, where there is a coding.
    pub data: Range<usize>,
    /// The `smpl` chunk, with the loop points; empty if there is none.
    pub sampler: Range<usize>,
}

impl Layout {
    pub fn read(reader: &mut dyn SourceReader, file_size: u64) -> Result<Self, ImportError> {
        let (mut format, mut data, mut sampler) = (None, None, 0..0);
        let mut at = 12;
        for _ in 0..MAX_CHUNKS {
            let Some(left) = file_size.checked_sub(at + 8) else { break };
            let mut head = [[0; 4]; 2];
            reader.seek(SeekFrom::Start(at))?;
            reader.read_exact(head.as_flattened_mut())?;
            let stated = u64::from(u32::from_le_bytes(head[1]));
            let range = at as usize + 8..(at + 8 + stated.min(left)) as usize;
            match &head[0] {
                b"fmt " => {
                    let mut bytes = [0; 26];
                    reader.read_exact(&mut bytes[..range.len().min(26)])?;
                    format = Some(parse_format(&bytes)?);
                }
                b"data" if data.is_none() => {
                    // Writers to a pipe leave a huge size, and some count their own headers in.
                    let is_sloppy = stated >= 0x7FFF_F000 || stated == file_size || stated <= left + 8;
                    data = Some(is_sloppy.then_some(range).ok_or_else(cut_short)?);
                }
                b"smpl" => sampler = range,
                _ => {}
            }
            at += 8 + stated.next_multiple_of(2);
        }
        let ((spec, coding), mut data) =
            format.zip(data).ok_or_else(|| damaged("it is cut short, or has no samples"))?;
        data.end -= data.len() % coding.map_or(1, |coding| coding.size() * spec.channels);
        Ok(Self { spec, coding, data, sampler })
    }
}

fn parse_format(bytes: &[u8; 26]) -> Result<(Spec, Option<Coding>), ImportError> {
    let short = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
    let long = |at: usize| u32::from(short(at)) | u32::from(short(at + 2)) << 16;
    let (tag, speakers) = if short(0) == TAG_EXTENSIBLE { (short(24), long(20)) } else { (short(0), 0) };
    let spec = Spec { rate: long(4), channels: short(2).into(), speakers, bits: short(14).into() }.checked()?;
    let coding = match (tag, spec.bits.div_ceil(8)) {
        (TAG_PCM, 1) => Some(Coding::U8),
        (TAG_PCM, 2) => Some(Coding::S16),
        // Some writers pad 24 bits to 32, and say so only in the frame's size.
        (TAG_PCM, 3) if usize::from(short(12)) != spec.channels * 4 => Some(Coding::S24),
        (TAG_PCM, 3 | 4) => Some(Coding::S32),
        (TAG_FLOAT, 4) => Some(Coding::F32),
        (TAG_FLOAT, 8) => Some(Coding::F64),
        _ => None,
    };
    Ok((spec, coding))
}

/// A sampler chunk with its period and loop points moved to another rate.
pub(super) fn resample_loops(chunk: &[u8], from: u32, to: u32) -> Vec<u8> {
    let mut chunk = chunk.to_vec();
    let Some((head, loops)) = chunk.as_chunks_mut::<4>().0.split_first_chunk_mut::<SAMPLER_WORDS>() else {
        return Vec::new();
    };
    let scale = |frame: u64| (frame * u64::from(to) + u64::from(from) / 2) / u64::from(from);
    head[2] = (1_000_000_000 / to).to_le_bytes();
    for [_, _, start, last, ..] in
        loops.as_chunks_mut::<LOOP_WORDS>().0.iter_mut().take(u32::from_le_bytes(head[7]) as usize)
    {
        *start = (scale(u32::from_le_bytes(*start).into()) as u32).to_le_bytes();
        *last = (scale(u64::from(u32::from_le_bytes(*last)) + 1).saturating_sub(1) as u32).to_le_bytes();
    }
    chunk
}

/// A whole file around `size` bytes of samples, which `samples` appends.
pub(super) fn write(
    spec: Spec,
    output: Output,
    size: usize,
    sampler: &[u8],
    samples: impl FnOnce(&mut Vec<u8>),
) -> Vec<u8> {
    let tag = if output == Output::F32 { TAG_FLOAT } else { TAG_PCM };
    let bits = output.coding().size() as u16 * 8;
    let frame = spec.channels as u16 * bits / 8;
    // Not every loader reads the extensible header, so it is only for speakers out of the usual order.
    let is_extensible =
        spec.channels > 2 && spec.speakers != 0 && spec.speakers.trailing_ones() as usize != spec.channels;

    let mut format = Vec::with_capacity(40);
    format.extend(if is_extensible { TAG_EXTENSIBLE } else { tag }.to_le_bytes());
    format.extend((spec.channels as u16).to_le_bytes());
    format.extend([spec.rate, spec.rate * u32::from(frame)].into_iter().flat_map(u32::to_le_bytes));
    format.extend([frame, bits].into_iter().flat_map(u16::to_le_bytes));
    if is_extensible {
        format.extend([22, bits].into_iter().flat_map(u16::to_le_bytes));
        format.extend(spec.speakers.to_le_bytes().into_iter().chain(tag.to_le_bytes()).chain(GUID_TAIL));
    }

    let mut file = Vec::with_capacity(80 + size + sampler.len());
    let begin = |file: &mut Vec<u8>, name: &[u8; 4], size: usize| {
        file.extend([*name, (size as u32).to_le_bytes()].as_flattened())
    };
    let pad = |file: &mut Vec<u8>| file.resize(file.len().next_multiple_of(2), 0);
    file.extend(b"RIFF\0\0\0\0WAVE");
    begin(&mut file, b"fmt ", format.len());
    file.extend(format);
    begin(&mut file, b"data", size);
    samples(&mut file);
    pad(&mut file);
    if !sampler.is_empty() {
        begin(&mut file, b"smpl", sampler.len());
        file.extend(sampler);
        pad(&mut file);
    }
    let rest = (file.len() as u32 - 8).to_le_bytes();
    file[4..8].copy_from_slice(&rest);
    file
}
