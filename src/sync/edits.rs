//! Runs an edit: take the lock, look at the tree, plan, apply, and let a pass record the result.

use std::collections::HashSet;

use super::{passes, registry};
use crate::analysis::unused::{UnusedOptions, unused};
use crate::catalog;
use crate::edit::{self, Checkout, EditOptions, Edited, FixOptions, Plan, PossibleUse, SidecarEdit, Step, StepKind};
use crate::model::record::Identity;
use crate::model::{Asset, AssetPath, AssetRef, Error, Guid, Problem, ProblemCode, Reason, Result, Severity};
use crate::pass::{Mode, Request};
use crate::snapshot::{self, Snapshot, problems};
use crate::workspace::{TreeLock, Workspace};

/// Looks at the whole tree, then makes the edit that `plan` gives.
pub(crate) fn run(
    workspace: &Workspace,
    options: &EditOptions,
    plan: impl Fn(&Snapshot) -> Result<Plan>,
) -> Result<Edited> {
    let outcome = run_within(workspace, options, None, plan);
    if options.blockers { outcome } else { outcome.map_err(Error::without_blockers) }
}

/// `scope` is all that need be looked at; `None` for everything.
fn run_within(
    workspace: &Workspace,
    options: &EditOptions,
    scope: Option<Vec<String>>,
    make_plan: impl Fn(&Snapshot) -> Result<Plan>,
) -> Result<Edited> {
    require_dry_run_for_diff(options.dry_run, options.diff)?;
    let lock = begin(workspace, options.dry_run, scope)?;
    let mut plan = plan_with(workspace, &make_plan)?;
    let mut checkout = Checkout::prepare(workspace, &mut plan)?;
    if options.dry_run {
        if options.diff {
            add_diff(workspace, &mut plan)?;
        }
        return with_assets(workspace, plan.edited, &plan.assets);
    }
    // Only once the edit is not refused are waiting GUIDs saved, as a sync saves them.
    if !workspace.read(|reader| reader.unsettled(Identity::Unsaved))?.is_empty() {
        passes::run(workspace, &lock, &Request::new(Mode::Sync))?;
        plan = plan_with(workspace, &make_plan)?;
        checkout = Checkout::prepare(workspace, &mut plan)?;
    }
    finish(workspace, &lock, plan, &checkout)
}

fn plan_with(workspace: &Workspace, make_plan: impl FnOnce(&Snapshot) -> Result<Plan>) -> Result<Plan> {
    let mut plan = snapshot::read(workspace, make_plan)?;
    plan.edited.problems.extend(plan.edited.steps.first().and_then(|step| open_in_editor(workspace, &step.path)));
    Ok(plan)
}

/// Whoever asks for a diff expects a preview, so the edit must not be made in its place.
fn require_dry_run_for_diff(is_dry_run: bool, wants_diff: bool) -> Result<()> {
    if wants_diff && !is_dry_run {
        return Err(Error::invalid("a diff is for a preview; ask for a dry run too, or for no diff"));
    }
    Ok(())
}

fn add_diff(workspace: &Workspace, plan: &mut Plan) -> Result<()> {
    plan.edited.diff = Some(snapshot::read(workspace, |snapshot| edit::diff(snapshot, plan))?);
    Ok(())
}

/// Takes the lock, and brings the catalog up to date for `scope`.
fn begin(workspace: &Workspace, is_dry_run: bool, mut scope: Option<Vec<String>>) -> Result<TreeLock<'_>> {
    require_editable(workspace, is_dry_run)?;
    let lock = workspace.lock()?;
    if is_dry_run {
        // A scoped pass may write.
        scope = None;
    } else {
        // A move that cannot be finished is reported by syncs, and stops only other moves.
        let had_move = edit::finish_interrupted_move(workspace, &lock).unwrap_or(true);
        if had_move {
            scope = None;
        }
    }
    match scope {
        Some(scope) => passes::run_over(workspace, &lock, scope, Mode::Refresh)?,
        None => passes::run(workspace, &lock, &Request::new(Mode::Refresh))?,
    };
    Ok(lock)
}

fn finish(workspace: &Workspace, lock: &TreeLock, plan: Plan, checkout: &Checkout) -> Result<Edited> {
    let guids = plan.assets.clone();
    let mut edited = edit::apply(workspace, lock, plan, checkout)?;
    checkout.add_new_files(&mut edited);
    if edited.steps.is_empty() {
        return with_assets(workspace, edited, &guids);
    }
    let recorded = passes::run_over(workspace, lock, edited.touched(), Mode::Sync).and_then(|result| {
        edited.problems.extend(result.report.problems);
        assets_with(workspace, &guids)
    });
    match recorded {
        Ok(assets) => edited.assets = assets,
        Err(error) => edited.problems.push(not_recorded(workspace, &error)),
    }
    edited.problems.sort_unstable();
    Ok(edited)
}

/// The files are the truth, so an edit that is made has not failed.
fn not_recorded(workspace: &Workspace, error: &Error) -> Problem {
    let file = workspace.library.folder().join(catalog::FILE);
    let message = format!("the edit is made, but the catalog is not up to date: {error}\nThe next sync records it.");
    Problem::new(ProblemCode::Unreadable, file.strip_prefix(&workspace.root).unwrap_or(&file).display(), message)
        .with_severity(Severity::Warning)
}

/// The one asset that an edit was about. Any failure is an error, which says whether the edit is made.
fn only_asset(mut edited: Edited) -> Result<Asset> {
    if let Some(problem) = edited.problems.iter().find(|problem| problem.severity == Severity::Error) {
        return Err(Error::refused(problem.to_string()));
    }
    edited.assets.pop().ok_or_else(|| {
        let causes: String = edited.problems.iter().map(|problem| format!("\n{problem}")).collect();
        Error::Catalog(format!("the edit is made, but its result cannot be read{causes}"))
    })
}

/// Lists the assets with `guids` as the catalog has them now.
fn with_assets(workspace: &Workspace, mut edited: Edited, guids: &[Guid]) -> Result<Edited> {
    edited.assets = assets_with(workspace, guids)?;
    edited.problems.sort_unstable();
    Ok(edited)
}

/// By path.
fn assets_with(workspace: &Workspace, guids: &[Guid]) -> Result<Vec<Asset>> {
    let mut assets = Vec::new();
    workspace.read(|reader| {
        for &guid in guids {
            assets.extend(reader.asset_with(guid)?);
        }
        Ok(())
    })?;
    assets.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(assets)
}

/// A warning about the edit of `path`, if the engine's editor seems to have the project open.
fn open_in_editor(workspace: &Workspace, path: &AssetPath) -> Option<Problem> {
    if !workspace.engine.edit_rules()?.is_open(&workspace.root) {
        return None;
    }
    let engine = workspace.engine.name();
    let message = format!(
        "{engine} seems to have this project open, and may save what it has in memory over this edit\n\
         Reload the project in {engine} before you save anything there."
    );
    Some(Problem::new(ProblemCode::Unsupported, path, message))
}

/// Refuses a project that edits may not change, as it was opened.
pub(crate) fn require_permission(workspace: &Workspace) -> Result<()> {
    if workspace.is_editable() {
        return Ok(());
    }
    let engine = workspace.engine.name();
    Err(Error::refused(format!("this is a {engine} project, which assetdb only reads unless it is opened for writing")))
}

/// Refuses what only an engine's own editor can do in its project.
fn require_own_sidecars(workspace: &Workspace) -> Result<()> {
    if workspace.engine.writes_sidecars() {
        return Ok(());
    }
    let engine = workspace.engine.name();
    Err(Error::refused(format!(
        "this is a {engine} project, where assetdb cannot do that; make the change in {engine}"
    )))
}

fn require_editable(workspace: &Workspace, is_dry_run: bool) -> Result<()> {
    if !is_dry_run || workspace.engine.edit_rules().is_none() {
        require_permission(workspace)?;
    }
    if !workspace.files().is_working_tree() {
        return Err(Error::refused("a git revision cannot be changed; open the working tree"));
    }
    if is_dry_run { Ok(()) } else { workspace.require_on_disk() }
}

pub(crate) fn create(workspace: &Workspace, path: &AssetPath, bytes: &[u8]) -> Result<Asset> {
    require_own_sidecars(workspace)?;
    let lock = begin(workspace, false, Some(vec![path.to_string()]))?;
    let mut plan = snapshot::read(workspace, |snapshot| edit::plan_create(snapshot, path, bytes))?;
    let checkout = Checkout::prepare(workspace, &mut plan)?;
    only_asset(finish(workspace, &lock, plan, &checkout)?)
}

pub(crate) fn remove(workspace: &Workspace, assets: &[AssetRef], options: &EditOptions) -> Result<Edited> {
    run(workspace, options, |snapshot| {
        let set_apart = if options.force { Vec::new() } else { set_apart(snapshot)? };
        edit::plan_remove(snapshot, assets, &set_apart, options.force)
    })
}

pub(crate) fn merge_dupes(workspace: &Workspace, options: &EditOptions) -> Result<Edited> {
    run(workspace, options, |snapshot| {
        let set_apart = if options.force { Vec::new() } else { set_apart(snapshot)? };
        edit::plan_merge(snapshot, &set_apart, options.force)
    })
}

/// What `unused` sets apart in an engine's project, for a reason that no edge shows.
fn set_apart(snapshot: &Snapshot) -> Result<Vec<PossibleUse>> {
    if snapshot.engine.edit_rules().is_none() {
        return Ok(Vec::new());
    }
    let mut entries = unused(snapshot, &[], &UnusedOptions::new())?.set_apart;
    entries.retain(|entry| match entry.reason {
        Reason::NeededBySetApart => false,
        Reason::NamedInCode => entry.text.is_some(),
        _ => true,
    });
    Ok(entries
        .into_iter()
        .map(|entry| PossibleUse { reason: entry.detail(), asset: entry.asset.path, by: entry.by })
        .collect())
}

pub(crate) fn edit_sidecars(
    workspace: &Workspace,
    assets: &[AssetRef],
    change: &SidecarEdit,
    options: &EditOptions,
) -> Result<Edited> {
    if change.has_settings() {
        require_own_sidecars(workspace)?;
    }
    // If the catalog is right about where they all are, the rest of the tree need not be looked at.
    let still_there = |&asset: &AssetRef| {
        let path = snapshot::read(workspace, |snapshot| snapshot.asset(asset)).ok()?.path;
        workspace.on_disk(&path).is_file().then(|| path.to_string())
    };
    let scope = assets.iter().map(still_there).collect();
    run_within(workspace, options, scope, |snapshot| edit::plan_sidecar_edit(snapshot, assets, change))
}

/// As [`edit_sidecars`], for one asset. Any failure is an error.
pub(crate) fn edit_sidecar(workspace: &Workspace, asset: AssetRef, change: &SidecarEdit) -> Result<Asset> {
    if let AssetRef::Text(text) = asset
        && AssetPath::new(text).is_ok_and(|path| workspace.on_disk(path).is_dir())
    {
        return Err(Error::refused(format!("{text} is a folder; `edit` takes folders, and this takes one asset")));
    }
    only_asset(edit_sidecars(workspace, &[asset], change, &EditOptions::new())?)
}

/// Unlike other edits it plans before any waiting GUID is saved, since it may know a better one.
pub(crate) fn fix(workspace: &Workspace, options: &FixOptions) -> Result<Edited> {
    require_dry_run_for_diff(options.dry_run, options.diff)?;
    let lock = begin(workspace, options.dry_run, None)?;
    let mut plan = plan_with(workspace, |snapshot| edit::plan_fix(snapshot, options))?;
    let checkout = Checkout::prepare(workspace, &mut plan)?;
    if options.diff {
        add_diff(workspace, &mut plan)?;
    }
    if options.dry_run || plan.edited.steps.is_empty() {
        return with_assets(workspace, plan.edited, &[]);
    }
    let mut edited = edit::apply(workspace, &lock, plan, &checkout)?;
    let recorded = passes::run(workspace, &lock, &Request::new(Mode::Sync)).and_then(|result| {
        edited.problems.extend(result.report.problems);
        snapshot::read(workspace, |snapshot| retract_unsaved(snapshot, &mut edited))
    });
    if let Err(error) = recorded {
        // Some sidecars were left for that pass to write.
        edited.steps.retain(|step| step.kind != StepKind::Written || workspace.on_disk(&step.path).exists());
        edited.problems.push(not_recorded(workspace, &error).with_severity(Severity::Error));
    }
    checkout.add_new_files(&mut edited);
    edited.problems.sort_unstable();
    Ok(edited)
}

/// Takes back the steps that the closing pass did not take, as when git is at work.
fn retract_unsaved(snapshot: &Snapshot, edited: &mut Edited) -> Result<()> {
    let catalog = snapshot.catalog;
    let new_format = snapshot.setup()?.config.sidecar_format;
    let mut unsaved = HashSet::new();
    for path in catalog.unsettled(Identity::Unsaved)? {
        if let Some(asset) = catalog.record_at(path.as_str())?
            && asset.identity == Identity::Unsaved
        {
            unsaved.insert(asset.sidecar_path(new_format));
            let first_problem = catalog.problems_of(path.as_str())?.into_iter().next();
            edited.problems.extend(first_problem.map(|problem| problem.with_severity(Severity::Error)));
        }
    }
    edited.steps.retain(|step| !unsaved.contains(&step.path));
    Ok(())
}

/// Saves the sidecars that are missing, then writes the registry.
pub(crate) fn write_registry(workspace: &Workspace) -> Result<Edited> {
    use ProblemCode::{BadSidecar, DuplicateGuid, LfsPointer, MissingSidecar, Unreadable};
    require_own_sidecars(workspace)?;
    require_editable(workspace, false)?;
    let lock = workspace.lock()?;
    let before = registry::current_bytes(workspace)?;
    passes::run(workspace, &lock, &Request::new(Mode::Sync))?;
    let mut edited = Edited { problems: snapshot::read(workspace, problems::problems)?, ..Edited::default() };
    edited.problems.retain(|problem| {
        matches!(problem.code, BadSidecar | DuplicateGuid | LfsPointer | MissingSidecar | Unreadable)
    });
    let count = registry::rewrite(workspace, &lock, &mut edited)?;
    if registry::current_bytes(workspace)? != before {
        let detail = format!("{count} asset{}", if count == 1 { "" } else { "s" });
        edited.steps.push(Step::new(StepKind::Written, &AssetPath::trusted(crate::registry::FILE)).detailed(detail));
    }
    Ok(edited)
}
