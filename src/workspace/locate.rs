//! Finding the project that a folder belongs to.

use std::path::{Path, PathBuf};

use crate::engines::{self, Engine, NATIVE, PACKAGE};
use crate::model::{Error, Result};
use crate::tree::os;

/// The nearest folder from `start` upward with an engine's project file, an `Assets.toml` or a
/// catalog; failing that, the nearest Unity package, or `start` itself if it holds `Assets`.
pub(super) fn locate(start: &Path) -> Result<(PathBuf, &'static dyn Engine)> {
    let start = os::canonical(start).map_err(Error::io("open", start))?;
    for folder in start.ancestors() {
        let has = |path: &str| folder.join(path).exists();
        if let Some(engine) = engines::detect(&has) {
            return Ok((folder.to_owned(), engine));
        }
        if NATIVE.is_project_root(&has) {
            return Ok((folder.to_owned(), if PACKAGE.is_project_root(&has) { PACKAGE } else { NATIVE }));
        }
    }
    if let Some(folder) = start.ancestors().find(|folder| PACKAGE.is_project_root(&|path| folder.join(path).exists())) {
        return Ok((folder.to_owned(), PACKAGE));
    }
    if start.join("Assets").is_dir() { Ok((start, NATIVE)) } else { Err(Error::NoProject { dir: start }) }
}
