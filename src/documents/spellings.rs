//! From the bytes that spell a path to the path, and back to where in those bytes it starts.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::model::Escaping;

/// `written` with its escapes undone. In a string, a lone backslash is Windows's slash.
pub(super) fn unescape(written: &str, escaping: Escaping) -> Cow<'_, str> {
    match escaping {
        Escaping::Xml if written.contains('&') => quick_xml::escape::unescape(written).unwrap_or(written.into()),
        Escaping::Json if has_escapes(written) => {
            let quoted = format!("\"{}\"", written.replace("\\'", "'"));
            serde_json::from_str::<String>(&quoted).map_or(written.into(), Cow::Owned)
        }
        _ => written.into(),
    }
}

/// Whether its backslashes are escapes, rather than Windows's slashes.
fn has_escapes(written: &str) -> bool {
    let is_unicode =
        |rest: &str| rest.get(..4).is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
    ["\\\\", "\\/", "\\'"].iter().any(|escape| written.contains(escape)) || written.split("\\u").skip(1).any(is_unicode)
}

/// `path` without its percent-encoding, if it has any.
pub(super) fn percent_decoded(path: &str) -> Option<String> {
    match percent_decode_str(path).decode_utf8() {
        Ok(Cow::Owned(decoded)) => Some(decoded),
        _ => None,
    }
}

/// The end of some text that spells a path.
pub(crate) struct Ending {
    /// Where in the text it starts.
    pub start: usize,
    pub escaping: Escaping,
    pub is_percent_encoded: bool,
}

/// The end of `written` that spells `path`.
pub(crate) fn ending(written: &str, escaping: Escaping, path: &str) -> Option<Ending> {
    written.char_indices().find_map(|(start, _)| {
        let rest = &written[start..];
        let plain = unescape(rest, escaping);
        let is_percent_encoded = plain != path;
        if is_percent_encoded && percent_decoded(&plain).is_none_or(|decoded| decoded != path) {
            return None;
        }
        let escaping = match escaping {
            Escaping::Json if rest.contains('\\') && !has_escapes(rest) => Escaping::Plain,
            // It is one word of a longer string.
            Escaping::Json if written[..start].ends_with(' ') && !rest.contains('\\') => Escaping::Unquoted,
            _ => escaping,
        };
        Some(Ending { start, escaping, is_percent_encoded })
    })
}
