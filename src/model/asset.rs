//! Assets and the edges between them, as queries return them.

use super::{AssetPath, Guid, Hash, named_enum};

named_enum! {
    /// The engine whose conventions a project follows.
    pub enum ProjectKind {
        /// Sidecars are ours to write, and assets are cooked.
        Native = "native",
        /// A Unity project. It is changed only if it is opened for writing.
        Unity = "unity",
        /// A Godot project. It is changed only if it is opened for writing.
        Godot = "godot",
    }
}

named_enum! {
    /// What an asset is, broadly.
    pub enum AssetType {
        /// An image, cube map or texture array.
        Texture = "texture",
        /// Meshes, with their hierarchy and animations.
        Model = "model",
        /// A description of a surface.
        Material = "material",
        /// Sound or music.
        Audio = "audio",
        /// Shader source, or an include file.
        Shader = "shader",
        /// A typeface.
        Font = "font",
        /// A tile map, tile set, template or world.
        Map = "map",
        /// A level.
        Scene = "scene",
        /// A reusable group of entities.
        Prefab = "prefab",
        /// Program source.
        Script = "script",
        /// Structured or binary data.
        Data = "data",
        /// A folder. Only Unity gives folders a GUID.
        Folder = "folder",
        /// Anything else.
        Other = "other",
    }
}

named_enum! {
    /// How an asset's default artifact stands against its source.
    pub enum Status {
        /// Never cooked.
        New = "new",
        /// Cooked, but an input has changed since.
        Stale = "stale",
        /// Cooked from the current inputs, or in no need of cooking.
        UpToDate = "up-to-date",
        /// The current inputs cannot be cooked.
        Failed = "failed",
    }
}

named_enum! {
    /// Why one asset needs another.
    pub enum EdgeKind {
        /// Its content goes into the cook, as a glTF's `.bin` or a shader's include does.
        Input = "input",
        /// It is loaded at run time. References may form cycles.
        Reference = "reference",
    }
}

/// One catalogued file.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Asset {
    /// Its identity.
    pub guid: Guid,
    /// The GUID as the project's engine spells it.
    pub guid_text: String,
    /// Whether the GUID is on disk, and so is safe to store in another file. It is not while the
    /// asset has no sidecar, has a damaged one, or has one whose GUID another file claims.
    pub guid_is_stable: bool,
    /// Where it is.
    pub path: AssetPath,
    /// What it is.
    pub asset_type: AssetType,
    /// The name of the handler that scans and cooks it.
    pub handler: String,
    /// The length of the source in bytes.
    pub size: u64,
    /// The hash of the source.
    pub hash: Hash,
    /// Labels from its sidecar, then from matching rules.
    pub labels: Vec<String>,
    /// Whether its artifact is current.
    pub status: Status,
}

/// A named part of an asset, such as one mesh of a model.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SubAsset {
    /// See [`Guid::sub_asset`].
    pub guid: Guid,
    /// The name the source gives it; may be empty.
    pub name: String,
    /// What it is: `mesh`, `material`, `animation`, `texture`, or a custom handler's own word.
    pub kind: String,
}

impl SubAsset {
    /// A part with this GUID, for a game's own source to list.
    pub fn new(guid: Guid, kind: impl Into<String>, name: impl Into<String>) -> Self {
        Self { guid, name: name.into(), kind: kind.into() }
    }
}

/// One asset's need for another, and where it is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct Edge {
    /// The asset that needs.
    pub from: AssetPath,
    /// The asset that is needed.
    pub to: AssetPath,
    /// Why it is needed.
    pub kind: EdgeKind,
    /// The file that holds the reference: `from`, or its sidecar.
    pub file: AssetPath,
    /// The line in `file`, from 1; `None` in a binary file.
    pub line: Option<u32>,
    /// Unity's `fileID`: which object inside `to` is meant.
    pub file_id: Option<i64>,
}

/// Any way of naming an asset. Methods take `impl Into<AssetRef>`, so pass a [`Guid`], an
/// [`AssetPath`], an [`Asset`] or text.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum AssetRef<'a> {
    /// The GUID of an asset, or of one of its sub-assets.
    Guid(Guid),
    /// A GUID in any spelling, or a path from the project root with either slash.
    Text(&'a str),
}

impl From<Guid> for AssetRef<'_> {
    fn from(guid: Guid) -> Self {
        Self::Guid(guid)
    }
}

impl From<&Asset> for AssetRef<'_> {
    fn from(asset: &Asset) -> Self {
        Self::Guid(asset.guid)
    }
}

impl<'a> From<&'a str> for AssetRef<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for AssetRef<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a AssetPath> for AssetRef<'a> {
    fn from(path: &'a AssetPath) -> Self {
        Self::Text(path.as_str())
    }
}

impl std::fmt::Display for AssetRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Guid(guid) => guid.fmt(f),
            Self::Text(text) => f.pad(text),
        }
    }
}
