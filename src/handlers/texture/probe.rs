//! What kind of picture a file is, and how large, from its header alone.

use std::io::{self, Read, SeekFrom};

use image::codecs::hdr::HdrDecoder;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::{container, cut_short, damaged, openexr};
use crate::import::{ImportError, SourceReader};
use crate::model::Scan;

/// The longest side of a source.
pub(super) const MAX_SIDE: u32 = 32_768;
/// The most texels in a source, over all its layers: those of a 16,384-pixel square.
const MAX_TEXELS: u64 = 1 << 28;
/// Enough for the fixed header of every container.
const HEAD: usize = 148;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Png,
    Jpeg,
    Tga,
    Bmp,
    WebP,
    Tiff,
    Hdr,
    Exr,
    Ktx,
    Ktx2,
    Dds,
}

impl Kind {
    pub const ALL: [Self; 11] = {
        use Kind::*;
        [Png, Jpeg, Tga, Bmp, WebP, Tiff, Hdr, Exr, Ktx, Ktx2, Dds]
    };

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Png => &["png"],
            Self::Jpeg => &["jpg", "jpeg"],
            Self::Tga => &["tga"],
            Self::Bmp => &["bmp"],
            Self::WebP => &["webp"],
            Self::Tiff => &["tif", "tiff"],
            Self::Hdr => &["hdr"],
            Self::Exr => &["exr"],
            Self::Ktx => &["ktx"],
            Self::Ktx2 => &["ktx2"],
            Self::Dds => &["dds"],
        }
    }

    fn named(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.extensions().contains(&extension))
    }

    /// The kind whose signature starts `bytes`. TGA has none.
    pub fn sniff(bytes: &[u8]) -> Option<Self> {
        Some(match bytes {
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xFF, 0xD8, 0xFF, ..] => Self::Jpeg,
            [b'B', b'M', ..] => Self::Bmp,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::WebP,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            [b'#', b'?', ..] => Self::Hdr,
            [0x76, 0x2F, 0x31, 0x01, ..] => Self::Exr,
            [0xAB, b'K', b'T', b'X', b' ', b'1', ..] => Self::Ktx,
            [0xAB, b'K', b'T', b'X', b' ', b'2', ..] => Self::Ktx2,
            [b'D', b'D', b'S', b' ', ..] => Self::Dds,
            _ => return None,
        })
    }

    /// What the file holds, whatever its name says.
    pub fn of(extension: &str, bytes: &[u8]) -> Result<Self, ImportError> {
        match Self::sniff(bytes).or(Self::named(extension).filter(|kind| *kind == Self::Tga)) {
            _ if bytes.is_empty() => Err(damaged("the file is empty")),
            Some(kind) => Ok(kind),
            None => Err(ImportError::failed(format!(
                "it is named .{extension}, but holds no picture of a known kind\nExport it again, or correct its extension."
            ))),
        }
    }

    /// Refuses a file whose extension promises another kind, which other tools would trip over.
    pub fn check_name(self, extension: &str) -> Result<(), ImportError> {
        let right = self.extensions()[0];
        match Self::named(extension) {
            Some(named) if named != self => Err(ImportError::failed(format!(
                "it is named .{extension}, but holds a {} picture\nChange its extension to .{right} with `assetdb mv`.",
                if self == Self::Jpeg { "JPEG".to_owned() } else { right.to_uppercase() }
            ))),
            _ => Ok(()),
        }
    }

    pub fn is_container(self) -> bool {
        matches!(self, Self::Ktx | Self::Ktx2 | Self::Dds)
    }

    /// Opens a decoder, which has read only the header.
    pub fn decoder<'a>(self, reader: &'a mut dyn SourceReader) -> Result<Box<dyn ImageDecoder + 'a>, ImportError> {
        if self == Self::Hdr {
            // The strict one refuses `#?RGBE`, which many tools write in place of `#?RADIANCE`.
            return Ok(Box::new(HdrDecoder::new_nonstrict(reader).map_err(decoding_failed)?));
        }
        let format = ImageFormat::from_extension(self.extensions()[0]).ok_or_else(|| damaged("it is no picture"))?;
        let mut reader = ImageReader::with_format(reader, format);
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(MAX_TEXELS * 32);
        reader.limits(limits);
        Ok(Box::new(reader.into_decoder().map_err(decoding_failed)?))
    }
}

pub(super) fn decoding_failed(error: ImageError) -> ImportError {
    match error {
        ImageError::IoError(error) if error.raw_os_error().is_some() => error.into(),
        ImageError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => cut_short(),
        ImageError::Unsupported(error) => ImportError::unsupported(format!(
            "it cannot be decoded: {error}\nExport it as a plain RGB or RGBA picture."
        )),
        error => damaged(format_args!("it is damaged or cut short: {}", error.to_string().replace('\n', " ").trim())),
    }
}

/// Refuses dimensions that are empty or too large, before anything is allocated for them.
pub(super) fn check_size(width: u32, height: u32, images: u64) -> Result<(), ImportError> {
    let texels = (u64::from(width) * u64::from(height)).saturating_mul(images);
    if texels == 0 {
        return Err(damaged("its header gives it no pixels"));
    }
    if width.max(height) > MAX_SIDE || texels > MAX_TEXELS {
        let layers = if images > 1 { format!(" in {images} layers") } else { String::new() };
        return Err(ImportError::failed(format!(
            "it is too large: {width} x {height} pixels{layers}, and the limit is 32,768 a side and the area of \
             16,384 x 16,384\nShrink it or split it."
        )));
    }
    Ok(())
}

/// The searchable properties of a texture source.
pub(super) enum Measures {
    Picture { width: u32, height: u32, channels: u8, bits: u8 },
    Container(container::Extent),
}

impl Measures {
    pub fn record(&self, scan: &mut Scan) {
        let properties: &[_] = match *self {
            Self::Picture { width, height, channels, bits } => {
                &[("width", width), ("height", height), ("channels", channels.into()), ("bits", bits.into())]
            }
            Self::Container(extent) => &[
                ("width", extent.width),
                ("height", extent.height),
                ("layers", u32::try_from(extent.images(0)).unwrap_or(u32::MAX)),
                ("mipmaps", extent.levels),
            ],
        };
        for &(name, value) in properties {
            scan.set_property(name, value);
        }
    }
}

/// The most that a cook holds besides the source's bytes, whatever the settings.
pub(super) fn working_memory(scan: &Scan) -> u64 {
    let property = |name, default| scan.property(name).map_or(default, |value| value as u64);
    let texels = property("width", 0).saturating_mul(property("height", 0)).saturating_mul(property("layers", 1));
    if texels > MAX_TEXELS {
        return 0;
    }
    // Some decoders keep a second copy, and so does cutting into faces. A container does not say.
    let bits = property("bits", 32);
    let decoded = 2 * property("channels", 4) * bits.div_ceil(8);
    // The mipmaps, the encoded levels, and the file made of those.
    let produced = if bits > 8 { 24 } else { 8 };
    texels * (decoded + produced)
}

pub(super) fn measure(extension: &str, reader: &mut dyn SourceReader) -> Result<Measures, ImportError> {
    let mut head = Vec::with_capacity(HEAD);
    reader.take(HEAD as u64).read_to_end(&mut head)?;
    match Kind::of(extension, &head)? {
        Kind::Png => measure_png(&head),
        Kind::Jpeg => measure_jpeg(reader),
        Kind::Exr => {
            reader.rewind()?;
            let layout = openexr::Layout::read(reader)?;
            let (width, height) = layout.size();
            Ok(Measures::Picture { width, height, channels: layout.channels(), bits: 32 })
        }
        kind if kind.is_container() => container::extent(kind, &head).map(Measures::Container),
        kind => {
            reader.rewind()?;
            let decoder = kind.decoder(reader)?;
            let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
            let channels = color.channel_count();
            Ok(Measures::Picture { width, height, channels, bits: color.bytes_per_pixel() / channels * 8 })
        }
    }
}

/// A decoder would set up its inflater first, which costs more than all the rest of a scan.
fn measure_png(head: &[u8]) -> Result<Measures, ImportError> {
    let Some(&[b'I', b'H', b'D', b'R', w0, w1, w2, w3, h0, h1, h2, h3, bits, color]) = head.get(12..26) else {
        return Err(cut_short());
    };
    let (channels, bits) = match color {
        0 => (1, bits),
        4 => (2, bits),
        2 => (3, bits),
        3 => (3, 8),
        _ => (4, bits),
    };
    let (width, height) = (u32::from_be_bytes([w0, w1, w2, w3]), u32::from_be_bytes([h0, h1, h2, h3]));
    Ok(Measures::Picture { width, height, channels, bits })
}

/// A decoder would read the whole file first. Leaves `reader` inside the frame header.
fn measure_jpeg(reader: &mut dyn SourceReader) -> Result<Measures, ImportError> {
    reader.seek(SeekFrom::Start(2))?;
    let mut marker = [0];
    loop {
        reader.skip_until(0xFF)?;
        reader.read_exact(&mut marker)?;
        while marker == [0xFF] {
            reader.read_exact(&mut marker)?;
        }
        if matches!(marker, [0 | 1 | 0xD0..=0xD8]) {
            continue;
        }
        let mut length = [0; 2];
        reader.read_exact(&mut length)?;
        if matches!(marker, [0xC0..=0xC3 | 0xC5..=0xC7 | 0xC9..=0xCB | 0xCD..=0xCF]) {
            let mut frame = [0; 6];
            reader.read_exact(&mut frame)?;
            let [bits, h0, h1, w0, w1, channels] = frame;
            let (width, height) = (u16::from_be_bytes([w0, w1]).into(), u16::from_be_bytes([h0, h1]).into());
            return Ok(Measures::Picture { width, height, channels, bits });
        }
        reader.seek_relative(u16::from_be_bytes(length).saturating_sub(2).into())?;
    }
}

/// Refuses a file that is too large or plainly incomplete, which its decoder would not do in time.
pub(super) fn check_whole(kind: Kind, bytes: &[u8]) -> Result<(), ImportError> {
    let mut reader = io::Cursor::new(bytes);
    let Measures::Picture { width, height, .. } = (match kind {
        Kind::Png => measure_png(bytes)?,
        Kind::Jpeg => measure_jpeg(&mut reader)?,
        _ => return Ok(()),
    }) else {
        return Ok(());
    };
    check_size(width, height, 1)?;
    let whole = match kind {
        // The decoder fills whatever is missing with grey. An end marker before the frame is a preview's.
        Kind::Jpeg => memchr::memmem::rfind(bytes, &[0xFF, 0xD9]).is_some_and(|end| end as u64 >= reader.position()),
        // A pixel takes at least a bit, and deflate cannot do better than 1,032 to 1.
        _ => u64::from(width) * u64::from(height) <= bytes.len() as u64 * 8 * 1032,
    };
    if whole { Ok(()) } else { Err(cut_short()) }
}
