//! Small models to test with.

use std::fmt::Write;

use base64::Engine;
use serde_json::{Value, json};

use super::glb::Glb;
use crate::support::TestProject;

/// A unit square facing +Z, as one polygon with UVs and no normals.
pub const SQUARE_OBJ: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// Cooks one file, with these settings in YAML.
pub fn cook(name: &str, source: impl AsRef<[u8]>, settings: &str) -> Glb {
    let (project, path) = (TestProject::new(), format!("Assets/{name}"));
    project.write(&path, source.as_ref());
    project.write(&format!("{path}.gmeta"), format!("guid: {}\nsettings: {{{settings}}}\n", assetdb::Guid::random()));
    assert_eq!(project.sync().problems, []);
    Glb::cooked(project.db(), &path)
}

/// Syncs `project`, and gives the message of its only problem, which must be `unsupported`.
#[track_caller]
pub fn unsupported(project: &TestProject) -> String {
    let report = project.sync();
    let [problem] = &report.problems[..] else { panic!("{:?}", report.problems) };
    assert_eq!(problem.code, assetdb::ProblemCode::Unsupported, "{problem:?}");
    problem.message.clone()
}

/// A gently rolling square of `side` by `side` quads, in an order that is bad for a vertex cache.
pub fn terrain_obj(side: usize) -> String {
    let mut obj = String::new();
    for (x, z) in (0..=side).flat_map(|z| (0..=side).map(move |x| (x, z))) {
        writeln!(obj, "v {x} {} {z}", (x as f32 / 5.0).sin() + (z as f32 / 7.0).cos()).unwrap();
    }
    let mut quads: Vec<usize> = (0..side * side).map(|quad| quad / side * (side + 1) + quad % side + 1).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut quads);
    quads.iter().for_each(|at| writeln!(obj, "f {at} {} {} {}", at + side + 1, at + side + 2, at + 1).unwrap());
    obj
}

/// A glTF in the making. It starts as one node that shows one triangle.
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "Root", "mesh": 0}],
            "meshes": [{"name": "Blade", "primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.floats("VEC3", 3, &TRIANGLE);
        gltf
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds an accessor, and gives its index.
    pub fn floats(&mut self, shape: &str, count: usize, values: &[f32]) -> Value {
        self.accessor(json!({"type": shape, "count": count, "componentType": 5126}), bytemuck::cast_slice(values))
    }

    pub fn accessor(&mut self, mut accessor: Value, bytes: &[u8]) -> Value {
        accessor["bufferView"] = self.view(bytes);
        self.push("accessors", accessor)
    }

    pub fn view(&mut self, bytes: &[u8]) -> Value {
        let start = self.buffer.len().next_multiple_of(4);
        self.buffer.resize(start, 0);
        self.buffer.extend(bytes);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": start, "byteLength": bytes.len()}))
    }

    fn push(&mut self, list: &str, item: Value) -> Value {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        (list.len() - 1).into()
    }

    /// Gives the triangle a material, and a texture for each of `images`.
    pub fn textured(mut self, images: Value) -> Self {
        self.json["textures"] = (0..images.as_array().unwrap().len()).map(|at| json!({"source": at})).collect();
        self.json["images"] = images;
        self.json["materials"] = json!([{"name": "Steel", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        self.primitive()["material"] = 0.into();
        self
    }

    /// The text, with the buffer at `uri`.
    pub fn with_buffer_at(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"uri": uri, "byteLength": self.buffer.len()}]);
        format!("{json:#}")
    }

    /// The text, with the buffer inside it.
    pub fn text(&self) -> String {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.with_buffer_at(&format!("data:application/octet-stream;base64,{data}"))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let chunk = |kind: &[u8], mut content: Vec<u8>, padding: u8| {
            content.resize(content.len().next_multiple_of(4), padding);
            [&(content.len() as u32).to_le_bytes(), kind, &content].concat()
        };
        let chunks = [chunk(b"JSON", json.to_string().into(), b' '), chunk(b"BIN\0", self.buffer.clone(), 0)].concat();
        [&b"glTF\x02\0\0\0"[..], &(chunks.len() as u32 + 12).to_le_bytes(), &chunks].concat()
    }
}

/// A text FBX in centimetres with Z up: a wall 100 wide and 200 high, whose material shows `texture`.
pub fn wall_fbx(texture: &str) -> String {
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension:  {{
    FBXVersion: 7400
}}
GlobalSettings:  {{
    Properties70:  {{
        P: "UpAxis", "int", "Integer", "",2
        P: "UpAxisSign", "int", "Integer", "",1
        P: "FrontAxis", "int", "Integer", "",1
        P: "FrontAxisSign", "int", "Integer", "",-1
        P: "CoordAxis", "int", "Integer", "",0
        P: "CoordAxisSign", "int", "Integer", "",1
        P: "UnitScaleFactor", "double", "Number", "",1
    }}
}}
Objects:  {{
    Geometry: 1, "Geometry::", "Mesh" {{
        Vertices: *12 {{
            a: 0,0,0,100,0,0,100,0,200,0,0,200
        }}
        PolygonVertexIndex: *4 {{
            a: 0,1,2,-4
        }}
    }}
    Model: 2, "Model::Wall", "Mesh" {{
    }}
    Material: 3, "Material::Wood", "" {{
        ShadingModel: "lambert"
    }}
    Texture: 4, "Texture::Grain", "" {{
        FileName: "{texture}"
        RelativeFilename: "{texture}"
    }}
}}
Connections:  {{
    C: "OO",2,0
    C: "OO",1,2
    C: "OO",3,2
    C: "OP",4,3, "DiffuseColor"
}}
"#
    )
}
