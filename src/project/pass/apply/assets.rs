//! The rows of assets that came, changed or went, with their counts and events.

use rayon::prelude::*;

use super::{Applying, BATCH, Update};
use crate::catalog::{Fact, guid_key, path_key};
use crate::model::graph::Direction;
use crate::model::record::{Departed, Identity, Record};
use crate::model::{AssetPath, Change, ChangeKind, Event, EventKind, Guid, ProjectKind, Result, SubAsset};
use crate::project::pass::scan::Scanned;
use crate::project::pass::{decode_scan, dependents};
use crate::reconcile::{Decision, Seen};

impl Applying<'_> {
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
    pub(super) fn store_known(&mut self, updates: &[Update], removed: &[Box<Record>]) -> Result<u64> {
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
    pub(super) fn store_arrivals(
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

    pub(super) fn count(&mut self, touched: u64) -> Result<()> {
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
}

/// An asset's sub-assets and aliases.
type Parts = (Vec<SubAsset>, Vec<Guid>);

fn parts(record: &Record) -> Parts {
    let scan = decode_scan(&record.scan);
    (scan.sub_assets_of(record.guid), scan.aliases)
}
