//! The chunks of an Aseprite file that decide how it looks and plays. No pixel is inflated here.

use std::collections::BTreeMap;

use super::blend::Mode;
use crate::handlers::texture::decode::sheet::Tag;
use crate::handlers::texture::error::{cut_short, damaged};
use crate::import::ImportError;
use crate::model::text;

/// How deep groups may nest where each is composited on a canvas of its own.
pub const MAX_GROUP_DEPTH: usize = 8;

const HEADER_SIZE: usize = 128;
const FRAME_MAGIC: u16 = 0xF1FA;

/// Chunk types.
mod chunk {
    pub const OLD_PALETTE: u16 = 0x0004;
    pub const OLD_SIX_BIT_PALETTE: u16 = 0x0011;
    pub const LAYER: u16 = 0x2004;
    pub const CEL: u16 = 0x2005;
    pub const TAGS: u16 = 0x2018;
    pub const PALETTE: u16 = 0x2019;
    pub const TILESET: u16 = 0x2023;
}

/// The value is the bytes in a pixel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColorMode {
    Indexed = 1,
    Grey = 2,
    Rgba = 4,
}

/// The file's header. No count in it is zero.
#[derive(Clone, Copy)]
pub struct Canvas {
    pub frames: u32,
    pub width: u32,
    pub height: u32,
    pub color_mode: ColorMode,
    pub transparent_index: u8,
    has_layer_opacity: bool,
    /// Whether a group is composited alone, and then blended as one layer.
    isolates_groups: bool,
    default_duration: u16,
}

impl Canvas {
    pub fn parse(bytes: &[u8]) -> Result<Self, ImportError> {
        let mut header = Fields(Fields(bytes).take(HEADER_SIZE)?);
        header.take(6)?;
        let frames = header.u16()?.into();
        let width = header.u16()?.into();
        let height = header.u16()?.into();
        let color_mode = match header.u16()? {
            8 => ColorMode::Indexed,
            16 => ColorMode::Grey,
            32 => ColorMode::Rgba,
            bits => return Err(damaged(format_args!("its header claims {bits} bits a pixel"))),
        };
        let flags = header.u32()?;
        let default_duration = header.u16()?;
        header.take(8)?;
        if [frames, width, height].contains(&0) {
            return Err(damaged("its header gives it no pixels"));
        }
        Ok(Self {
            frames,
            width,
            height,
            color_mode,
            transparent_index: header.u8()?,
            has_layer_opacity: flags & 1 != 0,
            isolates_groups: flags & 2 != 0,
            default_duration,
        })
    }
}

pub struct Layer {
    /// False for a reference layer, and for all that a hidden group holds.
    pub is_shown: bool,
    pub is_background: bool,
    pub mode: Mode,
    pub opacity: u8,
    pub tileset: Option<u32>,
    /// The isolated groups around it, from the outermost.
    pub groups: Vec<usize>,
}

/// What one layer shows in one frame.
#[derive(Clone, Copy)]
pub struct Cel<'a> {
    pub layer: usize,
    pub x: i16,
    pub y: i16,
    pub opacity: u8,
    /// How many layers later it is drawn.
    pub z_index: i16,
    pub content: Content<'a>,
}

/// Rows of pixels, or of tiles.
#[derive(Clone, Copy)]
pub struct Content<'a> {
    pub width: usize,
    pub height: usize,
    pub data: &'a [u8],
    pub is_compressed: bool,
    pub tile_masks: Option<TileMasks>,
}

/// The bits of a 32-bit tile.
#[derive(Clone, Copy)]
pub struct TileMasks {
    pub id: u32,
    pub flip_x: u32,
    pub flip_y: u32,
    pub flip_diagonal: u32,
}

pub struct Tileset<'a> {
    pub count: usize,
    pub width: usize,
    pub height: usize,
    /// One tile below another, compressed. `None` if they are in another file.
    pub data: Option<&'a [u8]>,
}

#[derive(Default)]
pub struct Frame<'a> {
    pub duration: u16,
    /// By layer.
    pub cels: Vec<Cel<'a>>,
    /// The palette entries that change with this frame.
    pub colors: Vec<(u8, [u8; 4])>,
}

pub struct Sprite<'a> {
    pub canvas: Canvas,
    /// From the bottom. A group comes before what it holds.
    pub layers: Vec<Layer>,
    pub frames: Vec<Frame<'a>>,
    pub tilesets: BTreeMap<u32, Tileset<'a>>,
    pub tags: Vec<Tag>,
    /// The groups around the next layer, from the outermost.
    open_groups: Vec<usize>,
    has_new_palette: bool,
}

impl<'a> Sprite<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ImportError> {
        let mut sprite = Self {
            canvas: Canvas::parse(bytes)?,
            layers: Vec::new(),
            frames: Vec::new(),
            tilesets: BTreeMap::new(),
            tags: Vec::new(),
            open_groups: Vec::new(),
            has_new_palette: false,
        };
        let mut file = Fields(&bytes[HEADER_SIZE..]);
        for _ in 0..sprite.canvas.frames {
            let frame = sprite.parse_frame(file.sized()?)?;
            sprite.frames.push(frame);
        }
        Ok(sprite)
    }

    fn parse_frame(&mut self, mut fields: Fields<'a>) -> Result<Frame<'a>, ImportError> {
        if fields.u16()? != FRAME_MAGIC {
            return Err(damaged(format_args!("frame {} is damaged", self.frames.len() + 1)));
        }
        let old_count = fields.u16()?;
        let duration = match fields.u16()? {
            0 => self.canvas.default_duration,
            duration => duration,
        };
        fields.take(2)?;
        let count = match fields.u32()? {
            0 => old_count.into(),
            count => count,
        };

        let mut frame = Frame { duration, ..Frame::default() };
        for _ in 0..count {
            let mut fields = fields.sized()?;
            match fields.u16()? {
                chunk::LAYER => self.add_layer(fields)?,
                chunk::CEL => frame.cels.extend(self.parse_cel(fields)?),
                chunk::TILESET => self.add_tileset(fields)?,
                chunk::TAGS => self.add_tags(fields)?,
                chunk::PALETTE => {
                    self.has_new_palette = true;
                    parse_palette(fields, &mut frame.colors)?;
                }
                chunk::OLD_PALETTE if !self.has_new_palette => parse_old_palette(fields, 255, &mut frame.colors)?,
                chunk::OLD_SIX_BIT_PALETTE if !self.has_new_palette => {
                    parse_old_palette(fields, 63, &mut frame.colors)?
                }
                _ => {}
            }
        }
        frame.cels.sort_by_key(|cel| cel.layer);
        Ok(frame)
    }

    fn add_layer(&mut self, mut fields: Fields<'a>) -> Result<(), ImportError> {
        const VISIBLE: u16 = 1;
        const BACKGROUND: u16 = 8;
        const REFERENCE: u16 = 64;
        const GROUP: u16 = 1;
        const TILEMAP: u16 = 2;
        let flags = fields.u16()?;
        let kind = fields.u16()?;
        let depth = fields.u16()?;
        fields.take(4)?;
        let mode = fields.u16()?;
        let opacity = fields.u8()?;
        fields.take(3)?;
        fields.string()?;
        if kind > TILEMAP {
            return Err(unsupported(format_args!("a layer of type {kind}")));
        }
        // Cels name their layer in sixteen bits.
        if self.layers.len() > u16::MAX.into() {
            return Err(damaged("it has more layers than a sprite can"));
        }

        self.open_groups.truncate(depth.into());
        let is_in_shown_group = self.open_groups.last().is_none_or(|&group| self.layers[group].is_shown);
        let mut layer = Layer {
            is_shown: flags & (VISIBLE | REFERENCE) == VISIBLE && is_in_shown_group,
            is_background: flags & BACKGROUND != 0,
            mode: Mode::Normal,
            opacity: u8::MAX,
            tileset: if kind == TILEMAP { Some(fields.u32()?) } else { None },
            groups: Vec::new(),
        };
        if !layer.is_background && (kind != GROUP || self.canvas.isolates_groups) {
            layer.mode = Mode::numbered(mode).ok_or_else(|| unsupported(format_args!("blend mode {mode}")))?;
            if self.canvas.has_layer_opacity {
                layer.opacity = opacity;
            }
        }
        if self.canvas.isolates_groups {
            if self.open_groups.len() > MAX_GROUP_DEPTH {
                return Err(unsupported(format_args!("groups nested more than {MAX_GROUP_DEPTH} deep")));
            }
            layer.groups.clone_from(&self.open_groups);
        }
        if kind == GROUP {
            self.open_groups.push(self.layers.len());
        }
        self.layers.push(layer);
        Ok(())
    }

    /// `None` for a link to a frame where the layer is empty.
    fn parse_cel(&self, mut fields: Fields<'a>) -> Result<Option<Cel<'a>>, ImportError> {
        const RAW: u16 = 0;
        const LINKED: u16 = 1;
        const COMPRESSED: u16 = 2;
        const TILEMAP: u16 = 3;
        let layer = usize::from(fields.u16()?);
        let x = fields.u16()?.cast_signed();
        let y = fields.u16()?.cast_signed();
        let opacity = fields.u8()?;
        let kind = fields.u16()?;
        let z_index = fields.u16()?.cast_signed();
        fields.take(5)?;
        if layer >= self.layers.len() {
            return Err(damaged("a cel belongs to no layer"));
        }

        let content = match kind {
            LINKED => {
                let frame = self.frames.get(usize::from(fields.u16()?));
                let cels = &frame.ok_or_else(|| damaged("a cel is linked to no frame"))?.cels;
                match cels.binary_search_by_key(&layer, |cel| cel.layer) {
                    Ok(at) => cels[at].content,
                    Err(_) => return Ok(None),
                }
            }
            RAW | COMPRESSED | TILEMAP => {
                let width = fields.u16()?.into();
                let height = fields.u16()?.into();
                let tile_masks = if kind == TILEMAP { Some(parse_tile_masks(&mut fields)?) } else { None };
                Content { width, height, data: fields.0, is_compressed: kind != RAW, tile_masks }
            }
            _ => return Err(unsupported(format_args!("a cel of type {kind}"))),
        };
        Ok(Some(Cel { layer, x, y, opacity, z_index, content }))
    }

    fn add_tileset(&mut self, mut fields: Fields<'a>) -> Result<(), ImportError> {
        const LINKS_TO_FILE: u32 = 1;
        const HOLDS_TILES: u32 = 2;
        let id = fields.u32()?;
        let flags = fields.u32()?;
        let count = fields.u32()? as usize;
        let width = fields.u16()?.into();
        let height = fields.u16()?.into();
        fields.take(16)?;
        fields.string()?;
        if flags & LINKS_TO_FILE != 0 {
            fields.take(8)?;
        }
        let mut data = None;
        if flags & HOLDS_TILES != 0 {
            let length = fields.u32()?;
            data = Some(fields.take(length as usize)?);
        }
        if width == 0 || height == 0 {
            return Err(damaged("a tileset's tiles have no pixels"));
        }
        self.tilesets.insert(id, Tileset { count, width, height, data });
        Ok(())
    }

    fn add_tags(&mut self, mut fields: Fields<'a>) -> Result<(), ImportError> {
        let count = fields.u16()?;
        fields.take(8)?;
        for _ in 0..count {
            let from = fields.u16()?;
            let to = fields.u16()?;
            // As Aseprite spells them in the JSON that it exports.
            let direction = match fields.u8()? {
                1 => "reverse",
                2 => "pingpong",
                3 => "pingpong_reverse",
                _ => "forward",
            };
            let repeat = fields.u16()?;
            fields.take(10)?;
            let name = text::decode_fragment(fields.string()?).into_owned();
            self.tags.push(Tag { name, from, to, direction, repeat });
        }
        Ok(())
    }
}

fn parse_tile_masks(fields: &mut Fields<'_>) -> Result<TileMasks, ImportError> {
    let bits = fields.u16()?;
    if bits != 32 {
        return Err(unsupported(format_args!("tiles of {bits} bits")));
    }
    let masks =
        TileMasks { id: fields.u32()?, flip_x: fields.u32()?, flip_y: fields.u32()?, flip_diagonal: fields.u32()? };
    fields.take(10)?;
    Ok(masks)
}

fn parse_palette(mut fields: Fields<'_>, colors: &mut Vec<(u8, [u8; 4])>) -> Result<(), ImportError> {
    const HAS_NAME: u16 = 1;
    fields.take(4)?;
    let first = fields.u32()?;
    let last = fields.u32()?;
    fields.take(8)?;
    // A pixel cannot name a later entry.
    for index in first..=last.min(255) {
        let flags = fields.u16()?;
        colors.push((index as u8, fields.bytes()?));
        if flags & HAS_NAME != 0 {
            fields.string()?;
        }
    }
    Ok(())
}

/// `largest` is the value of a colour at its brightest.
fn parse_old_palette(mut fields: Fields<'_>, largest: u16, colors: &mut Vec<(u8, [u8; 4])>) -> Result<(), ImportError> {
    let mut index = 0u8;
    for _ in 0..fields.u16()? {
        let [skipped, count] = fields.bytes()?;
        index = index.wrapping_add(skipped);
        // A count of zero means 256.
        for _ in 0..=count.wrapping_sub(1) {
            let scale = |value: u8| ((u16::from(value).min(largest) * 255 + largest / 2) / largest) as u8;
            let [red, green, blue] = fields.bytes()?.map(scale);
            colors.push((index, [red, green, blue, u8::MAX]));
            index = index.wrapping_add(1);
        }
    }
    Ok(())
}

pub fn unsupported(what: impl std::fmt::Display) -> ImportError {
    ImportError::unsupported(format!("it cannot be decoded: it has {what}\nExport a sprite sheet from Aseprite."))
}

/// Little-endian fields, read from the front.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], ImportError> {
        self.0.split_off(..length).ok_or_else(cut_short)
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], ImportError> {
        self.take(N)?.first_chunk().copied().ok_or_else(cut_short)
    }

    fn u8(&mut self) -> Result<u8, ImportError> {
        self.bytes().map(u8::from_le_bytes)
    }

    fn u16(&mut self) -> Result<u16, ImportError> {
        self.bytes().map(u16::from_le_bytes)
    }

    fn u32(&mut self) -> Result<u32, ImportError> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn string(&mut self) -> Result<&'a [u8], ImportError> {
        let length = self.u16()?;
        self.take(length.into())
    }

    /// A frame or a chunk, which starts with a size that counts its own four bytes.
    fn sized(&mut self) -> Result<Self, ImportError> {
        let size = self.u32()?.saturating_sub(4);
        self.take(size as usize).map(Self)
    }
}
