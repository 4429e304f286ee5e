//! The files that models name, and the parts that others can name.

use assetdb::{EdgeKind, Guid, ProblemCode};
use serde_json::json;

use super::glb::Glb;
use super::sources::{Gltf, SQUARE_OBJ, wall_fbx};
use crate::support::{TestProject, codes, png};

fn deps(project: &TestProject, path: &str) -> Vec<String> {
    project.db().deps(path).unwrap().iter().map(|asset| asset.path.as_str().replacen("Assets/", "", 1)).collect()
}

fn base_color_uri(project: &TestProject, path: &str) -> String {
    let glb = Glb::cooked(project.db(), path);
    let image = glb.image_of(&glb.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]);
    image["uri"].as_str().unwrap().to_owned()
}

#[test]
fn a_gltf_that_mixes_escaped_and_raw_spaces_resolves() {
    let project = TestProject::with(["Assets/old wood.png", "Assets/a b/c d.png", "Assets/100%20.png", "Assets/é.png"]);
    let uris = ["old%20wood.png", "a b/c%20d.png", "100%20.png", "./%C3%A9.png"];
    let gltf = Gltf::triangle().textured(uris.iter().map(|uri| json!({"uri": uri})).collect());
    project.write("Assets/box.gltf", gltf.with_buffer_at("box data.bin"));
    project.write("Assets/box data.bin", &gltf.buffer);

    assert_eq!(project.sync().problems, []);

    assert_eq!(
        deps(&project, "Assets/box.gltf"),
        ["100%20.png", "a b/c d.png", "box data.bin", "old wood.png", "é.png"]
    );
    for edge in project.db().edges().unwrap() {
        assert_eq!(edge.kind == EdgeKind::Input, edge.to.extension() == "bin", "{edge:?}");
        assert!(edge.line.is_some());
    }
}

#[test]
fn a_glb_names_textures_outside_itself() {
    let project = TestProject::with(["Assets/Textures/steel.png"]);
    project
        .write("Assets/Models/sword.glb", Gltf::triangle().textured(json!([{"uri": "../Textures/steel.png"}])).glb());

    assert_eq!(project.sync().problems, []);

    let steel = project.guid("Assets/Textures/steel.png");
    assert_eq!(deps(&project, "Assets/Models/sword.glb"), ["Textures/steel.png"]);
    assert_eq!(base_color_uri(&project, "Assets/Models/sword.glb"), format!("asset://{steel}"));
    assert_eq!(project.db().payload("Assets/Models/sword.glb", None).unwrap().dependencies, [steel]);
}

#[test]
fn an_mtl_with_backslashes_spaces_continued_lines_or_options_resolves() {
    let statements = [
        "map_Kd maps/old wood.png",
        r"map_Kd maps\old wood.png",
        r"map_Kd .\\maps\\old wood.png",
        "map_Kd \"maps/old wood.png\"",
        "map_Kd \\\r\n   maps/old wood.png",
        "map_Kd -s 2 2 -o 0.5 0 0 -clamp on -bm 0.3 maps/old wood.png",
        "\tMAP_KD   maps/old wood.png   # from the library",
    ];
    let project = TestProject::with(["Assets/maps/old wood.png"]);
    for (number, statement) in statements.iter().enumerate() {
        project.write(&format!("Assets/lib {number}.mtl"), format!("\u{feff}newmtl Wood\r\n{statement}\r\n"));
        project.write(&format!("Assets/{number}.obj"), format!("mtllib lib {number}.mtl\nusemtl Wood\n{SQUARE_OBJ}"));
    }

    assert_eq!(project.sync().problems, []);

    let wood = project.guid("Assets/maps/old wood.png");
    for (number, statement) in statements.iter().enumerate() {
        assert_eq!(deps(&project, &format!("Assets/lib {number}.mtl")), ["maps/old wood.png"], "{statement}");
        assert_eq!(base_color_uri(&project, &format!("Assets/{number}.obj")), format!("asset://{wood}"), "{statement}");
    }
}

#[test]
fn an_fbx_path_on_the_artists_machine_finds_the_file_beside_the_model() {
    let project = TestProject::with(["Assets/Props/wood.png"]);
    project.write("Assets/Props/wall.fbx", wall_fbx(r"C:\Users\ann\Desktop\wood.png"));

    assert_eq!(project.sync().problems, []);

    assert_eq!(deps(&project, "Assets/Props/wall.fbx"), ["Props/wood.png"]);
    let wood = project.guid("Assets/Props/wood.png");
    assert_eq!(base_color_uri(&project, "Assets/Props/wall.fbx"), format!("asset://{wood}"));
}

#[test]
fn an_fbx_whose_texture_is_elsewhere_gets_a_suggestion_and_still_cooks() {
    let project = TestProject::with(["Assets/Textures/wood.png"]);
    project.write("Assets/wall.fbx", wall_fbx(r"C:\Users\ann\Desktop\wood.psd"));

    let report = project.sync();

    assert_eq!(codes(&report.problems), ["missing-reference"]);
    let message = &report.problems[0].message;
    assert!(
        message.contains(r"C:\Users\ann\Desktop\wood.psd") && message.contains("Assets/Textures/wood.png"),
        "{message}"
    );
    let glb = Glb::cooked(project.db(), "Assets/wall.fbx");
    assert_eq!(glb.triangles(glb.first_primitive()).len(), 2);
    assert_eq!(glb.json["images"][0]["extras"]["missing"], r"C:\Users\ann\Desktop\wood.psd");
}

#[test]
fn a_buffer_outside_the_project_is_never_read() {
    let (project, outside, gltf) = (TestProject::new(), tempfile::tempdir().unwrap(), Gltf::triangle());
    let file = outside.path().join("box.bin");
    std::fs::write(&file, &gltf.buffer).unwrap();
    let absolute = file.to_str().unwrap();
    let uris = [
        absolute.to_owned(),
        format!("file://{absolute}"),
        "../".repeat(20) + absolute,
        "%2E%2E/".repeat(20) + absolute,
    ];
    for (number, uri) in uris.iter().enumerate() {
        project.write(&format!("Assets/{number}.gltf"), gltf.with_buffer_at(uri));
    }

    let report = project.sync();

    assert_eq!((report.imported, report.failed), (0, 4));
}

#[test]
fn a_changed_buffer_or_library_cooks_the_model_again_and_a_changed_texture_does_not() {
    let project = TestProject::with(["Assets/steel.png"]);
    let gltf = Gltf::triangle().textured(json!([{"uri": "steel.png"}]));
    project.write("Assets/box.gltf", gltf.with_buffer_at("box.bin"));
    project.write("Assets/box.bin", &gltf.buffer);
    project.write("Assets/tile.obj", format!("mtllib tile.mtl\nusemtl Paint\n{SQUARE_OBJ}"));
    project.write("Assets/tile.mtl", "newmtl Paint\nKd 1 0 0\n");
    assert_eq!(project.sync().imported, 3);

    project.write("Assets/steel.png", png(4, 4, 9));
    assert_eq!(project.sync().imported, 1);
    project.write("Assets/box.bin", bytemuck::cast_slice(&super::sources::TRIANGLE.map(|value| value * 2.0)));
    project.write("Assets/tile.mtl", "newmtl Paint\nKd 0 1 0\n");
    assert_eq!(project.sync().imported, 2);

    assert!(Glb::cooked(project.db(), "Assets/box.gltf").attribute("POSITION").contains(&[2.0, 0.0, 0.0]));
    let tile = Glb::cooked(project.db(), "Assets/tile.obj");
    assert_eq!(tile.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"], json!([0.0, 1.0, 0.0, 1.0]));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_texture_that_arrives_later_gets_its_guid_into_the_model() {
    let project = TestProject::new();
    project.write("Assets/tile.obj", format!("mtllib Materials/tile.mtl\nusemtl Paint\n{SQUARE_OBJ}"));
    project.write("Assets/Materials/tile.mtl", "newmtl Paint\nmap_Kd paint.png\n");
    assert!(project.sync().problems.iter().all(|problem| problem.code == ProblemCode::MissingReference));
    assert_eq!(base_color_uri(&project, "Assets/tile.obj"), format!("asset://{}", Guid::from_bytes([0; 16])));

    project.write("Assets/Materials/paint.png", png(4, 4, 1));
    let report = project.sync();

    assert_eq!((report.imported, report.problems), (2, vec![]));
    let paint = project.guid("Assets/Materials/paint.png");
    assert_eq!(base_color_uri(&project, "Assets/tile.obj"), format!("asset://{paint}"));
}

#[test]
fn a_model_exported_with_one_more_mesh_in_front_keeps_its_parts_guids() {
    let project = TestProject::new();
    let mut gltf = Gltf::triangle();
    project.write("Assets/sword.gltf", gltf.text());
    project.sync();
    let blade = project.db().info("Assets/sword.gltf").unwrap().sub_assets[0].clone();
    project.write("Assets/armoury.scene", format!("mesh: {}\n", blade.guid));

    let hilt = json!({"name": "Hilt", "primitives": [{"attributes": {"POSITION": 0}}]});
    gltf.json["meshes"].as_array_mut().unwrap().insert(0, hilt);
    project.write("Assets/sword.gltf", gltf.text());
    assert_eq!(project.sync().problems, []);

    let parts = project.db().info("Assets/sword.gltf").unwrap().sub_assets;
    assert!(parts.len() == 2 && parts.contains(&blade), "{parts:?}");
    let glb = Glb::cooked(project.db(), "Assets/sword.gltf");
    assert_eq!(glb.named("meshes", "Blade")["extras"]["guid"], blade.guid.to_string());
    assert_eq!(project.db().path_of(blade.guid).unwrap(), "Assets/sword.gltf");
    assert_eq!(deps(&project, "Assets/armoury.scene"), ["sword.gltf"]);
    project.assert_equals_fresh_rebuild();
}
