//! The answers to `dupes`, and to `size` with no asset.

use serde::Serialize;

use super::{Asset, Problem, list};

/// One of several files with equal content.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Duplicate {
    #[serde(flatten)]
    pub asset: Asset,
    /// used, maybe or unused; unknown if the project has no roots.
    pub usage: &'static str,
    /// How many assets refer to it directly.
    pub users: u64,
}

impl From<crate::Duplicate> for Duplicate {
    fn from(copy: crate::Duplicate) -> Self {
        Self { asset: copy.asset.into(), usage: copy.usage.as_str(), users: copy.users }
    }
}

/// The source bytes that the roots and the bundles reach.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Shipped {
    /// Each file counts once.
    pub total: u64,
    pub assets: u64,
    /// The bytes that further copies in bundles add to `total`.
    pub duplicated: u64,
    /// The heaviest first.
    pub roots: Vec<Holder>,
    /// Unity's Addressables groups and asset bundles, the heaviest first.
    pub bundles: Vec<Holder>,
    /// What several roots or bundles hold, most bytes wasted first.
    pub shared: Vec<Shared>,
    /// Why the figures may be too low.
    pub incomplete: Vec<Problem>,
}

impl From<crate::Shipped> for Shipped {
    fn from(shipped: crate::Shipped) -> Self {
        Self {
            total: shipped.total,
            assets: shipped.assets,
            duplicated: shipped.duplicated,
            roots: list(shipped.roots),
            bundles: list(shipped.bundles),
            shared: list(shipped.shared),
            incomplete: list(shipped.incomplete),
        }
    }
}

/// A root or a bundle, with all that it pulls in.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Holder {
    /// A root's path, or a bundle's name.
    pub name: String,
    pub total: u64,
    /// The part that no other root or bundle holds.
    pub exclusive: u64,
    pub assets: u64,
}

impl From<crate::ShippedGroup> for Holder {
    fn from(crate::ShippedGroup { name, total, exclusive, assets }: crate::ShippedGroup) -> Self {
        Self { name, total, exclusive, assets }
    }
}

/// A file that several roots or bundles hold.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Shared {
    #[serde(flatten)]
    pub asset: Asset,
    pub holders: u64,
    /// The first 20 of them, bundles before roots.
    pub held_by: Vec<String>,
    /// Once in each bundle, and once for all roots.
    pub copies: u64,
    /// The bytes of all its copies but one.
    pub wasted: u64,
}

impl From<crate::SharedAsset> for Shared {
    fn from(file: crate::SharedAsset) -> Self {
        let wasted = file.wasted();
        Self { asset: file.asset.into(), holders: file.holders, held_by: file.held_by, copies: file.copies, wasted }
    }
}
