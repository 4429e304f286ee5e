//! What glTF and OBJ cook to, and what each setting does.

use std::collections::VecDeque;

use assetdb::SyncOptions;
use glam::Vec3;
use serde_json::{Value, json};

use super::glb::{Glb, assert_close};
use super::sources::{Gltf, SQUARE_OBJ, TRIANGLE, cook, terrain_obj, wall_fbx};
use crate::support::{TestProject, png};

#[test]
fn a_bare_polygon_becomes_indexed_triangles_with_normals_and_tangents() {
    let glb = cook("square.obj", SQUARE_OBJ, "");

    assert_eq!(glb.triangles(glb.first_primitive()).len(), 2);
    assert_eq!(glb.attribute("NORMAL"), [[0.0, 0.0, 1.0]; 4]);
    assert_eq!(glb.attribute("TANGENT"), [[1.0, 0.0, 0.0, 1.0]; 4]);
    for ([x, y, _], uv) in glb.attribute("POSITION").into_iter().zip(glb.attribute("TEXCOORD_0")) {
        assert_eq!(uv, [x, 1.0 - y], "glTF has V pointing down");
    }
}

#[test]
fn flipped_uvs_take_the_tangents_with_them() {
    let glb = cook("square.obj", SQUARE_OBJ, "FlipUVs: true");

    for ([x, y, _], uv) in glb.attribute("POSITION").into_iter().zip(glb.attribute("TEXCOORD_0")) {
        assert_eq!(uv, [x, y]);
    }
    assert_eq!(glb.attribute("TANGENT"), [[1.0, 0.0, 0.0, -1.0]; 4]);
}

#[test]
fn tangents_can_be_left_out() {
    let glb = cook("square.obj", SQUARE_OBJ, "generateTangents: false");

    assert_eq!(glb.first_primitive()["attributes"]["TANGENT"], Value::Null);
}

#[test]
fn a_concave_polygon_covers_its_own_area_and_no_more() {
    let glb = cook("ell.obj", "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf -6 -5 -4 -3 -2 -1\n", "");

    let points = glb.attribute::<3>("POSITION");
    let corners =
        glb.triangles(glb.first_primitive()).into_iter().map(|triangle| triangle.map(|at| Vec3::from(points[at])));
    assert_eq!(corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f32>(), 3.0);
}

#[test]
fn smoothing_groups_decide_which_edges_stay_sharp() {
    let vertices = |smoothing: &str| {
        let fold = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n{smoothing}\nf 1 2 3\nf 2 1 4\n");
        cook("fold.obj", fold, "").attribute::<3>("NORMAL").len()
    };

    assert_eq!([vertices("s 1"), vertices("s off"), vertices("")], [4, 6, 6]);
}

#[test]
fn shuffled_triangles_are_ordered_for_the_vertex_cache() {
    let glb = cook("terrain.obj", terrain_obj(32), "");

    let triangles = glb.triangles(glb.first_primitive());
    let (mut cache, mut misses) = (VecDeque::new(), 0);
    for vertex in triangles.as_flattened() {
        if !cache.contains(vertex) {
            misses += 1;
            cache.push_front(*vertex);
            cache.truncate(16);
        }
    }
    assert_eq!((triangles.len(), glb.attribute::<3>("POSITION").len()), (2 * 32 * 32, 33 * 33));
    assert!(misses < triangles.len() * 8 / 10, "{misses} misses, where the source has two a triangle");
}

#[test]
fn each_level_of_detail_halves_the_triangles() {
    let glb = cook("terrain.obj", terrain_obj(32), "generateLODs: true, lodCount: 2");

    let nodes = glb.json["nodes"][0]["extensions"]["MSFT_lod"]["ids"].as_array().unwrap();
    let meshes: Vec<&Value> = nodes.iter().map(|node| glb.at("meshes", &glb.at("nodes", node)["mesh"])).collect();
    let counts: Vec<usize> = meshes.iter().map(|mesh| glb.triangles(&mesh["primitives"][0]).len()).collect();
    assert!(matches!(counts[..], [900..=1024, 450..=512]), "{counts:?}");
    assert!(meshes.iter().all(|mesh| mesh["primitives"][0]["attributes"] == glb.first_primitive()["attributes"]));
}

#[test]
fn scale_and_up_axis_place_the_whole_model() {
    let glb = cook("square.obj", SQUARE_OBJ, "scale: 0.5, upAxis: Z");

    let root = glb.at("nodes", &glb.json["scenes"][0]["nodes"][0]);
    let rotation = glam::Quat::from_array(serde_json::from_value(root["rotation"].clone()).unwrap());
    assert_close((rotation * Vec3::Z).into(), [0.0, 1.0, 0.0]);
    assert_eq!(root["scale"], json!([0.5, 0.5, 0.5]));
    assert_eq!(glb.at("nodes", &root["children"][0])["mesh"], 0);
}

#[test]
fn a_quantised_mesh_is_expanded() {
    let mut gltf = Gltf::triangle();
    let corners: [i16; 12] = [0, 0, 0, 0, 32767, 0, 0, 0, 0, -32768, 0, 0];
    let accessor = json!({"type": "VEC3", "count": 3, "componentType": 5122, "normalized": true});
    gltf.primitive()["attributes"]["POSITION"] = gltf.accessor(accessor, bytemuck::cast_slice(&corners));
    gltf.json["bufferViews"][1]["byteStride"] = 8.into();
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);

    let glb = cook("small.glb", gltf.glb(), "");

    assert_eq!(glb.attribute("POSITION"), [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]);
    assert_eq!(glb.json["extensionsRequired"], Value::Null);
}

#[test]
fn a_meshopt_compressed_mesh_is_expanded() {
    let mut gltf = Gltf::triangle();
    let packed = meshopt::encode_vertex_buffer(TRIANGLE.as_chunks::<3>().0).unwrap();
    gltf.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] =
        json!({"buffer": 0, "byteLength": packed.len(), "byteStride": 12, "count": 3, "mode": "ATTRIBUTES"});
    gltf.buffer = packed;

    assert_eq!(cook("packed.glb", gltf.glb(), "").attribute::<3>("POSITION").as_flattened(), TRIANGLE);
}

#[test]
fn skins_morph_targets_animations_and_unknown_extensions_survive() {
    let mut gltf = Gltf::triangle();
    let joints = json!({"type": "VEC4", "count": 3, "componentType": 5121});
    gltf.primitive()["attributes"]["JOINTS_0"] = gltf.accessor(joints, &[0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0]);
    let weights = [[1.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.2, 0.6, 0.0, 0.0]];
    gltf.primitive()["attributes"]["WEIGHTS_0"] = gltf.floats("VEC4", 3, weights.as_flattened());
    gltf.primitive()["targets"] = json!([{"POSITION": gltf.floats("VEC3", 3, &TRIANGLE)}]);
    let (times, places) =
        (gltf.floats("SCALAR", 2, &[0.0, 1.5]), gltf.floats("VEC3", 2, &[0.0, 0.0, 0.0, 0.0, 4.0, 0.0]));
    gltf.json["animations"] = json!([{
        "name": "Wave",
        "samplers": [{"input": times, "output": places}],
        "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}],
    }]);
    gltf.json["skins"] = json!([{"joints": [1, 2]}]);
    gltf.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "children": [1], "extras": {"health": 3}},
        {"name": "Arm", "children": [2], "extensions": {"STUDIO_socket": {"holds": "sword"}}},
        {"name": "Hand"},
    ]);

    let glb = cook("rig.gltf", gltf.text(), "");

    assert_eq!((&glb.json["nodes"], &glb.json["skins"]), (&gltf.json["nodes"], &gltf.json["skins"]));
    assert_eq!(glb.json["extensionsUsed"], json!(["STUDIO_socket"]));
    let top = glb.attribute("POSITION").iter().position(|point| *point == [0.0, 1.0, 0.0]).unwrap();
    assert_eq!(glb.attribute("JOINTS_0")[top], [1.0, 0.0, 0.0, 0.0]);
    assert_close(glb.attribute("WEIGHTS_0")[top], [0.75, 0.25, 0.0, 0.0]);
    assert_eq!(glb.elements::<3>(&glb.first_primitive()["targets"][0]["POSITION"]), glb.attribute("POSITION"));
    let sampler = &glb.named("animations", "Wave")["samplers"][0];
    assert_eq!(glb.elements(&sampler["input"]), [[0.0], [1.5]]);
    assert_eq!(glb.elements(&sampler["output"]), [[0.0, 0.0, 0.0], [0.0, 4.0, 0.0]]);
}

#[test]
fn an_embedded_image_stays_inside_as_a_sub_asset() {
    let (project, picture, mut gltf) = (TestProject::new(), png(4, 4, 1), Gltf::triangle());
    let image = json!([{"name": "Rust", "bufferView": gltf.view(&picture), "mimeType": "image/png"}]);
    project.write("Assets/sword.glb", gltf.textured(image).glb());
    project.sync();

    let (info, glb) = (project.db().info("Assets/sword.glb").unwrap(), Glb::cooked(project.db(), "Assets/sword.glb"));

    let rust = info.sub_assets.iter().find(|part| part.kind == "texture" && part.name == "Rust").unwrap();
    assert_eq!(glb.json["images"][0]["extras"]["guid"], rust.guid.to_string());
    assert_eq!(glb.view(&glb.json["images"][0]["bufferView"]), picture);
}

#[test]
fn a_hierarchy_ten_thousand_deep_cooks() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = (1..10_000).map(|next| json!({"children": [next]})).chain([json!({"mesh": 0})]).collect();

    assert_eq!(cook("chain.glb", gltf.glb(), "").list("nodes").len(), 10_000);
}

#[test]
fn one_worker_or_eight_cook_the_same_bytes() {
    let cooked = |jobs| {
        let project = TestProject::with(["Assets/wood.png"]);
        project.write("Assets.toml", "[[rules]]\nglob = \"*.obj\"\nsettings = { generateLODs = true }\n");
        project.write("Assets/terrain.obj", terrain_obj(16));
        project.write("Assets/wall.fbx", wall_fbx("wood.png"));
        project.write("Assets/sword.glb", Gltf::triangle().textured(json!([{"uri": "wood.png"}])).glb());
        assert_eq!(project.db().sync_with(&SyncOptions::new().jobs(jobs)).unwrap().imported, 4);
        ["terrain.obj", "wall.fbx", "sword.glb"]
            .map(|name| project.db().payload(&format!("Assets/{name}"), None).unwrap().bytes)
    };

    assert!(cooked(1) == cooked(8));
}

fn thumbnail(project: &TestProject, path: &str) -> image::RgbaImage {
    let file = project.db().thumbnail(path).unwrap().unwrap();
    image::load_from_memory(&std::fs::read(file).unwrap()).unwrap().into_rgba8()
}

#[test]
fn a_thumbnail_stands_the_model_up_as_the_cook_does() {
    let project = TestProject::new();
    project.write("Assets/pole.obj", "v 0 0 0\nv 1 0 0\nv 0 0 9\nf 1 2 3\n");
    project.write("Assets.toml", "[[rules]]\nglob = \"*.obj\"\nsettings = { upAxis = \"Z\" }\n");
    project.sync();

    let picture = thumbnail(&project, "Assets/pole.obj");

    let mut drawn = picture.enumerate_pixels().filter(|(.., pixel)| pixel.0[3] > 0).peekable();
    assert!(drawn.peek().is_some() && drawn.all(|(x, ..)| x.abs_diff(picture.width() / 2) < picture.width() / 8));
}

#[test]
fn a_thumbnail_shows_the_model_in_its_own_colour() {
    let project = TestProject::new();
    project.write("Assets/tile.obj", format!("mtllib tile.mtl\nusemtl Paint\n{SQUARE_OBJ}"));
    project.write("Assets/tile.mtl", "newmtl Paint\nKd 1 0 0\n");
    project.sync();

    for path in ["Assets/tile.obj", "Assets/tile.mtl"] {
        let picture = thumbnail(&project, path);
        let [red, green, _, alpha] = picture.get_pixel(picture.width() / 2, picture.height() / 2).0;
        assert!(red > 120 && green < 60 && alpha == 255, "{path}: {red}, {green}, {alpha}");
        assert_eq!(picture.get_pixel(0, 0).0[3], 0, "the background is clear");
    }
}
