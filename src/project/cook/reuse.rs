//! Finding an artifact that has been cooked already, and offering one to others.
//!
//! What a cook will read is known only afterwards, so a store is asked twice: by base key for the
//! questions that earlier cooks asked, then by the full key that today's answers give.

use std::fs;

use serde::{Deserialize, Serialize};

use super::Team;
use super::attempt::Attempt;
use crate::cache::Shelf;
use crate::format::Artifact;
use crate::import::key::{Question, Recorded, decode, encode};
use crate::model::{Hash, Result};
use crate::project::artifacts::outline;
use crate::project::keys::Trail;

/// The most lists of questions that are kept under one base key.
const MAX_LISTS: usize = 8;

/// The end of an artifact: enough to tell, with no catalog, whether it is still right.
#[derive(Serialize, Deserialize)]
pub(in crate::project) struct Trailer {
    pub base: Hash,
    pub recorded: Recorded,
}

/// An artifact's bytes, with the asset's own GUID in them.
pub(super) struct Found {
    pub bytes: Vec<u8>,
    pub recorded: Recorded,
    pub is_from_team: bool,
}

/// Puts the questions of `recorded` at the front of the lists that `get` gives.
pub(in crate::project) fn remember_questions(
    recorded: &Recorded,
    get: impl FnOnce() -> Option<Vec<u8>>,
    put: impl FnOnce(&[u8]),
) {
    // The empty list is always tried, so it need not be stored.
    if recorded.0.is_empty() {
        return;
    }
    let (questions, mut lists) = (Vec::from_iter(recorded.0.keys().cloned()), question_lists(get()));
    if !lists.contains(&questions) {
        lists.insert(0, questions);
        lists.truncate(MAX_LISTS);
        put(&encode(&lists));
    }
}

fn question_lists(bytes: Option<Vec<u8>>) -> Vec<Vec<Question>> {
    bytes.and_then(|bytes| decode(&bytes)).unwrap_or_default()
}

impl Team {
    /// Returns whether the cache now has the artifact.
    pub(super) fn share(&self, base: Hash, recorded: &Recorded, artifact: &[u8]) -> bool {
        let mut has_arrived = self.cache.put(Shelf::Artifacts, recorded.full_key(base), artifact);
        if has_arrived {
            let put = |lists: &[u8]| has_arrived = self.cache.put(Shelf::Inputs, base, lists);
            remember_questions(recorded, || self.cache.get(Shelf::Inputs, base), put);
        }
        has_arrived
    }
}

impl Attempt<'_> {
    /// Looks in the asset's own artifacts, then the local store, then the team cache.
    pub(super) fn find_cooked(&self) -> Result<Option<Found>> {
        let db = self.run.db;
        let variants = [self.import.variant.as_str(), ""];
        for variant in &variants[usize::from(self.import.variant.is_empty())..] {
            let path = db.artifact_path(self.asset.guid, variant);
            let Some((_, trailer)) = outline(&path).filter(|(_, trailer)| trailer.base == self.base) else { continue };
            if let found @ Some(_) =
                self.fetch(&Vec::from_iter(trailer.recorded.0.into_keys()), |_| fs::read(&path).ok())?
            {
                return Ok(found);
            }
        }
        if let found @ Some(_) = self.search(|shelf, key| db.store().get(shelf, key))? {
            return Ok(found);
        }
        let Some(team) = self.run.team else { return Ok(None) };
        Ok(self.search(|shelf, key| team.cache.get(shelf, key))?.map(|found| Found { is_from_team: true, ..found }))
    }

    fn search(&self, get: impl Fn(Shelf, Hash) -> Option<Vec<u8>>) -> Result<Option<Found>> {
        let artifact = |key| get(Shelf::Artifacts, key);
        if let found @ Some(_) = self.fetch(&[], artifact)? {
            return Ok(found);
        }
        let lists = question_lists(get(Shelf::Inputs, self.base));
        lists.iter().take(MAX_LISTS).find_map(|questions| self.fetch(questions, artifact).transpose()).transpose()
    }

    fn fetch(&self, questions: &[Question], get: impl FnOnce(Hash) -> Option<Vec<u8>>) -> Result<Option<Found>> {
        let recorded = match questions {
            [] => Recorded::default(),
            _ => self.run.db.read(|reader| self.oracle().answers(reader, questions, &mut Trail::default()))?,
        };
        let key = recorded.full_key(self.base);
        let Some(bytes) = get(key) else { return Ok(None) };
        let Some(artifact) = Artifact::parse(&bytes).filter(|artifact| artifact.import_key == key) else {
            return Ok(None);
        };
        // Equal sources share a key, so this may have been cooked for another asset.
        let renamed =
            (artifact.guid != self.asset.guid).then(|| Artifact { guid: self.asset.guid, ..artifact }.to_bytes());
        Ok(Some(Found { bytes: renamed.unwrap_or(bytes), recorded, is_from_team: false }))
    }
}
