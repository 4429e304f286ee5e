//! The weight of an asset with all that it needs.

use std::cmp::Reverse;

use super::survey::{Survey, mark};
use crate::model::{Asset, AssetRef, AssetType, Result};
use crate::project::AssetDb;

/// The source bytes that an asset pulls in. Every figure includes the asset itself.
#[derive(Clone, Debug, PartialEq, Eq)]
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
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Branch {
    /// The dependency.
    pub asset: Asset,
    /// Its bytes, and those of all that it needs.
    pub total: u64,
    /// The part that no other branch reaches: what dropping the reference would save.
    pub exclusive: u64,
}

impl AssetDb {
    /// What `asset` pulls in, what only it pulls in, and through which of its references.
    ///
    /// # Errors
    /// [`NotFound`](crate::Error::NotFound) or [`NotIndexed`](crate::Error::NotIndexed).
    pub fn size<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Size> {
        let asset = asset.into();
        self.with_survey(|survey| {
            let start = survey.reader.resolve(asset)?;
            let mut is_inside = survey.table(false);
            let inside = survey.walk([start], |id| mark(&mut is_inside, id));

            // A folder needs its files only for the sake of an asset that refers to it.
            let others = survey.nodes.iter().filter(|node| node.asset_type != AssetType::Folder).map(|node| node.id);
            let mut is_shared = survey.table(false);
            survey.walk(others.filter(|&id| !is_inside[id as usize]), |id| id != start && mark(&mut is_shared, id));
            let own: Vec<_> = inside.iter().copied().filter(|&id| !is_shared[id as usize]).collect();

            Ok(Size {
                assets: inside.len() as u64,
                exclusive_assets: own.len() as u64,
                total: survey.bytes(inside),
                exclusive: survey.bytes(own),
                branches: branches(survey, start)?,
            })
        })
    }
}

fn branches(survey: &Survey, start: i64) -> Result<Vec<Branch>> {
    // A folder has the files of its subfolders for branches already.
    let is_subfolder = |id| [start, id].iter().all(|&id| survey.node(id).asset_type == AssetType::Folder);
    let mut heads: Vec<_> = survey.deps(start).filter(|&id| !is_subfolder(id)).collect();
    heads.sort_unstable();
    heads.dedup();

    // For each asset, the first and the last branch to reach it.
    let mut visitors: Vec<Option<(usize, usize)>> = survey.table(None);
    let mut branches = Vec::with_capacity(heads.len());
    for (index, asset) in survey.reader.assets(heads.iter().copied())?.into_iter().enumerate() {
        let reached = survey.walk([heads[index]], |id| {
            let before = visitors[id as usize];
            visitors[id as usize] = Some((before.map_or(index, |(first, _)| first), index));
            id != start && before.is_none_or(|(_, last)| last != index)
        });
        branches.push(Branch { asset, total: survey.bytes(reached), exclusive: 0 });
    }
    for node in survey.nodes.iter().filter(|node| node.id != start) {
        if let Some((first, _)) = visitors[node.id as usize].filter(|(first, last)| first == last) {
            branches[first].exclusive += node.size;
        }
    }
    branches.sort_by_cached_key(|branch| (Reverse(branch.total), branch.asset.path.clone()));
    Ok(branches)
}
