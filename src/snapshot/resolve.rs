//! From the name that a user gives to the asset that it means.

use crate::catalog::Reader;
use crate::model::{AssetId, AssetRef, Error, Result, fold, join};

const MAX_SUGGESTIONS: usize = 3;

/// A sub-asset's GUID gives its parent, and a path in the wrong case still finds its asset.
pub(super) fn resolve(catalog: &Reader, asset: AssetRef) -> Result<AssetId> {
    let (guid, path) = match asset {
        AssetRef::Guid(guid) => (Some(guid), None),
        AssetRef::Text(text) => (text.trim().parse().ok(), join("", text.strip_prefix("res://").unwrap_or(text))),
    };
    if let Some(guid) = guid
        && let Some(id) = catalog.owner_of(guid)?
    {
        return Ok(id);
    }
    let mut suggestions = Vec::new();
    if let Some(path) = path {
        if let Some(found) = catalog.locate(&path)? {
            return Ok(found.id);
        }
        if guid.is_none() {
            suggestions = similar_paths(catalog, &path)?;
        }
    }
    Err(Error::NotFound { asset: asset.to_string(), suggestions })
}

/// The paths whose file names are nearest to that of `path`; of equals, the nearest path first.
fn similar_paths(catalog: &Reader, path: &str) -> Result<Vec<String>> {
    let path = fold(path);
    let typed = path.rsplit('/').next().unwrap_or_default();
    let mut near = Vec::new();
    catalog.each_name(|candidate, name| {
        if let Some(distance) = distance_if_near(typed, name) {
            near.push((distance, strsim::levenshtein(&path, &fold(candidate)), candidate.to_owned()));
        }
    })?;
    near.sort_unstable();
    let best = near.first().map(|(distance, ..)| *distance);
    near.retain(|(distance, ..)| Some(*distance) == best);
    Ok(near.into_iter().take(MAX_SUGGESTIONS).map(|(.., path)| path).collect())
}

fn distance_if_near(typed: &str, name: &str) -> Option<usize> {
    fn stem(name: &str) -> &str {
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }
    if name == typed {
        return Some(0);
    }
    let is_its_sidecar = typed.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'));
    if stem(name) == stem(typed) || is_its_sidecar {
        return Some(1);
    }
    let allowed = (stem(typed).len() / 4).clamp(1, 3);
    if name.len().abs_diff(typed.len()) > allowed {
        return None;
    }
    Some(strsim::osa_distance(typed, name)).filter(|&distance| distance <= allowed)
}
