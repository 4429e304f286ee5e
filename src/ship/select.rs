//! Chooses what a pack ships: what its roots reach, short of what is excluded or cannot be shipped.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::InputGraph;
use super::item::Item;
use super::obstacles::{Exclusions, Obstacles};
use super::options::PackOptions;
use crate::config::Pattern;
use crate::model::record::Identity;
use crate::model::{AssetId, Guid, Problem, ProblemCode, Result};
use crate::snapshot::checkout::first_not_checked_out;
use crate::snapshot::roots::{self, find_files};
use crate::snapshot::{Snapshot, computed_uses};

#[derive(Default)]
pub(super) struct Selection {
    /// By path. Their dependencies name only one another.
    pub items: Vec<Item>,
    /// The ids of the assets that were reached, and have a cook still to do.
    pub stale: Vec<AssetId>,
    /// Why an asset that was reached is left out, or a reference dropped. Sorted.
    pub obstacles: Vec<Problem>,
    /// The blind spots among the items, which may need assets that are not shipped. Sorted.
    pub warnings: Vec<Problem>,
    /// How many of the items have a GUID that no sidecar holds yet.
    pub unsaved: usize,
}

pub(super) fn select(snapshot: &Snapshot, options: &PackOptions, variants: &[String]) -> Result<Selection> {
    let reader = snapshot.catalog;
    let setup = snapshot.setup()?;
    let config = &setup.config;
    let exclusions = Exclusions::new(&options.excludes, config)?;
    let obstacles = Obstacles::read(snapshot, &exclusions)?;
    let mut selection = Selection::default();

    let roots = if options.roots.is_empty() { &config.roots } else { &options.roots };
    let has_code = config.code_directories.as_ref().is_some_and(|folders| !folders.is_empty());
    let is_everything = options.everything || roots.is_empty() && !has_code;
    let mut pending = match options.roots.as_slice() {
        _ if is_everything => reader.file_paths()?.into_iter().map(|(id, _)| id).collect(),
        [] => roots::roots(snapshot)?.ids()?,
        given => find_files(snapshot, given)?,
    };
    let globs: Vec<_> = roots.iter().filter_map(|root| Pattern::new(root, &config.source_directories).ok()).collect();
    let is_root = |path: &str| is_everything || globs.iter().any(|glob| glob.matches(path));
    selection.obstacles = obstacles.outside_catalog(reader, is_root)?;

    let mut seen = FxHashSet::default();
    let mut graph = InputGraph::default();
    // The cooked assets that are shipped or are code.
    let mut cooked = Vec::new();
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        let item = Item::read_alone(reader, id, variants)?;
        let Some(item) = item.filter(|item| !exclusions.cover(item.entry.path.as_str())) else { continue };
        // Even past an asset that fails, so that one run names all that is in the way.
        pending.extend(&item.needs);
        if item.is_stale(variants) {
            selection.stale.push(id);
        }
        selection.obstacles.extend(obstacles.missing_references(id));
        if item.entry.is_cooked {
            for input in graph.add(reader, id)? {
                pending.extend(graph.references(input));
                selection.obstacles.extend(obstacles.missing_references(input));
            }
        }
        let is_code = setup.layout.is_code(item.entry.path.as_str());
        let faults = if is_code { Vec::new() } else { obstacles.against(&item, variants) };
        if !faults.is_empty() {
            selection.obstacles.extend(faults);
            continue;
        }
        selection.warnings.extend(obstacles.blind_spots(id));
        if item.entry.is_cooked {
            cooked.push(id);
        }
        if !is_code {
            selection.items.push(item);
        }
    }
    let mut inherited = graph.inherited(&cooked.iter().copied().collect());
    selection
        .warnings
        .extend(graph.with_inputs(cooked, |_| false).into_iter().flat_map(|id| obstacles.blind_spots(id)));

    if !is_everything && options.roots.is_empty() {
        selection.warnings.extend(left_out(snapshot, &seen, &exclusions)?);
    }
    if let Some(path) = first_not_checked_out(snapshot, |path| !exclusions.cover(path))? {
        let message = "it is not checked out, and the pack lacks all such files, even those that it refers to\n\
                       Pack from a full checkout, or leave them out with --exclude.";
        selection.warnings.push(Problem::new(ProblemCode::Unsupported, path, message));
    }
    let shipped: FxHashSet<Guid> = selection.items.iter().map(|item| item.entry.guid).collect();
    for item in &mut selection.items {
        item.inherit(inherited.remove(&item.id).unwrap_or_default());
        item.entry.dependencies.retain(|guid| shipped.contains(guid));
    }
    selection.items.sort_unstable_by(|a, b| a.entry.path.cmp(&b.entry.path));
    let unsettled: FxHashSet<_> = reader.unsettled(Identity::Unsaved)?.into_iter().collect();
    selection.unsaved = selection.items.iter().filter(|item| unsettled.contains(&item.entry.path)).count();
    selection.obstacles.sort_unstable();
    selection.obstacles.dedup();
    selection.warnings.sort_unstable();
    selection.warnings.dedup();
    Ok(selection)
}

/// A warning for each script or data file with a string that may load an asset which was not `reached`.
fn left_out(snapshot: &Snapshot, reached: &FxHashSet<AssetId>, exclusions: &Exclusions) -> Result<Vec<Problem>> {
    let mut nodes = snapshot.catalog.nodes()?;
    nodes.retain(|node| !reached.contains(&node.id) && !exclusions.cover(node.path.as_str()));
    let paths: FxHashMap<_, _> = nodes.iter().map(|node| (node.id, &node.path)).collect();
    let unshipped: FxHashSet<_> = paths.values().copied().collect();
    let mut by_script = BTreeMap::<_, Vec<_>>::new();
    for (script, found) in computed_uses::of_nodes(snapshot, &nodes)? {
        if !unshipped.contains(&script) {
            by_script.entry(script).or_default().push(found);
        }
    }
    let mut warnings = Vec::new();
    for (script, found) in by_script {
        let others = match FxHashSet::from_iter(found.iter().map(|each| each.id)).len() - 1 {
            0 => String::new(),
            count => format!(", and this file may load {count} more"),
        };
        let message = format!(
            "the pack lacks {}, which `{}` may load{others}\nAdd them to `roots`, or write a [[references]] rule for such names.",
            paths[&found[0].id], found[0].text
        );
        warnings.push(Problem::new(ProblemCode::Unsupported, script, message).at(Some(found[0].line)));
    }
    Ok(warnings)
}
