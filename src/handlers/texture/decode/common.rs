//! The formats that the `image` crate decodes, and the checks that it leaves out.

use std::io::{Cursor, SeekFrom};

use image::codecs::hdr::HdrDecoder;
use image::{ImageDecoder, ImageFormat, ImageReader};

use super::output::Header;
use crate::handlers::texture::error::{cut_short, damaged, decoding_failed};
use crate::handlers::texture::image::{Image, Sample};
use crate::handlers::texture::kind::Kind;
use crate::handlers::texture::limits::{MAX_TEXELS, check_size};
use crate::import::{ImportError, SourceReader};

pub fn header(kind: Kind, head: &[u8], reader: &mut dyn SourceReader) -> Result<Header, ImportError> {
    match kind {
        Kind::Png => png_header(head),
        Kind::Jpeg => jpeg_header(reader).map(|(header, _)| header),
        _ => {
            reader.rewind()?;
            let decoder = open(kind, reader)?;
            let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
            let channels = color.channel_count();
            Ok(Header { width, height, channels, bits: color.bytes_per_pixel() / channels * 8 })
        }
    }
}

pub fn decode(kind: Kind, bytes: &[u8]) -> Result<Image, ImportError> {
    match kind {
        Kind::Png => check_png(bytes)?,
        Kind::Jpeg => check_jpeg(bytes)?,
        Kind::Bmp => check_bmp(bytes)?,
        _ => {}
    }
    let mut reader = Cursor::new(bytes);
    let decoder = open(kind, &mut reader)?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    check_size(width, height, 1)?;
    let sample = match color.bytes_per_pixel() / color.channel_count() {
        1 => Sample::U8,
        2 => Sample::U16,
        _ => Sample::F32,
    };
    let mut image = Image::blank(width, height, color.channel_count().into(), sample);
    decoder.read_image(&mut image.data).map_err(decoding_failed)?;
    Ok(image)
}

/// Opens a decoder, which has read only the header.
fn open<'a>(kind: Kind, reader: &'a mut dyn SourceReader) -> Result<Box<dyn ImageDecoder + 'a>, ImportError> {
    if kind == Kind::Hdr {
        // The strict one refuses `#?RGBE`, which many tools write in place of `#?RADIANCE`.
        return Ok(Box::new(HdrDecoder::new_nonstrict(reader).map_err(decoding_failed)?));
    }
    let format = ImageFormat::from_extension(kind.extensions()[0]).ok_or_else(|| damaged("it is no image"))?;
    let mut reader = ImageReader::with_format(reader, format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_TEXELS * 32);
    reader.limits(limits);
    Ok(Box::new(reader.into_decoder().map_err(decoding_failed)?))
}

/// A decoder would set up its inflater first, which costs more than all the rest of a scan.
fn png_header(head: &[u8]) -> Result<Header, ImportError> {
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
    Ok(Header { width, height, channels, bits })
}

/// The frame header, and its marker. A decoder would read the whole file first. Leaves `reader` inside the header.
fn jpeg_header(reader: &mut dyn SourceReader) -> Result<(Header, u8), ImportError> {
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
            return Ok((Header { width, height, channels, bits }, marker[0]));
        }
        reader.seek_relative(u16::from_be_bytes(length).saturating_sub(2).into())?;
    }
}

/// Refuses a file that is too large or plainly incomplete, which the decoder would not do in time.
fn check_png(bytes: &[u8]) -> Result<(), ImportError> {
    let Header { width, height, .. } = png_header(bytes)?;
    check_size(width, height, 1)?;
    // A pixel takes at least a bit, and deflate cannot do better than 1,032 to 1.
    if u64::from(width) * u64::from(height) > bytes.len() as u64 * 8 * 1032 {
        return Err(cut_short());
    }
    Ok(())
}

/// Refuses a file that is too large, incomplete or of a rare kind. The decoder would fill what is
/// missing with grey, and call a rare kind damaged.
fn check_jpeg(bytes: &[u8]) -> Result<(), ImportError> {
    let mut reader = Cursor::new(bytes);
    let (Header { width, height, bits, .. }, marker) = jpeg_header(&mut reader)?;
    if marker > 0xC2 || bits == 12 {
        return Err(ImportError::unsupported(
            "it is a lossless, hierarchical, arithmetic-coded or 12-bit JPEG\nSave it as an ordinary JPEG, or as a PNG.",
        ));
    }
    check_size(width, height, 1)?;
    // An end marker before the frame is a preview's.
    match memchr::memmem::rfind(bytes, &[0xFF, 0xD9]) {
        Some(end) if end as u64 >= reader.position() => Ok(()),
        _ => Err(cut_short()),
    }
}

/// The decoder takes Windows CE's bit fields with alpha for damage.
fn check_bmp(bytes: &[u8]) -> Result<(), ImportError> {
    const INFO_HEADER_SIZE: u8 = 40;
    const ALPHA_BIT_FIELDS: [u8; 4] = [6, 0, 0, 0];
    if bytes.get(14).is_some_and(|&size| size >= INFO_HEADER_SIZE) && bytes.get(30..34) == Some(&ALPHA_BIT_FIELDS) {
        return Err(ImportError::unsupported("it is a Windows CE bitmap with alpha\nSave it as a PNG."));
    }
    Ok(())
}
