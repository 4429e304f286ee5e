//! Two revisions of a project, and which asset of the one is which of the other.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::catalog::analysis::Version;
use crate::model::{AssetPath, AssetType, Result, SidecarFormat};
use crate::tree::past;

/// The ends of a change; `None` for the head is the working tree.
pub(super) struct Range {
    pub base: String,
    pub head: Option<String>,
}

impl Range {
    /// Reads git's `A..B`, and `A...B` for what `B` has done since it parted from `A`.
    pub fn new(root: &Path, base: &str, head: Option<&str>) -> Result<Self> {
        let (None, Some((base, rest))) = (head, base.split_once("..")) else {
            return Ok(Self { base: base.to_owned(), head: head.map(str::to_owned) });
        };
        let head = Some(rest.trim_start_matches('.')).filter(|head| !head.is_empty());
        let base =
            if rest.starts_with('.') { past::merge_base(root, base, head.unwrap_or("HEAD"))? } else { base.to_owned() };
        Ok(Self { base, head: head.map(str::to_owned) })
    }
}

/// The files that git says have changed.
pub(super) enum Touched {
    Only(HashSet<String>),
    /// Between two commits, equal files have equal bytes, so the catalogs alone can tell.
    Unknown,
}

impl Touched {
    /// Whether the file at `path`, or its sidecar, may have changed.
    pub fn includes(&self, path: &str) -> bool {
        let Self::Only(changed) = self else { return true };
        changed.contains(path)
            || SidecarFormat::ALL.iter().any(|format| changed.contains(&format!("{path}{}", format.suffix())))
    }
}

/// One asset, before and after. At least one side is there.
pub(super) type Pair<'a> = (Option<&'a Version>, Option<&'a Version>);

/// Pairs assets by GUID, then by path, then by name and content.
pub(super) fn pair<'a>(before: &'a [Version], after: &'a [Version]) -> Vec<Pair<'a>> {
    // Git knows nothing of a folder that has no sidecar.
    let counts = |asset: &&Version| asset.asset_type != AssetType::Folder || asset.identity.is_real();
    let mut old: Vec<_> = before.iter().filter(counts).collect();
    let mut new: Vec<_> = after.iter().filter(counts).collect();
    let mut pairs = Vec::with_capacity(new.len());
    pair_by(&mut old, &mut new, &mut pairs, |asset| Some(asset.guid));
    pair_by(&mut old, &mut new, &mut pairs, |asset| Some(&asset.path));
    pair_by(&mut old, &mut new, &mut pairs, |asset| {
        (asset.content.size > 0).then(|| (asset.path.file_name(), asset.content))
    });
    pairs.extend(old.into_iter().map(|old| (Some(old), None)));
    pairs.extend(new.into_iter().map(|new| (None, Some(new))));
    pairs
}

fn pair_by<'a, Key: std::hash::Hash + Eq>(
    old: &mut Vec<&'a Version>,
    new: &mut Vec<&'a Version>,
    pairs: &mut Vec<Pair<'a>>,
    key: impl Fn(&'a Version) -> Option<Key>,
) {
    let mut waiting: HashMap<_, _> = old.iter().filter_map(|&asset| Some((key(asset)?, asset))).collect();
    let mut taken = HashSet::new();
    new.retain(|&asset| {
        let Some(partner) = key(asset).and_then(|key| waiting.remove(&key)) else { return true };
        taken.insert(partner.id);
        pairs.push((Some(partner), Some(asset)));
        false
    });
    old.retain(|asset| !taken.contains(&asset.id));
}

/// The new path of each asset that moved, by its old one.
pub(super) fn moves<'a>(pairs: &[Pair<'a>]) -> HashMap<&'a str, &'a AssetPath> {
    let both = pairs.iter().filter_map(|&(old, new)| old.zip(new));
    both.filter(|(old, new)| old.path != new.path).map(|(old, new)| (old.path.as_str(), &new.path)).collect()
}
