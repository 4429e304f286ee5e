//! What a sidecar says, whichever engine wrote it.

use std::collections::BTreeMap;

use super::{Guid, Reference, Settings};

/// The syntax of a sidecar. The numbers are stored in the catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SidecarFormat {
    /// Our own `.gmeta`.
    Yaml = 1,
    /// ZEngine's `.meta`.
    Json = 2,
    /// Unity's `.meta`.
    Unity = 3,
    /// Godot's `.import`.
    GodotImport = 4,
    /// Godot's `.uid`.
    GodotUid = 5,
}

impl SidecarFormat {
    /// The most that is read of one. Unity's sidecars for large sprite atlases and rigs run to megabytes.
    pub const MAX_SIZE: u64 = 64 << 20;

    pub const ALL: [Self; 5] = [Self::Yaml, Self::Json, Self::Unity, Self::GodotImport, Self::GodotUid];

    /// What follows the asset's file name in the sidecar's.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Yaml => ".gmeta",
            Self::Json | Self::Unity => ".meta",
            Self::GodotImport => ".import",
            Self::GodotUid => ".uid",
        }
    }

    /// The path of the sidecar of `asset`.
    pub fn path_for(self, asset: &super::AssetPath) -> super::AssetPath {
        super::AssetPath::trusted(format!("{asset}{}", self.suffix()))
    }
}

/// The meaning of a sidecar.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sidecar {
    /// `None` only for a Godot `.import` without a `uid`.
    pub guid: Option<Guid>,
    /// The id as written, for Godot, whose spellings are not unique.
    pub spelling: Option<String>,
    /// The handler that it asks for.
    pub handler: Option<String>,
    /// The version of `settings`; 1 if absent.
    pub handler_version: Option<u32>,
    /// As written: neither checked nor migrated.
    pub settings: Settings,
    pub variants: BTreeMap<String, Settings>,
    pub labels: Vec<String>,
    /// `dependencies`, or the references that an engine keeps in its sidecars.
    pub references: Vec<Reference>,
}

/// Why a sidecar or the registry cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ParseError {
    pub line: Option<u32>,
    /// In lower case and without a full stop, such as "unresolved merge conflict".
    pub cause: String,
    /// The GUID, where the damage leaves exactly one readable.
    pub guid: Option<Guid>,
    pub is_merge_conflict: bool,
}

impl ParseError {
    pub fn new(line: Option<u32>, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into(), guid: None, is_merge_conflict: false }
    }

    pub fn merge_conflict(line: u32) -> Self {
        Self { is_merge_conflict: true, ..Self::new(Some(line), "unresolved merge conflict") }
    }
}
