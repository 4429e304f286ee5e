//! Files that have a sidecar: its GUID rules, unless another live file has it too.

use super::{Claim, Decision, History, LiveFile, Planner, Write};
use crate::model::guess::GuessKind;
use crate::model::record::{FormerAsset, Identity};
use crate::model::{AssetPath, Guid, Result};

/// A file whose sidecar names a GUID that another file keeps.
pub(super) struct Copy {
    index: usize,
    claimed: Guid,
    /// Whether the past says that the other file is the original, and it really is another file.
    has_history: bool,
}

impl Planner<'_> {
    /// Gives each claimed GUID to one file, and returns the files that lost.
    pub(super) fn assign_claimed_guids(&mut self) -> Result<Vec<Copy>> {
        let mut claims = Vec::with_capacity(self.files.len());
        for (index, file) in self.files.iter().enumerate() {
            claims.extend(self.claim_of(file)?.map(|guid| (guid, index)));
        }
        claims.sort_unstable();
        self.given.reserve(claims.len());

        let mut copies = Vec::new();
        for group in claims.chunk_by(|a, b| a.0 == b.0) {
            let guid = group[0].0;
            let holder = self.holder(guid)?;
            let (keeper, has_history) = match (&holder, group) {
                (Some(_), _) => (None, true),
                (None, [(_, only)]) => (Some(*only), true),
                (None, _) => self.choose_keeper(guid, group)?,
            };
            for &(_, index) in group {
                if Some(index) == keeper {
                    let decision = self.keep(&self.files[index], guid)?;
                    self.decide(index, decision);
                } else {
                    let original = keeper.map(|keeper| &self.files[keeper].path).or(holder.as_ref());
                    let is_alias =
                        original.is_some_and(|path| self.history.is_same_file(path, &self.files[index].path));
                    copies.push(Copy { index, claimed: guid, has_history: has_history && !is_alias });
                }
            }
        }
        copies.sort_unstable_by_key(|copy| copy.index);
        Ok(copies)
    }

    fn claim_of(&self, file: &LiveFile) -> Result<Option<Guid>> {
        Ok(match (file.claim, file.real()) {
            (Claim::Nothing, _) => None,
            (Claim::Guid(guid), _) => Some(guid),
            (Claim::Damaged(_), Some(known)) => Some(known.guid),
            (Claim::Damaged(Some(legible)), None) => Some(legible),
            (Claim::Damaged(None), None) => match self.history.registered_at(&file.path) {
                None => self.history.tombstone_at(&file.path)?.map(|former| former.guid),
                registered => registered,
            },
        })
    }

    /// The path that the past knows keeps a GUID. Failing that, the first does, on no evidence.
    fn choose_keeper(&self, guid: Guid, group: &[(Guid, usize)]) -> Result<(Option<usize>, bool)> {
        let find = |test: &dyn Fn(&LiveFile) -> bool| {
            group.iter().map(|&(_, index)| index).find(|&index| test(&self.files[index]))
        };
        let last_path = self.history.last_path(guid)?;
        let vanished = self.gone.get(&guid);
        let keeper = find(&|file| file.real().is_some_and(|known| known.guid == guid))
            .or_else(|| find(&|file| Some(&file.path) == last_path.as_ref()))
            // The original was moved and copied between two passes.
            .or_else(|| {
                find(&|file| {
                    vanished
                        .is_some_and(|old| old.content == file.content && old.path.file_name() == file.path.file_name())
                })
            })
            .or_else(|| find(&|file| vanished.is_some_and(|old| old.content == file.content)))
            .or_else(|| find(&|_| vanished.is_some()));
        Ok((keeper.or(Some(group[0].1)), keeper.is_some()))
    }

    fn keep(&self, file: &LiveFile, guid: Guid) -> Result<Decision> {
        let known = file.real().filter(|known| known.guid == guid);
        let mut decision = Decision::new(guid, Identity::Saved);
        decision.copied_from = known.and_then(|known| known.copied_from);
        if matches!(file.claim, Claim::Damaged(_)) {
            let sidecar = match known {
                Some(known) => known.sidecar.clone(),
                None => {
                    self.history.tombstone_at(&file.path)?.filter(|old| old.guid == guid).and_then(|old| old.sidecar)
                }
            };
            decision = decision.inheriting(sidecar);
        }
        Ok(decision)
    }

    /// A copy whose original then vanished was the first half of a move, and gets the GUID back.
    pub(super) fn undo_copies_that_were_moves(&mut self) -> Result<()> {
        let mut returns = Vec::new();
        for (index, file) in self.files.iter().enumerate() {
            let (Claim::Guid(written), Some(known)) = (file.claim, file.real()) else { continue };
            let Some(original) = known.copied_from.filter(|&original| original != written) else { continue };
            // An earlier pass decided this, but was not allowed to write.
            let is_pending = known.guid == original && known.claimed == Some(written);
            let old = match self.gone.get(&original) {
                _ if known.guid != written => None,
                Some(&old) => Some(old.into()),
                None => self.history.orphaned(original)?,
            };
            // An original that is only ignored now has not gone anywhere.
            let mut old = old.filter(|old: &FormerAsset| !self.history.is_on_disk(&old.path));
            if let Some(original) = &old
                && original.content != file.content
            {
                // A copy that was edited while its original was there is an asset of its own.
                let was_equal = original.content == known.content && was_just_renumbered(file, written, self.history)?;
                if !was_equal {
                    old = None;
                }
            }
            if self.decisions[index].is_some() && (is_pending || old.is_some() && !self.history.is_named(written)?) {
                let old_sidecar = old.and_then(|old| Some(old.sidecar?.format.path_for(&old.path)));
                returns.push((original, index, written, old_sidecar));
            }
        }
        if returns.is_empty() {
            return Ok(());
        }
        let tracked = self
            .history
            .tracked(&returns.iter().filter_map(|&(_, index, ..)| self.sidecar_path(index)).collect::<Vec<_>>());
        let on_other_branch =
            self.history.left_behind(&Vec::from_iter(returns.iter().filter_map(|(.., old)| old.clone())));
        returns.sort_unstable();
        for group in returns.chunk_by(|a, b| a.0 == b.0) {
            let &[(original, index, written, ref old_sidecar)] = group else { continue };
            let is_shared = self.sidecar_path(index).is_none_or(|path| tracked.contains(&path))
                || old_sidecar.as_ref().is_some_and(|path| on_other_branch.contains(path));
            // A sidecar left behind waits for its own file to come back.
            let history = self.history;
            let is_awaited = self.orphans()?.with_guid(original).is_some_and(|orphan| !history.is_leftover(orphan));
            if !is_shared && !is_awaited && self.is_free(original)? {
                let rewrite = Decision::writing(original, Write::Rewrite);
                self.decide(index, Decision { claimed: Some(written), copied_from: Some(original), ..rewrite });
            }
        }
        Ok(())
    }

    /// Gives each copy a new GUID, or reports it where two teammates might each rewrite the other's.
    pub(super) fn settle_copies(&mut self, copies: Vec<Copy>) -> Result<()> {
        let may_settle = |copy: &Copy| {
            let file = &self.files[copy.index];
            let was_contested = file
                .known
                .as_ref()
                .is_some_and(|known| known.identity == Identity::Contested && known.claimed == Some(copy.claimed));
            self.rules.settles_duplicates && copy.has_history && !was_contested
        };
        let settled: Vec<_> =
            copies.iter().map(|copy| self.sidecar_path(copy.index).filter(|_| may_settle(copy))).collect();
        let asked: Vec<_> = settled.iter().flatten().cloned().collect();
        let tracked = if asked.is_empty() { Default::default() } else { self.history.tracked(&asked) };

        for (copy, sidecar) in copies.into_iter().zip(settled) {
            let file = &self.files[copy.index];
            let claimed = Some(copy.claimed);
            let decision = if sidecar.is_some_and(|sidecar| !tracked.contains(&sidecar)) {
                // A copy made over a known file takes that file's GUID, not a new one.
                let guid = match file.real().map(|known| known.guid) {
                    Some(own) if self.is_free(own)? => own,
                    _ => self.mint(file)?,
                };
                Decision { claimed, copied_from: claimed, ..Decision::writing(guid, Write::Rewrite) }
            } else {
                Decision { claimed, ..Decision::new(self.stand_in(file)?, Identity::Contested) }
            };
            self.decide(copy.index, decision);
        }
        Ok(())
    }

    fn sidecar_path(&self, index: usize) -> Option<AssetPath> {
        let file = &self.files[index];
        file.sidecar.as_ref().map(|sidecar| sidecar.format.path_for(&file.path))
    }
}

/// Whether the guess that made this file a copy, with `guid`, can still be taken back.
pub(super) fn was_just_renumbered(file: &LiveFile, guid: Guid, history: &dyn History) -> Result<bool> {
    let guesses = history.guesses_about(guid)?;
    Ok(guesses.iter().any(|guess| guess.kind == GuessKind::Renumbered && guess.is_revisable(file.sidecar.as_ref())))
}
