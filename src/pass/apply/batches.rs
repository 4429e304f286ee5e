//! Keeps the one thread that may write to the catalog free of all other work.

use rayon::prelude::*;

use super::transaction::Transaction;
use crate::model::Result;

/// Few enough that a batch is still in the processor's cache when it is stored.
pub(super) const BATCH: usize = 512;

/// Takes batches from `next` until one is empty. While one is stored, other cores prepare the next.
pub(super) fn for_each_prepared<'a, Item: Send, Prepared: Send>(
    transaction: &mut Transaction<'a>,
    mut next: impl FnMut() -> Result<Vec<Item>>,
    prepare: impl Fn(Item) -> Prepared + Sync,
    mut store: impl FnMut(&mut Transaction<'a>, &Prepared) -> Result<()>,
) -> Result<()> {
    let mut ready = Vec::new();
    let mut stored = Vec::new();
    loop {
        transaction.pass.check_cancelled()?;
        let batch = next()?;
        if batch.is_empty() && ready.is_empty() {
            return Ok(());
        }
        let mut following = Vec::new();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                // Freeing is work too.
                stored.clear();
                following = batch.into_par_iter().map(&prepare).collect();
            });
            ready.iter().try_for_each(|prepared| store(transaction, prepared))
        })?;
        stored = std::mem::replace(&mut ready, following);
    }
}
