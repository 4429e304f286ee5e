//! The assets that a game starts from: those that `Assets.toml` names, and those that its engine loads.
//!
//! This is the only list. `unused`, `why`, `rm`, `mv` and `pack` all take it from here.

use super::AssetDb;
use super::setup::CONFIG_FILE;
use crate::catalog::Reader;
use crate::config::{Config, Pattern};
use crate::model::{AssetPath, AssetRef, Error, ProjectKind, Result};

/// The files that Godot reads without being told to.
const GODOT_FILES: [&str; 4] = ["project.godot", "override.cfg", "export_presets.cfg", "default_bus_layout.tres"];

/// A file that the game loads without a reference to it.
pub(crate) struct Root {
    pub id: i64,
    pub path: AssetPath,
    /// The entry of `roots` in `Assets.toml` that names it; `None` for one of the engine's.
    pub entry: Option<String>,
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
    pub fn ids(self) -> Result<Vec<i64>> {
        if let Some(error) = self.bad_entry {
            return Err(error);
        }
        let mut ids: Vec<_> = self.found.iter().map(|root| root.id).collect();
        ids.dedup();
        Ok(ids)
    }
}

impl AssetDb {
    pub(super) fn roots(&self, reader: &Reader) -> Result<Roots> {
        let config = &self.setup()?.config;
        let files = reader.file_paths()?;
        let mut roots = Roots { found: Vec::new(), bad_entry: None };
        for entry in &config.roots {
            match files_named(reader, &files, entry, config) {
                Ok(named) => {
                    let root = |(id, path)| Root { id, path, entry: Some(entry.clone()) };
                    roots.found.extend(named.into_iter().map(root));
                }
                Err(error @ (Error::NotFound { .. } | Error::Invalid(_))) => {
                    let path = self.root().join(CONFIG_FILE);
                    roots.bad_entry.get_or_insert(Error::Config { path, message: format!("in `roots`: {error}") });
                }
                Err(error) => return Err(error),
            }
        }
        let mut in_bundles = Vec::new();
        if self.kind() == ProjectKind::Unity {
            in_bundles = reader.sidecars_setting("assetBundleName")?;
        }
        for id in in_bundles {
            roots.found.extend(reader.asset(id)?.map(|asset| Root { id, path: asset.path, entry: None }));
        }
        let engines_own = files.into_iter().filter(|(_, path)| is_engines_root(self.kind(), path));
        roots.found.extend(engines_own.map(|(id, path)| Root { id, path, entry: None }));
        roots.found.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(roots)
    }
}

/// The files that `entries` name, as the entries of `roots` would. One that names none is an error.
pub(crate) fn find_files(reader: &Reader, entries: &[String], config: &Config) -> Result<Vec<i64>> {
    let files = reader.file_paths()?;
    let mut ids = Vec::new();
    for entry in entries {
        ids.extend(files_named(reader, &files, entry, config)?.into_iter().map(|(id, _)| id));
    }
    Ok(ids)
}

/// Those of `files` that `entry` names as a path, a GUID, a folder or a glob.
fn files_named(
    reader: &Reader,
    files: &[(i64, AssetPath)],
    entry: &str,
    config: &Config,
) -> Result<Vec<(i64, AssetPath)>> {
    let exact = reader.resolve(AssetRef::Text(entry));
    match &exact {
        // Unity's folders are assets too, and stand for what they hold.
        Ok(id) => {
            if let Some(file) = files.iter().find(|(file, _)| file == id) {
                return Ok(vec![file.clone()]);
            }
        }
        Err(Error::NotFound { .. }) => {}
        Err(_) => return exact.map(|_| Vec::new()),
    }
    let glob = Pattern::new(entry, &config.source_directories).map_err(Error::Invalid)?;
    let matched: Vec<_> = files.iter().filter(|(_, path)| glob.matches(path.as_str())).cloned().collect();
    if matched.is_empty() {
        exact?;
    }
    Ok(matched)
}

/// Build scenes, the main scene and autoloads are reached through the settings that list them.
fn is_engines_root(kind: ProjectKind, path: &AssetPath) -> bool {
    let lies_in = |name: &str| path.folder().split('/').any(|folder| folder.eq_ignore_ascii_case(name));
    match kind {
        ProjectKind::Native => false,
        ProjectKind::Unity => {
            path.is_under("ProjectSettings")
                || path.is_under("Assets/StreamingAssets")
                || lies_in("AddressableAssetsData")
                || lies_in("Resources") && !lies_in("Editor")
        }
        ProjectKind::Godot => GODOT_FILES.contains(&path.as_str()) || path.as_str().ends_with(".gdextension"),
    }
}
