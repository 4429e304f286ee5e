//! Turns the materials of OBJ and FBX into glTF's.

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::document::{Image, ImageSource, Model};
use super::json;
use crate::model::{AssetPath, PathHint, Reference};

const REPEAT: u32 = 10497;
const CLAMP: u32 = 33071;

/// A metallic-roughness material, as far as the source gives one.
#[derive(Clone)]
pub(super) struct Material {
    pub name: String,
    pub color: [f32; 3],
    pub opacity: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: [f32; 3],
    pub maps: Vec<(Slot, TextureMap)>,
}

impl Material {
    pub fn named(name: &str) -> Self {
        let name = name.to_owned();
        Self {
            name,
            color: [0.8; 3],
            opacity: 1.0,
            metallic: 0.0,
            roughness: 1.0,
            emissive: [0.0; 3],
            maps: Vec::new(),
        }
    }

    pub fn has(&self, slot: &Slot) -> bool {
        self.maps.iter().any(|(filled, _)| filled == slot)
    }
}

/// What a texture is for.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Slot {
    Color,
    Normal,
    Emissive,
    Occlusion,
    Opacity,
    /// One that glTF lacks, by the source's name for it. It is kept under `extras.textures`.
    Other(String),
}

/// A use of an image. Its transform has V pointing up, as in OBJ and FBX.
#[derive(Clone)]
pub(super) struct TextureMap {
    pub image: MapImage,
    pub clamp: [bool; 2],
    pub offset: Vec2,
    pub scale: Vec2,
    pub rotation: f32,
    pub uv_set: usize,
}

#[derive(Clone)]
pub(super) enum MapImage {
    /// An index into [`Model::images`].
    Embedded(usize),
    File(AssetPath, Reference),
}

/// Adds materials to a model, sharing the images and textures that they have in common.
#[derive(Default)]
pub(super) struct MaterialWriter {
    images: FxHashMap<(AssetPath, Vec<PathHint>), usize>,
    samplers: FxHashMap<[bool; 2], usize>,
    textures: FxHashMap<(usize, usize), usize>,
}

impl MaterialWriter {
    pub fn add(&mut self, model: &mut Model, material: &Material) {
        let unit = |value: f32| if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) };
        let [red, green, blue] = material.color.map(unit);
        let mut written = json!({
            "name": material.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": [red, green, blue, unit(material.opacity)],
                "metallicFactor": unit(material.metallic),
                "roughnessFactor": unit(material.roughness),
            },
        });
        if material.emissive.iter().any(|&channel| channel > 0.0) {
            written["emissiveFactor"] = json!(material.emissive.map(unit));
        }
        if material.opacity < 1.0 || material.has(&Slot::Opacity) {
            written["alphaMode"] = "BLEND".into();
        }
        for (slot, map) in &material.maps {
            *match slot {
                Slot::Color => &mut written["pbrMetallicRoughness"]["baseColorTexture"],
                Slot::Normal => &mut written["normalTexture"],
                Slot::Emissive => &mut written["emissiveTexture"],
                Slot::Occlusion => &mut written["occlusionTexture"],
                Slot::Opacity => &mut written["extras"]["textures"]["opacity"],
                Slot::Other(name) => &mut written["extras"]["textures"][name],
            } = self.texture_info(model, map);
        }
        model.push("materials", written);
    }

    fn texture_info(&mut self, model: &mut Model, map: &TextureMap) -> Value {
        let source = match &map.image {
            MapImage::Embedded(image) => *image,
            MapImage::File(from, reference) => {
                *self.images.entry((from.clone(), reference.paths.clone())).or_insert_with(|| {
                    let source = ImageSource::File { from: from.clone(), reference: reference.clone() };
                    model.images.push(Image { json: json::object(), source });
                    model.images.len() - 1
                })
            }
        };
        let sampler = *self.samplers.entry(map.clamp).or_insert_with(|| {
            let [wrap_s, wrap_t] = map.clamp.map(|clamp| if clamp { CLAMP } else { REPEAT });
            model.push("samplers", json!({ "wrapS": wrap_s, "wrapT": wrap_t }))
        });
        let texture = self
            .textures
            .entry((source, sampler))
            .or_insert_with(|| model.push("textures", json!({ "source": source, "sampler": sampler })));

        let mut info = json!({ "index": *texture });
        if map.uv_set > 0 {
            info["texCoord"] = map.uv_set.into();
        }
        // The same mapping, for coordinates whose V has become 1 - V.
        let (sin, cos) = map.rotation.sin_cos();
        let offset = Vec2::new(map.offset.x - sin * map.scale.y, 1.0 - cos * map.scale.y - map.offset.y);
        if offset.is_finite() && map.scale.is_finite() && (offset, map.scale, sin) != (Vec2::ZERO, Vec2::ONE, 0.0) {
            info["extensions"]["KHR_texture_transform"] =
                json!({ "offset": offset.to_array(), "rotation": map.rotation, "scale": map.scale.to_array() });
        }
        info
    }
}
