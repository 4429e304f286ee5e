//! Tells references into packages that are not in the checkout from real breaks.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::hidden::is_hidden;
use super::meta::read_meta;
use super::packages::{DESCRIPTION, Pointee, listed_packages, package_name};
use super::text::build_profile_alias;
use crate::catalog::Reader;
use crate::documents::code::MAX_SOURCE;
use crate::engines::damage::sidecar_text;
use crate::model::{AssetPath, Guid, MissingReference, Result, SidecarFormat, text};
use crate::tree::{Disk, Files};

pub(super) const MANIFESTS: [&str; 2] = ["Packages/manifest.json", "Packages/packages-lock.json"];
/// Those of Unity's own packages whose materials end up in users' scenes.
const WITH_MATERIALS: [&str; 5] = ["render-pipelines", "probuilder", "textmeshpro", "polybrush", ".xr."];

type Guids = Arc<HashSet<Guid>>;

/// The GUIDs in each downloaded package. Unity replaces such a folder, and never edits it.
static DOWNLOADED: Mutex<BTreeMap<PathBuf, (Option<SystemTime>, Guids)>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Packages {
    /// The GUIDs of each package that is on this machine but not in the catalog.
    present: Vec<Guids>,
    /// The names of those that the project lists and this machine lacks.
    absent: Vec<String>,
}

/// See [`Engine::classify_missing`](crate::engines::Engine::classify_missing).
pub(super) fn classify(
    reader: &Reader,
    files: &dyn Files,
    root: &Path,
    is_package: bool,
    missing: &mut Vec<MissingReference>,
) -> Result<()> {
    if missing.iter().all(|reference| reference.guid.is_none()) {
        return Ok(());
    }
    let Packages { present, absent } = packages(files, root, is_package);
    missing.retain(|reference| !reference.guid.is_some_and(|guid| present.iter().any(|has| has.contains(&guid))));
    if absent.is_empty() {
        return Ok(());
    }
    let likeliest = if absent.iter().any(|name| !name.starts_with("com.unity.")) {
        Pointee::Content
    } else if absent.iter().any(|name| WITH_MATERIALS.iter().any(|part| name.contains(part))) {
        Pointee::Material
    } else {
        Pointee::Script
    };

    let pointers = reader.dangling_pointers()?;
    // A package's own kind of asset, such as a renderer's settings, points at that package's content.
    let is_foreign_script = |(_, file_id, from): &&(_, i64, AssetPath)| {
        Pointee::of(*file_id) == Pointee::Script && from.as_str().ends_with(".asset")
    };
    let foreign: HashSet<_> = pointers.iter().filter(is_foreign_script).map(|(.., from)| from).collect();
    let mut pointees = HashMap::new();
    for (guid, file_id, _) in pointers.iter().filter(|(.., from)| !foreign.contains(from)) {
        let known = pointees.entry(*guid).or_insert(Pointee::Unknown);
        *known = Pointee::of(*file_id).max(*known);
    }
    let profiles = reader.paths_with_alias(build_profile_alias())?;
    for reference in missing.iter_mut().filter(|reference| reference.was.is_none()) {
        let lists_scenes =
            reference.from == "ProjectSettings/EditorBuildSettings.asset" || profiles.contains(&reference.from);
        let is_build_scene = lists_scenes && !pointers.iter().any(|(guid, ..)| Some(*guid) == reference.guid);
        reference.external = !is_build_scene
            && reference.guid.is_some_and(|guid| pointees.get(&guid).is_none_or(|&pointee| pointee <= likeliest));
    }
    Ok(())
}

fn packages(files: &dyn Files, root: &Path, is_package: bool) -> Packages {
    let manifests =
        MANIFESTS.map(|path| text::decode_lines(&files.read(path, MAX_SOURCE).unwrap_or_default()).into_owned());
    let listed: Vec<_> = manifests.iter().flat_map(|text| listed_packages(text)).collect();
    let (mut packages, mut found) = (Packages::default(), HashSet::new());
    // A repository that is only a package has none of the packages that it needs.
    if is_package {
        let description = files.read(DESCRIPTION, MAX_SOURCE).unwrap_or_default();
        let description = text::decode_lines(&description);
        packages.absent.extend(listed_packages(&description).iter().map(|(name, _)| (*name).to_owned()));
        // Every project has this one, so few packages list it.
        packages.absent.push("com.unity.ugui".to_owned());
        return packages;
    }

    for name in files.folder("Packages").and_then(|folder| folder.names()).unwrap_or_default() {
        let description = files.read(&format!("Packages/{}/package.json", name.to_string_lossy()), MAX_SOURCE);
        found.extend(description.ok().map(|bytes| package_name(&bytes).unwrap_or(name.to_string_lossy().into_owned())));
    }
    for entry in fs::read_dir(root.join("Library/PackageCache")).into_iter().flatten().flatten() {
        let folder = entry.file_name().to_string_lossy().into_owned();
        let name = folder.split('@').next().unwrap_or_default();
        // The cache may still hold a package that has been taken out of the project.
        let is_dropped = !manifests[1].is_empty() && !listed.iter().any(|(wanted, _)| *wanted == name);
        if !is_dropped {
            packages.present.push(downloaded(entry.path()));
            found.insert(name.to_owned());
        }
    }
    for (name, address) in &listed {
        let folder = address.strip_prefix("file:").map(|path| root.join("Packages").join(path));
        if let Some(folder) = folder.filter(|folder| folder.join("package.json").is_file())
            && found.insert((*name).to_owned())
        {
            packages.present.push(Arc::new(guids_below(&folder)));
        }
    }
    packages
        .absent
        .extend(listed.iter().filter(|(name, _)| !found.contains(*name)).map(|(name, _)| (*name).to_owned()));
    packages
}

fn downloaded(folder: PathBuf) -> Guids {
    let modified = folder.metadata().and_then(|found| found.modified()).ok();
    if let Some((_, guids)) = DOWNLOADED.lock().get(&folder).filter(|(when, _)| *when == modified) {
        return Arc::clone(guids);
    }
    let guids = Arc::new(guids_below(&folder));
    DOWNLOADED.lock().insert(folder, (modified, Arc::clone(&guids)));
    guids
}

fn guids_below(folder: &Path) -> HashSet<Guid> {
    let (mut sidecars, mut open) = (Vec::new(), vec![String::from(".")]);
    while let Some(inside) = open.pop() {
        for entry in fs::read_dir(folder.join(&inside)).into_iter().flatten().flatten() {
            let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
            if is_hidden(&name, kind.is_dir()) {
                continue;
            }
            if kind.is_dir() {
                open.push(format!("{inside}/{name}"));
            } else if name.ends_with(SidecarFormat::Unity.suffix()) {
                sidecars.push(format!("{inside}/{name}"));
            }
        }
    }
    let disk = Disk { root: folder.to_owned() };
    let guid = |path: String| read_meta(&sidecar_text(&disk.read(&path, MAX_SOURCE).ok()?).ok()?).ok()?.guid;
    sidecars.into_par_iter().filter_map(guid).collect()
}
