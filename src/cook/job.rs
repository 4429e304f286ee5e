//! Which imports a run works on, and what it does with each.

use crossbeam_channel::Receiver;

use super::shard;
use super::team::Team;
use crate::catalog::{Outcome, Reader, StaleImport};
use crate::model::{AssetId, Result};

/// Which imports to bring up to date.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    /// All of them. Those that arrive on the channel meanwhile go first.
    All(Option<&'a Receiver<StaleImport>>),
    Only(&'a [AssetId]),
    /// These, by cooking, even if they are up to date.
    Again(&'a [AssetId]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Task {
    /// Restore or cook it, if it is still stale.
    Update,
    /// Cook it, whatever has been done before.
    Cook,
    /// Upload the artifact that it has.
    Share,
}

pub(super) struct Job {
    pub stale: StaleImport,
    pub task: Task,
}

pub(super) fn jobs(
    reader: &Reader,
    wanted: Wanted,
    variant: &str,
    shard: Option<(u32, u32)>,
    team: Option<&Team>,
) -> Result<Vec<Job>> {
    match wanted {
        Wanted::All(_) => all_jobs(reader, variant, shard, team),
        Wanted::Only(ids) => jobs_for(reader, ids, variant, Task::Update),
        Wanted::Again(ids) => jobs_for(reader, ids, variant, Task::Cook),
    }
}

fn all_jobs(reader: &Reader, variant: &str, shard: Option<(u32, u32)>, team: Option<&Team>) -> Result<Vec<Job>> {
    let mut jobs: Vec<_> =
        reader.stale_imports(variant)?.into_iter().map(|stale| Job { stale, task: Task::Update }).collect();
    if let Some(team) = team.filter(|team| !team.cache.is_read_only()) {
        jobs.extend(
            reader.unshared_imports(variant, team.id)?.into_iter().map(|stale| Job { stale, task: Task::Share }),
        );
    }
    if let Some((share, shares)) = shard {
        let own = shard::share_of(reader.imports_by_path(variant)?, share, shares);
        jobs.retain(|job| own.contains(&job.stale.id));
    }
    Ok(jobs)
}

fn jobs_for(reader: &Reader, ids: &[AssetId], variant: &str, task: Task) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for &id in ids {
        let Some(import) = reader.import(id, variant)? else { continue };
        if import.is_stale() || task == Task::Cook && import.outcome != Outcome::Blocked {
            jobs.push(Job { stale: StaleImport { id, variant: import.variant, cost: import.cost }, task });
        }
    }
    Ok(jobs)
}
