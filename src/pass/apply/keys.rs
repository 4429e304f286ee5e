//! Gives imports the keys that they should have, and textures the warnings about their roles.

use super::batches::{BATCH, for_each_prepared};
use super::transaction::Transaction;
use crate::catalog::Import;
use crate::model::record::Record;
use crate::model::{ProblemCode, Result};
use crate::pass::context::Pass;
use crate::pass::describe::Parsed;
use crate::pass::use_problems::{may_have_use_problems, use_problems};
use crate::workspace::import_keys::{BaseKey, InputResolver, KeyUpdate, base_keys};

/// A watcher cooks this many freshly changed assets ahead of a backlog.
const MAX_NEWLY_STALE: usize = 256;

/// All of an asset's keys that can be worked out without the catalog.
pub(super) struct Keys {
    base: Option<Vec<BaseKey>>,
    existing: Vec<Import>,
}

impl Keys {
    pub fn new(pass: &Pass, asset: &Parsed, existing: Vec<Import>) -> Self {
        Self { base: base_keys(&asset.record, &asset.scan, &asset.config, &pass.request.variants, &existing), existing }
    }

    pub fn store(&self, transaction: &mut Transaction, asset: &Record) -> Result<()> {
        let pass = transaction.pass;
        if !pass.workspace.engine.cooks() {
            return Ok(());
        }
        let resolver = InputResolver { setup: pass.setup, files: pass.files, asset };
        let updated =
            KeyUpdate { resolver, existing: &self.existing }.store(transaction.writer, self.base.as_deref())?;
        transaction.retired.extend(updated.retired.into_iter().map(|variant| (asset.guid, variant)));
        let newly_stale = &mut transaction.result.newly_stale;
        let room = MAX_NEWLY_STALE.saturating_sub(newly_stale.len());
        newly_stale.extend(updated.stale.into_iter().take(room));
        Ok(())
    }
}

/// Keys each texture whose users changed, and replaces its warnings. It comes last, since a texture
/// may have been keyed before its users had their edges.
pub(super) fn apply_texture_roles(transaction: &mut Transaction) -> Result<()> {
    let Transaction { pass, writer, .. } = *transaction;
    if !pass.workspace.engine.cooks() {
        return Ok(());
    }
    let textures = std::mem::take(&mut transaction.used_textures);
    transaction.result.newly_stale.retain(|stale| !textures.contains(&stale.id));
    let mut textures = textures.into_iter();
    let next = || {
        let mut batch = Vec::new();
        while batch.len() < BATCH
            && let Some(id) = textures.next()
        {
            if let Some(record) = writer.record(id)? {
                let uses =
                    if may_have_use_problems(&writer.roles_of(id)?) { writer.texture_uses(id)? } else { Vec::new() };
                batch.push((record, writer.imports_of(id)?, uses));
            }
        }
        Ok(batch)
    };
    let prepare = |(record, imports, uses): (_, _, Vec<_>)| {
        let asset = Parsed::new(pass.setup, record);
        let mut problems = Vec::new();
        if !uses.is_empty()
            && let Some(handler) = asset.config.handler_of(&asset.record).available()
        {
            problems = use_problems(&asset.record.path, &asset.scan, &asset.config.settings(handler, ""), &uses);
        }
        (Keys::new(pass, &asset, imports), asset.record, problems)
    };
    for_each_prepared(transaction, next, prepare, |transaction, (keys, record, problems)| {
        keys.store(transaction, record)?;
        if pass.is_indexed {
            writer.clear_problems_with(record.path.as_str(), ProblemCode::ConflictingUse)?;
        }
        writer.add_problems(record.path.as_str(), problems)
    })
}
