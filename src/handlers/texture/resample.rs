//! Shrinks images, for `maxSize`, mipmaps and thumbnails.
//!
//! Each new pixel is the average, in linear light, of the area that it covers. So nothing rings or
//! reaches past an edge, tiling textures stay seamless, and odd sizes lose no row.

use rayon::prelude::*;

use super::image::{Curve, Image, Sample, to_byte};

/// Below this many pixels, waking other threads costs more than it saves.
pub(super) const PARALLEL_PIXELS: usize = 128 * 128;
/// The weight of a fully transparent pixel, so that an area with nothing else keeps its colour.
const FAINT: f32 = 1.0 / 4096.0;

/// How pixels combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blend {
    /// Each channel on its own.
    Plain,
    /// Colours count by their alpha, so that what is hidden leaves no fringe.
    ByAlpha,
    /// As directions, which are brought back to unit length.
    Normals,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Filter {
    pub curve: Curve,
    pub blend: Blend,
    /// `U8` or `F32`: the samples of the result.
    pub sample: Sample,
}

/// The size with the same proportions whose longer side is at most `limit`.
pub(super) fn fit(width: u32, height: u32, limit: u32) -> (u32, u32) {
    let longer = u64::from(width.max(height));
    let scaled = |side: u32| ((u64::from(side) * u64::from(limit) + longer / 2) / longer).max(1) as u32;
    if longer <= limit.into() { (width, height) } else { (scaled(width), scaled(height)) }
}

/// The source pixels that pixel `at` covers when `from` pixels become `to`, with their shares.
fn covered(at: u32, from: u32, to: u32) -> impl Iterator<Item = (u32, f32)> {
    let (from, to) = (u64::from(from), u64::from(to));
    let (start, end) = (u64::from(at) * from, u64::from(at + 1) * from);
    (start / to..end.div_ceil(to))
        .map(move |i| (i as u32, (end.min((i + 1) * to) - start.max(i * to)) as f32 / from as f32))
}

/// Shrinks `slices`, which have one size and layout, and averages them into one RGBA image.
pub(super) fn shrink(slices: &[Image], width: u32, height: u32, filter: Filter) -> Image {
    let (source, blend) = (&slices[0], filter.blend);
    let halves = source.width == width * 2;
    let taps: Vec<(u32, u32, f32)> = (0..if halves { 0 } else { width })
        .flat_map(|x| covered(x, source.width, width).map(move |(from, share)| (x, from, share)))
        .collect();

    let mut result = Image::blank(width, height, 4, filter.sample);
    let row_size = result.row_size();
    // Nearly every mipmap is this case, which whole numbers do several times faster.
    let is_plain_half = halves
        && source.height == height * 2
        && source.channels >= 3
        && (slices.len(), blend, source.sample, filter.sample) == (1, Blend::Plain, Sample::U8, Sample::U8);
    let fill_rows = |first: usize, rows: &mut [u8]| {
        if is_plain_half {
            let halve = if source.channels == 3 { Curve::halve::<3> } else { Curve::halve::<4> };
            for (out, y) in rows.chunks_mut(row_size).zip(first as u32..) {
                halve(filter.curve, source.row(2 * y), source.row(2 * y + 1), out.as_chunks_mut().0);
            }
            return;
        }
        let mut line = vec![[0.0; 4]; source.width as usize];
        let (mut column_sums, mut pixels) = (line.clone(), vec![[0.0; 4]; width as usize]);
        for (out, y) in rows.chunks_mut(row_size).zip(first as u32..) {
            column_sums.fill([0.0; 4]);
            for slice in slices {
                for (from, share) in covered(y, source.height, height) {
                    slice.read_linear(from, filter.curve, &mut line);
                    add_row(&mut column_sums, &line, share / slices.len() as f32, blend);
                }
            }
            if halves {
                for (pixel, [left, right]) in pixels.iter_mut().zip(column_sums.as_chunks().0) {
                    *pixel = add(add([0.0; 4], *left, 0.5), *right, 0.5);
                }
            } else {
                pixels.fill([0.0; 4]);
                for &(x, from, share) in &taps {
                    pixels[x as usize] = add(pixels[x as usize], column_sums[from as usize], share);
                }
            }
            finish(&mut pixels, blend);
            match filter.sample {
                Sample::U8 => filter.curve.store(&pixels, out.as_chunks_mut().0),
                _ => out.copy_from_slice(bytemuck::cast_slice(&pixels)),
            }
        }
    };
    if source.width as usize * source.height as usize <= 4 * PARALLEL_PIXELS {
        fill_rows(0, &mut result.data);
    } else {
        const ROWS: usize = 16;
        result.data.par_chunks_mut(ROWS * row_size).enumerate().for_each(|(at, rows)| fill_rows(at * ROWS, rows));
    }
    result
}

fn add(sum: [f32; 4], pixel: [f32; 4], share: f32) -> [f32; 4] {
    [sum[0] + pixel[0] * share, sum[1] + pixel[1] * share, sum[2] + pixel[2] * share, sum[3] + pixel[3] * share]
}

fn add_row(sums: &mut [[f32; 4]], line: &[[f32; 4]], share: f32, blend: Blend) {
    let pairs = sums.iter_mut().zip(line);
    if blend == Blend::ByAlpha {
        pairs.for_each(|(sum, &[r, g, b, a])| *sum = add(*sum, [r, g, b, 1.0], share * (a.max(0.0) + FAINT)));
    } else {
        pairs.for_each(|(sum, pixel)| *sum = add(*sum, *pixel, share));
    }
}

fn finish(pixels: &mut [[f32; 4]], blend: Blend) {
    match blend {
        Blend::Plain => {}
        Blend::ByAlpha => {
            for pixel in pixels {
                let [r, g, b, weight] = *pixel;
                *pixel = [r / weight, g / weight, b / weight, weight - FAINT];
            }
        }
        Blend::Normals => {
            for pixel in pixels {
                let [x, y, z] = [pixel[0] - 0.5, pixel[1] - 0.5, pixel[2] - 0.5];
                let length = (x * x + y * y + z * z).sqrt();
                let scale = 0.5 / length;
                // Opposite normals cancel out, and leave only rounding to point anywhere.
                let [x, y, z] = if length > 0.005 { [x * scale, y * scale, z * scale] } else { [0.0, 0.0, 0.5] };
                *pixel = [x + 0.5, y + 0.5, z + 0.5, pixel[3]];
            }
        }
    }
}

/// For each alpha value, the share of the pixels that have at least that much.
fn shares_at_least(image: &Image) -> [f64; 256] {
    let mut counts = [0u32; 256];
    let mut line = vec![[0; 4]; image.width as usize];
    for y in 0..image.height {
        image.read_bytes(y, Curve::Linear, &mut line);
        line.iter().for_each(|pixel| counts[usize::from(pixel[3])] += 1);
    }
    let (total, mut below) = (f64::from(image.width) * f64::from(image.height), 0.0);
    counts.map(|count| {
        let share = 1.0 - below / total;
        below += f64::from(count);
        share
    })
}

/// The share of a cut-out that passes its alpha test.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coverage {
    cutoff: u8,
    share: f64,
}

impl Coverage {
    pub fn of(image: &Image, cutoff: f32) -> Self {
        let cutoff = (cutoff * 255.0).ceil() as u8;
        Self { cutoff, share: shares_at_least(image)[usize::from(cutoff)] }
    }

    /// Scales the alpha of a result of [`shrink`] until as much of it passes the test as of the
    /// original. Otherwise leaves and fences thin out with distance.
    pub fn restore(self, image: &mut Image) {
        let shares = shares_at_least(image);
        let miss = |alpha: u8| ((shares[usize::from(alpha)] - self.share).abs(), alpha.abs_diff(self.cutoff));
        let threshold = (1..=u8::MAX).fold(self.cutoff, |best, next| if miss(next) < miss(best) { next } else { best });
        // The halves put the boundary between two values, where rounding cannot move a pixel across it.
        let scale = (f32::from(self.cutoff) - 0.5) / (f32::from(threshold) - 0.5);
        if image.sample == Sample::U8 {
            for [.., alpha] in image.data.as_chunks_mut::<4>().0 {
                *alpha = to_byte(f32::from(*alpha) / 255.0 * scale);
            }
        } else {
            for alpha in image.data.as_chunks_mut::<4>().0.iter_mut().skip(3).step_by(4) {
                *alpha = (f32::from_ne_bytes(*alpha) * scale).min(1.0).to_ne_bytes();
            }
        }
    }
}
