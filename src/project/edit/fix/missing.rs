//! Files without a sidecar, and sidecars without a file.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use super::{Draft, Fixer, Repair, history};
use crate::model::record::{Identity, Orphan, Record, SidecarText};
use crate::model::{AssetPath, ProblemCode, Result, SidecarFormat, fold};
use crate::project::setup::parse_sidecar;

impl Fixer<'_> {
    pub(super) fn restore_missing(&mut self, removes_orphans: bool) -> Result<()> {
        let root = self.editing.db.root();
        let deleted = LazyCell::new(|| history::deleted(root));
        let orphans = self.reader.orphans()?;
        let mut by_name = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        // The orphans that a file is about to get, or may yet.
        let mut wanted = HashSet::new();

        let unsettled = std::mem::take(&mut self.unsettled);
        for asset in unsettled.iter().filter(|asset| asset.identity != Identity::Contested) {
            let is_forgotten = asset.sidecar.is_none() && self.reader.orphan_with(asset.guid)?.is_none();
            if is_forgotten && self.restore_from_git(asset, &deleted)? {
                continue;
            }
            match asset.identity {
                Identity::Provisional => by_name.entry(fold(asset.path.file_name())).or_default().0.push(asset),
                Identity::Withheld => self.write_withheld(asset),
                _ => {
                    wanted.insert(asset.guid);
                    self.repairs.push(Repair::Save(self.editing.sidecar_path(asset)));
                }
            }
        }
        for orphan in &orphans {
            if let Some((_, alike)) = by_name.get_mut(&fold(orphan.path.file_name()))
                && self.is_free(orphan.guid)?
            {
                alike.push(orphan);
            }
        }
        for (files, alike) in by_name.into_values() {
            let is_reunited = self.reunite(&files, &alike, removes_orphans);
            wanted.extend(alike.iter().filter(|_| is_reunited).map(|orphan| orphan.guid));
        }

        if removes_orphans {
            let spared: HashSet<_> = orphans
                .iter()
                .filter(|orphan| wanted.contains(&orphan.guid))
                .map(|orphan| orphan.path.as_str())
                .collect();
            let all = self.reader.problem_files(ProblemCode::OrphanSidecar)?.into_iter();
            let unwanted = all.filter(|(owner, _)| !spared.contains(owner.as_str()));
            self.repairs.extend(unwanted.map(|(_, path)| Repair::RemoveOrphan(AssetPath::trusted(path))));
        }
        Ok(())
    }

    /// Brings back a sidecar that is committed, but was deleted before the catalog saw it.
    fn restore_from_git(&mut self, asset: &Record, deleted: &HashSet<String>) -> Result<bool> {
        for format in [SidecarFormat::Yaml, SidecarFormat::Json, SidecarFormat::Unity] {
            let path = format.path_for(&asset.path);
            let committed =
                deleted.contains(path.as_str()).then(|| history::versions(self.editing.db.root(), &path).next());
            let Some(text) = committed.flatten().map(|bytes| SidecarText { format, bytes }) else { continue };
            let Some(guid) = parse_sidecar(&text).ok().and_then(|sidecar| sidecar.guid) else { continue };
            if guid == asset.guid || self.is_free(guid)? {
                self.given.insert(guid);
                self.repairs
                    .push(Repair::Write(Draft { path, old: None, new: text.bytes }, "restored from git".to_owned()));
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn write_withheld(&mut self, asset: &Record) {
        match self.editing.sidecar_holding(asset, asset.guid) {
            Ok(text) => {
                let draft = Draft { path: text.format.path_for(&asset.path), old: None, new: text.bytes };
                self.repairs.push(Repair::Write(draft, "restored as another branch has it".to_owned()));
            }
            Err(fault) => self.leave(
                ProblemCode::MissingSidecar,
                &asset.path,
                format!("{}\nRestore its sidecar from git.", fault.cause),
            ),
        }
    }

    /// Gives an orphan to the file of the same name, where there is no doubt which to which.
    fn reunite(&mut self, files: &[&Record], orphans: &[&Orphan], removes_orphans: bool) -> bool {
        let kept: Vec<_> = files.iter().copied().filter(|file| self.keep.contains(&file.path)).collect();
        if let ([file], [orphan]) = (if kept.is_empty() { files } else { &kept }, orphans) {
            let (from, to) = (orphan.format.path_for(&orphan.path), orphan.format.path_for(&file.path));
            self.repairs.push(Repair::Reunite { from, to });
            return true;
        }
        const NAMED: usize = 3;
        let named = orphans.iter().take(NAMED).map(|orphan| orphan.format.path_for(&orphan.path).to_string());
        let others = (orphans.len() > NAMED).then(|| format!("one of {} more", orphans.len() - NAMED));
        let names: Vec<_> = named.chain(others).collect();
        let remedy = match orphans {
            [_] => "Run `assetdb fix --keep PATH` with the file that it belongs to",
            _ => "Move the right one beside it",
        };
        for file in files {
            if removes_orphans || orphans.is_empty() {
                self.repairs.push(Repair::Save(self.editing.sidecar_path(file)));
            } else {
                let message = format!(
                    "it has no sidecar, and {} may or may not be its own\n{remedy}, or run `assetdb fix --orphans` for new GUIDs.",
                    names.join(" or ")
                );
                self.leave(ProblemCode::MissingSidecar, &file.path, message);
            }
        }
        false
    }
}
