//! The URIs of buffers and images, as exporters really write them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use crate::handlers::model::errors::damaged;
use crate::import::ImportError;
use crate::model::PathHint;

/// Whether `uri` holds its content rather than naming a file.
pub(super) fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The content of a data URI.
pub(super) fn decode_data(uri: &str) -> Result<Vec<u8>, ImportError> {
    let (header, data) = uri.split_once(',').ok_or_else(|| damaged("a data URI has no data"))?;
    if !header.ends_with(";base64") {
        return Ok(percent_decode_str(data).collect());
    }
    STANDARD_NO_PAD
        .decode(data.trim_end_matches('='))
        .or_else(|_| {
            let digits = percent_decode_str(data).filter(|&byte| byte != b'=' && !byte.is_ascii_whitespace());
            STANDARD_NO_PAD.decode(digits.collect::<Vec<u8>>())
        })
        .map_err(|error| damaged(format!("a data URI is not valid base64: {error}")))
}

/// Where the file that `uri` names may be.
pub(super) fn hints(uri: &str) -> Vec<PathHint> {
    let decoded = percent_decode_str(uri).decode_utf8().unwrap_or(uri.into());
    let is_absolute = decoded.starts_with(['/', '\\']) || decoded.contains(":/") || decoded.contains(":\\");
    if is_absolute {
        let name = decoded.rsplit(['/', '\\']).next().unwrap_or_default();
        return vec![PathHint::Beside(name.to_owned())];
    }
    let mut hints = vec![PathHint::Beside(decoded.replace('\\', "/"))];
    // An exporter that encodes nothing may have met a file whose name really holds `%20`.
    if decoded != uri {
        hints.push(PathHint::Beside(uri.replace('\\', "/")));
    }
    hints
}
