//! The Unity types of an asset, which become aliases so that a search can ask for them.

use super::pointers::{GUID_KEYS, keyed_guids};
use crate::model::Guid;
use crate::model::text::decode_fragment;
use crate::model::window::Window;

/// Those that a search may name even if no asset has them.
pub(super) const COMMON: [&str; 10] = [
    "AnimationClip",
    "AnimatorController",
    "AnimatorOverrideController",
    "AvatarMask",
    "Mesh",
    "PrefabVariant",
    "RenderTexture",
    "ScriptableObject",
    "Sprite",
    "SpriteAtlas",
];

/// Adds the types that one window of a YAML file shows.
pub(super) fn add_types(window: &Window<'_>, extension: &str, aliases: &mut Vec<Guid>) {
    let mut add = |alias| {
        if !aliases.contains(&alias) {
            aliases.push(alias);
        }
    };
    match extension {
        "unity" => {}
        // A variant is an instance of its base that has no parent.
        "prefab" if window.find(b"\n    m_TransformParent: {fileID: 0}").next().is_some() => {
            add(Guid::of_engine_type("PrefabVariant"));
        }
        "prefab" => {}
        _ => window.find(b"\n--- !u!").flat_map(|at| main_object_types(window.after(at + 1))).take(2).for_each(add),
    }
}

/// The types of the object that `text` starts with, if it is its file's main one.
fn main_object_types(text: &[u8]) -> Vec<Guid> {
    let mut lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    let header = decode_fragment(lines.next().unwrap_or_default());
    // The main object has its class id times 100,000 for a `fileID`. An atlas's class id is too large for that.
    let is_main = header
        .trim_start_matches("--- !u!")
        .split_once(" &")
        .is_some_and(|(class, id)| id.strip_suffix("00000") == Some(class) || class == "687078895");
    let Some(class) = lines.next().and_then(|line| line.strip_suffix(b":")).filter(|_| is_main) else {
        return Vec::new();
    };
    if class != b"MonoBehaviour" {
        return vec![Guid::of_engine_type(&decode_fragment(class))];
    }
    let script = lines.take_while(|line| line.starts_with(b" ")).find(|line| line.starts_with(b"  m_Script:"));
    let script = keyed_guids(&mut Window::whole(script.unwrap_or_default()), GUID_KEYS).first().map(|keyed| keyed.guid);
    [Guid::of_engine_type("ScriptableObject")].into_iter().chain(script.map(Guid::of_script_type)).collect()
}
