//! The graph a step at a time, counted by type, so that a crowd can be folded without being sent.

use std::cmp::Reverse;
use std::ops::Range;

use super::tally;
use crate::model::{Asset, AssetRef, AssetType, Direction, EdgeKind, MissingReference, Result};
use crate::project::AssetDb;

pub(crate) struct Neighbors {
    /// All of them, whatever type and range were asked for.
    pub types: Vec<(AssetType, usize)>,
    pub assets: Vec<Neighbor>,
    /// How many there are of the type that was asked for.
    pub total: usize,
    /// Each once. Only what an asset needs can be missing.
    pub missing: Vec<MissingReference>,
}

pub(crate) struct Neighbor {
    pub asset: Asset,
    pub kind: EdgeKind,
    pub line: Option<u32>,
    /// How many assets lie one step further in the same direction.
    pub onward: usize,
}

impl AssetDb {
    /// A range of the assets one step from `asset`, by type and then by name.
    pub(crate) fn neighbors(
        &self,
        asset: AssetRef,
        direction: Direction,
        only: Option<AssetType>,
        range: Range<usize>,
    ) -> Result<Neighbors> {
        self.read(|reader| {
            let id = reader.resolve(asset)?;
            let mut adjacent = reader.adjacent(id, direction)?;
            let types = tally(adjacent.iter().map(|next| next.asset_type));
            adjacent.retain(|next| only.is_none_or(|only| next.asset_type == only));

            let mut assets = Vec::new();
            for next in adjacent.iter().take(range.end).skip(range.start) {
                let onward = reader.neighbours(next.id, direction)?.iter().filter(|&&far| far != next.id).count();
                let (kind, line) = (next.kind, next.line);
                assets.extend(reader.asset(next.id)?.map(|asset| Neighbor { asset, kind, line, onward }));
            }

            let flawed = if direction == Direction::Deps { reader.flawed_references(Some(id))? } else { Vec::new() };
            let mut missing: Vec<_> =
                flawed.into_iter().filter(|each| each.found.is_none()).map(|each| each.reference).collect();
            missing.sort_unstable();
            missing.dedup_by(|a, b| a.written == b.written);
            self.classify_missing(reader, &mut missing)?;
            missing.sort_by_key(|reference| reference.external);
            Ok(Neighbors { types, assets, total: adjacent.len(), missing })
        })
    }

    /// A range of the assets that have edges, those with most first; and how many have any.
    pub(crate) fn hubs(&self, range: Range<usize>) -> Result<(Vec<Asset>, usize)> {
        self.with_graph(|reader, graph| {
            let degree =
                |id| graph.neighbours(id, Direction::Deps).chain(graph.neighbours(id, Direction::Users)).count();
            let ranked = (0..graph.bound() as i64).map(|id| (Reverse(degree(id)), id));
            let mut ranked: Vec<_> = ranked.filter(|(Reverse(degree), _)| *degree > 0).collect();
            ranked.sort_unstable();
            Ok((reader.assets(ranked.iter().take(range.end).skip(range.start).map(|&(_, id)| id))?, ranked.len()))
        })
    }
}
