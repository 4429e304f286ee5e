//! `label` and `set`: what a person chooses for an asset, written into its sidecar.

use std::io;

use rayon::prelude::*;

use super::select::select;
use super::{EditOptions, Edited, Editing, Step, StepKind, refused};
use crate::catalog::Reader;
use crate::config::names::{same_name, suggestion};
use crate::model::record::{Identity, Record, SidecarText};
use crate::model::{
    Asset, AssetPath, AssetRef, Fault, Guid, Problem, ProblemCode, Result, Setting, SettingKind, Severity,
    SidecarFormat, Value,
};
use crate::project::AssetDb;
use crate::project::handlers::Registered;
use crate::project::pass::MAX_SIDECAR;
use crate::project::setup::{CONFIG_FILE, Choice, parse_sidecar};
use crate::sidecar::{self, Editor, Schema, accepted, coerce};
use crate::tree::write;

/// The name that chooses the handler, rather than one of its settings.
const HANDLER: &str = "handler";

/// Changes to labels and settings, for [`AssetDb::edit`].
///
/// ```
/// use assetdb::SidecarEdit;
///
/// let shrink = SidecarEdit::new().add_label("ui").variant("mobile").set("maxSize", 256);
/// ```
#[derive(Clone, Debug, Default)]
pub struct SidecarEdit {
    /// Each with whether it is added.
    labels: Vec<(String, bool)>,
    settings: Vec<(String, Option<Value>)>,
    variant: Option<String>,
}

impl SidecarEdit {
    /// No change yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a label.
    pub fn add_label(mut self, label: &str) -> Self {
        self.labels.push((label.trim().to_owned(), true));
        self
    }

    /// Takes a label away.
    pub fn remove_label(mut self, label: &str) -> Self {
        self.labels.push((label.trim().to_owned(), false));
        self
    }

    /// Sets a setting. Text such as `"1024"` or `"true"` is converted, and a list takes every value
    /// that is set for it. The name `handler` chooses the handler.
    pub fn set(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.settings.push((name.trim().to_owned(), Some(value.into())));
        self
    }

    /// Takes a setting out of the sidecar, so that rules and the default apply again.
    pub fn unset(mut self, name: &str) -> Self {
        self.settings.push((name.trim().to_owned(), None));
        self
    }

    /// Makes the settings of this edit hold for one variant only.
    pub fn variant(self, name: &str) -> Self {
        Self { variant: Some(name.to_owned()), ..self }
    }
}

/// A sidecar that is to be written.
pub(super) struct Draft {
    pub path: AssetPath,
    /// What is on disk; `None` if nothing is.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

/// Why one asset's sidecar is left as it is.
enum Obstacle {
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

/// What keeps an asset's sidecar from being read.
pub(super) fn sidecar_trouble(reader: &Reader, asset: &Record) -> Result<Option<Problem>> {
    let codes = [ProblemCode::BadSidecar, ProblemCode::Unreadable, ProblemCode::LfsPointer];
    let mut problems = reader.problems_of(asset.path.as_str())?.into_iter();
    Ok(problems.find(|problem| codes.contains(&problem.code) && asset.path != problem.path.as_str()))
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

    /// Refuses what is wrong whatever the asset.
    fn check_request(&self, edit: &SidecarEdit) -> Result<()> {
        if let Some((label, _)) =
            edit.labels.iter().find(|(label, _)| label.is_empty() || label.contains(char::is_control))
        {
            return refused(format!("{label:?} cannot be a label; use one line of text"));
        }
        let variants: Vec<_> = self.setup.config.variants.keys().map(String::as_str).collect();
        let is_setting = edit.settings.iter().any(|(_, value)| value.is_some());
        if let Some(name) = edit.variant.as_deref().filter(|name| is_setting && !variants.contains(name)) {
            let hint = match variants.is_empty() {
                true => format!("\nAdd a [variants.{name}] table to it."),
                false => suggestion(name, &variants),
            };
            return refused(format!("{CONFIG_FILE} has no variant `{name}`{hint}"));
        }
        match chosen_handler(edit) {
            Some(_) if edit.variant.is_some() => {
                refused("an asset has one handler in every variant; leave the variant out")
            }
            Some(Some(name)) if self.handler_named(name).is_none() => {
                let names: Vec<_> = self.setup.handlers.names().collect();
                refused(format!("there is no handler {name}{}", suggestion(name.as_str().unwrap_or_default(), &names)))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a name that means nothing to any of `assets`.
    fn check_names(&self, path: &AssetPath, assets: &[Record], edit: &SidecarEdit) -> Result<()> {
        for (name, value) in edit.settings.iter().filter(|(name, _)| !same_name(name, HANDLER)) {
            let mut known = Vec::new();
            let is_known = assets.iter().any(|asset| {
                let sidecar = self.setup.profile(&asset.path, asset.sidecar.as_ref()).sidecar;
                let mut written = sidecar.variants.values().chain([&sidecar.settings]).flat_map(|all| all.0.keys());
                let settings = self.handler_after(asset, edit).map_or(&[][..], |handler| &handler.settings);
                for setting in settings.iter().map(|setting| setting.name.as_str()) {
                    known.extend((!known.contains(&setting)).then_some(setting));
                }
                known.iter().any(|known| same_name(known, name))
                    || value.is_none() && written.any(|old| same_name(old, name))
            });
            if !is_known {
                let hint = if known.is_empty() { "; it has none at all".to_owned() } else { suggestion(name, &known) };
                return refused(format!("{path} has no setting `{name}`{hint}"));
            }
        }
        Ok(())
    }

    fn handler_named(&self, name: &Value) -> Option<&Registered> {
        let (handlers, name) = (&self.setup.handlers, name.as_str()?);
        handlers.named(name).or_else(|| handlers.named(handlers.names().find(|known| same_name(known, name))?))
    }

    /// The handler that `asset` has once `edit` is made; `None` if this program lacks it.
    fn handler_after(&self, asset: &Record, edit: &SidecarEdit) -> Option<&Registered> {
        match chosen_handler(edit) {
            None => self.setup.handlers.named(&asset.handler),
            Some(Some(name)) => self.handler_named(name),
            Some(None) => match self.setup.profile(&asset.path, None).handler(&asset.path.extension(), None) {
                Choice::Have(handler) => Some(handler),
                Choice::Lack(_) => None,
            },
        }
    }

    /// The sidecar that `asset` has or is due, with `guid` in it.
    pub(super) fn sidecar_holding(&self, asset: &Record, guid: Guid) -> Result<SidecarText, Fault> {
        let format = asset.sidecar.as_ref().map_or(self.setup.config.sidecar_format, |text| text.format);
        let bytes = match &asset.sidecar {
            Some(text) if parse_sidecar(text)?.guid == Some(guid) => text.bytes.clone(),
            Some(text) => sidecar::with_guid(format, &text.bytes, guid)?,
            None => sidecar::create(format, guid, &asset.handler),
        };
        Ok(SidecarText { format, bytes })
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

    /// Writes a sidecar, unless someone else has just done so.
    pub(super) fn save(&self, draft: &Draft) -> Result<(), Problem> {
        let path = self.on_disk(&draft.path);
        let outcome = match &draft.old {
            _ if self.is_dry_run => Ok(()),
            None => write::create(&path, &draft.new),
            Some(old) => self.files.read(draft.path.as_str(), MAX_SIDECAR).and_then(|now| match now == *old {
                true => write::replace(&path, &draft.new),
                false => Err(io::Error::other("another program has just changed it")),
            }),
        };
        outcome.map_err(|error| {
            let message =
                format!("it cannot be written: {error}\nIt is as it was. Mend that, then run the command again.");
            Problem::new(ProblemCode::Unreadable, &draft.path, message)
        })
    }
}

/// `Some(None)` if the edit leaves the choice to the extension again.
fn chosen_handler(edit: &SidecarEdit) -> Option<Option<&Value>> {
    edit.settings.iter().rfind(|(name, _)| same_name(name, HANDLER)).map(|(_, value)| value.as_ref())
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

fn edit_settings(handler: Option<&Registered>, edit: &SidecarEdit, editor: &mut Editor) -> Result<(), Obstacle> {
    let declared = |name: &str| handler?.settings.iter().find(|setting| same_name(&setting.name, name));
    if let Some(handler) = handler.filter(|_| edit.settings.iter().any(|(name, _)| declared(name).is_some())) {
        migrate(handler, editor)?;
    }
    for (name, value) in edit.settings.iter().filter(|(name, _)| !same_name(name, HANDLER)) {
        match (declared(name), value) {
            (_, None) => editor.set(edit.variant.as_deref(), name, None)?,
            (Some(setting), Some(value)) => {
                editor.set(edit.variant.as_deref(), &setting.name, Some(checked(setting, value, edit)?))?;
            }
            (None, Some(_)) => {}
        }
    }
    Ok(())
}

/// `value` in the form that `setting` declares. For a list, that is all the values given for it.
fn checked(setting: &Setting, value: &Value, edit: &SidecarEdit) -> Result<Value, Obstacle> {
    let check = |value: &Value| {
        coerce(&setting.kind, value).ok_or_else(|| {
            Obstacle::Request(format!("`{}` cannot be {value}\nUse {}.", setting.name, accepted(&setting.kind)))
        })
    };
    if setting.kind != SettingKind::List {
        return check(value);
    }
    let given = edit.settings.iter().filter(|(name, _)| same_name(name, &setting.name));
    let lists = given.filter_map(|(_, value)| value.as_ref().map(check)).collect::<Result<Vec<_>, _>>()?;
    Ok(lists.iter().filter_map(Value::as_array).flatten().cloned().collect())
}

/// Brings older settings up to the handler's version, since a sidecar has one version for them all.
fn migrate(handler: &Registered, editor: &mut Editor) -> Result<(), Obstacle> {
    let (old, version) = (editor.meaning().clone(), handler.handler.settings_version());
    let from = old.handler_version.unwrap_or(1);
    if from == version {
        return Ok(());
    }
    let step = |from, settings: &mut _| handler.handler.migrate(from, settings);
    let schema = Schema { settings: &handler.settings, version, migrate: &step };
    let variants = old.variants.iter().map(|(name, settings)| (Some(name.as_str()), settings));
    for (variant, settings) in [(None, &old.settings)].into_iter().chain(variants) {
        if settings.0.is_empty() && from < version {
            continue;
        }
        let new = schema.migrated(settings, from).map_err(Obstacle::Request)?;
        for (name, _) in settings.iter().filter(|(name, _)| new.get(name).is_none()) {
            editor.set(variant, name, None)?;
        }
        for (name, value) in new.iter().filter(|(name, value)| settings.get(name) != Some(value)) {
            editor.set(variant, name, Some(value.clone()))?;
        }
    }
    Ok(editor.set_handler_version(version)?)
}
