//! The paths that start with a moved folder: the folder itself, a template for its files, or a filter.
//!
//! They name no one file, so they are no edges and the catalog does not have them. The files are read instead.

use std::ops::Range;

use super::relocation::Relocation;
use crate::import::MAX_WHOLE_FILE;
use crate::model::listing::ancestors;
use crate::model::text::decode_fragment;
use crate::model::{AssetPath, Escaping, PathHint, Reference, text};
use crate::snapshot::source::Source;

/// As [`in_source`], for the file as it is on disk.
pub(super) fn in_file(relocation: &Relocation, file: &AssetPath) -> Vec<Reference> {
    if !may_hold_any(relocation, file) {
        return Vec::new();
    }
    let bytes = relocation.planner.files.read(file.as_str(), MAX_WHOLE_FILE).unwrap_or_default();
    in_source(relocation, file, &Source::with_references(file, bytes, Vec::new()))
}

/// A reference for each path outside a comment that starts with a folder of `relocation`. It spans only that start.
pub(super) fn in_source(relocation: &Relocation, file: &AssetPath, source: &Source) -> Vec<Reference> {
    if text::is_binary(source.text()) {
        return Vec::new();
    }
    let places = in_text(relocation, file, source.text());
    if places.is_empty() {
        return Vec::new();
    }
    let visible = source.without_comments();
    let mut references = Vec::new();
    let (mut line, mut counted) = (1, 0);
    for place in places {
        line += memchr::memchr_iter(b'\n', &source.text()[counted..place.start]).count() as u32;
        counted = place.start;
        let folder = &source.text()[place.clone()];
        if visible.get(place.clone()) == Some(folder) {
            let folder = decode_fragment(folder).into_owned();
            let reference = Reference::to_path(folder.clone(), vec![PathHint::Root(folder)]);
            references.push(reference.optional().on_line(line).spanning(place, Escaping::Plain));
        }
    }
    references
}

/// Where `text`, which is all or part of `file`, starts a path with a folder of `relocation`. In order.
pub(super) fn in_text(relocation: &Relocation, file: &AssetPath, text: &[u8]) -> Vec<Range<usize>> {
    let Some(rules) = relocation.planner.rules else { return Vec::new() };
    if !may_hold_any(relocation, file) {
        return Vec::new();
    }
    let mut places = Vec::new();
    for place in rules.rooted_paths(file, text) {
        let Ok(path) = str::from_utf8(&text[place.clone()]) else { continue };
        let folders = ancestors(path).filter(|start| relocation.folders.contains(*start));
        places.extend(folders.map(|folder| place.start..place.start + folder.len()));
    }
    places.sort_by_key(|place| place.start);
    places
}

fn may_hold_any(relocation: &Relocation, file: &AssetPath) -> bool {
    !relocation.folders.is_empty() && relocation.planner.rules.is_some_and(|rules| rules.may_name_folders(file))
}
