//! What stands in the way of an edit.

use super::{AssetPath, named_enum};

named_enum! {
    /// Why a [`Blocker`] stops an edit. Forcing the edit overrides all but `Taken`.
    pub enum BlockerKind {
        /// The file refers to the asset.
        InUse = "in-use",
        /// The asset is a root, which the game loads with no reference to it.
        Root = "root",
        /// A string in the file, or a convention of the engine, may load the asset.
        MaybeInUse = "maybe-in-use",
        /// The file's references cannot all be read, and one may be to the asset.
        BlindSpot = "blind-spot",
        /// The file has a reference to the asset that cannot be rewritten.
        NotRewritable = "not-rewritable",
        /// The file, which was to replace the asset, is of another type.
        OtherType = "other-type",
        /// The file is where the asset was to go, or has a name that some systems cannot tell from that.
        Taken = "taken",
    }
}

/// One reason for an [`Error::Blocked`](crate::Error::Blocked).
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Blocker {
    /// How the file is in the way.
    pub kind: BlockerKind,
    /// The asset that was to be removed or replaced, or the path that was to be made. `None` where a
    /// move or a copy cannot rewrite a reference.
    pub asset: Option<AssetPath>,
    /// The file that is in the way, from the project root. It is the asset itself if its engine may load it unasked.
    pub file: String,
    /// The line in `file`, from 1, where one is known.
    pub line: Option<u32>,
}

impl Blocker {
    pub(crate) fn new(kind: BlockerKind, asset: &AssetPath, file: impl ToString, line: Option<u32>) -> Self {
        Self { kind, asset: Some(asset.clone()), file: file.to_string(), line }
    }
}
