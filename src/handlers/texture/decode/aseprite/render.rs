//! Composites the visible layers of a frame.
//!
//! A cel is inflated one row at a time, so its size never decides how much memory is held.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;

use flate2::bufread::ZlibDecoder;

use super::blend::{self, multiply};
use super::file::{Cel, ColorMode, Frame, Layer, Sprite, TileMasks, Tileset, unsupported};
use crate::handlers::texture::error::damaged;
use crate::handlers::texture::image::{Image, Sample};
use crate::import::ImportError;

/// The most that the tilesets of a sprite may take, once inflated.
pub const MAX_TILESET_BYTES: u64 = 64 << 20;
/// The most pixels that may be inflated or blended over all frames. Links let a small file ask for any number.
const MAX_DRAWN_PIXELS: u64 = 1 << 32;

pub struct Renderer<'a> {
    sprite: &'a Sprite<'a>,
    /// The pixels of each tileset that the file holds.
    tiles: BTreeMap<u32, Vec<u8>>,
    palette: [[u8; 4]; 256],
    drawn_pixels: u64,
}

impl<'a> Renderer<'a> {
    pub fn new(sprite: &'a Sprite<'a>) -> Result<Self, ImportError> {
        let mut tiles = BTreeMap::new();
        let mut total = 0u64;
        for (&id, tileset) in &sprite.tilesets {
            let Some(data) = tileset.data else { continue };
            let tile_size = tileset.width as u64 * tileset.height as u64 * sprite.canvas.color_mode as u64;
            let size = tile_size.saturating_mul(tileset.count as u64);
            total = total.saturating_add(size);
            if total > MAX_TILESET_BYTES {
                return Err(too_large("its tilesets take more than 64 MiB"));
            }
            let mut pixels = vec![0; size as usize];
            ZlibDecoder::new(data).read_exact(&mut pixels).map_err(|_| damaged("a tileset is damaged"))?;
            tiles.insert(id, pixels);
        }
        Ok(Self { sprite, tiles, palette: [[0; 4]; 256], drawn_pixels: 0 })
    }

    /// Frames must be given in order, since each may change the palette.
    pub fn draw_next(&mut self, frame: &Frame<'a>) -> Result<Image, ImportError> {
        for &(index, color) in &frame.colors {
            self.palette[usize::from(index)] = color;
        }
        let shown: Vec<_> = frame.cels.iter().filter(|cel| self.sprite.layers[cel.layer].is_shown).collect();
        self.draw_group(&shown, 0)
    }

    /// Draws `cels`, which share their first `depth` isolated groups, on a new canvas.
    fn draw_group(&mut self, cels: &[&Cel<'a>], depth: usize) -> Result<Image, ImportError> {
        let Sprite { canvas, layers, .. } = self.sprite;
        let group_of = |cel: &Cel<'_>| layers[cel.layer].groups.get(depth).copied();
        // Each member is one cel, or all the cels of an inner group.
        let mut members: Vec<_> = cels.chunk_by(|a, b| group_of(a).is_some() && group_of(a) == group_of(b)).collect();
        members.sort_by_key(|member| match group_of(member[0]) {
            Some(group) => (group as i64, 0),
            None => (member[0].layer as i64 + i64::from(member[0].z_index), member[0].z_index),
        });

        self.count_pixels(canvas.width as usize, canvas.height as usize)?;
        let mut image = Image::blank(canvas.width, canvas.height, 4, Sample::U8);
        for member in members {
            let Some(group) = group_of(member[0]) else {
                self.draw_cel(member[0], &mut image)?;
                continue;
            };
            let inner = self.draw_group(member, depth + 1)?;
            for (below, &above) in image.data.as_chunks_mut().0.iter_mut().zip(inner.data.as_chunks().0) {
                *below = blend::over(*below, above, layers[group].opacity, layers[group].mode);
            }
        }
        Ok(image)
    }

    fn draw_cel(&mut self, cel: &Cel<'a>, image: &mut Image) -> Result<(), ImportError> {
        let content = cel.content;
        let layer = &self.sprite.layers[cel.layer];
        let mut data: Box<dyn Read> =
            if content.is_compressed { Box::new(ZlibDecoder::new(content.data)) } else { Box::new(content.data) };
        let unit_size = if content.tile_masks.is_some() { 4 } else { self.sprite.canvas.color_mode as usize };
        let mut row = vec![0; content.width * unit_size];
        self.count_pixels(content.width.max(1), content.height)?;

        for y in 0..content.height {
            data.read_exact(&mut row).map_err(|_| damaged("a cel is damaged or cut short"))?;
            match content.tile_masks {
                Some(masks) => self.draw_tile_row(cel, masks, y, &row, image)?,
                None => {
                    let corner = (i64::from(cel.x), i64::from(cel.y) + y as i64);
                    let pixel = |x: usize, _| self.color(&row[x * unit_size..], layer);
                    draw_rectangle(image, corner, (content.width, 1), cel, layer, pixel);
                }
            }
        }
        Ok(())
    }

    fn draw_tile_row(
        &mut self,
        cel: &Cel<'a>,
        masks: TileMasks,
        row: usize,
        tiles: &[u8],
        image: &mut Image,
    ) -> Result<(), ImportError> {
        let sprite = self.sprite;
        let layer = &sprite.layers[cel.layer];
        let tileset = layer.tileset.and_then(|id| sprite.tilesets.get_key_value(&id));
        let (id, &Tileset { count, width, height, .. }) = tileset.ok_or_else(|| damaged("a tilemap has no tileset"))?;
        let top = i64::from(cel.y) + row as i64 * height as i64;
        self.count_pixels(
            (tiles.len() / 4 * width).min(image.width as usize),
            overlap(top, height, image.height).len(),
        )?;
        let pixels = self.tiles.get(id).ok_or_else(|| unsupported("a tileset in another file"))?;

        for (column, &tile) in (0..).zip(tiles.as_chunks().0) {
            let tile = u32::from_le_bytes(tile);
            let number = (tile & masks.id) as usize;
            if number >= count {
                continue;
            }
            let pixel = |x: usize, y: usize| {
                let x = if tile & masks.flip_x != 0 { width - 1 - x } else { x };
                let y = if tile & masks.flip_y != 0 { height - 1 - y } else { y };
                let (x, y) = if tile & masks.flip_diagonal != 0 { (y, x) } else { (x, y) };
                // Only a tile that is not square can be turned out of its own bounds.
                if x >= width || y >= height {
                    return [0; 4];
                }
                self.color(&pixels[((number * height + y) * width + x) * sprite.canvas.color_mode as usize..], layer)
            };
            draw_rectangle(image, (i64::from(cel.x) + column * width as i64, top), (width, height), cel, layer, pixel);
        }
        Ok(())
    }

    /// The pixel at the start of `bytes`, as RGBA.
    fn color(&self, bytes: &[u8], layer: &Layer) -> [u8; 4] {
        let canvas = &self.sprite.canvas;
        match canvas.color_mode {
            ColorMode::Rgba => [bytes[0], bytes[1], bytes[2], bytes[3]],
            ColorMode::Grey => [bytes[0], bytes[0], bytes[0], bytes[1]],
            ColorMode::Indexed if bytes[0] == canvas.transparent_index && !layer.is_background => [0; 4],
            ColorMode::Indexed => self.palette[usize::from(bytes[0])],
        }
    }

    fn count_pixels(&mut self, width: usize, height: usize) -> Result<(), ImportError> {
        self.drawn_pixels += width as u64 * height as u64;
        if self.drawn_pixels > MAX_DRAWN_PIXELS {
            return Err(too_large("the layers of all its frames have more than 4 billion pixels"));
        }
        Ok(())
    }
}

/// Blends a rectangle of a cel into `image`, as far as it lies inside.
fn draw_rectangle(
    image: &mut Image,
    (left, top): (i64, i64),
    (width, height): (usize, usize),
    cel: &Cel<'_>,
    layer: &Layer,
    pixel: impl Fn(usize, usize) -> [u8; 4],
) {
    let opacity = multiply(cel.opacity, layer.opacity);
    let columns = overlap(left, width, image.width);
    if columns.is_empty() {
        return;
    }
    let pixels = image.data.as_chunks_mut().0;
    for y in overlap(top, height, image.height) {
        for x in columns.clone() {
            let below = &mut pixels[y * image.width as usize + x];
            let above = pixel((x as i64 - left) as usize, (y as i64 - top) as usize);
            *below = blend::over(*below, above, opacity, layer.mode);
        }
    }
}

/// The part of a run of pixels that lies between 0 and `limit`.
fn overlap(start: i64, length: usize, limit: u32) -> Range<usize> {
    let clamp = |position: i64| position.clamp(0, limit.into()) as usize;
    clamp(start)..clamp(start + length as i64)
}

fn too_large(cause: &str) -> ImportError {
    ImportError::failed(format!("it is too large: {cause}\nSplit it into several files."))
}
