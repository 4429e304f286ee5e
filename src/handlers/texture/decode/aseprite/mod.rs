//! Aseprite sprites. A file holds no merged image, so each frame is composited from its layers.

mod blend;
mod file;
mod render;

use super::output::{Decoded, Header};
use super::sheet::{self, Sheet};
use crate::handlers::texture::image::{Image, Sample};
use crate::handlers::texture::limits::check_size;
use crate::import::ImportError;
use file::{Canvas, Sprite};
use render::Renderer;

/// The header of the whole sheet.
pub fn header(head: &[u8]) -> Result<Header, ImportError> {
    let canvas = Canvas::parse(head)?;
    let (columns, rows) = sheet::grid(canvas.frames, canvas.width, canvas.height);
    Ok(Header { width: columns * canvas.width, height: rows * canvas.height, channels: 4, bits: 8 })
}

/// How many frames there are, and the width and height of each.
pub fn frames(head: &[u8]) -> Result<(u32, u32, u32), ImportError> {
    let canvas = Canvas::parse(head)?;
    Ok((canvas.frames, canvas.width, canvas.height))
}

/// The most that decoding holds besides the file and the sheet: tilesets, and a canvas for each open group.
pub fn working_memory(source_size: u64, frame_pixels: u64) -> u64 {
    let tilesets = source_size.saturating_mul(1032).min(render::MAX_TILESET_BYTES);
    tilesets + (frame_pixels * 4 * (file::MAX_GROUP_DEPTH as u64 + 1))
}

/// Every frame, as one sheet.
pub fn decode(bytes: &[u8]) -> Result<Decoded, ImportError> {
    let Header { width, height, .. } = header(bytes)?;
    check_size(width, height, 1)?;
    let sprite = Sprite::parse(bytes)?;
    let canvas = sprite.canvas;
    let columns = width / canvas.width;

    let mut renderer = Renderer::new(&sprite)?;
    let mut image = Image::blank(width, height, 4, Sample::U8);
    for (at, frame) in (0..).zip(&sprite.frames) {
        image.paste(&renderer.draw_next(frame)?, (at % columns * canvas.width, at / columns * canvas.height));
    }
    let sheet = Sheet {
        columns,
        rows: height / canvas.height,
        frame_width: canvas.width,
        frame_height: canvas.height,
        durations: sprite.frames.iter().map(|frame| frame.duration).collect(),
        tags: sprite.tags.clone(),
    };
    Ok(Decoded { sheet: Some(sheet), ..image.into() })
}

pub fn first_frame(bytes: &[u8]) -> Result<Image, ImportError> {
    let Header { width, height, .. } = header(bytes)?;
    check_size(width, height, 1)?;
    let sprite = Sprite::parse(bytes)?;
    Renderer::new(&sprite)?.draw_next(&sprite.frames[0])
}
