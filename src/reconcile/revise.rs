//! Takes back the guesses of earlier passes that saw only half of an action.
//!
//! It works before [`plan`](super::plan): each file is made to claim the GUID that it would have with no
//! pass in between, so the ordinary rules decide all the rest. Afterwards it adds the writes that
//! put those claims on disk. Where a guess is final, it raises a doubt and changes nothing.

use std::collections::HashSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::was_just_renumbered;
use super::lost::is_backup_of;
use super::{Claim, Decision, History, LiveFile, Write};
use crate::model::guess::{Doubt, Guess, GuessKind};
use crate::model::record::{Identity, Orphan, Record, SidecarText};
use crate::model::{AssetId, AssetPath, Fingerprint, Guid, Result};

#[derive(Default)]
pub(crate) struct Revisions {
    grants: Vec<Grant>,
    /// By the index of the file.
    doubts: Vec<(usize, Doubt)>,
}

/// A GUID that goes to a file whose sidecar does not hold it.
struct Grant {
    index: usize,
    guid: Guid,
    /// The sidecar that holds the GUID, or last held it.
    sidecar: Option<SidecarText>,
    /// The live file that has that sidecar now.
    holder: Option<usize>,
    /// The GUID that was minted for the file, if a sidecar holds it.
    minted: Option<Guid>,
}

/// A file that was taken for a new one.
struct Minted {
    index: usize,
    guess: Guess,
    gave_up: Option<Guid>,
    last_id: AssetId,
}

struct Reviser<'a> {
    files: &'a [LiveFile],
    gone: &'a [Record],
    history: &'a dyn History,
    /// The records that this pass looks at.
    records: FxHashMap<Guid, &'a Record>,
    /// The files that have each GUID, in their sidecar or, lacking one, in the catalog.
    claimants: FxHashMap<Guid, Vec<usize>>,
    granted_guids: FxHashSet<Guid>,
    revised_files: FxHashSet<usize>,
    revisions: Revisions,
}

/// Finds the guesses that `files` and `gone` show to be wrong.
pub(crate) fn revise(files: &[LiveFile], gone: &[Record], history: &dyn History) -> Result<Revisions> {
    let mut reviser = Reviser::new(files, gone, history);
    reviser.return_moved_sidecars()?;
    reviser.replace_minted_guids()?;
    Ok(reviser.revisions)
}

impl Revisions {
    /// Makes the files look as they will once the sidecars are where they belong. Returns, for each
    /// grant, the minted sidecar that has to make way.
    pub fn assume(&self, files: &mut [LiveFile]) -> Vec<Option<SidecarText>> {
        let assume_one = |grant: &Grant| {
            if let Some(holder) = grant.holder {
                files[holder].claim = Claim::Nothing;
                files[holder].sidecar = None;
            }
            files[grant.index].claim = Claim::Guid(grant.guid);
            files[grant.index].sidecar.take()
        };
        self.grants.iter().map(assume_one).collect()
    }

    /// Adds the writes to the `decisions` that were made on those assumptions.
    pub fn complete(
        &self,
        withdrawn: Vec<Option<SidecarText>>,
        files: &[LiveFile],
        decisions: &mut [Decision],
        history: &dyn History,
    ) -> Result<()> {
        if self.grants.is_empty() {
            return Ok(());
        }
        let orphans: FxHashMap<_, _> = history.orphans()?.into_iter().map(|orphan| (orphan.guid, orphan)).collect();
        for (grant, withdrawn) in self.grants.iter().zip(withdrawn) {
            let Grant { guid, holder, .. } = *grant;
            let write = match (holder.zip(grant.sidecar.as_ref()), orphans.get(&guid)) {
                (Some((holder, text)), _) => {
                    Write::TakeBack(Box::new(Orphan { path: files[holder].path.clone(), guid, format: text.format }))
                }
                (None, Some(orphan)) => Write::Follow(Box::new(orphan.clone())),
                (None, None) => Write::Create,
            };
            decisions[grant.index] = Decision {
                claimed: grant.minted,
                withdrawn: withdrawn.map(Box::new),
                is_revised: true,
                ..Decision::writing(guid, write).inheriting(grant.sidecar.clone())
            };
        }
        Ok(())
    }

    /// The doubts, each with the index of its file. A copy that did not get its vanished original's GUID is one.
    pub fn doubts(
        &self,
        files: &[LiveFile],
        gone: &[Record],
        decisions: &[Decision],
        history: &dyn History,
    ) -> Result<Vec<(usize, Doubt)>> {
        let mut doubts = self.doubts.clone();
        if gone.is_empty() {
            return Ok(doubts);
        }
        let mut lost: FxHashMap<_, _> = gone.iter().map(|old| (old.guid, old.content)).collect();
        for decision in decisions {
            lost.remove(&decision.guid);
        }
        for (index, (file, decision)) in files.iter().zip(decisions).enumerate() {
            if let Some(original) = decision.copied_from
                && let Some(&content) = lost.get(&original)
                && (content == file.content || was_just_renumbered(file, decision.guid, history)?)
            {
                doubts.push((index, Doubt::Copy(original)));
            }
        }
        Ok(doubts)
    }
}

/// Whether `holder` has its GUID only by `guess`, which can be taken back, and has no sidecar to show for it.
fn is_without_sidecar(holder: &LiveFile, guess: &Guess) -> bool {
    let Some(known) = holder.real().filter(|_| holder.claim == Claim::Nothing) else { return false };
    (known.identity == Identity::Unsaved || known.path == guess.path) && guess.is_revisable(known.sidecar.as_ref())
}

impl<'a> Reviser<'a> {
    fn new(files: &'a [LiveFile], gone: &'a [Record], history: &'a dyn History) -> Self {
        let known = files.iter().filter_map(|file| file.known.as_deref());
        let mut claimants: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, file) in files.iter().enumerate() {
            let known = file.real().map(|known| known.guid);
            let claimed = match file.claim {
                Claim::Guid(guid) => Some(guid),
                Claim::Damaged(legible) => known.or(legible),
                Claim::Nothing => known,
            };
            if let Some(guid) = claimed {
                claimants.entry(guid).or_default().push(index);
            }
        }
        Self {
            files,
            gone,
            history,
            records: known.chain(gone).map(|record| (record.guid, record)).collect(),
            claimants,
            granted_guids: FxHashSet::default(),
            revised_files: FxHashSet::default(),
            revisions: Revisions::default(),
        }
    }

    /// A file has appeared where a sidecar was taken from, so that sidecar was this file's.
    fn return_moved_sidecars(&mut self) -> Result<()> {
        let files = self.files;
        let mut from_live_files = Vec::new();
        for (index, file) in files.iter().enumerate().filter(|(_, file)| file.claim == Claim::Nothing) {
            let Some(guess) = self.history.move_from(&file.path)? else { continue };
            let guid = guess.guid;
            // A file that already has this GUID got it from a pass that could not write.
            if file.real().is_some_and(|known| known.guid != guid) || file.is_lfs_pointer {
                continue;
            }
            let others: Vec<_> = self.claimants_of(guid).filter(|&other| other != index).collect();
            match others[..] {
                [] if self.is_held_outside(guid)? => {
                    let is_where_it_was_put = self.history.holder(guid)? == Some(guess.path);
                    if is_where_it_was_put {
                        self.revisions.doubts.push((index, Doubt::Successor(guid)));
                    }
                }
                [] if guess.is_recent => self.grant(index, guid, None, None)?,
                // The sidecar is not beside its last holder: it still waits to follow, or has left.
                [holder] if is_without_sidecar(&files[holder], &guess) => self.grant(index, guid, None, None)?,
                // Whoever has moved the file on with its sidecar has accepted the guess.
                [holder] if files[holder].path == guess.path => {
                    match files[holder].sidecar.as_ref().filter(|&text| guess.is_revisable(Some(text))) {
                        Some(text) => from_live_files.push((index, guid, holder, text.format.path_for(&guess.path))),
                        None => self.revisions.doubts.push((index, Doubt::Successor(guid))),
                    }
                }
                _ => {}
            }
        }
        let tracked = self.tracked(from_live_files.iter().map(|(.., sidecar)| sidecar.clone()).collect());
        for (index, guid, holder, sidecar) in from_live_files {
            if tracked.contains(&sidecar) {
                self.revisions.doubts.push((index, Doubt::Successor(guid)));
            } else {
                self.grant(index, guid, Some(holder), None)?;
            }
        }
        Ok(())
    }

    /// A file that was taken for a new one turns out to be an older asset, which has lost its place.
    fn replace_minted_guids(&mut self) -> Result<()> {
        let vanished = self.vanished_by_content()?;
        // Someone has put another sidecar over this file's. One that only waits to be rewritten is not that.
        let is_displaced = |file: &LiveFile| match (file.claim, file.real()) {
            (Claim::Guid(guid), Some(known)) => guid != known.guid && known.claimed != Some(guid),
            _ => false,
        };
        let displaced: FxHashSet<_> =
            self.files.iter().filter(|file| is_displaced(file)).filter_map(|file| Some(file.real()?.guid)).collect();
        let has_pending = self.files.iter().any(|file| file.real().is_some_and(|known| known.claimed.is_some()));
        if vanished.is_empty() && displaced.is_empty() && !has_pending {
            return Ok(());
        }

        let mut candidates: FxHashMap<Guid, Vec<Minted>> = FxHashMap::default();
        for index in 0..self.files.len() {
            let file = &self.files[index];
            let Some(minted) = self.minted(index, &vanished)? else { continue };
            // A pass that could not write has decided this already.
            let pending = file.real().filter(|known| {
                known.identity == Identity::Unsaved
                    && known.copied_from.is_none()
                    && known.claimed == Some(minted.guess.guid)
            });
            let original = match vanished.get(&file.content).map(Vec::as_slice) {
                // A GUID that has since gone to another file is that file's own.
                _ if minted.guess.path != file.path => None,
                Some(&[old]) if old.id <= minted.last_id && !is_backup_of(file, &old.into()) => Some(old.guid),
                _ => None,
            };
            let regained = minted.gave_up.filter(|guid| displaced.contains(guid));
            let was_copied = file.real().is_some_and(|known| known.copied_from.is_some());
            if let Some(guid) = pending.map(|known| known.guid).or(regained).or(original)
                && !was_copied
                && !self.revised_files.contains(&index)
                && self.claimants_of(guid).next().is_none()
            {
                candidates.entry(guid).or_default().push(minted);
            }
        }
        // A copy that brought the sidecar along has the better claim.
        for file in self.files {
            if let Some(original) = file.real().and_then(|known| known.copied_from)
                && vanished.get(&file.content).is_some_and(|alike| alike.iter().any(|old| old.guid == original))
            {
                candidates.remove(&original);
            }
        }

        let mut chosen: Vec<_> = candidates.iter().filter(|(_, all)| all.len() == 1).collect();
        chosen.sort_unstable_by_key(|(_, only)| only[0].index);
        let files = self.files;
        let sidecar_of = |index: usize| Some(files[index].sidecar.as_ref()?.format.path_for(&files[index].path));
        let tracked = self.tracked(chosen.iter().filter_map(|(_, only)| sidecar_of(only[0].index)).collect());
        let old_sidecar = |guid: &Guid| {
            let old = self.records.get(guid)?;
            Some(old.sidecar.as_ref()?.format.path_for(&old.path))
        };
        let old_sidecars: Vec<_> = chosen.iter().map(|(guid, _)| old_sidecar(guid)).collect();
        let on_other_branch = self.history.left_behind(&Vec::from_iter(old_sidecars.iter().flatten().cloned()));

        for ((&guid, only), old_sidecar) in chosen.into_iter().zip(old_sidecars) {
            let Minted { index, guess, .. } = &only[0];
            if old_sidecar.is_some_and(|path| on_other_branch.contains(&path)) {
                continue;
            }
            let file = &files[*index];
            let remembered = self.records.get(&guess.guid).and_then(|record| record.sidecar.as_ref());
            let is_final = !guess.is_revisable(file.sidecar.as_ref().or(remembered))
                || sidecar_of(*index).is_some_and(|path| tracked.contains(&path))
                || self.history.is_named(guess.guid)?;
            if is_final {
                self.revisions.doubts.push((*index, Doubt::Copy(guid)));
            } else {
                self.grant(*index, guid, None, file.sidecar.as_ref().map(|_| guess.guid))?;
            }
        }
        Ok(())
    }

    /// The assets whose files have gone, and that nothing in this pass claims.
    fn vanished_by_content(&self) -> Result<FxHashMap<Fingerprint, Vec<&'a Record>>> {
        let mut vanished: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for old in self.gone.iter().filter(|old| old.identity.is_real() && old.content.size > 0) {
            let is_claimed = self.claimants.contains_key(&old.guid) || self.granted_guids.contains(&old.guid);
            // One that is only ignored now has not gone anywhere.
            if is_claimed || self.history.is_on_disk(&old.path) {
                continue;
            }
            if !self.history.guesses_about(old.guid)?.iter().any(|guess| guess.kind == GuessKind::Removed) {
                vanished.entry(old.content).or_default().push(old);
            }
        }
        Ok(vanished)
    }

    /// The guess that minted the GUID which this file has, or is about to be given because it has moved.
    fn minted(&self, index: usize, vanished: &FxHashMap<Fingerprint, Vec<&Record>>) -> Result<Option<Minted>> {
        let file = &self.files[index];
        let guid = match (file.claim, file.real(), vanished.get(&file.content).map(Vec::as_slice)) {
            (Claim::Guid(guid), ..) if self.claimants_of(guid).count() == 1 && !self.is_held_outside(guid)? => guid,
            (Claim::Nothing, Some(known), _) => known.guid,
            (Claim::Nothing, None, Some([old])) => old.guid,
            _ => return Ok(None),
        };
        for guess in self.history.guesses_about(guid)? {
            if let GuessKind::Minted { gave_up, last_id } = guess.kind {
                // A newcomer with the content of one vanished asset is for the ordinary rule.
                let is_plain_move = file.claim == Claim::Nothing && file.real().is_none() && gave_up.is_none();
                let last_id = if file.real().is_some() { last_id } else { AssetId::default() };
                return Ok(if is_plain_move { None } else { Some(Minted { index, guess, gave_up, last_id }) });
            }
        }
        Ok(None)
    }

    fn grant(&mut self, index: usize, guid: Guid, holder: Option<usize>, minted: Option<Guid>) -> Result<()> {
        if !self.granted_guids.insert(guid) {
            return Ok(());
        }
        let sidecar = match (holder, self.records.get(&guid)) {
            (Some(holder), _) => self.files[holder].sidecar.clone(),
            (None, Some(record)) => record.sidecar.clone(),
            (None, None) => self.history.tombstone(guid)?.and_then(|old| old.sidecar),
        };
        self.revised_files.extend([index].into_iter().chain(holder));
        self.revisions.grants.push(Grant { index, guid, sidecar, holder, minted });
        Ok(())
    }

    fn claimants_of(&self, guid: Guid) -> impl Iterator<Item = usize> + '_ {
        self.claimants.get(&guid).into_iter().flatten().copied()
    }

    /// Whether an asset that this pass does not look at has `guid`.
    fn is_held_outside(&self, guid: Guid) -> Result<bool> {
        Ok(!self.records.contains_key(&guid) && self.history.holder(guid)?.is_some())
    }

    fn tracked(&self, sidecars: Vec<AssetPath>) -> HashSet<AssetPath> {
        if sidecars.is_empty() { HashSet::new() } else { self.history.tracked(&sidecars) }
    }
}
