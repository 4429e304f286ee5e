//! All that the catalog remembers of an asset, as the diff pass sees it.

use super::{AssetId, AssetPath, AssetType, Fingerprint, Guid, Hash, ScanKey, SidecarFormat, TextureRole};

/// Where an asset's GUID comes from, and so how far it can be relied on. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Identity {
    /// It is on disk: in a sidecar, or in the file's own header.
    Saved = 0,
    /// It is a stand-in made from the path, and is never written anywhere.
    Derived = 1,
    /// It is decided, and the next pass that may write will save it.
    Unsaved = 2,
    /// A change of branch took the sidecar away, and writing it would block the switch back.
    Withheld = 3,
    /// An orphan sidecar may be this file's, so nothing is minted until `fix` says.
    Provisional = 4,
    /// Its sidecar claims another file's GUID, and history cannot say which is the copy.
    Contested = 5,
}

impl Identity {
    pub const ALL: [Self; 6] =
        [Self::Saved, Self::Derived, Self::Unsaved, Self::Withheld, Self::Provisional, Self::Contested];

    /// Whether the GUID is the asset's own, and so must be kept.
    pub fn is_real(self) -> bool {
        matches!(self, Self::Saved | Self::Unsaved | Self::Withheld)
    }
}

/// The bytes of a sidecar that could be understood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SidecarText {
    pub format: SidecarFormat,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Record {
    /// The default one until it has a row.
    pub id: AssetId,
    pub guid: Guid,
    pub path: AssetPath,
    pub asset_type: AssetType,
    pub handler: String,
    pub content: Fingerprint,
    pub labels: Vec<String>,
    /// The scan's properties as JSON.
    pub properties: Option<String>,
    pub spelling: Option<String>,
    pub identity: Identity,
    /// The GUID in its sidecar, where that is not `guid`.
    pub claimed: Option<Guid>,
    /// The GUID that its sidecar held when it appeared as a copy.
    pub copied_from: Option<Guid>,
    /// The last readable sidecar, or the one that is still to be written.
    pub sidecar: Option<SidecarText>,
    pub settings_hash: Option<Hash>,
    pub scan_key: ScanKey,
    /// The encoded scan; empty for a scan that found nothing.
    pub scan: Vec<u8>,
    /// The first of the roles that its users give it. It is read from their edges, and never stored with the rest.
    pub role: Option<TextureRole>,
}

impl Record {
    /// Where its sidecar is, or would be if new sidecars have `new_format`.
    pub fn sidecar_path(&self, new_format: SidecarFormat) -> AssetPath {
        self.sidecar.as_ref().map_or(new_format, |text| text.format).path_for(&self.path)
    }
}

/// An asset that is no longer in the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FormerAsset {
    pub guid: Guid,
    pub path: AssetPath,
    pub content: Fingerprint,
    pub sidecar: Option<SidecarText>,
}

impl From<&Record> for FormerAsset {
    fn from(record: &Record) -> Self {
        Self { guid: record.guid, path: record.path.clone(), content: record.content, sidecar: record.sidecar.clone() }
    }
}

/// A sidecar with no file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Orphan {
    /// The path that the file would have.
    pub path: AssetPath,
    pub guid: Guid,
    pub format: SidecarFormat,
}
