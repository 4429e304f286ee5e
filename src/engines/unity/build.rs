//! What a build is made of: the player's roots, the Addressables groups and the asset bundles.

use std::collections::{BTreeMap, HashSet};

use super::conventions::{ADDRESSABLES_FOLDER, bundle_names, is_root};
use super::keys::Keys;
use super::meta::{setting, unescape, unquote};
use super::text::{addressables_alias, build_profile_alias};
use crate::catalog::{ProjectGraph, Reader};
use crate::engines::engine::{Bundle, assets_with_alias};
use crate::import::MAX_WHOLE_FILE;
use crate::model::{AssetId, AssetPath, AssetType, Guid, Result, text};
use crate::tree::Files;

const BUILD_SETTINGS: &str = "ProjectSettings/EditorBuildSettings.asset";

/// Leaves out the roots that only make bundles, and puts its enabled scenes in the place of a build list.
pub(super) fn shipped_roots(
    catalog: &Reader,
    files: &dyn Files,
    graph: &ProjectGraph,
    roots: Vec<AssetId>,
) -> Result<Vec<AssetId>> {
    let profiles = assets_with_alias(catalog, build_profile_alias())?;
    let bundled: HashSet<_> = bundle_names(catalog)?.into_iter().map(|(id, _)| id).collect();
    let mut shipped = Vec::new();
    for id in roots {
        let path = &graph.node(id).path;
        if *path == BUILD_SETTINGS || profiles.contains(&id) {
            let disabled = disabled_scenes(catalog, &read(files, path))?;
            shipped.extend(graph.deps(id).filter(|scene| !disabled.contains(scene)));
        } else if !bundled.contains(&id) || is_root(path) {
            shipped.push(id);
        }
    }
    shipped.retain(|&id| !graph.node(id).path.folder().split('/').any(|name| name == ADDRESSABLES_FOLDER));
    Ok(shipped)
}

fn disabled_scenes(catalog: &Reader, list: &str) -> Result<Vec<AssetId>> {
    let (mut keys, mut is_enabled) = (Keys::default(), true);
    let mut disabled = Vec::new();
    for line in list.lines() {
        let Some(value) = keys.advance(line).map(unquote) else { continue };
        if !matches!(keys.open.as_slice(), [_, scenes, _] if scenes.name == "m_Scenes") {
            continue;
        }
        match keys.last().trim_start_matches("m_") {
            "enabled" => is_enabled = value != "0",
            "path" if !is_enabled => disabled.extend(catalog.id_at(&unescape(value))?),
            "guid" if !is_enabled => disabled.extend(asset_with(catalog, value)?),
            _ => {}
        }
    }
    Ok(disabled)
}

/// The Addressables groups that the settings list, then the asset bundles, each by name.
pub(super) fn bundles(catalog: &Reader, files: &dyn Files, graph: &ProjectGraph) -> Result<Vec<Bundle>> {
    let mut groups: Vec<_> =
        assets_with_alias(catalog, addressables_alias())?.into_iter().flat_map(|id| graph.deps(id)).collect();
    groups.sort_unstable();
    groups.dedup();
    let mut addressable = Vec::new();
    for path in groups.into_iter().map(|id| &graph.node(id).path).filter(|path| path.extension() == "asset") {
        let group = read(files, path);
        let name = unescape(setting(&group, "m_GroupName").unwrap_or(path.file_name()));
        for entry in group.lines().filter_map(|line| line.strip_prefix("  - m_GUID:")) {
            addressable.extend(asset_with(catalog, unquote(entry))?.map(|id| (id, name.clone())));
        }
    }
    let mut bundles = gather(graph, addressable, true);
    bundles.extend(gather(graph, bundle_names(catalog)?, false));
    Ok(bundles)
}

/// Makes bundles of assets that each have a bundle's name. A folder gives its name to the files below it
/// that have no nearer one.
fn gather(graph: &ProjectGraph, mut named: Vec<(AssetId, String)>, is_addressable: bool) -> Vec<Bundle> {
    named.sort_by_key(|(id, _)| &graph.node(*id).path);
    let mut names = BTreeMap::new();
    for (id, name) in &named {
        let node = graph.node(*id);
        if node.asset_type == AssetType::Folder {
            let below = graph.starting_with(&format!("{}/", node.path)).iter();
            let packed = below.filter(|file| !matches!(file.asset_type, AssetType::Folder | AssetType::Script));
            names.extend(packed.map(|file| (file.id, name)));
        } else {
            names.insert(*id, name);
        }
    }
    let mut entries = BTreeMap::<_, Vec<_>>::new();
    for (id, name) in names {
        entries.entry(name).or_default().push(id);
    }
    entries.into_iter().map(|(name, entries)| Bundle { name: name.clone(), is_addressable, entries }).collect()
}

fn asset_with(catalog: &Reader, digits: &str) -> Result<Option<AssetId>> {
    Guid::from_hex(digits.as_bytes()).map_or(Ok(None), |guid| catalog.id_with(guid))
}

/// A file that cannot be read has been reported, and reads as empty.
fn read(files: &dyn Files, path: &AssetPath) -> String {
    text::decode_lines(&files.read(path.as_str(), MAX_WHOLE_FILE).unwrap_or_default()).into_owned()
}
