//! Writes a path or a GUID into a source the way that source already writes it.
//!
//! Pure: text in, text out.

use std::collections::HashMap;
use std::ops::Range;

use percent_encoding::percent_encode_byte;

use crate::model::{Escaping, Guid, IdFormat, text};
use crate::sidecar::respell;
use crate::snapshot::source::ids_in;

/// `path`, escaped for a place that held `old`, and with the slashes and habits of `old`.
pub(super) fn path_like(path: &str, old: &str, escaping: Escaping) -> String {
    let is_json = matches!(escaping, Escaping::Json | Escaping::Uri);
    let backslash = if is_json { "\\\\" } else { "\\" };
    let slash = match (old.contains('/'), old.contains(backslash)) {
        (true, _) if is_json && old.contains("\\/") => "\\/",
        (false, true) => backslash,
        _ => "/",
    };
    let encodes_letters = ["%C", "%D", "%E", "%F"].iter().any(|lead| old.to_ascii_uppercase().contains(lead));
    let is_safe_in_uri = |letter: char| match letter {
        ' ' => old.contains(' '),
        _ if letter.is_ascii() => letter.is_ascii_alphanumeric() || "-._~!$&'()*+,;=@".contains(letter),
        _ => !encodes_letters,
    };

    let mut text = String::with_capacity(path.len() + 2);
    if old.strip_prefix('.').is_some_and(|rest| rest.starts_with(slash)) && !path.starts_with("../") {
        text.extend([".", slash]);
    }
    for letter in path.chars() {
        match (escaping, letter) {
            (_, '/') => text.push_str(slash),
            (Escaping::Uri, _) if !is_safe_in_uri(letter) => {
                text.extend(letter.encode_utf8(&mut [0; 4]).bytes().map(percent_encode_byte));
            }
            (Escaping::Json, _) if !letter.is_ascii() && old.contains("\\u") => {
                text.extend(letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            }
            (Escaping::Json, '"') => text.push_str("\\\""),
            (Escaping::Xml, '&') => text.push_str("&amp;"),
            (Escaping::Xml, '<') => text.push_str("&lt;"),
            (Escaping::Xml, '"') => text.push_str("&quot;"),
            (Escaping::Xml, '\'') => text.push_str("&apos;"),
            _ => text.push(letter),
        }
    }
    text
}

/// Whether `new` can take the place of the path at `range` in `text`, which has no quotes around it.
pub(super) fn may_stand_unquoted(new: &str, text: &[u8], range: &Range<usize>) -> bool {
    let old = &text[range.clone()];
    let is_new = |mark: u8| new.as_bytes().contains(&mark) && !old.contains(&mark);
    let starts_like_yaml =
        new.starts_with(['[', '{', '&', '!', '%', '@', '\'', '`']) && new.bytes().next() != old.first().copied();
    if starts_like_yaml || new.starts_with("- ") || b"#=;'".iter().any(|&mark| is_new(mark)) {
        return false;
    }
    if !b" ,()[]{}".iter().any(|&mark| is_new(mark)) {
        return true;
    }
    // A space or a bracket is safe only in a value that has the rest of its line to itself.
    let before = text[..range.start].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let after = text[range.end..].split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii();
    let mut words = before.split(u8::is_ascii_whitespace).rev().filter(|word| !matches!(word, [] | [b'&' | b'!', ..]));
    let is_whole_value = matches!(words.next(), None | Some([.., b':' | b'='] | b"-"))
        && !before.iter().any(|byte| b"[{(\"".contains(byte))
        && matches!(after, [] | [b'#', ..]);
    let is_listed =
        matches!(before.trim_ascii_end().last(), Some(b'[' | b',')) && matches!(after, [] | [b']' | b',', ..]);
    is_whole_value || is_listed && !b",()[]{}".iter().any(|&mark| is_new(mark))
}

const UID: &[u8] = b"uid://";

/// `guid`, in the notation of `old`.
pub(super) fn guid_like(guid: Guid, old: &[u8]) -> String {
    if old.starts_with(UID) { guid.spelled(IdFormat::Uid) } else { respell(guid, &text::decode_fragment(old)) }
}

/// Replaces each GUID that `new` has a key for, in UTF-8 or UTF-16 text.
pub(super) fn replace_guids(bytes: &mut Vec<u8>, new: &HashMap<Guid, Guid>) {
    // These vary in length, which a binary file would not survive.
    if !text::is_binary(bytes) {
        let uids: Vec<_> = ids_in(bytes).filter(|(range, _)| bytes[range.clone()].starts_with(UID)).collect();
        for (range, old) in uids.into_iter().rev() {
            if let Some(guid) = new.get(&old) {
                bytes.splice(range, guid.spelled(IdFormat::Uid).into_bytes());
            }
        }
    }
    // In UTF-16 of either byte order, a GUID is every second byte.
    for (first, stride) in [(0, 1), (0, 2), (1, 2)] {
        let letters: Vec<u8> = bytes.iter().skip(first).step_by(stride).copied().collect();
        let is_digit = |at: usize| letters.get(at).is_some_and(u8::is_ascii_hexdigit);
        for start in (0..letters.len()).filter(|&at| is_digit(at) && (at == 0 || !is_digit(at - 1))) {
            let words = [36, 32].into_iter().filter(|length| !is_digit(start + length));
            let mut words = words.filter_map(|length| letters.get(start..start + length));
            if let Some((word, &guid)) = words.find_map(|word| Some((word, new.get(&Guid::from_hex(word)?)?))) {
                for (index, letter) in respell(guid, &String::from_utf8_lossy(word)).bytes().enumerate() {
                    bytes[first + (start + index) * stride] = letter;
                }
            }
        }
    }
}
