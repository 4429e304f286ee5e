//! Files with equal content.

use std::cmp::Reverse;

use crate::model::{Asset, Result};
use crate::project::AssetDb;

impl AssetDb {
    /// Groups of assets with the same bytes, each by path. The group that wastes most comes first,
    /// and empty files are left out.
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed).
    pub fn dupes(&self) -> Result<Vec<Vec<Asset>>> {
        let twins = self.read(|reader| reader.check_indexed().and_then(|()| reader.assets(reader.twins()?)))?;
        let mut groups: Vec<_> = twins.chunk_by(|a, b| a.hash == b.hash).map(<[Asset]>::to_vec).collect();
        groups.sort_by_cached_key(|group| (Reverse(group[0].size * (group.len() as u64 - 1)), group[0].path.clone()));
        Ok(groups)
    }
}
