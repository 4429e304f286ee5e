//! What a change between two git revisions touches.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::pairing::{Pair, Range, moves, pair};
use super::scratch::{Comparison, compare};
use crate::catalog::Reader;
use crate::catalog::analysis::{Node, Version};
use crate::engines::Fault;
use crate::model::listing::ancestors;
use crate::model::{AssetId, AssetPath, AssetType, ChangeKind, MissingReference, Result};
use crate::pass::Changes;
use crate::snapshot::sizes::true_size;
use crate::snapshot::{self, problems};
use crate::tree::Files;
use crate::workspace::Workspace;

/// What a change touches. Every list is by path.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Impact {
    /// The assets that were added, removed or moved, or whose content or sidecar changed.
    pub changes: Vec<AssetChange>,
    /// The assets that need one of those, however indirectly, or that needed one that is gone.
    pub affected: Vec<AssetPath>,
    /// The scenes that changed or are affected.
    pub scenes: Vec<AssetPath>,
    /// The references that lead nowhere now, and did not before.
    pub broken: Vec<MissingReference>,
    /// The assets that have another GUID than they had.
    pub guid_changed: Vec<AssetPath>,
    /// The source bytes gained; negative if more were lost.
    pub bytes_gained: i64,
}

/// One asset that differs between two revisions.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct AssetChange {
    /// Where it is, or for a removed asset where it was.
    pub path: AssetPath,
    /// Added, modified, moved or removed. A moved asset may have been modified too.
    pub kind: ChangeKind,
    /// Where a moved asset was.
    pub from: Option<AssetPath>,
    /// The source bytes gained. A Git LFS pointer counts as the file that it stands for.
    pub bytes_gained: i64,
}

pub(crate) fn impact(workspace: &Workspace, base: &str, head: Option<&str>) -> Result<Impact> {
    compare(workspace, &Range::new(&workspace.root, base, head)?, impact_of)
}

fn impact_of(comparison: &Comparison) -> Result<Impact> {
    let Comparison { scratch, touched, .. } = comparison;
    let old_files = scratch.files();
    let (old_missing, old_faults) = snapshot::read(scratch, |old| {
        Ok((problems::missing_references(old, None)?, old.engine.audit(old.catalog, &*old.files)?))
    })?;
    let Changes { before, after, former_edges } = comparison.advance()?;

    snapshot::read(scratch, |snapshot| {
        let catalog = snapshot.catalog;
        let mut pairs = pair(&before, &after);
        pairs.retain(|&(old, new)| {
            differs(old, new) && old.iter().chain(&new).any(|side| touched.includes(side.path.as_str()))
        });
        let moved = moves(&pairs);
        let path_now = |path: &AssetPath| moved.get(path.as_str()).map_or(path, |&new| new).clone();

        let mut impact = Impact::default();
        impact.changes.extend(pairs.iter().filter_map(|&pair| change(pair, &*old_files, &*snapshot.files)));
        impact.changes.sort_unstable_by(|a, b| (&a.path, a.kind).cmp(&(&b.path, b.kind)));
        impact.bytes_gained = impact.changes.iter().fold(0, |sum, change| sum.saturating_add(change.bytes_gained));
        impact.guid_changed = guid_changes(&before, &pairs);

        let already_broken: HashSet<_> = old_missing.iter().map(|old| (path_now(&old.from), &old.written)).collect();
        impact.broken = problems::missing_references(snapshot, None)?;
        impact.broken.retain(|new| {
            let is_caused = new.was.is_some() || touched.includes(new.from.as_str());
            is_caused && !new.external && !already_broken.contains(&(new.from.clone(), &new.written))
        });

        // Those that needed an old version may have lost their edge to it.
        let replaced: HashSet<_> = pairs.iter().filter_map(|&(old, _)| Some(&old?.path)).collect();
        let mut former_users = Vec::new();
        for edge in former_edges.iter().filter(|edge| replaced.contains(&edge.to)) {
            former_users.extend(catalog.node_at(path_now(&edge.from).as_str())?);
        }
        let changed: Vec<_> = pairs.iter().filter_map(|&(_, new)| new).collect();
        let affected = with_dependents(catalog, former_users, &changed)?;

        let old_faults: HashSet<_> = old_faults.iter().map(|old| (path_now(&old.asset), &old.problem.target)).collect();
        let mut faults = snapshot.engine.audit(snapshot.catalog, &*snapshot.files)?;
        faults.retain(|new| {
            let is_involved = affected.contains_key(&new.asset) || touched.includes(new.asset.as_str());
            is_involved && !old_faults.contains(&(new.asset.clone(), &new.problem.target))
        });
        impact.broken.extend(faults.into_iter().filter_map(broken_reference));
        impact.broken.sort_unstable();

        let involved = affected.iter().chain(changed.iter().map(|new| (&new.path, &new.asset_type)));
        let scenes: BTreeSet<_> =
            involved.filter(|(_, kind)| **kind == AssetType::Scene).map(|(path, _)| path).collect();
        impact.scenes = scenes.into_iter().cloned().collect();
        impact.affected = affected.into_keys().collect();
        Ok(impact)
    })
}

fn broken_reference(fault: Fault) -> Option<MissingReference> {
    Some(MissingReference {
        from: fault.asset,
        written: fault.missing?,
        guid: None,
        file: AssetPath::trusted(fault.problem.path),
        line: fault.problem.line,
        was: None,
        now: None,
        external: false,
    })
}

/// `users`, and all that needs them or one of `changed`, however indirectly. To need a folder is to need all in it.
fn with_dependents(
    catalog: &Reader,
    mut users: Vec<Node>,
    changed: &[&Version],
) -> Result<BTreeMap<AssetPath, AssetType>> {
    let mut seen_folders = HashSet::new();
    let mut users_of = |id: AssetId, path: &AssetPath| -> Result<Vec<Node>> {
        let mut users = catalog.user_nodes(id)?;
        for folder in ancestors(path.folder()).take_while(|folder| seen_folders.insert((*folder).to_owned())) {
            if let Some(folder) = catalog.id_at(folder)? {
                users.extend(catalog.user_nodes(folder)?);
            }
        }
        Ok(users)
    };
    for asset in changed {
        users.extend(users_of(asset.id, &asset.path)?);
    }
    let mut found = BTreeMap::new();
    while let Some(user) = users.pop() {
        if found.insert(user.path.clone(), user.asset_type).is_none() {
            users.extend(users_of(user.id, &user.path)?);
        }
    }
    Ok(found)
}

fn differs(old: Option<&Version>, new: Option<&Version>) -> bool {
    let essence =
        |side: Option<&Version>| side.map(|side| (side.path.clone(), side.content, side.sidecar, side.identity));
    essence(old) != essence(new)
}

fn change((old, new): Pair, old_files: &dyn Files, new_files: &dyn Files) -> Option<AssetChange> {
    let from = old.zip(new).filter(|(old, new)| old.path != new.path).map(|(old, _)| old.path.clone());
    let kind = match (old, new, &from) {
        (None, ..) => ChangeKind::Added,
        (_, None, _) => ChangeKind::Removed,
        (.., Some(_)) => ChangeKind::Moved,
        _ => ChangeKind::Modified,
    };
    let weight =
        |side: Option<&Version>, files| side.map_or(0, |side| true_size(files, &side.path, side.content.size) as i64);
    let bytes_gained = weight(new, new_files) - weight(old, old_files);
    Some(AssetChange { path: new.or(old)?.path.clone(), kind, from, bytes_gained })
}

fn guid_changes(before: &[Version], pairs: &[Pair]) -> Vec<AssetPath> {
    let was_at: HashMap<_, _> = before.iter().map(|old| (&old.path, old)).collect();
    let mut changed = BTreeSet::new();
    for (old, new) in pairs.iter().filter_map(|&(old, new)| Some((old?, new?))) {
        // Two files that keep their content and swap sidecars are paired as two moves.
        let unmoved =
            was_at.get(&new.path).copied().filter(|there| there.content == new.content && old.content != new.content);
        let old = unmoved.unwrap_or(old);
        if old.identity.is_real() && old.guid != new.guid {
            changed.insert(new.path.clone());
        }
    }
    changed.into_iter().collect()
}
