//! How Godot writes a reference: `res://…`, `uid://…`, or a path beside the file.

use crate::model::{Guid, PathHint, Reference};

/// A required reference to `res://…`, to `uid://…`, or to a path beside the file.
///
/// `None` for what cannot be a file of the project: a folder, `user://…`, the editor's cache.
pub(super) fn reference_to(written: &str) -> Option<Reference> {
    if written.starts_with("uid://") {
        let guid = Guid::from_uid(written)?;
        return Some(Reference { written: written.to_owned(), ..Reference::to_guid(guid) });
    }
    // `a.tscn::3` is a resource inside the file, and `a.png:fr` the file for one locale.
    let (path, hint): (_, fn(String) -> PathHint) = match written.strip_prefix("res://") {
        Some(path) => (path.split(':').next()?.trim_start_matches('/'), PathHint::Root),
        None if written.contains(':') => return None,
        None => (written, PathHint::Beside),
    };
    let (stem, extension) = path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/'))?;
    if path.starts_with(".godot/") || path.starts_with(".import/") || extension.is_empty() {
        return None;
    }
    let mut hints = vec![hint(path.to_owned())];
    // The editor makes `text.fr.translation` from `text.csv`, and most teams commit only the table.
    if let ("translation", Some((table, _locale))) = (extension, stem.rsplit_once('.')) {
        hints.push(hint(format!("{table}.csv")));
    }
    Some(Reference::to_path(written, hints))
}

/// An `ext_resource`: the id outranks the path, which may be out of date.
pub(super) fn external_resource(path: &str, id: Option<Guid>) -> Option<Reference> {
    let by_path = reference_to(path).or_else(|| id.map(Reference::to_guid))?;
    Some(Reference { guid: id.or(by_path.guid), ..by_path })
}

/// Undoes the escapes that can occur in a path.
pub(super) fn unescape(text: &str) -> String {
    text.replace("\\'", "'").replace("\\\"", "\"").replace("\\\\", "/")
}
