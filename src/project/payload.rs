//! Reading what a game would load.

use std::fs;

use super::{AssetDb, SyncOptions};
use crate::catalog::{Ending, Outcome};
use crate::format::{Artifact, ArtifactHeader, PayloadType};
use crate::import::MAX_WHOLE_FILE;
use crate::model::{Asset, AssetRef, Error, Guid, Hash, Report, Result, stored_variant};

/// What a game loads for one asset.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Payload {
    /// The container that `bytes` is in. For an asset with no cook step, its extension.
    pub payload_type: PayloadType,
    /// A standard file, such as a KTX2 texture or a GLB model.
    pub bytes: Vec<u8>,
    /// The bytes it takes once loaded.
    pub memory_cost: u64,
    /// The GUIDs that the cook wrote into it.
    pub dependencies: Vec<Guid>,
}

impl AssetDb {
    /// The cooked form of `asset`, in `variant` or else the default one; its source if it has no
    /// cook step. It is cooked first if it is stale, or if its artifact is lost or damaged.
    ///
    /// # Errors
    /// [`Error::ImportFailed`] if it cannot be cooked, [`Error::NotFound`], or [`Error::Invalid`]
    /// for an unknown variant.
    pub fn payload<'a>(&self, asset: impl Into<AssetRef<'a>>, variant: Option<&str>) -> Result<Payload> {
        let (asset, variant) = (self.asset(asset)?, variant.map_or("", stored_variant));
        let failed = |message: &str| Error::ImportFailed { path: asset.path.to_string(), message: message.to_owned() };
        let options = SyncOptions::new().variant(variant);
        for attempts_left in (0..3).rev() {
            let (id, is_cooked, import) = self.read(|reader| {
                let id = reader.resolve(asset.guid.into())?;
                Ok((id, reader.import(id, "")?.is_some(), reader.import(id, variant)?))
            })?;
            match import {
                _ if !is_cooked => {
                    return self.check_variants(&options.variants).and_then(|()| self.source_payload(&asset));
                }
                Some(import) if !import.is_stale() && import.outcome == Outcome::Cooked => {
                    if let Some(payload) = self.read_artifact(asset.guid, variant, import.wanted_key) {
                        return Ok(payload);
                    }
                    self.0.library.catalog().write(Ending::Commit, |writer| writer.undo_import(id, variant))?;
                }
                Some(import) if !import.is_stale() || attempts_left == 0 && import.outcome == Outcome::Retry => {
                    return Err(failed(&import.message.unwrap_or_default()));
                }
                _ => {}
            }
            if attempts_left > 0 {
                self.cook_only(&[id], &options, &mut Report::default())?;
            }
        }
        Err(failed("it is not up to date, and this program cannot make it so\nRun `assetdb sync`, which says why."))
    }

    fn read_artifact(&self, guid: Guid, variant: &str, key: Hash) -> Option<Payload> {
        let mut bytes = fs::read(self.artifact_path(guid, variant)).ok()?;
        let Artifact { payload_type, memory_cost, dependencies, .. } =
            Artifact::parse(&bytes).filter(|found| found.import_key == key)?;
        let range = ArtifactHeader::parse(&bytes)?.payload;
        bytes.truncate(range.end as usize);
        bytes.drain(..range.start as usize);
        Some(Payload { payload_type, bytes, memory_cost, dependencies })
    }

    fn source_payload(&self, asset: &Asset) -> Result<Payload> {
        let read = self.files().read(asset.path.as_str(), MAX_WHOLE_FILE);
        let bytes = read.map_err(Error::io("read", self.root().join(&asset.path)))?;
        let payload_type = PayloadType::new(&asset.path.extension());
        Ok(Payload { payload_type, memory_cost: bytes.len() as u64, bytes, dependencies: Vec::new() })
    }
}
