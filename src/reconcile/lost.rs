//! Files that have no sidecar, but had one once: it was deleted, or stayed behind in a move.

use rustc_hash::FxHashMap;

use super::{Decision, LiveFile, Planner, Write};
use crate::model::record::{FormerAsset, Identity, Orphan};
use crate::model::{Fingerprint, Guid, Result, fold};

/// The sidecars in the tree that have no file.
pub(super) struct Orphans {
    all: Vec<Orphan>,
    by_guid: FxHashMap<Guid, usize>,
    by_name: FxHashMap<String, Vec<usize>>,
}

impl Orphans {
    pub fn with_guid(&self, guid: Guid) -> Option<&Orphan> {
        self.by_guid.get(&guid).map(|&index| &self.all[index])
    }

    pub fn named(&self, file_name: &str) -> impl Iterator<Item = &Orphan> {
        let found = if self.all.is_empty() { None } else { self.by_name.get(&fold(file_name)) };
        found.into_iter().flatten().map(|&index| &self.all[index])
    }
}

impl Planner<'_> {
    pub(super) fn orphans(&mut self) -> Result<&Orphans> {
        Ok(match &mut self.orphans {
            Some(orphans) => orphans,
            unloaded => {
                let all = self.history.orphans()?;
                let by_guid = all.iter().enumerate().map(|(index, orphan)| (orphan.guid, index)).collect();
                let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
                for (index, orphan) in all.iter().enumerate() {
                    by_name.entry(fold(orphan.path.file_name())).or_default().push(index);
                }
                unloaded.insert(Orphans { all, by_guid, by_name })
            }
        })
    }

    /// A known path keeps its GUID. Blender saves by moving `a.blend` to `a.blend1`, so the same
    /// path outranks the same content.
    pub(super) fn restore_by_path(&mut self) -> Result<()> {
        let mut respelled: FxHashMap<String, Vec<FormerAsset>> = FxHashMap::default();
        let open = self.without_sidecar();
        for &old in self.gone.values().filter(|old| old.identity.is_real() && !open.is_empty()) {
            respelled.entry(fold(old.path.as_str())).or_default().push(old.into());
        }
        for (index, file) in open {
            let registered = || {
                let guid = self.history.registered_at(&file.path)?;
                Some(FormerAsset { guid, path: file.path.clone(), content: file.content, sidecar: None })
            };
            let by_case =
                || respelled.get(&fold(file.path.as_str())).filter(|old| old.len() == 1).map(|old| old[0].clone());
            let Some(mut old) = file.real().map(FormerAsset::from).or_else(by_case).or_else(registered) else {
                continue;
            };
            if self.is_free(old.guid)? {
                if old.sidecar.is_none() {
                    old.sidecar = self
                        .history
                        .tombstone_at(&file.path)?
                        .filter(|tombstone| tombstone.guid == old.guid)
                        .and_then(|tombstone| tombstone.sidecar);
                }
                self.restore(index, old)?;
            }
        }
        Ok(())
    }

    /// One newcomer with the content of one vanished asset is that asset, moved.
    pub(super) fn recognise_moves(&mut self) -> Result<()> {
        let mut newcomers = self.without_sidecar();
        newcomers.retain(|(_, file)| file.content.size > 0);
        if newcomers.is_empty() {
            return Ok(());
        }
        newcomers.sort_unstable_by_key(|(index, file)| (file.content, *index));
        let mut vanished: FxHashMap<Fingerprint, Vec<FormerAsset>> = FxHashMap::default();
        for &old in self.gone.values().filter(|old| old.identity.is_real() && !self.given.contains(&old.guid)) {
            vanished.entry(old.content).or_default().push(old.into());
        }

        for group in newcomers.chunk_by(|a, b| a.1.content == b.1.content) {
            let content = group[0].1.content;
            let just_vanished = vanished.remove(&content);
            if let ([(index, file)], Some([old])) = (group, just_vanished.as_deref()) {
                if !is_backup_of(file, old) {
                    self.restore(*index, old.clone())?;
                }
            } else {
                self.match_former_assets(group, just_vanished.is_none())?;
            }
        }
        Ok(())
    }

    /// Looks further back for files of one content: to earlier passes, and to the registry.
    fn match_former_assets(&mut self, group: &[(usize, &LiveFile)], may_have_moved: bool) -> Result<()> {
        let content = group[0].1.content;
        let mut former = Vec::new();
        for old in self.history.former_assets_with(content)? {
            if !self.gone.contains_key(&old.guid) && self.is_free(old.guid)? {
                former.push(old);
            }
        }
        // While a live asset has this content, a newcomer is more likely its copy than a return.
        if let ([(index, file)], [old]) = (group, &former[..])
            && may_have_moved
            && !is_backup_of(file, old)
            && !self.history.has_content(content)?
        {
            return self.restore(*index, old.clone());
        }
        let mut by_path: FxHashMap<_, _> = former.into_iter().rev().map(|old| (old.path.clone(), old)).collect();
        for (index, file) in group {
            if let Some(old) = by_path.remove(&file.path) {
                self.restore(*index, old)?;
            }
        }
        Ok(())
    }

    /// A tool that empties a folder and fills it again leaves new files at the paths of the old ones.
    pub(super) fn restore_replaced(&mut self) -> Result<()> {
        for (index, file) in self.without_sidecar() {
            if let Some(old) = self.history.just_vanished_from(&file.path)?
                && file.known.is_none()
                && self.is_free(old.guid)?
            {
                self.restore(index, old)?;
            }
        }
        Ok(())
    }

    fn restore(&mut self, index: usize, old: FormerAsset) -> Result<()> {
        let write =
            self.orphans()?.with_guid(old.guid).map_or(Write::Create, |orphan| Write::Follow(Box::new(orphan.clone())));
        self.decide(index, Decision::writing(old.guid, write).inheriting(old.sidecar));
        Ok(())
    }

    /// Takes back the restores that would stop git from switching to the branch that has the sidecar.
    pub(super) fn withhold_what_a_branch_took(&mut self) {
        let restores = self.decisions.iter().zip(self.files).enumerate().filter_map(|(index, (decision, file))| {
            let decision = decision.as_ref().filter(|decision| decision.write == Some(Write::Create))?;
            let format = decision.inherited.as_ref().map(|sidecar| sidecar.format);
            let format = format.or_else(|| self.history.registered_at(&file.path).map(|_| self.rules.new_format))?;
            Some((index, format.path_for(&file.path)))
        });
        // Git's memory of checkouts is short, so what was withheld once stays so.
        let was_withheld =
            |index: usize| self.files[index].real().is_some_and(|old| old.identity == Identity::Withheld);
        let (kept, new): (Vec<_>, Vec<_>) = restores.partition(|(index, _)| was_withheld(*index));
        let taken = self.history.left_behind(&Vec::from_iter(new.iter().map(|(_, sidecar)| sidecar.clone())));
        for (index, _) in kept.into_iter().chain(new.into_iter().filter(|(_, sidecar)| taken.contains(sidecar))) {
            if let Some(decision) = &mut self.decisions[index] {
                (decision.identity, decision.write) = (Identity::Withheld, None);
            }
        }
    }
}

/// A tool that saves by moving `a.psd` to `a.psd.old` is about to write `a.psd` again.
pub(super) fn is_backup_of(file: &LiveFile, old: &FormerAsset) -> bool {
    let suffix = file.path.as_str().strip_prefix(old.path.as_str());
    old.path.file_name().contains('.') && suffix.is_some_and(|suffix| !suffix.is_empty() && !suffix.contains('/'))
}
