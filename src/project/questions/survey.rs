//! The whole project in memory, for questions that walk most of it.

use std::collections::HashSet;

use crate::catalog::Reader;
use crate::catalog::questions::Node;
use crate::model::graph::Graph;
use crate::model::{AssetType, Direction, Result};
use crate::project::AssetDb;

/// Every asset, and the graph in which a folder needs all that lies below it: that is what Unity
/// means by a folder in an Addressables group, an asset bundle or a sprite atlas.
pub(super) struct Survey<'a> {
    pub reader: &'a Reader<'a>,
    pub graph: &'a Graph,
    /// By path.
    pub nodes: Vec<Node>,
    /// For each id, its index in `nodes`.
    positions: Vec<usize>,
}

impl AssetDb {
    pub(super) fn with_survey<T>(&self, ask: impl FnOnce(&Survey) -> Result<T>) -> Result<T> {
        self.with_graph(|reader, graph| {
            let nodes = reader.nodes()?;
            let mut positions = vec![0; graph.bound()];
            nodes.iter().enumerate().for_each(|(position, node)| positions[node.id as usize] = position);
            ask(&Survey { reader, graph, nodes, positions })
        })
    }
}

impl Survey<'_> {
    pub fn node(&self, id: i64) -> &Node {
        &self.nodes[self.positions[id as usize]]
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

    /// What `id` needs directly.
    pub fn deps(&self, id: i64) -> impl Iterator<Item = i64> {
        let node = self.node(id);
        let below = (node.asset_type == AssetType::Folder).then(|| self.starting_with(&format!("{}/", node.path)));
        let named = self.graph.neighbours(id, Direction::Deps).map(|(id, _)| id);
        named.chain(below.unwrap_or_default().iter().map(|node| node.id))
    }

    /// Those of `starts` that `enter` accepts and all that they need, nearest first. `enter` must
    /// refuse an asset that it has accepted before.
    pub fn walk(&self, starts: impl IntoIterator<Item = i64>, mut enter: impl FnMut(i64) -> bool) -> Vec<i64> {
        let mut found: Vec<_> = starts.into_iter().filter(|&id| enter(id)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(self.deps(id).filter(|&id| enter(id)));
            next += 1;
        }
        found
    }

    /// All that needs any of `starts`, however indirectly. One of them is included only if it needs another.
    pub fn dependents(&self, starts: impl IntoIterator<Item = i64>) -> HashSet<i64> {
        let (mut found, mut open) = (HashSet::new(), Vec::from_iter(starts));
        while let Some(id) = open.pop() {
            let path = self.node(id).path.as_str();
            let folders = path.match_indices('/').filter_map(|(end, _)| self.at(&path[..end])).map(|folder| folder.id);
            let users = folders.chain([id]).flat_map(|id| self.graph.neighbours(id, Direction::Users));
            open.extend(users.map(|(user, _)| user).filter(|&user| found.insert(user)));
        }
        found
    }

    pub fn bytes(&self, ids: impl IntoIterator<Item = i64>) -> u64 {
        ids.into_iter().map(|id| self.node(id).size).sum()
    }
}

/// Marks `id` in a [`Survey::table`], and returns whether it was unmarked.
pub(super) fn mark(table: &mut [bool], id: i64) -> bool {
    !std::mem::replace(&mut table[id as usize], true)
}
