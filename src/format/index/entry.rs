//! What a game may know of an asset without loading it.

use std::fmt;
use std::path::PathBuf;

use crate::format::PayloadType;
use crate::model::{AssetPath, AssetType, DEFAULT_VARIANT, Guid, Hash, SubAsset, named_enum};

/// The identity of a pack, derived from its content. It ties `index.bin` to its `data.pack`, and a
/// patch to its base.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PackId(pub(super) [u8; 16]);

impl PackId {
    /// The id with these bytes, for a game's own container.
    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The bytes of the id.
    pub const fn as_bytes(&self) -> &[u8; 16] {
        &self.0
    }
}

impl fmt::Display for PackId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl serde::Serialize for PackId {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl fmt::Debug for PackId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What a source knows under one GUID.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Record {
    /// An asset.
    Asset(Entry),
    /// A sub-asset, or another name, of the asset with this GUID.
    Alias(Guid),
    /// An asset that a patch takes away from its base.
    Removed,
}

/// One asset in a pack, or in a project as the runtime sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The same GUID as in the editor.
    pub guid: Guid,
    /// Where its source is in the project.
    pub path: AssetPath,
    /// What it is.
    pub asset_type: AssetType,
    /// Whether it has a cook step. If not, its one variant is its source, and serves for every name.
    pub is_cooked: bool,
    /// Its labels.
    pub labels: Vec<String>,
    /// The assets that it needs at run time, sorted.
    pub dependencies: Vec<Guid>,
    /// Its named parts.
    pub sub_assets: Vec<SubAsset>,
    /// The forms that it comes in.
    pub variants: Vec<Variant>,
}

impl Entry {
    /// A cooked entry with no labels, dependencies or parts, for a custom source to fill in.
    pub fn new(guid: Guid, path: AssetPath, asset_type: AssetType, variants: Vec<Variant>) -> Self {
        let (labels, dependencies, sub_assets) = Default::default();
        Self { guid, path, asset_type, is_cooked: true, labels, dependencies, sub_assets, variants }
    }

    /// The variant with this name. With no name: the default one, or else the first.
    pub fn variant(&self, name: Option<&str>) -> Option<&Variant> {
        let named = |name| self.variants.iter().find(|variant| variant.name == name);
        match name {
            Some(name) if self.is_cooked => named(name),
            _ => named(Variant::DEFAULT).or(self.variants.first()),
        }
    }
}

/// One form of an asset: a platform or a quality level.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variant {
    /// Its name in `Assets.toml`, or [`Variant::DEFAULT`].
    pub name: String,
    /// The container that the payload is in.
    pub payload_type: PayloadType,
    /// Where the payload is.
    pub source: AssetSource,
    /// The length of the payload, once decompressed.
    pub size: u64,
    /// The bytes that it takes once loaded.
    pub memory_cost: u64,
    /// How a packed payload is stored.
    pub compression: Compression,
    /// The CRC-32 of a packed payload's stored bytes.
    pub checksum: u32,
    /// The BLAKE3 of a packed payload, once decompressed. From other sources, any hash that
    /// changes when the payload does, or zeros.
    pub hash: Hash,
    /// Which of the mounted sources holds it. Not stored.
    pub(crate) mount: usize,
}

impl Variant {
    /// The name of the variant that no `[variants.NAME]` table changes.
    pub const DEFAULT: &str = DEFAULT_VARIANT;

    /// An uncompressed variant that takes `size` bytes once loaded.
    pub fn new(name: impl Into<String>, payload_type: PayloadType, source: AssetSource, size: u64) -> Self {
        Self {
            name: name.into(),
            payload_type,
            source,
            size,
            memory_cost: size,
            compression: Compression::None,
            checksum: 0,
            hash: Hash::default(),
            mount: 0,
        }
    }
}

/// Where a payload is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AssetSource {
    /// A loose file, in development: the artifact (see [`ArtifactHeader`](crate::ArtifactHeader)),
    /// or the source of an asset with no cook step.
    Path(PathBuf),
    /// A range of `data.pack`, in a shipped game.
    Packed {
        /// From the start of the file.
        offset: u64,
        /// The bytes stored there.
        size: u64,
    },
    /// Unchanged in the pack that this patch applies to. LiveFile only while that pack is not mounted.
    Base,
    /// Somewhere that only a game's own `Source` knows.
    Custom,
}

named_enum! {
    /// How a payload is stored in a pack.
    pub enum Compression {
        /// As it is: a load copies nothing.
        None = "none",
        /// As an LZ4 block, which is the quickest to decompress.
        Lz4 = "lz4",
        /// As a Zstandard frame, which is the smallest.
        Zstd = "zstd",
    }
}
