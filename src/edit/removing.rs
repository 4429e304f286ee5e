//! `rm`: deletes assets with their sidecars, unless something still uses them.
//!
//! A file goes before its sidecar, so an interruption leaves an orphan, never a file without a GUID.

use std::collections::HashSet;

use super::outcome::{Edited, Step, StepKind};
use super::plan::{Action, Plan, Removal};
use super::planner::{Contents, Planner};
use super::select::{Selected, assets_of, select_movable};
use crate::model::listing::{CONFIG_FILE, ancestors};
use crate::model::record::Record;
use crate::model::{
    AssetPath, AssetRef, AssetType, Blocker, BlockerKind, Direction, Edge, Error, Problem, ProblemCode, Result,
};
use crate::snapshot::blind_spots::blind_spots;
use crate::snapshot::roots::roots;
use crate::snapshot::{Snapshot, computed_uses, users};

/// A refusal lists at most this many uses.
const USES_SHOWN: usize = 50;

/// One place that needs an asset which is to go.
struct Use {
    /// `None` for the engine itself.
    file: Option<String>,
    line: Option<u32>,
    asset: AssetPath,
}

/// An asset that may be needed though nothing refers to it.
pub(crate) struct PossibleUse {
    pub asset: AssetPath,
    /// The asset that may need it, if there is one.
    pub by: Option<AssetPath>,
    /// In words, such as "a script".
    pub reason: String,
}

/// With `force`, each use is a warning in place of a refusal.
pub(crate) fn plan_remove(
    snapshot: &Snapshot,
    assets: &[AssetRef],
    set_apart: &[PossibleUse],
    force: bool,
) -> Result<Plan> {
    let planner = &Planner::new(snapshot)?;
    let selected = select_movable(planner, assets)?;
    if let Some(other) = selected.iter().find(|each| each.is_miscased) {
        return Err(Error::refused(format!("there is only {}; to delete it, spell it exactly so", other.path)));
    }
    let uses = uses_from_outside(planner, &selected)?;
    if !force {
        require_unused(planner, &uses)?;
        require_not_set_apart(&selected, set_apart)?;
        require_all_uses_known(planner, &selected)?;
    }

    let mut edited = Edited::default();
    for Use { file, line, asset } in uses {
        let (file, message) = match file {
            Some(file) => {
                (file, format!("it uses {asset}, which is removed\nTake the reference out, or point it elsewhere."))
            }
            None => {
                let engine = snapshot.engine.name();
                (
                    asset.to_string(),
                    format!("it is removed, though {engine} loads it without a reference\nTest the game."),
                )
            }
        };
        edited.problems.push(Problem::new(ProblemCode::MissingReference, file, message).at(line));
    }
    let mut removal = Removal { guids: assets_of(&selected).map(|asset| asset.guid).collect(), ..Removal::default() };
    for each in &selected {
        // A link goes by itself: what it leads to may be another project's.
        if each.is_folder && !planner.on_disk(&each.path).is_symlink() {
            add_folder(planner, each, &mut removal, &mut edited)?;
        } else {
            add_file(planner, &each.path, &mut removal, &mut edited);
        }
    }
    Ok(Plan { edited, assets: Vec::new(), action: Action::Remove(removal) })
}

pub(super) fn add_file(planner: &Planner, path: &AssetPath, removal: &mut Removal, edited: &mut Edited) {
    removal.files.push(path.clone());
    removal.files.extend(planner.sidecars_beside(path).into_iter().map(|format| format.path_for(path)));
    edited.steps.push(Step::new(StepKind::Removed, path));
}

/// What is not an asset stays, and so does the folder that holds it.
fn add_folder(planner: &Planner, folder: &Selected, removal: &mut Removal, edited: &mut Edited) -> Result<()> {
    let Contents { folders, files, others } = planner.contents(&folder.path)?;
    let first_file = removal.files.len();
    let catalogued = folder.assets.iter().filter(|asset| asset.asset_type != AssetType::Folder);
    let mut paths: Vec<_> =
        catalogued.map(|asset| folder.link_to(planner, &asset.path).unwrap_or(asset.path.as_str())).collect();
    paths.dedup();
    for path in paths {
        add_file(planner, &AssetPath::trusted(path), removal, edited);
    }
    let going: HashSet<_> = removal.files[first_file..].iter().map(AssetPath::to_string).collect();

    let mut sidecars = Vec::new();
    let mut staying: Vec<_> = others.into_iter().filter(|path| !going.contains(path)).collect();
    for file in files.into_iter().filter(|file| !going.contains(file.as_str())) {
        // Orphans go too, but an ignored file keeps its sidecar.
        let has_file =
            planner.setup.layout.owner_of(file.as_str()).is_some_and(|owner| planner.on_disk(owner).is_file());
        if planner.is_sidecar(&file) && !has_file {
            sidecars.push(file);
        } else {
            staying.push(file.to_string());
        }
    }
    // So does a folder that stays.
    let kept: HashSet<_> = staying.iter().flat_map(|path| ancestors(path)).collect();
    sidecars.retain(|file| !planner.setup.layout.owner_of(file.as_str()).is_some_and(|owner| kept.contains(owner)));
    removal.files.extend(sidecars);
    removal.folders.extend(folders);

    if let Some(first) = staying.iter().min() {
        let message = format!(
            "the folder stays, since it holds files that are not assets, such as {first}\nDelete them by hand."
        );
        edited.problems.push(Problem::new(ProblemCode::Unsupported, &folder.path, message));
    } else {
        removal
            .files
            .extend(planner.sidecars_beside(&folder.path).into_iter().map(|format| format.path_for(&folder.path)));
        edited.steps.push(Step::new(StepKind::Removed, &folder.path));
    }
    Ok(())
}

fn uses_from_outside(planner: &Planner, selected: &[Selected]) -> Result<Vec<Use>> {
    let leaving: HashSet<_> = assets_of(selected).map(|asset| &asset.path).collect();
    let mut uses = Vec::new();
    for asset in assets_of(selected) {
        let mut edges = planner.catalog.edges(Some((asset.id, Direction::Users)))?;
        edges.retain(|edge| !leaving.contains(&edge.from));
        edges.dedup_by(|a, b| a.file == b.file);
        uses.extend(edges.into_iter().map(|edge| Use {
            file: Some(edge.file.to_string()),
            line: edge.line,
            asset: edge.to,
        }));
    }
    for asset in selected.iter().filter_map(|each| each.assets.first()) {
        let edges = users_of_folders(planner, asset)?.into_iter().filter(|edge| !leaving.contains(&edge.from));
        uses.extend(edges.map(|edge| Use {
            file: Some(edge.file.to_string()),
            line: edge.line,
            asset: asset.path.clone(),
        }));
    }
    let mut roots = roots(planner.snapshot)?.found;
    roots.retain(|root| leaving.contains(&root.path));
    roots.dedup_by_key(|root| root.id);
    for root in roots {
        let file = root.is_configured(planner.snapshot).then(|| CONFIG_FILE.to_owned());
        uses.push(Use { file, line: None, asset: root.path });
    }
    Ok(uses)
}

/// The references to the folders above `asset`, each of which stands for all that is below it.
pub(super) fn users_of_folders(planner: &Planner, asset: &Record) -> Result<Vec<Edge>> {
    let mut found = Vec::new();
    for id in users::folders_above(planner.snapshot, asset.id)? {
        let Some(folder) = planner.catalog.record(id)? else { continue };
        for edge in planner.catalog.edges(Some((id, Direction::Users)))? {
            let Some(user) = planner.catalog.record_at(edge.from.as_str())? else { continue };
            // As for `unused`, an atlas that nothing refers to keeps no sprite in use.
            let needs_all =
                planner.snapshot.engine.convention_needs(&computed_uses::node(&user), &computed_uses::node(&folder))
                    || !planner.catalog.neighbors(user.id, Direction::Users)?.is_empty();
            if needs_all && user.id != asset.id {
                found.push(edge);
            }
        }
    }
    Ok(found)
}

/// Refuses while something that stays may need one of `selected`.
fn require_not_set_apart(selected: &[Selected], set_apart: &[PossibleUse]) -> Result<()> {
    let leaving: HashSet<_> = assets_of(selected).map(|asset| &asset.path).collect();
    let stands =
        |each: &&PossibleUse| leaving.contains(&each.asset) && each.by.as_ref().is_none_or(|by| !leaving.contains(by));
    let describe = |each: &PossibleUse| {
        let blocker = Blocker::new(BlockerKind::MaybeInUse, &each.asset, each.by.as_ref().unwrap_or(&each.asset), None);
        (format!("{}: {}", each.asset, each.reason), blocker)
    };
    let found = set_apart.iter().filter(stands).map(describe).collect();
    refuse_for("it may be in use, so nothing is removed", found, "If it is not, force the removal.")
}

fn require_unused(planner: &Planner, uses: &[Use]) -> Result<()> {
    let describe = |Use { file, line, asset }: &Use| match file {
        Some(file) => {
            let kind = if file == CONFIG_FILE { BlockerKind::Root } else { BlockerKind::InUse };
            let place = line.map_or_else(|| file.clone(), |line| format!("{file}:{line}"));
            (format!("{asset} is used by {place}"), Blocker::new(kind, asset, file, *line))
        }
        None => (
            format!("{asset} is loaded by {} without a reference", planner.snapshot.engine.name()),
            Blocker::new(BlockerKind::Root, asset, asset, None),
        ),
    };
    let remedy = "Take out those references first, or force the removal.";
    refuse_for("still in use, so nothing is removed", uses.iter().map(describe).collect(), remedy)
}

/// Refuses if there are any `uses`, each of which comes in words and as data.
fn refuse_for(cause: &str, uses: Vec<(String, Blocker)>, remedy: &str) -> Result<()> {
    if uses.is_empty() {
        return Ok(());
    }
    let (mut lines, blockers): (Vec<_>, Vec<_>) = uses.into_iter().unzip();
    if lines.len() > USES_SHOWN {
        let rest = lines.split_off(USES_SHOWN);
        lines.push(format!("and {} more", rest.len()));
    }
    Err(Error::refused(format!("{cause}\n{}\n{remedy}", lines.join("\n"))).because(blockers))
}

/// Refuses while a file that stays may hold references that could not be read.
fn require_all_uses_known(planner: &Planner, selected: &[Selected]) -> Result<()> {
    let going: HashSet<_> = selected.iter().map(|each| each.path.as_str()).collect();
    let stays = |file: &AssetPath| !ancestors(file.as_str()).any(|path| going.contains(path));
    let computed = computed_uses::of_records(planner.snapshot, assets_of(selected))?;
    if let Some((script, found)) = computed.into_iter().find(|(script, _)| stays(script))
        && let Some(asset) = assets_of(selected).find(|asset| asset.id == found.id)
    {
        return Err(Error::refused(format!(
            "it may be in use, so nothing is removed\n`{}` in {script}:{} may load {}\nIf it does not, force the removal.",
            found.text, found.line, asset.path
        ))
        .because([Blocker::new(BlockerKind::MaybeInUse, &asset.path, script, Some(found.line))]));
    }
    for spot in blind_spots(planner.snapshot)? {
        let remains = spot.is_absent || stays(&spot.user);
        if remains && assets_of(selected).any(|asset| spot.may_hide_use_of(&asset.path, asset.asset_type)) {
            let hidden = assets_of(selected).filter(|asset| spot.may_hide_use_of(&asset.path, asset.asset_type));
            let problem = &spot.problem;
            return Err(Error::refused(format!(
                "not every use can be known, so nothing is removed\n{problem}\nFix that first, or force the removal."
            ))
            .because(hidden.map(|asset| Blocker::new(BlockerKind::BlindSpot, &asset.path, &problem.path, None))));
        }
    }
    Ok(())
}
