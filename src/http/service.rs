//! What every route shares: the project, the way off the async threads, and news of changes.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::{Semaphore, watch};

use super::error::{Answer, ApiError};
use crate::model::{Error, Result};
use crate::{AssetDb, Cancel, SyncOptions};

/// A script that starts the service on a new project and asks at once gets its answer, if the
/// first diff pass ends within this time.
const FIRST_PASS_PATIENCE: Duration = Duration::from_secs(5);

/// Kinds of blocking work. Each has its own queue, so that no kind can starve another.
#[derive(Clone, Copy)]
pub(super) enum Lane {
    /// Reads the catalog.
    Query,
    /// Searches, which clients send at every key press. They leave half of the cores to the cooks.
    Search,
    /// Draws a thumbnail.
    Thumbnail,
    /// Reads the whole tree, or cooks.
    Heavy,
    /// Changes the project.
    Edit,
}

#[derive(Clone)]
pub(super) struct Service(Arc<Shared>);

struct Shared {
    db: AssetDb,
    /// By [`Lane`]. Together they hold fewer permits than the catalog has readers, which leaves
    /// some for look-ups on the async threads.
    lanes: [Arc<Semaphore>; 5],
    /// The watcher's, so that a sync that is asked for cooks as it would.
    sync: SyncOptions,
    cancel: Cancel,
    /// How long a query waits for a first pass.
    patience: Duration,
    news: watch::Sender<()>,
    stopping: watch::Sender<bool>,
}

impl Service {
    pub fn new(db: AssetDb, sync: SyncOptions) -> Self {
        Self::with(db, sync, Cancel::new(), FIRST_PASS_PATIENCE)
    }

    /// With no watcher of its own, so there is no first pass to wait for.
    pub fn unwatched(db: AssetDb, sync: SyncOptions, cancel: Cancel) -> Self {
        Self::with(db, sync, cancel, Duration::ZERO)
    }

    fn with(db: AssetDb, sync: SyncOptions, cancel: Cancel, patience: Duration) -> Self {
        let width = std::thread::available_parallelism().map_or(1, usize::from).clamp(2, 16);
        Self(Arc::new(Shared {
            db,
            lanes: [width.max(4), width / 2, width, 4, 1].map(|permits| Arc::new(Semaphore::new(permits))),
            sync,
            cancel,
            patience,
            news: watch::Sender::new(()),
            stopping: watch::Sender::new(false),
        }))
    }

    /// The project, for calls that take microseconds. All others go through [`run`](Self::run).
    pub fn db(&self) -> &AssetDb {
        &self.0.db
    }

    /// Waits a little for a first pass.
    async fn indexed(&self) -> Answer<()> {
        let db = &self.0.db;
        // Asked each time, since a catalog that is deleted or damaged starts again empty.
        if !db.is_indexed()? {
            let mut news = self.news();
            let first_pass = news.wait_for(|()| db.is_indexed().unwrap_or(false));
            let _ = tokio::time::timeout(self.0.patience, first_pass).await.map_err(|_| Error::NotIndexed)?;
        }
        Ok(())
    }

    /// Runs `work` on a blocking thread, once the project has been indexed.
    pub async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce(&AssetDb) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        self.indexed().await?;
        self.run_now(lane, work).await
    }

    /// Runs `work` on a blocking thread, indexed or not.
    pub async fn run_now<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce(&AssetDb) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        let turn = Arc::clone(&self.0.lanes[lane as usize]).acquire_owned().await;
        let db = self.0.db.clone();
        // Boxed, so that Tokio's task is compiled once for each kind of answer, not for each route.
        let task: Box<dyn FnOnce() -> Result<T> + Send> = Box::new(move || {
            // The work goes on if its client hangs up, so it is the work that holds the permit.
            let _turn = turn;
            work(&db)
        });
        let running = tokio::task::spawn_blocking(task);
        Ok(running.await.map_err(|fault| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, fault.to_string()))??)
    }

    /// Options for work that ends early when the service stops.
    pub fn sync_options(&self) -> SyncOptions {
        self.0.sync.clone().cancel(self.0.cancel.clone())
    }

    /// Changes whenever there are new events.
    pub fn news(&self) -> watch::Receiver<()> {
        self.0.news.subscribe()
    }

    pub fn announce(&self) {
        self.0.news.send_replace(());
    }

    pub fn stop(&self) {
        self.0.cancel.cancel();
        self.0.stopping.send_replace(true);
    }

    pub async fn stopped(&self) {
        // It cannot fail, since `self` keeps the sender alive.
        let _ = self.0.stopping.subscribe().wait_for(|&stopping| stopping).await;
    }
}
