//! The shortest chain of references from one asset to another.

use std::collections::VecDeque;

use crate::catalog::analysis::Node;
use crate::model::{Asset, AssetId, AssetRef, Direction, Edge, EdgeKind, Result};
use crate::snapshot::Snapshot;
use crate::snapshot::roots::roots;

/// How one asset comes to need another.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Chain {
    /// From the first to the last.
    pub assets: Vec<Asset>,
    /// Where each asset but the last names the next. The step from a folder to a file in it has no line.
    pub steps: Vec<Edge>,
}

/// The shortest chain from `from` to `to`.
pub(crate) fn why(snapshot: &Snapshot, from: AssetRef, to: AssetRef) -> Result<Option<Chain>> {
    shortest(snapshot, &[snapshot.resolve(from)?], snapshot.resolve(to)?)
}

/// The shortest chain from any root to `asset`.
pub(crate) fn why_used(snapshot: &Snapshot, asset: AssetRef) -> Result<Option<Chain>> {
    shortest(snapshot, &roots(snapshot)?.ids()?, snapshot.resolve(asset)?)
}

fn shortest(snapshot: &Snapshot, starts: &[AssetId], goal: AssetId) -> Result<Option<Chain>> {
    let graph = snapshot.graph()?;
    // A start comes from itself.
    let mut came_from = graph.table(None);
    for &id in starts {
        came_from[id.index()] = Some(id);
    }
    let mut pending = VecDeque::from(starts.to_vec());
    while came_from[goal.index()].is_none() {
        let Some(id) = pending.pop_front() else { return Ok(None) };
        let mut unseen: Vec<_> = graph.deps(id).filter(|next| came_from[next.index()].is_none()).collect();
        // Ids depend on the catalog's history, and the answer must not.
        unseen.sort_unstable_by_key(|&next| &graph.node(next).path);
        unseen.dedup();
        for next in unseen {
            came_from[next.index()] = Some(id);
            pending.push_back(next);
        }
    }
    let before = |&id: &AssetId| came_from[id.index()].filter(|&before| before != id);
    let mut ids: Vec<_> = std::iter::successors(Some(goal), before).collect();
    ids.reverse();
    let steps =
        ids.windows(2).map(|pair| step(snapshot, graph.node(pair[0]), graph.node(pair[1]))).collect::<Result<_>>()?;
    Ok(Some(Chain { assets: snapshot.catalog.assets(ids)?, steps }))
}

fn step(snapshot: &Snapshot, from: &Node, to: &Node) -> Result<Edge> {
    let edges = snapshot.catalog.edges(Some((from.id, Direction::Deps)))?;
    let written = edges.into_iter().find(|edge| edge.to == to.path);
    Ok(written.unwrap_or_else(|| Edge {
        from: from.path.clone(),
        to: to.path.clone(),
        file: from.path.clone(),
        kind: EdgeKind::Reference,
        line: None,
        file_id: None,
    }))
}
