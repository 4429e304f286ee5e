//! Where a moved, copied or new file may go: never over another, and never out of the catalog.

use std::collections::{HashMap, HashSet};
use std::fs;

use super::planner::Planner;
use super::select::Selected;
use crate::model::listing::{ancestors, child, is_within, parent};
use crate::model::{AssetPath, Blocker, BlockerKind, Error, Result, fold, names_a_folder};
use crate::tree::{FolderRule, IGNORE_FILE, windows_objection, write};

/// Whether the sources of an edit stay where they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Originals {
    Leave,
    Stay,
}

/// The names in each folder that has been asked about, by their folded form.
#[derive(Default)]
pub(super) struct Siblings(HashMap<String, HashMap<String, Vec<String>>>);

/// The new path of each of `sources`. They go into `to` if it is a folder, ends in a slash, or
/// has to take several.
pub(super) fn destinations(
    planner: &Planner,
    sources: &[Selected],
    to: &str,
    originals: Originals,
) -> Result<Vec<AssetPath>> {
    let named = AssetPath::new(to.strip_prefix("res://").unwrap_or(to))?;
    let is_respelling =
        |source: &Selected| write::is_respelling(&planner.on_disk(&source.path), &planner.on_disk(&named));
    let is_folder = sources.len() > 1
        || names_a_folder(to)
        || planner.on_disk(&named).is_dir() && !sources.iter().any(is_respelling);

    let mut taken = HashSet::new();
    let mut siblings = Siblings::default();
    let mut paths = Vec::with_capacity(sources.len());
    for source in sources {
        let from = &source.path;
        let path = if is_folder { AssetPath::trusted(child(named.as_str(), from.file_name())) } else { named.clone() };
        if path == *from {
            return Err(Error::refused(format!("{from} is there already; choose another name or folder")));
        }
        if source.is_folder && path.is_under(from.as_str()) {
            return Err(Error::refused(format!("{from} cannot go inside itself; choose another folder")));
        }
        if !taken.insert(fold(path.as_str())) {
            return Err(Error::refused(format!("two of these would both become {path}; take them one at a time")));
        }
        let leaving = (originals == Originals::Leave).then_some(from);
        require_catalogued(planner, &path, source.is_folder)?;
        let inside = source.assets.iter().map(|asset| asset.path.as_str());
        if let Some(asset) = planner.setup.layout.first_hidden_at(planner.files, from.as_str(), path.as_str(), inside) {
            return Err(Error::refused(format!("{IGNORE_FILE} would hide {asset} in {path}; choose another folder")));
        }
        require_vacant(planner, &path, leaving, &mut siblings)?;
        paths.push(path);
    }
    Ok(paths)
}

/// Refuses a path at which a pass would not find an asset, or that some system cannot hold.
pub(super) fn require_catalogued(planner: &Planner, path: &AssetPath, is_folder: bool) -> Result<()> {
    let layout = &planner.setup.layout;
    if !layout.sources.iter().any(|root| path.is_under(root)) {
        let roots = layout.sources.join(", ");
        return Err(Error::refused(format!("{path} is outside the source directories; choose a path below {roots}")));
    }
    planner.require_unreserved(path)?;
    if !is_folder && planner.has_sidecar_name(path) {
        return Err(Error::refused(format!("{path} would be taken for a sidecar; choose another name")));
    }
    let below_root =
        ancestors(path.as_str()).take_while(|step| !layout.sources.iter().any(|root| is_within(root, step)));
    for step in below_root {
        let name = step.rsplit('/').next().unwrap_or(step);
        let is_last = *path == step;
        if !is_last && planner.catalog.listing(step)?.is_some() && is_walked(planner, step) {
            break;
        }
        let objection = if name.contains(char::is_control) {
            Some("its name has a control character".to_owned())
        } else if layout.hides(planner.files, parent(step), name, is_folder || !is_last) {
            Some(format!("it is hidden, named like a temporary file, or listed in {IGNORE_FILE}"))
        } else if !is_last && planner.exists(step) {
            // On a volume that ignores case, what exists may be spelled otherwise.
            let is_listed = names_in(planner, parent(step)).values().flatten().any(|other| other == name);
            let cause = if is_listed {
                "it is not a folder that is catalogued"
            } else {
                "it differs from a neighbour only by case or Unicode form"
            };
            Some(cause.to_owned())
        } else if planner.require_unreserved(&AssetPath::trusted(step)).is_err() {
            Some("the engine keeps its own files there".to_owned())
        } else {
            windows_objection(name)
        };
        if let Some(objection) = objection {
            return Err(Error::refused(format!("{step} cannot be used: {objection}; choose another path")));
        }
    }
    Ok(())
}

/// A folder that the engine skips has a listing too.
fn is_walked(planner: &Planner, folder: &str) -> bool {
    let rule = planner.setup.layout.rules.judge_folder(&|name| planner.exists(child(folder, name)));
    matches!(rule, FolderRule::Walk | FolderRule::WalkEachTime)
}

/// Refuses a path that is taken, on this system or on one that ignores letter case.
pub(super) fn require_vacant(
    planner: &Planner,
    path: &AssetPath,
    leaving: Option<&AssetPath>,
    siblings: &mut Siblings,
) -> Result<()> {
    let mut alike_paths = |step: &str| {
        let names = siblings.0.entry(parent(step).to_owned()).or_insert_with(|| names_in(planner, parent(step)));
        let alike = names.get(&fold(step.rsplit('/').next().unwrap_or(step)));
        Vec::from_iter(alike.into_iter().flatten().map(|name| child(parent(step), name)))
    };
    let taken_by = |file: &str| [Blocker::new(BlockerKind::Taken, path, file, None)];
    for step in ancestors(path.as_str()) {
        let found = alike_paths(step);
        let is_taken = found.iter().any(|other| other == step);
        if is_taken && *path == step {
            return Err(Error::refused(format!(
                "{path} exists, and nothing is ever overwritten; remove it or choose another name"
            ))
            .because(taken_by(step)));
        }
        let is_leaving = |other: &String| *path == step && leaving.is_some_and(|old| *old == other.as_str());
        if let Some(other) = found.iter().find(|other| !is_taken && !is_leaving(other)) {
            return Err(Error::refused(format!(
                "{step} differs from {other} only by case or Unicode form, and Windows and macOS can hold just one; choose another name"
            ))
            .because(taken_by(other)));
        }
    }
    for format in planner.setup.layout.sidecars() {
        let sidecar = format.path_for(path);
        if alike_paths(sidecar.as_str()).iter().any(|other| sidecar == other.as_str()) {
            return Err(Error::refused(format!(
                "{sidecar} exists, and may hold the GUID of a file that was there; choose another name, or delete that orphan"
            ))
            .because(taken_by(sidecar.as_str())));
        }
    }
    Ok(())
}

fn names_in(planner: &Planner, folder: &str) -> HashMap<String, Vec<String>> {
    let mut names = HashMap::<_, Vec<_>>::new();
    for entry in fs::read_dir(planner.on_disk(folder)).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        names.entry(fold(&name)).or_default().push(name);
    }
    names
}

/// The folders that `paths` need and that do not exist, each before those inside it.
pub(super) fn missing_folders<'a>(planner: &Planner, paths: impl IntoIterator<Item = &'a AssetPath>) -> Vec<AssetPath> {
    let missing = |path: &'a AssetPath| ancestors(path.folder()).take_while(|folder| !planner.exists(folder));
    let folders: std::collections::BTreeSet<_> = paths.into_iter().flat_map(missing).collect();
    folders.into_iter().map(AssetPath::trusted).collect()
}
