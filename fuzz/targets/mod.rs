//! The fuzz targets. They are compiled into the library under `cfg(fuzzing)`, to reach its parsers.

mod sources;
mod stored;
mod text;

use crate::model::{ProjectKind, SidecarFormat};

/// Feeds bytes to one parser, and panics if the result breaks a promise.
pub type Target = Box<dyn Fn(&[u8]) + Send + Sync>;

/// The target called `JOB.EXTENSION`.
pub fn target(name: &str) -> Option<Target> {
    Some(match name.split_once('.')? {
        ("scan", extension) => sources::scan(ProjectKind::Native, extension)?,
        ("outline", extension) => sources::outline(extension),
        ("unity", "meta") => text::engine_sidecar(SidecarFormat::Unity),
        ("unity", extension) => sources::scan(ProjectKind::Unity, extension)?,
        ("objects", _) => Box::new(crate::engines::fuzz_unity_objects),
        ("nodes", _) => Box::new(crate::engines::fuzz_godot_nodes),
        ("godot", "import") => text::engine_sidecar(SidecarFormat::GodotImport),
        ("godot", "uid") => text::engine_sidecar(SidecarFormat::GodotUid),
        ("godot", extension) => sources::scan(ProjectKind::Godot, extension)?,
        ("cook", extension) => sources::cook(extension)?,
        ("sidecar", "gmeta") => text::sidecar(SidecarFormat::Yaml),
        ("sidecar", "meta") => text::sidecar(SidecarFormat::Json),
        ("config", _) => Box::new(text::config),
        ("command", _) => Box::new(text::command_lists),
        ("aws", _) => Box::new(text::aws_profile),
        ("registry", _) => Box::new(text::registry),
        ("search", _) => Box::new(text::query),
        ("artifact", _) => Box::new(stored::artifact),
        ("pack", _) => Box::new(stored::pack_index),
        ("payload", _) => Box::new(stored::payload),
        _ => return None,
    })
}
