//! Files with equal content, and which of them are used.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::unused::{UnusedOptions, unused};
use crate::model::{Asset, AssetPath, Direction, Error, Result, named_enum};
use crate::snapshot::sizes::true_size;
use crate::snapshot::{Snapshot, users};

named_enum! {
    /// Whether the game needs an asset, as [`unused`](crate::AssetDb::unused) sees it.
    pub enum AssetUsage {
        /// A root reaches it.
        Used = "used",
        /// No root reaches it, but it is set apart, only probably unused, or in doubt.
        Maybe = "maybe",
        /// No use of it could be found.
        Unused = "unused",
        /// The project's roots are not known.
        Unknown = "unknown",
    }
}

/// One of several files with equal content.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Duplicate {
    /// The file. A Git LFS pointer has the size of its file.
    pub asset: Asset,
    /// Whether the game needs it.
    pub usage: AssetUsage,
    /// How many assets refer to it directly.
    pub users: u64,
}

/// Each group is by path, and the one that wastes most comes first.
pub(crate) fn dupes(snapshot: &Snapshot) -> Result<Vec<Vec<Asset>>> {
    let assets = snapshot.catalog.assets(snapshot.catalog.duplicate_contents()?)?;
    let mut groups: Vec<_> = assets.chunk_by(|a, b| a.hash == b.hash).map(<[Asset]>::to_vec).collect();
    for group in &mut groups {
        let size = true_size(&*snapshot.files, &group[0].path, group[0].size);
        group.iter_mut().for_each(|asset| asset.size = size);
    }
    let wasted = |group: &[Asset]| group[0].size.saturating_mul(group.len() as u64 - 1);
    groups.sort_by_cached_key(|group| (Reverse(wasted(group)), group[0].path.clone()));
    Ok(groups)
}

/// As [`dupes`], with the use of each copy.
pub(crate) fn dupes_with_usage(snapshot: &Snapshot) -> Result<Vec<Vec<Duplicate>>> {
    let groups = dupes(snapshot)?;
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    let unreached = unreached(snapshot)?;
    let describe = |asset: Asset| {
        let usage = match &unreached {
            Some(unreached) => unreached.get(&asset.path).copied().unwrap_or(AssetUsage::Used),
            None => AssetUsage::Unknown,
        };
        let users = users::neighbors(snapshot, snapshot.resolve(asset.guid.into())?, Direction::Users)?;
        Ok(Duplicate { asset, usage, users: users.len() as u64 })
    };
    groups.into_iter().map(|group| group.into_iter().map(describe).collect()).collect()
}

/// The files that no root reaches; `None` if the roots are not known.
fn unreached(snapshot: &Snapshot) -> Result<Option<HashMap<AssetPath, AssetUsage>>> {
    let answer = match unused(snapshot, &[], &UnusedOptions::new()) {
        Ok(answer) if !answer.lacks_roots => answer,
        // An entry of `roots` that names nothing is no reason to hide the duplicates.
        Ok(_) | Err(Error::Config { .. }) => return Ok(None),
        Err(error) => return Err(error),
    };
    let mut usages: HashMap<_, _> = answer.unused.into_iter().map(|asset| (asset.path, AssetUsage::Unused)).collect();
    let less_certain = answer.set_apart.into_iter().chain(answer.probably_unused).map(|entry| entry.asset.path);
    usages.extend(less_certain.chain(answer.in_doubt).map(|path| (path, AssetUsage::Maybe)));
    Ok(Some(usages))
}
