//! How Godot writes a reference: `res://…`, `uid://…`, or a path beside the file.

use std::ops::Range;

use crate::model::{Guid, PathHint, Reference};

/// What marks a path in a template, which a tool fills in.
const PLACEHOLDERS: [&str; 3] = ["$(", "${", "{{"];

/// The alias that a source has for a file that the editor makes from it.
///
/// `res://.godot/imported/a.png-<hash>.s3tc.ctex` has the alias of `a.png-<hash>`, as the rest depends on the machine.
pub(super) fn generated_alias(path: &str) -> Option<Guid> {
    let name = ["res://.godot/imported/", "res://.import/"].iter().find_map(|folder| path.strip_prefix(folder))?;
    let (source, rest) = name.rsplit_once('-')?;
    Some(Guid::named("imported", &format!("{source}-{}", rest.split('.').next()?)))
}

/// `text.csv` for `text.fr.translation`, which the editor makes from it.
pub(super) fn translation_table(path: &str) -> Option<String> {
    let (table, locale) = path.strip_suffix(".translation")?.rsplit_once('.')?;
    (!locale.contains('/')).then(|| format!("{table}.csv"))
}

/// The reference to the table that a translation is made from, which is needed even if the translation is there.
pub(super) fn translation_source(reference: &Reference) -> Option<Reference> {
    let [PathHint::Root(translation) | PathHint::Beside(translation), table] = &reference.paths[..] else {
        return None;
    };
    let source = Reference { line: reference.line, ..Reference::to_path(&reference.written, vec![table.clone()]) };
    translation.ends_with(".translation").then(|| source.optional())
}

/// A required reference to `res://…`, to `uid://…`, or to a path beside the file.
///
/// `None` for what cannot be a file of the project: a folder, `user://…`. One into the editor's cache
/// leads to its source, and is optional, as is one with a placeholder.
pub(super) fn reference_to(written: &str) -> Option<Reference> {
    if written.starts_with("uid://") {
        let guid = Guid::from_uid(written)?;
        return Some(Reference { written: written.to_owned(), ..Reference::to_guid(guid) });
    }
    if let Some(alias) = generated_alias(written) {
        return Some(Reference { written: written.to_owned(), ..Reference::to_guid(alias) }.optional());
    }
    // `a.tscn::3` is a resource inside the file, and `a.png:fr` the file for one locale.
    let (path, hint): (_, fn(String) -> PathHint) = match written.strip_prefix("res://") {
        Some(path) => (path.split(':').next()?.trim_start_matches('/'), PathHint::Root),
        None if written.contains(':') => return None,
        None => (written, PathHint::Beside),
    };
    let (_, extension) = path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/'))?;
    if path.starts_with(".godot/") || path.starts_with(".import/") || extension.is_empty() {
        return None;
    }
    let mut hints = vec![hint(path.to_owned())];
    // Most teams commit only the table.
    hints.extend(translation_table(path).map(hint));
    let required = !PLACEHOLDERS.iter().any(|start| path.contains(start));
    Some(Reference { required, ..Reference::to_path(written, hints) })
}

/// An `ext_resource`: the id outranks the path, which may be out of date.
pub(super) fn external_resource(path: &str, id: Option<Guid>) -> Option<Reference> {
    let by_path = reference_to(path).or_else(|| id.map(Reference::to_guid))?;
    Some(Reference { guid: id.or(by_path.guid), ..by_path })
}

/// What follows each `res://` in `text`, up to the end of its string.
pub(super) fn rooted_places(text: &[u8]) -> Vec<Range<usize>> {
    const SCHEME: &[u8] = b"res://";
    let mut places = Vec::new();
    for at in memchr::memmem::find_iter(text, SCHEME) {
        let start = at + SCHEME.len();
        // A name may have an apostrophe, unless that is the quote around it.
        let quote = if text[..at].ends_with(b"'") { b'\'' } else { b'"' };
        let is_end = |byte: &u8| *byte == quote || b"\\\r\n".contains(byte);
        let mut end = text[start..].iter().position(is_end).map_or(text.len(), |length| start + length);
        // In `"res://level" + name` the last name is not whole, but in `"res://level" + "/a.png"` it is.
        let mut marks = text[end..].iter().filter(|byte| !byte.is_ascii_whitespace() && !b"\\\"'".contains(byte));
        if marks.next() == Some(&b'+') && marks.next() != Some(&b'/') {
            end = start + memchr::memrchr(b'/', &text[start..end]).unwrap_or(0);
        }
        places.push(start..end);
    }
    places
}

/// Undoes the escapes that can occur in a path.
pub(super) fn unescape(text: &str) -> String {
    text.replace("\\'", "'").replace("\\\"", "\"").replace("\\\\", "/")
}
