//! What a change between two git revisions touches.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::revisions::{Pair, Range, Touched, moves, pair};
use crate::catalog::questions::Version;
use crate::model::{AssetPath, AssetType, ChangeKind, MissingReference, Result, text};
use crate::project::AssetDb;
use crate::tree::Files;

/// No Git LFS pointer is longer.
const LONGEST_POINTER: u64 = 1024;

/// What a change touches. Every list is by path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Debug, PartialEq, Eq)]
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

impl AssetDb {
    /// What changed from revision `base` to `head`, or with `None` to the working tree, and what
    /// that touches. `base` may also be a range, `A..B` or `A...B`. Nothing is checked out or written.
    ///
    /// # Errors
    /// [`Error::Git`](crate::Error::Git) if git does not know a revision.
    pub fn impact(&self, base: &str, head: Option<&str>) -> Result<Impact> {
        let range = Range::new(self, base, head)?;
        let db = self.at_revision(&range.base)?;
        let (old_files, old_missing) = (db.files(), db.missing_references()?);
        let (before, old_edges) = db.read(|reader| Ok((reader.versions()?, reader.edges(None)?)))?;
        db.advance_to(range.head.as_deref())?;
        let (after, touched) = (db.read(|reader| reader.versions())?, Touched::new(self, &range)?);

        let mut pairs = pair(&before, &after);
        pairs.retain(|&(old, new)| {
            differs(old, new) && old.iter().chain(&new).any(|side| touched.includes(side.path.as_str()))
        });
        let moved = moves(&pairs);
        let today = |path: &AssetPath| moved.get(path.as_str()).map_or(path, |&new| new).clone();

        let mut impact = Impact::default();
        impact.changes.extend(pairs.iter().filter_map(|&pair| change(pair, &*old_files, &*db.files())));
        impact.changes.sort_unstable_by(|a, b| (&a.path, a.kind).cmp(&(&b.path, b.kind)));
        impact.bytes_gained = impact.changes.iter().fold(0, |sum, change| sum.saturating_add(change.bytes_gained));
        impact.guid_changed = guid_changes(&before, &pairs);

        let known: HashSet<_> = old_missing.iter().map(|old| (today(&old.from), &old.written)).collect();
        impact.broken = db.missing_references()?;
        impact.broken.retain(|new| {
            let is_caused = new.was.is_some() || touched.includes(new.from.as_str());
            is_caused && !new.external && !known.contains(&(new.from.clone(), &new.written))
        });

        // Those that needed an old version may have lost their edge to it.
        let replaced: HashSet<_> = pairs.iter().filter_map(|&(old, _)| Some(&old?.path)).collect();
        let bereft: HashSet<_> =
            old_edges.iter().filter(|edge| replaced.contains(&edge.to)).map(|edge| today(&edge.from)).collect();
        db.with_survey(|survey| {
            let changed: Vec<_> = pairs.iter().filter_map(|&(_, new)| Some(new?.id)).collect();
            let bereft: Vec<_> = bereft.iter().filter_map(|path| Some(survey.at(path.as_str())?.id)).collect();
            let mut affected = survey.dependents(changed.iter().chain(&bereft).copied());
            affected.extend(bereft);
            let by_path = |ids: &mut dyn Iterator<Item = &i64>| {
                Vec::from_iter(ids.map(|&id| survey.node(id).path.clone()).collect::<BTreeSet<_>>())
            };
            impact.affected = by_path(&mut affected.iter());
            let is_scene = |id: &&i64| survey.node(**id).asset_type == AssetType::Scene;
            impact.scenes = by_path(&mut affected.iter().chain(&changed).filter(is_scene));
            Ok(impact)
        })
    }
}

impl MissingReference {
    /// A clause that says what it led to and where that is now, or nothing if neither is known.
    pub(crate) fn history(&self, show: impl Fn(&AssetPath) -> String) -> String {
        match (&self.was, &self.now) {
            (Some(was), Some(now)) if was == now => format!(", the old GUID of {}", show(was)),
            (Some(was), Some(now)) => format!(", which was {} and is now {}", show(was), show(now)),
            (Some(was), None) => format!(", which was {}", show(was)),
            (None, _) => String::new(),
        }
    }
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
    let weight = |side: Option<&Version>, files| side.map_or(0, |side| true_size(side, files));
    let bytes_gained = weight(new, new_files) - weight(old, old_files);
    Some(AssetChange { path: new.or(old)?.path.clone(), kind, from, bytes_gained })
}

/// The length of the file, or of the one that it is a Git LFS pointer to.
fn true_size(asset: &Version, files: &dyn Files) -> i64 {
    let claimed = || {
        let bytes =
            files.read(asset.path.as_str(), LONGEST_POINTER).ok().filter(|bytes| text::is_lfs_pointer(bytes))?;
        text::decode(&bytes)
            .lines()
            .find_map(|line| line.strip_prefix("size ")?.parse::<i64>().ok())
            .filter(|&size| size >= 0)
    };
    (1..=LONGEST_POINTER).contains(&asset.content.size).then(claimed).flatten().unwrap_or(asset.content.size as i64)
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
