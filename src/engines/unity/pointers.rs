//! Finds the GUIDs that follow a key such as `guid`, in YAML, JSON, escaped JSON and URLs alike.

use std::ops::Range;

use crate::model::window::Window;
use crate::model::{Guid, Reference};

const DIGITS: usize = 32;

/// A GUID, and the key before it.
pub(super) struct Keyed<'a> {
    pub guid: Guid,
    pub key: &'a [u8],
    /// The offset of the key.
    pub start: usize,
    /// The `fileID` before the key, which makes this a pointer to an object.
    pub file_id: Option<i64>,
    pub line: u32,
}

impl Keyed<'_> {
    /// A pointer must lead somewhere. Any other field may hold an id that is not an asset's.
    pub fn reference(&self) -> Reference {
        // With a `fileID` of zero Unity reads the pointer as null, whatever the GUID.
        let required = self.file_id.is_some_and(|id| id != 0);
        Reference { required, file_id: self.file_id, ..Reference::to_guid(self.guid) }.on_line(self.line)
    }
}

/// Every GUID in `window` whose key holds one of `needles`, in order.
pub(super) fn keyed_guids<'a>(window: &mut Window<'a>, needles: &[&'static [u8]]) -> Vec<Keyed<'a>> {
    let mut hits: Vec<usize> = needles.iter().flat_map(|needle| window.find(needle)).collect();
    hits.sort_unstable();
    hits.into_iter().filter_map(|hit| keyed_at(window, hit)).collect()
}

/// The needles that find `guid`, `m_AssetGUID` and `sourceGuid`.
pub(super) const GUID_KEYS: &[&[u8]] = &[b"uid", b"UID"];

fn keyed_at<'a>(window: &mut Window<'a>, hit: usize) -> Option<Keyed<'a>> {
    const LONGEST_KEY: usize = 128;
    let in_key = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let key_end = hit + window.after(hit).iter().take(LONGEST_KEY).take_while(in_key).count();
    let gap = window.after(key_end).iter().take_while(|byte| is_filler(**byte)).count();
    let value = &window.bytes[key_end + gap..];
    if gap == 0 || value.get(DIGITS).is_some_and(u8::is_ascii_alphanumeric) {
        return None;
    }
    let guid = Guid::from_hex(value.get(..DIGITS)?).filter(|&guid| !is_built_in(guid))?;
    let start = hit - window.before(hit).iter().rev().take(LONGEST_KEY).take_while(in_key).count();
    let key = &window.bytes[start..key_end];
    let file_id = if key == b"guid" { file_id_before(window.before(start)).map(|(_, id)| id) } else { None };
    Some(Keyed { guid, key, start, file_id, line: window.line_at(key_end + gap) })
}

/// What may stand between a key and its value. Line ends may, because pointers wrap.
fn is_filler(byte: u8) -> bool {
    matches!(byte, b':' | b'=' | b'"' | b'\'' | b'\\') || byte.is_ascii_whitespace()
}

/// Reads `fileID: 123, guid: ` backwards from the end of `text`.
pub(super) fn file_id_before_guid(text: &[u8]) -> Option<(Range<usize>, i64)> {
    let gap = text.iter().rev().take_while(|byte| is_filler(**byte)).count();
    file_id_before(text[..text.len() - gap].strip_suffix(b"guid")?)
}

/// Reads `fileID: 123,` backwards from the end of `text`, for the place and the value of the number.
fn file_id_before(mut text: &[u8]) -> Option<(Range<usize>, i64)> {
    loop {
        text = match text {
            [rest @ .., b'\\', b'n' | b'r' | b't'] | [rest @ .., b',' | b'&'] => rest,
            [rest @ .., b'&', b'a', b'm', b'p', b';'] => rest,
            [rest @ .., last] if is_filler(*last) => rest,
            _ => break,
        };
    }
    let digits = text.iter().rev().take_while(|byte| byte.is_ascii_digit() || **byte == b'-').count();
    let (before, number) = text.split_at(text.len() - digits);
    let gap = before.iter().rev().take_while(|byte| is_filler(**byte)).count();
    if !before[..before.len() - gap].ends_with(b"fileID") {
        return None;
    }
    Some((before.len()..text.len(), str::from_utf8(number).ok()?.parse().ok()?))
}

/// Whether `guid` means nothing, or one of the resources built into Unity.
pub(super) fn is_built_in(guid: Guid) -> bool {
    // Only the seventeenth digit is ever set: `d`, `e` and `f` for the resource files, and
    // lower ones for other files of the editor's own.
    u128::from_be_bytes(*guid.as_bytes()) & !(0xf << 60) == 0
}
