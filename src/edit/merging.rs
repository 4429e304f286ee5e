//! `dupes --merge`: of each group of equal files one stays, and the references to the others lead to it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::journal::Journal;
use super::outcome::{Edited, Step, StepKind};
use super::plan::{Action, Plan, Removal};
use super::planner::Planner;
use super::removing::{PossibleUse, add_file};
use super::replacing::{Replaced, Replacement, fixed_uses, replace_all, unknown_uses};
use crate::documents::is_notice;
use crate::model::record::{Identity, Record};
use crate::model::{AssetId, AssetType, Direction, Problem, ProblemCode, Result, Scan, Severity, text};
use crate::snapshot::Snapshot;
use crate::workspace::AssetConfig;

/// A copy stays, with a warning, if some use of it cannot be rewritten. With `force`, a use that is
/// only possible does not keep it.
pub(crate) fn plan_merge(snapshot: &Snapshot, set_apart: &[PossibleUse], force: bool) -> Result<Plan> {
    let planner = &Planner::new(snapshot)?;
    let mut problems = Vec::new();
    let mut groups = groups(planner, set_apart, &mut problems)?;
    let mut pinned = BTreeMap::new();
    let copies = Vec::from_iter(groups.iter().flatten());
    let mut uses = fixed_uses(planner, &copies)?;
    if !force {
        uses.extend(unknown_uses(planner, &copies)?);
    }
    for (id, problem) in uses {
        pinned.entry(id).or_insert(problem);
    }

    let mut replacements = Vec::new();
    for group in &mut groups {
        let mut user_counts = BTreeMap::new();
        for asset in group.iter() {
            user_counts.insert(asset.id, planner.catalog.neighbors(asset.id, Direction::Users)?.len());
        }
        // The one that cannot go stays, or else the one that most files use.
        group.sort_by_key(|asset| (!pinned.contains_key(&asset.id), Reverse(user_counts[&asset.id])));
        for from in &group[1..] {
            match pinned.remove(&from.id) {
                Some(problem) => problems.push(problem),
                None => replacements.push(Replacement::new(planner, from, &group[0])),
            }
        }
    }
    let patches = loop {
        let going: BTreeSet<AssetId> = replacements.iter().map(|each| each.from.id).collect();
        let Replaced { patches, failures } = replace_all(planner, &replacements, &going)?;
        if failures.is_empty() {
            break patches;
        }
        replacements.retain(|each| failures.iter().all(|(id, _)| *id != each.from.id));
        problems.extend(failures.into_iter().map(|(_, problem)| problem));
    };

    let steps = patches.iter().map(|patch| Step::new(StepKind::Repaired, &patch.path)).collect();
    let problems = problems.into_iter().map(|problem| problem.with_severity(Severity::Warning)).collect();
    let mut edited = Edited { steps, problems, ..Edited::default() };
    let mut removal = Removal::default();
    for Replacement { from, to, .. } in &replacements {
        removal.guids.push(from.guid);
        add_file(planner, &from.path, &mut removal, &mut edited);
        if let Some(step) = edited.steps.last_mut() {
            step.detail = Some(format!("a copy of {}", to.path));
        }
    }
    let kept: BTreeSet<_> = replacements.iter().map(|each| each.to.guid).collect();
    let action = Action::Merge(Journal { patches, ..Journal::default() }, removal);
    Ok(Plan { edited, assets: kept.into_iter().collect(), action })
}

/// The groups of assets that could stand in for one another, each by path.
fn groups(planner: &Planner, set_apart: &[PossibleUse], problems: &mut Vec<Problem>) -> Result<Vec<Vec<Record>>> {
    let mut copies = Vec::new();
    for id in planner.catalog.duplicate_contents()? {
        copies.extend(planner.catalog.record(id)?.filter(|asset| may_merge(planner, asset)));
    }
    // Nor may others come to use one: it may be for the editor alone, or go with its package's next update.
    let reasons: HashMap<_, _> = set_apart.iter().map(|each| (&each.asset, &each.reason)).collect();
    for asset in copies.extract_if(.., |asset| reasons.contains_key(&asset.path)) {
        let message = format!(
            "it may be needed where it is, so it stays: {}\nForce the merge if it is not.",
            reasons[&asset.path]
        );
        problems.push(Problem::new(ProblemCode::Unsupported, &asset.path, message));
    }
    let mut groups = Vec::new();
    for equal in copies.chunk_by(|a, b| a.content == b.content) {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for asset in equal {
            alike.entry(meaning(planner, asset)?).or_default().push(asset.clone());
        }
        let mut firsts: Vec<_> = alike.values().map(|group| &group[0].path).collect();
        firsts.sort_unstable();
        for path in &firsts[1..] {
            let message = format!(
                "it has the bytes of {}, but other settings, labels or dependencies, so it stays\nMake them agree to merge the two.",
                firsts[0]
            );
            problems.push(Problem::new(ProblemCode::Unsupported, *path, message));
        }
        groups.extend(alike.into_values().filter(|group| group.len() > 1));
    }
    Ok(groups)
}

/// Code and licences are needed where they lie, and a pointer is not its file.
fn may_merge(planner: &Planner, asset: &Record) -> bool {
    let needs_no_id =
        planner.rules.is_some() && asset.identity == Identity::Derived && !Scan::decode(&asset.scan).is_lfs_pointer();
    (matches!(asset.identity, Identity::Saved | Identity::Unsaved) || needs_no_id)
        && !matches!(asset.asset_type, AssetType::Script | AssetType::Folder)
        && !is_notice(asset.path.file_name())
        && !planner.on_disk(&asset.path).is_symlink()
}

/// All but its bytes that makes an asset what it is.
fn meaning(planner: &Planner, asset: &Record) -> Result<String> {
    let config = AssetConfig::of(&planner.setup, asset);
    let mut settings = Vec::new();
    if let Some(rules) = planner.rules {
        let sidecar = asset.sidecar.as_ref().map(|sidecar| text::decode(&sidecar.bytes)).unwrap_or_default();
        settings.push((String::new(), Ok(rules.import_settings(&sidecar).into())));
    } else if let Some(handler) = config.handler_of(asset).available() {
        let variants: BTreeSet<_> =
            planner.setup.config.variants.keys().chain(config.sidecar.variants.keys()).collect();
        for variant in [""].into_iter().chain(variants.into_iter().map(String::as_str)) {
            settings.push((variant.to_owned(), config.settings_json(handler, variant)));
        }
    }
    let mut deps = planner.catalog.neighbors(asset.id, Direction::Deps)?;
    deps.sort_unstable();
    let labels: BTreeSet<_> = asset.labels.iter().collect();
    Ok(format!("{:?}", (asset.path.extension(), &asset.handler, asset.role, settings, labels, deps)))
}
