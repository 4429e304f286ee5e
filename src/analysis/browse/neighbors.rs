//! The graph a step at a time, counted by type, so that a crowd can be folded without being sent.

use std::cmp::Reverse;
use std::ops::Range;

use super::natural::natural_key;
use crate::model::tally::tally;
use crate::model::{Asset, AssetId, AssetRef, AssetType, Direction, EdgeKind, MissingReference, Result};
use crate::snapshot::{Snapshot, problems};

/// One step of the graph.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Neighbors {
    /// How many there are of each type, commonest first, whatever type and range were asked for.
    pub types: Vec<(AssetType, usize)>,
    /// Those that were asked for, by type and then by name.
    pub assets: Vec<Neighbor>,
    /// How many there are of the type that was asked for.
    pub total: usize,
    /// The references that lead nowhere, each once. Only what an asset needs can be missing.
    pub missing: Vec<MissingReference>,
}

/// An asset that is one step from another.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Neighbor {
    /// The asset.
    pub asset: Asset,
    /// `Input` if any of the references between the two is one.
    pub kind: EdgeKind,
    /// The first line of the user's own file that names the other asset.
    pub line: Option<u32>,
    /// How many assets lie one step further in the same direction.
    pub onward: usize,
}

/// A range of the assets one step from `asset`, by type and then by name.
pub(crate) fn neighbors(
    snapshot: &Snapshot,
    asset: AssetRef,
    direction: Direction,
    only: Option<AssetType>,
    range: Range<usize>,
) -> Result<Neighbors> {
    let catalog = snapshot.catalog;
    let id = snapshot.resolve(asset)?;
    let mut adjacent = catalog.adjacent(id, direction)?;
    let types = tally(adjacent.iter().map(|next| next.asset_type));
    adjacent.retain(|next| only.is_none_or(|only| next.asset_type == only));
    adjacent.sort_by_cached_key(|next| (next.asset_type.as_str(), natural_key(&next.name)));

    let mut assets = Vec::new();
    for next in adjacent.iter().take(range.end).skip(range.start) {
        let onward = catalog.neighbors(next.id, direction)?.iter().filter(|&&far| far != next.id).count();
        assets.extend(catalog.asset(next.id)?.map(|asset| Neighbor {
            asset,
            kind: next.kind,
            line: next.line,
            onward,
        }));
    }

    let mut missing =
        if direction == Direction::Deps { problems::missing_references(snapshot, Some(id))? } else { Vec::new() };
    missing.dedup_by(|a, b| a.written == b.written);
    missing.sort_by_key(|reference| reference.external);
    Ok(Neighbors { types, assets, total: adjacent.len(), missing })
}

/// A range of the assets that have edges, those with most first; and how many have any.
pub(crate) fn hubs(snapshot: &Snapshot, range: Range<usize>) -> Result<(Vec<Asset>, usize)> {
    let graph = snapshot.catalog.graph()?;
    let degree = |id| graph.neighbors(id, Direction::Deps).chain(graph.neighbors(id, Direction::Users)).count();
    let ids = (0..graph.bound() as i64).map(AssetId);
    let mut ranked: Vec<_> =
        ids.map(|id| (Reverse(degree(id)), id)).filter(|(Reverse(degree), _)| *degree > 0).collect();
    ranked.sort_unstable();
    Ok((snapshot.catalog.assets(ranked.iter().take(range.end).skip(range.start).map(|&(_, id)| id))?, ranked.len()))
}
