//! All that differs between the kinds of project. Each folder here owns one engine's formats,
//! layout, roots, conventions and remedies; the rest of the crate asks an [`Engine`] what it can do.

mod damage;
mod edits;
mod engine;
mod fields;
mod godot;
mod native;
mod spans;
mod unity;

pub(crate) use edits::{Counterparts, EditRules};
pub(crate) use engine::{Engine, Fault, ListedEntry};
pub(crate) use native::is_sidecar_file;

use crate::model::record::SidecarText;
use crate::model::{ParseError, Sidecar, SidecarFormat};
use crate::sidecar;

/// The engines whose projects are known by a file of their own, in the order in which they are tried.
const FOREIGN: [&dyn Engine; 2] = [&godot::Godot, &unity::Unity::Project];

/// The engine of every other project.
pub(crate) const NATIVE: &dyn Engine = &native::Native { foreign: &FOREIGN };

/// The engine of a folder that is only a Unity package. One inside a project belongs to that project.
pub(crate) const PACKAGE: &dyn Engine = &unity::Unity::Package;

/// The engine whose project has its root in a folder; `has` says whether a path exists in it.
pub(crate) fn detect(has: &dyn Fn(&str) -> bool) -> Option<&'static dyn Engine> {
    FOREIGN.into_iter().find(|engine| engine.is_project_root(has))
}

/// Parses a sidecar of any format. A native project may hold those of other engines.
pub(crate) fn parse_sidecar(text: &SidecarText) -> Result<Sidecar, ParseError> {
    match text.format {
        SidecarFormat::Yaml | SidecarFormat::Json => sidecar::parse(text.format, &text.bytes),
        SidecarFormat::Unity => unity::read_meta(&damage::sidecar_text(&text.bytes)?),
        SidecarFormat::GodotImport => godot::read_import(&damage::sidecar_text(&text.bytes)?),
        SidecarFormat::GodotUid => godot::read_uid(&damage::sidecar_text(&text.bytes)?),
    }
}

#[cfg(fuzzing)]
pub(crate) fn of(kind: crate::model::ProjectKind) -> &'static dyn Engine {
    FOREIGN.into_iter().find(|engine| engine.kind() == kind).unwrap_or(NATIVE)
}

#[cfg(fuzzing)]
pub(crate) use unity::fuzz_objects as fuzz_unity_objects;

#[cfg(fuzzing)]
pub(crate) use godot::fuzz_nodes as fuzz_godot_nodes;
