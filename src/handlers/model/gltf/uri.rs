//! The URIs of buffers and images, as exporters really write them.

use percent_encoding::percent_decode_str;

use crate::model::PathHint;

/// Whether `uri` holds its content rather than naming a file.
pub(super) fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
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
