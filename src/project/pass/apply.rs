//! Step five: stores what the pass found, in one transaction.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::events::Events;
use super::list::{Folder, Listed, owner};
use super::read::{Read, Vacancy};
use super::scan::Scanned;
use super::{Mode, Pass, Passed, decode_scan, dependents};
use crate::catalog::{Ending, Fact, Table, Wait, Writer, guid_key, path_key};
use crate::model::graph::Direction;
use crate::model::record::{Departed, Identity, Record};
use crate::model::{
    AssetPath, Change, ChangeKind, Event, EventKind, Guid, Problem, ProjectKind, Result, Scan, SubAsset,
};
use crate::project::keys::{Keyer, Oracle};
use crate::project::setup::Profile;
use crate::reconcile::{Decision, Seen};

/// A watcher cooks this many freshly changed assets ahead of a backlog.
const NEWLY_STALE: usize = 256;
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

impl<'a> Pass<'a> {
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

    /// What linking and keying need of a record, which is worth working out on all cores.
    fn digest(&self, asset: &Record) -> (Scan, Profile<'a>) {
        (decode_scan(&asset.scan), self.setup.profile(&asset.path, asset.sidecar.as_ref()))
    }

    /// Each asset that has no import yet in a variant that was asked for.
    fn unkeyed_variants(&self, reader: &crate::catalog::Reader) -> Result<Vec<i64>> {
        Ok(self
            .request
            .variants
            .iter()
            .map(|variant| reader.lacking_variant(variant))
            .collect::<Result<Vec<_>>>()?
            .concat())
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

    fn record_change(&mut self, kind: ChangeKind, path: &AssetPath, from: Option<&AssetPath>) {
        let report = &mut self.passed.report;
        *match kind {
            ChangeKind::Added => &mut report.added,
            ChangeKind::Moved => &mut report.moved,
            ChangeKind::Removed => &mut report.removed,
            _ => &mut report.modified,
        } += 1;
        if self.pass.request.lists_changes {
            report.changes.push(Change { path: path.clone(), kind, detail: from.map(AssetPath::to_string) });
        }
    }

    /// Returns how many of `updates` a user would call a change.
    fn store_known(&mut self, updates: &[Update], removed: &[Box<Record>]) -> Result<u64> {
        self.events.announced.extend(removed.iter().map(|old| old.id));
        for old in removed {
            let event = Event::about(EventKind::Removed, old.guid, &old.path);
            let writer = self.writer;
            self.events.add(None, |events| {
                Ok(Event { dependents: dependents(writer, old.id, &events.announced)?, ..event })
            })?;
        }
        removed.iter().try_for_each(|old| self.remove(old))?;
        for update in updates.iter().filter(|update| *update.old != update.new) {
            self.writer.lift(update.new.id)?;
        }

        let mut touched = 0;
        for Update { new, old, problems } in updates {
            self.replace_problems(new.path.as_str(), problems)?;
            touched += u64::from(**old != *new && self.update(old, new)?);
        }
        Ok(touched)
    }

    /// Gives new assets the ids from `id` on, a batch at a time, so that a first index never holds all their records.
    fn store_arrivals(
        &mut self,
        mut arrivals: impl Iterator<Item = (Seen, Scanned, Decision)>,
        mut id: i64,
    ) -> Result<()> {
        let pass = self.pass;
        loop {
            let batch: Vec<_> = arrivals.by_ref().take(BATCH).collect();
            if batch.is_empty() {
                return Ok(());
            }
            pass.check_cancelled()?;
            let described = batch.into_par_iter().map(|(file, scanned, decision)| {
                let (new, problems) = pass.describe(file, scanned, decision, None);
                (parts(&new), new, problems)
            });
            for (parts, new, problems) in described.collect::<Vec<_>>() {
                self.replace_problems(new.path.as_str(), &problems)?;
                self.add(&Record { id, ..new }, parts)?;
                id += 1;
            }
        }
    }

    fn count(&mut self, touched: u64) -> Result<()> {
        let report = &mut self.passed.report;
        report.assets = self.writer.fact(Fact::AssetCount)?.unwrap_or(0) as u64 + report.added - report.removed;
        report.unchanged = report.assets - touched - report.added;
        if !self.pass.is_indexed {
            // To a fresh clone, the registry is the history of what the tree has lost.
            for listed in self.pass.registered() {
                if self.writer.id_with(listed.guid)?.is_none() {
                    self.writer.bury(&listed, None)?;
                }
            }
        }
        Ok(())
    }

    fn remove(&mut self, old: &Record) -> Result<()> {
        self.record_change(ChangeKind::Removed, &old.path, None);
        self.to_link.extend(self.writer.neighbours(old.id, Direction::Users)?);
        self.wake(path_key(old.path.as_str()))?;
        self.retired.extend(self.writer.imports_of(old.id)?.into_iter().map(|import| (old.guid, import.variant)));
        self.retired.push((old.guid, String::new()));
        self.drop_parts(old)?;
        self.writer.delete(old.id)?;
        self.has_changed = true;
        let is_engines_own = old.identity == Identity::Derived && self.pass.db.kind() != ProjectKind::Native;
        if old.identity.is_real() || is_engines_own { self.writer.bury(&old.into(), None) } else { Ok(()) }
    }

    fn add(&mut self, new: &Record, parts: Parts) -> Result<()> {
        self.record_change(ChangeKind::Added, &new.path, None);
        // Nothing can have been loaded from a catalog that was empty.
        self.events.add((!self.pass.is_empty).then_some(new.id), |_| {
            Ok(Event::about(EventKind::Added, new.guid, &new.path))
        })?;
        self.writer.insert(new)?;
        self.has_changed = true;
        if self.pass.is_indexed {
            self.writer.unbury(new.guid)?;
            self.forget_orphan(&new.path)?;
            self.wake(guid_key(new.guid))?;
            self.wake(path_key(new.path.as_str()))?;
        }
        self.add_parts(new.id, parts)
    }

    /// Returns whether a user would call it a change.
    fn update(&mut self, old: &Record, new: &Record) -> Result<bool> {
        self.writer.insert(new)?;
        self.has_changed = true;
        let (is_moved, has_other_parts) = (old.path != new.path, old.scan != new.scan && parts(old) != parts(new));
        let meaning = |record: &Record| {
            let sidecar = self.pass.setup.profile(&record.path, record.sidecar.as_ref()).sidecar;
            (
                sidecar.settings,
                sidecar.variants,
                Vec::from_iter(sidecar.references.into_iter().map(|reference| (reference.guid, reference.paths))),
            )
        };
        let is_modified = (old.content, &old.labels, old.settings_hash, &old.handler)
            != (new.content, &new.labels, new.settings_hash, &new.handler)
            || old.sidecar != new.sidecar && meaning(old) != meaning(new);
        if is_moved {
            self.record_change(ChangeKind::Moved, &new.path, Some(&old.path));
            let event =
                Event { old_path: Some(old.path.clone()), ..Event::about(EventKind::Moved, new.guid, &new.path) };
            self.events.add(Some(new.id), |_| Ok(event))?;
            self.forget_orphan(&new.path)?;
            self.wake(path_key(old.path.as_str()))?;
            // Of several assets with one alias, the first by path has it.
            decode_scan(&new.scan).aliases.into_iter().try_for_each(|alias| self.wake(guid_key(alias)))?;
        }
        if is_modified {
            self.record_change(ChangeKind::Modified, &new.path, None);
            self.events.add(Some(new.id), |_| Ok(Event::about(EventKind::Modified, new.guid, &new.path)))?;
        }
        if is_moved || old.content != new.content {
            self.wake(path_key(new.path.as_str()))?;
        }
        if is_moved || has_other_parts {
            self.to_link.extend(self.writer.neighbours(new.id, Direction::Users)?);
        }
        if has_other_parts {
            self.drop_parts(old)?;
            self.add_parts(new.id, parts(new))?;
        }
        Ok(is_moved || is_modified)
    }

    fn drop_parts(&self, old: &Record) -> Result<()> {
        for part in self.writer.sub_assets(old.id)? {
            let departed = Departed { guid: part.guid, path: old.path.clone(), content: old.content, sidecar: None };
            self.writer.bury(&departed, Some(&format!("{} `{}`", part.kind, part.name)))?;
        }
        self.writer.clear_parts(old.id)
    }

    fn add_parts(&mut self, id: i64, (parts, aliases): Parts) -> Result<()> {
        self.writer.add_parts(id, &parts, &aliases)?;
        for guid in parts.iter().map(|part| part.guid).chain(aliases).filter(|_| self.pass.is_indexed) {
            self.writer.unbury(guid)?;
            self.wake(guid_key(guid))?;
        }
        Ok(())
    }

    /// Resolves references and works out import keys, now that every asset has its row.
    fn link_and_key(&mut self, updates: &[Update], new_ids: Range<i64>) -> Result<()> {
        self.to_key.extend(self.pass.unkeyed_variants(self.writer)?);
        for Update { new, old, .. } in updates {
            let is_changed = self.pass.is_reconfigured || **old != *new;
            let (link, key) = (self.to_link.remove(&new.id) | is_changed, self.to_key.remove(&new.id) | is_changed);
            if link || key {
                self.refresh(new, &self.pass.digest(new), false, link, key)?;
            }
        }
        for first in new_ids.clone().step_by(BATCH) {
            self.pass.check_cancelled()?;
            let (pass, batch) = (self.pass, self.writer.records_between(first, first + BATCH as i64 - 1)?);
            let digests: Vec<_> = batch.par_iter().map(|new| pass.digest(new)).collect();
            batch.iter().zip(&digests).try_for_each(|(new, digest)| self.refresh(new, digest, true, true, true))?;
        }
        let (to_link, to_key) = (std::mem::take(&mut self.to_link), std::mem::take(&mut self.to_key));
        for id in to_link.union(&to_key).filter(|id| !new_ids.contains(id)) {
            if let Some(record) = self.writer.record(*id)? {
                self.refresh(&record, &self.pass.digest(&record), false, to_link.contains(id), to_key.contains(id))?;
            }
        }
        Ok(())
    }

    fn refresh(
        &mut self,
        asset: &Record,
        (scan, profile): &(Scan, Profile),
        is_new: bool,
        link: bool,
        key: bool,
    ) -> Result<()> {
        let Pass { setup, files, request, db, .. } = *self.pass;
        if link {
            if !is_new {
                self.writer.clear_links(asset.id)?;
            }
            self.pass.link(self.writer, asset, &scan.references, &profile.sidecar.references)?;
            self.has_changed = true;
        }
        if key && db.kind() == ProjectKind::Native {
            let keyed = Keyer { oracle: Oracle { setup, files, asset }, scan, profile }.store(
                self.writer,
                is_new,
                &request.variants,
            )?;
            self.retired.extend(keyed.retired.into_iter().map(|variant| (asset.guid, variant)));
            let room = NEWLY_STALE.saturating_sub(self.passed.newly_stale.len());
            self.passed.newly_stale.extend(keyed.stale.into_iter().take(room));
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

/// An asset's sub-assets and aliases.
type Parts = (Vec<SubAsset>, Vec<Guid>);

fn parts(record: &Record) -> Parts {
    let scan = decode_scan(&record.scan);
    (scan.sub_assets_of(record.guid), scan.aliases)
}
