//! What breaks in a Godot project, what only looks broken, and what Godot uses unasked.

use super::fixtures::{NONE, import, scene};
use crate::support::{TestProject, png};

fn resource(uid: &str) -> String {
    format!("[gd_resource type=\"Resource\" format=3 uid=\"uid://{uid}\"]\n")
}

/// A project whose main scene has an `ext_resource` for each of `attributes`.
fn game(attributes: &[&str], settings: &str) -> TestProject {
    let project = TestProject::godot();
    project.write("project.godot", format!("[application]\nrun/main_scene=\"res://main.tscn\"\n{settings}\n"));
    project.write("main.tscn", scene(attributes));
    project
}

#[test]
fn ids_and_paths_that_have_drifted_apart_are_warnings() {
    let tags = [
        r#"uid="uid://ba" path="res://a.tres""#,
        r#"uid="uid://ba" path="res://old/a.tres""#,
        r#"uid="uid://bx" path="res://a.tres""#,
        r#"uid="uid://ba" path="res://b.tres""#,
        r#"uid="uid://by" path="res://no_uid_file.gd""#,
    ];
    let project = game(&tags, "");
    project.write("a.tres", resource("ba")).write("b.tres", resource("bb")).write("no_uid_file.gd", "");

    let problems = project.db().check().unwrap();

    let found = problems.iter().map(|found| format!("{} {} {}", found.line.unwrap(), found.severity, found.code));
    assert_eq!(Vec::from_iter(found), ["4 warning stale-path", "5 warning stale-uid", "6 warning stale-path"]);
    assert!(problems[2].message.contains("a.tres by its id, and b.tres by its path"));
}

#[test]
fn scripts_need_uid_files_from_4_4_on_unless_git_ignores_them() {
    for (version, ignored, count) in [("4.3", "", 0), ("4.4", "", 1), ("4.10", "*.import", 1), ("4.4", "*.uid", 0)] {
        let project = game(&[], &format!("config/features=PackedStringArray(\"{version}\", \"Mobile\")"));
        project.write("a.gd", "").write("b.gd", "").write("b.gd.uid", "uid://bb").write(".gitignore", ignored).commit();

        assert_eq!(project.findings(), vec!["missing-sidecar a.gd"; count], "{version} {ignored}");
    }
}

#[test]
fn a_translation_needs_its_file_or_a_table_that_makes_it() {
    let list = r#""res://t.en.translation", "res://t.de.translation", "res://fr.po""#;
    let settings = format!("[internationalization]\nlocale/translations=PackedStringArray({list})\n");
    let project = game(&[], &format!("{settings}locale/translations_pot_files=PackedStringArray(\"res://gone.gd\")"));
    project
        .write("t.csv", "keys,en\n")
        .write("t.csv.import", "[remap]\ntype=\"Translation\"\n[deps]\nfiles=[\"res://t.en.translation\"]\n");

    let targets = project.db().check().unwrap().into_iter().filter_map(|problem| problem.target);

    assert_eq!(Vec::from_iter(targets), ["res://fr.po", "res://t.de.translation"]);
}

#[test]
fn generated_files_lead_to_their_sources() {
    let project = game(&[r#"path="res://t.en.translation""#], "");
    project.write("t.en.translation", "").write("t.csv", "").write("a.png", png(2, 2, 1));
    project.write("b.tres", resource("bb") + "load_path = \"res://.godot/imported/a.png-1.s3tc.ctex\"\n");
    assert_eq!(project.needs("b.tres"), NONE);

    project.write("a.png.import", import("uid://ba", ""));

    assert_eq!(project.needs("b.tres"), ["a.png"]);
    assert_eq!(project.needs("main.tscn"), ["t.csv", "t.en.translation"]);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn leftovers_and_templates_take_no_id_and_break_nothing() {
    let project = game(&[r#"uid="uid://blevel" path="res://level.tres""#], "");
    let leftover = resource("blevel") + "[ext_resource path=\"res://gone.png\" id=1]\n";
    project.write("level.tres", resource("blevel")).write("lev4F2A.tmp", &leftover).write("a.tres.tmpl", &leftover);
    project.write("template.tscn", scene(&[r#"path="res://$(name).png""#]));
    project.write("script_templates/Node/a.gd", "const A = preload(\"res://yours.gd\")\n");
    project.write("notes.gd", "'''\npreload(\"res://gone.tscn\")\n'''\n");

    assert_eq!(project.needs("main.tscn"), ["level.tres"]);
    assert_eq!(project.findings(), NONE);
}

#[test]
fn a_file_under_gdignore_is_there_until_it_is_deleted() {
    let project = game(&[r#"path="res://raw/a.gd""#], "");
    project.write("raw/.gdignore", "").write("raw/a.gd", "");
    assert_eq!(project.findings(), NONE);

    project.remove("raw/a.gd");

    assert_eq!(project.findings(), ["missing-reference main.tscn"]);
}

#[test]
fn godot_3_has_no_ids_to_lose_and_settings_of_its_own() {
    let project = TestProject::godot();
    let settings = "config_version=4\n[rendering]\nenvironment/default_environment=\"res://env.tres\"\n";
    project.write("project.godot", settings).write("icon.png", png(2, 2, 1));

    assert_eq!(project.findings(), ["missing-reference project.godot"]);

    // Converting a project leaves the old settings behind, and Godot 4 never reads them.
    project.write("project.godot", settings.replace("=4", "=5"));

    assert_eq!(project.findings(), ["missing-sidecar icon.png"]);
}

#[test]
fn a_default_file_is_used_until_its_setting_names_another() {
    for (settings, expected) in
        [("", &NONE[..]), ("openxr/default_action_map=\"res://b.tres\"", &["openxr_action_map.tres"])]
    {
        let project = game(&[], &format!("[xr]\nopenxr/enabled=true\n{settings}"));
        project.write("openxr_action_map.tres", resource("ba"));

        assert_eq!(project.unused_paths(), expected);
    }
}

#[test]
fn the_main_scene_may_lack_its_scheme() {
    let project = game(&[], "");
    project.write("project.godot", "[application]\nrun/main_scene=\"main.tscn\"\n");

    assert_eq!(project.needs("project.godot"), ["main.tscn"]);
}

#[test]
fn an_extension_finds_its_files_beside_it() {
    let project = TestProject::godot();
    let text = "[libraries]\nlinux = \"bin/a.so\"\nwindows = \"bin/unbuilt.dll\"\n# web = \"old.wasm\"\n[icons]\nA = \"../a.txt\"\n";
    project.write("x/a.gdextension", text).write("x/bin/a.so", "").write("x/old.wasm", "").write("a.txt", "");

    assert_eq!(project.needs("x/a.gdextension"), ["a.txt", "x/bin/a.so"]);
    assert_eq!(project.findings(), NONE);
}

#[test]
fn export_presets_say_what_ships_and_what_never_does() {
    let project = game(&[], "");
    let presets = "[preset.0]\nexport_filter=\"exclude\"\nexport_files=PackedStringArray(\"res://cut.tres\")\n\
                   include_filter=\"*.JSON\"\nexclude_filter=\"test/*, big/*\"\n\
                   [preset.1]\nexport_filter=\"resources\"\nexport_files=PackedStringArray(\"res://dlc.tres\")\n\
                   include_filter=\"\"\nexclude_filter=\"res://test/*\"\n";
    project.write("export_presets.cfg", presets).write("data/deep/a.json", "{}").write("big/b.json", "[]");
    project.write("cut.tres", resource("ba")).write("dlc.tres", resource("bb")).write("test/t.tres", resource("bc"));

    let unused = project.unused_paths();

    assert_eq!(project.needs("export_presets.cfg"), ["dlc.tres"]);
    assert_eq!(
        ["big/b.json", "data/deep/a.json", "test/t.tres"].map(|path| unused.contains(&path.to_owned())),
        [true, false, false]
    );
}
