//! Finding an artifact that has been cooked already.

use std::fs;

use super::run::Run;
use crate::cache::Shelf;
use crate::format::Artifact;
use crate::import::key::{InputQuery, Recorded};
use crate::import::trailer::{Trailer, query_lists};
use crate::model::record::Record;
use crate::model::{Hash, Result};
use crate::workspace::artifacts::key_and_trailer;

/// An artifact's bytes, with the asset's own GUID in them.
pub(super) struct Found {
    pub bytes: Vec<u8>,
    pub recorded: Recorded,
    /// Encoded.
    pub findings: Vec<u8>,
    pub is_from_team: bool,
}

/// Looks in the asset's own artifacts, then the local store, then the team cache.
pub(super) fn find_cooked(run: &Run, asset: &Record, variant: &str, base: Hash) -> Result<Option<Found>> {
    let artifacts = &run.workspace.artifacts;
    let search = Search { run, asset, base };
    // A variant whose settings are the default one's has the same artifact.
    let own_variants: &[&str] = if variant.is_empty() { &[""] } else { &[variant, ""] };
    for variant in own_variants {
        let path = artifacts.path(asset.guid, variant);
        if let Some((_, trailer)) = key_and_trailer(&path)
            && trailer.base == base
            && let Some(found) =
                search.fetch(&Vec::from_iter(trailer.recorded.0.into_keys()), |_| fs::read(&path).ok())?
        {
            return Ok(Some(found));
        }
    }
    if let Some(found) = search.in_store(|shelf, key| artifacts.store.get(shelf, key))? {
        return Ok(Some(found));
    }
    let Some(team) = run.team else { return Ok(None) };
    Ok(search.in_store(|shelf, key| team.cache.get(shelf, key))?.map(|found| Found { is_from_team: true, ..found }))
}

struct Search<'a> {
    run: &'a Run<'a>,
    asset: &'a Record,
    base: Hash,
}

impl Search<'_> {
    fn in_store(&self, get: impl Fn(Shelf, Hash) -> Option<Vec<u8>>) -> Result<Option<Found>> {
        let artifact = |key| get(Shelf::Artifacts, key);
        // Most cooks read nothing but their source.
        if let Some(found) = self.fetch(&[], artifact)? {
            return Ok(Some(found));
        }
        for queries in query_lists(get(Shelf::Inputs, self.base)) {
            if let Some(found) = self.fetch(&queries, artifact)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The artifact that a cook which made `queries` would give today.
    fn fetch(&self, queries: &[InputQuery], get: impl FnOnce(Hash) -> Option<Vec<u8>>) -> Result<Option<Found>> {
        let recorded = match queries {
            [] => Recorded::default(),
            _ => self.run.workspace.read(|reader| self.run.resolver(self.asset).answers(reader, queries))?,
        };
        let key = recorded.full_key(self.base);
        let Some(mut bytes) = get(key) else { return Ok(None) };
        let Some(artifact) = Artifact::parse(&bytes).filter(|artifact| artifact.import_key == key) else {
            return Ok(None);
        };
        let findings = Trailer::findings_in(artifact.inputs).to_vec();
        // Equal sources share a key, so this may have been cooked for another asset.
        if artifact.guid != self.asset.guid {
            bytes = Artifact { guid: self.asset.guid, ..artifact }.to_bytes();
        }
        Ok(Some(Found { bytes, recorded, findings, is_from_team: false }))
    }
}
