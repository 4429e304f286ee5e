//! Scenes, prefabs, materials and every other asset that Unity saves as text.

use std::collections::HashSet;
use std::io::{self, BufRead};

use super::meta::unescape;
use super::pointers::{GUID_KEYS, Keyed, keyed_guids};
use super::types::add_types;
use crate::engines::damage::{Damage, report_cut_short};
use crate::model::text::decode_fragment;
use crate::model::window::{Window, slide_over_text};
use crate::model::{Escaping, Guid, PathHint, Reference, Scan};

/// The script of a build profile, which is built into the editor.
const BUILD_PROFILE: &[u8] = b"m_Script: {fileID: 15003, guid: 0000000000000000e000000000000000";

/// The alias that every build profile has.
pub(super) fn build_profile_alias() -> Guid {
    Guid::named("class", "BuildProfile")
}

/// The alias of the settings that list the Addressables groups.
pub(super) fn addressables_alias() -> Guid {
    Guid::named("class", "AddressableAssetSettings")
}

/// Scans Unity's YAML. `sites_from` is where `reader` starts in the file, if each path is wanted with its span.
pub(crate) fn scan_yaml(
    reader: &mut dyn BufRead,
    extension: &str,
    sites_from: Option<usize>,
    scan: &mut Scan,
) -> io::Result<()> {
    let (mut damage, mut paths, mut lists_scenes) = (Damage::default(), HashSet::new(), false);
    slide_over_text(reader, |window| {
        damage.look(window);
        add_types(window, extension, &mut scan.aliases);
        if extension == "asset" {
            let has = |text| window.find(text).next().is_some();
            if has(BUILD_PROFILE) {
                scan.aliases.push(build_profile_alias());
                lists_scenes |= !has(b"\n  m_OverrideGlobalSceneList: 0");
            }
            if has(b"\n  m_GroupAssets:") {
                scan.aliases.push(addressables_alias());
            }
            lists_scenes |= has(b"\nEditorBuildSettings:");
        }
        for keyed in keyed_guids(window, GUID_KEYS) {
            if let Some(reference) = interpret(window, &keyed, extension, lists_scenes) {
                scan.refer(reference);
            }
        }
        for at in window.find(b"Assets/") {
            let Some(path) = path_value(window, at) else { continue };
            let is_build_scene = lists_scenes && path.ends_with(".unity");
            if is_build_scene
                || sites_from.is_some()
                || (paths.len() < Scan::MAX_REFERENCES && paths.insert(path.clone()))
            {
                let mut by_path =
                    Reference::to_path(path.clone(), vec![PathHint::Root(path)]).on_line(window.line_at(at));
                if let Some(offset) = sites_from {
                    let start = offset + window.offset + at;
                    let is_quoted = window.before(at).ends_with(b"\"");
                    let escaping = if is_quoted { Escaping::Json } else { Escaping::Unquoted };
                    by_path = by_path.spanning(start..start + written_value(window, at).len(), escaping);
                }
                scan.refer(if is_build_scene { build_scene(window, at, by_path) } else { by_path.optional() });
            }
        }
    })?;
    damage.report(scan, |line| line.contains(": ") || line.starts_with("- ") || line.ends_with(['}', '\'', '"']));
    Ok(())
}

/// Scans the JSON of shader graphs, whose pointers are JSON again, escaped inside strings.
pub(crate) fn scan_json(reader: &mut dyn BufRead, scan: &mut Scan) -> io::Result<()> {
    let mut last = None;
    slide_over_text(reader, |window| {
        for keyed in keyed_guids(window, &[b"uid", b"UID", b"m_FunctionSource"]) {
            scan.refer(keyed.reference());
        }
        const PATH_KEY: &[u8] = b"\"m_Path\": \"";
        if let Some(at) = window.find(PATH_KEY).next().filter(|_| scan.name_prefix.is_none()) {
            let value = window.rest_of_line(at)[PATH_KEY.len()..].split(|&byte| byte == b'"').next();
            scan.name_prefix = value.map(|value| decode_fragment(value).into_owned());
        }
        last = window.bytes.trim_ascii_end().last().copied().or(last);
    })?;
    if last.is_some_and(|byte| byte != b'}') {
        report_cut_short(scan, None);
    }
    Ok(())
}

/// The reference that a keyed GUID makes, if it is one.
fn interpret(window: &Window<'_>, keyed: &Keyed<'_>, extension: &str, lists_scenes: bool) -> Option<Reference> {
    let reference = keyed.reference();
    let starts_item = window.before(keyed.start).ends_with(b"- ");
    match keyed.key {
        _ if keyed.file_id.is_some() => Some(reference),
        // A mixer's ids name its own parameters.
        b"guid" if extension == "mixer" => None,
        // `build_scene` reads this one together with its path.
        b"guid" | b"m_guid" if lists_scenes && follows_path(window, keyed.start) => None,
        b"guid" | b"m_guid" if lists_scenes => Some(Reference { required: true, ..reference }),
        b"m_SceneGUID" => None,
        // Addressables: the entries of a group, as against the group's own id, and `AssetReference` fields.
        b"m_GUID" if starts_item => Some(Reference { required: true, ..reference }),
        b"m_AssetGUID" => Some(Reference { required: true, ..reference }),
        _ => Some(reference),
    }
}

/// The path at `at`, if it is the whole value of a field, as scripts keep scene paths.
fn path_value(window: &Window<'_>, at: usize) -> Option<String> {
    let before = window.before(at);
    let lead = before.strip_suffix(b"\"").or_else(|| before.strip_suffix(b"'")).unwrap_or(before);
    // An address looks like a path, but it is only a name, and stays when its asset moves.
    if !(lead.ends_with(b": ") || lead.ends_with(b"- ")) || lead.ends_with(b"m_Address: ") {
        return None;
    }
    let path = unescape(&decode_fragment(written_value(window, at)));
    path.rsplit('/').next().is_some_and(|name| name.contains('.')).then_some(path)
}

/// The rest of the line from `at`, without a closing quote.
fn written_value<'a>(window: &Window<'a>, at: usize) -> &'a [u8] {
    let line = window.rest_of_line(at).trim_ascii_end();
    &line[..line.len() - line.iter().rev().take_while(|byte| b"\"'".contains(byte)).count()]
}

/// Whether the line before the one that holds `at` ends with the path of a scene.
fn follows_path(window: &Window<'_>, at: usize) -> bool {
    let previous = window.line_start(window.line_start(at).saturating_sub(1));
    memchr::memmem::find(window.rest_of_line(previous), b"Assets/")
        .is_some_and(|offset| path_value(window, previous + offset).is_some_and(|path| path.ends_with(".unity")))
}

/// An entry of the build list: its path, and the GUID on the next line, which outranks it.
fn build_scene(window: &Window<'_>, at: usize, by_path: Reference) -> Reference {
    let next_line = window.after(at + window.rest_of_line(at).len()).trim_ascii_start();
    let next_line = next_line.strip_prefix(b"m_").unwrap_or(next_line);
    let guid = next_line.strip_prefix(b"guid: ").and_then(|value| Guid::from_hex(value.get(..32)?));
    match guid.filter(|guid| !guid.is_nil()) {
        Some(guid) => Reference { guid: Some(guid), written: String::new(), ..by_path },
        None => by_path,
    }
}
