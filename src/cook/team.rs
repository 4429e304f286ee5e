//! The team cache, as a run uses it.

use crate::cache::{Shelf, TeamCache};
use crate::import::key::Recorded;
use crate::import::trailer::with_queries_of;
use crate::model::{CacheId, Error, Hash, Result, SyncOptions};

pub(crate) struct Team {
    pub cache: TeamCache,
    pub id: CacheId,
}

impl Team {
    /// `None` if `options` name no cache.
    pub fn connect(options: &SyncOptions) -> Result<Option<Self>> {
        let Some(url) = &options.cache else { return Ok(None) };
        let cache = TeamCache::connect(url, options.cache_read_only)?;
        Ok(Some(Self { cache, id: CacheId(Hash::of(url.as_bytes()).to_i64()) }))
    }

    /// Uploads an artifact. Returns whether the cache now has all that is needed to find it.
    pub(super) fn share(&self, base: Hash, recorded: &Recorded, artifact: &[u8]) -> bool {
        if !self.cache.put(Shelf::Artifacts, recorded.full_key(base), artifact) {
            return false;
        }
        match with_queries_of(recorded, || self.cache.get(Shelf::Inputs, base)) {
            Some(lists) => self.cache.put(Shelf::Inputs, base, &lists),
            None => true,
        }
    }
}

/// Checks all that can be checked without the project.
pub(crate) fn check_options(options: &SyncOptions) -> Result<()> {
    let team = Team::connect(options)?;
    let Some((share, shares)) = options.shard else { return Ok(()) };
    if !(1..=shares).contains(&share) {
        return Err(Error::invalid(format!("there is no share {share} of {shares}; count them from 1")));
    }
    if team.is_none_or(|team| team.cache.is_read_only()) {
        return Err(Error::invalid("a shard is cooked into a team cache; name one that may be written"));
    }
    Ok(())
}
