//! An FBX's materials and embedded images. ufbx has already mapped each tool's shaders to PBR terms.

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde_json::json;
use ufbx::{MaterialMap, WrapMode};

use super::convert::quat;
use super::file_name::FileName;
use super::geometry::MAX_SETS;
use crate::handlers::model::document::{Image, ImageSource, Model};
use crate::handlers::model::images;
use crate::handlers::model::material::{MapImage, Material, MaterialWriter, Slot, TextureMap};
use crate::model::AssetPath;

pub(super) fn read(scene: &ufbx::Scene, path: &AssetPath, model: &mut Model) {
    let mut textures = Textures { path, embedded: FxHashMap::default(), uv_sets: FxHashMap::default() };
    for video in scene.videos.iter().filter(|video| !video.content.is_empty()) {
        textures.embedded.entry(file_of(video)).or_insert_with_key(|file| {
            let source = ImageSource::Embedded(as_png_or_jpeg(&video.content)?);
            model.images.push(Image { json: json!({ "name": file.bare() }), source });
            Some(model.images.len() - 1)
        });
    }
    for (index, set) in scene.meshes.iter().flat_map(|mesh| mesh.uv_sets.iter().take(MAX_SETS).enumerate()) {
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
    let (pbr, fbx) = (&material.pbr, &material.fbx);
    let mut converted = Material::named(&material.element.name);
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
        let map = sources.iter().find_map(|source| textures.map(source.texture.as_deref()?));
        converted.maps.extend(map.map(|map| (slot, map)));
    }

    let scalar = |map: &MaterialMap, default: f32| if map.has_value { map.value_vec4.x as f32 } else { default };
    // In FBX a texture replaces its colour, where in glTF it multiplies it.
    let color = |slot: Slot, map: &MaterialMap, factor: &MaterialMap, default: [f32; 3]| {
        let value =
            [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z].map(|channel| channel as f32 * scalar(factor, 1.0));
        if converted.has(&slot) {
            [1.0; 3]
        } else if map.has_value {
            value
        } else {
            default
        }
    };
    let (base, emissive) = (
        color(Slot::Color, &pbr.base_color, &pbr.base_factor, converted.color),
        color(Slot::Emissive, &pbr.emission_color, &pbr.emission_factor, converted.emissive),
    );
    let (metallic, roughness) = (scalar(&pbr.metalness, 0.0), scalar(&pbr.roughness, 1.0));
    Material {
        color: base,
        emissive,
        metallic,
        roughness,
        opacity: scalar(&pbr.opacity, classic_opacity(material)),
        ..converted
    }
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
    /// `None` for an image in a format that cannot be decoded.
    embedded: FxHashMap<FileName, Option<usize>>,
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
            Some(image) => MapImage::Embedded((*image)?),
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
            uv_set: self.uv_sets.get(&*texture.uv_set).copied().filter(|_| !texture.uv_set.is_empty()).unwrap_or(0),
        })
    }
}
