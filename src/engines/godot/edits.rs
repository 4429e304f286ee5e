//! What edits must know of Godot.
//!
//! Paths into `.godot/imported` are never rewritten. The game runs on from the old files there, and the
//! editor imports a moved file again.

use std::ops::Range;
use std::path::Path;

use super::Godot;
use super::exports::{PRESETS_FILE, pattern_places};
use super::handler::SCRIPTS;
use super::paths::{generated_alias, rooted_places, translation_table};
use super::project::PROJECT_FILE;
use super::settings::{all_references, entries};
use crate::engines::edits::EditRules;
use crate::model::{AssetPath, Reference};
use crate::tree::os;

/// The text formats besides scripts in which Godot or a game keeps paths.
const DOCUMENTS: [&str; 7] = ["tscn", "tres", "escn", "godot", "cfg", "gdextension", "json"];

impl EditRules for Godot {
    fn is_open(&self, root: &Path) -> bool {
        // Godot keeps no lock file, but it makes the project its working directory.
        os::programs_in(root).iter().any(|name| name.to_lowercase().starts_with("godot"))
    }

    fn is_reserved(&self, path: &AssetPath) -> bool {
        // In any other folder, it would hide that folder.
        path.file_name() == PROJECT_FILE
    }

    fn references_in_settings(&self, file: &[u8]) -> Vec<Reference> {
        all_references(file)
    }

    fn may_name_folders(&self, file: &AssetPath) -> bool {
        let extension = file.extension();
        SCRIPTS.contains(&extension.as_str()) || DOCUMENTS.contains(&extension.as_str())
    }

    fn rooted_paths(&self, file: &AssetPath, text: &[u8]) -> Vec<Range<usize>> {
        let mut places = rooted_places(text);
        if *file == PRESETS_FILE {
            places.extend(pattern_places(text));
        }
        places
    }

    fn import_settings(&self, import: &str) -> String {
        let importer =
            entries(import).into_iter().find(|entry| entry.key == "importer").map_or("", |entry| entry.value);
        let parameters = import.split_once("[params]").map_or("", |(_, rest)| rest.trim());
        Vec::from_iter([importer].into_iter().chain(parameters.lines())).join("\n")
    }

    fn is_broken_by_move(&self, reference: &Reference, _from: &AssetPath, _to: &AssetPath) -> bool {
        // The name of an imported file holds a hash of its source's path.
        generated_alias(&reference.written).is_some()
    }

    fn source_of(&self, path: &str) -> Option<String> {
        translation_table(path)
    }
}
