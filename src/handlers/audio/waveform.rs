//! A sound's thumbnail: its peaks over time, with its loudness inside them.

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::decode;
use super::kind::Kind;
use crate::import::ImportError;

const BACKGROUND: [u8; 3] = [0x20, 0x24, 0x2B];
const PEAK: [u8; 3] = [0x3F, 0x8F, 0xD6];
const LOUDNESS: [u8; 3] = [0xA6, 0xD8, 0xFF];
/// When this many spans are full, neighbours merge. So a sound of any length takes little memory.
const MAX_SPANS: usize = 8192;

/// A summary of consecutive samples.
#[derive(Clone, Copy, Default)]
struct Span {
    low: f32,
    high: f32,
    energy: f32,
    count: usize,
}

impl Span {
    fn merge(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            energy: self.energy + other.energy,
            count: self.count + other.count,
        }
    }
}

fn summarise(kind: Kind, source: &[u8]) -> Result<Vec<Span>, ImportError> {
    let (mut spans, mut current, mut length) = (Vec::new(), Span::default(), 1);
    decode::samples(kind, source, &mut |_, piece| {
        for &sample in piece {
            current = current.merge(Span { low: sample, high: sample, energy: sample * sample, count: 1 });
            if current.count == length {
                spans.push(std::mem::take(&mut current));
            }
            if spans.len() == MAX_SPANS {
                spans = spans.as_chunks().0.iter().map(|&[first, second]: &[Span; 2]| first.merge(second)).collect();
                length *= 2;
            }
        }
        Ok(())
    })?;
    spans.push(current);
    Ok(spans)
}

pub(super) fn draw(kind: Kind, source: &[u8], size: u32) -> Result<Vec<u8>, ImportError> {
    let spans = summarise(kind, source)?;
    let (width, height) = (size.max(1) as usize, size.div_ceil(2).max(1) as usize);
    // A quiet sound is enlarged to show its shape, but not so far that hiss looks like a signal.
    let loudest = spans.iter().map(|span| span.high.max(-span.low)).fold(0.05, f32::max);
    let row = |level: f32| (((1.0 - 0.9 * level / loudest) * height as f32 / 2.0) as usize).min(height - 1);

    let mut pixels = vec![BACKGROUND; width * height];
    for x in 0..width {
        let start = x * spans.len() / width;
        let end = ((x + 1) * spans.len() / width).max(start + 1);
        let span = spans[start..end].iter().copied().fold(Span::default(), Span::merge);
        let loudness = (span.energy / span.count.max(1) as f32).sqrt();
        for (color, high, low) in
            [(PEAK, span.high, span.low), (LOUDNESS, loudness.min(span.high), (-loudness).max(span.low))]
        {
            (row(high)..=row(low)).for_each(|y| pixels[y * width + x] = color);
        }
    }
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(pixels.as_flattened(), width as u32, height as u32, ExtendedColorType::Rgb8)
        .map_err(ImportError::failed)?;
    Ok(png)
}
