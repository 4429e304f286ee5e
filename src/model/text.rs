//! Text as people's editors save it.

use std::borrow::Cow;

/// What Windows-1252 puts at the bytes 0x80 to 0x9F. All others are their own code points.
pub(crate) const WINDOWS_HIGH: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// Decodes UTF-8, or UTF-16 of either byte order, and drops a byte-order mark. Bytes that are not
/// UTF-8 are taken as Windows-1252, which older Windows editors save by default.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks::<2>().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => narrow(rest),
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        [1..=127, 0, 1..=127, 0, ..] => wide(bytes, u16::from_le_bytes),
        [0, 1..=127, 0, 1..=127, ..] => wide(bytes, u16::from_be_bytes),
        _ => narrow(bytes),
    }
}

fn narrow(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let chunks = bytes.utf8_chunks();
        chunks
            .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().copied().map(from_windows)))
            .collect()
    })
}

/// The character that Windows-1252 has at `byte`.
pub(crate) fn from_windows(byte: u8) -> char {
    byte.checked_sub(0x80).and_then(|index| WINDOWS_HIGH.chars().nth(index.into())).unwrap_or(byte.into())
}

/// What text copied from a web page often has in place of a space.
pub(crate) const NO_BREAK_SPACE: char = '\u{a0}';

/// The line, from 1, of the first marker that a failed merge left in `text`.
pub(crate) fn conflict_line(text: &str) -> Option<u32> {
    let is_marker = |line: &str| {
        ["<<<<<<< ", ">>>>>>> "].iter().any(|marker| line.starts_with(marker) || line == marker.trim_end())
    };
    text.lines().zip(1..).find_map(|(line, number)| is_marker(line).then_some(number))
}

/// Whether `bytes` are a Git LFS pointer rather than the content it stands for.
pub(crate) fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.len() <= 1024
        && bytes.starts_with(b"version https://git-lfs.github.com/spec/")
        && memchr::memmem::find(bytes, b"oid sha256:").is_some()
}
