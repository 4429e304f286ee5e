//! What `project.godot` says of the project as a whole.

use super::settings::{entries, is_godot_3};
use crate::documents::code::MAX_SOURCE;
use crate::model::text;
use crate::tree::Files;

pub(super) const PROJECT_FILE: &str = "project.godot";

pub(super) struct Project {
    text: String,
}

impl Project {
    /// A file that cannot be read has been reported, and says nothing.
    pub fn read(files: &dyn Files) -> Self {
        Self { text: text::decode_lines(&files.read(PROJECT_FILE, MAX_SOURCE).unwrap_or_default()).into_owned() }
    }

    pub fn is_godot_3(&self) -> bool {
        is_godot_3(&self.text)
    }

    /// Whether the editor that last saved the project writes `.uid` files, as it does from 4.4 on.
    pub fn has_uid_files(&self) -> bool {
        let version = |feature: &str| {
            let (major, minor) = feature.split_once('.')?;
            Some((major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?))
        };
        self.values("application", "config/features").into_iter().filter_map(version).any(|version| version >= (4, 4))
    }

    /// The files that settings name by default. Godot does not save a setting that is at its default.
    pub fn default_files(&self) -> Vec<&'static str> {
        let mut paths = Vec::new();
        let is_default = |section, key| self.values(section, key).is_empty();
        if is_default("audio", if self.is_godot_3() { "default_bus_layout" } else { "buses/default_bus_layout" }) {
            paths.push("default_bus_layout.tres");
        }
        // XR may be switched on for one platform alone, or from the command line.
        if is_default("xr", "openxr/default_action_map") {
            paths.push("openxr_action_map.tres");
        }
        paths
    }

    fn values(&self, section: &str, key: &str) -> Vec<&str> {
        let of_key = entries(&self.text).into_iter().filter(|entry| (entry.section, entry.key) == (section, key));
        of_key.map(|entry| entry.value).collect()
    }
}
