//! Reading what a game would load.

use std::fs;

use crate::catalog::Outcome;
use crate::format::{Artifact, ArtifactHeader, PayloadType};
use crate::import::MAX_WHOLE_FILE;
use crate::model::{Asset, AssetRef, Error, Guid, Hash, Result, SyncOptions};
use crate::snapshot::{self, variants::check_variants};
use crate::sync::imports::import_one;
use crate::workspace::Workspace;

/// A file that changes under this many cooks in a row is an error.
const MAX_COOKS: usize = 2;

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

/// Cooks the asset first if it is stale, or if its artifact is lost or damaged. The default variant's name is empty.
pub(crate) fn payload(workspace: &Workspace, asset: AssetRef, variant: &str) -> Result<Payload> {
    let asset = snapshot::read(workspace, |snapshot| snapshot.asset(asset))?;
    let failed = |message: &str| Error::ImportFailed { path: asset.path.to_string(), message: message.to_owned() };
    let options = SyncOptions::new().variant(variant);
    for cooks_left in (0..=MAX_COOKS).rev() {
        let (id, is_cooked, import) = snapshot::read(workspace, |snapshot| {
            let id = snapshot.resolve(asset.guid.into())?;
            Ok((id, snapshot.catalog.import(id, "")?.is_some(), snapshot.catalog.import(id, variant)?))
        })?;
        if !is_cooked {
            check_variants(workspace, &options.variants)?;
            return source_payload(workspace, &asset);
        }
        match import {
            Some(import) if !import.is_stale() && import.outcome == Outcome::Cooked => {
                if let Some(payload) = read_artifact(workspace, asset.guid, variant, import.wanted_key) {
                    return Ok(payload);
                }
                workspace.write(|writer| writer.undo_import(id, variant))?;
            }
            Some(import) if !import.is_stale() || cooks_left == 0 && import.outcome == Outcome::Retry => {
                return Err(failed(&import.message.unwrap_or_default()));
            }
            _ => {}
        }
        if cooks_left > 0 {
            import_one(workspace, id, &options)?;
        }
    }
    Err(failed("it is not up to date, and this program cannot make it so\nRun `assetdb sync`, which says why."))
}

fn read_artifact(workspace: &Workspace, guid: Guid, variant: &str, key: Hash) -> Option<Payload> {
    let mut bytes = fs::read(workspace.artifacts.path(guid, variant)).ok()?;
    let Artifact { payload_type, memory_cost, dependencies, .. } =
        Artifact::parse(&bytes).filter(|found| found.import_key == key)?;
    let range = ArtifactHeader::parse(&bytes)?.payload;
    bytes.truncate(range.end as usize);
    bytes.drain(..range.start as usize);
    Some(Payload { payload_type, bytes, memory_cost, dependencies })
}

fn source_payload(workspace: &Workspace, asset: &Asset) -> Result<Payload> {
    let read = workspace.files().read(asset.path.as_str(), MAX_WHOLE_FILE);
    let bytes = read.map_err(Error::io("read", workspace.on_disk(&asset.path)))?;
    let payload_type = PayloadType::new(&asset.path.extension());
    Ok(Payload { payload_type, memory_cost: bytes.len() as u64, bytes, dependencies: Vec::new() })
}
