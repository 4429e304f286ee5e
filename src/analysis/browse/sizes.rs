//! Source bytes by folder, pruned to what a treemap can show. Pure.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::inventory::{Child, Subtree};
use crate::catalog::browse::Brief;
use crate::model::{AssetId, AssetType, Result};

/// Whatever has less than one part in this many of the bytes would be too small a tile to point at.
const SMALLEST_SHARE: u64 = 1500;
const MAX_DEPTH: usize = 12;

/// One tile of a treemap, with those inside it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct SizeNode {
    /// What it stands for.
    pub kind: SizeKind,
    /// Of the asset or the folder.
    pub path: String,
    /// Source bytes.
    pub size: u64,
    /// The number of assets.
    pub assets: usize,
    /// The type that has most of the bytes.
    pub asset_type: AssetType,
    /// Largest first. Their sizes add up to this node's, unless there are none.
    pub children: Vec<SizeNode>,
}

/// What a [`SizeNode`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[doc(hidden)]
pub enum SizeKind {
    /// A folder.
    Folder,
    /// An asset, with its GUID as the engine spells it.
    Asset(String),
    /// All that is too small to list in the folder.
    Rest,
}

/// `spell` gives the GUID of the asset with an id.
pub(super) fn measure(root: Subtree, spell: &dyn Fn(AssetId) -> Result<String>) -> Result<SizeNode> {
    folder(root, (root.size() / SMALLEST_SHARE).max(1), MAX_DEPTH, spell)
}

fn folder(tree: Subtree, least: u64, depth: usize, spell: &dyn Fn(AssetId) -> Result<String>) -> Result<SizeNode> {
    let (mut children, mut rest) = (Vec::new(), Vec::new());
    for child in tree.children() {
        match child {
            Child::Asset(asset) if asset.size >= least => {
                children.push(leaf(SizeKind::Asset(spell(asset.id)?), &asset.path, [asset]));
            }
            Child::Folder(inner) if inner.size() >= least && depth > 0 => {
                children.push(folder(inner, least, depth - 1, spell)?);
            }
            Child::Asset(asset) => rest.push(asset),
            Child::Folder(inner) => rest.extend(inner.assets),
        }
    }
    if !children.is_empty() && !rest.is_empty() {
        children.push(leaf(SizeKind::Rest, tree.path, rest));
    }
    children.sort_by_key(|child| Reverse(child.size));
    Ok(SizeNode { children, ..leaf(SizeKind::Folder, tree.path, tree.assets) })
}

fn leaf<'a>(kind: SizeKind, path: &str, assets: impl IntoIterator<Item = &'a Brief>) -> SizeNode {
    let mut bytes = BTreeMap::new();
    let count = assets.into_iter().inspect(|asset| *bytes.entry(asset.asset_type).or_insert(0) += asset.size).count();
    let asset_type = bytes.iter().max_by_key(|(_, size)| **size).map_or(AssetType::Other, |(most, _)| *most);
    SizeNode {
        kind,
        path: path.to_owned(),
        size: bytes.values().sum(),
        assets: count,
        asset_type,
        children: Vec::new(),
    }
}
