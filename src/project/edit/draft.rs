//! The sidecar that an asset is due, and writing it without overwriting anyone's newer work.

use std::io;

use super::Editing;
use crate::catalog::Reader;
use crate::model::record::{Record, SidecarText};
use crate::model::{AssetPath, Fault, Guid, Problem, ProblemCode, Result};
use crate::project::pass::MAX_SIDECAR;
use crate::project::setup::parse_sidecar;
use crate::sidecar;
use crate::tree::write;

/// A sidecar that is to be written.
pub(super) struct Draft {
    pub path: AssetPath,
    /// What is on disk; `None` if nothing is.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

/// What keeps an asset's sidecar from being read.
pub(super) fn sidecar_trouble(reader: &Reader, asset: &Record) -> Result<Option<Problem>> {
    let codes = [ProblemCode::BadSidecar, ProblemCode::Unreadable, ProblemCode::LfsPointer];
    let mut problems = reader.problems_of(asset.path.as_str())?.into_iter();
    Ok(problems.find(|problem| codes.contains(&problem.code) && asset.path != problem.path.as_str()))
}

impl Editing<'_> {
    /// The sidecar that `asset` has or is due, with `guid` in it.
    pub(super) fn sidecar_holding(&self, asset: &Record, guid: Guid) -> Result<SidecarText, Fault> {
        let format = asset.sidecar.as_ref().map_or(self.setup.config.sidecar_format, |text| text.format);
        let bytes = match &asset.sidecar {
            Some(text) if parse_sidecar(text)?.guid == Some(guid) => text.bytes.clone(),
            Some(text) => sidecar::with_guid(format, &text.bytes, guid)?,
            None => sidecar::create(format, guid, &asset.handler),
        };
        Ok(SidecarText { format, bytes })
    }

    /// Writes a sidecar, unless someone else has just done so.
    pub(super) fn save(&self, draft: &Draft) -> Result<(), Problem> {
        let path = self.on_disk(&draft.path);
        let outcome = match &draft.old {
            _ if self.is_dry_run => Ok(()),
            None => write::create(&path, &draft.new),
            Some(old) => self.files.read(draft.path.as_str(), MAX_SIDECAR).and_then(|now| match now == *old {
                true => write::replace(&path, &draft.new),
                false => Err(io::Error::other("another program has just changed it")),
            }),
        };
        outcome.map_err(|error| {
            let message =
                format!("it cannot be written: {error}\nIt is as it was. Mend that, then run the command again.");
            Problem::new(ProblemCode::Unreadable, &draft.path, message)
        })
    }
}
