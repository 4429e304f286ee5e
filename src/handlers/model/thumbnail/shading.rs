//! The colour of a point on a surface: its material, under a fixed studio light.

use glam::{Affine2, Vec2, Vec3, Vec4};
use image::RgbaImage;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::handlers::model::document::{COLOR, ImageSource, Model, Primitive, Stream, texcoord};
use crate::handlers::model::{images, json};
use crate::import::CookContext;

/// Textures are shrunk to this, and at most [`MAX_TEXTURES`] are loaded, to bound time and memory.
const TEXTURE_SIDE: u32 = 512;
const MAX_TEXTURES: usize = 128;
const CLAMP: usize = 33071;
const MIRROR: usize = 33648;
const KEY_LIGHT: Vec3 = Vec3::new(-0.42, 0.64, 0.64);
/// Halfway between the key light and the camera.
const HIGHLIGHT: Vec3 = Vec3::new(-0.232, 0.353, 0.906);

/// The textures loaded so far, by image.
#[derive(Default)]
pub(super) struct TextureCache(FxHashMap<usize, Option<RgbaImage>>);

pub(super) struct Shading<'a> {
    color: Vec3,
    emissive: Vec3,
    roughness: f32,
    is_cut_out: bool,
    texture: Option<(&'a RgbaImage, &'a Stream, Affine2)>,
    /// glTF's wrap modes, across and down.
    wrap: [Option<usize>; 2],
    vertex_colors: Option<&'a Stream>,
}

impl TextureCache {
    pub fn shading<'a>(
        &'a mut self,
        model: &Model,
        primitive: &'a Primitive,
        context: &mut CookContext<'_>,
    ) -> Shading<'a> {
        let material = primitive.material().map_or(&Value::Null, |index| &model.json["materials"][index]);
        let (pbr, older) =
            (&material["pbrMetallicRoughness"], &material["extensions"]["KHR_materials_pbrSpecularGlossiness"]);
        let (factor, texture) = match older {
            Value::Null => (&pbr["baseColorFactor"], &pbr["baseColorTexture"]),
            _ => (&older["diffuseFactor"], &older["diffuseTexture"]),
        };
        let transform = &texture["extensions"]["KHR_texture_transform"];
        let transform = Affine2::from_scale_angle_translation(
            json::floats(&transform["scale"], [1.0; 2]).into(),
            -json::float(&transform["rotation"], 0.0),
            json::floats(&transform["offset"], [0.0; 2]).into(),
        );
        let uvs = primitive.attributes.get(&texcoord(json::texcoord_set(texture)));
        let follow = |list: &str, link: &Value| json::index(link).map_or(&Value::Null, |at| &model.json[list][at]);
        let sampler = follow("samplers", &follow("textures", &texture["index"])["sampler"]);
        let glows_evenly = material["emissiveTexture"].is_null();
        Shading {
            color: json::floats(factor, [if material.is_null() { 0.6 } else { 1.0 }; 3]).into(),
            emissive: if glows_evenly {
                json::floats(&material["emissiveFactor"], [0.0; 3]).into()
            } else {
                Vec3::ZERO
            },
            roughness: json::float(&pbr["roughnessFactor"], 1.0).clamp(0.2, 1.0),
            is_cut_out: matches!(material["alphaMode"].as_str(), Some("MASK" | "BLEND")),
            texture: self.image(model, texture, context).zip(uvs).map(|(image, uvs)| (image, uvs, transform)),
            wrap: ["wrapS", "wrapT"].map(|axis| json::index(&sampler[axis])),
            vertex_colors: primitive.attributes.get(COLOR),
        }
    }

    /// A texture that cannot be had leaves its surface plain.
    fn image(&mut self, model: &Model, texture: &Value, context: &mut CookContext<'_>) -> Option<&RgbaImage> {
        let texture = &model.json["textures"][json::index(&texture["index"])?];
        let index =
            json::index(&texture["source"]).or(json::index(&texture["extensions"]["EXT_texture_webp"]["source"]))?;
        let has_room = self.0.len() < MAX_TEXTURES;
        let load = || {
            let image = match &model.images.get(index).filter(|_| has_room)?.source {
                ImageSource::Embedded(bytes) => images::decode(bytes)?,
                ImageSource::File { from, reference } => {
                    images::decode(&context.read(from, &reference.paths).ok()??.bytes)?
                }
            };
            let (width, height) = (image.width().min(TEXTURE_SIDE), image.height().min(TEXTURE_SIDE));
            (width > 0 && height > 0).then(|| image::imageops::thumbnail(&image, width, height))
        };
        self.0.entry(index).or_insert_with(load).as_ref()
    }
}

impl Shading<'_> {
    /// The linear colour between `vertices`, mixed by `shares`; `None` where the surface is cut away.
    pub fn shade(&self, vertices: [u32; 3], shares: Vec3, normal: Vec3) -> Option<Vec3> {
        let mix = |stream: &Stream, at: usize| Vec3::from(vertices.map(|vertex| stream.get(vertex)[at])).dot(shares);
        let mut color = self.color;
        if let Some((image, uvs, transform)) = self.texture {
            let texel = sample(image, transform.transform_point2(Vec2::new(mix(uvs, 0), mix(uvs, 1))), self.wrap);
            if self.is_cut_out && texel.w < 0.3 {
                return None;
            }
            color *= texel.truncate().powf(2.2);
        }
        if let Some(colors) = self.vertex_colors {
            color *= Vec3::from([0, 1, 2].map(|channel| mix(colors, channel)));
        }
        let light = 0.16 + 0.14 * normal.y + 0.14 * normal.z + 0.72 * normal.dot(KEY_LIGHT).max(0.0);
        let gloss = 1.0 - self.roughness;
        let highlight = normal.dot(HIGHLIGHT).max(0.0).powf(8.0 + 120.0 * gloss * gloss) * (0.02 + 0.3 * gloss);
        Some(color * light + highlight + self.emissive)
    }
}

fn sample(image: &RgbaImage, uv: Vec2, wrap: [Option<usize>; 2]) -> Vec4 {
    let texel = |axis: usize, size: u32| {
        let along = match wrap[axis] {
            Some(CLAMP) => uv[axis],
            Some(MIRROR) => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            _ => uv[axis].rem_euclid(1.0),
        };
        ((along * size as f32) as u32).min(size - 1)
    };
    Vec4::from(image.get_pixel(texel(0, image.width()), texel(1, image.height())).0.map(f32::from)) / 255.0
}
