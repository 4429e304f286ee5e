//! What the jobs of one run share.

use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::job::{Job, Task};
use super::team::Team;
use crate::import::Budget;
use crate::model::record::Record;
use crate::model::{AssetId, Cancel, Error, Result, SyncOptions};
use crate::tree::Files;
use crate::workspace::import_keys::InputResolver;
use crate::workspace::{Setup, Workspace};

const MAX_JOBS: usize = 256;
/// Codecs recurse, and keep large blocks on the stack.
const STACK_SIZE: usize = 16 << 20;

pub(super) struct Run<'a> {
    pub workspace: &'a Workspace,
    pub options: &'a SyncOptions,
    pub setup: Arc<Setup>,
    pub files: Arc<dyn Files>,
    pub team: Option<&'a Team>,
    pub cancel: Cancel,
    /// How many cooks may run at once, and on how many threads between them.
    pub jobs: usize,
    pub threads: Budget,
    /// The assets that it sets out to import. Each will have an event of its own.
    pub planned: FxHashSet<AssetId>,
    cook_threads: OnceLock<Option<rayon::ThreadPool>>,
}

impl<'a> Run<'a> {
    pub fn new(
        workspace: &'a Workspace,
        options: &'a SyncOptions,
        team: Option<&'a Team>,
        jobs: &[Job],
    ) -> Result<Self> {
        workspace.require_on_disk()?;
        let temporary = workspace.artifacts.temporary_folder();
        workspace.create_library_folder(&temporary).map_err(Error::io("create", &temporary))?;
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Ok(Self {
            workspace,
            options,
            setup: workspace.setup()?,
            files: workspace.files(),
            team,
            cancel: options.cancel.child(),
            jobs: options.jobs.unwrap_or_else(cores).min(MAX_JOBS),
            threads: Budget::default(),
            planned: jobs.iter().filter(|job| job.task != Task::Share).map(|job| job.stale.id).collect(),
            cook_threads: OnceLock::new(),
        })
    }

    pub fn resolver<'r>(&'r self, asset: &'r Record) -> InputResolver<'r> {
        InputResolver { setup: &self.setup, files: &*self.files, asset }
    }

    /// Runs a cook where it can spread over this run's threads, and leaves the diff pass its own.
    pub fn on_cook_threads<T: Send>(&self, cook: impl FnOnce() -> T + Send) -> T {
        let builder = || rayon::ThreadPoolBuilder::new().num_threads(self.jobs).stack_size(STACK_SIZE);
        match self.cook_threads.get_or_init(|| builder().thread_name(|_| "assetdb-cook".to_owned()).build().ok()) {
            Some(threads) => threads.install(cook),
            None => cook(),
        }
    }
}
