//! The [`Snapshot`] itself.

use std::sync::Arc;

use super::resolve;
use crate::catalog::{ProjectGraph, Reader};
use crate::engines::Engine;
use crate::model::record::Record;
use crate::model::{Asset, AssetId, AssetRef, Error, Result};
use crate::tree::Files;
use crate::workspace::{Setup, Workspace};

/// One unchanging state of the catalog, with the files and the engine that it describes.
pub(crate) struct Snapshot<'a> {
    pub catalog: &'a Reader<'a>,
    pub workspace: &'a Workspace,
    pub engine: &'static dyn Engine,
    pub files: Arc<dyn Files>,
}

/// Runs `query` on a snapshot. It gives [`Error::NotIndexed`] until a pass has finished.
pub(crate) fn read<T>(workspace: &Workspace, query: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
    workspace.read(|catalog| {
        catalog.check_indexed()?;
        query(&Snapshot::new(workspace, catalog))
    })
}

impl<'a> Snapshot<'a> {
    /// Over a transaction that is already open, such as a dry run's.
    pub fn new(workspace: &'a Workspace, catalog: &'a Reader<'a>) -> Self {
        Self { catalog, workspace, engine: workspace.engine, files: workspace.files() }
    }

    /// It is loaded only on demand, so that a broken `Assets.toml` stops no look-up.
    pub fn setup(&self) -> Result<Arc<Setup>> {
        self.workspace.setup()
    }

    /// The row of the asset that `asset` names.
    pub fn resolve(&self, asset: AssetRef) -> Result<AssetId> {
        resolve::resolve(self.catalog, asset)
    }

    pub fn asset(&self, asset: AssetRef) -> Result<Asset> {
        self.catalog.asset(self.resolve(asset)?)?.ok_or(Error::NotIndexed)
    }

    pub fn record(&self, asset: AssetRef) -> Result<Record> {
        self.catalog.record(self.resolve(asset)?)?.ok_or(Error::NotIndexed)
    }

    pub fn graph(&self) -> Result<ProjectGraph> {
        ProjectGraph::load(self.catalog)
    }
}
