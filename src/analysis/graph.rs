//! What an asset needs, and what needs it.

use std::collections::HashSet;

use crate::model::{Asset, AssetId, AssetRef, Direction, Guid, Result};
use crate::snapshot::{Snapshot, users};

/// A walk that visits more assets than this is worth loading the whole graph for.
const SHORT_WALK: usize = 512;

/// The assets one step away, by path.
pub(crate) fn neighbors(snapshot: &Snapshot, asset: AssetRef, direction: Direction) -> Result<Vec<Asset>> {
    snapshot.catalog.assets_by_path(users::neighbors(snapshot, snapshot.resolve(asset)?, direction)?)
}

/// The other assets any number of steps away, by path.
pub(crate) fn closure(snapshot: &Snapshot, asset: AssetRef, direction: Direction) -> Result<Vec<Asset>> {
    let catalog = snapshot.catalog;
    let start = snapshot.resolve(asset)?;
    let mut found = vec![start];
    let mut seen = HashSet::from([start]);
    let mut next = 0;
    while let Some(&id) = found.get(next) {
        if found.len() > SHORT_WALK {
            found = walk(snapshot, start, direction)?;
            break;
        }
        found.extend(users::neighbors(snapshot, id, direction)?.into_iter().filter(|id| seen.insert(*id)));
        next += 1;
    }
    catalog.assets_by_path(found.into_iter().skip(1))
}

/// As [`closure`], but GUIDs alone, nearest first.
pub(crate) fn reach(snapshot: &Snapshot, asset: AssetRef, direction: Direction) -> Result<Vec<Guid>> {
    let graph = snapshot.catalog.graph()?;
    let ids = walk(snapshot, snapshot.resolve(asset)?, direction)?;
    Ok(ids.into_iter().skip(1).filter_map(|id| graph.guid(id)).collect())
}

/// `start` and all that can be reached from it in memory, nearest first.
fn walk(snapshot: &Snapshot, start: AssetId, direction: Direction) -> Result<Vec<AssetId>> {
    if !snapshot.engine.folders_are_assets() {
        return Ok(snapshot.catalog.graph()?.reach([start], direction));
    }
    let graph = snapshot.graph()?;
    let mut seen = graph.empty_set();
    Ok(match direction {
        Direction::Deps => graph.walk([start], |id| seen.insert(id)),
        Direction::Users => graph.walk_up(start, |id| seen.insert(id)),
    })
}
