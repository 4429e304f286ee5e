//! A bad model fails alone, and says why.

use assetdb::{ProblemCode, Status};
use serde_json::{Value, json};

use super::sources::{Gltf, SQUARE_OBJ, wall_fbx};
use crate::support::{TestProject, png};

/// The triangle, with one part of its JSON replaced.
fn altered(pointer: &str, value: Value) -> Vec<u8> {
    let mut gltf = Gltf::triangle();
    *gltf.json.pointer_mut(pointer).unwrap() = value;
    gltf.glb()
}

fn half(bytes: impl Into<Vec<u8>>) -> Vec<u8> {
    let mut bytes = bytes.into();
    bytes.truncate(bytes.len() / 2);
    bytes
}

#[test]
fn each_damaged_model_fails_alone_with_its_cause_and_a_remedy() {
    let endless = json!({"type": "VEC3", "componentType": 5126, "count": 4_000_000_000u32});
    let cases: Vec<(&str, Vec<u8>, &str)> = vec![
        ("cut.glb", half(Gltf::triangle().glb()), "cut short"),
        ("cut.gltf", half(Gltf::triangle().text()), "cut short"),
        ("cut.fbx", half(wall_fbx("")), "cut short"),
        ("cut.obj", half(SQUARE_OBJ), "cut short"),
        ("empty.gltf", Vec::new(), "empty"),
        ("mark.gltf", "\u{feff}".into(), "empty"),
        ("empty.obj", Vec::new(), "empty"),
        ("picture.gltf", png(4, 4, 1), "not glTF"),
        ("picture.fbx", png(4, 4, 2), "neither binary nor text FBX"),
        ("picture.obj", png(4, 4, 3), "not Wavefront OBJ"),
        ("merged.gltf", b"{\n<<<<<<< HEAD\n".into(), "merge conflict on line 2"),
        ("commas.obj", b"v 0,5 0 0\n".into(), "line 1: a vertex needs three numbers"),
        ("past.obj", b"v 0 0 0\nf 1 2 9\n".into(), "line 2 uses vertex 9"),
        (
            "deep.gltf",
            format!("{{\"asset\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000)).into(),
            "recursion limit",
        ),
        ("cycle.glb", altered("/nodes/0", json!({"children": [0]})), "cycle"),
        ("dangling.glb", altered("/nodes/0/mesh", 7.into()), "is 7, but there are 1 meshes"),
        ("overrun.glb", altered("/accessors/0/count", 4.into()), "longer than its buffer view"),
        ("endless.glb", altered("/accessors/0", endless), "unpacks to more than"),
        ("lonely.gltf", Gltf::triangle().with_buffer_at("gone.bin").into(), "`gone.bin` is missing"),
    ];
    let project = TestProject::new();
    project.write("Assets/good.obj", SQUARE_OBJ);
    for (name, bytes, _) in &cases {
        project.write(&format!("Assets/{name}"), bytes);
    }

    let report = project.sync();

    for (name, _, cause) in cases {
        let found: Vec<_> = report.problems.iter().filter(|problem| problem.path == format!("Assets/{name}")).collect();
        let explains = |message: &str| message.contains(cause) && message.lines().count() > 1;
        assert!(
            found.iter().any(|it| it.code == ProblemCode::ImportFailed && explains(&it.message)),
            "{name}: {found:?}"
        );
    }
    assert_eq!(project.db().asset("Assets/good.obj").unwrap().status, Status::UpToDate);
    assert_eq!((report.imported, project.sync().failed), (1, 0));
}

#[test]
fn draco_is_unsupported_and_its_references_still_count() {
    let project = TestProject::with(["Assets/steel.png"]);
    let mut gltf = Gltf::triangle().textured(json!([{"uri": "steel.png"}]));
    gltf.primitive()["extensions"]["KHR_draco_mesh_compression"] =
        json!({"bufferView": 0, "attributes": {"POSITION": 0}});
    project.write("Assets/with_fallback.glb", gltf.glb());
    gltf.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    project.write("Assets/draco.glb", gltf.glb());

    let report = project.sync();

    let [problem] = &report.problems[..] else { panic!("{:?}", report.problems) };
    assert_eq!((problem.code, &*problem.path), (ProblemCode::Unsupported, "Assets/draco.glb"));
    assert!(problem.message.contains("Export it without Draco"));
    assert_eq!(project.db().users("Assets/steel.png").unwrap().len(), 2);
}
