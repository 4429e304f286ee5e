//! The filters of the export presets: what ships though nothing refers to it, and what never ships.

use std::collections::BTreeMap;
use std::ops::Range;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::settings::entries;
use crate::documents::code::MAX_SOURCE;
use crate::model::{AssetPath, text};
use crate::tree::Files;

pub(super) const PRESETS_FILE: &str = "export_presets.cfg";

pub(super) struct Presets(Vec<Preset>);

struct Preset {
    include: GlobSet,
    /// It outranks `include`.
    exclude: GlobSet,
}

impl Presets {
    pub fn read(files: &dyn Files) -> Self {
        let bytes = files.read(PRESETS_FILE, MAX_SOURCE).unwrap_or_default();
        let text = text::decode_lines(&bytes);
        let mut filters: BTreeMap<_, (&str, &str)> = BTreeMap::new();
        for entry in entries(&text) {
            match entry.key {
                "include_filter" => filters.entry(entry.section).or_default().0 = entry.value,
                "exclude_filter" => filters.entry(entry.section).or_default().1 = entry.value,
                _ => {}
            }
        }
        let preset = |(include, exclude)| Preset { include: filter(include), exclude: filter(exclude) };
        Self(filters.into_values().map(preset).collect())
    }

    /// Whether some preset's filter adds the file to the game.
    pub fn include(&self, path: &AssetPath) -> bool {
        self.0.iter().any(|preset| preset.include.is_match(path.as_str()) && !preset.exclude.is_match(path.as_str()))
    }

    /// Whether there are presets, and every one's filter keeps the file out.
    pub fn exclude(&self, path: &AssetPath) -> bool {
        !self.0.is_empty() && self.0.iter().all(|preset| preset.exclude.is_match(path.as_str()))
    }
}

/// Where the presets' file writes each pattern of its filters.
pub(super) fn pattern_places(file: &[u8]) -> Vec<Range<usize>> {
    let Ok(text) = str::from_utf8(file) else { return Vec::new() };
    let filters = entries(text).into_iter().filter(|entry| matches!(entry.key, "include_filter" | "exclude_filter"));
    let patterns = filters.flat_map(|entry| entry.value.split(',')).map(str::trim);
    let place = |pattern: &str| {
        let start = pattern.as_ptr().addr() - text.as_ptr().addr();
        start..start + pattern.len()
    };
    patterns.map(place).collect()
}

/// Godot's patterns ignore case, have only `*` and `?`, and let both match a slash.
fn filter(patterns: &str) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.split(',').map(str::trim).filter(|pattern| !pattern.is_empty()) {
        let mut glob = String::new();
        for character in pattern.trim_start_matches("res://").chars() {
            match character {
                '*' if glob.ends_with('*') => {}
                '*' | '?' => glob.push(character),
                _ => glob += &globset::escape(&character.to_string()),
            }
        }
        if let Ok(glob) = GlobBuilder::new(&glob).case_insensitive(true).backslash_escape(false).build() {
            set.add(glob);
        }
    }
    set.build().unwrap_or_else(|_| GlobSet::empty())
}
