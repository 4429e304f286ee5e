//! The roles that scans give to texture references. They are not public, so this is a unit test.

use serde_json::{Value, json};

use super::{MaterialLibraryHandler, ModelHandler};
use crate::import::{Handler, ScanContext};
use crate::model::Scan;

fn scan(extension: &str, source: impl AsRef<[u8]>) -> Scan {
    let handler: &dyn Handler = if extension == "mtl" { &MaterialLibraryHandler } else { &ModelHandler };
    handler.scan(&mut ScanContext::new(extension, source.as_ref())).unwrap()
}

/// Each reference as `file name: role`.
fn roles(scan: &Scan) -> Vec<String> {
    let described = scan.references().iter().map(|reference| {
        let name = reference.written.rsplit(['/', '\\']).next().unwrap();
        reference.role.map_or(name.to_owned(), |role| format!("{name}: {role:?}"))
    });
    described.collect()
}

/// A glTF with one texture for each of `files`.
fn gltf(files: &[&str], material: Value) -> Value {
    json!({
        "asset": {"version": "2.0"},
        "images": files.iter().map(|file| json!({"uri": file})).collect::<Value>(),
        "textures": (0..files.len()).map(|image| json!({"source": image})).collect::<Value>(),
        "materials": [material],
    })
}

#[test]
fn gltf_slots_of_the_core_and_of_extensions_give_roles() {
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}},
        "occlusionTexture": {"index": 1},
        "normalTexture": {"index": 2},
        "extensions": {
            "KHR_materials_clearcoat": {"clearcoatNormalTexture": {"index": 3}},
            "KHR_materials_sheen": {"sheenColorTexture": {"index": 4}, "sheenRoughnessTexture": {"index": 4}},
            "KHR_materials_specular": {"specularTexture": {"index": 5}},
            "STUDIO_wear": {"wearTexture": {"index": 6}},
        },
        "emissiveTexture": {"index": 99},
        "extras": {"normalTexture": {"index": 7}},
    });
    let source = gltf(&["a", "b", "c", "d", "e", "f", "g", "h"], material);

    assert_eq!(
        roles(&scan("gltf", source.to_string())),
        ["a: Color", "b: Data", "c: Normal", "d: Normal", "e: Color", "f: Data", "g", "h"]
    );
}

#[test]
fn every_source_of_a_gltf_texture_has_its_role() {
    let mut source = gltf(&["n.png", "n.ktx2", "n.webp"], json!({"normalTexture": {"index": 0}}));
    source["textures"] =
        json!([{"source": 0, "extensions": {"KHR_texture_basisu": {"source": 1}, "EXT_texture_webp": {"source": 2}}}]);

    assert_eq!(roles(&scan("gltf", source.to_string())), ["n.png: Normal", "n.ktx2: Normal", "n.webp: Normal"]);
}

#[test]
fn an_image_in_two_roles_is_reported_for_each_with_its_span() {
    let source =
        gltf(&["both.png"], json!({"emissiveTexture": {"index": 0}, "normalTexture": {"index": 0}})).to_string();

    let scan = scan("gltf", &source);

    assert_eq!(roles(&scan), ["both.png: Color", "both.png: Normal"]);
    for span in scan.references().iter().map(|reference| reference.span.unwrap()) {
        assert_eq!(&source[span.start as usize..span.end as usize], "both.png");
    }
}

#[test]
fn mtl_statements_give_roles_and_a_colour_maps_own_alpha_is_no_second_role() {
    let library = "newmtl Leaf\nmap_d leaf.png\nmap_Kd leaf.png\nnorm n.png\nMAP_PR r.png\nmap_Bump -bm 2 b.png\n\
                   refl sky.png\nnewmtl Fence\nmap_d holes.png\n";

    assert_eq!(
        roles(&scan("mtl", library)),
        ["leaf.png", "leaf.png: Color", "n.png: Normal", "r.png: Data", "b.png: Data", "sky.png", "holes.png: Data"]
    );
}

#[test]
fn fbx_properties_give_roles_through_layers_and_videos() {
    let source = r#"FBXHeaderExtension: {
}
Objects: {
    Material: 1, "Material::Wood", "" {
    }
    LayeredTexture: 2, "LayeredTexture::Mix", "" {
    }
    Texture: 3, "Texture::", "" {
        RelativeFilename: "layer.png"
    }
    Texture: 4, "Texture::", "" {
    }
    Video: 5, "Video::", "Clip" {
        RelativeFilename: "video.png"
    }
    Texture: 6, "Texture::", "" {
        RelativeFilename: "both.png"
    }
    Texture: 7, "Texture::", "" {
        RelativeFilename: "both.png"
    }
    Texture: 8, "Texture::", "" {
        RelativeFilename: "lut.png"
    }
}
Connections: {
    C: "OO",3,2
    C: "OO",2,3
    C: "OP",2,1, "DiffuseColor"
    C: "OP",3,1, "TransparentColor"
    C: "OO",5,4
    C: "OP",4,1, "Maya|normalCamera"
    C: "OP",6,1, "3dsMax|Parameters|roughness_map"
    C: "OP",7,1, "Maya|TEX_emissive_map"
    C: "OP",8,1, "Maya|TEX_brdf_lut"
}
"#;

    assert_eq!(
        roles(&scan("fbx", source)),
        ["layer.png: Color", "both.png: Color", "both.png: Data", "lut.png", "video.png: Normal"]
    );
}

#[test]
fn an_fbx_older_than_version_6_reports_its_images_and_meshes() {
    let source = "FBXHeaderExtension: {\n}\nMedia: {\nVideo: {\nVideo: \"sky\" {\nRelativeFilename: \"sky.png\"\n}\n}\n}\n\
                  Model: \"Model::Box\" {\nVertices: 0,0,0,1,0,0,0,1,0\nPolygonVertexIndex: 0,1,-3\n}\n";

    let scan = scan("fbx", source);

    assert_eq!(roles(&scan), ["sky.png"]);
    assert_eq!(scan.property("triangles"), Some(1.0));
}

#[test]
#[ignore = "needs the corpus"]
fn mayas_exports_of_one_cube_agree_in_every_version_and_encoding() {
    let corpus = std::path::PathBuf::from(std::env::var_os("ASSETDB_CORPUS").unwrap());
    for export in ["6100_ascii", "6100_binary", "7500_ascii", "7500_binary"] {
        let file = corpus.join(format!("mixed/Assets/Models/ufbx/maya_textured_cube_{export}.fbx"));
        // These embed their images. Without that record, the paths are references.
        let mut source = std::fs::read(file).unwrap();
        for at in memchr::memmem::find_iter(&source, b"Content").collect::<Vec<_>>() {
            source[at] = b'X';
        }

        let mut found = roles(&scan("fbx", source));

        found.retain(|reference| reference.contains(':'));
        found.sort();
        let expected = [
            "ambient.png: Color",
            "diffuse.png: Color",
            "emissive.png: Color",
            "reflection.png: Color",
            "specular.png: Color",
            "transparency.png: Data",
        ];
        assert_eq!(found, expected.map(|reference| format!("checkerboard_{reference}")), "{export}");
    }
}
