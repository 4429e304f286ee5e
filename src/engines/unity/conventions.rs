//! What Unity and its tools use because of where it lies or what it is called, with no reference to it.

use super::meta::{setting, unescape};
use super::text::build_profile_alias;
use crate::catalog::analysis::Node;
use crate::catalog::{ProjectGraph, Reader};
use crate::documents::code::{Comments, MAX_SOURCE, Token, tokens};
use crate::engines::engine::{IsOwn, assets_with_alias, textures_named_like};
use crate::model::listing::child;
use crate::model::record::Record;
use crate::model::{AssetId, AssetPath, AssetType, Reason, Result, SidecarFormat, text};
use crate::tree::Files;

pub(super) const ADDRESSABLES_FOLDER: &str = "AddressableAssetsData";
/// Packages, and where those that are not installed as such are unpacked.
const PACKAGE_FOLDERS: [&str; 3] = ["Packages", "Assets/Plugins", "Assets/TextMesh Pro"];
const EDITOR_FOLDERS: [&str; 3] = ["Editor", "Editor Default Resources", "Gizmos"];
const TOOL_FOLDERS: [&str; 2] = ["WebGLTemplates", "ScriptTemplates"];
/// The ends of the names of files, and of folders that stand for one, that Unity builds in or reads.
const TOOL_FILES: [&str; 26] = [
    "link.xml",
    "package.json",
    "dependencies.xml",
    "androidmanifest.xml",
    ".spriteatlas",
    ".spriteatlasv2",
    ".preset",
    ".so",
    ".a",
    ".dylib",
    ".aar",
    ".jar",
    ".pdb",
    ".mdb",
    ".winmd",
    ".gradle",
    ".properties",
    ".plist",
    ".xcprivacy",
    ".ruleset",
    ".bundle",
    ".framework",
    ".xcframework",
    ".plugin",
    ".androidlib",
    ".androidpack",
];

/// Build scenes are reached through the settings and the profiles that list them.
pub(super) fn roots(catalog: &Reader, listed: &[(AssetId, AssetPath)]) -> Result<Vec<AssetId>> {
    let mut roots = assets_with_alias(catalog, build_profile_alias())?;
    roots.extend(bundle_names(catalog)?.into_iter().map(|(id, _)| id));
    roots.extend(listed.iter().filter(|(_, path)| is_root(path)).map(|(id, _)| id));
    Ok(roots)
}

/// The files and folders whose `.meta` names an asset bundle, each with that name and its variant.
pub(super) fn bundle_names(catalog: &Reader) -> Result<Vec<(AssetId, String)>> {
    const BUNDLE: &str = "assetBundleName";
    let mut named = Vec::new();
    for id in catalog.sidecars_setting(BUNDLE)? {
        let Some(meta) = catalog.record(id)?.and_then(|asset| asset.sidecar) else { continue };
        let meta = text::decode_lines(&meta.bytes);
        // Some tools write `''` for no name.
        let value = |key| setting(&meta, key).filter(|value| !value.is_empty()).map(unescape);
        match (value(BUNDLE), value("assetBundleVariant")) {
            (Some(name), Some(variant)) => named.push((id, format!("{name}.{variant}"))),
            (Some(name), None) => named.push((id, name)),
            (None, _) => {}
        }
    }
    Ok(named)
}

pub(super) fn is_root(path: &AssetPath) -> bool {
    let lies_in = |name: &str| path.folder().split('/').any(|folder| folder.eq_ignore_ascii_case(name));
    path.is_under("ProjectSettings")
        || path.is_under("Assets/StreamingAssets")
        || lies_in(ADDRESSABLES_FOLDER)
        || lies_in("Resources") && !lies_in("Editor")
}

pub(super) fn used_by_convention(graph: &ProjectGraph, files: &dyn Files, is_own: IsOwn) -> Vec<(AssetId, Reason)> {
    let is_for_editor = |path: &&AssetPath| {
        path.as_str().ends_with(".asmdef")
            && files.read(path.as_str(), MAX_SOURCE).is_ok_and(|bytes| is_editor_assembly(&text::decode_lines(&bytes)))
    };
    let editor_assemblies: Vec<_> =
        graph.files().map(|node| &node.path).filter(is_for_editor).map(AssetPath::folder).collect();
    let reason_for = |node: &Node| {
        reason(&node.path, graph, &editor_assemblies, is_own)
            .or_else(|| is_owned_by_tool(node, files).then_some(Reason::Tooling))
    };
    graph.files().filter_map(|node| Some((node.id, reason_for(node)?))).collect()
}

/// Whether an editor tool finds the asset by its type, and makes from it something that the game uses.
fn is_owned_by_tool(node: &Node, files: &dyn Files) -> bool {
    /// A collection holds only pointers to its tables.
    const MAX_COLLECTION: u64 = 256 << 10;
    let text_of =
        |path: &AssetPath| text::decode_lines(&files.read(path.as_str(), MAX_SOURCE).unwrap_or_default()).into_owned();
    match node.path.extension().as_str() {
        "inputactions" => {
            setting(&text_of(&SidecarFormat::Unity.path_for(&node.path)), "generateWrapperCode") == Some("1")
        }
        // A Localization collection of string tables or asset tables.
        "asset" if node.size <= MAX_COLLECTION => {
            let text = text_of(&node.path);
            text.contains("\n  m_SharedTableData:") && text.contains("\n  m_Tables:")
        }
        _ => false,
    }
}

/// `editor_assemblies` has the folders of the assemblies that are never built into a game.
fn reason(path: &AssetPath, graph: &ProjectGraph, editor_assemblies: &[&str], is_own: IsOwn) -> Option<Reason> {
    let lies_in = |names: &[&str]| path.folder().split('/').any(|folder| names.contains(&folder));
    if lies_in(&EDITOR_FOLDERS) || editor_assemblies.iter().any(|folder| path.is_under(folder)) {
        return Some(Reason::EditorOnly);
    }
    if PACKAGE_FOLDERS.iter().any(|folder| path.is_under(folder)) && !is_own(path) {
        return Some(Reason::Package);
    }
    let lower = path.as_str().to_ascii_lowercase();
    let is_tool_file = lower.split('/').any(|name| TOOL_FILES.iter().any(|end| name.ends_with(end)));
    let is_platform_plugin = lower.contains("/plugins/android/") || lower.contains("/plugins/ios/");
    let stem = path.as_str().rsplit_once('.').map_or("", |(stem, _)| stem);
    let documents_a_library = graph.at(&format!("{stem}.dll")).is_some();
    (is_tool_file || is_platform_plugin || lies_in(&TOOL_FOLDERS) || documents_a_library).then_some(Reason::Tooling)
}

pub(super) fn found_by_importer(catalog: &Reader, graph: &ProjectGraph, model: &Record) -> Result<Vec<AssetId>> {
    let mut found = textures_named_like(catalog, graph, model)?;
    // Unless its materials are embedded, Unity keeps them in a folder beside the model.
    if !model.sidecar.as_ref().is_some_and(|meta| text::decode_lines(&meta.bytes).contains("materialLocation: 1")) {
        let beside = graph.starting_with(&child(model.path.folder(), "Materials/"));
        found.extend(beside.iter().filter(|node| node.asset_type == AssetType::Material).map(|node| node.id));
    }
    Ok(found)
}

fn is_editor_assembly(text: &str) -> bool {
    use Token::{Mark, Text};
    let only_editor = [Text("includePlatforms"), Mark(b':'), Mark(b'['), Text("Editor"), Mark(b']')];
    let tokens: Vec<_> = tokens(text, Comments::Slashes).map(|(token, _)| token).collect();
    tokens.windows(only_editor.len()).any(|window| window == only_editor)
        || tokens.iter().any(|token| matches!(token, Text("UNITY_INCLUDE_TESTS" | "TestAssemblies")))
}
