//! From GUIDs to paths and back, and what has happened lately.

use super::AssetDb;
use crate::catalog::Reader;
use crate::model::{Asset, AssetPath, AssetRef, Error, Event, Guid, Result, fold, join};

const MAX_SUGGESTIONS: usize = 3;

impl AssetDb {
    /// Whether a diff pass has ever finished. Until one has, questions give [`Error::NotIndexed`].
    ///
    /// # Errors
    /// If the catalog cannot be read.
    pub fn is_indexed(&self) -> Result<bool> {
        self.peek(|reader| reader.is_indexed())
    }

    /// The asset with this GUID or path. A sub-asset's GUID gives its parent, and a path in the
    /// wrong case still finds its asset.
    ///
    /// # Errors
    /// [`Error::NotFound`], with paths that look like the one given, or [`Error::NotIndexed`].
    pub fn asset<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Asset> {
        let asset = asset.into();
        if let AssetRef::Guid(guid) = asset
            && let Some(found) = self.peek(|reader| reader.asset_with(guid))?
        {
            return Ok(found);
        }
        self.read(|reader| reader.asset(reader.resolve(asset)?)?.ok_or_else(|| not_found(asset, Vec::new())))
    }

    /// The GUID of the asset at `path`; `None` if there is none.
    ///
    /// # Errors
    /// [`Error::NotIndexed`], or [`Error::Invalid`] if the path leads out of the project.
    pub fn guid_of(&self, path: &str) -> Result<Option<Guid>> {
        let path = AssetPath::new(path)?;
        self.peek(|reader| match reader.locate(path.as_str())? {
            Some(found) => Ok(Some(found.guid)),
            None => reader.check_indexed().map(|()| None),
        })
    }

    /// The path of the asset with `guid`. This is the quickest look-up.
    ///
    /// # Errors
    /// [`Error::NotFound`] or [`Error::NotIndexed`].
    pub fn path_of(&self, guid: Guid) -> Result<AssetPath> {
        self.peek(|reader| reader.path_of(guid))?.map_or_else(|| Ok(self.asset(guid)?.path), Ok)
    }

    /// Every asset, by path.
    ///
    /// # Errors
    /// [`Error::NotIndexed`].
    pub fn assets(&self) -> Result<Vec<Asset>> {
        self.assets_in("")
    }

    /// The assets anywhere below `folder`, by path.
    ///
    /// # Errors
    /// [`Error::NotIndexed`], or [`Error::Invalid`] if the folder lies outside the project.
    pub fn assets_in(&self, folder: &str) -> Result<Vec<Asset>> {
        let folder = join("", folder).map_or_else(|| AssetPath::new(folder).map(|path| path.to_string()), Ok)?;
        self.read(|reader| reader.check_indexed().and_then(|()| reader.assets_below(&folder)))
    }

    /// The number of the latest event; 0 before the first.
    ///
    /// # Errors
    /// If the catalog cannot be read.
    pub fn last_seq(&self) -> Result<u64> {
        self.peek(|reader| reader.last_seq())
    }

    /// The first `limit` events after number `seq`, from any process. The latest 65,536 are kept;
    /// asking for older ones gives a single [`Reset`](crate::EventKind::Reset).
    ///
    /// # Errors
    /// If the catalog cannot be read.
    pub fn events_since(&self, seq: u64, limit: usize) -> Result<Vec<Event>> {
        self.read(|reader| reader.events_since(seq, limit))
    }
}

impl Reader<'_> {
    pub(crate) fn check_indexed(&self) -> Result<()> {
        if self.is_indexed()? { Ok(()) } else { Err(Error::NotIndexed) }
    }

    /// The row of the asset that `asset` names.
    pub(crate) fn resolve(&self, asset: AssetRef) -> Result<i64> {
        let (guid, path) = match asset {
            AssetRef::Guid(guid) => (Some(guid), None),
            AssetRef::Text(text) => (text.trim().parse().ok(), join("", text.strip_prefix("res://").unwrap_or(text))),
        };
        if let Some(guid) = guid
            && let Some(id) = self.id_with(guid)?.map_or_else(|| self.parent_of(guid), |id| Ok(Some(id)))?
        {
            return Ok(id);
        }
        if let Some(found) = path.as_ref().map(|path| self.locate(path)).transpose()?.flatten() {
            return Ok(found.id);
        }
        self.check_indexed()?;
        let suggestions = path.filter(|_| guid.is_none()).map(|path| self.similar_paths(&path)).transpose()?;
        Err(not_found(asset, suggestions.unwrap_or_default()))
    }

    /// The paths whose file names are nearest to that of `path`; of equals, the nearest path first.
    fn similar_paths(&self, path: &str) -> Result<Vec<String>> {
        let path = fold(path);
        let typed = path.rsplit('/').next().unwrap_or_default();
        let stem = |name: &str| name.rsplit_once('.').map_or(name.len(), |(stem, _)| stem.len());
        let allowed = (stem(typed) / 4).clamp(1, 3);
        let mut near = Vec::new();
        self.each_name(|candidate, name| {
            let is_sidecar_of = typed.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'));
            let distance = match name.len().abs_diff(typed.len()) <= allowed {
                _ if name == typed => 0,
                _ if name[..stem(name)] == typed[..stem(typed)] || is_sidecar_of => 1,
                true => strsim::osa_distance(typed, name),
                false => usize::MAX,
            };
            if distance <= allowed {
                near.push((distance, strsim::levenshtein(&path, &fold(candidate)), candidate.to_owned()));
            }
        })?;
        near.sort_unstable();
        let best = near.first().map(|(distance, ..)| *distance);
        Ok(near
            .into_iter()
            .filter(|(distance, ..)| Some(*distance) == best)
            .take(MAX_SUGGESTIONS)
            .map(|(.., path)| path)
            .collect())
    }
}

fn not_found(asset: AssetRef, suggestions: Vec<String>) -> Error {
    Error::NotFound { asset: asset.to_string(), suggestions }
}
