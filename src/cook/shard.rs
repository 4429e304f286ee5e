//! Splits imports among machines that do not talk to each other.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use crate::catalog::StaleImport;
use crate::model::AssetId;

/// The assets of share `share` of `shares`. `imports` is every import, stale or not, in an order
/// that all machines agree on. The costliest goes first, each to the share with least to do.
pub(super) fn share_of(mut imports: Vec<StaleImport>, share: u32, shares: u32) -> HashSet<AssetId> {
    imports.sort_by_key(|import| Reverse(import.cost));
    let mut loads: BinaryHeap<_> = (1..=shares).take(imports.len()).map(|share| Reverse((0_u64, share))).collect();
    let mut own = HashSet::new();
    for import in imports {
        let Some(Reverse((load, lightest))) = loads.pop() else { break };
        if lightest == share {
            own.insert(import.id);
        }
        loads.push(Reverse((load.saturating_add(import.work()), lightest)));
    }
    own
}
