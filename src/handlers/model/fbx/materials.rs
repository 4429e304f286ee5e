//! An FBX's materials and embedded images. ufbx has already mapped each tool's shaders to PBR terms.

use glam::Vec2;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;
use ufbx::{MaterialMap, WrapMode};

use super::convert::quat;
use super::file_name::FileName;
use super::properties;
use crate::handlers::model::document::{Image, ImageSource, Model};
use crate::handlers::model::images;
use crate::handlers::model::material::{MapImage, Material, MaterialWriter, Slot, TextureMap};
use crate::model::AssetPath;

pub(super) fn read(scene: &ufbx::Scene, path: &AssetPath, model: &mut Model) {
    let mut textures = Textures { path, embedded: FxHashMap::default(), uv_sets: FxHashMap::default() };
    for video in scene.videos.iter().filter(|video| !video.content.is_empty()) {
        textures.embedded.entry(file_of(video)).or_insert_with_key(|file| {
            let index = model.images.len();
            let (bytes, image) = match as_png_or_jpeg(&video.content) {
                Some(bytes) => (bytes, MapImage::Embedded(index)),
                None => (video.content.to_vec(), MapImage::Undecoded(index)),
            };
            model.images.push(Image { json: json!({ "name": file.bare() }), source: ImageSource::Embedded(bytes) });
            image
        });
    }
    for (index, set) in scene.meshes.iter().flat_map(|mesh| mesh.uv_sets.iter().enumerate()) {
        textures.uv_sets.entry(&*set.name).or_insert(index);
    }
    let mut writer = MaterialWriter::default();
    for material in &scene.materials {
        writer.add(model, &convert(material, &textures));
    }
}

fn file_of(video: &ufbx::Video) -> FileName {
    FileName::new(&video.raw_relative_filename, &video.raw_absolute_filename)
}

/// The image as PNG or JPEG, which is all that plain glTF holds; `None` if it cannot be decoded.
fn as_png_or_jpeg(content: &[u8]) -> Option<Vec<u8>> {
    match images::media_type(content) {
        Some("image/png" | "image/jpeg") => Some(content.to_vec()),
        _ => images::encode_png(&images::decode(content)?),
    }
}

fn convert(material: &ufbx::Material, textures: &Textures<'_>) -> Material {
    let pbr = &material.pbr;
    let mut converted = Material::named(&material.element.name);
    converted.maps = maps(material, textures);
    converted.properties = properties::all(&material.element);

    // In FBX a texture replaces its colour, where in glTF it multiplies it.
    if converted.has(&Slot::Color) {
        converted.color = [1.0; 3];
    } else if pbr.base_color.has_value {
        converted.color = color(&pbr.base_color, scalar(&pbr.base_factor, 1.0));
    }
    let emission = scalar(&pbr.emission_factor, 1.0);
    if converted.has(&Slot::Emissive) {
        converted.emissive = [if emission > 0.0 { emission } else { 1.0 }; 3];
    } else if pbr.emission_color.has_value {
        converted.emissive = color(&pbr.emission_color, emission);
    }
    converted.metallic = scalar(&pbr.metalness, 0.0);
    converted.roughness = scalar(&pbr.roughness, 1.0 - scalar(&pbr.glossiness, 0.0));
    converted.opacity = scalar(&pbr.opacity, classic_opacity(material));
    if material.features.pbr.enabled {
        add_pbr_layers(material, &mut converted);
    }
    converted
}

/// What glTF has extensions for. In a Lambert or Phong material the same names mean other things.
fn add_pbr_layers(material: &ufbx::Material, converted: &mut Material) {
    let (pbr, features) = (&material.pbr, &material.features);
    converted.is_unlit = features.unlit.enabled;
    converted.is_double_sided = features.double_sided.enabled;
    if features.ior.enabled && pbr.specular_ior.has_value {
        converted.ior = Some(scalar(&pbr.specular_ior, 1.5));
    }
    // A specular-glossiness material's colour is the reflectance itself, and no tint of it.
    if features.specular.enabled && features.metalness.enabled && pbr.specular_color.has_value {
        converted.specular = scalar(&pbr.specular_factor, 1.0);
        converted.specular_color = color(&pbr.specular_color, 1.0);
    }
    if features.transmission.enabled {
        converted.transmission = scalar(&pbr.transmission_factor, 0.0);
    }
    if features.coat.enabled {
        converted.clearcoat = scalar(&pbr.coat_factor, 0.0);
        converted.clearcoat_roughness = scalar(&pbr.coat_roughness, 1.0 - scalar(&pbr.coat_glossiness, 1.0));
    }
    if features.sheen.enabled {
        converted.sheen = color(&pbr.sheen_color, scalar(&pbr.sheen_factor, 1.0));
        converted.sheen_roughness = scalar(&pbr.sheen_roughness, 0.0);
    }
}

fn scalar(map: &MaterialMap, default: f32) -> f32 {
    if map.has_value { map.value_vec4.x as f32 } else { default }
}

fn color(map: &MaterialMap, factor: f32) -> [f32; 3] {
    [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z].map(|channel| channel as f32 * factor)
}

/// Every texture of the material. One that fits no known slot goes by the name of its property.
fn maps(material: &ufbx::Material, textures: &Textures<'_>) -> Vec<(Slot, TextureMap)> {
    /// The most files that are kept of one layered texture or shader graph.
    const MAX_LAYERS: usize = 64;
    let (pbr, fbx) = (&material.pbr, &material.fbx);
    let (mut maps, mut placed) = (Vec::new(), FxHashSet::default());
    let other = |name: &str| Slot::Other(name.to_owned());
    for (slot, sources) in [
        (Slot::Color, &[&pbr.base_color, &fbx.diffuse_color][..]),
        (Slot::Normal, &[&pbr.normal_map, &fbx.normal_map]),
        (Slot::Emissive, &[&pbr.emission_color, &fbx.emission_color]),
        (Slot::Occlusion, &[&pbr.ambient_occlusion]),
        (Slot::Opacity, &[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]),
        (other("roughness"), &[&pbr.roughness]),
        (other("shininess"), &[&pbr.glossiness]),
        (other("metallic"), &[&pbr.metalness]),
        (other("specular"), &[&pbr.specular_color, &pbr.specular_factor]),
        (other("ambient"), &[&fbx.ambient_color]),
        (other("reflection"), &[&fbx.reflection_color]),
        (other("bump"), &[&fbx.bump]),
        (other("displacement"), &[&pbr.displacement_map, &fbx.displacement]),
    ] {
        let enabled = sources.iter().filter(|source| source.texture_enabled);
        let mut candidates = enabled.filter_map(|source| source.texture.as_deref());
        if let Some((texture, map)) = candidates.find_map(|texture| Some((texture, textures.map(texture)?))) {
            placed.insert(texture.element.element_id);
            maps.push((slot, map));
        }
    }
    for connection in &material.textures {
        let (name, texture) = (&*connection.material_prop, &connection.texture);
        if !placed.contains(&texture.element.element_id) {
            maps.extend(textures.map(texture).map(|map| (other(name), map)));
        }
        for (layer, file) in texture.file_textures.iter().enumerate().take(MAX_LAYERS).skip(1) {
            maps.extend(textures.map(file).map(|map| (Slot::Other(format!("{name}#{layer}")), map)));
        }
    }
    maps
}

/// Exporters disagree on what the transparency of a Lambert or Phong material means. None means "invisible".
fn classic_opacity(material: &ufbx::Material) -> f32 {
    let (color, factor) = (material.fbx.transparency_color.value_vec4, material.fbx.transparency_factor.value_vec4.x);
    let derived = 1.0 - factor * (color.x + color.y + color.z) / 3.0;
    let opacity = material.element.props.find_prop("Opacity").map_or(derived, |stated| stated.value_vec4.x);
    if opacity > 0.0 { opacity as f32 } else { 1.0 }
}

struct Textures<'a> {
    path: &'a AssetPath,
    embedded: FxHashMap<FileName, MapImage>,
    /// A texture names its set of UVs, where glTF numbers them.
    uv_sets: FxHashMap<&'a str, usize>,
}

impl Textures<'_> {
    /// Of a layered texture or a shader graph, the first file.
    fn map(&self, texture: &ufbx::Texture) -> Option<TextureMap> {
        let texture = texture.file_textures.first().map_or(texture, |file| file);
        let own = FileName::new(&texture.raw_relative_filename, &texture.raw_absolute_filename);
        let video = texture.video.as_deref().map(file_of);
        let image = match video.iter().chain([&own]).find_map(|file| self.embedded.get(file)) {
            Some(image) => image.clone(),
            None => MapImage::File(self.path.clone(), own.reference().or_else(|| video.as_ref()?.reference())?),
        };
        let transform = &texture.uv_transform;
        let rotation = quat(transform.rotation);
        Some(TextureMap {
            image,
            clamp: [texture.wrap_u, texture.wrap_v].map(|wrap| wrap == WrapMode::Clamp),
            offset: Vec2::new(transform.translation.x as f32, transform.translation.y as f32),
            scale: Vec2::new(transform.scale.x as f32, transform.scale.y as f32),
            rotation: 2.0 * rotation.z.atan2(rotation.w),
            strength: 1.0,
            options: None,
            uv_set: self.uv_sets.get(&*texture.uv_set).copied().filter(|_| !texture.uv_set.is_empty()).unwrap_or(0),
        })
    }
}
