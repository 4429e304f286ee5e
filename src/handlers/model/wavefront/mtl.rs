//! Reads the materials of an MTL library.

use glam::{Mat3, Vec3};
use serde_json::Value;

use super::statements::{self, Statement, number};
use super::{file_names, slots};
use crate::handlers::model::material::{MapImage, Material, Slot, TextureMap};
use crate::handlers::model::scan_builder::check_part_count;
use crate::import::ImportError;
use crate::model::AssetPath;
use crate::model::text::decode_fragment;

/// From CIE XYZ to linear sRGB.
const XYZ_TO_RGB: Mat3 =
    Mat3::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570]);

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
                strength: texture.strength,
                options: texture.options,
            };
            let (slot, _) = slots::of_keyword(statement.keyword);
            return self.material.maps.push((texture.face.map_or(slot, Slot::Other), map));
        }
        let name = decode_fragment(statement.keyword).into_owned();
        self.material.properties.insert(name, property(statement));

        let Some(color) = color(statement) else { return };
        let first = color[0];
        match &*keyword {
            "kd" => self.diffuse = Some(color),
            "ke" => self.material.emissive = color,
            "d" => self.dissolve = Some(first),
            "tr" => self.transparency = Some(first),
            "ns" => self.shininess = Some(first),
            "pr" => self.roughness = Some(first),
            "pm" => self.material.metallic = first,
            "pc" => self.material.clearcoat = first,
            "pcr" => self.material.clearcoat_roughness = first,
            "ps" => self.material.sheen = color,
            // Exporters write 1 where they have no value, and in glTF that would mean no reflection at all.
            "ni" if first > 1.0 => self.material.ior = Some(first),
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
        material.sheen_roughness = material.roughness;
        material
    }
}

/// A statement's colour, or its one number three times. A spectrum in a file of its own gives none.
fn color(statement: &Statement<'_>) -> Option<[f32; 3]> {
    let numbers: Vec<f32> = statement.words().filter_map(number).take(3).collect();
    let first = *numbers.first()?;
    let values = numbers.try_into().unwrap_or([first; 3]);
    match statement.words().next()? {
        b"spectral" => None,
        b"xyz" => Some((XYZ_TO_RGB * Vec3::from(values)).into()),
        _ => Some(values),
    }
}

/// A statement's arguments: a number, a list of numbers, or else their text.
fn property(statement: &Statement<'_>) -> Value {
    let parse = |word| decode_fragment(word).parse().ok().filter(|value: &f64| value.is_finite());
    match statement.words().map(parse).collect::<Option<Vec<f64>>>().as_deref() {
        Some([number]) => (*number).into(),
        Some(numbers) => numbers.into(),
        None => statement.name().into(),
    }
}
