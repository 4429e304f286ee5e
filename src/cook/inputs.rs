//! The project as a handler sees it.

use std::cell::{Cell, RefCell};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::import::{ImportError, Input, Inputs, MAX_WHOLE_FILE, check_whole_size};
use crate::model::record::Record;
use crate::model::{AssetPath, Guid, Result};
use crate::tree::{FileType, Files, is_absent};
use crate::workspace::{Setup, Workspace};

/// How often a cook may ask whether it is still wanted, since the answer takes a query.
const ASKING_INTERVAL: Duration = Duration::from_millis(10);

pub(super) struct ProjectInputs<'a> {
    workspace: &'a Workspace,
    setup: &'a Setup,
    files: &'a dyn Files,
    is_unwanted: &'a dyn Fn() -> bool,
    last_asked: Cell<(Instant, bool)>,
    /// Every path at which a file was read or looked for.
    pub consulted: RefCell<Vec<AssetPath>>,
}

impl<'a> ProjectInputs<'a> {
    pub fn new(
        workspace: &'a Workspace,
        setup: &'a Setup,
        files: &'a dyn Files,
        is_unwanted: &'a dyn Fn() -> bool,
    ) -> Self {
        let last_asked = Cell::new((Instant::now(), false));
        Self { workspace, setup, files, is_unwanted, last_asked, consulted: RefCell::default() }
    }

    fn locate(&self, path: &str) -> Result<Option<crate::catalog::Located>, ImportError> {
        self.workspace.peek(|reader| reader.locate(path)).map_err(|error| ImportError::Transient(error.to_string()))
    }
}

impl Inputs for ProjectInputs<'_> {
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
        for candidate in candidates {
            if let Some(found) = self.locate(candidate)? {
                return Ok(Some(found.guid));
            }
        }
        Ok(None)
    }

    fn source_directories(&self) -> &[String] {
        &self.setup.layout.sources
    }

    fn root(&self) -> &Path {
        &self.workspace.root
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
