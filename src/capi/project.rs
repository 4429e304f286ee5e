//! Opening a project, and syncing it.

use std::mem::MaybeUninit;

use parking_lot::Mutex;

use super::problems::Problem;
use super::status::{Out, Status, close, guard, produce};
use super::values::{Argument, Array, Items, known_flags, required};
use crate::{AssetDb, Cancel, OpenOptions, Result, SyncOptions};

pub(super) const SYNC_NO_IMPORT: u32 = 1;
const SYNC_REHASH: u32 = 2;
const OPEN_WRITE: u32 = 1;
const CACHE_READ_ONLY: u32 = 1;

pub(super) struct Project {
    pub db: AssetDb,
    /// Shared by the syncs that are running, and replaced once it has stopped them.
    cancel: Mutex<Cancel>,
    cooking: Mutex<Cooking>,
}

#[derive(Default)]
struct Cooking {
    jobs: usize,
    variants: Vec<String>,
    cache: Cache,
}

#[derive(Default)]
enum Cache {
    #[default]
    FromEnvironment,
    None,
    At {
        url: String,
        is_read_only: bool,
    },
}

impl Project {
    /// What `assetdb_cancel` raises next.
    pub fn cancel(&self) -> Cancel {
        self.cancel.lock().clone()
    }

    /// How the caller has chosen to cook. Nothing cancels work that has just these.
    pub fn sync_options(&self) -> SyncOptions {
        let cooking = self.cooking.lock();
        let options = SyncOptions::new().jobs(cooking.jobs).variants(&cooking.variants);
        match &cooking.cache {
            Cache::FromEnvironment => options.cache_from_env(),
            Cache::None => options,
            Cache::At { url, is_read_only } => options.cache(url).cache_read_only(*is_read_only),
        }
    }
}

/// The database behind a handle.
pub(super) fn db(project: Option<&Project>) -> Result<&AssetDb> {
    Ok(&required(project, "project")?.db)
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

impl From<crate::Report> for Report {
    fn from(report: crate::Report) -> Self {
        let crate::Report { assets, added, modified, moved, removed, imported, from_cache, failed, .. } = report;
        let problems = Array::of(report.problems);
        Self { assets, added, modified, moved, removed, imported, from_cache, failed, problems }
    }
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_open(dir: Argument, library: Argument, out: Out<Box<Project>>) -> Status {
    assetdb_open_with(dir, library, 0, out)
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_open_with(dir: Argument, library: Argument, flags: u32, out: Out<Box<Project>>) -> Status {
    produce(out, || {
        let mut options = OpenOptions::new().write(known_flags(flags, OPEN_WRITE)? != 0);
        if let Some(library) = library.optional("library")? {
            options = options.library(library);
        }
        Ok(Project { db: options.open(dir.required("dir")?)?, cancel: Mutex::default(), cooking: Mutex::default() })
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
        let options = project.sync_options().import(flags & SYNC_NO_IMPORT == 0).rehash(flags & SYNC_REHASH != 0);
        project.db.sync_with(&options.cancel(project.cancel())).map(Report::from)
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_reimport(
    project: Option<&Project>,
    assets: Items<Argument>,
    count: usize,
    out: Out<Box<Report>>,
) -> Status {
    produce(out, || {
        let project = required(project, "project")?;
        let options = project.sync_options().cancel(project.cancel());
        project.db.reimport(&assets.assets(count)?, &options).map(Report::from)
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_set_jobs(project: Option<&Project>, jobs: u32) -> Status {
    guard(|| {
        required(project, "project")?.cooking.lock().jobs = jobs as usize;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_set_variants(project: Option<&Project>, variants: Items<Argument>, count: usize) -> Status {
    guard(|| {
        let variants = variants.texts(count, "variants")?.into_iter().map(str::to_owned).collect();
        required(project, "project")?.cooking.lock().variants = variants;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_set_cache(project: Option<&Project>, url: Argument, flags: u32) -> Status {
    guard(|| {
        let is_read_only = known_flags(flags, CACHE_READ_ONLY)? != 0;
        let cache = match url.optional("url")? {
            Some(url) => Cache::At { url: url.to_owned(), is_read_only },
            None => Cache::None,
        };
        required(project, "project")?.cooking.lock().cache = cache;
        Ok(())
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
