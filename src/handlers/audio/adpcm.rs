//! IMA and Microsoft ADPCM in WAV files, as Microsoft's "Multimedia Standards Update" defines them.
//!
//! symphonia's decoders take only whole blocks of one or two channels, ignore a file's own
//! coefficients, and round differently from the encoders, so that errors add up along a block.

use super::errors::damaged;
use crate::import::ImportError;

const IMA_HEADER: usize = 4;
const IMA_INDEX_CHANGES: [isize; 8] = [-1, -1, -1, -1, 2, 4, 6, 8];
const IMA_STEPS: [i32; 89] = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107,
    118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963,
    1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894,
    6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794,
    32767,
];
const MICROSOFT_HEADER: usize = 7;
const MICROSOFT_ADAPTATION: [i64; 16] =
    [230, 230, 230, 230, 307, 409, 512, 614, 768, 614, 512, 409, 307, 230, 230, 230];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Variant {
    Ima,
    Microsoft { coefficients: Vec<[i16; 2]> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Adpcm {
    variant: Variant,
    channels: usize,
    pub block_size: usize,
    pub block_frames: usize,
}

impl Adpcm {
    /// `stated_frames` is the header's count for a block, which may leave the end of each unused.
    pub fn new(
        variant: Variant,
        channels: usize,
        block_size: usize,
        stated_frames: usize,
    ) -> Result<Self, ImportError> {
        let mut adpcm = Self { variant, channels, block_size, block_frames: usize::MAX };
        let room = adpcm.frames_in(block_size);
        if room == 0 {
            return Err(damaged(format_args!("its ADPCM blocks of {block_size} bytes hold no samples")));
        }
        adpcm.block_frames = if (1..room).contains(&stated_frames) { stated_frames } else { room };
        Ok(adpcm)
    }

    /// The frames in a block of this many bytes. The last block of a file may be short.
    pub fn frames_in(&self, size: usize) -> usize {
        let frames = match self.variant {
            Variant::Ima => size.checked_sub(IMA_HEADER * self.channels).map(|rest| match self.channels {
                1 => 1 + rest * 2,
                // The channels take turns, with four bytes each.
                _ => 1 + rest / (4 * self.channels) * 8,
            }),
            Variant::Microsoft { .. } => {
                size.checked_sub(MICROSOFT_HEADER * self.channels).map(|rest| 2 + rest * 2 / self.channels)
            }
        };
        frames.unwrap_or(0).min(self.block_frames)
    }

    /// Appends a block's interleaved samples.
    pub fn decode(&self, block: &[u8], out: &mut Vec<f32>) -> Result<(), ImportError> {
        let (start, frames) = (out.len(), self.frames_in(block.len()));
        if frames == 0 {
            return Ok(());
        }
        out.resize(start + frames * self.channels, 0.0);
        for channel in 0..self.channels {
            let samples = out[start + channel..].iter_mut().step_by(self.channels);
            match &self.variant {
                Variant::Ima => self.decode_ima(block, channel, samples)?,
                Variant::Microsoft { coefficients } => self.decode_microsoft(block, channel, coefficients, samples)?,
            }
        }
        Ok(())
    }

    fn decode_ima<'a>(
        &self,
        block: &[u8],
        channel: usize,
        samples: impl Iterator<Item = &'a mut f32>,
    ) -> Result<(), ImportError> {
        let mut level = i32::from(short(block, channel * IMA_HEADER));
        let mut index = usize::from(block[channel * IMA_HEADER + 2]);
        if index >= IMA_STEPS.len() {
            return Err(damaged("one of its ADPCM blocks has a step that does not exist"));
        }
        let data = &block[IMA_HEADER * self.channels..];
        for (frame, sample) in samples.enumerate() {
            // The first sample is the one in the header.
            if let Some(at) = frame.checked_sub(1) {
                let byte = data[(at / 8 * self.channels + channel) * 4 + at % 8 / 2];
                let code = if at % 2 == 0 { byte & 15 } else { byte >> 4 };
                let step = IMA_STEPS[index];
                let part = |bit: u8, size: i32| if code & bit != 0 { size } else { 0 };
                let change = (step >> 3) + part(1, step >> 2) + part(2, step >> 1) + part(4, step);
                level = if code & 8 != 0 { level - change } else { level + change }.clamp(-0x8000, 0x7FFF);
                index = index.saturating_add_signed(IMA_INDEX_CHANGES[usize::from(code & 7)]).min(IMA_STEPS.len() - 1);
            }
            *sample = level as f32 / 32_768.0;
        }
        Ok(())
    }

    fn decode_microsoft<'a>(
        &self,
        block: &[u8],
        channel: usize,
        coefficients: &[[i16; 2]],
        samples: impl Iterator<Item = &'a mut f32>,
    ) -> Result<(), ImportError> {
        let Some(weights) = coefficients.get(usize::from(block[channel])).map(|pair| pair.map(i64::from)) else {
            return Err(damaged("one of its ADPCM blocks has a predictor that does not exist"));
        };
        let header = |field: usize| i64::from(short(block, self.channels + (field * self.channels + channel) * 2));
        let (mut step, mut latest, mut earlier) = (header(0), header(1), header(2));
        let data = &block[MICROSOFT_HEADER * self.channels..];
        for (frame, sample) in samples.enumerate() {
            // The first two samples are the ones in the header.
            if let Some(at) = frame.checked_sub(2).map(|frame| frame * self.channels + channel) {
                let code = if at % 2 == 0 { data[at / 2] >> 4 } else { data[at / 2] & 15 };
                let signed = if code < 8 { i64::from(code) } else { i64::from(code) - 16 };
                let predicted = (latest * weights[0] + earlier * weights[1]) >> 8;
                earlier = latest;
                latest = (predicted + signed * step).clamp(-0x8000, 0x7FFF);
                step = ((step * MICROSOFT_ADAPTATION[usize::from(code)]) >> 8).clamp(16, i32::MAX.into());
            }
            *sample = if frame == 0 { earlier } else { latest } as f32 / 32_768.0;
        }
        Ok(())
    }
}

fn short(bytes: &[u8], at: usize) -> i16 {
    i16::from_le_bytes([bytes[at], bytes[at + 1]])
}
