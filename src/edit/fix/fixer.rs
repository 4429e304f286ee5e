//! What the kinds of repair share while one `fix` is planned.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::catalog::Reader;
use crate::edit::draft::Draft;
use crate::edit::outcome::{Step, StepKind};
use crate::edit::patch::Patch;
use crate::edit::plan::FileChange;
use crate::edit::planner::Planner;
use crate::edit::select::{assets_of, select};
use crate::import::MAX_WHOLE_FILE;
use crate::model::record::{Identity, Orphan, Record};
use crate::model::{AssetPath, AssetRef, Error, Guid, Problem, ProblemCode, Result, Severity};
use crate::snapshot::checkout::sidecars_of_absent;

pub(super) struct Fixer<'a> {
    pub planner: &'a Planner<'a>,
    pub catalog: &'a Reader<'a>,
    /// The assets whose GUID is not simply in their own sidecar, by path.
    pub unsettled: Vec<Record>,
    /// The files that the user wants to keep their GUIDs.
    pub keep: HashSet<AssetPath>,
    /// The GUIDs that repairs have given out.
    pub given: HashSet<Guid>,
    /// The GUIDs that some file may deserve in place of its own.
    pub doubted: HashSet<Guid>,
    /// In an engine's project, the GUID that each file has once it is repaired, where that is not the catalog's.
    pub new_guids: HashMap<AssetPath, Guid>,
    /// Where each file is now that is found to have moved without its sidecar, by its old path.
    pub moved: HashMap<String, AssetPath>,
    pub repairs: Vec<(Step, FileChange)>,
    pub undecided: Vec<Problem>,
    /// The files and folders that are not checked out, although their sidecars are.
    absent: HashSet<String>,
}

impl<'a> Fixer<'a> {
    pub fn new(planner: &'a Planner, keep: &[String]) -> Result<Self> {
        let catalog = planner.catalog;
        let named: Vec<AssetRef> = keep.iter().map(Into::into).collect();
        let keep = assets_of(&select(planner, &named)?).map(|asset| asset.path.clone()).collect();
        let mut unsettled = Vec::new();
        for path in catalog.unsettled(Identity::Unsaved)? {
            unsettled.extend(catalog.record_at(path.as_str())?);
        }
        unsettled.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(Self {
            planner,
            catalog,
            unsettled,
            keep,
            given: HashSet::new(),
            doubted: HashSet::new(),
            new_guids: HashMap::new(),
            moved: HashMap::new(),
            repairs: Vec::new(),
            undecided: Vec::new(),
            absent: sidecars_of_absent(planner.snapshot)?.into_keys().collect(),
        })
    }

    /// The readable sidecars whose files are really gone.
    pub fn orphans(&self) -> Result<Vec<Orphan>> {
        Ok(self.catalog.orphans()?.into_iter().filter(|orphan| !self.absent.contains(orphan.path.as_str())).collect())
    }

    /// Every sidecar whose file is really gone: that file's path, and its own.
    pub fn orphan_files(&self) -> Result<Vec<(String, String)>> {
        let all = self.catalog.problem_files(ProblemCode::OrphanSidecar)?;
        Ok(all.into_iter().filter(|(owner, _)| !self.absent.contains(owner)).collect())
    }

    pub fn root(&self) -> &'a Path {
        &self.planner.snapshot.workspace.root
    }

    /// The file that holds the asset's GUID, or will. An engine may keep it in the asset's own header.
    pub fn sidecar_path(&self, asset: &Record) -> AssetPath {
        if self.planner.rules.is_some() && asset.sidecar.is_none() {
            return asset.path.clone();
        }
        asset.sidecar_path(self.planner.setup.config.sidecar_format)
    }

    /// Plans to write a sidecar. `why` says what is done, and why.
    pub fn write(&mut self, draft: Draft, why: impl ToString) {
        self.repairs.push((Step::new(StepKind::Written, &draft.path).detailed(why), FileChange::Write(draft)));
    }

    /// Plans a patch, as one with any other of the same file.
    pub fn patch(&mut self, patch: Patch, step: Step) -> Result<()> {
        for (_, change) in &mut self.repairs {
            if let FileChange::Patch(earlier) = change
                && earlier.path == patch.path
            {
                let bytes = self.planner.files.read(patch.path.as_str(), MAX_WHOLE_FILE);
                let bytes = bytes.map_err(Error::io("read", self.planner.on_disk(&patch.path)))?;
                earlier.merge(patch, &bytes);
                return Ok(());
            }
        }
        self.repairs.push((step, FileChange::Patch(patch)));
        Ok(())
    }

    /// Plans for the closing pass to save the asset's sidecar.
    pub fn save_in_pass(&mut self, asset: &Record) {
        self.repairs.push((Step::new(StepKind::Written, &self.sidecar_path(asset)), FileChange::LeaveToPass));
    }

    /// Reports what cannot be decided.
    pub fn leave(&mut self, code: ProblemCode, path: &AssetPath, message: String) {
        self.undecided.push(Problem::new(code, path, message).with_severity(Severity::Error));
    }

    /// Whether no asset has `guid`, and no repair has given it to one.
    pub fn is_free(&self, guid: Guid) -> Result<bool> {
        Ok(!self.given.contains(&guid) && self.catalog.id_with(guid)?.is_none())
    }

    /// Whether anything in the project refers to `guid`.
    pub fn is_named(&self, guid: Guid) -> Result<bool> {
        self.catalog.is_guid_named(guid)
    }

    /// A new GUID, minted as a sync mints, so that teammates who run `fix` agree.
    pub fn mint(&mut self, asset: &Record) -> Result<Guid> {
        let guid = self.planner.mint(&asset.path, asset.content, &|guid| self.given.contains(&guid))?;
        self.given.insert(guid);
        Ok(guid)
    }
}
