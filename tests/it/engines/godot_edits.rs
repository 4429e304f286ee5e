//! Edits of a Godot project.

use super::fixtures::{NONE, binary_resource, import, scene};
use crate::support::{TestProject, png};

fn resource(uid: &str) -> String {
    format!("[gd_resource type=\"Resource\" format=3 uid=\"{uid}\"]\n\n[resource]\n")
}

fn image(project: &TestProject, path: &str, uid: &str, seed: u32) {
    let text = format!(
        "[remap]\n\nimporter=\"texture\"\nuid=\"{uid}\"\n\n[deps]\n\nsource_file=\"res://{path}\"\n\n[params]\n"
    );
    project.write(path, png(4, 4, seed)).write(&format!("{path}.import"), text);
}

/// A main scene that uses an image by id and path, and a script that loads its equal by path.
pub fn game() -> TestProject {
    let project = TestProject::godot();
    project.write("project.godot", "config_version=5\n\n[application]\n\nrun/main_scene=\"res://art/main.tscn\"\n");
    image(&project, "art/a.png", "uid://baaa", 1);
    image(&project, "art/b.png", "uid://bbbbbb", 1);
    let main = scene(&[r#"uid="uid://baaa" path="res://art/a.png""#, r#"path="res://game.gd""#]);
    project.write("art/main.tscn", main.replace("format=3", "format=3 uid=\"uid://bmain\""));
    project.write("game.gd", "extends Node\nconst B = preload(\"res://art/b.png\")\n");
    project
}

#[test]
fn every_kind_of_path_follows_a_move_and_comes_back() {
    let project = game();
    project.write("art/m.tres", resource("uid://bmat"));
    let material = "materials/extract_path=\"res://art/\"\n_subresources={\n\"use_external/enabled\": true,\n\"use_external/fallback_path\": \"res://art/m.tres\",\n\"use_external/path\": \"uid://bmat\"\n}";
    let holders = [
        (
            "more.gd",
            "\u{feff}var a = preload('art/a.png')\r\nvar b = [\"res://art/a.png\", \"[img]res://art/a.png[/img]\"]\r\n"
                .to_owned(),
        ),
        (
            "ui.tscn",
            scene(&[]) + "one = \"res://art/a.png\"\ntwo = \"res://art/a.png\"\nthree = \"res://art/m.tres::1\"\n",
        ),
        ("items.json", "{\"a\": \"res://art/a.png\", \"b\": \"res://art/a.png\"}\n".to_owned()),
        ("ship.dat.import", import("uid://bship", material)),
        (
            "export_presets.cfg",
            "[preset.0]\n\nexport_filter=\"exclude\"\nexport_files=PackedStringArray(\"res://art/b.png\")\n".to_owned(),
        ),
    ];
    project.write("ship.dat", "ship");
    for (path, text) in &holders {
        project.write(path, text);
    }
    let before = project.snapshot();

    project.edit(&["mv", "res://art", "res://gfx/2d"]);

    for (path, bytes) in before.iter().filter(|(path, _)| !path.ends_with(".png")) {
        let expected = String::from_utf8_lossy(bytes).replace("art/", "gfx/2d/");
        assert_eq!(project.text(&path.replace("art/", "gfx/2d/")), expected);
    }
    assert_eq!(project.findings(), NONE);
    project.assert_equals_fresh_rebuild();
    project.edit(&["mv", "gfx/2d", "art"]);
    assert!(project.snapshot() == before);
}

#[test]
fn folders_templates_and_export_filters_follow_a_move_and_come_back() {
    let project = game();
    project.write("art/notes.txt", "shipped by a filter");
    // `@` is the folder where it is to follow, and `art` where it is to stay.
    let holders = [
        ("a.gd", "var a = load(\"res://@/%s.png\" % name)\nvar b = ['res://@', \"res://@\" + \"/a.png\"]\n"),
        ("b.gd", "# res://art/%s.png\nvar a = [\"res://art_old/\", \"res://art\" + ending, \"user://art/\"]\n"),
        ("A.cs", "class A { string a = $\"res://@/{Theme}/a.png\"; } // res://art/\n"),
        ("a.tscn", "[gd_scene format=3]\n\n[node name=\"A\" type=\"Node\"]\nicons = \"res://@/\"\n"),
        ("a.json", "{\"icons\": \"res://@/icons\"}\n"),
        (
            "export_presets.cfg",
            "[preset.0]\ninclude_filter=\"*.json, @/*.txt\"\nexclude_filter=\"res://@/raw/*,arts/*\"\n",
        ),
    ];
    for (path, text) in holders {
        project.write(path, text.replace('@', "art"));
    }
    let before = project.snapshot();

    let warnings = project.edit(&["mv", "art", "gfx/2d"]);

    for (path, text) in holders {
        assert_eq!(project.text(path), text.replace('@', "gfx/2d"));
    }
    assert!(!warnings.contains("a.gd") && !warnings.contains("notes.txt"), "{warnings}");
    project.edit(&["mv", "gfx/2d", "art"]);
    assert!(project.snapshot() == before);
    assert!(project.refusal(&["mv", "art", "100%"]).contains("A.cs:1"));
}

#[test]
fn a_move_leaves_the_case_of_the_names_that_it_does_not_change() {
    let project = game();
    project.write("a.gd", "const A = preload(\"res://art/A.png\")\n");

    project.edit(&["mv", "art", "gfx"]);
    assert!(project.text("a.gd").contains("res://gfx/A.png"));

    project.edit(&["mv", "gfx/a.png", "gfx/c.png"]);
    assert!(project.text("a.gd").contains("res://gfx/c.png"));
}

#[test]
fn fix_is_not_advised_for_a_stale_path_in_a_binary_resource() {
    let project = game();
    image(&project, "c.png", "uid://c", 2);
    let mut theme = binary_resource(&["res://old.png"]);
    let id = theme.len() - 16;
    theme[id..id + 8].copy_from_slice(&2u64.to_le_bytes());
    project.write("ui.theme", theme);

    let problems = project.db().check().unwrap();

    assert_eq!(project.findings(), ["stale-path ui.theme"]);
    assert!(problems[0].message.ends_with("Godot uses the id. Save this file again in Godot."));
}

#[test]
fn a_dry_run_shows_the_change_to_an_import_file() {
    let project = game();

    let planned = project.json(&["mv", "art/a.png", "c.png", "--dry-run", "--diff"]);

    assert!(planned["diff"].as_str().unwrap().contains("+source_file=\"res://c.png\""));
    assert!(project.exists("art/a.png") && !project.exists(".godot"));
}

#[test]
fn translations_follow_their_table_whether_or_not_they_are_there() {
    let project = game();
    let listed = |stem: &str| format!("\"res://{stem}.en.translation\", \"res://{stem}.fr.translation\"");
    let settings = |stem| {
        format!("config_version=5\n[internationalization]\nlocale/translations=PackedStringArray({})\n", listed(stem))
    };
    let import = |stem| {
        format!("[remap]\nuid=\"uid://btext\"\n[deps]\nfiles=[{}]\nsource_file=\"res://{stem}.csv\"\n", listed(stem))
    };
    project
        .write("project.godot", settings("text"))
        .write("text.csv", "keys,en,fr\n")
        .write("text.csv.import", import("text"));
    project.write("text.en.translation", binary_resource(&[]));

    project.edit(&["mv", "text.csv", "locale/ui.csv"]);

    assert_eq!(project.text("project.godot"), settings("locale/ui"));
    assert_eq!(project.text("locale/ui.csv.import"), import("locale/ui"));
    assert!(project.exists("locale/ui.en.translation"));
    assert_eq!(project.findings(), NONE);
}

#[test]
fn a_reference_that_cannot_be_rewritten_stops_the_edit_unless_forced() {
    let project = game();
    project.write("ui.theme", binary_resource(&["res://art/a.png"]));
    project.write("c.png", png(4, 4, 3)).write("c.png.import", import("uid://bccc", ""));
    project.write("old.tres", resource("uid://bold") + "load_path = \"res://.godot/imported/a.png-1.ctex\"\n");

    let said = project.refusal(&["mv", "art", "gfx"]);
    assert!(said.contains("ui.theme") && said.contains("binary") && said.contains("--force"), "{said}");
    assert!(project.refusal(&["replace", "art/a.png", "art/b.png"]).contains("ui.theme"));
    assert!(project.refusal(&["cp", "ui.theme", "dark.theme"]).contains("binary"));
    assert!(project.refusal(&["mv", "c.png", "d.png"]).contains("old.tres"));

    assert!(project.edit(&["mv", "art", "gfx", "--force"]).contains("ui.theme"));
    assert!(project.text("game.gd").contains("res://gfx/b.png"));
}

#[test]
fn the_path_that_a_binary_resource_was_saved_at_stops_no_move() {
    let project = game();
    let (empty, own_path) = (binary_resource(&[]), b"res://art/cube.mesh\0");
    let table = [&1u32.to_le_bytes()[..], &(own_path.len() as u32).to_le_bytes(), own_path, &[0; 8]].concat();
    project.write("art/cube.mesh", [&empty[..empty.len() - 8], &table, b"RSRC"].concat());

    project.edit(&["mv", "art", "gfx"]);

    assert_eq!(project.findings(), NONE);
}

#[test]
fn nothing_goes_where_godot_would_not_find_it() {
    let project = game();
    project.write("raw/.gdignore", "");

    project.refusal(&["mv", "art/a.png", "raw/"]);
    project.refusal(&["mv", "art/a.png", "art/c.import"]);
    project.refusal(&["mv", "project.godot", "art/"]);
    project.refusal(&["rm", "project.godot", "--force"]);
    project.refusal(&["label", "add", "art/a.png", "hero"]);
}

#[test]
fn a_copy_has_new_ids_in_headers_and_sidecars() {
    let project = game();
    project.write("art/plain.txt", "no id");

    project.edit(&["cp", "art", "night"]);

    assert_eq!(project.needs("night/main.tscn"), ["game.gd", "night/a.png"]);
    assert!(project.text("night/a.png.import").contains("source_file=\"res://night/a.png\""));
    assert!(!project.exists("night/plain.txt.import"));
    assert_eq!(project.findings(), NONE);
}

#[test]
fn a_replacement_changes_the_id_and_the_path() {
    let project = game();
    let before = project.text("art/main.tscn");

    project.edit(&["replace", "art/a.png", "art/b.png"]);

    assert_eq!(project.text("art/main.tscn"), before.replace("uid://baaa", "uid://bbbbbb").replace("a.png", "b.png"));
    project.edit(&["rm", "art/a.png"]);
    assert!(!project.exists("art/a.png.import"));
    assert_eq!(project.findings(), NONE);
}

#[test]
fn a_merge_keeps_a_copy_with_other_import_settings() {
    let project = game();
    project.write("art/c.png", png(4, 4, 1)).write("art/c.png.import", import("uid://bccc", "compress/mode=2"));

    project.edit(&["dupes", "--merge"]);

    assert_eq!(project.needs("game.gd"), ["art/a.png"]);
    assert!(!project.exists("art/b.png") && project.exists("art/c.png"));
    assert_eq!(project.findings(), NONE);
}

#[test]
fn fix_repairs_stale_ids_and_paths_but_does_not_choose_between_two_files() {
    let project = game();
    let stale = [r#"uid="uid://baaa" path="res://old/a.png""#, r#"uid="uid://bgone" path="res://art/b.png""#];
    let sound = [r#"uid="uid://baaa" path="res://art/a.png""#, r#"uid="uid://bbbbbb" path="res://art/b.png""#];
    project.write("stale.tscn", scene(&stale));

    project.edit(&["fix"]);
    assert_eq!(project.text("stale.tscn"), scene(&sound));

    project.write("torn.tscn", scene(&[r#"uid="uid://baaa" path="res://art/b.png""#]));
    assert!(project.refusal(&["fix"]).contains("torn.tscn:3: one reference names two files"));
}

#[test]
fn fix_separates_a_folder_that_was_copied_by_hand_in_one_run() {
    let project = game();
    project.commit().copy_dir("art", "a_copy");
    project.write("a_copy/main.tscn", project.text("art/main.tscn").replace("art/", "a_copy/"));

    project.edit(&["fix"]);

    assert_eq!(project.git(&["diff", "--stat"]), "");
    assert_eq!(project.needs("a_copy/main.tscn"), ["a_copy/a.png", "game.gd"]);
    assert_eq!(project.findings(), NONE);
}

#[test]
fn fix_finishes_a_move_by_hand() {
    let project = game();
    project.rename("art/a.png", "a.png").rename("art/b.png", "b.png");

    project.edit(&["fix"]);

    assert!(project.text("art/main.tscn").contains(r#"uid="uid://baaa" path="res://a.png""#));
    assert_eq!(project.needs("game.gd"), ["b.png"]);
    assert_eq!(project.findings(), NONE);
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_warns_while_godot_runs_in_the_project() {
    use std::process::{Command, Stdio};

    let project = game();
    let program = project.outside("Godot_v4.4");
    std::os::unix::fs::symlink("/bin/sh", &program).unwrap();
    let mut godot = Command::new(program).current_dir(project.root()).stdin(Stdio::piped()).spawn().unwrap();

    assert!(project.edit(&["mv", "art", "gfx"]).contains("Godot seems to have this project open"));

    drop(godot.stdin.take());
    godot.wait().unwrap();
    assert_eq!(project.edit(&["mv", "gfx", "art"]), "");
}

#[test]
#[ignore = "needs godot3-server"]
fn godot_3_still_runs_the_game_after_a_move() {
    let project = TestProject::bare();
    let settings = "config_version=4\n\n[application]\n\nrun/main_scene=\"res://world/main.tscn\"\n\n[autoload]\n\nScore=\"*res://code/score.gd\"\n";
    let main = "[gd_scene load_steps=2 format=2]\n\n[ext_resource path=\"res://code/main.gd\" type=\"Script\" id=1]\n\n\
                [node name=\"Main\" type=\"Node\"]\nscript = ExtResource( 1 )\nnext = \"res://world/coin.tres\"\n";
    let script = "extends \"base.gd\"\nexport(String) var next\nconst Coin = preload(\"../world/coin.tres\")\n\
                  func _ready():\n\tprint(word, \" \", Score.points, \" \", Coin.resource_name, \" \", load(next).resource_name)\n\tget_tree().quit()\n";
    project.write("project.godot", settings).write("world/main.tscn", main).write("code/main.gd", script);
    project.write("code/base.gd", "extends Node\nvar word = \"loaded\"\n");
    project.write("code/score.gd", "extends Node\nvar points = 7\n");
    project
        .write("world/coin.tres", "[gd_resource type=\"Resource\" format=2]\n\n[resource]\nresource_name = \"gold\"\n");
    let play = || {
        let mut godot = assert_cmd::Command::new("godot3-server");
        godot
            .current_dir(project.root())
            .env("LANG", "en_US")
            .env("HOME", project.outside("home"))
            .timeout(crate::support::PATIENCE);
        let output = godot.arg("--quit").output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    };
    assert!(play().contains("loaded 7 gold gold"), "{}", play());

    project.edit(&["mv", "world", "levels/first one"]);
    project.edit(&["mv", "code/main.gd", "code/score.gd", "game/scripts/"]);

    let said = play();
    assert!(said.contains("loaded 7 gold gold") && !said.contains("ERROR"), "{said}");
}
