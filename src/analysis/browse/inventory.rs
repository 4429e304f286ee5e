//! Every asset in brief, in memory and by path, so that a folder is one slice of it.
//!
//! Pure. It makes any page of any folder in any order cheap, where SQL would sort for each page.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use super::natural::natural_key;
use crate::catalog::browse::Brief;
use crate::model::tally::{commonest_first, tally};
use crate::model::{AssetType, fold};

/// The order of a list of assets. Ties go as in [`Natural`](Self::Natural).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BrowseOrder {
    /// By the bytes of the path.
    #[default]
    Path,
    /// By file name, in any case, with `frame2` before `frame10`.
    Name,
    /// By type.
    Type,
    /// Largest first.
    Size,
    /// By path, in any case, with `frame2` before `frame10`.
    Natural,
    /// The best matches of the [search](crate::BrowseOptions::search) first, and equal ones by name.
    BestMatch,
}

/// A folder, with the totals of all that lies below it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Folder {
    /// From the project root.
    pub path: String,
    /// The number of assets.
    pub assets: usize,
    /// Their source bytes.
    pub size: u64,
    /// Whether it holds a folder with assets.
    pub has_folders: bool,
}

pub(crate) struct Inventory {
    assets: Vec<Brief>,
    labels: Vec<(String, usize)>,
    /// By [`BrowseOrder`]: positions in `assets`, sorted on first use.
    orders: [OnceLock<Vec<usize>>; 6],
}

impl Inventory {
    pub fn new(mut assets: Vec<Brief>, label_sets: Vec<(Vec<String>, usize)>) -> Self {
        assets.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        // Searches ignore case, so `Hero` and `hero` are one label.
        let mut labels = BTreeMap::new();
        for (set, count) in label_sets {
            for label in set {
                labels.entry(fold(&label)).or_insert((label, 0)).1 += count;
            }
        }
        Self { assets, labels: commonest_first(labels.into_values()), orders: Default::default() }
    }

    /// Each label and the number of assets that have it, commonest first.
    pub fn labels(&self) -> &[(String, usize)] {
        &self.labels
    }

    /// The number of assets of each type, commonest first.
    pub fn types(&self) -> Vec<(AssetType, usize)> {
        tally(self.assets.iter().map(|asset| asset.asset_type))
    }

    pub fn subtree<'a>(&'a self, folder: &'a str) -> Subtree<'a> {
        Subtree { path: folder, assets: &self.assets[below(&self.assets, folder)] }
    }

    /// All assets below `folder`. It knows of no search, so every asset is an equally good match.
    pub fn listed(&self, folder: &str, order: BrowseOrder) -> impl Iterator<Item = &Brief> {
        let wanted = below(&self.assets, folder);
        self.sorted(order).iter().filter(move |at| wanted.contains(at)).map(|&at| &self.assets[at])
    }

    fn sorted(&self, order: BrowseOrder) -> &[usize] {
        self.orders[order as usize].get_or_init(|| {
            let mut positions: Vec<usize> = match order {
                BrowseOrder::Path | BrowseOrder::Natural => (0..self.assets.len()).collect(),
                _ => self.sorted(BrowseOrder::Natural).to_vec(),
            };
            let name = |at: usize| self.assets[at].path.rsplit('/').next().unwrap_or_default();
            match order {
                BrowseOrder::Path => {}
                BrowseOrder::Natural => positions.sort_by_cached_key(|&at| natural_key(&self.assets[at].path)),
                BrowseOrder::Name | BrowseOrder::BestMatch => positions.sort_by_cached_key(|&at| natural_key(name(at))),
                BrowseOrder::Type => positions.sort_by_key(|&at| self.assets[at].asset_type),
                BrowseOrder::Size => positions.sort_by_key(|&at| Reverse(self.assets[at].size)),
            }
            positions
        })
    }
}

/// A folder and all the assets below it.
#[derive(Clone, Copy)]
pub(crate) struct Subtree<'a> {
    /// Empty for the project root.
    pub path: &'a str,
    pub assets: &'a [Brief],
}

/// What lies directly in a folder.
pub(super) enum Child<'a> {
    Asset(&'a Brief),
    Folder(Subtree<'a>),
}

impl<'a> Subtree<'a> {
    pub fn size(self) -> u64 {
        self.assets.iter().map(|asset| asset.size).sum()
    }

    /// The folders directly in this one, by name in any case.
    pub fn folders(self) -> Vec<Folder> {
        let summary = |folder: Subtree| Folder {
            path: folder.path.to_owned(),
            assets: folder.assets.len(),
            size: folder.size(),
            has_folders: folder.subtrees().next().is_some(),
        };
        let mut folders: Vec<_> = self.subtrees().map(summary).collect();
        folders.sort_by_cached_key(|folder| natural_key(&folder.path));
        folders
    }

    pub(super) fn children(self) -> impl Iterator<Item = Child<'a>> {
        let start = if self.path.is_empty() { 0 } else { self.path.len() + 1 };
        let mut rest = self.assets;
        std::iter::from_fn(move || {
            let first = rest.first()?;
            let Some(length) = first.path[start..].find('/') else {
                rest = &rest[1..];
                return Some(Child::Asset(first));
            };
            let path = &first.path[..start + length];
            let assets;
            (assets, rest) = rest.split_at(below(rest, path).end);
            Some(Child::Folder(Self { path, assets }))
        })
    }

    fn subtrees(self) -> impl Iterator<Item = Self> {
        self.children().filter_map(|child| match child {
            Child::Folder(folder) => Some(folder),
            Child::Asset(_) => None,
        })
    }
}

fn below(assets: &[Brief], folder: &str) -> Range<usize> {
    if folder.is_empty() {
        return 0..assets.len();
    }
    let prefix = format!("{folder}/");
    let start = assets.partition_point(|asset| *asset.path < *prefix);
    start..start + assets[start..].partition_point(|asset| asset.path.starts_with(&prefix))
}
