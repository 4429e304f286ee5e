//! Gives assets the references and sub-assets that their cooks found.
//!
//! A cook only stores its findings. Resolving them is a pass's work, like that of any other reference.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::assets::replace_sub_assets;
use super::transaction::Transaction;
use crate::catalog::Reader;
use crate::import::Findings;
use crate::model::record::Record;
use crate::model::{AssetId, Event, Reference, Result, Scan};
use crate::pass::context::Pass;
use crate::workspace::Origin;

/// Whether a cook has left findings for a pass to apply.
pub(super) fn are_waiting(pass: &Pass, reader: &Reader) -> Result<bool> {
    Ok(!pass.setup.config.commands.is_empty() && !reader.with_new_findings()?.is_empty())
}

/// The references in a source, then those that its cooks found.
pub(super) fn with_found<'a>(reader: &Reader, asset: &Record, scan: &'a Scan) -> Result<Cow<'a, [Reference]>> {
    let mut references = Cow::Borrowed(scan.references());
    // Only commands have findings.
    if !asset.scan_key.is_from_code() {
        for (_, findings) in reader.findings(asset.id)? {
            references.to_mut().extend(Findings::decode(&findings).into_references());
        }
    }
    Ok(references)
}

/// Applies new findings, and looks again at those of the assets in `rekeyed`, whose imports may
/// have gone or turned stale. Each such asset is queued to be linked.
pub(super) fn apply(transaction: &mut Transaction, rekeyed: &BTreeSet<AssetId>) -> Result<()> {
    let Transaction { pass, writer, .. } = *transaction;
    let new = BTreeSet::from_iter(writer.with_new_findings()?);
    for &id in new.union(rekeyed) {
        if !writer.has_findings(id)? {
            continue;
        }
        let Some(asset) = writer.record(id)? else { continue };
        if pass.setup.handlers.named(&asset.handler).is_some_and(|handler| handler.origin != Origin::Command) {
            writer.clear_findings(id)?;
        }
        let held_back = writer.cooked_with_new_findings(id)?;
        writer.settle_findings(id)?;
        replace_sub_assets(transaction, &asset, &scan_with_found_parts(writer, &asset)?)?;
        transaction.to_link.insert(id);

        // The cook held this back, so that a listener who hears of the import sees its edges too.
        for variant in held_back {
            transaction.events.add(Some(id), Event::imported(asset.guid, &asset.path, &variant));
        }
    }
    Ok(())
}

/// An asset has one list of parts, so only the default variant has a say.
fn scan_with_found_parts(reader: &Reader, asset: &Record) -> Result<Scan> {
    let mut scan = Scan::decode(&asset.scan);
    if let Some((_, findings)) = reader.findings(asset.id)?.iter().find(|(variant, _)| variant.is_empty()) {
        let found = Findings::decode(findings).sub_assets;
        if !found.is_empty() {
            scan.sub_assets = found;
        }
    }
    Ok(scan)
}
