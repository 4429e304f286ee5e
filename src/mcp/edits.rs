//! The tools that change the project. Each can be previewed.

use std::collections::BTreeMap;

use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::paging::{Answer, Paging};
use super::tool::{Arguments, Effect, Names, Project, Tool};
use crate::{EditOptions, Edited, FixOptions, Result, SidecarEdit, Value, wire};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new::<Move>("mv", Effect::Edit),
        Tool::new::<Duplicate>("cp", Effect::Edit),
        Tool::new::<Remove>("rm", Effect::Edit),
        Tool::new::<Replace>("replace", Effect::Edit),
        Tool::new::<MergeDupes>("dupes_merge", Effect::Edit),
        Tool::new::<Label>("label", Effect::Edit),
        Tool::new::<Set>("set", Effect::Edit),
        Tool::new::<Fix>("fix", Effect::Edit),
        Tool::new::<Synchronize>("sync", Effect::Edit),
    ]
}

/// Whether an edit is made or only shown.
#[derive(Clone, Copy)]
struct Mode {
    dry_run: bool,
    diff: bool,
}

impl Mode {
    fn options(self) -> EditOptions {
        EditOptions::new().blockers(true).dry_run(self.dry_run).diff(self.diff)
    }

    fn answer(self, mut edited: Edited) -> Answer {
        let diff = edited.diff.take();
        let list = if diff.is_some() { "diff" } else { "steps" };
        let answer = Answer::new(wire::Edited::from(edited), list).with("dry_run", self.dry_run);
        match diff {
            Some(diff) => answer.with("diff", Vec::from_iter(diff.lines())),
            None if self.dry_run => answer,
            None => answer.once(),
        }
    }
}

/// Move or rename assets or folders. GUIDs stay, and references by path are rewritten. Nothing is overwritten.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Move {
    /// A path, a GUID or a folder, or several.
    asset: Names,
    /// The new path, or a folder that ends in `/`.
    to: String,
    /// In a Unity or Godot project, go on even if some references cannot be rewritten.
    #[serde(default)]
    force: bool,
    /// Only list what would be done.
    #[serde(default)]
    dry_run: bool,
    /// With `dry_run`, give the changes to text as the lines of a unified diff.
    #[serde(default)]
    diff: bool,
}

impl Arguments for Move {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let mode = Mode { dry_run: self.dry_run, diff: self.diff };
        let options = mode.options().force(self.force);
        Ok(mode.answer(project.db.mv_with(&project.assets(&self.asset)?, project.name(&self.to), &options)?))
    }
}

/// Copy assets or folders, under new GUIDs. References among the copies lead to the copies.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Duplicate {
    /// A path, a GUID or a folder, or several.
    asset: Names,
    /// The new path, or a folder that ends in `/`.
    to: String,
    /// In a Unity or Godot project, go on even if some references cannot be rewritten.
    #[serde(default)]
    force: bool,
    /// Only list what would be done.
    #[serde(default)]
    dry_run: bool,
    /// With `dry_run`, give the changes to text as the lines of a unified diff.
    #[serde(default)]
    diff: bool,
}

impl Arguments for Duplicate {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let mode = Mode { dry_run: self.dry_run, diff: self.diff };
        let options = mode.options().force(self.force);
        Ok(mode.answer(project.db.cp_with(&project.assets(&self.asset)?, project.name(&self.to), &options)?))
    }
}

/// Delete assets or folders with their sidecars. While one may be in use it refuses, and lists the `blockers`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Remove {
    /// A path, a GUID or a folder, or several.
    asset: Names,
    /// Delete them even so, which breaks those references.
    #[serde(default)]
    force: bool,
    /// Only list what would be done.
    #[serde(default)]
    dry_run: bool,
    /// With `dry_run`, give the changes to text as the lines of a unified diff.
    #[serde(default)]
    diff: bool,
}

impl Arguments for Remove {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let mode = Mode { dry_run: self.dry_run, diff: self.diff };
        Ok(mode.answer(project.db.rm_with(&project.assets(&self.asset)?, &mode.options().force(self.force))?))
    }
}

/// Point every reference to one asset at another.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Replace {
    /// The asset that is used now. It stays.
    asset: String,
    /// The asset to use in its place.
    to: String,
    /// Go on even if the two differ in type, or some references cannot be rewritten.
    #[serde(default)]
    force: bool,
    /// Only list what would be done.
    #[serde(default)]
    dry_run: bool,
    /// With `dry_run`, give the changes to text as the lines of a unified diff.
    #[serde(default)]
    diff: bool,
}

impl Arguments for Replace {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let mode = Mode { dry_run: self.dry_run, diff: self.diff };
        let options = mode.options().force(self.force);
        Ok(mode.answer(project.db.replace(project.name(&self.asset), project.name(&self.to), &options)?))
    }
}

/// Of each group of equal files whose settings agree, keep one, point all references at it, and delete the others.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct MergeDupes {
    /// Also delete copies that a computed name or an unreadable file may use.
    #[serde(default)]
    force: bool,
    /// Only list what would be done.
    #[serde(default)]
    dry_run: bool,
    /// With `dry_run`, give the changes to text as the lines of a unified diff.
    #[serde(default)]
    diff: bool,
}

impl Arguments for MergeDupes {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let mode = Mode { dry_run: self.dry_run, diff: self.diff };
        Ok(mode.answer(project.db.merge_dupes(&mode.options().force(self.force))?))
    }
}

/// Add labels to assets, and take labels away.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Label {
    /// A path, a GUID or a folder, or several.
    asset: Names,
    #[serde(default)]
    add: Names,
    #[serde(default)]
    remove: Names,
    /// Only list what would be done.
    #[serde(default)]
    dry_run: bool,
    /// With `dry_run`, give the changes to text as the lines of a unified diff.
    #[serde(default)]
    diff: bool,
}

impl Arguments for Label {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let mode = Mode { dry_run: self.dry_run, diff: self.diff };
        let edit = self.add.iter().fold(SidecarEdit::new(), SidecarEdit::add_label);
        let edit = self.remove.iter().fold(edit, SidecarEdit::remove_label);
        Ok(mode.answer(project.db.edit(&project.assets(&self.asset)?, &edit, &mode.options())?))
    }
}

/// Change import settings. `info` lists those that an asset accepts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Set {
    /// A path, a GUID or a folder, or several.
    asset: Names,
    /// Values by name. `null` takes a setting out.
    settings: BTreeMap<String, Value>,
    /// The variant that they are for.
    variant: Option<String>,
    /// Only list what would be done.
    #[serde(default)]
    dry_run: bool,
    /// With `dry_run`, give the changes to text as the lines of a unified diff.
    #[serde(default)]
    diff: bool,
}

impl Arguments for Set {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let mode = Mode { dry_run: self.dry_run, diff: self.diff };
        let mut edit = self.variant.iter().fold(SidecarEdit::new(), |edit, variant| edit.variant(variant));
        for (name, value) in self.settings {
            edit = if value.is_null() { edit.unset(&name) } else { edit.set(&name, value) };
        }
        Ok(mode.answer(project.db.edit(&project.assets(&self.asset)?, &edit, &mode.options())?))
    }
}

/// Repair duplicate GUIDs, damaged or missing sidecars, and the paths to files that were moved by hand.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Fix {
    /// The files that keep a GUID which several claim.
    #[serde(default)]
    keep: Names,
    /// Also delete sidecars that have no file.
    #[serde(default)]
    orphans: bool,
    /// Only list what would be done.
    #[serde(default)]
    dry_run: bool,
    /// With `dry_run`, give the changes to text as the lines of a unified diff.
    #[serde(default)]
    diff: bool,
}

impl Arguments for Fix {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let mode = Mode { dry_run: self.dry_run, diff: self.diff };
        let options = FixOptions::new().orphans(self.orphans).dry_run(self.dry_run).diff(self.diff);
        let options = self.keep.iter().fold(options, |options, path| options.keep(project.name(path)));
        Ok(mode.answer(project.db.fix(&options)?))
    }
}

/// Write the sidecars that new files lack, which makes their GUIDs safe to store, and cook what is stale.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Synchronize {
    /// Cook nothing, which is far quicker.
    #[serde(default)]
    no_import: bool,
    /// Only list what would be done.
    #[serde(default)]
    dry_run: bool,
}

impl Arguments for Synchronize {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let options = project.sync.clone().import(!self.no_import);
        if self.dry_run {
            return Ok(Answer::new(wire::Report::with_changes(project.db.dry_run_sync(&options)?), "changes"));
        }
        Ok(Answer::new(wire::Report::from(project.db.sync_with(&options)?), "problems").once())
    }
}
