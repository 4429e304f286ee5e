//! What every step of one pass works with.

use super::request::Request;
use crate::catalog::Catalog;
use crate::model::{Error, Result};
use crate::reconcile::Rules;
use crate::tree::Files;
use crate::tree::git::Git;
use crate::workspace::{Setup, Workspace};

pub(super) struct Pass<'a> {
    pub workspace: &'a Workspace,
    pub catalog: &'a Catalog,
    pub files: &'a dyn Files,
    pub setup: &'a Setup,
    pub request: &'a Request<'a>,
    /// `None` where no sidecar is written, so that git's work cannot be disturbed.
    pub git: Option<&'a Git>,
    /// Whether the configuration or the handlers are not those of the last pass.
    pub is_reconfigured: bool,
    pub is_indexed: bool,
    /// Whether the catalog has no asset, so that no row need be looked for.
    pub is_empty: bool,
}

impl Pass<'_> {
    /// Whether files are looked at even if their stamps are as they were.
    pub fn visits_everything(&self) -> bool {
        self.is_reconfigured || self.request.rehash
    }

    /// Whether guesses about identity are recorded and taken back. A first index has no past to be wrong about.
    pub fn revises_guesses(&self) -> bool {
        self.is_indexed && self.identity_rules().settles_duplicates
    }

    pub fn identity_rules(&self) -> Rules {
        let config = &self.setup.config;
        let engine = self.workspace.engine;
        Rules {
            writes_sidecars: engine.writes_sidecars(),
            id_format: engine.id_format(),
            mint: config.mint,
            namespace: config.namespace,
            new_format: config.sidecar_format,
            settles_duplicates: engine.writes_sidecars() && self.workspace.library.is_on_disk(),
        }
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.request.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
