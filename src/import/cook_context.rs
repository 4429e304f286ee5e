//! What a handler sees while it cooks. Whatever it asks for here becomes part of the import key.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::ImportError;
use super::findings::Findings;
use super::key::{Answer, InputQuery, Recorded};
use crate::model::{AssetPath, Fingerprint, Guid, PathHint, Settings, is_absolute, relative};

/// The project, as far as a cook may see it.
pub(crate) trait Inputs {
    /// The first of `candidates` that exists, in any letter case, with its bytes.
    fn read(&self, candidates: &[String]) -> Result<Option<Input>, ImportError>;
    /// The GUID of the first of `candidates` that is an asset.
    fn guid(&self, candidates: &[String]) -> Result<Option<Guid>, ImportError>;
    fn source_directories(&self) -> &[String];
    fn root(&self) -> &Path;
    fn is_cancelled(&self) -> bool;
}

/// A file that a cook has read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Input {
    /// Where it was found. Pass this as `from` to follow the references it makes in turn.
    pub path: AssetPath,
    /// Its content.
    pub bytes: Vec<u8>,
}

/// The source being cooked, its settings, and the way to every other file.
///
/// Nothing outside the project can be reached. Each file read, or looked for and absent, is
/// recorded, and the asset is cooked again when the answer changes.
pub struct CookContext<'a> {
    path: &'a AssetPath,
    guid: Guid,
    source: &'a [u8],
    settings: &'a Settings,
    inputs: &'a dyn Inputs,
    recorded: Recorded,
    /// The paths that led to each file read.
    found: HashMap<AssetPath, BTreeSet<Vec<PathHint>>>,
    findings: Findings,
}

impl<'a> CookContext<'a> {
    pub(crate) fn new(
        path: &'a AssetPath,
        guid: Guid,
        source: &'a [u8],
        settings: &'a Settings,
        inputs: &'a dyn Inputs,
    ) -> Self {
        Self {
            path,
            guid,
            source,
            settings,
            inputs,
            recorded: Recorded::default(),
            found: HashMap::new(),
            findings: Findings::default(),
        }
    }

    pub(crate) fn into_recorded(self) -> Recorded {
        self.recorded
    }

    /// Where the source is. Only its extension is in the import key, so use the rest for messages
    /// and as `from`, and keep it out of the payload: a move cooks nothing.
    pub fn path(&self) -> &'a AssetPath {
        self.path
    }

    /// The bytes of the source.
    pub fn source(&self) -> &'a [u8] {
        self.source
    }

    /// The effective settings: checked, and filled with defaults.
    pub fn settings(&self) -> &'a Settings {
        self.settings
    }

    /// The asset's own GUID, for writing it or its sub-assets' GUIDs into the payload.
    pub fn guid(&mut self) -> Guid {
        self.recorded.insert(InputQuery::OwnGuid, Answer::Guid(self.guid));
        self.guid
    }

    /// Reads the first of `paths` that exists, for a reference written in the file `from`.
    ///
    /// # Errors
    /// If the file exists but cannot be read, is too large, or is a Git LFS pointer.
    pub fn read(&mut self, from: &AssetPath, paths: &[PathHint]) -> Result<Option<Input>, ImportError> {
        let paths = self.seen_from_source(from, paths);
        let input = self.inputs.read(&self.candidates(&paths))?;
        let answer = input.as_ref().map_or(Answer::Absent, |input| Answer::Content(Fingerprint::of(&input.bytes)));
        if let Some(input) = &input {
            self.found.entry(input.path.clone()).or_default().insert(paths.clone());
        }
        self.recorded.insert(InputQuery::Content(paths), answer);
        match input {
            Some(input) if crate::model::text::is_lfs_pointer(&input.bytes) => Err(ImportError::unsupported(format!(
                "it needs {}, which is a Git LFS pointer\nRun `git lfs pull`.",
                input.path
            ))),
            input => Ok(input),
        }
    }

    /// The GUID of the first of `paths` that is an asset, for a reference written in the file
    /// `from`. The artifact lists it as a dependency.
    ///
    /// # Errors
    /// If the catalog cannot be read.
    pub fn guid_of(&mut self, from: &AssetPath, paths: &[PathHint]) -> Result<Option<Guid>, ImportError> {
        let paths = self.seen_from_source(from, paths);
        let guid = self.inputs.guid(&self.candidates(&paths))?;
        self.recorded.insert(InputQuery::Guid(paths), guid.map_or(Answer::Absent, Answer::Guid));
        Ok(guid)
    }

    /// Call this between the steps of a long cook, with `?`.
    ///
    /// # Errors
    /// [`ImportError::Cancelled`] once the user has stopped the run or saved a newer source.
    pub fn check_cancelled(&self) -> Result<(), ImportError> {
        if self.inputs.is_cancelled() { Err(ImportError::Cancelled) } else { Ok(()) }
    }

    /// For a handler that runs a program, which reads files for itself.
    pub(crate) fn project_root(&self) -> &'a Path {
        self.inputs.root()
    }

    /// Puts the source's path in the import key, for a cook whose output may depend on it.
    pub(crate) fn depend_on_path(&mut self) {
        self.recorded.insert(InputQuery::OwnPath, Answer::Content(Fingerprint::of(self.path.as_str().as_bytes())));
    }

    /// The references and sub-assets that this cook has found, and that no scan of the source could.
    pub(crate) fn findings(&mut self) -> &mut Findings {
        &mut self.findings
    }

    /// Runs `work` as if the source were `bytes`, in a file with `extension` beside the real one.
    /// What it asks for is recorded here.
    pub(crate) fn with_source<T>(
        &mut self,
        extension: &str,
        bytes: &[u8],
        work: impl FnOnce(&mut CookContext<'_>) -> T,
    ) -> T {
        let path = AssetPath::trusted(format!("{}.{extension}", self.path));
        let mut inner = CookContext::new(&path, self.guid, bytes, self.settings, self.inputs);
        let result = work(&mut inner);
        self.recorded.0.extend(inner.recorded.0);
        // The made-up path follows from the real one, which is the one that the catalog answers with.
        if self.recorded.0.contains_key(&InputQuery::OwnPath) {
            self.depend_on_path();
        }
        result
    }

    fn candidates(&self, paths: &[PathHint]) -> Vec<String> {
        PathHint::candidates(paths, self.path.folder(), self.inputs.source_directories())
    }

    /// Recording paths relative to the source lets a whole folder move without a new cook.
    fn seen_from_source(&mut self, from: &AssetPath, paths: &[PathHint]) -> Vec<PathHint> {
        let way = relative(self.path.folder(), from.folder());
        // These queries would be others if `from` were found elsewhere, even with equal content.
        for found_by in self.found.get(from).into_iter().flatten() {
            self.recorded.insert(InputQuery::Place(found_by.clone()), Answer::place(self.path, from));
        }
        let from_source = |hint: &PathHint| match hint {
            PathHint::Beside(path) if !way.is_empty() && !is_absolute(path) => {
                PathHint::Beside(format!("{way}/{path}"))
            }
            other => other.clone(),
        };
        paths.iter().map(from_source).collect()
    }
}
