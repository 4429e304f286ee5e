//! Resolves references and works out import keys, once every asset has its row.

use std::collections::BTreeSet;
use std::ops::Range;

use super::batches::{BATCH, for_each_prepared};
use super::changes::Update;
use super::findings;
use super::keys::{Keys, apply_texture_roles};
use super::transaction::Transaction;
use crate::catalog::Reader;
use crate::model::{AssetId, Direction, Reference, Result, TextureRole};
use crate::pass::context::Pass;
use crate::pass::describe::Parsed;
use crate::pass::link::{Written, link};
use crate::pass::locator::Locator;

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

    let new_to_link = std::mem::take(&mut transaction.new_to_link);
    let mut batches = new_to_link.chunks(BATCH);
    for_each_prepared(
        transaction,
        || writer.records(batches.next().unwrap_or_default()),
        |record| Parsed::new(pass.setup, record),
        |transaction, asset| store_links(transaction, asset, &asset.scan.references),
    )?;

    let to_link = std::mem::take(&mut transaction.to_link);
    let to_key = std::mem::take(&mut transaction.to_key);
    for id in to_link.union(&to_key).filter(|id| !new_ids.contains(id)) {
        let Some(record) = writer.record(*id)? else { continue };
        let asset = Parsed::new(pass.setup, record);
        if to_link.contains(id) {
            link_again(transaction, &asset)?;
        }
        if to_key.contains(id) {
            Keys::new(pass, &asset, writer.imports_of(*id)?).store(transaction, &asset.record)?;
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
        link_again(transaction, &Parsed::new(transaction.pass.setup, record))?;
    }
    Ok(())
}

fn link_again(transaction: &mut Transaction, asset: &Parsed) -> Result<()> {
    transaction.writer.clear_links(asset.record.id)?;
    transaction.clear_texture_uses(asset.record.id)?;
    let in_source = findings::with_found(transaction.writer, &asset.record, &asset.scan)?;
    store_links(transaction, asset, &in_source)
}

fn store_links(transaction: &mut Transaction, asset: &Parsed, in_source: &[Reference]) -> Result<()> {
    let Transaction { pass, writer, .. } = *transaction;
    let id = asset.record.id;
    transaction.graph_has_changed = true;
    let written = Written { in_source, in_sidecar: &asset.config.sidecar.references, patterns: &asset.scan.patterns };
    let mut uses = link(pass, writer, &mut transaction.locator, &asset.record, written)?;
    if asset.scan.addresses_pixels {
        uses.extend(writer.neighbors(id, Direction::Deps)?.into_iter().map(|image| (image, TextureRole::Sheet)));
    }
    for (texture, role) in uses {
        writer.add_texture_use(id, texture, role)?;
        transaction.used_textures.insert(texture);
    }
    Ok(())
}
