//! Finds the JSON, and the binary chunk if there is one. Content decides, not the extension.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;

use super::version;
use crate::handlers::model::errors::damaged;
use crate::import::ImportError;
use crate::model::text;

/// The GLB header and the header of its first chunk.
const HEAD: usize = 20;
const MAX_JSON: usize = 1 << 30;

pub(super) fn is_glb(head: &[u8]) -> bool {
    head.starts_with(b"glTF")
}

/// Refuses a GLB whose header, at the start of `head`, is of another version.
pub(super) fn check_version(head: &[u8]) -> Result<(), ImportError> {
    match word(head, 4) {
        Some(major @ (1 | 3..)) if is_glb(head) => Err(version::unsupported(major, 0)),
        _ => Ok(()),
    }
}

/// Where the JSON is in a GLB of `size` bytes that starts with `head`; `None` if it is not a GLB.
pub(super) fn json_chunk(head: &[u8], size: u64) -> Result<Option<Range<usize>>, ImportError> {
    if !is_glb(head) {
        return Ok(None);
    }
    let (Some(length), Some(json)) = (word(head, 8), word(head, 12)) else {
        return Err(damaged("the file is cut short"));
    };
    if length as u64 > size || json as u64 + HEAD as u64 > size {
        return Err(damaged(format!("the file is cut short: it has {size} bytes, and its header promises more")));
    }
    // Version 1 marks JSON with a zero.
    if !matches!(head.get(16..HEAD), Some(b"JSON" | [0, 0, 0, 0])) || json > MAX_JSON {
        return Err(damaged("the GLB does not start with a JSON chunk of at most 1 GiB"));
    }
    Ok(Some(HEAD..HEAD + json))
}

/// The JSON of a whole file, and its binary chunk.
pub(super) fn split(bytes: &[u8]) -> Result<(Cow<'_, str>, Option<&[u8]>), ImportError> {
    check_version(bytes)?;
    let Some(json) = json_chunk(bytes, bytes.len() as u64)? else { return Ok((json_text(bytes), None)) };
    let next = &bytes[json.end..];
    let binary = word(next, 0).filter(|_| next.get(4..8) == Some(b"BIN\0")).and_then(|length| next[8..].get(..length));
    Ok((json_text(&bytes[json]), binary))
}

/// The text of the JSON, without the padding that some writers make of NUL bytes.
pub(super) fn json_text(bytes: &[u8]) -> Cow<'_, str> {
    match text::decode(bytes) {
        Cow::Borrowed(text) => Cow::Borrowed(text.trim_end_matches('\0')),
        owned => owned,
    }
}

/// Parses `json`, and explains a failure in the user's terms.
pub(super) fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, ImportError> {
    #[derive(Deserialize)]
    struct Versioned {
        asset: serde_json::Value,
    }

    if !json.trim_start().starts_with('{') && text::conflict_line(json).is_none() {
        return Err(damaged("it is not glTF: it starts with neither a JSON object nor a GLB header"));
    }
    serde_json::from_str(json).map_err(|error| {
        if let Ok(file) = serde_json::from_str::<Versioned>(json)
            && let Err(unsupported) = version::check(&file.asset)
        {
            unsupported
        } else if let Some(line) = text::conflict_line(json) {
            ImportError::failed(format!("unresolved merge conflict on line {line}\nResolve the conflict."))
        } else if error.is_eof() {
            damaged("the file is cut short")
        } else {
            damaged(format!("it is not valid glTF: {error}"))
        }
    })
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
