//! The strings in code and data that may load an asset and are no edges: its name alone, a folder, a prefix or a template.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::blind_spots::unread_code;
use super::names::{Match, Names};
use super::users::target_of;
use super::view::Snapshot;
use crate::catalog::analysis::Node;
use crate::documents::code::MAX_SOURCE;
use crate::documents::{asset_type, is_prose_format};
use crate::model::record::Record;
use crate::model::{AssetPath, AssetType, Reference, Result, Scan, text};

/// The largest data file that is read. Each edit reads them all, and larger ones are mostly binary.
const MAX_DATA: u32 = 4 << 20;

/// The strong matches for `assets` in the game's data and all its code, read or not, each with its file.
pub(crate) fn of_records<'a>(
    snapshot: &Snapshot,
    assets: impl Iterator<Item = &'a Record>,
) -> Result<Vec<(AssetPath, Match)>> {
    of_nodes(snapshot, &Vec::from_iter(assets.map(node)))
}

pub(crate) fn node(asset: &Record) -> Node {
    Node { id: asset.id, path: asset.path.clone(), asset_type: asset.asset_type, size: asset.content.size }
}

/// As [`of_records`]. A node may have a path that its asset is still to move to.
pub(crate) fn of_nodes(snapshot: &Snapshot, nodes: &[Node]) -> Result<Vec<(AssetPath, Match)>> {
    if nodes.is_empty() {
        return Ok(Vec::new());
    }
    let scripts = [snapshot.catalog.scripts()?, unread_code(snapshot)?, data_files(snapshot)?].concat();
    let mut found = in_scripts(snapshot, &scripts, nodes)?;
    found.retain(|(_, found)| found.is_strong);
    // A string that is a reference is no guess, and is rewritten like any other.
    let mut references = HashMap::new();
    for script in HashSet::<_>::from_iter(found.iter().map(|(script, _)| script.clone())) {
        let Some(record) = snapshot.catalog.record_at(script.as_str())? else { continue };
        let mut targets = Vec::new();
        for reference in Scan::decode(&record.scan).references.into_iter().filter(|each| !each.written.is_empty()) {
            if let Some(id) = target_of(snapshot, &reference, script.folder())? {
                targets.extend(snapshot.catalog.asset(id)?.map(|target| (target.path, reference)));
            }
        }
        references.insert(script, targets);
    }
    // Code that two games share means the file of each, though its path leads to only one.
    let sources = &snapshot.setup()?.layout.sources;
    let source_of: HashMap<_, _> =
        nodes.iter().map(|node| (node.id, sources.iter().find(|source| node.path.is_under(source)))).collect();
    let is_in_same_source = |target: &AssetPath, id| source_of[&id].is_none_or(|source| target.is_under(source));
    found.retain(|(script, found)| {
        let text = found.text.replace("\\\\", "\\");
        !references.get(script).into_iter().flatten().any(|(target, reference): &(AssetPath, Reference)| {
            is_written_as(reference, &text) && (!is_script(script) || is_in_same_source(target, found.id))
        })
    });
    Ok(found)
}

/// A detected path has several possible starts, and `written` is only the longest, such as a whole row of a table.
fn is_written_as(reference: &Reference, text: &str) -> bool {
    text.contains(&reference.written) || reference.is_detected && reference.paths.iter().any(|path| path.text() == text)
}

/// The files whose values the game's own code may make paths of. In Unity and Godot, `unused` speaks for those.
fn data_files(snapshot: &Snapshot) -> Result<Vec<AssetPath>> {
    if !snapshot.engine.loads_by_bare_name() {
        return Ok(Vec::new());
    }
    let setup = snapshot.setup()?;
    let mut files = snapshot.catalog.data_files(MAX_DATA)?;
    files.retain(|path| {
        !setup.layout.is_code(path.as_str()) && setup.detects_paths_in(path) && !is_prose_format(&path.extension())
    });
    Ok(files)
}

fn is_script(path: &AssetPath) -> bool {
    asset_type(&path.extension()) == AssetType::Script
}

/// Every match for `nodes` in `scripts`, which may be data too. One that cannot be read is a blind spot already.
pub(crate) fn in_scripts(
    snapshot: &Snapshot,
    scripts: &[AssetPath],
    nodes: &[Node],
) -> Result<Vec<(AssetPath, Match)>> {
    if scripts.is_empty() || nodes.is_empty() {
        return Ok(Vec::new());
    }
    let names = Names::new(snapshot, nodes.iter())?;
    let files = &*snapshot.files;
    let reads_data = snapshot.engine.loads_by_bare_name();
    let in_one = |script: &AssetPath| {
        let bytes = files.read(script.as_str(), MAX_SOURCE).unwrap_or_default();
        let found = if text::is_binary(&bytes) {
            Vec::new()
        } else if is_script(script) || !reads_data {
            names.in_code(&text::decode(&bytes), &script.extension())
        } else {
            names.in_data(&text::decode(&bytes), &script.extension())
        };
        Vec::from_iter(found.into_iter().map(|found| (script.clone(), found)))
    };
    let mut found: Vec<_> = scripts.par_iter().flat_map_iter(in_one).collect();
    let wanted: HashSet<_> = nodes.iter().map(|node| node.id).collect();
    found.retain(|(_, found)| wanted.contains(&found.id));
    Ok(found)
}
