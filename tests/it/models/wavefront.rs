//! What only OBJ and MTL have: point clouds, free-form geometry, and their own material values.

use serde_json::{Value, json};

use super::glb::{Glb, assert_close};
use super::sources::{SQUARE_OBJ, cook, unsupported};
use crate::support::TestProject;

fn material(statements: &str) -> Value {
    let project = TestProject::with(["Assets/n.png"]);
    project.write("Assets/tile.obj", format!("mtllib tile.mtl\nusemtl Paint\n{SQUARE_OBJ}"));
    project.write("Assets/tile.mtl", format!("newmtl Paint\n{statements}\n"));
    assert_eq!(project.sync().problems, []);
    Glb::cooked(project.db(), "Assets/tile.obj").json["materials"][0].take()
}

#[test]
fn vertices_without_faces_are_a_point_cloud() {
    let project = TestProject::new();
    project.write("Assets/scan.obj", "o Scan\nvn 0 0 1\nv 1 2 3 1 0 0\nvn 0 1 0\nv 4 5 6 0 0 1\n");
    assert_eq!(project.sync().problems, []);

    let glb = Glb::cooked(project.db(), "Assets/scan.obj");

    assert_eq!(glb.first_primitive()["mode"], 0);
    assert_eq!(glb.attribute("POSITION"), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    assert_eq!(glb.attribute("NORMAL"), [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]);
    assert_eq!(glb.attribute("COLOR_0"), [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    let parts = project.db().info("Assets/scan.obj").unwrap().sub_assets;
    assert_eq!(glb.named("meshes", "Scan")["extras"]["guid"], parts[0].guid.to_string());
    assert_eq!(cook("bare.obj", "v 1 2 3\n", "").attribute("POSITION"), [[1.0, 2.0, 3.0]]);
}

#[test]
fn free_form_geometry_is_unsupported_and_polygons_beside_it_still_cook() {
    const CURVE: &str = "v 0 0 0\nv 1 0 0\ncstype bezier\ndeg 1\ncurv 0 1 -2 -1\nparm u 0 1\nend\n";
    for (polygons, cooks) in [("", false), (SQUARE_OBJ, true)] {
        let project = TestProject::new();
        project.write("Assets/a.obj", format!("{polygons}{CURVE}"));

        assert!(unsupported(&project).contains("free-form"));
        assert_eq!(project.db().payload("Assets/a.obj", None).is_ok(), cooks);
    }
}

#[test]
fn emission_brighter_than_white_keeps_its_strength_and_hue() {
    let material = material("Ke 8 2 0");

    assert_eq!(material["emissiveFactor"], json!([1.0, 0.25, 0.0]));
    assert_eq!(material["extensions"], json!({"KHR_materials_emissive_strength": {"emissiveStrength": 8.0}}));
}

#[test]
fn values_go_to_their_extensions_and_the_rest_to_extras() {
    let material = material("Ni 1.25\nPc 0.5\nPcr 0.25\nPs 0.5\nPr 0.75\nKs 0.1 0.2 0.3\nillum 2\nnorm -bm 0.5 n.png");

    let expected = json!({
        "KHR_materials_ior": {"ior": 1.25},
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.25},
        "KHR_materials_sheen": {"sheenColorFactor": [0.5, 0.5, 0.5], "sheenRoughnessFactor": 0.75},
    });
    assert_eq!(material["extensions"], expected);
    assert_eq!(material["normalTexture"]["scale"], 0.5);
    assert_eq!(material["extras"]["properties"]["Ks"], json!([0.1, 0.2, 0.3]));
    assert_eq!(material["extras"]["properties"]["illum"], 2.0);
}

#[test]
fn a_colour_in_cie_xyz_is_converted_and_a_cube_map_keeps_each_face() {
    let material = material("Kd xyz 0.4124 0.2126 0.0193\nrefl -type cube_top n.png\nrefl -type cube_left n.png");

    let color = material["pbrMetallicRoughness"]["baseColorFactor"].clone();
    assert_close(serde_json::from_value(color).unwrap(), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(
        material["extras"]["textures"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["cube_top", "cube_left"]
    );
}
