//! `mv`: new paths for files and folders, with their GUIDs kept and the paths to them repaired.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::destination::{Originals, Siblings, destinations, missing_folders, require_vacant};
use super::draft::sidecar_problem;
use super::folder_paths;
use super::folders::folder_sidecars;
use super::journal::{Journal, Rename};
use super::listed_paths::listed_paths_broken;
use super::outcome::{Edited, Step, StepKind};
use super::plan::{Action, Plan};
use super::planner::Planner;
use super::relink::{repair, require_all_rewritten};
use super::relocation::Relocation;
use super::select::{Selected, assets_of, select_movable};
use crate::catalog::{Wait, name_key, path_key};
use crate::config::Pattern;
use crate::model::listing::{CONFIG_FILE, is_within};
use crate::model::record::Identity;
use crate::model::{
    AssetId, AssetPath, AssetRef, Direction, Error, Guid, Problem, ProblemCode, Result, Severity, join,
};
use crate::snapshot::blind_spots::{Scope, blind_spots};
use crate::snapshot::roots::{Root, roots};
use crate::snapshot::{Snapshot, computed_uses};

/// With `force`, a reference that cannot be rewritten is a warning in an engine's project, as it is in any other.
pub(crate) fn plan_move(snapshot: &Snapshot, from: &[AssetRef], to: &str, force: bool) -> Result<Plan> {
    let planner = &Planner::new(snapshot)?;
    let mut sources = select_movable(planner, from)?;
    let mut destinations = destinations(planner, &sources, to, Originals::Leave)?;
    for (generated, to) in generated_files(planner, &sources, &destinations)? {
        sources.push(generated);
        destinations.push(to);
    }
    let mut journal = Journal { folders: missing_folders(planner, &destinations), ..Journal::default() };
    journal.folder_sidecars = folder_sidecars(planner, &journal.folders)?;
    for (source, to) in sources.iter().zip(&destinations) {
        require_intact_at(planner, source, to)?;
        let formats = planner.sidecars_beside(&source.path).into_iter();
        let sidecars = formats.map(|format| (format.path_for(&source.path), format.path_for(to))).collect();
        journal.renames.push(Rename { from: source.path.clone(), to: to.clone(), sidecars });
    }

    let relocation =
        Relocation::new(planner, sources.iter().map(|source| &source.path).zip(&destinations), Originals::Leave);
    let mut problems = globs_left_behind(planner, &sources, &relocation);
    problems.extend(roots_lost(planner, &sources, &relocation)?);
    problems.extend(engine_roots_lost(planner, &relocation)?);
    problems.extend(computed_names_broken(planner, &sources, &relocation)?);
    problems.extend(hidden_users(planner, &sources, &relocation)?);
    let mut failures = Vec::new();
    for id in holders(planner, &sources, &relocation)? {
        if let Some(holder) = planner.catalog.record(id)? {
            let repairs = repair(&relocation, &holder, &mut failures)?;
            journal.patches.extend(repairs.file.into_iter().chain(repairs.sidecar));
        }
    }
    failures.sort_unstable();
    failures.dedup();
    if !force {
        require_all_rewritten(planner, &failures, "moved")?;
    }
    problems.append(&mut failures);
    journal.patches.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    problems.extend(listed_paths_broken(planner, &sources, &relocation, &journal.patches)?);

    let renames = journal.renames.iter().map(|each| Step::new(StepKind::Moved, &each.to).detailed(&each.from));
    let repairs = journal.patches.iter().map(|patch| Step::new(StepKind::Repaired, &patch.path));
    let folders = journal.folder_sidecars.iter().map(|(_, sidecar, _)| Step::new(StepKind::Written, sidecar));
    let edited = Edited { steps: folders.chain(renames).chain(repairs).collect(), problems, ..Edited::default() };
    let unsaved = assets_of(&sources).find(|asset| matches!(asset.identity, Identity::Unsaved | Identity::Withheld));
    let action = match unsaved {
        Some(asset) => Action::Refuse(
            journal,
            format!("the GUID of {} is not in a sidecar yet, so it could be lost; run `assetdb fix` first", asset.path),
        ),
        None => Action::Move(journal),
    };
    Ok(Plan { edited, assets: assets_of(&sources).map(|asset| asset.guid).collect(), action })
}

/// The files that the engine's editor has made beside those of `sources`, each with the path that it follows them to.
fn generated_files(
    planner: &Planner,
    sources: &[Selected],
    destinations: &[AssetPath],
) -> Result<Vec<(Selected, AssetPath)>> {
    let mut generated = Vec::new();
    if planner.rules.is_none() {
        return Ok(generated);
    }
    let relocation =
        Relocation::new(planner, sources.iter().map(|source| &source.path).zip(destinations), Originals::Leave);
    let named: HashSet<_> = sources.iter().map(|source| source.path.as_str()).collect();
    for (id, path) in planner.catalog.file_paths()? {
        let follows = planner.source_of(path.as_str()).is_some_and(|source| named.contains(source.as_str()));
        let to = relocation.new_path(path.as_str());
        if follows && to != path && !named.contains(path.as_str()) {
            require_vacant(planner, &to, Some(&path), &mut Siblings::default())?;
            let assets = Vec::from_iter(planner.catalog.record(id)?);
            generated.push((Selected { path, is_folder: false, is_miscased: false, assets }, to));
        }
    }
    Ok(generated)
}

/// Refuses a move after which an asset would not be found again with its GUID.
fn require_intact_at(planner: &Planner, source: &Selected, to: &AssetPath) -> Result<()> {
    for asset in &source.assets {
        // An engine's GUIDs are only ever in its sidecars, which go along whatever they hold.
        if planner.rules.is_none()
            && let Some(problem) = sidecar_problem(planner.catalog, asset)?
        {
            return Err(Error::refused(format!(
                "{problem}\nNothing is moved until then, since the GUID might not follow."
            )));
        }
        let is_relative = |link: &&str| planner.on_disk(link).read_link().is_ok_and(|target| target.is_relative());
        if let Some(link) = source.link_to(planner, &asset.path).filter(is_relative)
            && source.path.folder() != to.folder()
        {
            return Err(Error::refused(format!(
                "{link} is a relative link, which may lead nowhere from another folder; move it by hand"
            )));
        }
    }
    Ok(())
}

/// The assets whose written paths might lead elsewhere afterwards: those that move, those that
/// use them, and those that look for a file at an old or a new path.
fn holders(planner: &Planner, sources: &[Selected], relocation: &Relocation) -> Result<BTreeSet<AssetId>> {
    let mut holders = BTreeSet::new();
    let mut names = BTreeSet::new();
    for source in sources {
        for asset in &source.assets {
            holders.insert(asset.id);
            holders.extend(planner.catalog.neighbors(asset.id, Direction::Users)?);
        }
        let inside = if source.is_folder { planner.contents(&source.path)? } else { Default::default() };
        for old in inside.files.iter().chain(&inside.folders).chain([&source.path]) {
            for path in [old, &relocation.new_path(old.as_str())] {
                holders.extend(planner.catalog.waiting(path_key(path.as_str()), Wait::Link)?);
            }
            // At its new path, it may hide a namesake from those who meant that.
            names.insert(relocation.new_path(old.as_str()).file_name().to_owned());
        }
    }
    for name in names {
        holders.extend(planner.catalog.users_of_name(&name)?);
        holders.extend(planner.catalog.waiting(name_key(&name), Wait::Link)?);
    }
    if planner.rules.is_some() {
        // Not every path in these is an edge.
        for (id, path) in planner.catalog.file_paths()? {
            if planner.snapshot.engine.is_build_setting(&path)
                || !holders.contains(&id) && !folder_paths::in_file(relocation, &path).is_empty()
            {
                holders.insert(id);
            }
        }
        for source in sources {
            holders.extend(planner.catalog.sidecars_holding(source.path.as_str())?);
        }
    }
    Ok(holders)
}

/// A warning for each string in code that may load a moved file, is no plain path, and no longer fits it.
fn computed_names_broken(planner: &Planner, sources: &[Selected], relocation: &Relocation) -> Result<Vec<Problem>> {
    let mut nodes: Vec<_> = assets_of(sources).map(computed_uses::node).collect();
    let mut before = computed_uses::of_nodes(planner.snapshot, &nodes)?;
    // One that starts with a moved folder is repaired.
    before.retain(|(script, found)| folder_paths::in_text(relocation, script, found.text.as_bytes()).is_empty());
    if before.is_empty() {
        return Ok(Vec::new());
    }
    let old_paths: BTreeMap<_, _> = nodes.iter().map(|node| (node.id, node.path.clone())).collect();
    nodes.iter_mut().for_each(|node| node.path = relocation.new_path(node.path.as_str()));
    let after = computed_uses::of_nodes(planner.snapshot, &nodes)?;
    let still_fit: BTreeSet<_> = after.iter().map(|(script, found)| (script, &found.text, found.id)).collect();
    let mut warnings = BTreeMap::new();
    for (script, found) in before.iter().filter(|(script, found)| !still_fit.contains(&(script, &found.text, found.id)))
    {
        let old = &old_paths[&found.id];
        let message = format!(
            "`{}` may load {old}, and is not repaired\nIf it does, make it lead to {}.",
            found.text,
            relocation.new_path(old.as_str())
        );
        let problem = Problem::new(ProblemCode::MissingReference, relocation.new_path(script.as_str()), message);
        warnings.entry((script, found.line)).or_insert(problem.at(Some(found.line)).with_severity(Severity::Warning));
    }
    Ok(warnings.into_values().collect())
}

/// A warning for each file that may hold a path which this move breaks, but could not be read.
fn hidden_users(planner: &Planner, sources: &[Selected], relocation: &Relocation) -> Result<Vec<Problem>> {
    let mut warnings = Vec::new();
    for spot in blind_spots(planner.snapshot)? {
        let path = if spot.is_absent { spot.user.clone() } else { relocation.new_path(spot.user.as_str()) };
        let mut moved = assets_of(sources);
        let may_break = path.folder() != spot.user.folder()
            || moved.any(|asset| spot.may_hide_use_of(&asset.path, asset.asset_type));
        if may_break && spot.scope != Scope::AnyGuid {
            let message = format!("any path in it that this move breaks is not repaired: {}", spot.problem.message);
            warnings.push(Problem { severity: Severity::Warning, ..Problem::new(spot.problem.code, path, message) });
        }
    }
    Ok(warnings)
}

/// A warning for each glob or folder in `roots` that a moved file no longer matches.
fn roots_lost(planner: &Planner, sources: &[Selected], relocation: &Relocation) -> Result<Vec<Problem>> {
    let config = &planner.setup.config;
    let globs: Vec<_> =
        config.roots.iter().filter_map(|entry| Pattern::new(entry, &config.source_directories).ok()).collect();
    let mut warnings = BTreeMap::new();
    for Root { path, entry, .. } in roots(planner.snapshot)?.found {
        let Some(entry) = entry else { continue };
        let new = relocation.new_path(path.as_str());
        let is_still_root =
            new == path || entry.parse::<Guid>().is_ok() || globs.iter().any(|glob| glob.matches(new.as_str()));
        if !is_still_root && path_that_leaves(&entry, sources).is_none() {
            let message = format!("`{entry}` does not match {new}, which is no longer a root\nAdd it to `roots`.");
            warnings.entry(entry).or_insert(Problem::new(ProblemCode::MissingReference, CONFIG_FILE, message));
        }
    }
    Ok(warnings.into_values().collect())
}

/// A warning for each folder with files that the engine loads because of where they are, and will not afterwards.
fn engine_roots_lost(planner: &Planner, relocation: &Relocation) -> Result<Vec<Problem>> {
    if planner.rules.is_none() {
        return Ok(Vec::new());
    }
    let engine = planner.snapshot.engine;
    let before = planner.catalog.file_paths()?;
    let after: Vec<_> = before.iter().map(|(id, path)| (*id, relocation.new_path(path.as_str()))).collect();
    let mut lost = HashSet::<_>::from_iter(engine.roots(planner.catalog, planner.files, &before)?);
    for id in engine.roots(planner.catalog, planner.files, &after)? {
        lost.remove(&id);
    }
    // A filter that starts with a moved folder is repaired, and then matches what it did.
    let settings = before.iter().filter(|(_, path)| engine.is_build_setting(path));
    let filtered: HashSet<_> =
        settings.flat_map(|(_, path)| folder_paths::in_file(relocation, path)).map(|folder| folder.written).collect();
    let mut warnings = BTreeMap::new();
    for ((_, old), (_, new)) in before.iter().zip(&after).filter(|((id, _), _)| lost.contains(id)) {
        if filtered.iter().any(|folder| old.is_under(folder)) {
            continue;
        }
        let message = format!(
            "{} loaded or shipped it because it was at {old}, and no longer does\nIf the game needs it, refer to it, or move it back.",
            engine.name()
        );
        warnings.entry(old.folder()).or_insert_with(|| Problem::new(ProblemCode::MissingReference, new, message));
    }
    Ok(warnings.into_values().collect())
}

/// The entries of `roots` and the rules in `Assets.toml` that spell out a path that goes away.
fn globs_left_behind(planner: &Planner, sources: &[Selected], relocation: &Relocation) -> Vec<Problem> {
    let config = &planner.setup.config;
    let written = config.roots.iter().chain(config.rules.iter().map(|rule| &rule.glob));
    written
        .filter_map(|glob| path_that_leaves(glob, sources))
        .map(|path| {
            let message = format!("`{path}` no longer matches anything\nChange it to {}.", relocation.new_path(&path));
            Problem::new(ProblemCode::MissingReference, CONFIG_FILE, message)
        })
        .collect()
}

/// `glob` as a path, if it starts with that of one of `sources`.
fn path_that_leaves(glob: &str, sources: &[Selected]) -> Option<String> {
    join("", glob).filter(|path| sources.iter().any(|source| is_within(path, source.path.as_str())))
}
