//! What the whole game weighs: by root and by bundle, with what several of them hold.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::size::Scale;
use crate::catalog::analysis::Node;
use crate::model::{Asset, AssetId, AssetType, Problem, ProblemCode, Result};
use crate::snapshot::Snapshot;
use crate::snapshot::blind_spots::blind_spots;
use crate::snapshot::roots::roots;

/// How many holders of one asset are named.
const MAX_NAMED: usize = 20;

/// The source bytes that the roots and the bundles reach.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Shipped {
    /// The bytes of all of it, each file counted once.
    pub total: u64,
    /// The number of files in `total`.
    pub assets: u64,
    /// The bytes that further copies in bundles add to `total`.
    pub duplicated: u64,
    /// The roots of the game itself, the heaviest first.
    pub roots: Vec<ShippedGroup>,
    /// Unity's Addressables groups and asset bundles, the heaviest first.
    pub bundles: Vec<ShippedGroup>,
    /// The files that several roots or bundles hold: those that waste most first, then the largest.
    pub shared: Vec<SharedAsset>,
    /// Why the figures may be too low.
    pub incomplete: Vec<Problem>,
}

/// A root or a bundle, with all that it pulls in.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ShippedGroup {
    /// A root's path, or a bundle's name.
    pub name: String,
    /// Its bytes.
    pub total: u64,
    /// The part that no other root or bundle holds.
    pub exclusive: u64,
    /// The number of files in `total`.
    pub assets: u64,
}

/// A file that several roots or bundles hold.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SharedAsset {
    /// The file.
    pub asset: Asset,
    /// How many hold it.
    pub holders: u64,
    /// The names of the first 20 of them, bundles before roots.
    pub held_by: Vec<String>,
    /// How often it ships: once in each bundle, and once for all roots.
    pub copies: u64,
}

impl SharedAsset {
    /// The bytes of all its copies but one.
    pub fn wasted(&self) -> u64 {
        self.asset.size.saturating_mul(self.copies - 1)
    }
}

/// Who holds one asset.
#[derive(Clone, Default)]
struct Holding {
    bundles: u64,
    roots: u64,
    /// The positions of the first holders, bundles counted before roots.
    first: Vec<usize>,
}

pub(crate) fn shipped(snapshot: &Snapshot) -> Result<Shipped> {
    let Snapshot { catalog, engine, files, .. } = snapshot;
    let setup = snapshot.setup()?;
    let scale = Scale::load(snapshot)?;
    let graph = &scale.graph;
    let bundles = engine.bundles(catalog, &**files, graph)?;
    let mut roots = engine.shipped_roots(catalog, &**files, graph, roots(snapshot)?.ids()?)?;
    roots.sort_unstable_by_key(|&id| &graph.node(id).path);
    roots.dedup();

    let mut walker = Walker::new(snapshot, &scale, bundles.iter().flat_map(|bundle| &bundle.entries))?;
    let is_packed = |node: &&Node| node.asset_type != AssetType::Folder && !setup.layout.is_code(node.path.as_str());
    let of_bundles = bundles.iter().map(|bundle| (bundle.name.clone(), bundle.entries.clone()));
    let of_roots = roots.iter().map(|&id| (graph.node(id).path.to_string(), vec![id]));
    let mut holdings = graph.table(Holding::default());
    let mut holders = Vec::new();
    for (position, (name, starts)) in of_bundles.chain(of_roots).enumerate() {
        let is_bundle = position < bundles.len();
        let mut holder = ShippedGroup { name, total: 0, exclusive: 0, assets: 0 };
        for node in walker.walk(starts, is_bundle).into_iter().map(|id| graph.node(id)).filter(is_packed) {
            // A bundle holds no code: it names scripts that are built into the game.
            if is_bundle && node.asset_type == AssetType::Script {
                continue;
            }
            holder.total += node.size;
            holder.assets += 1;
            let holding = &mut holdings[node.id.index()];
            if is_bundle {
                holding.bundles += 1;
            } else {
                holding.roots += 1;
            }
            if holding.first.len() < MAX_NAMED {
                holding.first.push(position);
            }
        }
        holders.push(holder);
    }

    let held: Vec<_> = graph.nodes.iter().filter(|node| !holdings[node.id.index()].first.is_empty()).collect();
    let mut shared = Vec::new();
    for node in &held {
        let holding = &holdings[node.id.index()];
        if let [only] = holding.first[..] {
            holders[only].exclusive += node.size;
        } else if let Some(mut asset) = catalog.asset(node.id)? {
            asset.size = node.size;
            shared.push(SharedAsset {
                asset,
                holders: holding.bundles + holding.roots,
                held_by: holding.first.iter().map(|&position| holders[position].name.clone()).collect(),
                copies: holding.bundles + holding.roots.min(1),
            });
        }
    }
    shared.sort_by_key(|file| Reverse((file.wasted(), file.asset.size)));

    let mut incomplete = Vec::new();
    if holders.is_empty() {
        let (path, _) = engine.no_roots_message();
        let message = "no root is known\nName the assets that the game starts from as `roots` in Assets.toml.";
        incomplete.push(Problem::new(ProblemCode::Unsupported, path, message));
    }
    let ships = |path: &str| graph.at(path).is_some_and(|node| walker.has_reached(node.id));
    incomplete
        .extend(blind_spots(snapshot)?.into_iter().filter(|spot| ships(spot.user.as_str())).map(|spot| spot.problem));

    let roots = holders.split_off(bundles.len());
    Ok(Shipped {
        total: held.iter().map(|node| node.size).sum(),
        assets: held.len() as u64,
        duplicated: shared.iter().map(SharedAsset::wasted).fold(0, u64::saturating_add),
        roots: heaviest_first(roots),
        bundles: heaviest_first(holders),
        shared,
        incomplete,
    })
}

fn heaviest_first(mut holders: Vec<ShippedGroup>) -> Vec<ShippedGroup> {
    holders.retain(|holder| holder.assets > 0);
    holders.sort_by_key(|holder| Reverse(holder.total));
    holders
}

/// Walks from one holder after another.
struct Walker<'a> {
    scale: &'a Scale,
    /// The assets that some bundle lists.
    entries: HashSet<AssetId>,
    /// The edges that name their target without pointing at an object of it, as an `AssetReference` does.
    by_name_only: HashSet<(AssetId, AssetId)>,
    /// For each asset, the number of the last walk that reached it, from 1.
    last_walk: Vec<usize>,
    walks: usize,
}

impl<'a> Walker<'a> {
    fn new<'e>(snapshot: &Snapshot, scale: &'a Scale, entries: impl Iterator<Item = &'e AssetId>) -> Result<Self> {
        let entries: HashSet<_> = entries.copied().collect();
        let mut by_name_only = HashSet::new();
        if !entries.is_empty() {
            by_name_only.extend(snapshot.catalog.edges_without_pointer()?);
        }
        Ok(Self { scale, entries, by_name_only, last_walk: scale.graph.table(0), walks: 0 })
    }

    /// `starts` and what is stored with them. One bundle loads another's entry from there, but the game
    /// itself gets a copy of each entry that it points at.
    fn walk(&mut self, starts: Vec<AssetId>, is_bundle: bool) -> Vec<AssetId> {
        self.walks += 1;
        let mut found = starts;
        found.iter().for_each(|id| self.last_walk[id.index()] = self.walks);
        let mut next = 0;
        while let Some(&user) = found.get(next) {
            for id in self.scale.graph.deps(user) {
                let is_elsewhere = self.entries.contains(&id) && (is_bundle || self.by_name_only.contains(&(user, id)));
                if self.last_walk[id.index()] != self.walks && !is_elsewhere && !self.scale.owners.contains(&id) {
                    self.last_walk[id.index()] = self.walks;
                    found.push(id);
                }
            }
            next += 1;
        }
        found
    }

    fn has_reached(&self, id: AssetId) -> bool {
        self.last_walk[id.index()] > 0
    }
}
