//! What a glTF's materials use each image for, by the specifications of the core and its extensions.

use serde_json::Value;

use crate::handlers::model::json;
use crate::handlers::model::roles::{Usage, Usages};

/// The usages of each of the file's `image_count` images.
pub(super) fn image_usages(materials: &[Value], textures: &[Value], image_count: usize) -> Vec<Usages> {
    let mut by_texture = vec![Usages::default(); textures.len()];
    for material in materials {
        json::for_each_member(material, &mut |slot, info| {
            if let Some(usages) = json::index(&info["index"]).and_then(|texture| by_texture.get_mut(texture)) {
                *usages = usages.union(Usages::of(usage(slot)));
            }
        });
    }

    let mut by_image = vec![Usages::default(); image_count];
    for (texture, texture_usages) in textures.iter().zip(by_texture) {
        // Each extension for an image format, such as `KHR_texture_basisu`, has a `source` of its own.
        json::for_each_member(texture, &mut |key, image| {
            if key == "source"
                && let Some(usages) = json::index(image).and_then(|image| by_image.get_mut(image))
            {
                *usages = usages.union(texture_usages);
            }
        });
    }
    by_image
}

fn usage(slot: &str) -> Option<Usage> {
    match slot.strip_suffix("Texture")? {
        "baseColor"
        | "emissive"
        | "diffuse"
        | "specularGlossiness"
        | "specularColor"
        | "sheenColor"
        | "diffuseTransmissionColor"
        | "clearcoatTint" => Some(Usage::Color),
        "normal" | "clearcoatNormal" => Some(Usage::Normal),
        "metallicRoughness"
        | "occlusion"
        | "clearcoat"
        | "clearcoatRoughness"
        | "clearcoatSpecular"
        | "transmission"
        | "thickness"
        | "iridescence"
        | "iridescenceThickness"
        | "anisotropy"
        | "occlusionRoughnessMetallic"
        | "roughnessMetallicOcclusion"
        | "normalRoughnessMetallic" => Some(Usage::Data),
        "specular" | "sheenRoughness" | "diffuseTransmission" => Some(Usage::Mask),
        _ => None,
    }
}
