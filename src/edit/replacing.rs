//! `replace`: points every reference to one asset at another.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::journal::Journal;
use super::outcome::{Edited, Step, StepKind};
use super::patch::Patch;
use super::plan::{Action, Plan};
use super::planner::Planner;
use super::relocation::Relocation;
use super::removing::users_of_folders;
use super::rewrite::{Retarget, Rewriter};
use crate::engines::Counterparts;
use crate::model::listing::CONFIG_FILE;
use crate::model::record::Record;
use crate::model::{
    AssetId, AssetPath, AssetRef, Blocker, BlockerKind, Direction, Error, Problem, ProblemCode, Reference, Result,
    Scan, Severity,
};
use crate::snapshot::blind_spots::blind_spots;
use crate::snapshot::roots::roots;
use crate::snapshot::{Snapshot, computed_uses, users};

/// An asset, and the one that takes its place.
pub(super) struct Replacement<'a> {
    pub from: &'a Record,
    pub to: &'a Record,
    objects: Counterparts,
}

impl<'a> Replacement<'a> {
    pub fn new(planner: &Planner, from: &'a Record, to: &'a Record) -> Self {
        let objects = match planner.rules {
            Some(rules) => rules.counterparts(planner.files, from, to),
            None => Box::new(Some),
        };
        Self { from, to, objects }
    }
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
        replace_all(planner, &[Replacement::new(planner, &from, &to)], &BTreeSet::new())?;
    let mut problems: Vec<_> = failures.into_iter().map(|(_, problem)| problem).collect();
    if !problems.is_empty() && !force {
        let causes: String = problems.iter().map(|problem| format!("\n{problem}")).collect();
        return Err(Error::refused(format!(
            "not every reference can be rewritten, so nothing is replaced{causes}\nChange those by hand, or force the replacement."
        ))
        .because(problems.iter().map(|at| Blocker::new(BlockerKind::NotRewritable, &from.path, &at.path, at.line))));
    }
    problems.extend(fixed_uses(planner, &[&from])?.into_iter().map(|(_, problem)| problem));
    problems.extend(unknown_uses(planner, &[&from])?.into_iter().map(|(_, problem)| problem));
    let problems = problems.into_iter().map(|problem| problem.with_severity(Severity::Warning)).collect();

    let steps = patches.iter().map(|patch| Step::new(StepKind::Repaired, &patch.path)).collect();
    let mut assets = Vec::new();
    for patch in &patches {
        let owner =
            planner.setup.layout.owner_of(patch.path.as_str()).filter(|_| planner.has_sidecar_name(&patch.path));
        assets.extend(planner.catalog.guid_at(owner.unwrap_or(patch.path.as_str()))?);
    }
    assets.sort_unstable();
    assets.dedup();
    let action = Action::Move(Journal { patches, ..Journal::default() });
    Ok(Plan { edited: Edited { steps, problems, ..Edited::default() }, assets, action })
}

/// The certain uses of `assets` that no rewriting reaches: as a root, or through a folder.
pub(super) fn fixed_uses(planner: &Planner, assets: &[&Record]) -> Result<Vec<(AssetId, Problem)>> {
    let ids: HashSet<_> = assets.iter().map(|asset| asset.id).collect();
    let mut uses = Vec::new();
    for root in roots(planner.snapshot)?.found.iter().filter(|root| ids.contains(&root.id)) {
        let (file, message) = if root.is_configured(planner.snapshot) {
            (CONFIG_FILE, format!("{} is a root, and stays one\nChange `roots` by hand.", root.path))
        } else {
            let engine = planner.snapshot.engine.name();
            (root.path.as_str(), format!("{engine} loads it without a reference, and still does\nChange that by hand."))
        };
        uses.push((root.id, Problem::new(ProblemCode::MissingReference, file, message)));
    }
    for asset in assets {
        for edge in users_of_folders(planner, asset)? {
            let message =
                format!("it uses {} as part of {}, and still does\nChange that by hand.", asset.path, edge.to);
            uses.push((asset.id, Problem::new(ProblemCode::MissingReference, edge.file, message).at(edge.line)));
        }
    }
    Ok(uses)
}

/// The possible uses of `assets` that no rewriting reaches: by a computed name, or in a blind spot.
pub(super) fn unknown_uses(planner: &Planner, assets: &[&Record]) -> Result<Vec<(AssetId, Problem)>> {
    let mut uses = Vec::new();
    let mut add = |asset: &Record, file: &str, line, message: String| {
        uses.push((asset.id, Problem::new(ProblemCode::MissingReference, file, message).at(line)));
    };
    let by_id: HashMap<_, _> = assets.iter().map(|&asset| (asset.id, asset)).collect();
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
        // What no rewriter is asked to change: a pattern, a command's finding, a reference in one of our sidecars.
        let mut unwritten: BTreeSet<_> = planner.catalog.neighbors(id, Direction::Deps)?.into_iter().collect();
        unwritten.retain(|target| by_id.contains_key(target));
        for rewriter in Rewriter::of_both(&relocation, &holder) {
            // All the pointers of a file into one asset change, or none: half a prefab instance is of no use.
            let mut staying = HashSet::new();
            for reference in &rewriter.references() {
                let Some(replacement) = replacement_for(reference)? else { continue };
                unwritten.remove(&replacement.from.id);
                let cause = if replacement.to.id == holder.id {
                    "it would then refer to itself".to_owned()
                } else if retarget(&relocation, &holder, reference, replacement)?.is_some() {
                    continue;
                } else if let Some(object) = reference.file_id.filter(|&object| (replacement.objects)(object).is_none())
                {
                    format!("{} has no known counterpart of its object {object}", replacement.to.path)
                } else {
                    format!("{} has no such part, or no GUID that is safe to store", replacement.to.path)
                };
                staying.extend(reference.guid);
                replaced.failures.push(left(&rewriter.new_path, replacement.from, reference.line, &cause));
            }
            let rewritten = rewriter.rewrite(&|reference| match replacement_for(reference)? {
                _ if reference.guid.is_some_and(|guid| staying.contains(&guid)) => Ok(None),
                Some(replacement) if replacement.to.id != holder.id => {
                    retarget(&relocation, &holder, reference, replacement)
                }
                _ => Ok(None),
            })?;
            replaced.patches.extend(rewritten.patch);
            for failure in rewritten.failures {
                replaced
                    .failures
                    .extend(replacement_for(&failure.reference)?.map(|each| (each.from.id, failure.problem)));
            }
        }
        let cause = "it is named by a pattern, a command or the sidecar";
        replaced.failures.extend(unwritten.iter().map(|target| left(&holder.path, by_id[target].from, None, cause)));
    }
    replaced.patches.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(replaced)
}

fn left(file: &AssetPath, target: &Record, line: Option<u32>, cause: &str) -> (AssetId, Problem) {
    let message = format!("its reference to {} is not rewritten: {cause}\nChange it by hand.", target.path);
    (target.id, Problem::new(ProblemCode::MissingReference, file, message).at(line))
}

/// `None` if the reference is to a GUID that has no counterpart.
fn retarget(
    relocation: &Relocation,
    holder: &Record,
    reference: &Reference,
    Replacement { from, to, objects }: &Replacement,
) -> Result<Option<Retarget>> {
    let target = to.path.to_string();
    let object = match reference.file_id {
        Some(id) if id != 0 => match objects(id) {
            None => return Ok(None),
            found => found,
        },
        _ => None,
    };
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
    Ok(new.map(|new| Retarget::Guid { new, object, target }))
}
