//! What to put in a pack, and how to store it.

use std::path::PathBuf;

use crate::model::{AssetRef, Error, Result, SyncOptions};
use crate::pack::{MAX_ALIGNMENT, MIN_ALIGNMENT};
use crate::runtime::Compression;

/// What Vulkan, Metal and Direct3D 12 all accept as the offset of a buffer.
const DEFAULT_ALIGNMENT: u64 = 256;

/// How [`AssetDb::pack`](crate::AssetDb::pack) packs.
///
/// By default it ships what the `roots` of `Assets.toml` reach, or everything if there are none, in
/// the default variant and uncompressed.
#[derive(Clone, Debug)]
#[must_use]
pub struct PackOptions {
    pub(super) roots: Vec<String>,
    pub(super) everything: bool,
    pub(super) variants: Vec<String>,
    /// `None` leaves it to the base.
    pub(super) default_variant: Option<bool>,
    pub(super) excludes: Vec<String>,
    pub(super) allow_missing: bool,
    pub(super) compression: Compression,
    alignment: u64,
    pub(super) bases: Vec<PathBuf>,
    pub(super) sync: SyncOptions,
}

impl Default for PackOptions {
    fn default() -> Self {
        Self {
            roots: Vec::new(),
            everything: false,
            variants: Vec::new(),
            default_variant: None,
            excludes: Vec::new(),
            allow_missing: false,
            compression: Compression::None,
            alignment: DEFAULT_ALIGNMENT,
            bases: Vec::new(),
            sync: SyncOptions::new(),
        }
    }
}

impl PackOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ships what this asset, folder or glob reaches, in place of the `roots` of `Assets.toml`.
    pub fn root<'a>(mut self, root: impl Into<AssetRef<'a>>) -> Self {
        self.roots.push(root.into().to_string());
        self
    }

    /// Ships every asset, whatever the roots.
    pub fn everything(self, everything: bool) -> Self {
        Self { everything, ..self }
    }

    /// Ships this variant too.
    pub fn variant(mut self, name: impl Into<String>) -> Self {
        self.variants.push(name.into());
        self
    }

    /// Whether the default variant is shipped beside the named ones. Unless set, it is, except over a base that lacks it.
    pub fn default_variant(self, default_variant: bool) -> Self {
        Self { default_variant: Some(default_variant), ..self }
    }

    /// Leaves out the assets that match, and whatever only they reach.
    pub fn exclude(mut self, glob: impl Into<String>) -> Self {
        self.excludes.push(glob.into());
        self
    }

    /// Goes on past missing references and assets that failed, and reports them as warnings.
    pub fn allow_missing(self, allow_missing: bool) -> Self {
        Self { allow_missing, ..self }
    }

    /// Compresses each payload that shrinks by it.
    pub fn compression(self, compression: Compression) -> Self {
        Self { compression, ..self }
    }

    /// Starts each payload on a multiple of this power of two, from 16 to 1 GiB; 256 unless set.
    pub fn alignment(self, alignment: u64) -> Self {
        Self { alignment, ..self }
    }

    /// Writes a patch over the pack in `dir`. Call it again for each earlier patch, in order.
    ///
    /// With no variant named, the patch takes those of its base. One that lacks any of them is refused.
    pub fn base(mut self, dir: impl Into<PathBuf>) -> Self {
        self.bases.push(dir.into());
        self
    }

    /// How what is stale is cooked: threads, team cache, progress and cancelling. Its variants are shipped too.
    pub fn sync(self, sync: SyncOptions) -> Self {
        Self { sync, ..self }
    }

    pub(super) fn checked_alignment(&self) -> Result<u64> {
        let alignment = self.alignment;
        if !alignment.is_power_of_two() || !(MIN_ALIGNMENT..=MAX_ALIGNMENT).contains(&alignment) {
            return Err(Error::invalid(format!(
                "a pack cannot be aligned to {alignment} bytes; give a power of two from {MIN_ALIGNMENT} to {MAX_ALIGNMENT}"
            )));
        }
        Ok(alignment)
    }
}
