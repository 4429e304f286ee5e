//! `replace`: points every reference to one asset at another.

use std::collections::{BTreeSet, HashMap};

use super::journal::Journal;
use super::outcome::{Edited, Step, StepKind};
use super::patch::Patch;
use super::plan::{Action, Plan};
use super::planner::Planner;
use super::relocation::Relocation;
use super::rewrite::{Retarget, Rewriter};
use crate::model::listing::CONFIG_FILE;
use crate::model::record::Record;
use crate::model::{
    AssetId, AssetRef, Blocker, BlockerKind, Direction, Error, Problem, ProblemCode, Reference, Result, Scan, Severity,
};
use crate::snapshot::blind_spots::blind_spots;
use crate::snapshot::roots::roots;
use crate::snapshot::{Snapshot, computed_uses, users};

/// An asset, and the one that takes its place.
pub(super) struct Replacement<'a> {
    pub from: &'a Record,
    pub to: &'a Record,
}

#[derive(Default)]
pub(super) struct Replaced {
    /// By path.
    pub patches: Vec<Patch>,
    /// Each reference that cannot be rewritten, with the asset that it still leads to.
    pub failures: Vec<(AssetId, Problem)>,
}

/// With `force`, a reference that cannot be rewritten is a warning in place of a refusal.
pub(crate) fn plan_replace(snapshot: &Snapshot, from: AssetRef, to: AssetRef, force: bool) -> Result<Plan> {
    let planner = &Planner::new(snapshot)?;
    let (from, to) = (snapshot.record(from)?, snapshot.record(to)?);
    if from.id == to.id {
        return Err(Error::refused(format!("{} cannot replace itself; name another asset", from.path)));
    }
    if from.asset_type != to.asset_type && !force {
        return Err(Error::refused(format!(
            "{} is of type {}, and {} of type {}, so nothing is replaced\nChoose one of the same type, or force the replacement.",
            from.path, from.asset_type, to.path, to.asset_type
        ))
        .because([Blocker::new(BlockerKind::OtherType, &from.path, &to.path, None)]));
    }
    let Replaced { patches, failures } =
        replace_all(planner, &[Replacement { from: &from, to: &to }], &BTreeSet::new())?;
    let mut problems: Vec<_> = failures.into_iter().map(|(_, problem)| problem).collect();
    if !problems.is_empty() && !force {
        let causes: String = problems.iter().map(|problem| format!("\n{problem}")).collect();
        return Err(Error::refused(format!(
            "not every reference can be rewritten, so nothing is replaced{causes}\nChange those by hand, or force the replacement."
        ))
        .because(problems.iter().map(|at| Blocker::new(BlockerKind::NotRewritable, &from.path, &at.path, at.line))));
    }
    problems.extend(unknown_uses(planner, &[&from])?.into_iter().map(|(_, problem)| problem));
    let problems = problems.into_iter().map(|problem| problem.with_severity(Severity::Warning)).collect();

    let steps = patches.iter().map(|patch| Step::new(StepKind::Repaired, &patch.path)).collect();
    let mut assets = Vec::new();
    for patch in &patches {
        assets.extend(planner.catalog.guid_at(patch.path.as_str())?);
    }
    let action = Action::Move(Journal { patches, ..Journal::default() });
    Ok(Plan { edited: Edited { steps, problems, ..Edited::default() }, assets, action })
}

/// The uses of `assets` that no rewriting reaches: as a root, by a computed name, or in a blind spot.
pub(super) fn unknown_uses(planner: &Planner, assets: &[&Record]) -> Result<Vec<(AssetId, Problem)>> {
    let mut uses = Vec::new();
    let mut add = |asset: &Record, file: &str, line, message: String| {
        uses.push((asset.id, Problem::new(ProblemCode::MissingReference, file, message).at(line)));
    };
    let by_id: HashMap<_, _> = assets.iter().map(|&asset| (asset.id, asset)).collect();
    for root in roots(planner.snapshot)?.found {
        if let Some(asset) = by_id.get(&root.id) {
            add(asset, CONFIG_FILE, None, format!("{} is a root, and stays one\nChange `roots` by hand.", asset.path));
        }
    }
    for (script, found) in computed_uses::of_records(planner.snapshot, assets.iter().copied())? {
        let asset = by_id[&found.id];
        let message = format!("`{}` may load {}, and is not rewritten\nChange it by hand.", found.text, asset.path);
        add(asset, script.as_str(), Some(found.line), message);
    }
    for spot in blind_spots(planner.snapshot)? {
        for asset in assets.iter().filter(|asset| spot.may_hide_use_of(&asset.path, asset.asset_type)) {
            let message = format!("any reference in it to {} is not rewritten: {}", asset.path, spot.problem.message);
            add(asset, spot.user.as_str(), None, message);
        }
    }
    Ok(uses)
}

/// Rewrites the users of each replaced asset, but for those in `spared`.
pub(super) fn replace_all(
    planner: &Planner,
    replacements: &[Replacement],
    spared: &BTreeSet<AssetId>,
) -> Result<Replaced> {
    let by_id: HashMap<_, _> = replacements.iter().map(|each| (each.from.id, each)).collect();
    let mut holders = BTreeSet::new();
    for each in replacements {
        holders.extend(planner.catalog.neighbors(each.from.id, Direction::Users)?);
    }
    let relocation = Relocation::none(planner);
    let mut replaced = Replaced::default();
    for &id in holders.difference(spared) {
        let Some(holder) = planner.catalog.record(id)? else { continue };
        let replacement_for = |reference: &Reference| {
            let target = users::target_of(planner.snapshot, reference, holder.path.folder())?;
            Ok::<_, Error>(target.and_then(|id| by_id.get(&id).copied()))
        };
        let rewritten =
            Rewriter::new(&relocation, &holder).rewrite(&|reference| match replacement_for(reference)? {
                Some(replacement) if replacement.to.id != holder.id => {
                    retarget(&relocation, &holder, reference, replacement)
                }
                _ => Ok(None),
            })?;
        replaced.patches.extend(rewritten.patch);
        for failure in rewritten.failures {
            replaced.failures.extend(replacement_for(&failure.reference)?.map(|each| (each.from.id, failure.problem)));
        }

        // What the rewriter was not asked to change: a part with no counterpart, a pattern, a sidecar's reference.
        let mut unwritten: BTreeSet<_> = planner.catalog.neighbors(id, Direction::Deps)?.into_iter().collect();
        unwritten.retain(|target| by_id.contains_key(target));
        for reference in &Scan::decode(&holder.scan).references {
            let Some(replacement) = replacement_for(reference)? else { continue };
            unwritten.remove(&replacement.from.id);
            let cause = if replacement.to.id == holder.id {
                "it would then refer to itself".to_owned()
            } else if retarget(&relocation, &holder, reference, replacement)?.is_none() {
                format!("{} has no such part, or no GUID that is safe to store", replacement.to.path)
            } else {
                continue;
            };
            replaced.failures.push(left(&holder, replacement.from, reference.line, &cause));
        }
        let cause = "it is named by a pattern, a command or the sidecar";
        replaced.failures.extend(unwritten.iter().map(|target| left(&holder, by_id[target].from, None, cause)));
    }
    replaced.patches.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(replaced)
}

fn left(holder: &Record, target: &Record, line: Option<u32>, cause: &str) -> (AssetId, Problem) {
    let message = format!("its reference to {} is not rewritten: {cause}\nChange it by hand.", target.path);
    (target.id, Problem::new(ProblemCode::MissingReference, &holder.path, message).at(line))
}

/// `None` if the reference is to a GUID that has no counterpart.
fn retarget(
    relocation: &Relocation,
    holder: &Record,
    reference: &Reference,
    Replacement { from, to }: &Replacement,
) -> Result<Option<Retarget>> {
    let target = to.path.to_string();
    let Some(guid) = reference.guid.filter(|_| reference.paths.is_empty() || reference.guid == Some(from.guid)) else {
        return Ok(relocation
            .route_before(reference, holder.path.folder())?
            .map(|route| Retarget::Path { route, target }));
    };
    let mut new = to.identity.is_real().then_some(to.guid);
    if guid != from.guid {
        // The same kind, name and ordinal give the counterpart's GUID.
        let parts = Scan::decode(&from.scan);
        let index = parts.sub_assets_of(from.guid).iter().position(|part| part.guid == guid);
        let counterpart = index.map(|index| parts.sub_assets_of(to.guid)[index].guid);
        let existing = relocation.planner.catalog.sub_assets(to.id)?;
        new = new.and(counterpart).filter(|&new| existing.iter().any(|part| part.guid == new));
    }
    Ok(new.map(|new| Retarget::Guid { new, target }))
}
