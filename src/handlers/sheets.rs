//! Recognises the documents that address an image in pixels: sprite sheets, atlases, levels and fonts.
//!
//! It finds no references. Tiled's files are recognised by their own reader.

use std::io::BufRead;

use memchr::memmem;

use crate::import::{ImportError, ScanContext};
use crate::model::text;

/// How much of a file is looked at.
const HEAD: usize = 4096;

/// For each format, the texts that are all near the start of such a file.
const JSON_MARKS: &[&[&str]] = &[
    // Aseprite and TexturePacker.
    &["\"frames\"", "\"frame\"", "\"w\"", "\"h\""],
    &["\"__header__\"", "LDtk"],
    // BMFont.
    &["\"pages\"", "\"xadvance\""],
];
const XML_MARKS: &[&[&str]] = &[
    // Starling and TexturePacker.
    &["<TextureAtlas"],
    // BMFont.
    &["<font", "<common ", "<page "],
    // Cocos2d.
    &["<plist", "<key>frames</key>"],
];

pub(super) fn addresses_pixels(source: &mut ScanContext<'_>) -> Result<bool, ImportError> {
    let formats = match source.extension() {
        "atlas" | "fnt" | "ldtk" | "ldtkl" | "tpsheet" => return Ok(true),
        "json" => JSON_MARKS,
        "xml" | "plist" => XML_MARKS,
        _ => return Ok(false),
    };
    let Some(mut reader) = text::reader(source.reader()?)? else { return Ok(false) };
    let buffered = reader.fill_buf()?;
    let head = &buffered[..buffered.len().min(HEAD)];
    Ok(formats.iter().any(|marks| marks.iter().all(|mark| memmem::find(head, mark.as_bytes()).is_some())))
}
