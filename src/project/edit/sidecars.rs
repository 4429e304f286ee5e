//! `label` and `set`: what a person chooses for an asset, written into its sidecar.

use rayon::prelude::*;

use super::draft::{Draft, sidecar_trouble};
use super::request::{SidecarEdit, chosen_handler};
use super::select::select;
use super::settings::edit_settings;
use super::{EditOptions, Edited, Editing, Step, StepKind, refused};
use crate::catalog::Reader;
use crate::model::record::{Identity, Record, SidecarText};
use crate::model::{
    Asset, AssetPath, AssetRef, Fault, Guid, Problem, ProblemCode, Result, Severity, SidecarFormat, Value,
};
use crate::project::AssetDb;
use crate::project::handlers::Registered;
use crate::project::setup::{CONFIG_FILE, parse_sidecar};
use crate::sidecar::{self, Editor};

/// Why one asset's sidecar is left as it is.
pub(super) enum Obstacle {
    /// The request is wrong, so no asset is edited.
    Request(String),
    Sidecar(Fault),
}

impl From<Fault> for Obstacle {
    fn from(fault: Fault) -> Self {
        Self::Sidecar(fault)
    }
}

impl AssetDb {
    /// Adds labels to an asset.
    ///
    /// # Errors
    /// As [`edit`](Self::edit), and [`Error::Refused`](crate::Error::Refused) if the sidecar cannot be edited.
    pub fn add_labels<'a>(&self, asset: impl Into<AssetRef<'a>>, labels: &[&str]) -> Result<Asset> {
        self.edit_one(asset.into(), &labels.iter().copied().fold(SidecarEdit::new(), SidecarEdit::add_label))
    }

    /// Takes labels away from an asset.
    ///
    /// # Errors
    /// As [`add_labels`](Self::add_labels).
    pub fn remove_labels<'a>(&self, asset: impl Into<AssetRef<'a>>, labels: &[&str]) -> Result<Asset> {
        self.edit_one(asset.into(), &labels.iter().copied().fold(SidecarEdit::new(), SidecarEdit::remove_label))
    }

    /// Sets one setting of an asset, as [`SidecarEdit::set`] does. The next sync cooks it.
    ///
    /// # Errors
    /// As [`add_labels`](Self::add_labels).
    pub fn set<'a>(&self, asset: impl Into<AssetRef<'a>>, name: &str, value: impl Into<Value>) -> Result<Asset> {
        self.edit_one(asset.into(), &SidecarEdit::new().set(name, value))
    }

    /// Edits the sidecars of assets, and of all the assets in folders. Comments, order, unknown
    /// keys, line ends and encoding stay.
    ///
    /// In a folder, each setting goes to the assets whose handler has it. A sidecar that is damaged
    /// or cannot be written is one of the result's problems, and the others are still edited.
    ///
    /// # Errors
    /// [`Error::Refused`](crate::Error::Refused), with nothing written, for a bad name or value, which lists the good ones;
    /// for removing a label that a rule gives; and in a Unity or Godot project.
    pub fn edit(&self, assets: &[AssetRef], edit: &SidecarEdit, options: &EditOptions) -> Result<Edited> {
        let editing = self.begin_edit(options.dry_run, self.where_they_still_are(assets))?;
        let (guids, drafts, problems) = editing.plan(|reader| editing.plan_edit(reader, assets, edit))?;
        let mut edited = Edited { problems, ..Edited::default() };
        let outcomes: Vec<_> = drafts.par_iter().map(|draft| editing.save(draft)).collect();
        for (draft, outcome) in drafts.iter().zip(outcomes) {
            match outcome {
                Ok(()) => edited.steps.push(Step::new(StepKind::Written, &draft.path)),
                Err(problem) => edited.problems.push(problem),
            }
        }
        editing.finish(edited, guids)
    }

    pub(crate) fn edit_one(&self, asset: AssetRef, edit: &SidecarEdit) -> Result<Asset> {
        if let AssetRef::Text(text) = asset
            && AssetPath::new(text).is_ok_and(|path| self.root().join(path).is_dir())
        {
            return refused(format!("{text} is a folder; `edit` takes folders, and this takes one asset"));
        }
        let mut edited = self.edit(&[asset], edit, &EditOptions::new())?;
        match edited.problems.iter().find(|problem| problem.severity == Severity::Error) {
            Some(problem) => refused(problem.to_string()),
            None => edited.assets.pop().map_or_else(|| self.asset(asset), Ok),
        }
    }

    /// The paths of `assets`, if the catalog is right about them all, so that the rest of the tree
    /// need not be looked at.
    fn where_they_still_are(&self, assets: &[AssetRef]) -> Option<Vec<String>> {
        let paths = assets.iter().map(|&asset| {
            let path = self.asset(asset).ok()?.path;
            self.root().join(&path).is_file().then(|| path.to_string())
        });
        paths.collect()
    }
}

impl Editing<'_> {
    fn plan_edit(
        &self,
        reader: &Reader,
        assets: &[AssetRef],
        edit: &SidecarEdit,
    ) -> Result<(Vec<Guid>, Vec<Draft>, Vec<Problem>)> {
        self.check_request(edit)?;
        let (mut guids, mut drafts, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        for selected in select(reader, assets)? {
            self.check_names(&selected.path, &selected.assets, edit)?;
            for asset in &selected.assets {
                guids.push(asset.guid);
                if let Some(problem) = sidecar_trouble(reader, asset)?.or_else(|| unsettled(asset)) {
                    problems.push(Problem { severity: Severity::Error, ..problem });
                    continue;
                }
                match self.draft(asset, edit) {
                    Ok(draft) => drafts.extend(draft),
                    Err(Obstacle::Request(message)) => return refused(format!("{}: {message}", asset.path)),
                    Err(Obstacle::Sidecar(Fault { cause, line, .. })) => {
                        let message = format!("its sidecar is not changed: {cause}\nEdit the sidecar by hand.");
                        problems.push(Problem::new(ProblemCode::BadSidecar, &asset.path, message).at(line));
                    }
                }
            }
        }
        Ok((guids, drafts, problems))
    }

    /// `None` if the edit changes nothing.
    fn draft(&self, asset: &Record, edit: &SidecarEdit) -> Result<Option<Draft>, Obstacle> {
        let is_on_disk = asset.identity == Identity::Saved || asset.claimed.is_some();
        let mut old = asset.sidecar.as_ref().filter(|_| is_on_disk).map(|text| text.bytes.clone());
        let mut text = self.sidecar_holding(asset, asset.guid)?;
        if text.format == SidecarFormat::Unity {
            (text, old) = (ours_instead(&text, asset.guid)?, None);
        }
        let mut editor = Editor::new(text.format, &text.bytes)?;
        self.edit_labels(asset, edit, &mut editor)?;
        let handler = self.handler_after(asset, edit);
        if let Some(name) = chosen_handler(edit) {
            editor.set_handler(name.and(handler).map(Registered::name))?;
        }
        edit_settings(handler, edit, &mut editor)?;
        let new = editor.finish()?;
        Ok((new != text.bytes).then(|| Draft { path: text.format.path_for(&asset.path), old, new }))
    }

    fn edit_labels(&self, asset: &Record, edit: &SidecarEdit, editor: &mut Editor) -> Result<(), Obstacle> {
        for (label, is_added) in &edit.labels {
            if *is_added {
                editor.add_label(label)?;
                continue;
            }
            if let Some(rule) = self.setup.config.rules_for(&asset.path).iter().find(|rule| rule.labels.contains(label))
            {
                let glob = &rule.glob;
                return Err(Obstacle::Request(format!(
                    "`{label}` comes from the rule for `{glob}`\nChange that rule in {CONFIG_FILE}."
                )));
            }
            editor.remove_label(label)?;
        }
        Ok(())
    }
}

/// The problem of an asset whose GUID is not its own, and so must not be written down.
fn unsettled(asset: &Record) -> Option<Problem> {
    let (code, message) = match asset.identity {
        Identity::Contested => (ProblemCode::DuplicateGuid, "another file has the same GUID\nRun `assetdb fix` first."),
        Identity::Provisional => {
            (ProblemCode::MissingSidecar, "an orphan sidecar may be its own\nRun `assetdb fix` first.")
        }
        Identity::Derived => {
            (ProblemCode::LfsPointer, "it is a Git LFS pointer without a sidecar\nRun `git lfs pull` first.")
        }
        _ => return None,
    };
    Some(Problem::new(code, &asset.path, message))
}

/// A `.gmeta` that says what a Unity sidecar does. It outranks that one, which stays untouched.
fn ours_instead(unity: &SidecarText, guid: Guid) -> Result<SidecarText, Fault> {
    let (format, meaning) = (SidecarFormat::Yaml, parse_sidecar(unity)?);
    let mut bytes = sidecar::create(format, guid, "");
    let needed: Vec<_> = meaning.references.iter().filter_map(|each| Some(each.guid?.to_string())).collect();
    if !needed.is_empty() {
        bytes.extend(format!("dependencies: [{}]\n", needed.join(", ")).bytes());
    }
    let mut editor = Editor::new(format, &bytes)?;
    meaning.labels.iter().try_for_each(|label| editor.add_label(label))?;
    Ok(SidecarText { format, bytes: editor.finish()? })
}
