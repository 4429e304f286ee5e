//! The dependency graph in memory, for walks that would take SQL a hundred times longer.

use super::{AssetId, EdgeKind, Guid};

/// Which way to follow edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Toward what an asset needs.
    Deps,
    /// Toward what needs it.
    Users,
}

/// Nodes are the catalog's row ids.
#[derive(Debug)]
pub(crate) struct Graph {
    guids: Vec<Option<Guid>>,
    deps: Adjacency,
    users: Adjacency,
}

/// The edges of node `n` are `targets[starts[n]..starts[n + 1]]`.
#[derive(Debug)]
struct Adjacency {
    starts: Vec<u32>,
    targets: Vec<(u32, EdgeKind)>,
}

impl Adjacency {
    fn new(nodes: usize, edges: impl Iterator<Item = (u32, u32, EdgeKind)> + Clone) -> Self {
        let mut starts = vec![0; nodes + 1];
        for (from, ..) in edges.clone() {
            starts[from as usize + 1] += 1;
        }
        for node in 0..nodes {
            starts[node + 1] += starts[node];
        }
        let mut next = starts.clone();
        let mut targets = vec![(0, EdgeKind::Reference); starts[nodes] as usize];
        for (from, to, kind) in edges {
            targets[next[from as usize] as usize] = (to, kind);
            next[from as usize] += 1;
        }
        Self { starts, targets }
    }
}

impl Graph {
    pub fn new(nodes: &[(u32, Guid)], mut edges: Vec<(u32, u32, EdgeKind)>) -> Self {
        let mut guids = vec![None; nodes.iter().map(|(id, _)| *id as usize + 1).max().unwrap_or(0)];
        nodes.iter().for_each(|&(id, guid)| guids[id as usize] = Some(guid));
        edges.retain(|&(from, to, _)| [from, to].iter().all(|&id| matches!(guids.get(id as usize), Some(Some(_)))));
        edges.sort_unstable();
        edges.dedup();
        Self {
            deps: Adjacency::new(guids.len(), edges.iter().copied()),
            users: Adjacency::new(guids.len(), edges.iter().map(|&(from, to, kind)| (to, from, kind))),
            guids,
        }
    }

    /// One more than the largest id: the length of a table indexed by id.
    pub fn bound(&self) -> usize {
        self.guids.len()
    }

    pub fn guid(&self, id: AssetId) -> Option<Guid> {
        *self.guids.get(id.index())?
    }

    /// The nodes one step from `id`. One that is both an input and a reference comes twice.
    pub fn neighbors(&self, id: AssetId, direction: Direction) -> impl Iterator<Item = (AssetId, EdgeKind)> {
        let adjacency = if direction == Direction::Deps { &self.deps } else { &self.users };
        let range =
            adjacency.starts.get(id.index()..id.index() + 2).map_or(0..0, |pair| pair[0] as usize..pair[1] as usize);
        adjacency.targets[range].iter().map(|&(id, kind)| (AssetId(id.into()), kind))
    }

    /// `starts` and everything that can be reached from them, nearest first.
    pub fn reach(&self, starts: impl IntoIterator<Item = AssetId>, direction: Direction) -> Vec<AssetId> {
        let mut seen = vec![false; self.bound()];
        let mut is_new = |id: &AssetId| seen.get_mut(id.index()).is_some_and(|seen| !std::mem::replace(seen, true));
        let mut found: Vec<_> = starts.into_iter().filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(self.neighbors(id, direction).map(|(id, _)| id).filter(&mut is_new));
            next += 1;
        }
        found
    }
}
