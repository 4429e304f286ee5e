//! Reads the materials of an MTL library.

use super::statements::{self, Statement, number};
use super::{file_names, slots};
use crate::handlers::model::material::{MapImage, Material, Slot, TextureMap};
use crate::handlers::model::scan_builder::check_part_count;
use crate::import::ImportError;
use crate::model::AssetPath;
use crate::model::text::decode_fragment;

/// A material being read. Its statements may come in any order.
struct PartialMaterial {
    material: Material,
    diffuse: Option<[f32; 3]>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    roughness: Option<f32>,
    shininess: Option<f32>,
}

pub(in crate::handlers::model) fn read_mtl(path: &AssetPath, mut bytes: &[u8]) -> Result<Vec<Material>, ImportError> {
    let mut materials: Vec<PartialMaterial> = Vec::new();
    statements::for_each(&mut bytes, &mut |statement| {
        if statement.keyword.eq_ignore_ascii_case(b"newmtl") {
            check_part_count(materials.len())?;
            let material = Material::named(&statement.name());
            materials.push(PartialMaterial {
                material,
                diffuse: None,
                dissolve: None,
                transparency: None,
                roughness: None,
                shininess: None,
            });
        } else if let Some(material) = materials.last_mut() {
            material.apply(path, statement);
        }
        Ok(())
    })?;
    Ok(materials.into_iter().map(PartialMaterial::finish).collect())
}

impl PartialMaterial {
    fn apply(&mut self, path: &AssetPath, statement: &Statement<'_>) {
        let keyword = decode_fragment(statement.keyword).to_ascii_lowercase();
        if let Some(texture) = file_names::texture(statement) {
            let map = TextureMap {
                image: MapImage::File(path.clone(), texture.reference),
                clamp: [texture.clamp; 2],
                offset: texture.offset.into(),
                scale: texture.scale.into(),
                rotation: 0.0,
                uv_set: 0,
            };
            let (slot, _) = slots::of_keyword(statement.keyword);
            return self.material.maps.push((slot, map));
        }
        let numbers: Vec<f32> = statement.words().filter_map(number).take(3).collect();
        let Some(&first) = numbers.first() else { return };
        let color = numbers.try_into().unwrap_or([first; 3]);
        match &*keyword {
            "kd" => self.diffuse = Some(color),
            "ke" => self.material.emissive = color,
            "d" => self.dissolve = Some(first),
            "tr" => self.transparency = Some(first),
            "ns" => self.shininess = Some(first),
            "pr" => self.roughness = Some(first),
            "pm" => self.material.metallic = first,
            _ => {}
        }
    }

    fn finish(self) -> Material {
        let mut material = self.material;
        // glTF multiplies a texture by its colour, but exporters write black where the texture replaces it.
        let diffuse = self.diffuse.filter(|&color| color != [0.0; 3] || !material.has(&Slot::Color));
        material.color = diffuse.unwrap_or(if material.has(&Slot::Color) { [1.0; 3] } else { material.color });
        if material.has(&Slot::Emissive) && material.emissive == [0.0; 3] {
            material.emissive = [1.0; 3];
        }
        // Exporters disagree on which way `Tr` runs, and none means "invisible" by 1.
        let from_transparency = self.transparency.filter(|&amount| amount < 1.0).map(|amount| 1.0 - amount);
        material.opacity = self.dissolve.or(from_transparency).unwrap_or(1.0);
        let from_shininess = self.shininess.map(|exponent| 1.0 - (exponent.max(0.0) / 1000.0).sqrt());
        material.roughness = self.roughness.or(from_shininess).unwrap_or(1.0);
        material
    }
}
