//! Resolves references and works out import keys, once every asset has its row.

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;

use super::changes::Update;
use super::findings;
use super::transaction::{BATCH, Transaction};
use crate::catalog::{Import, Reader};
use crate::model::record::Record;
use crate::model::{AssetId, Direction, ProblemCode, Reference, Result, Scan, TextureRole};
use crate::pass::context::Pass;
use crate::pass::link::{Written, link};
use crate::pass::locator::Locator;
use crate::pass::use_problems::use_problems;
use crate::workspace::import_keys::{InputResolver, KeyUpdate};
use crate::workspace::{AssetConfig, Setup};

/// A watcher cooks this many freshly changed assets ahead of a backlog.
const MAX_NEWLY_STALE: usize = 256;

/// A record with its scan and its sidecar parsed, which is worth doing on all cores.
struct Parsed<'a> {
    record: &'a Record,
    scan: Scan,
    config: AssetConfig<'a>,
}

impl<'a> Parsed<'a> {
    fn new(setup: &'a Setup, record: &'a Record) -> Self {
        Self { record, scan: Scan::decode(&record.scan), config: AssetConfig::of(setup, record) }
    }
}

/// Each asset that has no import yet in a variant that was asked for.
pub(super) fn lacking_variants(pass: &Pass, reader: &Reader) -> Result<Vec<AssetId>> {
    let mut ids = Vec::new();
    for variant in &pass.request.variants {
        ids.extend(reader.lacking_variant(variant)?);
    }
    Ok(ids)
}

pub(super) fn link_and_key(transaction: &mut Transaction, updates: &[Update], new_ids: Range<AssetId>) -> Result<()> {
    let Transaction { pass, writer, .. } = *transaction;
    transaction.locator = Locator::new(writer, transaction.result.report.assets)?;
    transaction.to_key.extend(lacking_variants(pass, writer)?);
    for Update { old, new, .. } in updates {
        if pass.is_reconfigured || **old != *new {
            transaction.to_link.insert(new.id);
            transaction.to_key.insert(new.id);
        }
        // Reading it again replaced all its problems.
        if new.role.is_some() {
            transaction.used_textures.insert(new.id);
        }
    }

    let mut first = new_ids.start;
    while first < new_ids.end {
        pass.check_cancelled()?;
        let records = writer.records_between(first, first.plus(BATCH - 1))?;
        let batch: Vec<_> = records.par_iter().map(|record| Parsed::new(pass.setup, record)).collect();
        for asset in &batch {
            store_links(transaction, asset)?;
            store_keys(transaction, asset, Vec::new())?;
        }
        first = first.plus(BATCH);
    }

    let to_link = std::mem::take(&mut transaction.to_link);
    let to_key = std::mem::take(&mut transaction.to_key);
    for id in to_link.union(&to_key).filter(|id| !new_ids.contains(id)) {
        let Some(record) = writer.record(*id)? else { continue };
        let asset = Parsed::new(pass.setup, &record);
        if to_link.contains(id) {
            writer.clear_links(record.id)?;
            transaction.clear_texture_uses(record.id)?;
            store_links(transaction, &asset)?;
        }
        if to_key.contains(id) {
            store_keys(transaction, &asset, writer.imports_of(record.id)?)?;
        }
    }
    link_findings(transaction, &to_key)?;
    apply_texture_roles(transaction)
}

/// Comes after the keys, which decide whose findings still count.
fn link_findings(transaction: &mut Transaction, rekeyed: &BTreeSet<AssetId>) -> Result<()> {
    findings::apply(transaction, rekeyed)?;
    for id in std::mem::take(&mut transaction.to_link) {
        let Some(record) = transaction.writer.record(id)? else { continue };
        transaction.writer.clear_links(id)?;
        transaction.clear_texture_uses(id)?;
        store_links(transaction, &Parsed::new(transaction.pass.setup, &record))?;
    }
    Ok(())
}

fn store_links(transaction: &mut Transaction, asset: &Parsed) -> Result<()> {
    transaction.graph_has_changed = true;
    let in_source = findings::with_found(transaction.writer, asset.record, &asset.scan)?;
    let written =
        Written { in_source: &in_source, in_sidecar: &asset.config.sidecar.references, patterns: &asset.scan.patterns };
    link(transaction.pass, transaction.writer, &mut transaction.locator, asset.record, written)?;
    queue_used_textures(transaction, asset, &in_source)
}

/// Call it once `user` has its edges.
fn queue_used_textures(transaction: &mut Transaction, user: &Parsed, references: &[Reference]) -> Result<()> {
    let writer = transaction.writer;
    let id = user.record.id;
    if user.scan.addresses_pixels {
        for image in writer.neighbors(id, Direction::Deps)? {
            writer.add_texture_use(id, image, TextureRole::Sheet)?;
        }
    }
    if user.scan.addresses_pixels || references.iter().any(|reference| reference.role.is_some()) {
        transaction.used_textures.extend(writer.textures_used_by(id)?);
    }
    Ok(())
}

/// Keys each texture whose users changed, and replaces its warnings. It comes last, since a texture
/// may have been keyed before its users had their edges.
fn apply_texture_roles(transaction: &mut Transaction) -> Result<()> {
    let Transaction { pass, writer, .. } = *transaction;
    if !pass.workspace.engine.cooks() {
        return Ok(());
    }
    let textures = std::mem::take(&mut transaction.used_textures);
    transaction.result.newly_stale.retain(|stale| !textures.contains(&stale.id));
    for id in textures {
        let Some(record) = writer.record(id)? else { continue };
        let asset = Parsed::new(pass.setup, &record);
        store_keys(transaction, &asset, writer.imports_of(id)?)?;

        let owner = record.path.as_str();
        writer.clear_problems_with(owner, ProblemCode::ConflictingUse)?;
        if let Some(handler) = asset.config.handler_of(&record).available() {
            let effective = asset.config.settings(handler, "");
            writer
                .add_problems(owner, &use_problems(&record.path, &asset.scan, &effective, &writer.texture_uses(id)?))?;
        }
    }
    Ok(())
}

fn store_keys(transaction: &mut Transaction, asset: &Parsed, existing: Vec<Import>) -> Result<()> {
    let pass = transaction.pass;
    if !pass.workspace.engine.cooks() {
        return Ok(());
    }
    let resolver = InputResolver { setup: pass.setup, files: pass.files, asset: asset.record };
    let update = KeyUpdate { resolver, scan: &asset.scan, config: &asset.config, existing };
    let updated = update.store(transaction.writer, &pass.request.variants)?;
    transaction.retired.extend(updated.retired.into_iter().map(|variant| (asset.record.guid, variant)));
    updated.failures.into_iter().for_each(|event| transaction.events.add(None, event));
    let newly_stale = &mut transaction.result.newly_stale;
    let room = MAX_NEWLY_STALE.saturating_sub(newly_stale.len());
    newly_stale.extend(updated.stale.into_iter().take(room));
    Ok(())
}
