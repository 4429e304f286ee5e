//! Opening a project, and syncing it.

use std::mem::MaybeUninit;

use parking_lot::Mutex;

use super::status::{Out, Status, close, guard, produce};
use super::values::{Argument, Array, Text, known_flags, required};
use crate::model::{self, Result};
use crate::{AssetDb, Cancel, OpenOptions, SyncOptions};

pub(super) const SYNC_NO_IMPORT: u32 = 1;
const SYNC_REHASH: u32 = 2;

pub(super) struct Project {
    db: AssetDb,
    /// Shared by the syncs that are running, and replaced once it has stopped them.
    cancel: Mutex<Cancel>,
}

/// The database behind a handle.
pub(super) fn db(project: Option<&Project>) -> Result<&AssetDb> {
    Ok(&required(project, "project")?.db)
}

#[repr(C)]
struct Problem {
    code: Text,
    severity: Text,
    path: Text,
    message: Text,
    line: u32,
}

#[repr(C)]
struct Report {
    assets: u64,
    added: u64,
    modified: u64,
    moved: u64,
    removed: u64,
    imported: u64,
    from_cache: u64,
    failed: u64,
    problems: Array<Box<Problem>>,
}

impl From<model::Report> for Report {
    fn from(report: model::Report) -> Self {
        let model::Report { assets, added, modified, moved, removed, imported, from_cache, failed, .. } = report;
        let problems = report.problems.into_iter().map(|problem| Problem {
            code: Text::new(problem.code),
            severity: Text::new(problem.severity),
            path: Text::new(problem.path),
            message: Text::new(problem.message),
            line: problem.line.unwrap_or(0),
        });
        let problems = problems.map(Box::new).collect();
        Self { assets, added, modified, moved, removed, imported, from_cache, failed, problems }
    }
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_open(dir: Argument, library: Argument, out: Out<Box<Project>>) -> Status {
    produce(out, || {
        let options = match library.optional("library")? {
            Some(library) => OpenOptions::new().library(library),
            None => OpenOptions::new(),
        };
        Ok(Project { db: options.open(dir.required("dir")?)?, cancel: Mutex::new(Cancel::new()) })
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_close(project: Option<Box<Project>>) {
    close(project);
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_sync(project: Option<&Project>, flags: u32, out: Out<Box<Report>>) -> Status {
    produce(out, || {
        let (project, flags) = (required(project, "project")?, known_flags(flags, SYNC_NO_IMPORT | SYNC_REHASH)?);
        let cancel = project.cancel.lock().clone();
        let options = SyncOptions::new().import(flags & SYNC_NO_IMPORT == 0).rehash(flags & SYNC_REHASH != 0);
        project.db.sync_with(&options.cancel(cancel)).map(Report::from)
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_refresh(project: Option<&Project>, out: Out<Box<Report>>) -> Status {
    produce(out, || db(project)?.refresh().map(Report::from))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_report_free(report: Option<Box<Report>>) {
    drop(report);
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_cancel(project: Option<&Project>) -> Status {
    guard(|| {
        std::mem::replace(&mut *required(project, "project")?.cancel.lock(), Cancel::new()).cancel();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_progress(
    project: Option<&Project>,
    done: Option<&mut MaybeUninit<u64>>,
    total: Option<&mut MaybeUninit<u64>>,
) -> Status {
    guard(|| {
        let progress = db(project)?.progress().unwrap_or_default();
        required(done, "done")?.write(progress.done);
        required(total, "total")?.write(progress.total);
        Ok(())
    })
}
