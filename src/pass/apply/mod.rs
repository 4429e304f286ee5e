//! Step five: stores what the pass found, in one transaction.

mod assets;
mod batches;
mod changes;
mod findings;
mod folders;
mod hints;
mod keys;
mod links;
mod transaction;

use self::changes::AssetChanges;
use self::transaction::Transaction;
use super::context::Pass;
use super::guesses::GuessChanges;
use super::list::ListedFolders;
use super::read::ReadFiles;
use super::request::{Mode, PassResult};
use crate::catalog::{Ending, Fact, Table, Wait, path_key};
use crate::model::Result;
use crate::reconcile::Decision;
use crate::snapshot::Snapshot;
use crate::workspace::artifacts::Verify;
use crate::workspace::import_keys::changed_outside_inputs;

/// A first index of more assets than this builds its indexes afterwards, which is quicker.
const BULK_LOAD: usize = 4096;

pub(super) fn apply(
    pass: &Pass,
    folders: ListedFolders,
    read: ReadFiles,
    decisions: Vec<Decision>,
    guesses: &GuessChanges,
    result: &mut PassResult,
) -> Result<()> {
    let ReadFiles { live, details, gone, non_assets, distrusted, .. } = read;
    result.report.hashed = details.iter().filter(|details| details.scanned.was_hashed).count() as u64;
    let AssetChanges { updated, removed, added } = AssetChanges::new(pass, live, details, decisions, gone);
    let changed_inputs = pass.catalog.peek(|reader| changed_outside_inputs(reader, pass.files))?;

    let has_changes = !folders.changed.is_empty()
        || !updated.is_empty()
        || added.len() > 0
        || !non_assets.is_empty()
        || !changed_inputs.is_empty();
    if !has_changes && !has_other_work(pass)? {
        result.report.assets = pass.catalog.peek(|reader| reader.fact(Fact::AssetCount))?.unwrap_or(0) as u64;
        result.report.unchanged = result.report.assets;
        return Ok(());
    }

    let is_bulk_load = pass.is_empty && added.len() > BULK_LOAD;
    let if_bulk_load = |tables: &'static [Table]| if is_bulk_load { tables } else { &[] };
    let ending = if pass.request.mode == Mode::DryRun { Ending::RollBack } else { Ending::Commit };
    let has_events = pass.catalog.write(ending, |writer| {
        let mut transaction = Transaction::new(pass, writer, result);
        folders::store_listings(&transaction, folders.changed, &distrusted)?;
        folders::store_non_assets(&mut transaction, &non_assets)?;
        guesses.store(writer)?;

        let tombstone_mark = writer.tombstone_mark()?;
        // Every asset gets its row before any reference is resolved.
        let first_new = writer.last_id()?.plus(1);
        let new_ids = first_new..first_new.plus(added.len());
        transaction.events.expect(removed.len() + added.len());
        transaction.to_link.extend(&pass.request.relink);
        changes::list_before(&mut transaction, &updated, &removed)?;
        assets::remove(&mut transaction, &removed)?;
        let changed_count = assets::update(&mut transaction, &updated)?;
        writer.without_indexes(if_bulk_load(&[Table::Assets, Table::SubAssets]), || {
            assets::add(&mut transaction, added, first_new)
        })?;
        assets::count(&mut transaction, changed_count)?;
        if !pass.is_indexed {
            assets::add_tombstones_from_registry(&transaction)?;
        }

        transaction.queue_path_users()?;
        for path in &changed_inputs {
            writer.forget_outside_input(path)?;
            transaction.to_key.extend(writer.waiting(path_key(path), Wait::Key)?);
        }
        writer.without_indexes(if_bulk_load(&[Table::Dependencies]), || {
            links::link_and_key(&mut transaction, &updated, new_ids.clone())
        })?;
        changes::list_after(&mut transaction, &updated, new_ids)?;
        writer.prune_tombstones_if_due(tombstone_mark)?;
        tidy_artifacts(&transaction)?;
        finish(transaction)
    })?;
    if has_events && ending == Ending::Commit {
        pass.workspace.library.announce();
    }
    Ok(())
}

/// Whether a transaction is needed even though no file has changed.
fn has_other_work(pass: &Pass) -> Result<bool> {
    if pass.visits_everything() || pass.request.mode == Mode::DryRun || !pass.request.relink.is_empty() {
        return Ok(true);
    }
    pass.catalog.peek(|reader| {
        Ok(pass.workspace.artifacts.were_touched(reader)?
            || !links::lacking_variants(pass, reader)?.is_empty()
            || findings::are_waiting(pass, reader)?)
    })
}

/// Makes the artifacts on disk and the imports in the catalog agree. A dry run touches no file.
fn tidy_artifacts(transaction: &Transaction) -> Result<()> {
    let Transaction { pass, writer, .. } = *transaction;
    let artifacts = &pass.workspace.artifacts;
    if !pass.workspace.library.is_on_disk() {
        return Ok(());
    }
    let is_in_doubt = pass.request.rehash || artifacts.were_touched(writer)?;
    if is_in_doubt {
        artifacts.mark_lost_stale(writer, if pass.request.rehash { Verify::Contents } else { Verify::Headers })?;
    }
    if pass.request.mode == Mode::DryRun {
        return Ok(());
    }
    for (guid, variant) in &transaction.retired {
        artifacts.retire(*guid, variant);
    }
    if is_in_doubt {
        artifacts.remove_strays(writer)?;
    }
    artifacts.store_stamp(writer)
}

/// Returns whether there were events.
fn finish(transaction: Transaction) -> Result<bool> {
    let Transaction { pass, writer, result, events, graph_has_changed, .. } = transaction;
    writer.set_fact(Fact::Configuration, pass.setup.fingerprint)?;
    writer.set_fact(Fact::AssetCount, result.report.assets as i64)?;
    if graph_has_changed {
        writer.set_fact(Fact::Generation, writer.fact(Fact::Generation)?.unwrap_or(0) + 1)?;
    }
    if let Some(preview) = pass.request.preview {
        preview(&Snapshot::new(pass.workspace, writer), &mut result.report)?;
    }
    result.report.changes.sort_unstable();
    let has_events = !events.is_empty();
    if has_events && pass.request.mode != Mode::DryRun {
        events.store(writer)?;
    }
    Ok(has_events)
}
