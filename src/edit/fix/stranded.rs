//! Sidecars that their files left behind, in a project where the engine's editor writes them.
//!
//! A file that never had one is left to the editor, which alone knows its import settings.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::fixer::Fixer;
use super::history::Versions;
use super::missing::restore_from_git;
use crate::edit::outcome::{Step, StepKind};
use crate::edit::plan::FileChange;
use crate::model::record::{Identity, Orphan, Record};
use crate::model::{AssetPath, AssetType, ProblemCode, Result};
use crate::snapshot::source::ids_in;
use crate::snapshot::stranded::stranded_sidecars;

pub(super) fn reunite_stranded(fixer: &mut Fixer, removes_orphans: bool) -> Result<()> {
    let (planner, root) = (fixer.planner, fixer.root());
    let mut orphans = Vec::new();
    for orphan in fixer.orphans()? {
        if fixer.is_free(orphan.guid)? && !planner.exists(&orphan.path) {
            orphans.push(orphan);
        }
    }
    let old_paths: Vec<_> = orphans.iter().map(|orphan| orphan.path.clone()).collect();
    let committed = LazyCell::new(|| Versions::last_contents(root, &old_paths));
    let had_content = |orphan: &Orphan, content| committed.get(&orphan.path) == Some(&content);
    let deleted = LazyCell::new(|| Versions::deleted(root));

    // For each orphan, the files that it may belong to, each with the number of orphans that may be its own.
    let mut claims = BTreeMap::<_, (&Orphan, Vec<(AssetPath, usize)>)>::new();
    let bare = without_sidecar(fixer)?;
    let renamed = renamed_folders(fixer, &bare, &orphans)?;
    for file in bare {
        if restore_from_git(fixer, &file, &deleted)? {
            continue;
        }
        let mut found = stranded_sidecars(planner.snapshot, &file.path, &orphans, &had_content)?;
        if let Some(former) = renamed.get(&file.path) {
            found.clone_from(former);
        }
        let is_folder = file.asset_type == AssetType::Folder;
        // A file that was converted, or only has an old one's name, needs other import settings.
        found.retain(|orphan| is_folder || orphan.path.extension() == file.path.extension());
        for &orphan in &found {
            claims.entry(&orphan.path).or_insert((orphan, Vec::new())).1.push((file.path.clone(), found.len()));
        }
    }
    for (orphan, files) in claims.values() {
        reunite(fixer, orphan, files);
    }

    if removes_orphans {
        let claimed: HashSet<_> = claims.keys().map(|path| path.as_str()).collect();
        for (owner, path) in fixer.orphan_files()? {
            if !claimed.contains(owner.as_str()) && !planner.exists(&owner) {
                let path = AssetPath::trusted(path);
                let step = Step::new(StepKind::Removed, &path).detailed("it has no file");
                fixer.repairs.push((step, FileChange::Remove(path)));
            }
        }
    }
    Ok(())
}

/// For each folder among `bare`, the orphans in whose folder git last saw the first asset that it holds.
fn renamed_folders<'a>(
    fixer: &Fixer,
    bare: &[Record],
    orphans: &'a [Orphan],
) -> Result<HashMap<AssetPath, Vec<&'a Orphan>>> {
    let mut guesses = Vec::new();
    let mut old_sidecars = Vec::new();
    for folder in bare.iter().filter(|asset| asset.asset_type == AssetType::Folder) {
        let inside = fixer.catalog.records_below(folder.path.as_str())?;
        let Some(first) = inside.iter().find(|asset| asset.identity == Identity::Saved) else { continue };
        let rest = &first.path.as_str()[folder.path.as_str().len()..];
        for orphan in orphans {
            guesses.push((&folder.path, orphan, first.guid));
            old_sidecars.push(orphan.format.path_for(&AssetPath::trusted(format!("{}{rest}", orphan.path))));
        }
    }
    let mut renamed = HashMap::<_, Vec<_>>::new();
    if guesses.is_empty() {
        return Ok(renamed);
    }
    let versions = Versions::committed(fixer.root(), &old_sidecars);
    for ((folder, orphan, guid), sidecar) in guesses.into_iter().zip(&old_sidecars) {
        let own_id = versions.of(sidecar).first().and_then(|bytes| ids_in(bytes).next());
        if own_id.is_some_and(|(_, id)| id == guid) {
            renamed.entry(folder.clone()).or_default().push(orphan);
        }
    }
    Ok(renamed)
}

/// The assets that have no id, by path.
fn without_sidecar(fixer: &Fixer) -> Result<Vec<Record>> {
    let mut files = Vec::new();
    for (_, path, ..) in fixer.catalog.identities()?.into_iter().filter(|(.., is_saved)| !is_saved) {
        let is_bare =
            |file: &Record| file.identity == Identity::Derived && fixer.planner.sidecars_beside(&path).is_empty();
        files.extend(fixer.catalog.record_at(path.as_str())?.filter(is_bare));
    }
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

/// Moves `orphan` beside its file, where there is no doubt which that is.
fn reunite(fixer: &mut Fixer, orphan: &Orphan, files: &[(AssetPath, usize)]) {
    let from = orphan.format.path_for(&orphan.path);
    let mut chosen: Vec<_> = files.iter().filter(|(file, _)| fixer.keep.contains(file)).collect();
    if chosen.is_empty() {
        chosen.extend(files);
    }
    if let [(file, 1)] = chosen[..]
        && fixer.given.insert(orphan.guid)
    {
        let to = orphan.format.path_for(file);
        fixer.repairs.push((Step::new(StepKind::Moved, &to).detailed(&from), FileChange::Rename { from, to }));
        fixer.new_guids.insert(file.clone(), orphan.guid);
        fixer.moved.insert(orphan.path.to_string(), file.clone());
        return;
    }
    for (file, _) in files {
        let message = format!("it has no sidecar, and {from} may or may not be its own\nMove the right one beside it.");
        fixer.leave(ProblemCode::MissingSidecar, file, message);
    }
}
