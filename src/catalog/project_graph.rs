//! The whole project in memory, for analyses that walk most of it.

use std::sync::Arc;

use super::Reader;
use super::analysis::Node;
use crate::model::graph::Graph;
use crate::model::{AssetId, AssetType, Direction, Result};

/// Every asset, and the graph in which a folder needs all that lies below it: that is what Unity
/// means by a folder in an Addressables group, an asset bundle or a sprite atlas.
pub(crate) struct ProjectGraph {
    edges: Arc<Graph>,
    /// By path.
    pub nodes: Vec<Node>,
    /// For each id, its index in `nodes`.
    positions: Vec<usize>,
}

/// Some of the assets of a [`ProjectGraph`].
#[derive(Clone)]
pub(crate) struct AssetSet(Vec<bool>);

impl AssetSet {
    pub fn contains(&self, id: AssetId) -> bool {
        self.0[id.index()]
    }

    /// Returns whether it is new to the set.
    pub fn insert(&mut self, id: AssetId) -> bool {
        !std::mem::replace(&mut self.0[id.index()], true)
    }
}

impl ProjectGraph {
    pub fn load(catalog: &Reader) -> Result<Self> {
        let edges = catalog.graph()?;
        let nodes = catalog.nodes()?;
        let mut positions = vec![0; edges.bound()];
        for (position, node) in nodes.iter().enumerate() {
            positions[node.id.index()] = position;
        }
        Ok(Self { edges, nodes, positions })
    }

    pub fn node(&self, id: AssetId) -> &Node {
        &self.nodes[self.positions[id.index()]]
    }

    /// The assets that are not folders, by path.
    pub fn files(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.asset_type != AssetType::Folder)
    }

    pub fn at(&self, path: &str) -> Option<&Node> {
        self.starting_with(path).first().filter(|node| node.path == path)
    }

    pub fn starting_with(&self, prefix: &str) -> &[Node] {
        let from = &self.nodes[self.nodes.partition_point(|node| node.path.as_str() < prefix)..];
        &from[..from.partition_point(|node| node.path.as_str().starts_with(prefix))]
    }

    /// A table with one entry for each id.
    pub fn table<T: Clone>(&self, blank: T) -> Vec<T> {
        vec![blank; self.positions.len()]
    }

    pub fn empty_set(&self) -> AssetSet {
        AssetSet(self.table(false))
    }

    /// What `id` needs directly.
    pub fn deps(&self, id: AssetId) -> impl Iterator<Item = AssetId> {
        let node = self.node(id);
        let below =
            if node.asset_type == AssetType::Folder { self.starting_with(&format!("{}/", node.path)) } else { &[] };
        let named = self.edges.neighbors(id, Direction::Deps).map(|(id, _)| id);
        named.chain(below.iter().map(|node| node.id))
    }

    /// Those of `starts` that `enter` accepts and all that they need, nearest first. `enter` must
    /// refuse an asset that it has accepted before.
    pub fn walk(
        &self,
        starts: impl IntoIterator<Item = AssetId>,
        mut enter: impl FnMut(AssetId) -> bool,
    ) -> Vec<AssetId> {
        let mut found: Vec<_> = starts.into_iter().filter(|&id| enter(id)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(self.deps(id).filter(|&id| enter(id)));
            next += 1;
        }
        found
    }

    /// What needs `id` directly, or a folder that holds it.
    fn users(&self, id: AssetId) -> impl Iterator<Item = AssetId> {
        let path = self.node(id).path.as_str();
        let folders = path.match_indices('/').filter_map(|(end, _)| self.at(&path[..end])).map(|folder| folder.id);
        folders.chain([id]).flat_map(|id| self.edges.neighbors(id, Direction::Users)).map(|(user, _)| user)
    }

    /// As [`walk`](Self::walk), toward the users.
    pub fn walk_up(&self, start: AssetId, mut enter: impl FnMut(AssetId) -> bool) -> Vec<AssetId> {
        let mut found = Vec::from_iter(enter(start).then_some(start));
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(self.users(id).filter(|&id| enter(id)));
            next += 1;
        }
        found
    }

    pub fn bytes(&self, ids: impl IntoIterator<Item = AssetId>) -> u64 {
        ids.into_iter().map(|id| self.node(id).size).sum()
    }
}
