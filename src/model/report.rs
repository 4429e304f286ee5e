//! What a pass found and did.

use super::{AssetPath, Guid, Problem, Severity, named_enum};

/// The outcome of a sync, a refresh or a dry run.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Assets in the catalog afterwards.
    pub assets: u64,
    /// Files looked at, sidecars included.
    pub files_visited: u64,
    /// Folders looked at.
    pub dirs_visited: u64,
    /// Assets that are new.
    pub added: u64,
    /// Assets whose content, settings or labels changed.
    pub modified: u64,
    /// Assets that have a new path.
    pub moved: u64,
    /// Assets that are gone.
    pub removed: u64,
    /// Assets that were neither added, modified nor moved.
    pub unchanged: u64,
    /// Sources read to fingerprint them.
    pub hashed: u64,
    /// Sidecars created, rewritten or moved.
    pub sidecars_written: u64,
    /// Assets cooked.
    pub imported: u64,
    /// Assets restored from the local store or the team cache instead.
    pub from_cache: u64,
    /// Cooks that failed in this run.
    pub failed: u64,
    /// All problems that stand, old and new, by path.
    pub problems: Vec<Problem>,
    /// What would be done, by path. Only a dry run fills this.
    pub changes: Vec<Change>,
    /// Remarks about the run rather than a file, such as an unreachable cache.
    pub notes: Vec<String>,
}

impl Report {
    /// Whether any problem has the severity `error`.
    pub fn has_errors(&self) -> bool {
        self.problems.iter().any(|problem| problem.severity == Severity::Error)
    }

    /// Adds a later pass of the same run.
    pub(crate) fn absorb(&mut self, later: Self) {
        self.assets = later.assets;
        self.files_visited = self.files_visited.max(later.files_visited);
        self.dirs_visited = self.dirs_visited.max(later.dirs_visited);
        self.added += later.added;
        self.modified += later.modified;
        self.moved += later.moved;
        self.removed += later.removed;
        let touched = |report: &Self| report.added + report.modified + report.moved;
        let is_first = touched(self) == touched(&later);
        self.unchanged = if is_first { later.unchanged } else { self.assets.saturating_sub(touched(self)) };
        self.hashed += later.hashed;
        self.sidecars_written += later.sidecars_written;
        self.problems.extend(later.problems);
        self.notes.extend(later.notes);
    }
}

named_enum! {
    /// What a [`Change`] would do.
    pub enum ChangeKind {
        /// Catalogue a new asset.
        Added = "added",
        /// Record new content, settings or labels.
        Modified = "modified",
        /// Record a new path.
        Moved = "moved",
        /// Drop an asset from the catalog.
        Removed = "removed",
        /// Write an asset's sidecar.
        Sidecar = "sidecar",
        /// Cook an asset.
        Import = "import",
    }
}

/// One thing that a sync would do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The asset.
    pub path: AssetPath,
    /// What would be done.
    pub kind: ChangeKind,
    /// For a move, the old path; for an import, the reason.
    pub detail: Option<String>,
}

/// A reference that leads nowhere.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct MissingReference {
    /// The asset that makes it.
    pub from: AssetPath,
    /// The reference as it is written.
    pub written: String,
    /// The GUID it names, if it names one.
    pub guid: Option<Guid>,
    /// The file that holds it: `from`, or its sidecar.
    pub file: AssetPath,
    /// The line in `file`, from 1.
    pub line: Option<u32>,
    /// The last path of the asset it led to, if the catalog ever knew one.
    pub was: Option<AssetPath>,
    /// The file that now has that asset's content.
    pub now: Option<AssetPath>,
    /// Whether it seems to lead into a package that is not in the checkout, rather than be broken.
    pub external: bool,
}
