//! Which assets an event tells its listeners to reload.

use rustc_hash::FxHashSet;

use crate::catalog::Reader;
use crate::model::{AssetId, EdgeKind, Guid, Result};

/// The assets to reload with asset `id`: its users, and the users of whatever takes it as an
/// input. A user's own inputs count as part of it, so a texture names the OBJ that uses it through
/// an MTL. An asset in `announced` names its own dependents, which keeps a long chain linear.
pub(crate) fn dependents(reader: &Reader, id: AssetId, announced: &FxHashSet<AssetId>) -> Result<Vec<Guid>> {
    let mut found = Vec::new();
    // Each with whether its artifact changes, or it only refers to one that does.
    let mut pending = vec![(id, true)];
    let mut expanded = FxHashSet::default();
    while let Some((next, is_changed)) = pending.pop() {
        for (user, guid, kind) in reader.uses_of(next)?.into_iter().filter(|(user, ..)| *user != id) {
            let is_input = kind == EdgeKind::Input;
            if !is_changed && !is_input {
                continue;
            }
            found.push(guid);
            let step = (user, is_changed && is_input);
            if !announced.contains(&user) && expanded.insert(step) {
                pending.push(step);
            }
        }
    }
    found.extend(reader.users_of_folders_above(id)?);
    found.sort_unstable();
    found.dedup();
    Ok(found)
}
