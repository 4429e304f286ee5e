//! What happened: problems, the counts of a pass, and events.

use serde::Serialize;

use super::list;
use crate::AssetDb;
use crate::model;

/// Something wrong with one file.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Problem {
    /// Such as `missing-reference`.
    pub code: &'static str,
    /// error or warning.
    pub severity: &'static str,
    pub path: String,
    /// The cause on the first line; then what was kept, and the remedy.
    pub message: String,
    /// From 1, where one is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// For a problem about a reference or a GUID, that reference or GUID as it is written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

impl From<model::Problem> for Problem {
    fn from(problem: model::Problem) -> Self {
        let model::Problem { code, severity, path, message, line, target } = problem;
        Self { code: code.as_str(), severity: severity.as_str(), path, message, line, target }
    }
}

/// The outcome of a pass.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Report {
    pub assets: u64,
    pub files_visited: u64,
    pub dirs_visited: u64,
    pub added: u64,
    pub modified: u64,
    pub moved: u64,
    pub removed: u64,
    pub unchanged: u64,
    /// Sources read to fingerprint them in this run.
    pub hashed: u64,
    pub sidecars_written: u64,
    /// Assets cooked in this run.
    pub imported: u64,
    /// Assets restored instead.
    pub from_cache: u64,
    /// Attempts that failed in this run.
    pub failed: u64,
    /// All that stand, old and new.
    pub problems: Vec<Problem>,
    /// What a sync would do. Only a dry run has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
}

impl Report {
    /// The report of a dry run, which lists its changes even when there are none.
    pub fn with_changes(mut report: model::Report) -> Self {
        Self { changes: Some(list(std::mem::take(&mut report.changes))), ..report.into() }
    }
}

impl From<model::Report> for Report {
    fn from(report: model::Report) -> Self {
        Self {
            assets: report.assets,
            files_visited: report.files_visited,
            dirs_visited: report.dirs_visited,
            added: report.added,
            modified: report.modified,
            moved: report.moved,
            removed: report.removed,
            unchanged: report.unchanged,
            hashed: report.hashed,
            sidecars_written: report.sidecars_written,
            imported: report.imported,
            from_cache: report.from_cache,
            failed: report.failed,
            problems: list(report.problems),
            changes: None,
        }
    }
}

/// One thing that a sync would do.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Change {
    /// added, modified, moved, removed, sidecar or import.
    pub kind: &'static str,
    pub path: String,
    /// For a move, the old path; for an import, the reason.
    pub detail: Option<String>,
}

impl From<model::Change> for Change {
    fn from(change: model::Change) -> Self {
        Self { kind: change.kind.as_str(), path: change.path.to_string(), detail: change.detail }
    }
}

/// One change to the catalog.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Event {
    /// Grows with each event, across processes and restarts.
    pub seq: u64,
    /// ready, added, modified, moved, removed, imported, failed or reset.
    pub kind: &'static str,
    pub guid: Option<String>,
    pub path: Option<String>,
    /// Where a moved asset was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
    /// The GUIDs of the assets to reload with it.
    pub dependents: Vec<String>,
    /// The variant that was imported or failed, unless it is the default one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// Why an import failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

impl Event {
    pub fn new(db: &AssetDb, event: model::Event) -> Self {
        Self {
            seq: event.seq,
            kind: event.kind.as_str(),
            guid: event.guid.map(|guid| db.spell(guid)),
            path: event.path.map(|path| path.to_string()),
            old_path: event.old_path.map(|path| path.to_string()),
            dependents: event.dependents.into_iter().map(|guid| db.spell(guid)).collect(),
            variant: event.variant,
            message: event.message,
        }
    }
}
