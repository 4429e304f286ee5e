//! What an FBX's materials use each texture for.
//!
//! Every tool names its material properties in its own way (`DiffuseColor`, `Maya|TEX_color_map`,
//! `3dsMax|Parameters|base_color_map`), so a property is judged by the words in its name.

use rustc_hash::FxHashMap;

use crate::handlers::model::roles::{Usage, Usages};
use crate::model::text::decode_fragment;

const MASK_WORDS: [&str; 4] = ["transparen", "opacity", "alpha", "cutout"];
const DATA_WORDS: [&str; 15] = [
    "bump",
    "displacement",
    "height",
    "rough",
    "gloss",
    "shininess",
    "metal",
    "occlusion",
    "aniso",
    "thickness",
    "weight",
    "factor",
    "luminance",
    "reflectivity",
    "scale",
];

/// The last part of a property's name, in lower case and without its decoration.
fn bare_name(property: &[u8]) -> String {
    let name = decode_fragment(property).to_ascii_lowercase();
    let name = name.rsplit('|').next().unwrap_or_default();
    name.trim_start_matches("tex_").trim_end_matches("map").replace('_', "")
}

/// What a material's `property` reads from a texture, if its name tells.
pub(super) fn usage(property: &[u8]) -> Option<Usage> {
    let name = bare_name(property);
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_any = |names: &[&str]| names.contains(&name.as_str());
    if has_any(&["normal"]) || is_any(&["norm"]) {
        Some(Usage::Normal)
    } else if has_any(&MASK_WORDS) {
        Some(Usage::Mask)
    } else if has_any(&DATA_WORDS) || name.ends_with("ior") || is_any(&["ao", "coat", "clearcoat", "transmission"]) {
        Some(Usage::Data)
    } else if has_any(&["color", "albedo"]) || is_any(&["diffuse", "emissive", "ambient"]) {
        Some(Usage::Color)
    } else {
        None
    }
}

/// Before version 7, a mesh may choose its textures in records such as `LayerElementBumpTextures`.
pub(super) fn usage_of_layer(record: &[u8]) -> Option<Usage> {
    if record == b"LayerElementTexture" {
        return Some(Usage::Color);
    }
    match record.strip_prefix(b"LayerElement")?.strip_suffix(b"Textures")? {
        b"Specular" | b"Reflection" => Some(Usage::Color),
        property => usage(property),
    }
}

/// How textures feed materials and each other. Objects are numbered by the caller.
#[derive(Default)]
pub(super) struct TextureGraph {
    /// What a slot says of the texture that is connected to it.
    direct: Vec<(usize, Usages)>,
    /// The textures and videos whose pixels a texture passes on.
    sources: FxHashMap<usize, Vec<usize>>,
}

impl TextureGraph {
    pub fn add_usage(&mut self, texture: usize, usage: Option<Usage>) {
        self.direct.push((texture, Usages::of(usage)));
    }

    /// Connects `input` to a `property` of `texture`. A layer or a video has no property.
    pub fn add_input(&mut self, input: usize, texture: usize, property: &[u8]) {
        match (bare_name(property).as_str(), usage(property)) {
            ("" | "source", _) => self.sources.entry(texture).or_default().push(input),
            (_, usage @ Some(Usage::Normal)) => self.add_usage(input, usage),
            // A node of a shader graph may compute anything from its input.
            _ => {}
        }
    }

    /// The usages of each of `count` objects.
    pub fn usages(&self, count: usize) -> Vec<Usages> {
        let mut usages = vec![Usages::default(); count];
        let mut pending = self.direct.clone();
        while let Some((object, added)) = pending.pop() {
            let combined = usages[object].union(added);
            // Sets only grow, so a cycle of textures ends too.
            if combined != usages[object] {
                usages[object] = combined;
                pending.extend(self.sources.get(&object).into_iter().flatten().map(|&source| (source, combined)));
            }
        }
        usages
    }
}
