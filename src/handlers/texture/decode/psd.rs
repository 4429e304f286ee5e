//! Photoshop documents, PSD and PSB.
//!
//! Only the merged image is read, which Photoshop saves beside the layers. No layer is composited.

use std::io::{Cursor, SeekFrom};

use super::output::Header;
use crate::handlers::texture::error::{cut_short, damaged};
use crate::handlers::texture::image::{Image, Sample};
use crate::handlers::texture::limits::check_size;
use crate::handlers::texture::options::ExtraChannel;
use crate::import::{ImportError, SourceReader};

/// Colour modes.
mod mode {
    pub const BITMAP: u16 = 0;
    pub const GREY: u16 = 1;
    pub const INDEXED: u16 = 2;
    pub const RGB: u16 = 3;
    pub const CMYK: u16 = 4;
    pub const MULTICHANNEL: u16 = 7;
    pub const DUOTONE: u16 = 8;
    pub const LAB: u16 = 9;
}

/// Ids of image resources.
mod resource {
    pub const ALPHA_NAMES: u16 = 1006;
    pub const TRANSPARENT_INDEX: u16 = 1047;
    pub const ALPHA_IDS: u16 = 1053;
    pub const VERSION_INFO: u16 = 1057;
}

const MAX_CHANNELS: u16 = 56;
/// 256 reds, then as many greens and blues.
const PALETTE_SIZE: usize = 768;
/// The tagged blocks whose length takes eight bytes in a PSB.
const LONG_BLOCKS: [&[u8; 4]; 17] = [
    b"LMsk", b"Lr16", b"Lr32", b"Layr", b"Mt16", b"Mt32", b"Mtrn", b"Alph", b"FMsk", b"lnk2", b"lnk3", b"lnkE",
    b"FEid", b"FXid", b"FELS", b"PxSD", b"cinf",
];

pub fn header(reader: &mut dyn SourceReader) -> Result<Header, ImportError> {
    let document = Document::read(reader)?;
    let has_alpha = document.has_transparency() || document.transparent_index.is_some();
    let (colors, bits) = if document.mode == mode::INDEXED { (3, 8) } else { (document.colors(), document.bits) };
    Ok(Header {
        width: document.width,
        height: document.height,
        channels: colors as u8 + u8::from(has_alpha),
        bits: bits as u8,
    })
}

pub fn decode(bytes: &[u8], extra: ExtraChannel) -> Result<Image, ImportError> {
    let document = Document::read(&mut Cursor::new(bytes))?;
    let sample = document.sample()?;
    check_size(document.width, document.height, 1)?;
    let has_alpha = document.has_transparency() || (extra == ExtraChannel::Alpha && document.has_extra_channel());
    let channels = usize::from(document.colors()) + usize::from(has_alpha);

    let mut image = read_channels(&document, &bytes[document.image_start as usize..], channels, sample)?;
    if document.mode == mode::INDEXED {
        return apply_palette(&document, &image);
    }
    if document.has_transparency() && is_matted(&image) {
        remove_matte(&mut image);
    }
    Ok(image)
}

/// What a file says ahead of its merged image.
#[derive(Default)]
struct Document {
    is_psb: bool,
    channels: u16,
    width: u32,
    height: u32,
    bits: u16,
    mode: u16,
    palette: Vec<u8>,
    transparent_index: Option<u16>,
    has_layers: bool,
    /// Set where a blank image stands in for the merged one.
    lacks_merged_image: bool,
    /// Whether it lists its extra channels, such as saved selections and spot colours.
    lists_channels: bool,
    /// Whether it says that the first extra channel is the merged image's transparency.
    marks_transparency: bool,
    image_start: u64,
}

impl Document {
    fn read(reader: &mut dyn SourceReader) -> Result<Self, ImportError> {
        let size = reader.seek(SeekFrom::End(0))?;
        let mut file = Fields { reader, size };
        file.go_to(4)?;
        let is_psb = match file.u16()? {
            1 => false,
            2 => true,
            version => return Err(damaged(format_args!("its header claims version {version}"))),
        };
        file.bytes::<6>()?;
        let mut document = Self {
            is_psb,
            channels: file.u16()?,
            height: file.u32()?,
            width: file.u32()?,
            bits: file.u16()?,
            mode: file.u16()?,
            ..Self::default()
        };
        if !(document.colors()..=MAX_CHANNELS).contains(&document.channels) || !matches!(document.bits, 1 | 8 | 16 | 32)
        {
            return Err(damaged("its header is damaged"));
        }

        let end = file.section_end(false)?;
        if document.mode == mode::INDEXED && file.has(PALETTE_SIZE as u64, end)? {
            document.palette = file.bytes::<PALETTE_SIZE>()?.to_vec();
        }
        file.go_to(end)?;

        let end = file.section_end(false)?;
        document.read_resources(&mut file, end)?;
        file.go_to(end)?;

        document.image_start = file.section_end(is_psb)?;
        document.read_layer_section(&mut file)?;
        Ok(document)
    }

    fn read_resources(&mut self, file: &mut Fields<'_>, section_end: u64) -> Result<(), ImportError> {
        while file.has(12, section_end)? {
            let _signature = file.bytes::<4>()?;
            let id = file.u16()?;
            // The name is padded, with its length byte, to an even size.
            let [name_length] = file.bytes()?;
            file.reader.seek_relative(i64::from(name_length | 1))?;
            let end = file.section_end(false)?;
            let length = end - file.position()?;
            match id {
                resource::ALPHA_NAMES if length > 0 => self.lists_channels = true,
                resource::ALPHA_IDS if length >= 4 => {
                    self.lists_channels = true;
                    self.marks_transparency |= file.u32()? == 0;
                }
                resource::TRANSPARENT_INDEX if length >= 2 && self.mode == mode::INDEXED => {
                    self.transparent_index = Some(file.u16()?);
                }
                resource::VERSION_INFO if length >= 5 => {
                    let [.., has_merged_image] = file.bytes::<5>()?;
                    self.lacks_merged_image = has_merged_image == 0;
                }
                _ => {}
            }
            file.go_to(end + length % 2)?;
        }
        Ok(())
    }

    fn read_layer_section(&mut self, file: &mut Fields<'_>) -> Result<(), ImportError> {
        let section_end = self.image_start;
        if !file.has(if self.is_psb { 8 } else { 4 }, section_end)? {
            return Ok(());
        }
        let end = file.section_end(self.is_psb)?;
        self.read_layer_count(file, end)?;
        file.go_to(end)?;

        // Other programs leave out the global mask, or pad in ways of their own. The section's own
        // length still leads to the image, so anything unexpected from here on only ends the search.
        if !file.has(4, section_end)? {
            return Ok(());
        }
        let mask_length = file.u32()?;
        let mut next = file.position()? + u64::from(mask_length);
        while next.saturating_add(12) <= section_end {
            file.go_to(next)?;
            let signature = file.bytes::<4>()?;
            let key = file.bytes::<4>()?;
            if !matches!(&signature, b"8BIM" | b"8B64") {
                break;
            }
            let length = file.length(self.is_psb && LONG_BLOCKS.contains(&&key))?.min(section_end);
            next = file.position()? + length.next_multiple_of(4);
            match &key {
                b"Mtrn" | b"Mt16" | b"Mt32" => self.marks_transparency = true,
                b"Layr" | b"Lr16" | b"Lr32" => self.read_layer_count(file, next)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn read_layer_count(&mut self, file: &mut Fields<'_>, end: u64) -> Result<(), ImportError> {
        if file.has(2, end)? {
            let count = i16::from_be_bytes(file.bytes()?);
            self.has_layers |= count != 0;
            self.marks_transparency |= count < 0;
        }
        Ok(())
    }

    /// How many channels hold colour.
    fn colors(&self) -> u16 {
        match self.mode {
            mode::RGB | mode::LAB => 3,
            mode::CMYK => 4,
            _ => 1,
        }
    }

    fn has_extra_channel(&self) -> bool {
        self.channels > self.colors() && !matches!(self.mode, mode::BITMAP | mode::INDEXED)
    }

    /// Photoshop lists every extra channel. A program that lists none has added one for alpha.
    fn has_transparency(&self) -> bool {
        self.has_extra_channel() && (self.marks_transparency || !self.lists_channels)
    }

    /// The samples of the decoded image, or why there can be none.
    fn sample(&self) -> Result<Sample, ImportError> {
        let other_mode = |name| {
            ImportError::unsupported(format!(
                "its colour mode is {name}\nConvert it to RGB or Grayscale, with Image > Mode in Photoshop."
            ))
        };
        if self.has_layers && self.lacks_merged_image {
            return Err(ImportError::unsupported(
                "it was saved with layers and no merged image\nSave it again with Maximize Compatibility turned on.",
            ));
        }
        match (self.mode, self.bits) {
            (mode::BITMAP, 1) | (mode::GREY | mode::INDEXED | mode::RGB, 8) => Ok(Sample::U8),
            (mode::GREY | mode::RGB, 16) => Ok(Sample::U16),
            (mode::GREY | mode::RGB, 32) => Ok(Sample::F32),
            (mode::CMYK, _) => Err(other_mode("CMYK")),
            (mode::LAB, _) => Err(other_mode("Lab")),
            (mode::DUOTONE, _) => Err(other_mode("Duotone")),
            (mode::MULTICHANNEL, _) => Err(other_mode("Multichannel")),
            (mode, bits) => Err(damaged(format_args!("its header claims colour mode {mode} with {bits} bits"))),
        }
    }
}

/// Big-endian fields, in a file whose size bounds every length.
struct Fields<'a> {
    reader: &'a mut dyn SourceReader,
    size: u64,
}

impl Fields<'_> {
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], ImportError> {
        let mut bytes = [0; N];
        self.reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn u16(&mut self) -> Result<u16, ImportError> {
        self.bytes().map(u16::from_be_bytes)
    }

    fn u32(&mut self) -> Result<u32, ImportError> {
        self.bytes().map(u32::from_be_bytes)
    }

    fn length(&mut self, is_long: bool) -> Result<u64, ImportError> {
        if is_long { self.bytes().map(u64::from_be_bytes) } else { self.u32().map(u64::from) }
    }

    fn position(&mut self) -> Result<u64, ImportError> {
        Ok(self.reader.stream_position()?)
    }

    /// Reads the length of a section, and gives the offset where it ends.
    fn section_end(&mut self, is_long: bool) -> Result<u64, ImportError> {
        let length = self.length(is_long)?;
        self.position()?.checked_add(length).filter(|&end| end <= self.size).ok_or_else(cut_short)
    }

    /// Whether `length` more bytes lie before `end`.
    fn has(&mut self, length: u64, end: u64) -> Result<bool, ImportError> {
        Ok(self.position()? + length <= end)
    }

    fn go_to(&mut self, offset: u64) -> Result<(), ImportError> {
        // An absolute seek would drop the reader's buffer.
        let distance = offset as i64 - self.position()? as i64;
        Ok(self.reader.seek_relative(distance)?)
    }
}

/// Interleaves the first `channels` planes of the merged image.
fn read_channels(document: &Document, data: &[u8], channels: usize, sample: Sample) -> Result<Image, ImportError> {
    let row_size = (document.width as usize * usize::from(document.bits)).div_ceil(8);
    let height = document.height as usize;
    let (compression, data) = data.split_first_chunk().ok_or_else(cut_short)?;
    let row_count = height * usize::from(document.channels);
    let (is_packed, rows) = match u16::from_be_bytes(*compression) {
        0 => (false, data.chunks_exact(row_size).take(height * channels).collect()),
        1 => (true, packed_rows(data, row_count, height * channels, document.is_psb)?),
        2 | 3 => {
            return Err(ImportError::unsupported(
                "its merged image has ZIP compression\nSave it again from Photoshop, or export a PNG.",
            ));
        }
        other => return Err(damaged(format_args!("its merged image claims compression method {other}"))),
    };
    // Two bytes of PackBits stand for at most 128.
    if rows.len() < height * channels || rows.iter().any(|row| row.len() * 64 < row_size) {
        return Err(cut_short());
    }

    let mut image = Image::blank(document.width, document.height, channels, sample);
    let (pixel_size, out_size) = (image.pixel_size(), image.row_size());
    let mut unpacked = vec![0; row_size];
    for (at, mut row) in rows.into_iter().enumerate() {
        if is_packed {
            unpack_bits(row, &mut unpacked).ok_or_else(|| damaged("its merged image is damaged"))?;
            row = &unpacked;
        }
        let offset = at / height * sample as usize;
        let pixels = image.data[at % height * out_size..][..out_size].chunks_exact_mut(pixel_size);
        match document.bits {
            1 => pixels.enumerate().for_each(|(x, pixel)| {
                let is_black = row[x / 8] & (0x80 >> (x % 8)) != 0;
                pixel[offset] = if is_black { 0 } else { u8::MAX };
            }),
            8 => pixels.zip(row).for_each(|(pixel, &value)| pixel[offset] = value),
            16 => pixels.zip(row.as_chunks().0).for_each(|(pixel, &value)| {
                pixel[offset..][..2].copy_from_slice(&u16::from_be_bytes(value).to_ne_bytes());
            }),
            _ => pixels.zip(row.as_chunks().0).for_each(|(pixel, &value)| {
                pixel[offset..][..4].copy_from_slice(&u32::from_be_bytes(value).to_ne_bytes());
            }),
        }
    }
    Ok(image)
}

/// The first `wanted` of `count` compressed rows, which follow a table of their lengths.
fn packed_rows(data: &[u8], count: usize, wanted: usize, is_psb: bool) -> Result<Vec<&[u8]>, ImportError> {
    let entry_size = if is_psb { 4 } else { 2 };
    let (table, mut rest) = data.split_at_checked(count * entry_size).ok_or_else(cut_short)?;
    let mut rows = Vec::with_capacity(wanted);
    for entry in table.chunks_exact(entry_size).take(wanted) {
        let length = entry.iter().fold(0, |length, &byte| length << 8 | usize::from(byte));
        rows.push(rest.split_off(..length).ok_or_else(cut_short)?);
    }
    Ok(rows)
}

/// Fills `out` from PackBits runs. `None` if they fall short of it or run over.
fn unpack_bits(mut packed: &[u8], mut out: &mut [u8]) -> Option<()> {
    while !out.is_empty() {
        match usize::from(*packed.split_off_first()?) {
            128 => {}
            code @ ..128 => out.split_off_mut(..code + 1)?.copy_from_slice(packed.split_off(..code + 1)?),
            code => out.split_off_mut(..257 - code)?.fill(*packed.split_off_first()?),
        }
    }
    Some(())
}

fn apply_palette(document: &Document, indices: &Image) -> Result<Image, ImportError> {
    let palette = &document.palette;
    if palette.is_empty() {
        return Err(damaged("it is indexed and has no palette"));
    }
    let channels = if document.transparent_index.is_some() { 4 } else { 3 };
    let mut image = Image::blank(indices.width, indices.height, channels, Sample::U8);
    for (pixel, &index) in image.data.chunks_exact_mut(channels).zip(&indices.data) {
        let alpha = if document.transparent_index == Some(index.into()) { 0 } else { u8::MAX };
        let at = usize::from(index);
        pixel.copy_from_slice(&[palette[at], palette[256 + at], palette[512 + at], alpha][..channels]);
    }
    Ok(image)
}

/// Whether the colours were blended over white, as Photoshop does and some other programs do not.
/// No colour can then be darker than the white that shows through it.
fn is_matted(image: &Image) -> bool {
    const ROUNDING: f32 = 4.0 / 255.0;
    let sample = image.sample;
    image.data.chunks_exact(image.pixel_size()).all(|pixel| {
        let (colors, alpha) = pixel.split_at(pixel.len() - sample as usize);
        let white = 1.0 - sample.read(alpha) - ROUNDING;
        white <= 0.0 || colors.chunks_exact(sample as usize).all(|color| sample.read(color) >= white)
    })
}

fn remove_matte(image: &mut Image) {
    image.edit_pixels(|pixel| {
        if let [colors @ .., alpha] = pixel
            && *alpha > 0.0
            && *alpha < 1.0
        {
            colors.iter_mut().for_each(|color| *color = ((*color + *alpha - 1.0) / *alpha).max(0.0));
        }
    });
    // Hidden pixels are still white, which a GPU's filter would draw into every edge.
    image.extend_edge_colors();
}
