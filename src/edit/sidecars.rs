//! `label` and `set`: what a person chooses for an asset, written into its sidecar.

use super::draft::{Draft, sidecar_holding, sidecar_problem};
use super::labels::draft_labels;
use super::outcome::{Edited, Step, StepKind};
use super::plan::{FileChange, Plan};
use super::planner::Planner;
use super::request::{HandlerChange, Obstacle, SidecarEdit, check_names, check_request, handler_after, handler_change};
use super::select::{assets_of, select};
use super::settings::edit_settings;
use crate::engines::parse_sidecar;
use crate::model::listing::CONFIG_FILE;
use crate::model::record::{Identity, Record, SidecarText};
use crate::model::{AssetRef, Error, Guid, ParseError, Problem, ProblemCode, Result, Severity, SidecarFormat};
use crate::sidecar::{self, Editor};
use crate::snapshot::Snapshot;
use crate::workspace::Registered;

pub(crate) fn plan_sidecar_edit(snapshot: &Snapshot, assets: &[AssetRef], edit: &SidecarEdit) -> Result<Plan> {
    let planner = &Planner::new(snapshot)?;
    check_request(planner, edit)?;
    if planner.rules.is_some_and(|rules| rules.with_labels("", &[]).is_none()) {
        return Err(Error::refused(format!("{} has no labels, so none can be changed", snapshot.engine.name())));
    }
    let selected = select(planner, assets)?;
    for each in &selected {
        check_names(planner, &each.path, &each.assets, edit)?;
    }
    let mut changes = Vec::new();
    let mut edited = Edited::default();
    for asset in assets_of(&selected) {
        if let Some(problem) = sidecar_problem(planner.catalog, asset)?.or_else(|| unsettled(planner, asset)) {
            edited.problems.push(problem.with_severity(Severity::Error));
            continue;
        }
        match draft(planner, asset, edit) {
            Ok(Some(draft)) => changes.push((Step::new(StepKind::Written, &draft.path), FileChange::Write(draft))),
            Ok(None) => {}
            Err(Obstacle::Request(message)) => return Err(Error::refused(format!("{}: {message}", asset.path))),
            Err(Obstacle::Sidecar(ParseError { cause, line, .. })) => {
                let message = format!("its sidecar is not changed: {cause}\nEdit the sidecar by hand.");
                edited.problems.push(Problem::new(ProblemCode::BadSidecar, &asset.path, message).at(line));
            }
        }
    }
    Ok(Plan::of_changes(changes, edited, assets_of(&selected).map(|asset| asset.guid).collect()))
}

/// `None` if the edit changes nothing.
fn draft(planner: &Planner, asset: &Record, edit: &SidecarEdit) -> Result<Option<Draft>, Obstacle> {
    for (label, _) in edit.labels.iter().filter(|(_, is_added)| !is_added) {
        require_not_from_rule(planner, asset, label)?;
    }
    if let Some(rules) = planner.rules {
        return draft_labels(rules, asset, edit);
    }
    let is_on_disk = asset.identity == Identity::Saved || asset.claimed.is_some();
    let mut old = if is_on_disk { asset.sidecar.as_ref().map(|text| text.bytes.clone()) } else { None };
    let mut text = sidecar_holding(&planner.setup.config, asset, asset.guid)?;
    if text.format == SidecarFormat::Unity {
        text = gmeta_like(&text, asset.guid)?;
        old = None;
    }
    let mut editor = Editor::new(text.format, &text.bytes)?;
    for (label, is_added) in &edit.labels {
        if *is_added {
            editor.add_label(label)?;
        } else {
            editor.remove_label(label)?;
        }
    }
    let handler = handler_after(planner, asset, edit);
    match handler_change(edit) {
        HandlerChange::Keep => {}
        HandlerChange::Set(_) => editor.set_handler(handler.map(Registered::name))?,
        HandlerChange::Unset => editor.set_handler(None)?,
    }
    edit_settings(handler, edit, &mut editor)?;
    let new = editor.finish()?;
    Ok((new != text.bytes).then(|| Draft { path: text.format.path_for(&asset.path), old, new }))
}

fn require_not_from_rule(planner: &Planner, asset: &Record, label: &String) -> Result<(), Obstacle> {
    match planner.setup.config.rules_for(&asset.path).iter().find(|rule| rule.labels.contains(label)) {
        Some(rule) => Err(Obstacle::Request(format!(
            "`{label}` comes from the rule for `{}`\nChange that rule in {CONFIG_FILE}.",
            rule.glob
        ))),
        None => Ok(()),
    }
}

/// The problem of an asset whose GUID is not its own, and so must not be written down.
fn unsettled(planner: &Planner, asset: &Record) -> Option<Problem> {
    let (code, message) = match asset.identity {
        Identity::Contested => (ProblemCode::DuplicateGuid, "another file has the same GUID\nRun `assetdb fix` first."),
        Identity::Provisional => {
            (ProblemCode::MissingSidecar, "an orphan sidecar may be its own\nRun `assetdb fix` first.")
        }
        Identity::Derived if planner.rules.is_some() => {
            (ProblemCode::MissingSidecar, "it has no sidecar to hold labels\nOpen the project in its editor first.")
        }
        Identity::Derived => {
            (ProblemCode::LfsPointer, "it is a Git LFS pointer without a sidecar\nRun `git lfs pull` first.")
        }
        _ => return None,
    };
    Some(Problem::new(code, &asset.path, message))
}

/// A `.gmeta` that says what a Unity sidecar does. It outranks that one, which stays untouched.
fn gmeta_like(unity: &SidecarText, guid: Guid) -> Result<SidecarText, ParseError> {
    let format = SidecarFormat::Yaml;
    let meaning = parse_sidecar(unity)?;
    let mut bytes = sidecar::create(format, guid, "");
    let needed: Vec<_> = meaning.references.iter().filter_map(|each| Some(each.guid?.to_string())).collect();
    if !needed.is_empty() {
        bytes.extend(format!("dependencies: [{}]\n", needed.join(", ")).bytes());
    }
    let mut editor = Editor::new(format, &bytes)?;
    meaning.labels.iter().try_for_each(|label| editor.add_label(label))?;
    Ok(SidecarText { format, bytes: editor.finish()? })
}
