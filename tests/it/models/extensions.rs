//! glTF that the cook does not wholly know: other versions, and other people's extensions.

use serde_json::{Value, json};

use super::glb::Glb;
use super::sources::{Gltf, TRIANGLE, cook, unsupported};
use crate::support::TestProject;

#[test]
fn an_unknown_extensions_accessor_and_view_still_hold_their_data() {
    let mut gltf = Gltf::triangle();
    gltf.floats("SCALAR", 1, &[9.0]);
    let path = gltf.floats("VEC2", 2, &[1.0, 2.0, 3.0, 4.0]);
    let blob = gltf.view(b"baked");
    let times = gltf.floats("SCALAR", 1, &[0.5]);
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "scale"}});
    let samplers = json!([{"input": times, "output": gltf.floats("VEC3", 1, &[2.0; 3])}]);
    gltf.json["animations"] = json!([{"samplers": samplers, "channels": [channel]}]);
    gltf.json["nodes"][0]["extensions"]["STUDIO_rail"] = json!({"points": path, "bufferView": blob});

    let glb = cook("rail.glb", gltf.glb(), "");

    let rail = &glb.json["nodes"][0]["extensions"]["STUDIO_rail"];
    assert_eq!(glb.elements(&rail["points"]), [[1.0, 2.0], [3.0, 4.0]]);
    assert_eq!(glb.view(&rail["bufferView"]), b"baked");
    assert_eq!(glb.elements(&glb.json["animations"][0]["samplers"][0]["input"]), [[0.5]]);
    assert_eq!(glb.attribute::<3>("POSITION").as_flattened(), TRIANGLE);
}

#[test]
fn an_unknown_extension_on_a_primitive_keeps_its_vertices_in_place() {
    let mut gltf = Gltf::triangle();
    let points = [[5.0, 5.0, 5.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0; 3], [0.0; 3]];
    gltf.primitive()["attributes"]["POSITION"] = gltf.floats("VEC3", 5, points.as_flattened());
    gltf.primitive()["attributes"]["STUDIO_cloth:MASS"] = gltf.floats("SCALAR", 5, &[1.0; 5]);
    let indices = json!({"type": "SCALAR", "count": 6, "componentType": 5121});
    gltf.primitive()["indices"] = gltf.accessor(indices, &[4, 2, 1, 3, 1, 2]);
    gltf.primitive()["extensions"]["STUDIO_cloth"] = json!({"pinned": [1, 2]});

    let glb = cook("flag.glb", gltf.glb(), "generateLODs: true");

    assert_eq!(glb.attribute("POSITION"), points);
    assert_eq!(glb.attribute("STUDIO_cloth:MASS"), [[1.0]; 5]);
    assert_eq!(glb.triangles(glb.first_primitive()), [[4, 2, 1], [3, 1, 2]]);
}

#[test]
fn an_extension_that_is_only_declared_stays_declared() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsUsed"] = json!(["GODOT_single_root", "KHR_mesh_quantization"]);

    assert_eq!(cook("a.glb", gltf.glb(), "").json["extensionsUsed"], json!(["GODOT_single_root"]));
}

#[test]
fn a_file_that_an_extension_names_is_a_reference_and_gets_its_guid() {
    let (project, mut gltf) = (TestProject::new(), Gltf::triangle());
    gltf.json["extensions"]["EXT_lights_ies"] = json!({"lights": [{"uri": "lamp.ies"}]});
    project.write("Assets/room.gltf", gltf.text()).write("Assets/lamp.ies", "IESNA");

    assert_eq!(project.sync().problems, []);

    assert_eq!(project.db().users("Assets/lamp.ies").unwrap().len(), 1);
    let glb = Glb::cooked(project.db(), "Assets/room.gltf");
    let uri = format!("asset://{}", project.guid("Assets/lamp.ies"));
    assert_eq!(glb.json["extensions"]["EXT_lights_ies"]["lights"][0]["uri"], uri);
}

#[test]
fn an_animated_boolean_stays_in_bytes() {
    let mut gltf = Gltf::triangle();
    let times = gltf.floats("SCALAR", 2, &[0.0, 1.0]);
    let states = gltf.accessor(json!({"type": "SCALAR", "count": 2, "componentType": 5121}), &[1, 0]);
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/nodes/0/extensions/KHR_node_visibility/visible"}});
    gltf.json["animations"] = json!([{
        "samplers": [{"input": times, "output": states, "interpolation": "STEP"}],
        "channels": [{"sampler": 0, "target": {"path": "pointer", "extensions": pointer}}],
    }]);

    let glb = cook("blink.glb", gltf.glb(), "");

    let output = &glb.json["animations"][0]["samplers"][0]["output"];
    assert_eq!(glb.at("accessors", output)["componentType"], 5121);
    assert_eq!(glb.elements(output), [[1.0], [0.0]]);
}

#[test]
fn blended_triangles_keep_their_order_and_a_second_colour_set_its_range() {
    let mut gltf = Gltf::triangle();
    let points: Vec<f32> = (0..40).flat_map(|at| [(at / 2) as f32, (at % 2) as f32, 0.0]).collect();
    let firsts = (0..19).map(|step| step * 7 % 19 * 2);
    let indices: Vec<u8> = firsts.clone().flat_map(|first| [first, first + 2, first + 1]).collect();
    gltf.primitive()["attributes"]["POSITION"] = gltf.floats("VEC3", 40, &points);
    gltf.primitive()["attributes"]["COLOR_0"] = gltf.floats("VEC3", 40, &[1.0; 120]);
    gltf.primitive()["attributes"]["COLOR_1"] = gltf.floats("VEC3", 40, &[-3.0; 120]);
    gltf.primitive()["indices"] =
        gltf.accessor(json!({"type": "SCALAR", "count": 57, "componentType": 5121}), &indices);
    gltf.primitive()["material"] = 0.into();
    gltf.json["materials"] = json!([{"alphaMode": "BLEND"}]);

    let glb = cook("hair.glb", gltf.glb(), "");

    let cooked = glb.attribute::<3>("POSITION");
    let starts: Vec<u8> =
        glb.triangles(glb.first_primitive()).iter().map(|corners| cooked[corners[0]][0] as u8 * 2).collect();
    assert_eq!(starts, firsts.collect::<Vec<_>>());
    assert_eq!(glb.attribute("COLOR_1")[0], [-3.0; 3]);
}

#[test]
fn what_is_valid_and_beyond_the_cook_is_unsupported_and_keeps_its_references() {
    let with = |change: &dyn Fn(&mut Gltf)| {
        let mut gltf = Gltf::triangle().textured(json!([{"uri": "steel.png"}]));
        change(&mut gltf);
        gltf.glb()
    };
    let mut later_container = with(&|_| {});
    later_container[4] = 3;
    let first_version = json!({"asset": {"version": "1.0"}, "meshes": {}, "images": {"steel": {"uri": "steel.png"}}});
    let cases = [
        ("glTF 3.0", with(&|gltf| gltf.json["asset"]["version"] = "3.0".into())),
        ("glTF 10.2", with(&|gltf| gltf.json["asset"]["version"] = "10.2".into())),
        ("glTF 2.1", with(&|gltf| gltf.json["asset"] = json!({"version": "2.1", "minVersion": "2.1"}))),
        ("glTF 3.0", later_container),
        ("glTF 1.0", first_version.to_string().into()),
        ("3x3 matrices", with(&|gltf| gltf.primitive()["attributes"]["_FRAME"] = gltf.floats("MAT3", 3, &[0.0; 27]))),
        (
            "STUDIO_zip",
            with(&|gltf| {
                gltf.json["bufferViews"][0]["extensions"]["STUDIO_zip"] = json!({});
                gltf.json["extensionsRequired"] = json!(["STUDIO_zip"]);
            }),
        ),
        (
            "STUDIO_shape",
            with(&|gltf| *gltf.primitive() = json!({"attributes": {}, "extensions": {"STUDIO_shape": {}}})),
        ),
    ];
    for (cause, source) in cases {
        let project = TestProject::with(["Assets/steel.png"]);
        project.write("Assets/model.glb", source);

        let message = unsupported(&project);

        assert!(message.contains(cause), "{message}");
        assert_eq!(project.db().users("Assets/steel.png").unwrap().len(), 1, "{cause}");
        assert!(project.db().payload("Assets/model.glb", None).is_err(), "{cause}");
    }
}

#[test]
fn a_buffer_that_only_an_application_can_supply_is_unsupported() {
    let (project, mut gltf) = (TestProject::new(), Gltf::triangle());
    gltf.json["buffers"] = json!([{"byteLength": gltf.buffer.len()}]);
    project.write("Assets/streamed.gltf", gltf.json.to_string());

    assert!(unsupported(&project).contains("buffer 0 has no URI"));
}

#[test]
fn more_than_ten_uv_sets_are_listed_in_order() {
    let mut gltf = Gltf::triangle();
    let names: Vec<String> = (0..12).map(|set| format!("TEXCOORD_{set}")).collect();
    for name in &names {
        gltf.primitive()["attributes"][name] = gltf.floats("VEC2", 3, &[0.0; 6]);
    }

    let glb = cook("a.glb", gltf.glb(), "");

    let listed = glb.first_primitive()["attributes"].as_object().unwrap().keys();
    assert!(listed.filter(|name| name.starts_with("TEXCOORD")).eq(&names));
}

#[test]
fn a_later_minor_version_cooks() {
    let mut gltf = Gltf::triangle();
    gltf.json["asset"]["version"] = Value::from("2.1");

    assert_eq!(cook("a.glb", gltf.glb(), "").attribute::<3>("POSITION").as_flattened(), TRIANGLE);
}
