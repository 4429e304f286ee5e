//! The guesses of a pass: which earlier ones it must look at again, and which new ones it leaves on record.

use rustc_hash::FxHashSet;

use super::context::Pass;
use super::read::ReadFiles;
use crate::catalog::{Reader, Writer};
use crate::model::guess::{Doubt, Guess, GuessKind};
use crate::model::record::{Identity, Orphan};
use crate::model::{AssetId, AssetPath, Guid, Hash, Result};
use crate::reconcile::{ChangedPath, Decision, LiveFile, Write};

/// The unchanged files of which these changes may show a guess to be wrong.
pub(super) fn affected_files(reader: &Reader, paths: &[ChangedPath]) -> Result<Vec<AssetPath>> {
    if paths.is_empty() || !reader.has_guesses()? {
        return Ok(Vec::new());
    }
    let mut affected = reader.replacement_orphans()?;
    let mut vanished_contents = FxHashSet::default();
    for changed in paths {
        if changed.entry.is_some() {
            if let Some(guess) = reader.move_from(&changed.path)? {
                affected.extend(reader.path_of(guess.guid)?);
            }
            affected.extend(reader.former_holders(&changed.path)?);
        } else if let Some(old) = reader.locate(changed.path.as_str())?
            && old.content.size > 0
            && vanished_contents.insert(old.content)
        {
            affected.extend(reader.minted_with(old.content)?);
        }
    }
    Ok(affected)
}

/// What a pass changes in the record of guesses.
#[derive(Default)]
pub(super) struct GuessChanges {
    made: Vec<Guess>,
    /// The GUID and hash of each sidecar that an earlier pass decided and this one wrote.
    completed: Vec<(Guid, Hash)>,
    /// Where this pass has put sidecars that were elsewhere.
    placed: Vec<(Guid, AssetPath)>,
    /// The paths that were free, and now have a file with a sidecar.
    occupied: Vec<AssetPath>,
    vanished: Vec<Guid>,
    /// The GUIDs whose sidecars this pass has withdrawn.
    withdrawn: Vec<Guid>,
}

impl GuessChanges {
    /// After the sidecars are saved. `doubts` has the index of each one's file.
    pub fn new(pass: &Pass, read: &ReadFiles, decisions: &[Decision], doubts: &[(usize, Doubt)]) -> Result<Self> {
        let mut changes = Self::default();
        if !pass.revises_guesses() || read.live.is_empty() && read.gone.is_empty() && read.withdrawn.is_empty() {
            return Ok(changes);
        }
        let (last_id, has_guesses) = pass.catalog.peek(|reader| Ok((reader.last_id()?, reader.has_guesses()?)))?;
        for (file, decision) in read.live.iter().zip(decisions) {
            changes.add_decision(pass, file, decision, last_id)?;
            let was_settled = file.known.as_ref().is_some_and(|known| known.identity == Identity::Saved);
            if has_guesses && decision.identity == Identity::Saved && !was_settled {
                changes.occupied.push(file.path.clone());
            }
        }
        for &(index, doubt) in doubts {
            changes.made.push(Guess::new(decisions[index].guid, &read.live[index].path, GuessKind::Doubt(doubt), None));
        }
        if has_guesses && !read.gone.is_empty() {
            let alive: FxHashSet<_> =
                decisions.iter().flat_map(|decision| [Some(decision.guid), decision.claimed]).flatten().collect();
            changes.vanished = read.gone.iter().map(|old| old.guid).filter(|guid| !alive.contains(guid)).collect();
        }
        // Removing a sidecar is a guess too: a file that appears in its place gets it back.
        for Orphan { path, guid, .. } in &read.withdrawn {
            changes.withdrawn.push(*guid);
            changes.made.push(Guess::new(*guid, path, GuessKind::Moved { from: path.clone() }, None));
        }
        Ok(changes)
    }

    fn add_decision(&mut self, pass: &Pass, file: &LiveFile, decision: &Decision, last_id: AssetId) -> Result<()> {
        let Some(write) = &decision.write else { return Ok(()) };
        let guid = decision.guid;
        let written = if decision.identity == Identity::Saved { file.sidecar.as_ref() } else { None };
        let had = file.known.as_ref().filter(|known| known.identity.is_real()).map(|known| known.guid);
        let mut make = |kind| self.made.push(Guess::new(guid, &file.path, kind, written));
        if decision.is_minted {
            // In an empty catalog there is no older asset that the file could turn out to be.
            if !pass.is_empty {
                make(GuessKind::Minted { gave_up: had, last_id });
            }
            return Ok(());
        }
        let Some(text) = written else { return Ok(()) };
        match write {
            Write::Follow(orphan) => {
                let earlier = pass.catalog.peek(|reader| reader.move_from(&file.path))?;
                // Putting a sidecar back where it was taken from is no guess.
                if earlier.is_none_or(|earlier| earlier.guid != guid) {
                    make(GuessKind::Moved { from: orphan.path.clone() });
                }
            }
            Write::Create if had == Some(guid) && decision.inherited.is_some() && !decision.is_revised => {
                make(GuessKind::Restored);
            }
            Write::Rewrite if decision.copied_from != Some(guid) => make(GuessKind::Renumbered),
            Write::Create | Write::Rewrite | Write::TakeBack(_) => {}
        }
        if *write == Write::Create && decision.inherited.is_none() {
            self.completed.push((guid, Hash::of(&text.bytes)));
        } else if *write != Write::Rewrite {
            self.placed.push((guid, file.path.clone()));
        }
        Ok(())
    }

    pub fn store(&self, writer: &Writer) -> Result<()> {
        for &guid in &self.vanished {
            writer.forget_guesses_of_vanished(guid)?;
        }
        for &guid in &self.withdrawn {
            writer.forget_replacement(guid)?;
        }
        for (guid, path) in &self.placed {
            writer.continue_moves(*guid, path)?;
        }
        for path in &self.occupied {
            writer.forget_moves_from(path)?;
        }
        for &(guid, hash) in &self.completed {
            writer.complete_guess(guid, hash)?;
        }
        for guess in &self.made {
            writer.add_guess(guess)?;
        }
        if self.made.is_empty() { Ok(()) } else { writer.forget_old_guesses() }
    }
}
