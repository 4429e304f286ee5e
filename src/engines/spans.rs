//! Where in a file a path is spelled.

use crate::model::{Escaping, PathHint, Reference};

/// Gives `reference` the span of its first path, if `literal` spells that without escapes.
///
/// `literal` is a slice of the text of `file`. Where decoding had to copy the text, it is not a slice
/// of `file` itself, and there is no span.
pub(super) fn with_span(reference: Reference, literal: &str, file: &[u8]) -> Reference {
    with_span_at(reference, literal, file, 0)
}

/// As [`with_span`], where `piece` is the part of a file that starts at `offset`.
pub(super) fn with_span_at(reference: Reference, literal: &str, piece: &[u8], offset: usize) -> Reference {
    let Some(PathHint::Root(path) | PathHint::Beside(path)) = reference.paths.first() else { return reference };
    let is_in_file = piece.as_ptr_range().contains(&literal.as_ptr());
    let scheme_length = literal.find("://").map_or(0, |at| at + "://".len());
    match literal[scheme_length..].find(path.as_str()) {
        Some(at) if is_in_file => {
            let start = offset + (literal.as_ptr().addr() - piece.as_ptr().addr()) + scheme_length + at;
            let end = start + path.len();
            reference.spanning(start..end, Escaping::Plain)
        }
        _ => reference,
    }
}
