//! Files without a sidecar, and sidecars without a file.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use super::fixer::Fixer;
use super::history::Versions;
use crate::edit::draft::{Draft, sidecar_holding};
use crate::edit::outcome::{Step, StepKind};
use crate::edit::plan::FileChange;
use crate::engines::parse_sidecar;
use crate::model::record::{Identity, Orphan, Record, SidecarText};
use crate::model::{AssetPath, ProblemCode, Result, SidecarFormat, fold};

pub(super) fn restore_missing(fixer: &mut Fixer, removes_orphans: bool) -> Result<()> {
    let root = fixer.root();
    let deleted = LazyCell::new(|| Versions::deleted(root));
    let orphans = fixer.orphans()?;
    let mut by_name = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    // The orphans that a file is about to get, or may yet.
    let mut wanted = fixer.doubted.clone();

    let unsettled = std::mem::take(&mut fixer.unsettled);
    for asset in unsettled.iter().filter(|asset| asset.identity != Identity::Contested) {
        let is_forgotten = asset.sidecar.is_none() && fixer.catalog.orphan_with(asset.guid)?.is_none();
        if is_forgotten && restore_from_git(fixer, asset, &deleted)? {
            continue;
        }
        match asset.identity {
            Identity::Provisional => by_name.entry(fold(asset.path.file_name())).or_default().0.push(asset),
            Identity::Withheld => write_withheld(fixer, asset),
            _ => {
                wanted.insert(asset.guid);
                fixer.save_in_pass(asset);
            }
        }
    }
    for orphan in &orphans {
        if let Some((_, alike)) = by_name.get_mut(&fold(orphan.path.file_name()))
            && fixer.is_free(orphan.guid)?
        {
            alike.push(orphan);
        }
    }
    for (files, alike) in by_name.into_values() {
        if reunite(fixer, &files, &alike, removes_orphans) {
            wanted.extend(alike.iter().map(|orphan| orphan.guid));
        }
    }

    if removes_orphans {
        let spared: HashSet<_> =
            orphans.iter().filter(|orphan| wanted.contains(&orphan.guid)).map(|orphan| orphan.path.as_str()).collect();
        let all = fixer.orphan_files()?.into_iter();
        let unwanted = all.filter(|(owner, _)| !spared.contains(owner.as_str()));
        for path in unwanted.map(|(_, path)| AssetPath::trusted(path)) {
            fixer
                .repairs
                .push((Step::new(StepKind::Removed, &path).detailed("it has no file"), FileChange::Remove(path)));
        }
    }
    Ok(())
}

/// Brings back a sidecar that is committed, but was deleted before the catalog saw it.
pub(super) fn restore_from_git(fixer: &mut Fixer, asset: &Record, deleted: &Versions) -> Result<bool> {
    let formats = match fixer.planner.rules {
        Some(_) => fixer.planner.setup.layout.sidecars(),
        None => &[SidecarFormat::Yaml, SidecarFormat::Json, SidecarFormat::Unity],
    };
    for &format in formats {
        let path = format.path_for(&asset.path);
        let Some(bytes) = deleted.of(&path).first().cloned() else { continue };
        let text = SidecarText { format, bytes };
        let Some(guid) = parse_sidecar(&text).ok().and_then(|sidecar| sidecar.guid) else { continue };
        if guid == asset.guid || fixer.is_free(guid)? {
            fixer.given.insert(guid);
            fixer.new_guids.insert(asset.path.clone(), guid);
            fixer.write(Draft { path, old: None, new: text.bytes }, "restored from git");
            return Ok(true);
        }
    }
    Ok(false)
}

fn write_withheld(fixer: &mut Fixer, asset: &Record) {
    match sidecar_holding(&fixer.planner.setup.config, asset, asset.guid) {
        Ok(text) => {
            let draft = Draft { path: text.format.path_for(&asset.path), old: None, new: text.bytes };
            fixer.write(draft, "restored as another branch has it");
        }
        Err(error) => fixer.leave(
            ProblemCode::MissingSidecar,
            &asset.path,
            format!("{}\nRestore its sidecar from git.", error.cause),
        ),
    }
}

/// Gives an orphan to the file of the same name, where there is no doubt which to which.
fn reunite(fixer: &mut Fixer, files: &[&Record], orphans: &[&Orphan], removes_orphans: bool) -> bool {
    let kept: Vec<_> = files.iter().copied().filter(|file| fixer.keep.contains(&file.path)).collect();
    if let ([file], [orphan]) = (if kept.is_empty() { files } else { &kept }, orphans) {
        let from = orphan.format.path_for(&orphan.path);
        let to = orphan.format.path_for(&file.path);
        fixer.repairs.push((Step::new(StepKind::Moved, &to).detailed(&from), FileChange::Rename { from, to }));
        return true;
    }
    const NAMED: usize = 3;
    let named = orphans.iter().take(NAMED).map(|orphan| orphan.format.path_for(&orphan.path).to_string());
    let others = (orphans.len() > NAMED).then(|| format!("one of {} more", orphans.len() - NAMED));
    let names: Vec<_> = named.chain(others).collect();
    let remedy = match orphans {
        [_] => "Run `fix` again and name the file that keeps it",
        _ => "Move the right one beside it",
    };
    for file in files {
        if removes_orphans || orphans.is_empty() {
            fixer.save_in_pass(file);
        } else {
            let message = format!(
                "it has no sidecar, and {} may or may not be its own\n{remedy}, or, if they were other files', delete the orphans for new GUIDs.",
                names.join(" or ")
            );
            fixer.leave(ProblemCode::MissingSidecar, &file.path, message);
        }
    }
    false
}
