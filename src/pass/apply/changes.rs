//! Sorts the files of a pass into assets that were updated, removed and added, by GUID.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::transaction::Transaction;
use crate::catalog::analysis::Version;
use crate::model::record::Record;
use crate::model::{AssetId, Direction, Problem, Result};
use crate::pass::context::Pass;
use crate::pass::describe::{DecidedFile, describe};
use crate::pass::read::FileDetails;
use crate::reconcile::{Decision, LiveFile};

/// An asset that the catalog had, before and after.
pub(super) struct Update {
    pub old: Box<Record>,
    pub new: Record,
    pub problems: Vec<Problem>,
}

pub(super) struct AssetChanges {
    pub updated: Vec<Update>,
    /// By path.
    pub removed: Vec<Record>,
    /// These become records only a batch at a time, so that a first index never holds them all.
    pub added: Box<dyn ExactSizeIterator<Item = DecidedFile>>,
}

impl AssetChanges {
    /// `files`, `details` and `decisions` have one entry for each live file.
    pub fn new(
        pass: &Pass,
        mut files: Vec<LiveFile>,
        mut details: Vec<FileDetails>,
        mut decisions: Vec<Decision>,
        gone: Vec<Record>,
    ) -> Self {
        let known = files.iter_mut().filter_map(|file| file.known.take());
        let mut unclaimed: FxHashMap<_, _> =
            known.chain(gone.into_iter().map(Box::new)).map(|old| (old.guid, old)).collect();
        let mut old_records = Vec::new();
        let mut positions = FxHashSet::default();
        for (position, decision) in decisions.iter().enumerate() {
            if let Some(old) = unclaimed.remove(&decision.guid) {
                old_records.push(old);
                positions.insert(position);
            }
        }

        let known = (
            take_at(&mut files, &positions),
            take_at(&mut details, &positions),
            take_at(&mut decisions, &positions),
            old_records,
        );
        let update = |(file, details, decision, old): (_, _, _, Box<Record>)| {
            let (new, problems) = describe(pass, DecidedFile { file, details, decision }, Some(&old));
            Update { old, new: new.record, problems }
        };
        let updated = known.into_par_iter().map(update).collect();

        let mut removed: Vec<_> = unclaimed.into_values().map(|old| *old).collect();
        removed.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let added = files.into_iter().zip(details).zip(decisions).map(|((file, details), decision)| DecidedFile {
            file,
            details,
            decision,
        });
        Self { updated, removed, added: Box::new(added) }
    }
}

/// Lists the assets that are about to change, for a caller that asked.
pub(super) fn list_before(transaction: &mut Transaction, updated: &[Update], removed: &[Record]) -> Result<()> {
    if !transaction.pass.request.lists_changes {
        return Ok(());
    }
    let changes = &mut transaction.result.changes;
    for old in updated.iter().filter(|update| *update.old != update.new).map(|update| &*update.old).chain(removed) {
        changes.before.push(old.into());
        changes.former_edges.extend(transaction.writer.edges(Some((old.id, Direction::Users)))?);
    }
    changes.before.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(())
}

/// Lists the assets that have changed or arrived, for a caller that asked.
pub(super) fn list_after(transaction: &mut Transaction, updated: &[Update], new_ids: Range<AssetId>) -> Result<()> {
    if !transaction.pass.request.lists_changes {
        return Ok(());
    }
    let after = &mut transaction.result.changes.after;
    after.extend(updated.iter().filter(|update| *update.old != update.new).map(|update| Version::from(&update.new)));
    for id in (new_ids.start.0..new_ids.end.0).map(AssetId) {
        after.extend(transaction.writer.record(id)?.as_ref().map(Version::from));
    }
    after.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(())
}

/// Removes the items at `positions`, and returns them in order.
fn take_at<T>(items: &mut Vec<T>, positions: &FxHashSet<usize>) -> Vec<T> {
    let mut next = 0..;
    items.extract_if(.., |_| next.next().is_some_and(|position| positions.contains(&position))).collect()
}
