//! Bringing stale imports up to date.
//!
//! No queue is stored: each run asks the catalog what is stale, so there is nothing to repair
//! after a crash. Workers restore or cook into temporary files, and one thread commits them.

mod attempt;
mod claims;
mod commit;
mod inputs;
mod journal;
mod pool;
mod reuse;
mod shard;
mod suspects;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crossbeam_channel::Receiver;
use parking_lot::Mutex;
pub(super) use reuse::{Trailer, remember_questions};

use self::pool::{Job, Task};
use super::handlers::number;
use super::keys::{Keyer, Oracle};
use super::pass::{Mode, Request, decode_scan};
use super::{AssetDb, Progress, SyncOptions};
use crate::cache::TeamCache;
use crate::catalog::{Ending, Outcome, Reader, Stale};
use crate::import::Budget;
use crate::model::{Asset, AssetRef, Error, Guid, Hash, ProjectKind, Report, Result};
use crate::tree::write;

/// A file that changes under this many cooks in a row is left for the next run.
const MAX_ROUNDS: usize = 3;

/// What the cooks of one open project share.
#[derive(Default)]
pub(super) struct Cooking {
    claims: claims::Claims,
    memory: Budget,
    progress: Mutex<Option<Progress>>,
    pub store_has_grown: AtomicBool,
}

/// Which imports to bring up to date.
#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    /// All of them. Those that arrive on the channel meanwhile go first.
    All(Option<&'a Receiver<Stale>>),
    Only(&'a [i64]),
    /// These, by cooking, even if they are up to date.
    Afresh(&'a [i64]),
}

/// A team cache, with the number that the catalog knows it by.
struct Team {
    cache: TeamCache,
    id: i64,
}

impl SyncOptions {
    /// Checks all that can be checked without the project.
    pub(super) fn validate(&self) -> Result<()> {
        match (self.shard, self.team()?) {
            (Some((share, shares)), _) if !(1..=shares).contains(&share) => {
                Err(Error::invalid(format!("there is no share {share} of {shares}; count them from 1")))
            }
            (Some(_), team) if team.as_ref().is_none_or(|team| team.cache.is_read_only()) => Err(Error::invalid(
                "a shard is cooked into a team cache; name one that may be written, with --cache or ASSETDB_CACHE",
            )),
            _ => Ok(()),
        }
    }

    fn team(&self) -> Result<Option<Team>> {
        let connect = |url: &String| {
            Ok(Team { cache: TeamCache::connect(url, self.cache_read_only)?, id: number(Hash::of(url.as_bytes())) })
        };
        self.cache.as_ref().map(connect).transpose()
    }
}

impl AssetDb {
    /// Cooks one asset now if it is stale, ahead of whatever a sync or a watcher has queued. If it
    /// is being cooked already, waits for that. Its [`status`](Asset::status) says how it went.
    ///
    /// # Errors
    /// [`Error::NotFound`] or [`Error::NotIndexed`].
    pub fn wait_for<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Asset> {
        let asset = self.asset(asset)?;
        let id = self.read(|reader| reader.resolve(asset.guid.into()))?;
        self.cook_only(&[id], &SyncOptions::new(), &mut Report::default())?;
        self.asset(&asset)
    }

    /// How far a sync or watcher of this `AssetDb` has come with its imports; `None` while idle.
    pub fn progress(&self) -> Option<Progress> {
        self.0.cooking.progress.lock().clone()
    }

    /// Cooks one import on behalf of the process that started this one: see
    /// [`OpenOptions::isolate`](super::OpenOptions::isolate).
    ///
    /// # Errors
    /// [`Error::NotFound`], or the catalog cannot be written.
    pub fn import_alone(&self, guid: Guid, variant: Option<&str>) -> Result<()> {
        let id = self.read(|reader| reader.resolve(guid.into()))?;
        let job =
            Job { stale: Stale { id, variant: variant.unwrap_or_default().to_owned(), cost: 0 }, task: Task::Cook };
        let options = SyncOptions::new();
        pool::Run::new(self, &options, None)?.without_journal(job, &mut Report::default()).map(drop)
    }

    /// Brings these assets' imports up to date, in the default variant and those asked for.
    pub(crate) fn cook_only(&self, ids: &[i64], options: &SyncOptions, report: &mut Report) -> Result<()> {
        self.cook(Wanted::Only(ids), options, report)
    }

    /// Adds what was done to `report`.
    pub(super) fn cook(&self, mut wanted: Wanted, options: &SyncOptions, report: &mut Report) -> Result<()> {
        let team = options.team()?;
        if let Wanted::All(_) = wanted {
            self.sweep_leftovers();
        }
        if let Wanted::Only(ids) | Wanted::Afresh(ids) = wanted {
            self.key_variants(ids, &options.variants)?;
        }
        for _ in 0..MAX_ROUNDS {
            let mut changed = Vec::new();
            // One variant after another, so that those with equal settings are cooked once.
            for variant in options.all_variants() {
                let jobs = self.read(|reader| jobs(reader, wanted, variant, options.shard, team.as_ref()))?;
                if !jobs.is_empty() {
                    changed.extend(
                        pool::Run::new(self, options, team.as_ref())?.planning(&jobs).all(jobs, wanted, report)?,
                    );
                }
            }
            if changed.is_empty() {
                break;
            }
            let mut request = Request::scoped(Mode::Question, &changed);
            (request.reread, request.cancel) = (changed, options.cancel.clone());
            report.absorb(self.pass(&self.lock_tree()?, &request)?.report);
            if let Wanted::Afresh(ids) = wanted {
                wanted = Wanted::Only(ids);
            }
        }
        report.notes.extend(team.and_then(|team| team.cache.warning()));
        self.trim_store_if_grown()
    }

    /// Removes what dead processes left outside the source directories, except the journals that name a suspect.
    fn sweep_leftovers(&self) {
        if self.kind() == ProjectKind::Native {
            // The registry is written there.
            write::sweep(self.root());
        }
        write::sweep(self.library());
        write::sweep(&self.temporary_folder());
        drop(journal::Journal::abandoned(&self.temporary_folder()));
    }

    pub(super) fn trim_store_if_grown(&self) -> Result<()> {
        if self.0.cooking.store_has_grown.swap(false, Relaxed) {
            // What cannot be trimmed now is trimmed next time.
            let _ = self.store().trim(self.setup()?.config.store_limit);
        }
        Ok(())
    }

    /// Gives each of `ids` that is cooked an import in each of `variants`.
    fn key_variants(&self, ids: &[i64], variants: &[String]) -> Result<()> {
        let lacking = self.read(|reader| {
            let mut lacking = Vec::new();
            for &id in ids.iter().filter(|_| !variants.is_empty()) {
                let imports = reader.imports_of(id)?;
                let has = |name: &String| imports.iter().any(|import| import.variant == *name);
                lacking.extend((!imports.is_empty() && !variants.iter().all(has)).then_some(id));
            }
            Ok(lacking)
        })?;
        if lacking.is_empty() {
            return Ok(());
        }
        self.check_variants(variants)?;
        let (setup, files) = (self.setup()?, self.files());
        self.0.library.catalog().write(Ending::Commit, |writer| {
            for id in lacking {
                let Some(asset) = writer.record(id)? else { continue };
                let (scan, profile) = (decode_scan(&asset.scan), setup.profile(&asset.path, asset.sidecar.as_ref()));
                let oracle = Oracle { setup: &setup, files: &*files, asset: &asset };
                let mut kept: Vec<_> = writer.imports_of(id)?.into_iter().map(|import| import.variant).collect();
                kept.extend_from_slice(variants);
                Keyer { oracle, scan: &scan, profile: &profile }.store(writer, false, &kept)?;
            }
            Ok(())
        })
    }
}

fn jobs(
    reader: &Reader,
    wanted: Wanted,
    variant: &str,
    shard: Option<(u32, u32)>,
    team: Option<&Team>,
) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    let mut add = |imports: Vec<Stale>, task| jobs.extend(imports.into_iter().map(|stale| Job { stale, task }));
    match wanted {
        Wanted::All(_) => {
            add(reader.stale_imports(variant)?, Task::Update);
            if let Some(team) = team.filter(|team| !team.cache.is_read_only()) {
                add(reader.unshared_imports(variant, team.id)?, Task::Share);
            }
            if let Some((share, shares)) = shard {
                let own = shard::share_of(reader.imports_by_path(variant)?, share, shares);
                jobs.retain(|job| own.contains(&job.stale.id));
            }
        }
        Wanted::Only(ids) | Wanted::Afresh(ids) => {
            let task = if matches!(wanted, Wanted::Afresh(_)) { Task::Cook } else { Task::Update };
            for &id in ids {
                let import = reader.import(id, variant)?;
                let import = import
                    .filter(|import| import.is_stale() || task == Task::Cook && import.outcome != Outcome::Blocked);
                add(
                    Vec::from_iter(import.map(|import| Stale { id, variant: import.variant, cost: import.cost })),
                    task,
                );
            }
        }
    }
    Ok(jobs)
}
