//! The settings of a model cook.

use crate::model::{Setting, SettingKind, Settings};

pub(super) fn declared() -> Vec<Setting> {
    use SettingKind::{Bool, Integer, Number};
    vec![
        Setting::new("flipUVs", Bool, false, "Replaces V with 1 - V in every set of texture coordinates."),
        Setting::new("generateTangents", Bool, true, "Adds MikkTSpace tangents to meshes that have none."),
        Setting::new("generateLODs", Bool, false, "Adds simpler versions of each mesh."),
        Setting::new(
            "lodCount",
            Integer(1, 8),
            3,
            "The most simpler versions, each with half the triangles of the last.",
        ),
        Setting::new(
            "scale",
            Number(1e-6, 1e6),
            1.0,
            "Scales the model, after the file's own units have become metres.",
        ),
        Setting::new(
            "maxBonesPerVertex",
            Integer(1, 32),
            4,
            "How many of its strongest bones a vertex of an FBX keeps.",
        ),
        Setting::choice("upAxis", &["Y", "Z"], "Y", "Z stands up a model that comes out lying on its back."),
    ]
}

pub(super) struct Options {
    pub flip_uvs: bool,
    pub tangents: bool,
    /// Zero for none.
    pub lods: usize,
    pub scale: f64,
    pub z_up: bool,
    pub max_bones_per_vertex: usize,
}

impl From<&Settings> for Options {
    fn from(settings: &Settings) -> Self {
        Self {
            flip_uvs: settings.bool("flipUVs"),
            tangents: settings.bool("generateTangents"),
            lods: if settings.bool("generateLODs") { settings.integer("lodCount") as usize } else { 0 },
            scale: settings.number("scale"),
            z_up: settings.text("upAxis") == "Z",
            max_bones_per_vertex: settings.integer("maxBonesPerVertex") as usize,
        }
    }
}
