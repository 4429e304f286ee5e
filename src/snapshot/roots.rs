//! The assets that a game starts from: those that `Assets.toml` names, its code, and those that its engine loads.
//!
//! This is the only list. `unused`, `why`, `rm`, `mv` and `pack` all take it from here.

use super::view::Snapshot;
use crate::config::Pattern;
use crate::model::listing::CONFIG_FILE;
use crate::model::{AssetId, AssetPath, AssetRef, Error, Result};

/// A file that the game loads without a reference to it.
pub(crate) struct Root {
    pub id: AssetId,
    pub path: AssetPath,
    /// The entry of `roots` in `Assets.toml` that names it; `None` for code, or one of the engine's.
    pub entry: Option<String>,
}

impl Root {
    /// Whether `Assets.toml` makes it one, rather than the engine.
    pub fn is_configured(&self, snapshot: &Snapshot) -> bool {
        self.entry.is_some() || snapshot.setup().is_ok_and(|setup| setup.layout.is_code(self.path.as_str()))
    }
}

pub(crate) struct Roots {
    /// By path. A file comes once for each entry that names it.
    pub found: Vec<Root>,
    /// What is wrong with the first entry that names no file.
    bad_entry: Option<Error>,
}

impl Roots {
    /// Each root once, by path. An entry that names no file is an error, since all that it should
    /// have kept would look unused.
    pub fn ids(self) -> Result<Vec<AssetId>> {
        if let Some(error) = self.bad_entry {
            return Err(error);
        }
        let mut ids: Vec<_> = self.found.iter().map(|root| root.id).collect();
        ids.dedup();
        Ok(ids)
    }
}

pub(crate) fn roots(snapshot: &Snapshot) -> Result<Roots> {
    let files = snapshot.catalog.file_paths()?;
    let mut roots = Roots { found: Vec::new(), bad_entry: None };
    for entry in &snapshot.setup()?.config.roots {
        match files_named(snapshot, &files, entry) {
            Ok(named) => {
                roots.found.extend(named.into_iter().map(|(id, path)| Root { id, path, entry: Some(entry.clone()) }))
            }
            Err(error @ (Error::NotFound { .. } | Error::Invalid(_))) => {
                let path = snapshot.workspace.on_disk(CONFIG_FILE);
                roots.bad_entry.get_or_insert(Error::Config { path, message: format!("in `roots`: {error}") });
            }
            Err(error) => return Err(error),
        }
    }
    for id in snapshot.engine.roots(snapshot.catalog, &*snapshot.files, &files)? {
        roots.found.extend(snapshot.catalog.asset(id)?.map(|asset| Root { id, path: asset.path, entry: None }));
    }
    let layout = &snapshot.setup()?.layout;
    let code = files.into_iter().filter(|(_, path)| layout.is_code(path.as_str()));
    roots.found.extend(code.map(|(id, path)| Root { id, path, entry: None }));
    roots.found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(roots)
}

/// The files that `entries` name, as the entries of `roots` would. One that names none is an error.
pub(crate) fn find_files(snapshot: &Snapshot, entries: &[String]) -> Result<Vec<AssetId>> {
    let files = snapshot.catalog.file_paths()?;
    let mut ids = Vec::new();
    for entry in entries {
        ids.extend(files_named(snapshot, &files, entry)?.into_iter().map(|(id, _)| id));
    }
    Ok(ids)
}

/// Those of `files` that `entry` names as a path, a GUID, a folder or a glob.
fn files_named(snapshot: &Snapshot, files: &[(AssetId, AssetPath)], entry: &str) -> Result<Vec<(AssetId, AssetPath)>> {
    let not_found = match snapshot.resolve(AssetRef::Text(entry)) {
        Ok(id) => match files.iter().find(|(file, _)| *file == id) {
            Some(file) => return Ok(vec![file.clone()]),
            // It is a folder that is an asset too, and stands for what it holds.
            None => None,
        },
        Err(error @ Error::NotFound { .. }) => Some(error),
        Err(error) => return Err(error),
    };
    let glob = Pattern::new(entry, &snapshot.setup()?.config.source_directories).map_err(Error::Invalid)?;
    let matched: Vec<_> = files.iter().filter(|(_, path)| glob.matches(path.as_str())).cloned().collect();
    match not_found {
        Some(error) if matched.is_empty() => Err(error),
        _ => Ok(matched),
    }
}
