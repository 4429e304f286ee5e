//! Samples that are stored one by one, to and from floating point.

/// How one sample is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coding {
    U8,
    S16,
    S24,
    S32,
    F32,
    F64,
    ALaw,
    MuLaw,
}

impl Coding {
    pub fn size(self) -> usize {
        match self {
            Self::U8 | Self::ALaw | Self::MuLaw => 1,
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
            Self::ALaw => each(bytes, out, |[code]| f32::from(a_law(code)) / 32_768.0),
            Self::MuLaw => each(bytes, out, |[code]| f32::from(mu_law(code)) / 32_768.0),
        }
    }
}

/// ITU-T G.711: a sign, three bits of exponent and four of mantissa, with every other bit flipped.
fn a_law(code: u8) -> i16 {
    let code = i16::from(code ^ 0x55);
    let (exponent, mantissa) = ((code >> 4) & 7, ((code & 15) << 4) + 8);
    let level = if exponent == 0 { mantissa } else { (mantissa + 0x100) << (exponent - 1) };
    if code & 0x80 != 0 { level } else { -level }
}

/// As [`a_law`], with every bit flipped and a bias.
fn mu_law(code: u8) -> i16 {
    const BIAS: i16 = 0x84;
    let code = i16::from(!code);
    let level = ((((code & 15) << 3) + BIAS) << ((code >> 4) & 7)) - BIAS;
    if code & 0x80 != 0 { -level } else { level }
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
