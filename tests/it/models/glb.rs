//! Reads a cooked GLB, with none of the product's code.

use assetdb::AssetDb;
use serde_json::Value;

pub struct Glb {
    pub json: Value,
    binary: Vec<u8>,
}

impl Glb {
    pub fn cooked(db: &AssetDb, path: &str) -> Self {
        let bytes = db.payload(path, None).unwrap().bytes;
        let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        assert_eq!((&bytes[..4], &bytes[16..20]), (&b"glTF"[..], &b"JSON"[..]));
        Self {
            json: serde_json::from_slice(&bytes[20..end]).unwrap(),
            binary: bytes.get(end + 8..).unwrap_or(&[]).to_vec(),
        }
    }

    /// The item of a top-level list that `index` points at.
    pub fn at(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap_or_else(|| panic!("{index} is no index into {list}")) as usize]
    }

    pub fn list(&self, name: &str) -> &[Value] {
        self.json[name].as_array().map_or(&[], Vec::as_slice)
    }

    pub fn named(&self, list: &str, name: &str) -> &Value {
        self.list(list).iter().find(|item| item["name"] == name).unwrap_or_else(|| panic!("{list} has no {name}"))
    }

    pub fn first_primitive(&self) -> &Value {
        &self.json["meshes"][0]["primitives"][0]
    }

    /// An attribute of the first primitive.
    pub fn attribute<const N: usize>(&self, name: &str) -> Vec<[f32; N]> {
        self.elements(&self.first_primitive()["attributes"][name])
    }

    pub fn triangles(&self, primitive: &Value) -> Vec<[usize; 3]> {
        self.elements(&primitive["indices"]).into_iter().map(|corners| corners.map(|index| index as usize)).collect()
    }

    pub fn elements<const N: usize>(&self, accessor: &Value) -> Vec<[f32; N]> {
        let accessor = self.at("accessors", accessor);
        let bytes = self.view(&accessor["bufferView"]);
        let numbers: Vec<f32> = match accessor["componentType"].as_u64() {
            Some(5121) => bytes.iter().map(|&byte| byte.into()).collect(),
            Some(5123) => bytes.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes).into()).collect(),
            Some(5125) => bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes) as f32).collect(),
            _ => bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        };
        numbers.as_chunks().0.to_vec()
    }

    pub fn view(&self, index: &Value) -> &[u8] {
        let field = |name: &str| self.at("bufferViews", index)[name].as_u64().unwrap() as usize;
        &self.binary[field("byteOffset")..][..field("byteLength")]
    }

    /// The image that a material's texture shows.
    pub fn image_of(&self, texture: &Value) -> &Value {
        self.at("images", &self.at("textures", &texture["index"])["source"])
    }
}

#[track_caller]
pub fn assert_close<const N: usize>(found: [f32; N], expected: [f32; N]) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?} is not {expected:?}");
}
