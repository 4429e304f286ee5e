//! The project as a handler sees it.

use std::cell::{Cell, RefCell};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::import::key::Recorded;
use crate::import::{CookContext, Handler, ImportError, Input, Inputs, MAX_WHOLE_FILE, Share, check_whole_size};
use crate::model::record::Record;
use crate::model::{AssetPath, Error, Guid, Result};
use crate::project::AssetDb;
use crate::project::pass::decode_scan;
use crate::project::setup::{Choice, Setup};
use crate::tree::{FileType, Files, is_absent};

const DEFAULT_MEMORY_BUDGET: u64 = 4 << 30;
/// How often a cook may ask whether it is still wanted, since the answer takes a query.
const ASKING_INTERVAL: Duration = Duration::from_millis(10);

pub(super) struct Surroundings<'a> {
    db: &'a AssetDb,
    setup: &'a Setup,
    files: &'a dyn Files,
    is_unwanted: &'a dyn Fn() -> bool,
    last_asked: Cell<(Instant, bool)>,
    /// Every path at which a file was read or looked for.
    pub consulted: RefCell<Vec<AssetPath>>,
}

impl<'a> Surroundings<'a> {
    pub fn new(db: &'a AssetDb, setup: &'a Setup, files: &'a dyn Files, is_unwanted: &'a dyn Fn() -> bool) -> Self {
        let last_asked = Cell::new((Instant::now(), false));
        Self { db, setup, files, is_unwanted, last_asked, consulted: RefCell::default() }
    }

    fn locate(&self, path: &str) -> Result<Option<crate::catalog::Located>, ImportError> {
        self.db.peek(|reader| reader.locate(path)).map_err(|error| ImportError::Transient(error.to_string()))
    }
}

impl Inputs for Surroundings<'_> {
    fn read(&self, candidates: &[String]) -> Result<Option<Input>, ImportError> {
        for candidate in candidates {
            let path = self.locate(candidate)?.map_or_else(|| AssetPath::trusted(candidate), |found| found.path);
            self.consulted.borrow_mut().push(path.clone());
            let is_file = self.files.stat(path.as_str()).is_ok_and(|found| found.file_type == FileType::File);
            if !is_file || !self.setup.may_read(self.files, path.as_str()) {
                continue;
            }
            return match self.files.read(path.as_str(), MAX_WHOLE_FILE) {
                Ok(bytes) => Ok(Some(Input { path, bytes })),
                Err(error) if is_absent(&error) => continue,
                Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                    Err(ImportError::failed(format!("it needs {path}, but {error}\nSplit that file.")))
                }
                Err(error) => {
                    Err(ImportError::Transient(format!("cannot read {path}: {error}\nThe next sync tries again.")))
                }
            };
        }
        Ok(None)
    }

    fn guid(&self, candidates: &[String]) -> Result<Option<Guid>, ImportError> {
        let found = candidates.iter().find_map(|candidate| self.locate(candidate).transpose()).transpose()?;
        Ok(found.map(|found| found.guid))
    }

    fn source_directories(&self) -> &[String] {
        &self.setup.layout.roots
    }

    fn root(&self) -> &Path {
        self.db.root()
    }

    fn is_cancelled(&self) -> bool {
        let (at, answer) = self.last_asked.get();
        if !answer && at.elapsed() >= ASKING_INTERVAL {
            self.last_asked.set((Instant::now(), (self.is_unwanted)()));
        }
        self.last_asked.get().1
    }
}

pub(super) fn read_source(files: &dyn Files, asset: &Record) -> Result<Vec<u8>, ImportError> {
    check_whole_size(asset.content.size)?;
    Ok(files.read(asset.path.as_str(), MAX_WHOLE_FILE)?)
}

impl AssetDb {
    /// Waits until `bytes` fit in the memory budget that all cooks share.
    pub(super) fn reserve_memory(&self, setup: &Setup, bytes: u64) -> Share<'_> {
        self.0.cooking.memory.take(bytes, setup.config.memory_budget.unwrap_or(DEFAULT_MEMORY_BUDGET))
    }

    /// Runs `work` on an asset as a cook would run, but stores nothing.
    pub(crate) fn with_context<T>(
        &self,
        asset: &Record,
        variant: &str,
        work: impl FnOnce(&dyn Handler, &mut CookContext) -> Result<T, ImportError>,
    ) -> Result<(T, Recorded)> {
        let failed = |message: String| Error::ImportFailed { path: asset.path.to_string(), message };
        let (setup, files) = (self.setup()?, self.files());
        let profile = setup.profile(&asset.path, asset.sidecar.as_ref());
        let handler = match profile.handler(&asset.path.extension(), Some(asset)) {
            Choice::Have(handler) => handler,
            Choice::Lack(name) => return Err(failed(format!("this program has no handler `{name}`"))),
        };
        let cost = handler.memory_needed(asset.content.size, &decode_scan(&asset.scan));
        let _memory = self.reserve_memory(&setup, cost.map_err(|error| failed(error.to_string()))?);
        let source = read_source(&*files, asset).map_err(|error| failed(error.to_string()))?;
        let settings = profile.settings(handler, variant).settings;
        let surroundings = Surroundings::new(self, &setup, &*files, &|| false);
        let mut context = CookContext::new(&asset.path, asset.guid, &source, &settings, &surroundings);
        let result = handler.call(|handler| work(handler, &mut context));
        Ok((result.map_err(|error| failed(error.to_string()))?, context.into_recorded()))
    }
}
