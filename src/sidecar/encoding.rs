//! Decodes a sidecar in a way that can be undone, so that an edit keeps the file's encoding.

use std::borrow::Cow;

use crate::model::text::{self, WINDOWS_HIGH, from_windows};

const BOM: char = '\u{feff}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Charset {
    Utf8,
    Utf16Le,
    Utf16Be,
    Windows1252,
}

/// How a file's text was stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Encoding {
    charset: Charset,
    has_bom: bool,
}

impl Encoding {
    /// The text of `bytes`, without a byte-order mark. What is not Unicode is taken as Windows-1252.
    pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Self) {
        let (charset, has_bom) = match bytes {
            [0xFF, 0xFE, ..] => (Charset::Utf16Le, true),
            [0xFE, 0xFF, ..] => (Charset::Utf16Be, true),
            [1..=127, 0, 1..=127, 0, ..] => (Charset::Utf16Le, false),
            [0, 1..=127, 0, 1..=127, ..] => (Charset::Utf16Be, false),
            [0xEF, 0xBB, 0xBF, ..] => (Charset::Utf8, true),
            _ if str::from_utf8(bytes).is_ok() => (Charset::Utf8, false),
            _ => (Charset::Windows1252, false),
        };
        let text = match charset {
            Charset::Windows1252 => bytes.iter().copied().map(from_windows).collect(),
            _ => text::decode(bytes),
        };
        (text, Self { charset, has_bom })
    }

    /// The bytes of `text`; `None` if this encoding lacks one of its characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = if self.has_bom { format!("{BOM}{text}") } else { text.to_owned() };
        match self.charset {
            Charset::Utf8 => Some(text.into_bytes()),
            Charset::Utf16Le => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Charset::Utf16Be => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Charset::Windows1252 => text.chars().map(to_windows).collect(),
        }
    }
}

fn to_windows(letter: char) -> Option<u8> {
    match WINDOWS_HIGH.chars().zip(0x80..).find(|&(high, _)| high == letter) {
        Some((_, byte)) => Some(byte),
        None => u8::try_from(letter).ok(),
    }
}
