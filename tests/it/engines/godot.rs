//! Where Godot keeps its ids and references.

use assetdb::ProjectKind;

use super::fixtures::{NONE, binary_resource, compressed, import, paths, scene};
use crate::support::TestProject;

#[test]
fn ids_come_from_imports_uid_files_text_headers_and_binary_headers() {
    let project = TestProject::godot();
    project.write("a.png", "a").write("a.png.import", import("uid://c3po", ""));
    project.write("b.gd", "").write("b.gd.uid", "uid://r2d2\n");
    project
        .write("c.tres", "[gd_resource type=\"Theme\" format=3 uid=\"uid://bb8\"]\n")
        .write("d.res", binary_resource(&[]));

    let ids = ["a.png", "b.gd", "c.tres", "d.res"].map(|path| project.fresh().asset(path).unwrap().guid_text);

    assert_eq!(project.db().kind(), ProjectKind::Godot);
    assert_eq!(ids, ["uid://c3po", "uid://r2d2", "uid://bb8", "uid://b"]);
}

#[test]
fn a_hand_typed_id_that_overflows_is_compared_as_a_number_and_keeps_its_spelling() {
    let project = TestProject::godot();
    let typed = "uid://myveryownplayerscript";
    project.write("player.gd", "").write("player.gd.uid", typed);
    let number = u128::from_be_bytes(*project.fresh().asset(typed).unwrap().guid.as_bytes());
    let digits = std::iter::successors(Some(number), |rest| (*rest >= 34).then_some(rest / 34));
    let mut usual: Vec<_> = digits.map(|rest| b"abcdefghijklmnopqrstuvwxy012345678"[(rest % 34) as usize]).collect();
    usual.reverse();

    project.write(
        "main.tscn",
        scene(&[&format!("uid=\"uid://{}\" path=\"res://old.gd\"", String::from_utf8(usual).unwrap())]),
    );

    assert_eq!(project.needs("main.tscn"), ["player.gd"]);
    assert_eq!(project.json(&["guid", "player.gd"])[0]["guid"], typed);
}

#[test]
fn a_known_id_outranks_the_stored_path_and_an_unknown_one_falls_back_to_it() {
    let project = TestProject::godot();
    project.write("moved.gd", "").write("moved.gd.uid", "uid://moved").write("usurper.gd", "").write("plain.gd", "");
    project.write(
        "main.tscn",
        scene(&[r#"uid="uid://moved" path="res://usurper.gd""#, r#"uid="uid://stale" path="res://plain.gd""#]),
    );

    assert_eq!(project.needs("main.tscn"), ["moved.gd", "plain.gd"]);
}

#[test]
fn formats_two_three_and_four_refer_by_absolute_and_relative_paths() {
    let project = TestProject::godot();
    project.write("ui/a.gd", "").write("b.gd", "");
    for format in 2..=4 {
        let tags = "[ext_resource path=\"a.gd\" type=\"Script\" id=1]\n[ext_resource type=\"Script\" path=\"../b.gd\" id=\"2_x\"]\n";
        project.write("ui/menu.tscn", format!("[gd_scene load_steps=3 format={format}]\n\n{tags}"));

        assert_eq!(project.needs("ui/menu.tscn"), ["b.gd", "ui/a.gd"]);
    }
}

#[test]
fn binary_resources_are_known_by_their_magic_whatever_their_extension() {
    let plain = binary_resource(&["res://a.gd", "b.gd"]);
    for (name, bytes) in
        [("ui.theme", plain.clone()), ("ui.mine", compressed(&plain, 2)), ("ui.tres", compressed(&plain, 1))]
    {
        let project = TestProject::godot();
        project.write("a.gd", "").write("b.gd", "").write(name, bytes);

        assert_eq!(project.needs(name), ["a.gd", "b.gd"]);
        assert_eq!(project.db().asset("uid://b").unwrap().path, name);
        assert_eq!(project.findings(), NONE);
    }
}

#[test]
fn project_settings_and_import_files_hold_references() {
    let project = TestProject::godot();
    let settings =
        "[application]\nrun/main_scene=\"uid://main\"\n[autoload]\nSave=\"*res://save.gd\"\n; Old=\"*res://old.gd\"\n";
    project.write("project.godot", settings).write("save.gd", "").write("old.gd", "").write("post.gd", "");
    project.write("main.tscn", "[gd_scene format=3 uid=\"uid://main\"]\n");
    project
        .write("ship.blend", "")
        .write("ship.blend.import", import("uid://ship", "import_script/path=\"res://post.gd\""));

    assert_eq!(project.needs("project.godot"), ["main.tscn", "save.gd"]);
    assert_eq!(project.needs("ship.blend"), ["post.gd"]);
}

#[test]
fn scripts_load_by_literal_but_not_in_comments_or_by_halves() {
    let project = TestProject::godot();
    for path in ["ai/near.gd", "far.gd", "noted.gd", "sharp.gd", "noise.gdshaderinc"] {
        project.write(path, "");
    }
    let script = "extends Enemy\nconst A = preload(\"near.gd\")\nvar b = load('res://far.gd')\n# load(\"res://noted.gd\")\nvar c = load(\"res://level%d.tscn\" % n)\n";
    project.write("ai/orc.gd", script).write("enemy.gd", "class_name Enemy\n");
    project.write("Game.cs", "var s = GD.Load<Script>(\"res://sharp.gd\"); // \"res://noted.gd\"");
    project.write("water.gdshader", "#include \"res://noise.gdshaderinc\"\n");

    assert_eq!(project.needs("ai/orc.gd"), ["ai/near.gd", "enemy.gd", "far.gd"]);
    assert_eq!(project.needs("Game.cs"), ["sharp.gd"]);
    assert_eq!(project.needs("water.gdshader"), ["noise.gdshaderinc"]);
    assert_eq!(project.findings(), NONE);
}

#[test]
fn gdignore_hides_a_folder_from_the_moment_it_appears() {
    let project = TestProject::godot();
    project.write("docs/deep/a.gd", "").write(".godot/imported/a.ctex", "");
    assert_eq!(paths(&project.fresh().assets().unwrap()), ["docs/deep/a.gd", "project.godot"]);

    project.write("docs/.gdignore", "");

    assert_eq!(paths(&project.fresh().assets().unwrap()), ["project.godot"]);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_file_with_no_id_gets_the_same_one_in_every_clone() {
    let project = TestProject::godot();
    project.write("items.json", "{}");
    let clone = project.fresh_clone();
    clone.write("items.json", "[]");

    let [here, there] = [&project, &clone].map(|project| project.fresh().asset("items.json").unwrap().guid_text);

    assert!(here == there && here.starts_with("uid://"), "{here} and {there}");
}

#[test]
fn check_finds_breaks_wrong_case_and_troubled_sidecars() {
    let project = TestProject::godot();
    project.write("Hero.gd", "").write("main.tscn", scene(&[r#"path="res://hero.gd""#, r#"path="res://lost.gd""#]));
    project.write("a.gd", "").write("a.gd.uid", "uid://twin").write("b.gd", "").write("b.gd.uid", "uid://twin");
    project.write("c.gd", "").write("c.gd.uid", "<<<<<<< HEAD\nuid://one\n=======\nuid://two\n>>>>>>> art\n");
    project.write("gone.gd.uid", "uid://gone").write("bare.png", crate::support::png(2, 2, 1));

    let expected = [
        "duplicate-guid a.gd",
        "duplicate-guid b.gd",
        "missing-sidecar bare.png",
        "bad-sidecar c.gd.uid",
        "orphan-sidecar gone.gd.uid",
        "wrong-case main.tscn",
        "missing-reference main.tscn",
    ];
    assert_eq!(project.findings(), expected);
}

#[test]
fn a_fresh_clone_learns_from_git_where_a_moved_file_went() {
    let project = TestProject::godot();
    project.write("door.gd", "extends Node").write("main.tscn", scene(&[r#"path="res://door.gd""#])).commit();

    project.rename("door.gd", "props/gate.gd").commit();

    let problems = project.db().check().unwrap();
    assert!(problems[0].message.contains("props/gate.gd now has that content"), "{problems:?}");
}
