//! What every command shares: the global options, the project, and the meaning of a path argument.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::human::counted;
use super::interrupt::Interrupt;
use super::output::{Output, note_from_any_thread};
use super::{Exit, advice};
use crate::model::{Asset, AssetPath, ProblemCode, Result};
use crate::wire::join;
use crate::{AssetDb, OpenOptions, Storage, SyncOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(super) struct GlobalOptions {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, value_hint = clap::ValueHint::DirPath)]
    dir: Option<PathBuf>,
    /// Keep the catalog and artifacts in DIR
    #[arg(long, value_name = "DIR", global = true, value_hint = clap::ValueHint::DirPath)]
    library: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Answer from the stored catalog, without looking for changes first
    #[arg(long, global = true)]
    cached: bool,
    /// Let edits change a Unity or Godot project, and `mcp` offer edits
    #[arg(long, global = true)]
    write: bool,
}

pub(super) struct Context {
    pub out: Output,
    dir: PathBuf,
    library: Option<PathBuf>,
    cached: bool,
    /// Whether `--write` was given.
    pub write: bool,
    options: OpenOptions,
    started: Instant,
}

impl Context {
    pub fn new(global: GlobalOptions, options: OpenOptions) -> Self {
        let dir = global.dir.unwrap_or_else(|| ".".into());
        let dir = std::path::absolute(&dir).unwrap_or(dir);
        let library = global.library.map(|library| dir.join(library));
        let options = if global.write { options.write(true) } else { options };
        Self {
            out: Output::new(global.json),
            dir,
            library,
            cached: global.cached,
            write: global.write,
            options,
            started: Instant::now(),
        }
    }

    /// The folder that the command runs in.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Where an argument that names any file, such as `-o FILE`, points.
    pub fn file(&self, argument: impl AsRef<Path>) -> PathBuf {
        self.dir.join(argument)
    }

    /// The time since the command began.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Opens the project as the last pass left it.
    pub fn open(&self) -> Result<AssetDb> {
        self.open_with(Storage::Disk)
    }

    /// Opens the project with another kind of storage, for commands that must write nothing.
    pub fn open_with(&self, storage: Storage) -> Result<AssetDb> {
        let mut options = self.options.clone().storage(storage).allow_read_only(self.cached);
        options = options.lock_wait(Interrupt::token(), note_from_any_thread);
        if let Some(library) = &self.library {
            options = options.library(library);
        }
        if let Some(child) = self.isolated_import() {
            options = options.isolate(child);
        }
        options.open(&self.dir).map_err(|error| match advice::for_opening(&error) {
            Some(advice) => advice::added_to(error, advice),
            None => error,
        })
    }

    /// Opens the project for a query: after a diff pass, unless `--cached` was given.
    pub fn fresh(&self) -> Result<AssetDb> {
        let db = self.open()?;
        self.refreshed(if self.cached { db } else { db.for_queries()? })
    }

    /// As [`fresh`](Self::fresh), for a command that may go on to cook.
    pub fn fresh_for_cooking(&self) -> Result<AssetDb> {
        self.refreshed(self.open()?)
    }

    fn refreshed(&self, db: AssetDb) -> Result<AssetDb> {
        if !self.cached {
            let report = db.refresh()?;
            report.notes.iter().for_each(|note| self.out.warn(note));
            let unread = report.problems.iter().filter(|problem| problem.code == ProblemCode::Unreadable).count();
            if unread > 0 {
                let files = counted(unread as u64, "file");
                self.out.warn(format!("{files} could not be read, so this may be incomplete; see `assetdb status`"));
            }
        }
        Ok(db)
    }

    /// Options for work that cooks: with a progress bar, and stopped by Ctrl-C.
    pub fn sync_options(&self) -> SyncOptions {
        let options = SyncOptions::new().cancel(Interrupt::catch().cancel());
        match self.out.progress() {
            Some(bar) => options.progress(move |progress| bar.show(progress)),
            None => options,
        }
    }

    /// Looks up an ASSET argument: a path from the current folder or the project root, or a GUID.
    pub fn asset(&self, db: &AssetDb, argument: &str) -> Result<Asset> {
        let Some(nearby) = self.seen_from_dir(db, argument).filter(|nearby| !nearby.is_empty() && nearby != argument)
        else {
            return db.asset(argument);
        };
        match db.guid_of(&nearby)? {
            Some(guid) => db.asset(guid),
            None => db.asset(argument),
        }
    }

    /// Looks up several ASSET arguments. One that is unknown is reported and makes the answer no,
    /// but does not stop the others.
    pub fn assets(&self, db: &AssetDb, arguments: &[String]) -> Result<(Vec<Asset>, Exit)> {
        let mut found = Vec::with_capacity(arguments.len());
        for argument in arguments {
            match self.asset(db, argument) {
                Ok(asset) => found.push(asset),
                Err(error) if Exit::of(&error) == Exit::No => self.out.error(error),
                Err(error) => return Err(error),
            }
        }
        let exit = Exit::no_if(found.len() < arguments.len());
        Ok((found, exit))
    }

    /// Whether an argument names a folder in the project.
    pub fn is_folder(&self, db: &AssetDb, argument: &str) -> bool {
        self.path(db, argument).is_ok_and(|path| db.root().join(path).is_dir())
    }

    /// The project path of a file or folder that need not be an asset, or even exist.
    ///
    /// Of its two readings the one that exists further wins, and the current folder's on a tie.
    pub fn path(&self, db: &AssetDb, argument: &str) -> Result<AssetPath> {
        if let Some(from_root) = argument.strip_prefix("res://") {
            return AssetPath::new(from_root);
        }
        let missing = |path: &String| Path::new(path).ancestors().take_while(|up| !db.root().join(up).exists()).count();
        let readings = [self.seen_from_dir(db, argument), join("", argument)];
        AssetPath::new(readings.into_iter().flatten().min_by_key(missing).as_deref().unwrap_or(argument))
    }

    /// The argument as a project path, if it lies in the project when followed from `DIR`.
    fn seen_from_dir(&self, db: &AssetDb, argument: &str) -> Option<String> {
        let given = Path::new(argument);
        if !given.is_absolute() {
            return join(&inside(db.root(), &self.dir)?, argument);
        }
        inside(db.root(), given)
    }

    /// The start of a command line that cooks one asset in a process of its own.
    fn isolated_import(&self) -> Option<Vec<OsString>> {
        let mut command = vec![std::env::current_exe().ok()?.into(), "-C".into(), self.dir.clone().into()];
        if let Some(library) = &self.library {
            command.extend(["--library".into(), library.into()]);
        }
        command.push(super::sync::IMPORT_ALONE.into());
        Some(command)
    }
}

/// An absolute path from `root`, even if it reaches the root through a link.
fn inside(root: &Path, path: &Path) -> Option<String> {
    let plain = |path: &Path| join("", path.strip_prefix(root).ok()?.to_str()?);
    plain(path).or_else(|| {
        let (real, rest) =
            path.ancestors().find_map(|up| Some((up.canonicalize().ok()?, path.strip_prefix(up).ok()?)))?;
        join("", real.join(rest).strip_prefix(root.canonicalize().ok()?).ok()?.to_str()?)
    })
}
