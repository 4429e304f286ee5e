//! What a caller asks of a pass, and what it gets back.

use crate::catalog::StaleImport;
use crate::catalog::analysis::Version;
use crate::model::{AssetId, AssetPath, Cancel, Edge, Report, Result, SyncOptions};
use crate::snapshot::Snapshot;

/// What a pass may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Sidecars and the library.
    Sync,
    /// The library alone. New GUIDs wait in the catalog for the next sync to save them.
    Refresh,
    /// Nothing: it reports what `Sync` would do.
    DryRun,
}

/// Looks at the catalog as a dry run would leave it, before that is rolled back.
pub(crate) type Preview<'a> = &'a (dyn Fn(&Snapshot, &mut Report) -> Result<()> + Sync);

#[derive(Clone)]
pub(crate) struct Request<'a> {
    pub mode: Mode,
    /// The files and folders to look at; `None` for everything.
    pub scope: Option<Vec<String>>,
    /// Read every source and artifact, whatever its stamp says.
    pub rehash: bool,
    /// Read these sources, whatever their stamps say.
    pub reread: Vec<AssetPath>,
    /// Resolve the references of these assets again.
    pub relink: Vec<AssetId>,
    /// Fill in [`PassResult::changes`].
    pub lists_changes: bool,
    /// Files that are still being written, and are left for a later pass.
    pub busy: Vec<String>,
    /// The variants, besides the default, whose imports should be keyed.
    pub variants: Vec<String>,
    /// Change nothing if a sidecar would have to be written, since it may be about to arrive.
    pub defers_writes: bool,
    pub preview: Option<Preview<'a>>,
    pub cancel: Cancel,
}

impl Request<'_> {
    /// A pass over the whole tree.
    pub fn new(mode: Mode) -> Self {
        Self::with_options(mode, &SyncOptions::new())
    }

    /// A pass over the whole tree, as part of a sync with `options`.
    pub fn with_options(mode: Mode, options: &SyncOptions) -> Self {
        Self {
            mode,
            scope: None,
            rehash: options.rehash,
            reread: Vec::new(),
            relink: Vec::new(),
            lists_changes: false,
            busy: Vec::new(),
            variants: options.variants.clone(),
            defers_writes: false,
            preview: None,
            cancel: options.cancel.clone(),
        }
    }

    /// A pass over these files and folders alone.
    pub fn scoped(mode: Mode, paths: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { scope: Some(paths.into_iter().map(|path| path.to_string()).collect()), ..Self::new(mode) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct PassResult {
    /// Without the problems, which are in the catalog.
    pub report: Report,
    /// The first imports that it made stale.
    pub newly_stale: Vec<StaleImport>,
    pub writes: Writes,
    pub changes: Changes,
}

/// At least the assets that a pass added, changed or removed.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// By path.
    pub before: Vec<Version>,
    /// By path.
    pub after: Vec<Version>,
    /// The edges that led to those of `before`.
    pub former_edges: Vec<Edge>,
}

/// What became of the files that a pass had to write in the tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Writes {
    /// They are written, or there were none.
    #[default]
    Done,
    /// The pass changed nothing at all: see [`Request::defers_writes`].
    Deferred,
    /// The catalog is up to date, but git was at work, so the tree is untouched.
    WaitingForGit,
}
