//! What an asset needs, and what needs it.

use std::collections::HashSet;

use super::AssetDb;
use crate::catalog::Reader;
use crate::model::graph::Graph;
use crate::model::{Asset, AssetRef, Direction, Edge, Guid, Result};

/// A walk that visits more assets than this is worth loading the whole graph for.
const SHORT_WALK: usize = 512;

impl AssetDb {
    /// What `asset` refers to directly, by path.
    ///
    /// # Errors
    /// [`NotFound`](crate::Error::NotFound) or [`NotIndexed`](crate::Error::NotIndexed), as for every question below.
    pub fn deps<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Vec<Asset>> {
        self.neighbours(asset.into(), Direction::Deps)
    }

    /// What refers directly to `asset` or to one of its sub-assets, by path.
    pub fn users<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Vec<Asset>> {
        self.neighbours(asset.into(), Direction::Users)
    }

    /// All that `asset` needs, however indirectly, by path. Cycles are fine, and it is left out itself.
    pub fn all_deps<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Vec<Asset>> {
        self.closure(asset.into(), Direction::Deps)
    }

    /// All that needs `asset`, however indirectly, by path.
    pub fn all_users<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Vec<Asset>> {
        self.closure(asset.into(), Direction::Users)
    }

    /// As [`all_deps`](Self::all_deps) or [`all_users`](Self::all_users), but GUIDs alone, nearest
    /// first. It walks a copy of the graph in memory, so it is far quicker for large answers.
    pub fn reach<'a>(&self, asset: impl Into<AssetRef<'a>>, direction: Direction) -> Result<Vec<Guid>> {
        let asset = asset.into();
        self.with_graph(|reader, graph| {
            let ids = graph.reach([reader.resolve(asset)?], direction);
            Ok(ids.into_iter().skip(1).filter_map(|id| graph.guid(id)).collect())
        })
    }

    /// Every edge, sorted.
    pub fn edges(&self) -> Result<Vec<Edge>> {
        self.read(|reader| reader.check_indexed().and_then(|()| reader.edges(None)))
    }

    /// The edges out of `asset` or into it, each with the file and line where it is written.
    pub fn edges_of<'a>(&self, asset: impl Into<AssetRef<'a>>, direction: Direction) -> Result<Vec<Edge>> {
        let asset = asset.into();
        self.read(|reader| reader.edges(Some((reader.resolve(asset)?, direction))))
    }

    /// Runs `ask` on one snapshot of the catalog and its graph.
    pub(crate) fn with_graph<T>(&self, ask: impl FnOnce(&Reader, &Graph) -> Result<T>) -> Result<T> {
        self.read(|reader| {
            reader.check_indexed()?;
            ask(reader, &*reader.graph()?)
        })
    }

    fn neighbours(&self, asset: AssetRef, direction: Direction) -> Result<Vec<Asset>> {
        self.read(|reader| reader.assets_by_path(reader.neighbours(reader.resolve(asset)?, direction)?))
    }

    fn closure(&self, asset: AssetRef, direction: Direction) -> Result<Vec<Asset>> {
        self.read(|reader| {
            let start = reader.resolve(asset)?;
            let (mut found, mut seen, mut next) = (vec![start], HashSet::from([start]), 0);
            while let Some(&id) = found.get(next) {
                if found.len() > SHORT_WALK {
                    found = reader.graph()?.reach([start], direction);
                    break;
                }
                found.extend(reader.neighbours(id, direction)?.into_iter().filter(|id| seen.insert(*id)));
                next += 1;
            }
            reader.assets_by_path(found.into_iter().skip(1))
        })
    }
}
