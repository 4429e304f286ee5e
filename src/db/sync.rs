//! Bringing the catalog and the artifacts up to date.

use super::AssetDb;
use crate::cook;
use crate::model::{Asset, AssetPath, AssetRef, Error, Guid, Progress, Report, Result, SyncOptions};
use crate::sync::watch::{self, WatchOptions, Watcher};
use crate::sync::{self, dry_run, imports};
use crate::workspace::trust::{self, ProjectCommand};

impl AssetDb {
    /// Brings the catalog up to date for queries. It writes only in the library folder and cooks
    /// nothing; a new file's GUID waits in the catalog for the next sync to save it.
    ///
    /// The report's problems are only the files that could not be read: see
    /// [`problems`](Self::problems) for all.
    ///
    /// # Errors
    /// As [`sync`](Self::sync).
    pub fn refresh(&self) -> Result<Report> {
        sync::refresh(&self.workspace)
    }

    /// A handle whose [`refresh`](Self::refresh) does not wait for a suspended watcher.
    ///
    /// That is this one, unless a watcher has stopped in the middle of a write. Then it has a private
    /// copy of the catalog, and is only for queries.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    #[doc(hidden)]
    pub fn for_queries(&self) -> Result<Self> {
        Ok(sync::copy_if_stuck(&self.workspace)?.map_or_else(|| self.clone(), Self::new))
    }

    /// Finds what changed, writes the sidecars that are missing, and cooks what is stale.
    ///
    /// A bad file is no error: it is one of the report's problems, and the others go on.
    ///
    /// # Errors
    /// [`Error::Config`](crate::Error::Config), a source directory cannot be read, or the catalog cannot be written.
    pub fn sync(&self) -> Result<Report> {
        self.sync_with(&SyncOptions::new())
    }

    /// As [`sync`](Self::sync), with options.
    ///
    /// # Errors
    /// Also [`Error::Invalid`](crate::Error::Invalid) for an unknown variant or a malformed cache address, and
    /// [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn sync_with(&self, options: &SyncOptions) -> Result<Report> {
        sync::sync(&self.workspace, options)
    }

    /// What [`sync_with`](Self::sync_with) would do, in the report's `changes`. Nothing is written.
    ///
    /// # Errors
    /// As `sync_with`.
    pub fn dry_run_sync(&self, options: &SyncOptions) -> Result<Report> {
        dry_run::dry_run(&self.workspace, options)
    }

    /// [`dry_run_sync`](Self::dry_run_sync), under the name of its command.
    pub fn status(&self, options: &SyncOptions) -> Result<Report> {
        self.dry_run_sync(options)
    }

    /// Cooks these assets again, even if nothing has changed, and asks no cache.
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound), [`Error::Refused`](crate::Error::Refused) in a Unity or Godot project, or as
    /// [`sync_with`](Self::sync_with).
    pub fn reimport(&self, assets: &[AssetRef], options: &SyncOptions) -> Result<Report> {
        sync::reimport(&self.workspace, assets, options)
    }

    /// The GUID of the file at `path`, which is catalogued and given a sidecar now if it has none.
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound) if there is no such file or it is ignored, and [`Error::Refused`](crate::Error::Refused) rather
    /// than a GUID that is not [stable](crate::Asset::guid_is_stable).
    pub fn ensure_guid(&self, path: &str) -> Result<Guid> {
        sync::ensure_guid(&self.workspace, &AssetPath::new(path)?)
    }

    /// Syncs in the background, now and whenever a file changes. Queries are answered meanwhile.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let game = folder.path();
    /// # std::fs::create_dir(game.join("Assets"))?;
    /// let db = assetdb::AssetDb::open(game)?;
    /// let live = db.watch()?;
    /// // Once a frame, on the main thread:
    /// for event in live.events().try_iter() {
    ///     println!("{} {:?}, and reload {:?}", event.kind, event.path, event.dependents);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Config`](crate::Error::Config), or no thread can be started.
    pub fn watch(&self) -> Result<Watcher> {
        self.watch_with(WatchOptions::new())
    }

    /// As [`watch`](Self::watch), with options.
    ///
    /// # Errors
    /// Also [`Error::Invalid`](crate::Error::Invalid) for an unknown variant or a malformed cache address.
    pub fn watch_with(&self, options: WatchOptions) -> Result<Watcher> {
        watch::start(&self.workspace, options)
    }

    /// Cooks one asset now if it is stale, ahead of whatever a sync or a watcher has queued. If it
    /// is being cooked already, waits for that. Its [`status`](Asset::status) says how it went.
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound) or [`Error::NotIndexed`](crate::Error::NotIndexed).
    pub fn import_now<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Asset> {
        let asset = self.read(|snapshot| snapshot.record(asset.into()))?;
        imports::import_one(&self.workspace, asset.id, &SyncOptions::new())?;
        self.asset(asset.guid)
    }

    /// An older name for [`import_now`](Self::import_now).
    pub fn wait_for<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Asset> {
        self.import_now(asset)
    }

    /// How far a sync or watcher of this `AssetDb` has come with its imports; `None` while idle.
    pub fn progress(&self) -> Option<Progress> {
        self.workspace.cooks.progress.lock().clone()
    }

    /// Cooks one import on behalf of the process that started this one: see
    /// [`OpenOptions::isolate`](crate::OpenOptions::isolate).
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound), or the catalog cannot be written.
    pub fn import_alone(&self, guid: Guid, variant: Option<&str>) -> Result<()> {
        cook::cook_alone(
            &self.workspace,
            self.read(|snapshot| snapshot.resolve(guid.into()))?,
            variant.unwrap_or_default(),
        )
    }

    /// Removes superseded artifacts, those used longest ago first, and returns the bytes freed.
    ///
    /// It keeps `limit` bytes of them, or with `None` the `store_limit` of `Assets.toml`. Current
    /// artifacts are never touched.
    ///
    /// # Errors
    /// [`Error::Config`](crate::Error::Config), or [`Error::Io`](crate::Error::Io) if the store cannot be changed.
    pub fn gc(&self, limit: Option<u64>) -> Result<u64> {
        let limit = match limit {
            Some(limit) => limit,
            None => self.workspace.reload_setup()?.config.store_limit,
        };
        self.workspace.artifacts.store.trim(limit).map_err(Error::io("trim the store in", self.library()))
    }

    /// The programs that `Assets.toml` asks to run. Show them before [`allow_commands`](Self::allow_commands).
    pub fn commands(&self) -> Result<Vec<ProjectCommand>> {
        Ok(ProjectCommand::all(&self.workspace.setup()?.config))
    }

    /// Whether this user has allowed all of [`commands`](Self::commands), in this folder.
    pub fn commands_allowed(&self) -> Result<bool> {
        Ok(trust::are_all_allowed(self.root(), &self.workspace.setup()?.config))
    }

    /// Lets [`commands`](Self::commands) run from the next sync on, until one of them changes.
    ///
    /// # Errors
    /// If the user's configuration folder cannot be written.
    pub fn allow_commands(&self) -> Result<()> {
        trust::allow(self.root(), &self.workspace.setup()?.config)
    }

    /// Takes back all that [`allow_commands`](Self::allow_commands) has allowed in this folder.
    ///
    /// # Errors
    /// If the user's configuration folder cannot be written.
    pub fn revoke_commands(&self) -> Result<()> {
        trust::revoke(self.root())
    }
}
