//! `rm`: deletes assets with their sidecars, unless something still uses them.
//!
//! A file goes before its sidecar, so an interruption leaves an orphan, never a file without a GUID.

use std::collections::HashSet;

use super::outcome::{Edited, Step, StepKind};
use super::plan::{Action, Plan, Removal};
use super::planner::{Contents, Planner};
use super::select::{Selected, assets_of, select_movable};
use crate::model::listing::{CONFIG_FILE, ancestors};
use crate::model::{AssetPath, AssetRef, Direction, Error, Problem, ProblemCode, Result};
use crate::snapshot::blind_spots::blind_spots;
use crate::snapshot::roots::roots;
use crate::snapshot::{Snapshot, computed_uses};

/// A refusal lists at most this many uses.
const USES_SHOWN: usize = 50;

/// One place that needs an asset which is to go.
struct Use {
    file: String,
    line: Option<u32>,
    asset: AssetPath,
}

/// With `force`, each use is a warning in place of a refusal.
pub(crate) fn plan_remove(snapshot: &Snapshot, assets: &[AssetRef], force: bool) -> Result<Plan> {
    let planner = &Planner::new(snapshot)?;
    let selected = select_movable(planner, assets)?;
    if let Some(other) = selected.iter().find(|each| each.is_miscased) {
        return Err(Error::refused(format!("there is only {}; to delete it, spell it exactly so", other.path)));
    }
    let uses = uses_from_outside(planner, &selected)?;
    if !force {
        require_unused(&uses)?;
        require_all_uses_known(planner, &selected)?;
    }

    let mut edited = Edited::default();
    for Use { file, line, asset } in uses {
        let message = format!("it uses {asset}, which is removed\nTake the reference out, or point it elsewhere.");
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
    let mut paths: Vec<_> =
        folder.assets.iter().map(|asset| folder.link_to(planner, &asset.path).unwrap_or(asset.path.as_str())).collect();
    paths.dedup();
    for path in paths {
        add_file(planner, &AssetPath::trusted(path), removal, edited);
    }
    let going: HashSet<_> = removal.files[first_file..].iter().map(AssetPath::to_string).collect();

    let mut staying: Vec<_> = others.into_iter().filter(|path| !going.contains(path)).collect();
    for file in files.into_iter().filter(|file| !going.contains(file.as_str())) {
        // Orphans go too, but an ignored file keeps its sidecar.
        let has_file =
            planner.setup.layout.owner_of(file.as_str()).is_some_and(|owner| planner.on_disk(owner).is_file());
        if planner.is_sidecar(&file) && !has_file {
            removal.files.push(file);
        } else {
            staying.push(file.to_string());
        }
    }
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
        uses.extend(edges.into_iter().map(|edge| Use { file: edge.file.to_string(), line: edge.line, asset: edge.to }));
    }
    let mut roots = roots(planner.snapshot)?.found;
    roots.retain(|root| leaving.contains(&root.path));
    roots.dedup_by_key(|root| root.id);
    uses.extend(roots.into_iter().map(|root| Use { file: CONFIG_FILE.to_owned(), line: None, asset: root.path }));
    Ok(uses)
}

fn require_unused(uses: &[Use]) -> Result<()> {
    if uses.is_empty() {
        return Ok(());
    }
    let mut lines = vec!["still in use, so nothing is removed".to_owned()];
    for Use { file, line, asset } in uses.iter().take(USES_SHOWN) {
        lines.push(format!("{asset} is used by {file}{}", line.map(|line| format!(":{line}")).unwrap_or_default()));
    }
    if uses.len() > USES_SHOWN {
        lines.push(format!("and {} more", uses.len() - USES_SHOWN));
    }
    lines.push("Take out those references first, or force the removal.".to_owned());
    Err(Error::Refused(lines.join("\n")))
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
        )));
    }
    for spot in blind_spots(planner.snapshot)? {
        let remains = spot.is_absent || stays(&spot.user);
        if remains && assets_of(selected).any(|asset| spot.may_hide_use_of(&asset.path, asset.asset_type)) {
            let problem = spot.problem;
            return Err(Error::refused(format!(
                "not every use can be known, so nothing is removed\n{problem}\nFix that first, or force the removal."
            )));
        }
    }
    Ok(())
}
