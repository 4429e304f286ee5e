//! The format of `AssetRegistry.ron`: a committed list of each asset's GUID, path and content.
//!
//! Pure: when the file is written, and what follows from it, is decided in `sync` and `snapshot`.

use std::collections::HashMap;
use std::fmt::Write;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::model::text::{conflict_line, decode};
use crate::model::{AssetPath, Fingerprint, Guid, Hash, ParseError};

/// The registry's name, in the project root.
pub(crate) const FILE: &str = "AssetRegistry.ron";
/// The newest format that this release reads, and the one it writes.
pub(crate) const VERSION: u32 = 1;
/// The longest registry that is read: some six million assets.
pub(crate) const MAX_BYTES: u64 = 1 << 30;
const TAIL: &str = "    ],\n)\n";

/// One asset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub guid: Guid,
    pub path: AssetPath,
    pub content: Fingerprint,
}

/// Fields that are not named here, such as timestamps, are accepted and ignored.
#[derive(Deserialize)]
#[serde(rename = "AssetRegistry")]
struct Document {
    assets: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(rename = "Asset")]
struct Row {
    guid: Guid,
    path: AssetPath,
    size: u64,
    blake3: Hash,
}

impl From<Row> for Entry {
    fn from(row: Row) -> Self {
        Self { guid: row.guid, path: row.path, content: Fingerprint { size: row.size, hash: row.blake3 } }
    }
}

/// The entries of a registry, in the file's order. A merge may have left a path or a GUID twice.
pub(crate) fn parse(bytes: &[u8]) -> Result<Vec<Entry>, ParseError> {
    let text = decode(bytes);
    if let Some(entries) = parse_as_rendered(&text) {
        return Ok(entries);
    }
    if let Some(line) = conflict_line(&text) {
        return Err(ParseError::merge_conflict(line));
    }
    if let Some(version) = newer_version(bytes) {
        return Err(ParseError::new(
            None,
            format!("a newer assetdb wrote it (format {version}; this one reads {VERSION})"),
        ));
    }
    let document: Document = ron::from_str(&text).map_err(|error| {
        ParseError::new(error.span.start.line.try_into().ok(), format!("invalid RON: {}", error.code))
    })?;
    Ok(document.assets.into_iter().filter(|row| !row.guid.is_nil()).map(Entry::from).collect())
}

/// A watcher reads the registry after every save, and it is nearly always just as [`render`] left
/// it, which needs no general parser.
fn parse_as_rendered(text: &str) -> Option<Vec<Entry>> {
    let entry = |line: &str| {
        let (guid, rest) = line.strip_prefix("        (guid: \"")?.split_once('"')?;
        let (path, rest) = rest.strip_prefix(", path: \"")?.split_once('"')?;
        let (size, rest) = rest.strip_prefix(", size: ")?.split_once(',')?;
        let hash = Hash::from_hex(rest.strip_prefix(" blake3: \"")?.strip_suffix("\"),")?)?;
        let guid = Guid::from_hex(guid.as_bytes()).filter(|guid| !guid.is_nil() && !path.contains('\\'))?;
        Some(Entry { guid, path: AssetPath::new(path).ok()?, content: Fingerprint { size: size.parse().ok()?, hash } })
    };
    text.strip_prefix(&head())?.strip_suffix(TAIL)?.lines().map(entry).collect()
}

fn head() -> String {
    format!(
        "// Written by `assetdb lock`. After a merge conflict, run it again.\n(\n    version: {VERSION},\n    assets: [\n"
    )
}

/// The entries that can still be read, line by line, from a registry that a merge has damaged.
pub(crate) fn salvage(bytes: &[u8]) -> Vec<Entry> {
    let row = |line: &str| ron::from_str::<Row>(line.trim().trim_end_matches(',')).ok();
    decode(bytes).lines().filter_map(row).map(Entry::from).collect()
}

/// Merges two registries asset by asset; `None` unless both can be read. Where both sides changed one
/// thing, ours stands: only the merged tree can say what is right, and the next sync lists that.
pub(crate) fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    let by_guid =
        |entries: Vec<Entry>| HashMap::<_, _>::from_iter(entries.into_iter().map(|entry| (entry.guid, entry)));
    let mut merged = by_guid(parse(ours).ok()?);
    let theirs = by_guid(parse(theirs).ok()?);
    let base = by_guid(parse(base).unwrap_or_default());
    merged.retain(|guid, own| theirs.contains_key(guid) || base.get(guid) != Some(&*own));
    for (guid, other) in theirs {
        match (merged.get_mut(&guid), base.get(&guid)) {
            (None, before) if before != Some(&other) => _ = merged.insert(guid, other),
            (Some(own), Some(before)) => {
                if own.path == before.path {
                    own.path = other.path;
                }
                if own.content == before.content {
                    own.content = other.content;
                }
            }
            _ => {}
        }
    }
    Some(render(merged.into_values().collect()))
}

/// Whether two paths are one but for Unicode form, which macOS may change in a checkout.
pub(crate) fn is_same_path(a: &AssetPath, b: &AssetPath) -> bool {
    a == b || a.as_str().nfc().eq(b.as_str().nfc())
}

/// The format of a registry that a later release wrote. Nothing else about such a file is known,
/// so this does not parse it.
pub(crate) fn newer_version(bytes: &[u8]) -> Option<u32> {
    let text = decode(bytes);
    let rest = text.lines().find_map(|line| line.trim_start_matches(['(', ' ', '\t']).strip_prefix("version:"))?;
    let digits = rest.trim_start().split(|letter: char| !letter.is_ascii_digit()).next()?;
    digits.parse().ok().filter(|&version| version > VERSION)
}

/// A registry, sorted by path in Unicode form NFC. Each asset is one line, so that git merges it well.
pub(crate) fn render(mut entries: Vec<Entry>) -> Vec<u8> {
    entries.sort_by_cached_key(|entry| {
        let path = entry.path.as_str();
        (if path.is_ascii() { path.to_owned() } else { path.nfc().collect() }, entry.guid)
    });
    let mut text = head();
    for Entry { guid, path, content: Fingerprint { size, hash } } in &entries {
        let path = escaped(path.as_str());
        // Writing to a string cannot fail.
        let _ = writeln!(text, "        (guid: \"{guid}\", path: \"{path}\", size: {size}, blake3: \"{hash}\"),");
    }
    text.push_str(TAIL);
    text.into_bytes()
}

/// Escapes by hand what `Debug` would escape differently from one Unicode version to the next.
fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if matches!(letter, '"' | '\\') || letter.is_ascii_control() {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped
}
