//! Tiled's JSON: `.tmj`, `.tsj`, `.tj`, `.world`, and any of them saved as `.json`.

use std::collections::BTreeMap;
use std::io::{self, BufRead};

use serde_json::value::RawValue;

use super::found::{Found, Role};
use crate::model::{Escaping, FilePattern, window};

/// How deep groups of layers may nest.
const DEEPEST: u32 = 64;
const PATH_KEYS: [&str; 4] = ["source", "image", "template", "fileName"];
const CHILD_KEYS: [&str; 11] = [
    "tilesets",
    "tileset",
    "layers",
    "objects",
    "object",
    "objectgroup",
    "tiles",
    "maps",
    "wangsets",
    "colors",
    "properties",
];

/// Values stay raw, so that their place in the file is known and tile data is never decoded.
type Object<'a> = BTreeMap<String, &'a RawValue>;

/// Whether a document has a word that all of Tiled's have. Others are never loaded whole.
pub(super) fn may_be_tiled(reader: &mut dyn BufRead) -> io::Result<bool> {
    let words: [&[u8]; 5] = [b"\"regexp\"", b"\"tilewidth\"", b"\"tilesets\"", b"\"template\"", b"\"fileName\""];
    let mut has_word = false;
    window::slide(reader, |window| has_word = has_word || words.iter().any(|word| window.find(word).next().is_some()))?;
    Ok(has_word)
}

pub(super) fn read(text: &str, found: &mut Found<'_>) -> Result<(), String> {
    let root: Object<'_> = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let has = |key: &str| root.contains_key(key);
    let is_tiled = match string(&root, "type").as_deref() {
        Some("map") => has("tilesets") || has("layers"),
        Some("tileset") => true,
        Some("template") => has("object"),
        Some("world") => has("maps") || has("patterns"),
        // Early versions wrote no `type`.
        _ => {
            has("tilewidth")
                || (has("tilesets") && has("layers"))
                || ((has("maps") || has("patterns")) && root.len() <= 3)
        }
    };
    if !is_tiled {
        return Ok(());
    }
    let expressions = children(&root, "patterns").filter_map(|pattern| string(&pattern, "regexp"));
    found.scan.patterns.extend(expressions.map(FilePattern::Names));
    read_object(&root, found, 0)
}

fn read_object(object: &Object<'_>, found: &mut Found<'_>, depth: u32) -> Result<(), String> {
    if depth > DEEPEST {
        return Err(format!("its layers nest more than {DEEPEST} deep"));
    }
    PATH_KEYS.iter().for_each(|key| add(object, key, found, Role::Part));
    let kind = string(object, "type");
    if kind.as_deref() == Some("file") {
        add(object, "value", found, Role::Property);
    }
    // Before Tiled 1.2, `properties` was one object, with the types in another.
    if let (Some(types), Some(values)) = (child(object, "propertytypes"), child(object, "properties")) {
        for name in types.keys().filter(|name| string(&types, name).as_deref() == Some("file")) {
            add(&values, name, found, Role::Property);
        }
    }
    let list_items = (kind.as_deref() == Some("list")).then_some("value");
    for key in CHILD_KEYS.into_iter().chain(list_items) {
        for inner in children(object, key) {
            read_object(&inner, found, depth + 1)?;
        }
    }
    Ok(())
}

/// The objects under `key`, which holds one or a list of them.
fn children<'a>(object: &Object<'a>, key: &str) -> impl Iterator<Item = Object<'a>> + use<'a> {
    let raw = match (key, object.get(key), child(object, key)) {
        (_, Some(list), None) => serde_json::from_str(list.get()).unwrap_or_default(),
        // Before Tiled 1.2, these were keyed by tile id, and by names of the user's choice.
        ("tiles", _, Some(by_id)) => by_id.into_values().collect(),
        ("properties", ..) | (_, None, _) => Vec::new(),
        (_, Some(&single), Some(_)) => vec![single],
    };
    raw.into_iter().filter_map(|value: &RawValue| serde_json::from_str(value.get()).ok())
}

fn child<'a>(object: &Object<'a>, key: &str) -> Option<Object<'a>> {
    serde_json::from_str(object.get(key)?.get()).ok()
}

fn string(object: &Object<'_>, key: &str) -> Option<String> {
    serde_json::from_str(object.get(key)?.get()).ok()
}

fn add(object: &Object<'_>, key: &str, found: &mut Found<'_>, role: Role) {
    let raw = object.get(key).and_then(|value| value.get().strip_prefix('"')?.strip_suffix('"'));
    if let (Some(path), Some(raw)) = (string(object, key), raw) {
        found.add(&path, raw, Escaping::Json, role);
    }
}
