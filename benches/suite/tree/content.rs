//! The smallest valid file of each format. A serial number makes each one distinct.

use image::ImageEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use serde_json::json;

fn noise<const N: usize>(serial: u32) -> [u8; N] {
    let mut bytes = [0; N];
    fastrand::Rng::with_seed(serial.into()).fill(&mut bytes);
    bytes
}

/// Eight by eight pixels of noise.
pub fn png(serial: u32) -> Vec<u8> {
    let mut file = Vec::new();
    PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::NoFilter)
        .write_image(&noise::<192>(serial), 8, 8, image::ExtendedColorType::Rgb8)
        .expect("the pixels fill the image");
    file
}

/// 128 samples of 16-bit mono noise at 22,050 Hz.
pub fn wav(serial: u32) -> Vec<u8> {
    let samples = noise::<256>(serial);
    let length = samples.len() as u32;
    let format = [16, 1 | 1 << 16, 22_050, 44_100, 2 | 16 << 16].map(u32::to_le_bytes);
    let riff_length = (length + 36).to_le_bytes();
    [&b"RIFF"[..], &riff_length, b"WAVEfmt ", format.as_flattened(), b"data", &length.to_le_bytes(), &samples].concat()
}

/// The width of a triangle, exact as a 32-bit float.
fn width(serial: u32) -> f32 {
    1.0 + serial as f32 / 1_048_576.0
}

/// The positions of a triangle, then its texture coordinates.
pub fn buffer(serial: u32) -> Vec<u8> {
    let positions = [0.0, 0.0, 0.0, width(serial), 0.0, 0.0, 0.0, 1.0, 0.0];
    positions.into_iter().chain([0.0, 0.0, 1.0, 0.0, 0.0, 1.0]).flat_map(f32::to_le_bytes).collect()
}

/// One triangle with three textures, whose data is the [`buffer`] with this serial.
pub fn gltf(stem: &str, buffer_serial: u32, textures: &[String]) -> Vec<u8> {
    let document = json!({
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": stem, "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{
            "name": format!("{stem}_surface"),
            "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
            "occlusionTexture": {"index": 1},
            "emissiveTexture": {"index": 2},
        }],
        "textures": [{"source": 0}, {"source": 1}, {"source": 2}],
        "images": textures.iter().map(|uri| json!({"uri": uri})).collect::<Vec<_>>(),
        "buffers": [{"uri": format!("{stem}.bin"), "byteLength": 60}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 0, "byteOffset": 36, "byteLength": 24}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
             "min": [0, 0, 0], "max": [width(buffer_serial), 1, 0]},
            {"bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC2"},
        ],
    });
    document.to_string().into_bytes()
}

pub fn obj(stem: &str, serial: u32) -> Vec<u8> {
    let vertices = format!("v 0 0 0\nv {} 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nvn 0 0 1", width(serial));
    format!("mtllib {stem}.mtl\no {stem}\n{vertices}\nusemtl {stem}\nf 1/1/1 2/2/1 3/3/1\n").into_bytes()
}

pub fn mtl(stem: &str, serial: u32, textures: &[String]) -> Vec<u8> {
    let maps: Vec<_> = ["Kd", "Ks", "Ka"].iter().zip(textures).map(|(map, path)| format!("map_{map} {path}")).collect();
    format!("# {serial}\nnewmtl {stem}\nKd 1 1 1\n{}\n", maps.join("\n")).into_bytes()
}
