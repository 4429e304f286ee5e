//! The sprites of a texture, which its `.meta` lists. Pure.

use std::collections::HashMap;

use super::meta::{setting, unescape, unquote};

/// The `fileID` of a texture's only sprite, and of the first in a sheet of an older version.
const FIRST_SPRITE: i64 = 21_300_000;

pub(super) struct Sprites {
    /// Those of a sheet, in order. Empty for a texture that is one sprite, or none.
    pub names: Vec<String>,
    /// For each sprite, the ids that it goes by, the newest last. `None` if the file does not give every sprite's.
    ids: Option<Vec<Vec<i64>>>,
}

impl Sprites {
    /// `None` unless `meta` is a texture's, and says how it is cut.
    pub fn read(meta: &str) -> Option<Self> {
        // Other importers, such as the one for layered Photoshop files, make more objects than they list.
        if !meta.contains("\nTextureImporter:") {
            return None;
        }
        match setting(meta, "spriteMode")? {
            "0" => Some(Self { names: Vec::new(), ids: Some(Vec::new()) }),
            "1" | "3" => Some(Self { names: Vec::new(), ids: Some(vec![vec![FIRST_SPRITE]]) }),
            "2" => Some(read_sheet(meta)),
            _ => None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.ids.as_ref().is_some_and(Vec::is_empty)
    }

    /// Whether the texture's file has this object; `None` if that cannot be known.
    pub fn has(&self, id: i64) -> Option<bool> {
        // The texture itself, a cubemap or an array has its class id times 100,000.
        if id != FIRST_SPRITE && id % 100_000 == 0 {
            return None;
        }
        Some(self.ids.as_ref()?.iter().any(|ids| ids.contains(&id)))
    }

    /// The id in `other` of this texture's object `id`: the texture itself, its only sprite, or the sprite of that name.
    pub fn counterpart(&self, id: i64, other: &Self) -> Option<i64> {
        if id != FIRST_SPRITE && id % 100_000 == 0 {
            return Some(id);
        }
        let index = self.ids.as_ref()?.iter().position(|ids| ids.contains(&id))?;
        let other_index = match self.names.get(index) {
            Some(name) => other.names.iter().position(|other| other == name)?,
            None if other.names.is_empty() => 0,
            None => return None,
        };
        other.ids.as_ref()?.get(other_index)?.last().copied()
    }
}

fn read_sheet(meta: &str) -> Sprites {
    let mut sprites: Vec<(&str, Option<i64>)> = Vec::new();
    // The tables of ids keep the names of deleted sprites too.
    let mut ids_by_name: HashMap<&str, Vec<i64>> = HashMap::new();
    let (mut section, mut first) = ("", None);
    for line in meta.lines() {
        let item = line.trim_start();
        let (indent, is_item) = (line.len() - item.len(), item.starts_with("- "));
        let Some((key, value)) = item.trim_start_matches("- ").split_once(':') else { continue };
        let value = unquote(value);
        if !is_item && (indent <= 2 || indent == 4 && matches!(section, "spriteSheet" | "sprites")) {
            section = if indent == 4 && !matches!(key, "sprites" | "nameFileIdTable") { "spriteSheet" } else { key };
            continue;
        }
        match (section, key) {
            // The bones of a sprite have names too, further in.
            ("sprites", "name") if line.len() - item.trim_start_matches("- ").len() == 6 => sprites.push((value, None)),
            ("sprites", "internalID") => {
                if let Some((_, id)) = sprites.last_mut() {
                    *id = value.parse().ok().filter(|&id| id != 0);
                }
            }
            ("internalIDToNameTable", "213") => first = value.parse::<i64>().ok(),
            ("internalIDToNameTable", "second") => ids_by_name.entry(value).or_default().extend(first.take()),
            ("fileIDToRecycleName", id) => ids_by_name.entry(value).or_default().extend(id.parse::<i64>()),
            ("nameFileIdTable", name) => ids_by_name.entry(unquote(name)).or_default().extend(value.parse::<i64>()),
            _ => {}
        }
    }
    let ids_of = |&(name, id): &(&str, Option<i64>)| {
        let ids: Vec<_> = ids_by_name.get(name).into_iter().flatten().copied().chain(id).collect();
        (!ids.is_empty()).then_some(ids)
    };
    let ids: Option<Vec<_>> = sprites.iter().map(ids_of).collect();
    Sprites { names: sprites.iter().map(|(name, _)| unescape(name)).collect(), ids }
}
