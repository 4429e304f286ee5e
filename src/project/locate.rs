//! Finding the project that a folder belongs to.

use std::path::{Path, PathBuf};

use super::setup::CONFIG_FILE;
use crate::catalog;
use crate::model::{Error, ProjectKind, Result};
use crate::tree::{engine_at, os};

/// The nearest folder from `start` upward with an engine's project file, an `Assets.toml` or a
/// catalog; failing that, `start` itself if it holds `Assets`.
pub(super) fn locate(start: &Path) -> Result<(PathBuf, ProjectKind)> {
    let start = os::canonical(start).map_err(Error::io("open", start))?;
    for folder in start.ancestors() {
        let has = |path: &str| folder.join(path).exists();
        if let Some(engine) = engine_at(has) {
            return Ok((folder.to_owned(), engine));
        }
        if has(CONFIG_FILE) || has(&format!("Library/{}", catalog::FILE)) {
            return Ok((folder.to_owned(), ProjectKind::Native));
        }
    }
    if start.join("Assets").is_dir() { Ok((start, ProjectKind::Native)) } else { Err(Error::NoProject { dir: start }) }
}

/// Where a project of this kind keeps its catalog: inside the folder that its engine rebuilds.
pub(super) fn default_library(root: &Path, kind: ProjectKind) -> PathBuf {
    match kind {
        ProjectKind::Native => root.join("Library"),
        ProjectKind::Unity => root.join("Library").join("AssetDB"),
        ProjectKind::Godot => root.join(".godot").join("assetdb"),
    }
}
