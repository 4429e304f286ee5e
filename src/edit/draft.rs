//! The sidecar that an asset is due, and writing it without overwriting anyone's newer work.

use std::io;
use std::path::PathBuf;

use crate::catalog::Reader;
use crate::config::Config;
use crate::engines::parse_sidecar;
use crate::model::record::{Record, SidecarText};
use crate::model::{AssetPath, Guid, ParseError, Problem, ProblemCode, Result};
use crate::sidecar;
use crate::tree::write;
use crate::workspace::Workspace;

/// A sidecar that is to be written.
pub(super) struct Draft {
    pub path: AssetPath,
    /// What is on disk; `None` if nothing is.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

impl Draft {
    /// Writes it, unless someone else has just done so.
    pub fn save(&self, workspace: &Workspace) -> io::Result<()> {
        let path = workspace.on_disk(&self.path);
        let Some(old) = &self.old else { return write::create(&path, &self.new) };
        if !write::replace_if_unchanged(&path, old, &self.new)? {
            return Err(io::Error::other("another program has just changed it"));
        }
        Ok(())
    }
}

/// Where the bytes of a damaged sidecar are kept when it is replaced.
pub(super) fn backup_path(workspace: &Workspace, sidecar: &AssetPath) -> PathBuf {
    workspace.library.folder().join("Replaced").join(sidecar)
}

/// What keeps an asset's sidecar from being read.
pub(super) fn sidecar_problem(catalog: &Reader, asset: &Record) -> Result<Option<Problem>> {
    let codes = [ProblemCode::BadSidecar, ProblemCode::Unreadable, ProblemCode::LfsPointer];
    let mut problems = catalog.problems_of(asset.path.as_str())?.into_iter();
    Ok(problems.find(|problem| codes.contains(&problem.code) && asset.path != problem.path.as_str()))
}

/// The sidecar that `asset` has or is due, with `guid` in it.
pub(super) fn sidecar_holding(config: &Config, asset: &Record, guid: Guid) -> Result<SidecarText, ParseError> {
    let format = asset.sidecar.as_ref().map_or(config.sidecar_format, |text| text.format);
    let bytes = match &asset.sidecar {
        Some(text) if parse_sidecar(text)?.guid == Some(guid) => text.bytes.clone(),
        Some(text) => sidecar::with_guid(format, &text.bytes, guid)?,
        None => sidecar::create(format, guid, &asset.handler),
    };
    Ok(SidecarText { format, bytes })
}
