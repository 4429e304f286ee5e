//! Turns the materials of OBJ and FBX into glTF's.

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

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
    /// May be brighter than 1.
    pub emissive: [f32; 3],
    pub ior: Option<f32>,
    pub specular: f32,
    pub specular_color: [f32; 3],
    pub transmission: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub sheen: [f32; 3],
    pub sheen_roughness: f32,
    pub is_unlit: bool,
    pub is_double_sided: bool,
    pub maps: Vec<(Slot, TextureMap)>,
    /// Values as the source names them, so that what glTF cannot express is still there for an engine.
    pub properties: Map<String, Value>,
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
            ior: None,
            specular: 1.0,
            specular_color: [1.0; 3],
            transmission: 0.0,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            sheen: [0.0; 3],
            sheen_roughness: 0.0,
            is_unlit: false,
            is_double_sided: false,
            maps: Vec::new(),
            properties: Map::new(),
        }
    }

    /// Whether `slot` has a texture that a renderer can use.
    pub fn has(&self, slot: &Slot) -> bool {
        self.maps.iter().any(|(filled, map)| filled == slot && !matches!(map.image, MapImage::Undecoded(_)))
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

impl Slot {
    fn name(&self) -> &str {
        match self {
            Self::Color => "color",
            Self::Normal => "normal",
            Self::Emissive => "emissive",
            Self::Occlusion => "occlusion",
            Self::Opacity => "opacity",
            Self::Other(name) => name,
        }
    }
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
    /// How strongly a normal map applies.
    pub strength: f32,
    /// The options of an MTL statement, as written, if glTF cannot express them all.
    pub options: Option<String>,
}

#[derive(Clone)]
pub(super) enum MapImage {
    /// An index into [`Model::images`].
    Embedded(usize),
    /// Likewise, for an image in a format that no glTF texture may have.
    Undecoded(usize),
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
        let [red, green, blue] = material.color.map(unit);
        let mut written = json!({
            "name": material.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": [red, green, blue, unit(material.opacity)],
                "metallicFactor": unit(material.metallic),
                "roughnessFactor": unit(material.roughness),
            },
        });
        write_emission(material.emissive, &mut written);
        write_extensions(material, &mut written);
        if material.is_double_sided {
            written["doubleSided"] = true.into();
        }
        if !material.properties.is_empty() {
            written["extras"]["properties"] = material.properties.clone().into();
        }
        if material.opacity < 1.0 || material.has(&Slot::Opacity) {
            written["alphaMode"] = "BLEND".into();
        }
        for (slot, map) in &material.maps {
            let mut info = self.texture_info(model, map);
            if *slot == Slot::Normal && map.strength != 1.0 {
                info["scale"] = map.strength.into();
            }
            let is_texture = !matches!(map.image, MapImage::Undecoded(_));
            match slot {
                Slot::Color if is_texture => written["pbrMetallicRoughness"]["baseColorTexture"] = info,
                Slot::Normal if is_texture => written["normalTexture"] = info,
                Slot::Emissive if is_texture => written["emissiveTexture"] = info,
                Slot::Occlusion if is_texture => written["occlusionTexture"] = info,
                _ => written["extras"]["textures"][slot.name()] = info,
            }
        }
        model.push("materials", written);
    }

    fn texture_info(&mut self, model: &mut Model, map: &TextureMap) -> Value {
        let source = match &map.image {
            MapImage::Embedded(image) => *image,
            MapImage::Undecoded(image) => return json!({ "image": image }),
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
        if let Some(options) = &map.options {
            info["extras"]["options"] = options.as_str().into();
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

fn unit(value: f32) -> f32 {
    if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) }
}

fn non_negative(value: f32) -> f32 {
    if value.is_nan() { 1.0 } else { value.clamp(0.0, f32::MAX) }
}

/// glTF's colour stops at 1, so the rest goes into a strength. Clamping would change the hue too.
fn write_emission(emissive: [f32; 3], written: &mut Value) {
    if !emissive.iter().any(|&channel| channel > 0.0) {
        return;
    }
    let emissive = emissive.map(non_negative);
    let strength = emissive.into_iter().fold(1.0, f32::max);
    written["emissiveFactor"] = json!(emissive.map(|channel| channel / strength));
    if strength > 1.0 {
        written["extensions"]["KHR_materials_emissive_strength"] = json!({ "emissiveStrength": strength });
    }
}

/// Writes each extension whose values differ from glTF's defaults.
fn write_extensions(material: &Material, written: &mut Value) {
    let mut write = |name: &str, content: Value| written["extensions"][name] = content;
    if material.is_unlit {
        // glTF forbids the others beside it.
        return write("KHR_materials_unlit", json::object());
    }
    if let Some(ior) = material.ior.filter(|&ior| ior.is_finite() && ior >= 1.0 && ior != 1.5) {
        write("KHR_materials_ior", json!({ "ior": ior }));
    }
    if material.specular != 1.0 || material.specular_color != [1.0; 3] {
        let color = material.specular_color.map(non_negative);
        write(
            "KHR_materials_specular",
            json!({ "specularFactor": unit(material.specular), "specularColorFactor": color }),
        );
    }
    if material.transmission > 0.0 {
        write("KHR_materials_transmission", json!({ "transmissionFactor": unit(material.transmission) }));
    }
    if material.clearcoat > 0.0 {
        let roughness = unit(material.clearcoat_roughness);
        write(
            "KHR_materials_clearcoat",
            json!({ "clearcoatFactor": unit(material.clearcoat), "clearcoatRoughnessFactor": roughness }),
        );
    }
    if material.sheen.iter().any(|&channel| channel > 0.0) {
        let roughness = unit(material.sheen_roughness);
        write(
            "KHR_materials_sheen",
            json!({ "sheenColorFactor": material.sheen.map(unit), "sheenRoughnessFactor": roughness }),
        );
    }
}
