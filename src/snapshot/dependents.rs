//! Which assets an event tells its listeners to reload.

use rustc_hash::FxHashSet;

use crate::catalog::Reader;
use crate::model::{AssetId, EdgeKind, Guid, Result};

/// The assets to reload with asset `id`: its users, and the users of whatever takes it as an
/// input. An asset in `announced` names its own dependents, which keeps a long chain linear.
pub(crate) fn dependents(reader: &Reader, id: AssetId, announced: &FxHashSet<AssetId>) -> Result<Vec<Guid>> {
    let mut found = Vec::new();
    let mut pending = vec![id];
    let mut expanded = FxHashSet::default();
    while let Some(next) = pending.pop() {
        for (user, guid, kind) in reader.uses_of(next)?.into_iter().filter(|(user, ..)| *user != id) {
            found.push(guid);
            if kind == EdgeKind::Input && !announced.contains(&user) && expanded.insert(user) {
                pending.push(user);
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}
