//! Decoded pixels, kept in the layout that the file had.
//!
//! Nothing widens a whole image: later steps ask for one row at a time, as bytes or as linear
//! light, so a huge source is held once.

use std::sync::LazyLock;

use image::metadata::Orientation;

/// The largest finite half-precision number.
const MAX_HALF: f32 = 65_504.0;
const LINEAR_STEPS: usize = 1 << 14;

static SRGB_TO_LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|i| to_linear(i as f32 / 255.0)));
static BYTE_TO_UNIT: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|i| i as f32 / 255.0));
static LINEAR_TO_SRGB: LazyLock<[u8; LINEAR_STEPS]> = LazyLock::new(|| {
    std::array::from_fn(|i| {
        let linear = i as f32 / (LINEAR_STEPS - 1) as f32;
        to_byte(if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 })
    })
});

/// In quarters of a step of [`LINEAR_TO_SRGB`].
static SRGB_TO_STEPS: LazyLock<[u32; 256]> =
    LazyLock::new(|| SRGB_TO_LINEAR.map(|linear| (linear * ((LINEAR_STEPS - 1) * 4) as f32 + 0.5) as u32));

fn to_linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

pub fn to_byte(unit: f32) -> u8 {
    (unit * 255.0 + 0.5) as u8
}

/// What whole-number colour samples stand for. Floating-point samples and alpha are always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curve {
    Linear,
    Srgb,
}

impl Curve {
    /// Averages each square of four pixels of `N` bytes, three or four, from two rows.
    pub fn halve<const N: usize>(self, upper: &[u8], lower: &[u8], out: &mut [[u8; 4]]) {
        let (steps, bytes) = (&*SRGB_TO_STEPS, &*LINEAR_TO_SRGB);
        let plain = |a: u8, b: u8, c: u8, d: u8| ((a as u16 + b as u16 + c as u16 + d as u16 + 2) / 4) as u8;
        let light = |a: u8, b: u8, c: u8, d: u8| {
            let sum = steps[a as usize] + steps[b as usize] + steps[c as usize] + steps[d as usize];
            bytes[(sum as usize + 8) / 16 % LINEAR_STEPS]
        };
        let [upper, lower] = [upper, lower].map(|row| row.as_chunks::<N>().0.as_chunks::<2>().0);
        for (([a, b], [c, d]), out) in upper.iter().zip(lower).zip(out) {
            let color = |at: usize| match self {
                Self::Linear => plain(a[at], b[at], c[at], d[at]),
                Self::Srgb => light(a[at], b[at], c[at], d[at]),
            };
            let alpha = if N == 4 { plain(a[N - 1], b[N - 1], c[N - 1], d[N - 1]) } else { u8::MAX };
            *out = [color(0), color(1), color(2), alpha];
        }
    }

    /// Rounds linear pixels to bytes on this curve.
    pub fn store(self, pixels: &[[f32; 4]], out: &mut [[u8; 4]]) {
        let pairs = pixels.iter().zip(out);
        match self {
            Self::Linear => pairs.for_each(|(pixel, out)| *out = pixel.map(to_byte)),
            Self::Srgb => {
                let table = &*LINEAR_TO_SRGB;
                let last = LINEAR_STEPS - 1;
                let encode = |linear: f32| table[usize::from((linear * last as f32 + 0.5) as u16).min(last)];
                pairs.for_each(|(&[r, g, b, a], out)| *out = [encode(r), encode(g), encode(b), to_byte(a)]);
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    U8 = 1,
    U16 = 2,
    F32 = 4,
}

impl Sample {
    /// The sample that `bytes` hold, on no curve. Whole numbers are scaled to lie between 0 and 1.
    pub fn read(self, bytes: &[u8]) -> f32 {
        match self {
            Self::U8 => f32::from(bytes[0]) / 255.0,
            Self::U16 => f32::from(u16::from_ne_bytes([bytes[0], bytes[1]])) / 65_535.0,
            Self::F32 => f32::from_ne_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    /// The reverse of [`read`](Self::read). Whole numbers are clamped.
    pub fn write(self, value: f32, out: &mut [u8]) {
        match self {
            Self::U8 => out[0] = to_byte(value),
            Self::U16 => out.copy_from_slice(&((value * 65_535.0 + 0.5) as u16).to_ne_bytes()),
            Self::F32 => out.copy_from_slice(&value.to_ne_bytes()),
        }
    }
}

/// Rows from the top, with no padding. One channel is grey, and two are grey and alpha.
#[derive(Clone, Debug)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub channels: usize,
    pub sample: Sample,
    /// Samples in this machine's byte order.
    pub data: Vec<u8>,
}

impl Image {
    pub fn blank(width: u32, height: u32, channels: usize, sample: Sample) -> Self {
        let data = vec![0; width as usize * height as usize * channels * sample as usize];
        Self { width, height, channels, sample, data }
    }

    pub fn pixel_size(&self) -> usize {
        self.channels * self.sample as usize
    }

    pub fn row_size(&self) -> usize {
        self.width as usize * self.pixel_size()
    }

    pub fn row(&self, y: u32) -> &[u8] {
        &self.data[y as usize * self.row_size()..][..self.row_size()]
    }

    pub fn has_alpha(&self) -> bool {
        self.channels.is_multiple_of(2)
    }

    /// Whether any pixel is less than opaque.
    pub fn is_transparent(&self) -> bool {
        let mut pixels = self.data.chunks_exact(self.pixel_size());
        match self.sample {
            _ if !self.has_alpha() => false,
            Sample::U8 => pixels.any(|pixel| pixel.last() != Some(&u8::MAX)),
            Sample::U16 => pixels.any(|pixel| !pixel.ends_with(&u16::MAX.to_ne_bytes())),
            Sample::F32 => pixels.any(|pixel| !pixel.ends_with(&1f32.to_ne_bytes())),
        }
    }

    /// A copy of the rectangle whose top left corner is `(x, y)`.
    pub fn crop(&self, (x, y): (u32, u32), width: u32, height: u32) -> Self {
        let (start, length) = (x as usize * self.pixel_size(), width as usize * self.pixel_size());
        let mut data = Vec::with_capacity(length * height as usize);
        for y in y..y + height {
            data.extend_from_slice(&self.row(y)[start..start + length]);
        }
        Self { width, height, data, ..*self }
    }

    /// Copies in `other`, which has the same layout and fits, with its top left corner at `(x, y)`.
    pub fn paste(&mut self, other: &Self, (x, y): (u32, u32)) {
        let (start, row_size) = (x as usize * self.pixel_size(), self.row_size());
        let rows = self.data.chunks_exact_mut(row_size).skip(y as usize);
        for (row, from) in rows.zip(other.data.chunks_exact(other.row_size())) {
            row[start..][..from.len()].copy_from_slice(from);
        }
    }

    /// Grows to this size by repeating the last column and row.
    pub fn pad(&mut self, (width, height): (u32, u32)) {
        let mut data = Vec::with_capacity(width as usize * height as usize * self.pixel_size());
        for y in 0..height {
            let row = self.row(y.min(self.height - 1));
            data.extend_from_slice(row);
            for _ in self.width..width {
                data.extend_from_slice(&row[row.len() - self.pixel_size()..]);
            }
        }
        *self = Self { width, height, data, ..*self };
    }

    /// Turns and mirrors it as a file's orientation asks.
    pub fn orient(&mut self, orientation: Orientation) {
        let (is_transposed, flips_x, flips_y) = match orientation {
            Orientation::NoTransforms => return,
            Orientation::FlipHorizontal => (false, true, false),
            Orientation::FlipVertical => (false, false, true),
            Orientation::Rotate180 => (false, true, true),
            Orientation::Rotate90FlipH => (true, false, false),
            Orientation::Rotate90 => (true, false, true),
            Orientation::Rotate270 => (true, true, false),
            Orientation::Rotate270FlipH => (true, true, true),
        };
        let (width, height) = if is_transposed { (self.height, self.width) } else { (self.width, self.height) };
        let pixel_size = self.pixel_size();
        let mut data = Vec::with_capacity(self.data.len());
        for row in 0..height {
            for column in 0..width {
                let (x, y) = if is_transposed { (row, column) } else { (column, row) };
                let x = if flips_x { self.width - 1 - x } else { x };
                let y = if flips_y { self.height - 1 - y } else { y };
                data.extend_from_slice(&self.row(y)[x as usize * pixel_size..][..pixel_size]);
            }
        }
        *self = Self { width, height, data, ..*self };
    }

    /// Changes each pixel in place. `edit` gets its samples as [`Sample::read`] gives them.
    pub fn edit_pixels(&mut self, edit: impl Fn(&mut [f32])) {
        let (sample, pixel_size) = (self.sample, self.pixel_size());
        let values = &mut [0.0; 4][..self.channels];
        for pixel in self.data.chunks_exact_mut(pixel_size) {
            values
                .iter_mut()
                .zip(pixel.chunks_exact(sample as usize))
                .for_each(|(value, bytes)| *value = sample.read(bytes));
            edit(values);
            values
                .iter()
                .zip(pixel.chunks_exact_mut(sample as usize))
                .for_each(|(&value, out)| sample.write(value, out));
        }
    }

    /// Swaps a normal map between OpenGL's convention and Direct3D's. A grey image has no green.
    pub fn flip_green(&mut self) {
        self.edit_pixels(|pixel| {
            if let [_, green, _, ..] = pixel {
                *green = 1.0 - *green;
            }
        });
    }

    /// Fills in the blue of a normal map that stores only red and green.
    pub fn rebuild_normal_z(&mut self) {
        self.edit_pixels(|pixel| {
            if let [red, green, blue, ..] = pixel {
                let [x, y] = [*red * 2.0 - 1.0, *green * 2.0 - 1.0];
                *blue = (1.0 - x * x - y * y).max(0.0).sqrt() / 2.0 + 0.5;
            }
        });
    }

    /// Divides the colours, as they are stored, by alpha.
    pub fn unpremultiply(&mut self) {
        if !self.has_alpha() {
            return;
        }
        self.edit_pixels(|pixel| {
            if let [colors @ .., alpha] = pixel
                && *alpha > 0.0
            {
                colors.iter_mut().for_each(|color| *color /= *alpha);
            }
        });
    }

    /// An RGBA copy whose colours are multiplied by alpha in linear light, where a GPU blends them.
    /// `sample` is `U8` or `F32`.
    pub fn premultiplied(&self, curve: Curve, sample: Sample) -> Self {
        let mut result = Self::blank(self.width, self.height, 4, sample);
        let row_size = result.row_size();
        let mut line = vec![[0.0; 4]; self.width as usize];
        for (y, out) in (0..).zip(result.data.chunks_exact_mut(row_size)) {
            self.read_linear(y, curve, &mut line);
            for [colors @ .., alpha] in &mut line {
                *colors = colors.map(|color| color * *alpha);
            }
            match sample {
                Sample::U8 => curve.store(&line, out.as_chunks_mut().0),
                _ => out.copy_from_slice(bytemuck::cast_slice(&line)),
            }
        }
        result
    }

    /// Gives each hidden pixel that touches a visible one the colour of its most opaque neighbour.
    pub fn extend_edge_colors(&mut self) {
        let (width, height) = (self.width as usize, self.height as usize);
        let (sample, pixel_size) = (self.sample, self.pixel_size());
        let color_size = pixel_size - sample as usize;
        let alpha = |data: &[u8], at: usize| sample.read(&data[at * pixel_size + color_size..]);
        for y in 0..height {
            for x in 0..width {
                if alpha(&self.data, y * width + x) > 0.0 {
                    continue;
                }
                let mut best = (0.0, y * width + x);
                for row in y.saturating_sub(1)..height.min(y + 2) {
                    for at in row * width + x.saturating_sub(1)..row * width + width.min(x + 2) {
                        if alpha(&self.data, at) > best.0 {
                            best = (alpha(&self.data, at), at);
                        }
                    }
                }
                let from = best.1 * pixel_size;
                self.data.copy_within(from..from + color_size, (y * width + x) * pixel_size);
            }
        }
    }

    /// Row `y` as RGBA bytes on `curve`. `out` is as long as the image is wide.
    pub fn read_bytes(&self, y: u32, curve: Curve, out: &mut [[u8; 4]]) {
        match self.sample {
            Sample::U8 => spread(self.row(y), self.channels, u8::MAX, out, |&byte| byte, |&byte| byte),
            Sample::U16 => {
                let narrow = |bytes: &[u8; 2]| ((u32::from(u16::from_ne_bytes(*bytes)) + 128) / 257) as u8;
                spread(self.row(y).as_chunks().0, self.channels, u8::MAX, out, narrow, narrow);
            }
            Sample::F32 => {
                let mut linear = vec![[0.0; 4]; out.len()];
                self.read_linear(y, curve, &mut linear);
                curve.store(&linear, out);
            }
        }
    }

    /// Row `y` as linear, finite RGBA. `out` is as long as the image is wide.
    pub fn read_linear(&self, y: u32, curve: Curve, out: &mut [[f32; 4]]) {
        self.linearise(self.row(y), curve, out);
    }

    /// One pixel as linear, finite RGBA.
    pub fn linear_at(&self, x: u32, y: u32, curve: Curve) -> [f32; 4] {
        let mut pixel = [[0.0; 4]];
        self.linearise(&self.row(y)[x as usize * self.pixel_size()..], curve, &mut pixel);
        pixel[0]
    }

    fn linearise(&self, row: &[u8], curve: Curve, out: &mut [[f32; 4]]) {
        match self.sample {
            Sample::U8 => {
                let unit = &*BYTE_TO_UNIT;
                let color = if curve == Curve::Srgb { &*SRGB_TO_LINEAR } else { unit };
                spread(row, self.channels, 1.0, out, |&v| color[usize::from(v)], |&v| unit[usize::from(v)]);
            }
            Sample::U16 => {
                let unit = |bytes: &[u8; 2]| f32::from(u16::from_ne_bytes(*bytes)) / 65_535.0;
                let color = |bytes: &[u8; 2]| if curve == Curve::Srgb { to_linear(unit(bytes)) } else { unit(bytes) };
                spread(row.as_chunks().0, self.channels, 1.0, out, color, unit);
            }
            Sample::F32 => {
                // One stray NaN or infinity would spread through every smaller mipmap.
                let finite = |bytes: &[u8; 4]| match f32::from_ne_bytes(*bytes) {
                    value if value.is_nan() => 0.0,
                    value => value.clamp(-MAX_HALF, MAX_HALF),
                };
                spread(row.as_chunks().0, self.channels, 1.0, out, finite, finite);
            }
        }
    }
}

/// Converts a row of one to four channels to RGBA.
fn spread<S, T: Copy>(
    row: &[S],
    channels: usize,
    opaque: T,
    out: &mut [[T; 4]],
    color: impl Fn(&S) -> T,
    alpha: impl Fn(&S) -> T,
) {
    match channels {
        1 => row.iter().zip(out).for_each(|(v, out)| *out = [color(v), color(v), color(v), opaque]),
        2 => row.as_chunks().0.iter().zip(out).for_each(|([v, a], out)| {
            *out = [color(v), color(v), color(v), alpha(a)];
        }),
        3 => row.as_chunks().0.iter().zip(out).for_each(|([r, g, b], out)| {
            *out = [color(r), color(g), color(b), opaque];
        }),
        _ => row.as_chunks().0.iter().zip(out).for_each(|([r, g, b, a], out)| {
            *out = [color(r), color(g), color(b), alpha(a)];
        }),
    }
}
