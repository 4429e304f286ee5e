//! Files with equal content.

use std::cmp::Reverse;

use crate::model::{Asset, Result};
use crate::snapshot::Snapshot;

/// Each group is by path, and the one that wastes most comes first.
pub(crate) fn dupes(snapshot: &Snapshot) -> Result<Vec<Vec<Asset>>> {
    let assets = snapshot.catalog.assets(snapshot.catalog.duplicate_contents()?)?;
    let mut groups: Vec<_> = assets.chunk_by(|a, b| a.hash == b.hash).map(<[Asset]>::to_vec).collect();
    groups.sort_by_cached_key(|group| (Reverse(group[0].size * (group.len() as u64 - 1)), group[0].path.clone()));
    Ok(groups)
}
