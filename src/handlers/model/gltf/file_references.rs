//! The references to the files that a glTF's URIs name, each with its place in the source.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::uri;
use crate::handlers::model::errors::damaged;
use crate::handlers::model::roles::{self, Usages};
use crate::import::ImportError;
use crate::model::{Escaping, Reference, Scan};

/// How places in the JSON relate to places in the file.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// The JSON starts at this offset, so a move can rewrite its paths.
    Text(usize),
    /// Only the lines are the same.
    Transcoded,
    Binary,
}

#[derive(Clone, Copy)]
pub(super) enum FileKind {
    Buffer,
    Image(Usages),
    /// Named by an extension or by another version of glTF, so it may not be a file at all.
    Other,
}

/// The URI with its quotes, if it names a file.
pub(super) fn file(uri: &RawValue) -> Option<&str> {
    Some(uri.get()).filter(|raw| raw.strip_prefix('"').is_some_and(|text| !uri::is_data(text)))
}

/// The members of an object, by name; none for anything else.
pub(super) fn members(object: &RawValue) -> BTreeMap<String, &RawValue> {
    serde_json::from_str(object.get()).unwrap_or_default()
}

/// The files that the objects in a list name. glTF 1.0 has maps in place of lists.
pub(super) fn files_in(list: &RawValue) -> impl Iterator<Item = &str> {
    let items: Vec<&RawValue> =
        serde_json::from_str(list.get()).unwrap_or_else(|_| members(list).into_values().collect());
    items.into_iter().filter_map(|item| file(members(item).get("uri")?))
}

/// Adds references for `files`, which are quoted slices of `json`.
pub(super) fn add(
    mut files: Vec<(&str, FileKind)>,
    json: &str,
    origin: Origin,
    scan: &mut Scan,
) -> Result<(), ImportError> {
    // In file order, so that the lines are counted in one pass.
    files.sort_unstable_by_key(|(raw, ..)| raw.as_ptr());

    let (mut line, mut counted) = (1u32, 0);
    let mut references = Vec::new();
    for (raw, kind) in files {
        let start = raw.as_ptr().addr() - json.as_ptr().addr();
        line = line.saturating_add(memchr::memchr_iter(b'\n', &json.as_bytes()[counted..start]).count() as u32);
        counted = start;

        let written: String =
            serde_json::from_str(raw).map_err(|error| damaged(format!("the URI {raw} is not valid: {error}")))?;
        if written.is_empty() {
            continue;
        }
        let hints = uri::hints(&written);
        let reference = Reference::to_path(written, hints);
        let (reference, usages) = match kind {
            FileKind::Buffer => (reference.input(), Usages::default()),
            FileKind::Image(usages) => (reference, usages),
            FileKind::Other => (reference.optional(), Usages::default()),
        };
        let reference = match origin {
            Origin::Text(offset) => {
                reference.on_line(line).spanning(offset + start + 1..offset + start + raw.len() - 1, Escaping::Uri)
            }
            Origin::Transcoded => reference.on_line(line),
            Origin::Binary => reference,
        };
        references.push((reference, usages));
    }
    roles::add_references(references, scan);
    Ok(())
}
