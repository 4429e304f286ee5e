//! Step five: stores what the pass found, in one transaction.

mod assets;
mod links;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::events::Events;
use super::list::{Folder, Listed, owner};
use super::read::{Read, Vacancy};
use super::{Mode, Pass, Passed};
use crate::catalog::{Ending, Fact, Table, Wait, Writer, guid_key, path_key};
use crate::model::record::Record;
use crate::model::{AssetPath, Guid, Problem, Result};
use crate::reconcile::Decision;

const BATCH: usize = 4096;

/// An asset that the catalog had, before and after.
struct Update {
    new: Record,
    old: Box<Record>,
    problems: Vec<Problem>,
}

/// The transaction, and the work that each change in it causes for other assets.
struct Applying<'a> {
    pass: &'a Pass<'a>,
    writer: &'a Writer<'a>,
    passed: &'a mut Passed,
    events: Events,
    to_link: BTreeSet<i64>,
    to_key: BTreeSet<i64>,
    /// The GUID and variant of each artifact that no asset needs any more.
    retired: Vec<(Guid, String)>,
    has_changed: bool,
}

impl Pass<'_> {
    pub(super) fn apply(
        &self,
        listed: Listed,
        read: Read,
        mut decisions: Vec<Decision>,
        passed: &mut Passed,
    ) -> Result<()> {
        let Read { mut seen, mut scanned, gone, vacancies, distrusted } = read;
        passed.report.hashed = scanned.iter().filter(|scanned| scanned.was_hashed).count() as u64;
        let known = seen.iter_mut().filter_map(|file| file.known.take());
        let mut previous: FxHashMap<_, _> =
            known.chain(gone.into_iter().map(Box::new)).map(|old| (old.guid, old)).collect();
        let old: Vec<_> = decisions
            .iter()
            .enumerate()
            .filter_map(|(at, decision)| Some((at, previous.remove(&decision.guid)?)))
            .collect();
        let is_old: FxHashSet<_> = old.iter().map(|(at, _)| *at).collect();
        let known =
            (take_at(&mut seen, &is_old), take_at(&mut scanned, &is_old), take_at(&mut decisions, &is_old), old);
        let updates: Vec<_> = known
            .into_par_iter()
            .map(|(file, scanned, decision, (_, old))| {
                let (new, problems) = self.describe(file, scanned, decision, Some(&old));
                Update { new, old, problems }
            })
            .collect();
        let arrivals =
            seen.into_iter().zip(scanned).zip(decisions).map(|((file, scanned), decision)| (file, scanned, decision));
        let mut removed: Vec<_> = previous.into_values().collect();
        removed.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        let changed_inputs = self.db.changed_outside_inputs(self.catalog, self.files)?;
        let has_work = !(listed.changed.is_empty()
            && updates.is_empty()
            && arrivals.len() == 0
            && vacancies.is_empty()
            && changed_inputs.is_empty())
            || self.is_reconfigured
            || self.request.rehash
            || self.request.mode == Mode::DryRun
            || self.catalog.peek(|reader| {
                Ok(self.db.artifacts_were_touched(reader)? || !self.unkeyed_variants(reader)?.is_empty())
            })?;
        if !has_work {
            passed.report.assets = self.catalog.peek(|reader| reader.fact(Fact::AssetCount))?.unwrap_or(0) as u64;
            passed.report.unchanged = passed.report.assets;
            return Ok(());
        }

        let ending = if self.request.mode == Mode::DryRun { Ending::RollBack } else { Ending::Commit };
        let has_events = self.catalog.write(ending, |writer| {
            let mut applying = Applying {
                pass: self,
                writer,
                passed,
                events: Events::default(),
                to_link: BTreeSet::new(),
                to_key: BTreeSet::new(),
                retired: Vec::new(),
                has_changed: false,
            };
            applying.store_folders(listed.changed, &distrusted)?;
            applying.store_vacancies(&vacancies)?;
            let first_new = writer.last_id()? + 1;
            let new_ids = first_new..first_new + arrivals.len() as i64;
            let bulk = |tables| if self.is_empty && new_ids.end - first_new > BATCH as i64 { tables } else { &[][..] };
            applying.events.expect(removed.len() + arrivals.len());
            let touched = applying.store_known(&updates, &removed)?;
            writer.without_indexes(bulk(&[Table::Assets, Table::SubAssets]), || {
                applying.store_arrivals(arrivals, first_new)
            })?;
            applying.count(touched)?;
            for path in &changed_inputs {
                writer.forget_outside_input(path)?;
                applying.to_key.extend(writer.waiting(path_key(path), Wait::Key)?);
            }
            writer
                .without_indexes(bulk(&[Table::Dependencies]), || applying.link_and_key(&updates, new_ids.clone()))?;
            applying.finish()
        })?;
        if has_events && ending == Ending::Commit {
            self.db.0.library.announce();
        }
        Ok(())
    }
}

impl Applying<'_> {
    fn store_folders(&self, changed: BTreeMap<String, Folder>, distrusted: &[AssetPath]) -> Result<()> {
        let mut doubts: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        distrusted.iter().for_each(|path| doubts.entry(path.folder()).or_default().push(path.file_name()));
        for (path, folder) in changed {
            let listing = match (folder.listing, doubts.remove(path.as_str())) {
                (Some(listing), Some(names)) => Some(listing.distrusting(names)),
                (listing, _) => listing,
            };
            self.writer.set_listing(&path, listing.as_ref())?;
            self.replace_problems(&owner(&path), &folder.problems)?;
        }
        for (path, names) in doubts {
            if let Some(listing) = self.writer.listing(path)? {
                self.writer.set_listing(path, Some(&listing.distrusting(names)))?;
            }
        }
        Ok(())
    }

    fn replace_problems(&self, owner: &str, problems: &[Problem]) -> Result<()> {
        if self.pass.is_indexed {
            self.writer.clear_problems(owner)?;
        }
        self.writer.add_problems(owner, problems)
    }

    fn store_vacancies(&mut self, vacancies: &[Vacancy]) -> Result<()> {
        for vacancy in vacancies {
            self.writer.clear_problems(vacancy.path.as_str())?;
            self.writer.add_problems(vacancy.path.as_str(), vacancy.problem.as_slice())?;
            self.forget_orphan(&vacancy.path)?;
            if let Some(orphan) = &vacancy.orphan {
                self.writer.add_orphan(orphan)?;
                self.wake(guid_key(orphan.guid))?;
            }
        }
        Ok(())
    }

    fn forget_orphan(&mut self, path: &AssetPath) -> Result<()> {
        self.writer.remove_orphan(path)?.map_or(Ok(()), |guid| self.wake(guid_key(guid)))
    }

    /// Queues the assets that wait for the path or GUID with this key.
    fn wake(&mut self, key: i64) -> Result<()> {
        if !self.pass.is_empty {
            self.to_link.extend(self.writer.waiting(key, Wait::Link)?);
            self.to_key.extend(self.writer.waiting(key, Wait::Key)?);
        }
        Ok(())
    }

    /// Returns whether there were events.
    fn finish(self) -> Result<bool> {
        let Self { pass, writer, passed, events, retired, has_changed, .. } = self;
        let is_real = pass.request.mode != Mode::DryRun;
        pass.db.tend_artifacts(writer, if is_real { Some(&retired) } else { None }, pass.request.rehash)?;
        writer.set_fact(Fact::Configuration, pass.setup.fingerprint)?;
        writer.set_fact(Fact::AssetCount, passed.report.assets as i64)?;
        if has_changed {
            writer.set_fact(Fact::Generation, writer.fact(Fact::Generation)?.unwrap_or(0) + 1)?;
        }
        if !is_real {
            pass.db.foresee(writer, &pass.request.variants, &mut passed.report)?;
        }
        passed.report.changes.sort_unstable();
        let has_events = !events.is_empty();
        if has_events && is_real {
            events.store(writer)?;
        }
        Ok(has_events)
    }
}

/// Removes the items at `positions`, and returns them in order.
fn take_at<T>(items: &mut Vec<T>, positions: &FxHashSet<usize>) -> Vec<T> {
    let mut next = 0..;
    items.extract_if(.., |_| next.next().is_some_and(|at| positions.contains(&at))).collect()
}
