//! Several files with one GUID: one keeps it, and the others get new ones with their settings intact.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};

use super::history::Lineages;
use super::{Draft, Fixer, Repair};
use crate::model::record::{Identity, Record};
use crate::model::{Guid, ProblemCode, Result};
use crate::project::edit::draft::sidecar_trouble;
use crate::project::edit::refused;

impl Fixer<'_> {
    pub(super) fn part_duplicates(&mut self) -> Result<()> {
        let db = self.editing.db;
        let lineages = LazyCell::new(|| Lineages::read(db.root()));
        let registered = LazyCell::new(|| {
            HashMap::<_, _>::from_iter(db.registered().into_iter().map(|each| (each.path, each.guid)))
        });
        for (guid, files) in self.take_rivals()? {
            let mut kept = files.iter().filter(|file| self.keep.contains(&file.path));
            let named = match (kept.next(), kept.next()) {
                (Some(one), Some(other)) => {
                    return refused(format!(
                        "{} and {} cannot both keep {guid}; name one of them",
                        one.path, other.path
                    ));
                }
                (named, _) => named.map(|file| (file, "as asked")),
            };
            let listed = || only(files.iter().filter(|file| registered.get(&file.path) == Some(&guid)));
            let oldest = || {
                let age = |file| Some((lineages.first_held(&self.editing.sidecar_path(file), guid)?, file));
                let ages: Vec<_> = files.iter().filter_map(age).collect();
                let first = ages.iter().map(|(commit, _)| commit).min()?;
                only(ages.iter().filter(|(commit, _)| commit == first).map(|&(_, file)| file))
            };
            let is_harmless = files.iter().all(|file| file.content == files[0].content) || !self.is_named(guid)?;
            let keeper = named
                .or_else(|| listed().map(|file| (file, "as the registry says")))
                .or_else(|| oldest().map(|file| (file, "since git saw it there first")))
                .or_else(|| is_harmless.then(|| (&files[0], "though no history says which is the original")));
            match keeper {
                Some((keeper, reason)) => self.renumber(guid, &files, keeper, reason)?,
                None => {
                    let others: Vec<_> = files[1..].iter().map(|file| file.path.as_str()).collect();
                    let message = format!(
                        "it shares GUID {guid} with {}, and no history says which of them is meant where it is used\n\
                         Run `assetdb fix --keep PATH` with the one that keeps it.",
                        others.join(", ")
                    );
                    self.leave(ProblemCode::DuplicateGuid, &files[0].path, message);
                }
            }
        }
        Ok(())
    }

    /// The files that claim each GUID in dispute, starting with the one that has it for now. A copy
    /// that a sync can settle is in dispute only if `keep` names it.
    fn take_rivals(&mut self) -> Result<BTreeMap<Guid, Vec<Record>>> {
        let is_disputed = |file: &&Record| file.identity == Identity::Contested || self.keep.contains(&file.path);
        let mut rivals = BTreeMap::new();
        for guid in self.unsettled.iter().filter(is_disputed).filter_map(|file| file.claimed) {
            let holder = self.reader.id_with(guid)?.map(|id| self.reader.record(id)).transpose()?.flatten();
            rivals.extend(holder.map(|holder| (guid, vec![holder])));
        }
        for file in std::mem::take(&mut self.unsettled) {
            match file.claimed.and_then(|guid| rivals.get_mut(&guid)) {
                Some(files) => files.push(file),
                None => self.unsettled.push(file),
            }
        }
        Ok(rivals)
    }

    fn renumber(&mut self, guid: Guid, files: &[Record], keeper: &Record, reason: &str) -> Result<()> {
        for file in files.iter().filter(|file| file.id != keeper.id) {
            if sidecar_trouble(self.reader, file)?.is_some() {
                let message = format!("it may still share GUID {guid} with {}\nRun `assetdb fix` again.", keeper.path);
                self.leave(ProblemCode::DuplicateGuid, &file.path, message);
                continue;
            }
            let new = self.mint(file)?;
            match self.editing.sidecar_holding(file, new) {
                Ok(text) => {
                    let old = file.sidecar.as_ref().map(|old| old.bytes.clone());
                    let draft = Draft { path: text.format.path_for(&file.path), old, new: text.bytes };
                    self.repairs
                        .push(Repair::Write(draft, format!("new GUID {new}; {} keeps {guid}, {reason}", keeper.path)));
                }
                Err(fault) => {
                    let message = format!("{}\nWrite the GUID {new} into its sidecar by hand.", fault.cause);
                    self.leave(ProblemCode::DuplicateGuid, &file.path, message);
                }
            }
        }
        Ok(())
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
