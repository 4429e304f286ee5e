//! `cp` and `create`: new assets, with random GUIDs, since two people's "New Material" must differ.
//!
//! A sidecar is written before its file, so no pass ever meets the file alone and mints for it.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::additions::{Additions, Source};
use super::destination::{Originals, Siblings, destinations, missing_folders, require_catalogued, require_vacant};
use super::draft::{sidecar_holding, sidecar_problem};
use super::folders::folder_sidecars;
use super::outcome::{Edited, Step, StepKind};
use super::patch::Patch;
use super::plan::{Action, Plan};
use super::planner::Planner;
use super::relink::{Repairs, repair, require_all_rewritten};
use super::relocation::Relocation;
use super::select::{Selected, assets_of, select};
use super::spelling;
use crate::import::MAX_WHOLE_FILE;
use crate::model::record::{Identity, Record};
use crate::model::{AssetPath, AssetRef, AssetType, Error, Guid, Problem, ProblemCode, Result, Scan, text};
use crate::sidecar;
use crate::snapshot::Snapshot;
use crate::tree::IGNORE_FILE;
use crate::workspace::AssetConfig;

pub(crate) fn plan_create(snapshot: &Snapshot, path: &AssetPath, bytes: &[u8]) -> Result<Plan> {
    let planner = &Planner::new(snapshot)?;
    require_catalogued(planner, path, false)?;
    require_vacant(planner, path, None, &mut Siblings::default())?;

    let guid = Guid::random();
    let format = planner.setup.config.sidecar_format;
    let handler = AssetConfig::new(&planner.setup, path, None).handler(&path.extension(), None);
    let files = vec![
        (format.path_for(path), Source::Bytes(sidecar::create(format, guid, handler.name()))),
        (path.clone(), Source::Bytes(bytes.to_vec())),
    ];
    let additions = Additions { folders: missing_folders(planner, [path]), files, ..Additions::default() };
    let edited = Edited { steps: vec![Step::new(StepKind::Written, path)], ..Edited::default() };
    Ok(Plan { edited, assets: vec![guid], action: Action::Add(additions) })
}

/// With `force`, a reference that cannot be rewritten is a warning in an engine's project, as it is in any other.
pub(crate) fn plan_copy(snapshot: &Snapshot, from: &[AssetRef], to: &str, force: bool) -> Result<Plan> {
    let planner = &Planner::new(snapshot)?;
    let sources = select(planner, from)?;
    let destinations = destinations(planner, &sources, to, Originals::Stay)?;
    let pairs = || sources.iter().map(|source| &source.path).zip(&destinations);
    let relocation = Relocation::new(planner, pairs(), Originals::Stay);
    let steps = pairs().map(|(from, to)| Step::new(StepKind::Copied, to).detailed(from)).collect();
    let mut edited = Edited { steps, ..Edited::default() };
    let mut additions = Additions { guids: new_guids(planner, assets_of(&sources)), ..Additions::default() };

    for folder in sources.iter().filter(|source| source.is_folder) {
        add_non_assets(planner, folder, &relocation, &mut additions, &mut edited.problems)?;
    }
    // What is ignored must never be seen without the rules that hide it.
    additions.files.sort_by_key(|(path, _)| path.file_name() != IGNORE_FILE);

    let mut failures = Vec::new();
    for asset in assets_of(&sources) {
        let path = relocation.new_path(asset.path.as_str());
        let Repairs { file: patch, sidecar } = repair(&relocation, asset, &mut failures)?;
        additions.files.extend(copied_sidecar(planner, asset, &path, sidecar, &additions.guids)?);
        if asset.asset_type == AssetType::Folder {
            continue;
        }
        let scan = Scan::decode(&asset.scan);
        let mut held =
            scan.references.iter().filter_map(|reference| reference.guid).chain(scan.own_id.map(|(id, _)| id));
        let mut holds_old_guid = held.any(|guid| additions.guids.contains_key(&guid));
        if holds_old_guid && planner.rules.is_some() && is_binary(planner, asset) {
            let message = "the file is binary, so its copy keeps the ids of the originals\nDuplicate it in the editor.";
            failures.push(Problem::new(ProblemCode::Unsupported, &path, message));
            holds_old_guid = false;
        }
        if patch.is_some() || holds_old_guid {
            edited.steps.push(Step::new(StepKind::Repaired, &path));
            additions.files.push((path, Source::Relinked(asset.path.clone(), patch)));
        } else {
            additions.files.push((path, Source::File(asset.path.clone())));
        }
    }
    if !force {
        require_all_rewritten(planner, &failures, "copied")?;
    }
    edited.problems.append(&mut failures);
    for (_, sidecar, bytes) in folder_sidecars(planner, &missing_folders(planner, &destinations))? {
        edited.steps.push(Step::new(StepKind::Written, &sidecar));
        additions.files.insert(0, (sidecar, Source::Bytes(bytes)));
    }
    edited.problems.extend(paths_taken_over(planner, &sources, &relocation)?);
    let new_paths = additions.files.iter().map(|(path, _)| path).chain(&destinations);
    additions.folders.extend(missing_folders(planner, new_paths));
    additions.folders.sort_unstable();
    additions.folders.dedup();
    Ok(Plan { edited, assets: additions.guids.values().copied().collect(), action: Action::Add(additions) })
}

/// A warning for each path in another file that will lead to a copy, because that is looked at first.
fn paths_taken_over(planner: &Planner, sources: &[Selected], relocation: &Relocation) -> Result<Vec<Problem>> {
    let copies: Vec<_> = assets_of(sources).map(|asset| relocation.new_path(asset.path.as_str())).collect();
    let mut users = BTreeSet::new();
    for name in BTreeSet::from_iter(copies.iter().map(AssetPath::file_name)) {
        users.extend(planner.catalog.users_of_name(name)?);
    }
    let mut warnings = Vec::new();
    for id in users {
        let Some(user) = planner.catalog.record(id)? else { continue };
        for reference in Scan::decode(&user.scan).references {
            if let Some(route) = relocation.route_before(&reference, user.path.folder())?
                && !relocation.leads_to(&reference.paths, user.path.folder(), &route.file)?
            {
                let message = format!(
                    "`{}` led to {}, and now finds the copy first\nRename the copy, or write the path in full.",
                    reference.written, route.file
                );
                warnings.push(Problem::new(ProblemCode::Unsupported, &user.path, message).at(reference.line));
            }
        }
    }
    Ok(warnings)
}

/// The subfolders of `folder`, and its files that are neither assets nor sidecars.
fn add_non_assets(
    planner: &Planner,
    folder: &Selected,
    relocation: &Relocation,
    additions: &mut Additions,
    problems: &mut Vec<Problem>,
) -> Result<()> {
    let catalogued: HashSet<_> = folder.assets.iter().map(|asset| asset.path.as_str()).collect();
    let inside = planner.contents(&folder.path)?;
    additions.folders.extend(inside.folders.iter().map(|folder| relocation.new_path(folder.as_str())));
    // A sidecar without an asset would give its GUID a second holder.
    let plain =
        inside.files.into_iter().filter(|file| !catalogued.contains(file.as_str()) && !planner.is_sidecar(file));
    additions.files.extend(plain.map(|file| (relocation.new_path(file.as_str()), Source::File(file))));
    for other in inside.others.iter().filter(|other| !catalogued.contains(other.as_str())) {
        let message = "it is a link, a special file or an undecodable name, so it is not copied\nCopy it by hand.";
        problems.push(Problem::new(ProblemCode::Unsupported, other, message));
    }
    Ok(())
}

fn is_binary(planner: &Planner, asset: &Record) -> bool {
    planner.files.read(asset.path.as_str(), MAX_WHOLE_FILE).is_ok_and(|bytes| text::is_binary(&bytes))
}

/// `None` for a file that the engine's editor has given no sidecar.
fn copied_sidecar(
    planner: &Planner,
    asset: &Record,
    path: &AssetPath,
    patch: Option<Patch>,
    guids: &HashMap<Guid, Guid>,
) -> Result<Option<(AssetPath, Source)>> {
    if let Some(problem) = sidecar_problem(planner.catalog, asset)? {
        return Err(Error::refused(problem.to_string()));
    }
    if planner.rules.is_some() {
        if asset.identity == Identity::Contested {
            return Err(Error::refused(format!(
                "{} has the GUID of another file; run `assetdb fix` first",
                asset.path
            )));
        }
        let Some(sidecar) = &asset.sidecar else { return Ok(None) };
        let mut bytes = patch.map_or_else(|| sidecar.bytes.clone(), |patch| patch.applied(&sidecar.bytes));
        spelling::replace_guids(&mut bytes, guids);
        return Ok(Some((sidecar.format.path_for(path), Source::Bytes(bytes))));
    }
    let mut text = sidecar_holding(&planner.setup.config, asset, guids[&asset.guid])
        .map_err(|error| Error::refused(format!("the sidecar of {} cannot be copied: {}", asset.path, error.cause)))?;
    spelling::replace_guids(&mut text.bytes, guids);
    Ok(Some((text.format.path_for(path), Source::Bytes(text.bytes))))
}

fn new_guids<'a>(planner: &Planner, assets: impl Iterator<Item = &'a Record>) -> HashMap<Guid, Guid> {
    let mut guids = HashMap::new();
    for asset in assets {
        let scan = Scan::decode(&asset.scan);
        let new = planner.fitted(Guid::random());
        let parts = scan.sub_assets_of(asset.guid).into_iter().zip(scan.sub_assets_of(new));
        guids.extend(parts.map(|(old, new)| (old.guid, new.guid)).chain([(asset.guid, new)]));
    }
    guids
}
