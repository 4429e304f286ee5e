//! The GUIDs in a sidecar's text: writing one, replacing one, and rescuing one from damage.

use std::ops::Range;

use super::parse;
use crate::model::text::{Encoding, NO_BREAK_SPACE, decode};
use crate::model::{Guid, ParseError, SidecarFormat, Value};

/// A new sidecar. It holds no hash, time or path, so it is the same on every machine.
pub(crate) fn create(format: SidecarFormat, guid: Guid, handler: &str) -> Vec<u8> {
    match format {
        SidecarFormat::Json => {
            let importer = Value::from(handler);
            format!("{{\n    \"uuid\": \"{guid}\",\n    \"importer\": {importer},\n    \"settings\": []\n}}\n")
        }
        _ => format!("guid: {guid}\n"),
    }
    .into_bytes()
}

/// A readable sidecar with another GUID, and every other byte as it was.
pub(crate) fn with_guid(format: SidecarFormat, bytes: &[u8], guid: Guid) -> Result<Vec<u8>, ParseError> {
    /// Each try is a whole parse, and only a comment or a dependency can repeat the GUID.
    const MAX_TRIES: usize = 64;

    let text = decode(bytes);
    let encoding = Encoding::of(bytes);
    let is_reversible = encoding.encode(&text).is_some_and(|again| again == bytes);
    let replace = |span: Range<usize>| {
        let new = respell(guid, &text[span.clone()]);
        encoding.encode(&[&text[..span.start], &new, &text[span.end..]].concat()).filter(|_| is_reversible)
    };
    let edited = if format == SidecarFormat::Unity {
        claims(format, &text).next().and_then(|(span, _)| replace(span))
    } else {
        let old = parse(format, bytes)?.guid;
        guids_in(&*text)
            .filter(|(_, found)| Some(*found) == old)
            .take(MAX_TRIES)
            .filter_map(|(span, _)| replace(span))
            .find(|edited| parse(format, edited).is_ok_and(|sidecar| sidecar.guid == Some(guid)))
    };
    edited.ok_or_else(|| ParseError::new(None, "its GUID is written in a way that cannot be replaced safely"))
}

/// `guid`, with the hyphens and letter case of `like`.
pub(crate) fn respell(guid: Guid, like: &str) -> String {
    let text = if like.contains('-') { guid.to_string() } else { guid.to_string().replace('-', "") };
    if like.bytes().any(|byte| byte.is_ascii_uppercase()) { text.to_ascii_uppercase() } else { text }
}

/// Every word of `text` that is a GUID, with or without hyphens.
pub(crate) fn guids_in(text: &(impl AsRef<[u8]> + ?Sized)) -> impl Iterator<Item = (Range<usize>, Guid)> {
    let mut start = 0;
    text.as_ref().split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'-').filter_map(move |word| {
        let span = start..start + word.len();
        start = span.end + 1;
        Some((span, Guid::from_hex(word)?))
    })
}

/// The key that holds the GUID.
pub(super) fn guid_key(format: SidecarFormat) -> &'static str {
    if format == SidecarFormat::Json { "uuid" } else { "guid" }
}

/// The GUIDs that text too damaged to parse seems to give as its own. A merge may leave two.
pub(super) fn claims(format: SidecarFormat, text: &str) -> impl Iterator<Item = (Range<usize>, Guid)> {
    let key = guid_key(format);
    guids_in(text).filter(move |(span, guid)| {
        let before = text[..span.start].trim_end_matches(['"', '\'', '{', ' ', '\t', NO_BREAK_SPACE]);
        let before = before.strip_suffix(':').map(|before| before.trim_end_matches(['"', '\'', ' ']));
        let Some((lead, name)) = before.and_then(|text| text.split_at_checked(text.len().checked_sub(key.len())?))
        else {
            return false;
        };
        let starts_key = match format {
            SidecarFormat::Json => lead.ends_with('"'),
            _ => lead.is_empty() || lead.ends_with(['\n', '\r']),
        };
        starts_key && name.eq_ignore_ascii_case(key) && !guid.is_nil()
    })
}
