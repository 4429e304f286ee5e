//! The rows of assets that came, changed or went, with their counts and events.

use super::batches::{BATCH, for_each_prepared};
use super::changes::Update;
use super::hints::note_if_uncooked;
use super::keys::Keys;
use super::transaction::Transaction;
use crate::catalog::{Fact, guid_key, path_key};
use crate::engines::Engine;
use crate::model::record::{FormerAsset, Identity, Record};
use crate::model::{
    AssetId, AssetPath, Change, ChangeKind, Direction, Event, EventKind, Guid, Problem, Result, Scan, SubAsset,
};
use crate::pass::describe::{DecidedFile, Parsed, describe};
use crate::pass::history::registered;
use crate::pass::request::Mode;
use crate::workspace::{AssetConfig, Setup};

/// The other GUIDs that lead to an asset.
#[derive(PartialEq)]
struct Parts {
    sub_assets: Vec<SubAsset>,
    aliases: Vec<Guid>,
}

impl Parts {
    fn of(engine: &dyn Engine, record: &Record) -> Self {
        Self::from_scan(engine, record, Scan::decode(&record.scan))
    }

    fn from_scan(engine: &dyn Engine, record: &Record, mut scan: Scan) -> Self {
        engine.add_parts(record, &mut scan);
        Self { sub_assets: scan.sub_assets_of(record.guid), aliases: scan.aliases }
    }
}

pub(super) fn remove(transaction: &mut Transaction, removed: &[Record]) -> Result<()> {
    let writer = transaction.writer;
    // The events come first, while the edges are there to say who depended on each.
    transaction.events.announced.extend(removed.iter().map(|old| old.id));
    for old in removed {
        transaction.events.add_removal(writer, old.id, Event::about(EventKind::Removed, old.guid, &old.path))?;
    }
    for old in removed {
        report_change(transaction, ChangeKind::Removed, &old.path, None);
        transaction.to_link.extend(writer.neighbors(old.id, Direction::Users)?);
        transaction.note_path(&old.path)?;
        transaction.retired.extend(writer.imports_of(old.id)?.into_iter().map(|import| (old.guid, import.variant)));
        // Even an asset that is not cooked may have a thumbnail.
        transaction.retired.push((old.guid, String::new()));
        remove_parts(transaction, old)?;
        transaction.clear_texture_uses(old.id)?;
        writer.delete(old.id)?;
        transaction.graph_has_changed = true;
        // Where an engine gives files no id, a stand-in is all that they ever have.
        let stand_in_counts = old.identity == Identity::Derived && !transaction.pass.workspace.engine.writes_sidecars();
        if old.identity.is_real() || stand_in_counts {
            writer.add_tombstone(&old.into(), None)?;
        }
    }
    Ok(())
}

/// Returns how many of `updates` a user would call a change.
pub(super) fn update(transaction: &mut Transaction, updates: &[Update]) -> Result<u64> {
    // Taking every changed row out before putting any back is what lets two paths swap.
    for Update { old, new, .. } in updates {
        if **old != *new {
            transaction.writer.remove_rows(new.id)?;
        }
    }
    let mut changed_count = 0;
    for Update { old, new, problems } in updates {
        transaction.replace_problems(new.path.as_str(), problems)?;
        note_if_uncooked(transaction, new)?;
        if **old != *new && update_one(transaction, old, new)? {
            changed_count += 1;
        }
        // An earlier version may have found other parts in the same sidecar.
        let engine = transaction.pass.workspace.engine;
        if transaction.pass.is_reconfigured && !engine.writes_sidecars() {
            transaction.writer.clear_parts(new.id)?;
            add_parts(transaction, new.id, &Parts::of(engine, new))?;
        }
    }
    Ok(changed_count)
}

/// Returns whether a user would call it a change.
fn update_one(transaction: &mut Transaction, old: &Record, new: &Record) -> Result<bool> {
    transaction.writer.insert(new)?;
    transaction.graph_has_changed = true;
    let is_moved = old.path != new.path;
    let is_modified = is_modified(transaction.pass.setup, old, new);
    let engine = transaction.pass.workspace.engine;
    let may_have_other_parts = is_moved || old.scan != new.scan || old.sidecar != new.sidecar;
    let has_other_parts = may_have_other_parts && Parts::of(engine, old) != Parts::of(engine, new);
    if is_moved {
        report_change(transaction, ChangeKind::Moved, &new.path, Some(&old.path));
        let event = Event { old_path: Some(old.path.clone()), ..Event::about(EventKind::Moved, new.guid, &new.path) };
        transaction.events.add(Some(new.id), event);
        transaction.remove_orphan(&new.path)?;
        transaction.note_path(&old.path)?;
        transaction.note_path(&new.path)?;
        transaction.writer.remove_former_path(&new.path)?;
        transaction.writer.add_former_path(&old.path, new.id, new.guid)?;
        // Of several assets with one alias, the first by path has it.
        for alias in Parts::of(engine, new).aliases {
            transaction.queue_waiters(guid_key(alias))?;
        }
    }
    if is_modified {
        report_change(transaction, ChangeKind::Modified, &new.path, None);
        transaction.events.add(Some(new.id), Event::about(EventKind::Modified, new.guid, &new.path));
    }
    if old.content != new.content {
        transaction.queue_waiters(path_key(new.path.as_str()))?;
    }
    if is_moved || has_other_parts {
        transaction.to_link.extend(transaction.writer.neighbors(new.id, Direction::Users)?);
    }
    if has_other_parts {
        remove_parts(transaction, old)?;
        add_parts(transaction, new.id, &Parts::of(engine, new))?;
    }
    Ok(is_moved || is_modified)
}

/// A sidecar that only has other comments or spacing modifies nothing.
fn is_modified(setup: &Setup, old: &Record, new: &Record) -> bool {
    let sidecar_meaning = |record: &Record| {
        let sidecar = AssetConfig::of(setup, record).sidecar;
        let targets: Vec<_> =
            sidecar.references.into_iter().map(|reference| (reference.guid, reference.paths)).collect();
        (sidecar.settings, sidecar.variants, targets)
    };
    // A new version of a handler may have other settings, though nobody changed anything.
    let has_other_settings = old.settings_hash != new.settings_hash && old.scan_key == new.scan_key;
    old.content != new.content
        || old.labels != new.labels
        || has_other_settings
        || old.handler != new.handler
        || old.sidecar != new.sidecar && sidecar_meaning(old) != sidecar_meaning(new)
}

/// All that is stored for a new asset, but for its edges.
struct NewAsset {
    record: Record,
    problems: Vec<Problem>,
    parts: Parts,
    keys: Keys,
    has_references: bool,
}

/// Gives the new assets the ids from `first_id` on.
pub(super) fn add(
    transaction: &mut Transaction,
    files: impl Iterator<Item = DecidedFile>,
    first_id: AssetId,
) -> Result<()> {
    let pass = transaction.pass;
    let prepare = |(index, file)| {
        let (parsed, problems) = describe(pass, file, None);
        let keys = Keys::new(pass, &parsed, Vec::new());
        let Parsed { record, scan, config } = parsed;
        let has_references =
            !scan.references.is_empty() || !scan.patterns.is_empty() || !config.sidecar.references.is_empty();
        let parts = Parts::from_scan(pass.workspace.engine, &record, scan);
        NewAsset { record: Record { id: first_id.plus(index), ..record }, problems, parts, keys, has_references }
    };
    let mut files = files.enumerate();
    for_each_prepared(transaction, || Ok(files.by_ref().take(BATCH).collect()), prepare, add_one)
}

fn add_one(transaction: &mut Transaction, asset: &NewAsset) -> Result<()> {
    let new = &asset.record;
    transaction.replace_problems(new.path.as_str(), &asset.problems)?;
    report_change(transaction, ChangeKind::Added, &new.path, None);
    note_if_uncooked(transaction, new)?;
    // Nothing can have been loaded from a catalog that was empty, so no dependents are named.
    let id = if transaction.pass.is_empty { None } else { Some(new.id) };
    transaction.events.add(id, Event::about(EventKind::Added, new.guid, &new.path));
    transaction.writer.insert(new)?;
    transaction.graph_has_changed = true;
    if transaction.pass.is_indexed {
        transaction.writer.remove_tombstone(new.guid)?;
        transaction.remove_orphan(&new.path)?;
        transaction.queue_waiters(guid_key(new.guid))?;
        transaction.note_path(&new.path)?;
        transaction.writer.remove_former_path(&new.path)?;
    }
    if asset.has_references {
        transaction.new_to_link.push(new.id);
    }
    asset.keys.store(transaction, new)?;
    add_parts(transaction, new.id, &asset.parts)
}

/// Fills in the report's totals. `changed_count` is of the assets that were moved or modified.
pub(super) fn count(transaction: &mut Transaction, changed_count: u64) -> Result<()> {
    let report = &mut transaction.result.report;
    report.assets = transaction.writer.fact(Fact::AssetCount)?.unwrap_or(0) as u64 + report.added - report.removed;
    report.unchanged = report.assets - changed_count - report.added;
    Ok(())
}

/// To a fresh clone, the registry is the history of what the tree has lost.
pub(super) fn add_tombstones_from_registry(transaction: &Transaction) -> Result<()> {
    for listed in registered(transaction.pass) {
        if transaction.writer.id_with(listed.guid)?.is_none() {
            transaction.writer.add_tombstone(&listed, None)?;
        }
    }
    Ok(())
}

fn report_change(transaction: &mut Transaction, kind: ChangeKind, path: &AssetPath, from: Option<&AssetPath>) {
    let report = &mut transaction.result.report;
    match kind {
        ChangeKind::Added => report.added += 1,
        ChangeKind::Moved => report.moved += 1,
        ChangeKind::Removed => report.removed += 1,
        _ => report.modified += 1,
    }
    if transaction.pass.request.mode == Mode::DryRun {
        report.changes.push(Change { path: path.clone(), kind, detail: from.map(AssetPath::to_string) });
    }
}

/// Gives `asset` the sub-assets of `scan`, if it has others.
pub(super) fn replace_sub_assets(transaction: &mut Transaction, asset: &Record, scan: &Scan) -> Result<()> {
    let parts = Parts { sub_assets: scan.sub_assets_of(asset.guid), aliases: scan.aliases.clone() };
    if transaction.writer.sub_assets(asset.id)? == parts.sub_assets {
        return Ok(());
    }
    transaction.to_link.extend(transaction.writer.neighbors(asset.id, Direction::Users)?);
    remove_parts(transaction, asset)?;
    add_parts(transaction, asset.id, &parts)
}

fn remove_parts(transaction: &Transaction, old: &Record) -> Result<()> {
    let writer = transaction.writer;
    for part in writer.sub_assets(old.id)? {
        let former = FormerAsset { guid: part.guid, path: old.path.clone(), content: old.content, sidecar: None };
        writer.add_tombstone(&former, Some(&format!("{} `{}`", part.kind, part.name)))?;
    }
    writer.clear_parts(old.id)
}

fn add_parts(transaction: &mut Transaction, id: AssetId, parts: &Parts) -> Result<()> {
    transaction.writer.add_parts(id, &parts.sub_assets, &parts.aliases)?;
    if transaction.pass.is_indexed {
        for guid in parts.sub_assets.iter().map(|part| part.guid).chain(parts.aliases.iter().copied()) {
            transaction.writer.remove_tombstone(guid)?;
            transaction.queue_waiters(guid_key(guid))?;
        }
    }
    Ok(())
}
