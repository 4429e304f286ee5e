//! The weight of an asset with all that it needs.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::catalog::ProjectGraph;
use crate::model::{Asset, AssetId, AssetRef, AssetType, ProblemCode, Result};
use crate::snapshot::Snapshot;
use crate::snapshot::sizes::true_size;

/// A Git LFS pointer that claims more is damaged, and must not overflow a sum.
const MAX_CLAIMED_SIZE: u64 = 1 << 40;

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

/// The graph for weighing assets. A Git LFS pointer has the size of its file there.
pub(super) struct Scale {
    pub graph: ProjectGraph,
    /// What no walk enters: an Addressables group points back at the settings that list every other group.
    pub owners: Vec<AssetId>,
}

impl Scale {
    pub fn load(snapshot: &Snapshot) -> Result<Self> {
        let mut graph = snapshot.graph()?;
        let pointers: HashSet<_> =
            snapshot.catalog.problem_files(ProblemCode::LfsPointer)?.into_iter().map(|(_, path)| path).collect();
        for node in graph.nodes.iter_mut().filter(|node| pointers.contains(node.path.as_str())) {
            node.size = true_size(&*snapshot.files, &node.path, node.size).min(MAX_CLAIMED_SIZE);
        }
        Ok(Self { graph, owners: snapshot.engine.owners(snapshot.catalog)? })
    }

    /// `start` and all that it pulls in.
    pub fn needed(&self, start: AssetId) -> Vec<AssetId> {
        let mut seen = self.graph.empty_set();
        self.graph.walk([start], |id| (id == start || !self.owners.contains(&id)) && seen.insert(id))
    }
}

pub(crate) fn size(snapshot: &Snapshot, asset: AssetRef) -> Result<Size> {
    let scale = Scale::load(snapshot)?;
    let start = snapshot.resolve(asset)?;
    let needed = scale.needed(start);
    let Scale { graph, mut owners } = scale;
    owners.retain(|&id| id != start);
    let mut inside = graph.empty_set();
    for &id in &needed {
        inside.insert(id);
    }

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
