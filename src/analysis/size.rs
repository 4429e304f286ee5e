//! The weight of an asset with all that it needs.

use std::cmp::Reverse;

use crate::catalog::ProjectGraph;
use crate::model::{Asset, AssetId, AssetRef, AssetType, Result};
use crate::snapshot::Snapshot;

/// The source bytes that an asset pulls in. Every figure includes the asset itself.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Size {
    /// The bytes of all that it needs, however indirectly, each file counted once.
    pub total: u64,
    /// The bytes of the part that no other asset needs, except through it.
    pub exclusive: u64,
    /// The number of assets in `total`.
    pub assets: u64,
    /// The number of assets in `exclusive`.
    pub exclusive_assets: u64,
    /// What it needs directly, the heaviest first.
    pub branches: Vec<Branch>,
}

/// One direct dependency in a [`Size`].
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Branch {
    /// The dependency.
    pub asset: Asset,
    /// Its bytes, and those of all that it needs.
    pub total: u64,
    /// The part that no other branch reaches: what dropping the reference would save.
    pub exclusive: u64,
}

pub(crate) fn size(snapshot: &Snapshot, asset: AssetRef) -> Result<Size> {
    let graph = snapshot.graph()?;
    let start = snapshot.resolve(asset)?;
    let mut inside = graph.empty_set();
    // An Addressables group points back at the settings that list every other group.
    let mut owners = snapshot.engine.owners(snapshot.catalog)?;
    owners.retain(|&id| id != start);
    let needed = graph.walk([start], |id| !owners.contains(&id) && inside.insert(id));

    // A folder needs its files only for the sake of an asset that refers to it, so no walk starts at one.
    let others = graph.files().map(|node| node.id).filter(|&id| !inside.contains(id));
    let mut shared = graph.empty_set();
    graph.walk(others, |id| id != start && shared.insert(id));
    let exclusive: Vec<_> = needed.iter().copied().filter(|&id| !shared.contains(id)).collect();

    Ok(Size {
        assets: needed.len() as u64,
        exclusive_assets: exclusive.len() as u64,
        total: graph.bytes(needed),
        exclusive: graph.bytes(exclusive),
        branches: branches(snapshot, &graph, start, &owners)?,
    })
}

fn branches(snapshot: &Snapshot, graph: &ProjectGraph, start: AssetId, owners: &[AssetId]) -> Result<Vec<Branch>> {
    // A folder has the files of its subfolders for branches already.
    let is_subfolder = |id| [start, id].iter().all(|&id| graph.node(id).asset_type == AssetType::Folder);
    let mut heads: Vec<_> = graph.deps(start).filter(|&id| !is_subfolder(id) && !owners.contains(&id)).collect();
    heads.sort_unstable();
    heads.dedup();

    // For each asset, the first and the last branch to reach it.
    let mut visitors: Vec<Option<(usize, usize)>> = graph.table(None);
    let mut branches = Vec::with_capacity(heads.len());
    for (index, asset) in snapshot.catalog.assets(heads.iter().copied())?.into_iter().enumerate() {
        let reached = graph.walk([heads[index]], |id| {
            if owners.contains(&id) {
                return false;
            }
            let before = visitors[id.index()];
            visitors[id.index()] = Some((before.map_or(index, |(first, _)| first), index));
            id != start && before.is_none_or(|(_, last)| last != index)
        });
        branches.push(Branch { asset, total: graph.bytes(reached), exclusive: 0 });
    }
    for node in graph.nodes.iter().filter(|node| node.id != start) {
        if let Some((first, _)) = visitors[node.id.index()].filter(|(first, last)| first == last) {
            branches[first].exclusive += node.size;
        }
    }
    branches.sort_by_cached_key(|branch| (Reverse(branch.total), branch.asset.path.clone()));
    Ok(branches)
}
