//! Finds the references in any text document, whatever its extension. Handlers of every engine use it.
//!
//! It scans rather than parses, so an engine's own dialect of YAML, JSON, RON, TOML or XML works
//! too, a syntax error hides nothing, and memory does not grow with the file.

pub(crate) mod code;
mod keyed;
mod types;
mod words;
mod xml;

use std::io::{self, BufRead};

pub(crate) use types::asset_type;

use crate::import::{ImportError, ScanContext};
use crate::model::{Scan, text};

/// Adds a reference for each GUID outside a comment. Binary files and prose have none.
pub(crate) fn scan_guids(source: &mut ScanContext<'_>, scan: &mut Scan) -> Result<(), ImportError> {
    let (extension, keys, size) = (source.extension(), source.reference_keys(), source.size());
    let Some(mut reader) = text::reader(source.reader()?)? else { return Ok(()) };
    let head = reader.fill_buf()?;
    let is_all_here = head.len() as u64 == size;
    if is_all_here && !words::may_hold_guid(head) {
        return Ok(());
    }
    let found = words::Collector::new(scan);
    match head.trim_ascii_start() {
        start if is_prose(extension, start) => {}
        [b'<', second, ..] if *second != b'<' => feed(&mut reader, xml::Lexer::new(found, keys), xml::Lexer::push)?,
        _ => feed(&mut reader, keyed::Lexer::new(found, keys), keyed::Lexer::push)?,
    }
    Ok(())
}

/// Whether a file is written for people. A GUID in a read-me is a remark, not a need.
pub(crate) fn is_prose(extension: &str, start: &[u8]) -> bool {
    match extension {
        "md" | "markdown" | "rst" | "adoc" | "log" | "rtf" | "license" | "po" | "pot" => true,
        // Engines often load data from `.txt` files.
        "txt" => ![&b"{"[..], b"<?xml", b"%YAML"].iter().any(|opening| start.starts_with(opening)),
        _ => false,
    }
}

fn feed<L>(reader: &mut dyn BufRead, mut lexer: L, push: impl Fn(&mut L, u8)) -> io::Result<()> {
    loop {
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() {
            push(&mut lexer, b'\n');
            return Ok(());
        }
        chunk.iter().for_each(|&byte| push(&mut lexer, byte));
        let length = chunk.len();
        reader.consume(length);
    }
}
