//! Pointers to objects that are gone from a Unity file that is still there.

use super::fixtures::{NONE, meta, pointer, yaml};
use crate::support::TestProject;

fn file(objects: &[String]) -> String {
    format!("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n{}", objects.concat())
}

fn object(id: i64) -> String {
    format!("--- !u!1 &{id}\nGameObject:\n  m_Name: Thing\n")
}

fn component(id: i64, fields: &str) -> String {
    format!("--- !u!114 &{id}\nMonoBehaviour:\n  m_GameObject: {{fileID: 1}}\n{fields}\n")
}

/// An instance of `prefab` that sets a field of each object to a pointer.
fn instance(id: i64, prefab: &str, overrides: &[(i64, &str)]) -> String {
    let mut text = format!("--- !u!1001 &{id}\nPrefabInstance:\n  m_Modification:\n    m_Modifications:\n");
    for (target, value) in overrides {
        text += &format!("    - target: {}\n      objectReference: {value}\n", pointer(*target, prefab));
    }
    text + &format!("  m_SourcePrefab: {}\n", pointer(100100000, prefab))
}

/// Whether `check` objects to a pointer to each of `ids` in `target`.
fn are_missing<const N: usize>(project: &TestProject, target: &str, ids: [i64; N]) -> [bool; N] {
    let fields: Vec<_> = ids.iter().map(|&id| format!("  - {}", pointer(id, target))).collect();
    project.asset("Assets/User.asset", yaml(&fields.join("\n")));
    let problems = project.db().check().unwrap();
    assert!(problems.iter().all(|problem| problem.code.as_str() == "missing-object"), "{problems:?}");
    std::array::from_fn(|index| problems.iter().any(|problem| problem.line == Some(5 + index as u32)))
}

fn texture(settings: &str) -> TestProject {
    let project = TestProject::unity();
    project.asset("Assets/a.png", crate::support::png(2, 2, 1));
    project.write("Assets/a.png.meta", meta("Assets/a.png", &format!("TextureImporter:\n{settings}")));
    project
}

#[test]
fn a_deleted_mixer_group_is_found_by_check_and_by_impact() {
    let project = TestProject::unity();
    project.asset("Assets/Mix.mixer", file(&[object(-5), object(6)]));
    assert_eq!(are_missing(&project, "Assets/Mix.mixer", [-5, 6, 7]), [false, false, true]);
    project.commit();

    project.asset("Assets/Mix.mixer", file(&[object(6)]));

    let broken = project.db().impact("HEAD", None).unwrap().broken;
    assert_eq!(Vec::from_iter(broken.iter().map(|found| found.written.as_str())), ["object -5 of Assets/Mix.mixer"]);
    assert_eq!(project.db().check_since("HEAD").unwrap().len(), 1);
}

#[test]
fn a_local_pointer_needs_its_object_but_text_that_looks_like_one_does_not() {
    let project = TestProject::unity();
    let fields = "  later: {fileID: 3}\n  none: {fileID: 0}\n  note: 'see: {fileID: 8}'\n  gone: {fileID: 9}";
    project.asset("Assets/Main.unity", file(&[object(1), component(2, fields), object(3)]).replace('\n', "\r\n"));

    let problems = project.db().check().unwrap();

    assert_eq!(Vec::from_iter(problems.iter().map(|problem| problem.target.as_deref())), [Some("{fileID: 9}")]);
}

#[test]
fn the_objects_of_nested_prefabs_are_known_by_their_combined_ids() {
    let project = TestProject::unity();
    project.asset("Assets/Wheel.prefab", file(&[object(1), object(-20)]));
    project.asset("Assets/Car.prefab", file(&[instance(4096, "Assets/Wheel.prefab", &[])]));
    project.asset("Assets/Taxi.prefab", file(&[instance(65536, "Assets/Car.prefab", &[])]));

    let ids = [1 ^ 4096 ^ 65536, (-20 ^ 4096 ^ 65536) & i64::MAX, 100100000, 2 ^ 4096 ^ 65536];

    assert_eq!(are_missing(&project, "Assets/Taxi.prefab", ids), [false, false, false, true]);
}

#[test]
fn nothing_is_said_of_objects_that_cannot_be_known() {
    let project = TestProject::unity();
    project.leaves(&["Assets/Car.blend"]).asset("Assets/Notes.bytes", file(&[object(1)]));
    project.asset("Assets/Car.prefab", file(&[instance(8, "Assets/Car.blend", &[])]));
    project.asset("Assets/Loop.prefab", file(&[instance(8, "Assets/Loop.prefab", &[])]));

    for target in ["Assets/Car.blend", "Assets/Notes.bytes", "Assets/Car.prefab", "Assets/Loop.prefab"] {
        assert_eq!(are_missing(&project, target, [77]), [false], "{target}");
    }
}

#[test]
fn stale_overrides_are_reported_only_on_request() {
    let project = TestProject::unity();
    project.asset("Assets/Door.prefab", file(&[object(1)]));
    project.asset("Assets/Main.unity", file(&[instance(8, "Assets/Door.prefab", &[(2, "{fileID: 99}")])]));
    assert_eq!(project.findings(), NONE);

    let asked = project.json(&["check", "--code", "stale-override"]);
    project.write("Assets.toml", "[check]\nstale-override = \"error\"\n");

    assert_eq!(asked["problems"][0]["severity"], "warning");
    assert_eq!(project.findings(), ["stale-override Assets/Main.unity"; 2]);
}

#[test]
fn a_field_that_points_at_a_deleted_part_of_an_instance_is_a_break() {
    let project = TestProject::unity();
    let source = pointer(2, "Assets/Door.prefab");
    let stripped = format!("--- !u!114 &5 stripped\nMonoBehaviour:\n  m_CorrespondingSourceObject: {source}\n");
    let scene = [object(1), component(3, "  lock: {fileID: 5}"), instance(8, "Assets/Door.prefab", &[]), stripped];
    project.asset("Assets/Main.unity", file(&scene)).asset("Assets/Door.prefab", file(&[object(2)]));
    assert_eq!(project.findings(), NONE);

    project.asset("Assets/Door.prefab", file(&[object(1)]));

    assert_eq!(project.findings(), ["missing-object Assets/Main.unity"]);
}

#[test]
fn a_component_needs_a_script_but_a_settings_object_does_not() {
    let project = TestProject::unity();
    project.asset("Assets/A.prefab", file(&[object(1), component(2, "  m_Script: {fileID: 0}")]));
    project.asset("Assets/B.asset", yaml("  m_GameObject: {fileID: 0}\n  m_Script: {fileID: 0}"));

    assert_eq!(project.findings(), ["missing-script Assets/A.prefab"]);
}

#[test]
fn a_sheet_has_the_sprites_that_it_lists_and_not_those_that_its_tables_remember() {
    let table = "  internalIDToNameTable:\n  - first:\n      213: 11\n    second: idle\n  - first:\n      213: 12\n    second: old\n";
    let sheet = "  spriteMode: 2\n  spriteSheet:\n    sprites:\n    - serializedVersion: 2\n      name: idle\n      bones:\n      \
                 - name: arm\n        parentId: -1\n      internalID: 0\n    - serializedVersion: 2\n      name: run\n      \
                 internalID: -13\n    internalID: 14\n    secondaryTextures:\n    - name: _Normal\n";
    let project = texture(&format!("{table}{sheet}"));

    let missing = are_missing(&project, "Assets/a.png", [2800000, 11, -13, 12, 14, 21300000]);
    let sprites = project.fresh().info("Assets/a.png").unwrap().sub_assets;

    assert_eq!(missing, [false, false, false, true, true, true]);
    assert_eq!(Vec::from_iter(sprites.iter().map(|sprite| sprite.name.as_str())), ["idle", "run"]);
    project.write("Assets/a.png.meta", meta("Assets/a.png", "TextureImporter:\n  spriteMode: 1\n"));
    assert!(project.fresh().info("Assets/a.png").unwrap().sub_assets.is_empty());
}

#[test]
fn a_textures_sprites_follow_its_mode_in_old_and_new_metas() {
    let sheet = "  spriteMode: 2\n  spriteSheet:\n    sprites:\n    - name: idle\n";
    let old = format!("  fileIDToRecycleName:\n    21300000: gone\n    21300002: idle\n{sheet}");
    for (settings, expected) in [
        ("  spriteMode: 0\n", [true, true]),
        ("  spriteMode: 1\n", [false, true]),
        (old.as_str(), [true, false]),
        (sheet, [false, false]),
    ] {
        assert_eq!(are_missing(&texture(settings), "Assets/a.png", [21300000, 21300002]), expected, "{settings}");
    }
}
