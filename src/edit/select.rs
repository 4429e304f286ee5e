//! From the names that a caller gives to the assets and files that an edit concerns.

use std::collections::HashSet;

use super::planner::Planner;
use crate::model::listing::ancestors;
use crate::model::record::Record;
use crate::model::{AssetPath, AssetRef, AssetType, Error, Guid, Result};
use crate::registry::is_same_path;

/// One asset, or one folder with the assets below it.
pub(super) struct Selected {
    pub path: AssetPath,
    pub is_folder: bool,
    /// Whether it was named by a path in another letter case.
    pub is_miscased: bool,
    /// By path. Where folders are assets, the first is the folder itself.
    pub assets: Vec<Record>,
}

impl Selected {
    /// The outermost symbolic link within this on the way to `asset`, which may be that itself.
    pub fn link_to<'p>(&self, planner: &Planner, asset: &'p AssetPath) -> Option<&'p str> {
        if !planner.setup.layout.follow_links {
            return None;
        }
        let steps = ancestors(asset.as_str()).take_while(|step| step.len() >= self.path.as_str().len());
        steps.filter(|step| planner.on_disk(step).is_symlink()).last()
    }
}

/// What `targets` name, in their order, less those that another one covers.
pub(super) fn select(planner: &Planner, targets: &[AssetRef]) -> Result<Vec<Selected>> {
    let mut all = targets.iter().map(|&target| select_one(planner, target)).collect::<Result<Vec<_>>>()?;
    if let Some(code) = all.iter().find(|each| planner.setup.layout.is_code(each.path.as_str())) {
        return Err(Error::refused(format!(
            "{} is outside the source directories, and is only read for its references; change it with your own tools",
            code.path
        )));
    }
    let folders: HashSet<_> = all.iter().filter(|each| each.is_folder).map(|each| each.path.clone()).collect();
    let mut seen = HashSet::new();
    all.retain(|each| {
        !ancestors(each.path.folder()).any(|above| folders.contains(above)) && seen.insert(each.path.clone())
    });
    Ok(all)
}

/// As [`select`], but it refuses a source directory, whose absence would stop every pass.
pub(super) fn select_movable(planner: &Planner, targets: &[AssetRef]) -> Result<Vec<Selected>> {
    let selected = select(planner, targets)?;
    selected.iter().try_for_each(|each| planner.require_unreserved(&each.path))?;
    match selected.iter().find(|each| planner.setup.layout.sources.iter().any(|root| each.path == root.as_str())) {
        Some(root) => {
            Err(Error::refused(format!("{} is a source directory; name what is inside it instead", root.path)))
        }
        None => Ok(selected),
    }
}

pub(super) fn assets_of(selected: &[Selected]) -> impl Iterator<Item = &Record> {
    selected.iter().flat_map(|each| &each.assets)
}

fn select_one(planner: &Planner, target: AssetRef) -> Result<Selected> {
    let (path, guid) = match target {
        AssetRef::Guid(guid) => (None, Some(guid)),
        AssetRef::Text(text) => {
            (AssetPath::new(text.strip_prefix("res://").unwrap_or(text)).ok(), text.parse::<Guid>().ok())
        }
    };
    if let Some(path) = &path
        && planner.catalog.listing(path.as_str())?.is_some()
    {
        return select_folder(planner, path);
    }
    let record = planner.snapshot.record(target)?;
    if guid.is_some_and(|guid| guid != record.guid) {
        return Err(Error::refused(format!(
            "{target} is only a part of {}; name the file to edit it whole",
            record.path
        )));
    }
    let is_miscased = guid.is_none() && path.is_some_and(|path| !is_same_path(&path, &record.path));
    if record.asset_type == AssetType::Folder {
        return Ok(Selected { is_miscased, ..select_folder(planner, &record.path)? });
    }
    Ok(Selected { path: record.path.clone(), is_folder: false, is_miscased, assets: vec![record] })
}

fn select_folder(planner: &Planner, path: &AssetPath) -> Result<Selected> {
    let mut assets = Vec::from_iter(planner.catalog.record_at(path.as_str())?);
    assets.extend(planner.catalog.records_below(path.as_str())?);
    Ok(Selected { path: path.clone(), is_folder: true, is_miscased: false, assets })
}
