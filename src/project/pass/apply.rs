//! Step five: stores what the pass found, in one transaction.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::events::Events;
use super::list::{Folder, Listed, owner};
use super::read::{Read, Vacancy};
use super::{Mode, Pass, Passed, decode_scan, dependents};
use crate::catalog::{Ending, Fact, Wait, Writer, guid_key, path_key};
use crate::model::graph::Direction;
use crate::model::record::{Departed, Identity, Record};
use crate::model::{AssetPath, Change, ChangeKind, Event, EventKind, Guid, Problem, ProjectKind, Result};
use crate::project::keys::{Keyer, Oracle};
use crate::reconcile::Decision;

/// A watcher cooks this many freshly changed assets ahead of a backlog.
const NEWLY_STALE: usize = 256;

/// One live asset, before and after.
struct Update {
    new: Record,
    old: Option<Box<Record>>,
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
        decisions: Vec<Decision>,
        passed: &mut Passed,
    ) -> Result<()> {
        let Read { mut seen, scanned, gone, vacancies, distrusted } = read;
        passed.report.hashed = scanned.iter().filter(|scanned| scanned.was_hashed).count() as u64;
        let known = seen.iter_mut().filter_map(|file| file.known.take());
        let mut previous: FxHashMap<_, _> =
            known.chain(gone.into_iter().map(Box::new)).map(|old| (old.guid, old)).collect();
        let old: Vec<_> = decisions.iter().map(|decision| previous.remove(&decision.guid)).collect();
        let mut updates: Vec<_> = (seen, scanned, decisions, old)
            .into_par_iter()
            .map(|(file, scanned, decision, old)| {
                let (new, problems) = self.describe(file, scanned, decision, old.as_deref());
                Update { new, old, problems }
            })
            .collect();
        let mut removed: Vec<_> = previous.into_values().collect();
        removed.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        let changed_inputs = self.db.changed_outside_inputs(self.catalog, self.files)?;
        let has_work =
            !(listed.changed.is_empty() && updates.is_empty() && vacancies.is_empty() && changed_inputs.is_empty())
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
            applying.store_assets(&mut updates, &removed)?;
            for path in &changed_inputs {
                writer.forget_outside_input(path)?;
                applying.to_key.extend(writer.waiting(path_key(path), Wait::Key)?);
            }
            applying.link_and_key(&updates)?;
            applying.finish()
        })?;
        if has_events && ending == Ending::Commit {
            self.db.0.library.announce();
        }
        Ok(())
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

    fn store_assets(&mut self, updates: &mut [Update], removed: &[Box<Record>]) -> Result<()> {
        let mut last_id = self.writer.last_id()?;
        self.events.expect(removed.len() + updates.iter().filter(|update| update.old.is_none()).count());
        self.events.announced.extend(removed.iter().map(|old| old.id));
        for old in removed {
            let event = Event::about(EventKind::Removed, old.guid, &old.path);
            let writer = self.writer;
            self.events.add(None, |events| {
                Ok(Event { dependents: dependents(writer, old.id, &events.announced)?, ..event })
            })?;
        }
        removed.iter().try_for_each(|old| self.remove(old))?;
        for update in updates.iter().filter(|update| update.old.as_deref().is_some_and(|old| *old != update.new)) {
            self.writer.lift(update.new.id)?;
        }

        let mut touched = 0;
        for Update { new, old, problems } in updates {
            self.replace_problems(new.path.as_str(), problems)?;
            match old.as_deref() {
                Some(old) if old == new => {}
                Some(old) => touched += u64::from(self.update(old, new)?),
                None => {
                    last_id += 1;
                    new.id = last_id;
                    self.add(new)?;
                    touched += 1;
                }
            }
        }
        let report = &mut self.passed.report;
        report.assets = self.writer.fact(Fact::AssetCount)?.unwrap_or(0) as u64 + report.added - report.removed;
        report.unchanged = report.assets - touched;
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

    fn add(&mut self, new: &Record) -> Result<()> {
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
        self.add_parts(new)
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
            self.add_parts(new)?;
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

    fn add_parts(&mut self, new: &Record) -> Result<()> {
        let (parts, aliases) = parts(new);
        self.writer.add_parts(new.id, &parts, &aliases)?;
        for guid in parts.iter().map(|part| part.guid).chain(aliases).filter(|_| self.pass.is_indexed) {
            self.writer.unbury(guid)?;
            self.wake(guid_key(guid))?;
        }
        Ok(())
    }

    /// Resolves references and works out import keys, now that every asset has its row.
    fn link_and_key(&mut self, updates: &[Update]) -> Result<()> {
        self.to_key.extend(self.pass.unkeyed_variants(self.writer)?);
        for Update { new, old, .. } in updates {
            let is_changed = self.pass.is_reconfigured || old.as_deref() != Some(new);
            let (link, key) = (self.to_link.remove(&new.id) | is_changed, self.to_key.remove(&new.id) | is_changed);
            self.refresh(new, old.is_none(), link, key)?;
        }
        let (to_link, to_key) = (std::mem::take(&mut self.to_link), std::mem::take(&mut self.to_key));
        for id in to_link.union(&to_key) {
            if let Some(record) = self.writer.record(*id)? {
                self.refresh(&record, false, to_link.contains(id), to_key.contains(id))?;
            }
        }
        Ok(())
    }

    fn refresh(&mut self, asset: &Record, is_new: bool, link: bool, key: bool) -> Result<()> {
        if !link && !key {
            return Ok(());
        }
        let Pass { setup, files, request, db, .. } = *self.pass;
        let (scan, profile) = (decode_scan(&asset.scan), setup.profile(&asset.path, asset.sidecar.as_ref()));
        if link {
            if !is_new {
                self.writer.clear_links(asset.id)?;
            }
            self.pass.link(self.writer, asset, &scan.references, &profile.sidecar.references)?;
            self.has_changed = true;
        }
        if key && db.kind() == ProjectKind::Native {
            let keyed = Keyer { oracle: Oracle { setup, files, asset }, scan: &scan, profile: &profile }.store(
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

fn parts(record: &Record) -> (Vec<crate::model::SubAsset>, Vec<Guid>) {
    let scan = decode_scan(&record.scan);
    (scan.sub_assets_of(record.guid), scan.aliases)
}
