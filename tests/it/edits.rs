//! `label`, `set`, `mv`, `cp`, `rm` and `create`.

use assetdb::import::Handler;
use assetdb::{
    AssetDb, EditOptions, Edited, Error, EventKind, OpenOptions, Setting, SettingKind, Settings, SidecarEdit, Status,
};
use serde_json::json;

use crate::support::{TestProject, codes, png, symlink};

const GUID: &str = "0906f4eb-c3f0-431b-bcea-132c88ab0c3f";
const OBJ: &str = "mtllib crate.mtl\r\nv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nusemtl wood\r\nf 1 2 3\r\n";
const MTL: &str = "# wood.png is the texture\r\nnewmtl wood\r\nmap_Kd -s 2 2 1 ..\\Textures\\wood.png\r\n";
const GLTF: &str =
    "{ \"asset\":{\"version\":\"2.0\"},\n\t\"images\" : [{\"name\":\"wood.png\", \"uri\":\"../Textures/wood.png\"}] }";
const TSX: &str = "<tileset tilewidth='8'>\n <image source='../Textures/wood.png'/>\n</tileset>";
const TSJ: &str = r#"{"type":"tileset", "image":"..\/Textures\/wood.png"}"#;

/// A texture that four formats name by path.
fn yard() -> TestProject {
    let project = TestProject::with(["Assets/Textures/wood.png"]);
    project.write("Assets/Models/crate.obj", OBJ).write("Assets/Models/crate.mtl", MTL);
    project
        .write("Assets/Models/fence.gltf", GLTF)
        .write("Assets/Maps/wood.tsx", TSX)
        .write("Assets/Maps/wood.tsj", TSJ);
    project.synced()
}

fn refusal<T: std::fmt::Debug>(outcome: assetdb::Result<T>) -> String {
    match outcome {
        Err(Error::Refused(message)) => message,
        other => panic!("expected a refusal, not {other:?}"),
    }
}

fn steps(edited: &Edited) -> Vec<String> {
    edited.steps.iter().map(|step| format!("{} {}", step.kind, step.path)).collect()
}

fn deps(project: &TestProject, path: &str) -> Vec<String> {
    project.db().deps(path).unwrap().iter().map(|asset| asset.path.to_string()).collect()
}

fn assert_sound(project: &TestProject) {
    assert_eq!(project.db().check().unwrap(), []);
    project.sync();
    project.assert_equals_fresh_rebuild();
}

#[test]
fn edits_keep_comments_order_unknown_keys_and_line_ends() {
    let project = TestProject::with(["Assets/a.png"]);
    let sidecar = |size: u32, more: &str| {
        format!(
            "\u{feff}# by Ann\r\nlabels:\r\n  - hero # main\r\n{more}owner: {{team: art}}\r\nguid: {GUID}\r\nsettings:\r\n  max_size: {size}  # for now\r\n"
        )
    };
    project.write("Assets/a.png.gmeta", sidecar(512, ""));

    project.db().add_labels("Assets/a.png", &["ui"]).unwrap();
    let asset = project.db().set("Assets/a.png", "maxSize", "64").unwrap();

    assert_eq!(project.text("Assets/a.png.gmeta"), sidecar(64, "  - ui\r\n"));
    assert_eq!(asset.labels, ["hero", "ui"]);
    project.db().remove_labels("Assets/a.png", &["ui"]).unwrap();
    assert_eq!(project.text("Assets/a.png.gmeta"), sidecar(64, ""));
}

#[test]
fn a_label_cooks_nothing_and_a_setting_cooks_once() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    let seq = project.db().last_seq().unwrap();

    assert_eq!(project.db().add_labels("Assets/a.png", &["ui"]).unwrap().status, Status::UpToDate);
    assert_eq!(project.db().set("Assets/a.png", "isSRGB", false).unwrap().status, Status::Stale);

    let kinds: Vec<_> = project.db().events_since(seq, 9).unwrap().iter().map(|event| event.kind).collect();
    assert_eq!(kinds, [EventKind::Modified; 2]);
    assert_eq!(project.sync().imported, 1);
    assert_sound(&project);
}

#[test]
fn set_refuses_a_bad_name_or_value_and_lists_the_good_ones() {
    let project = TestProject::with(["Assets/a.png", "Assets/notes.txt"]);
    let (before, db) = (project.snapshot(), project.db());

    assert!(refusal(db.set("Assets/a.png", "wrapMode", "Wobble")).contains("Repeat"));
    assert!(refusal(db.set("Assets/a.png", "maxSize", "-4")).contains("a whole number from"));
    assert!(refusal(db.set("Assets/a.png", "maxSise", 4)).contains("did you mean `maxSize`"));
    assert!(refusal(db.set("Assets/a.png", "handler", "Nope")).contains("TextureAssetHandler"));
    assert!(refusal(db.set("Assets/notes.txt", "maxSize", 4)).contains("no setting"));
    assert!(refusal(db.add_labels("Assets/a.png", &[" "])).contains("cannot be a label"));
    let edit = SidecarEdit::new().variant("mobil").set("maxSize", 4);
    assert!(refusal(db.edit(&["Assets/a.png".into()], &edit, &EditOptions::new())).contains("no variant"));
    assert_eq!(project.snapshot(), before);
}

#[test]
fn in_a_folder_each_setting_goes_to_the_assets_that_have_it() {
    let project = yard();
    let untouched = project.read("Assets/Maps/wood.tsx.gmeta");

    project.cli(&["set", "Assets", "maxSize=4", "flipUVs=yes", "scale=0.5"]).assert().success();

    assert!(project.text("Assets/Textures/wood.png.gmeta").ends_with("\nsettings:\n  maxSize: 4\n"));
    assert!(project.text("Assets/Models/crate.obj.gmeta").ends_with("\nsettings:\n  flipUVs: true\n  scale: 0.5\n"));
    assert_eq!(project.read("Assets/Maps/wood.tsx.gmeta"), untouched);
}

#[test]
fn variants_handlers_and_lists_are_set_and_unset() {
    let project = TestProject::with(["Assets/a.png"]);
    project.write("Assets.toml", "[variants.mobile]\n").write("Assets/noise.bin", png(4, 4, 9));
    project.write("Assets/a.frag", "#version 450\nvoid main() {}\n");

    project.cli(&["set", "Assets/a.png", "--variant", "mobile", "maxSize=4"]).assert().success();
    project.cli(&["set", "Assets/a.frag", "defines=A", "defines=B=vec2(1,2)"]).assert().success();
    let asset = project.json(&["set", "Assets/noise.bin", "handler=TextureAssetHandler", "isSRGB=false"]);

    assert_eq!(asset["handler"], "TextureAssetHandler");
    assert!(project.text("Assets/a.png.gmeta").ends_with("variants:\n  mobile:\n    maxSize: 4\n"));
    assert_eq!(project.db().info("Assets/a.frag").unwrap().settings.list("defines"), ["A", "B=vec2(1,2)"]);
    let asset = project.json(&["set", "Assets/noise.bin", "--unset", "handler", "--unset", "isSRGB"]);
    assert_eq!(asset["handler"], "DocumentAssetHandler");
    assert!(!project.text("Assets/noise.bin.gmeta").contains("isSRGB"));
}

#[test]
fn older_settings_are_migrated_before_a_new_one_joins_them() {
    struct Terrain;
    impl Handler for Terrain {
        fn name(&self) -> &str {
            "Terrain"
        }
        fn extensions(&self) -> Vec<&str> {
            vec!["terrain"]
        }
        fn settings(&self) -> Vec<Setting> {
            ["width", "depth"].map(|name| Setting::new(name, SettingKind::Integer(1, 99), 1, "")).into()
        }
        fn settings_version(&self) -> u32 {
            2
        }
        fn migrate(&self, _from: u32, settings: &mut Settings) -> Result<(), String> {
            if let Some(size) = settings.remove("size") {
                settings.insert("width", size);
            }
            Ok(())
        }
    }
    let project = TestProject::with(["Assets/a.terrain"]);
    project.write("Assets/a.terrain.gmeta", format!("guid: {GUID}\nsettings:\n  size: 7\n"));
    let db = OpenOptions::new().handler(Terrain).open(project.root()).unwrap();

    db.set("Assets/a.terrain", "depth", 3).unwrap();

    let settings = db.info("Assets/a.terrain").unwrap().settings;
    assert_eq!((settings.integer("width"), settings.integer("depth"), settings.get("size")), (7, 3, None));
    assert!(project.text("Assets/a.terrain.gmeta").contains("handlerVersion: 2"));
}

#[test]
fn label_takes_several_assets_and_a_word_that_is_also_a_folder() {
    let project = TestProject::with(["Assets/a.png", "Assets/b.png", "Assets/ui/c.png", "Assets/d.png"]).synced();

    let result = project.json(&["-C", "Assets", "label", "add", "a.png", "b.png", "ui/", "ui", "1.10"]);

    let labels: Vec<_> = result["assets"].as_array().unwrap().iter().map(|asset| &asset["labels"]).collect();
    assert_eq!(labels, [&json!(["ui", "1.10"]); 3]);
    assert_eq!(project.json(&["label", "remove", "Assets/a.png", "ui"])["labels"], json!(["1.10"]));
    project.cli(&["label", "add", "Assets/a.png", "Assets/b.png"]).assert().code(2);
    project.cli(&["label", "add", "Assets/a.png", "Assets/mistyped.png", "ui"]).assert().code(1);
}

#[test]
fn a_label_that_a_rule_gives_cannot_be_removed_from_one_asset() {
    let project = TestProject::with(["Assets/a.png"]);
    project.write("Assets.toml", "[[rules]]\nglob = \"*.png\"\nlabels = [\"art\"]\n");
    assert!(refusal(project.db().remove_labels("Assets/a.png", &["art"])).contains("*.png"));
}

#[test]
fn a_damaged_sidecar_stays_while_the_others_are_edited() {
    let project = TestProject::with(["Assets/a.png", "Assets/b.png", "Assets/c.png"]).synced();
    project.write("Assets/a.png.gmeta", "<<<<<<< HEAD\n");

    let edit = SidecarEdit::new().add_label("ui");
    let edited = project.db().edit(&["Assets".into()], &edit, &EditOptions::new()).unwrap();

    assert_eq!(codes(&edited.problems), ["bad-sidecar"]);
    assert_eq!(steps(&edited), ["written Assets/b.png.gmeta", "written Assets/c.png.gmeta"]);
    assert_eq!(project.text("Assets/a.png.gmeta"), "<<<<<<< HEAD\n");
}

#[test]
fn an_edit_never_mints_for_a_neighbour_that_was_moved_in_by_hand() {
    let project = TestProject::with(["Assets/a/one.png", "Assets/b/two.png"]).synced();
    let two = project.guid("Assets/b/two.png");
    project.rename("Assets/b/two.png", "Assets/a/two.png");

    project.db().add_labels("Assets/a/one.png", &["ui"]).unwrap();

    assert_eq!(project.guid("Assets/a/two.png"), two);
    assert_sound(&project);
}

#[test]
fn mv_repairs_each_format_in_its_own_spelling_and_changes_no_other_byte() {
    let project = yard();
    let (before, guid) = (project.snapshot(), project.guid("Assets/Textures/wood.png"));

    let edited = project.db().mv(guid, "Assets/Art & Co/old #1 bois é.png").unwrap();

    assert_eq!((edited.assets[0].guid, &edited.problems[..]), (guid, &[][..]));
    let expected = [
        ("Models/crate.mtl", MTL.replace("..\\Textures\\wood.png", "..\\Art & Co\\old #1 bois é.png")),
        ("Models/fence.gltf", GLTF.replace("../Textures/wood.png", "../Art%20&%20Co/old%20%231%20bois%20é.png")),
        ("Maps/wood.tsx", TSX.replace("../Textures/wood.png", "../Art &amp; Co/old #1 bois é.png")),
        ("Maps/wood.tsj", TSJ.replace("Textures\\/wood.png", "Art & Co\\/old #1 bois é.png")),
        ("Models/crate.obj", OBJ.to_owned()),
    ];
    for (path, text) in expected {
        assert_eq!(project.text(&format!("Assets/{path}")), text);
    }
    assert_sound(&project);
    project.db().mv(guid, "Assets/Textures/wood.png").unwrap();
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_moved_folder_repairs_the_paths_that_leave_it_and_no_others() {
    let project = yard();
    let guid = project.guid("Assets/Models/crate.obj");

    let edited = project.db().mv("Assets/Models", "Assets/Props/Yard").unwrap();

    let repaired = ["repaired Assets/Props/Yard/crate.mtl", "repaired Assets/Props/Yard/fence.gltf"];
    assert_eq!(steps(&edited), [&["moved Assets/Props/Yard"][..], &repaired].concat());
    assert_eq!(project.guid("Assets/Props/Yard/crate.obj"), guid);
    assert!(!project.exists("Assets/Models"));
    assert_sound(&project);
}

#[test]
fn several_assets_go_into_a_folder_and_nothing_unchanged_is_cooked_again() {
    let project = TestProject::with(["Assets/a.png", "Assets/b.png"]);
    project.write("Assets/empty", "").write("Assets/also-empty", "").sync();
    let guids = ["a.png", "empty", "also-empty"].map(|name| project.guid(&format!("Assets/{name}")));

    project.cli(&["-C", "Assets", "mv", "a.png", "empty", "also-empty", "New"]).assert().success();
    project.cli(&["mv", "Assets/b.png", "Assets/Other/"]).assert().success();

    let report = project.sync();
    assert_eq!((report.imported, report.moved, report.sidecars_written), (0, 0, 0));
    assert_eq!(["a.png", "empty", "also-empty"].map(|name| project.guid(&format!("Assets/New/{name}"))), guids);
    assert!(project.exists("Assets/Other/b.png.gmeta"));
    assert_sound(&project);
}

#[test]
fn includes_keep_their_starting_point_and_are_not_captured_by_a_newcomer() {
    let project = TestProject::new();
    let shader = |include: &str| format!("#version 450\n#include \"{include}\"\nvoid main() {{}}\n");
    project.write("Assets/lib/noise.glsl", "// noise\n").write("Assets/util.glsl", "// util\n");
    project.write("Assets/fx/a.frag", shader("lib/noise.glsl")).write("Assets/fx/b.frag", shader("util.glsl"));
    project.write("Assets/other/util.glsl", "// another\n").sync();

    project.db().mv("Assets/lib", "Assets/common").unwrap();
    project.db().mv("Assets/other/util.glsl", "Assets/fx").unwrap();

    assert_eq!(project.text("Assets/fx/a.frag"), shader("common/noise.glsl"));
    assert_eq!(project.text("Assets/fx/b.frag"), shader("../util.glsl"));
    assert_sound(&project);
}

#[test]
fn a_path_to_an_ignored_file_is_repaired_too() {
    let project = TestProject::new();
    project.write(".ghostignore", "*.inc\n").write("Assets/lib/x.inc", "// x\n");
    project.write("Assets/a.frag", "#version 450\n#include \"lib/x.inc\"\nvoid main() {}\n").sync();

    project.db().mv("Assets/lib", "Assets/common").unwrap();

    assert!(project.text("Assets/a.frag").contains("\"common/x.inc\""));
}

#[test]
fn mv_lists_the_paths_it_cannot_repair_and_leaves_their_files_alone() {
    let project = yard();
    let wide: Vec<u8> = format!("\u{feff}{TSX}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    project.write("Assets/Maps/wood.tsx", &wide).write("Assets.toml", "roots = [\"Assets/Textures/wood.png\"]\n");

    // An MTL would read the last two words as a comment.
    let edited = project.db().mv("Assets/Textures/wood.png", "Assets/Textures/a.b #c.png").unwrap();

    let listed: Vec<_> = edited.problems.iter().map(|problem| problem.path.as_str()).collect();
    assert_eq!(listed, ["Assets.toml", "Assets/Models/crate.mtl"]);
    assert_eq!(project.text("Assets/Models/crate.mtl"), MTL);
    assert_eq!(deps(&project, "Assets/Maps/wood.tsx"), ["Assets/Textures/a.b #c.png"]);
    assert_eq!(deps(&project, "Assets/Maps/wood.tsj"), ["Assets/Textures/a.b #c.png"]);
}

#[test]
fn a_rename_that_changes_only_case_repairs_the_references() {
    let project = yard();
    project.db().mv("Assets/Textures/wood.png", "Assets/Textures/Wood.png").unwrap();
    project.db().mv("Assets/Textures", "Assets/textures").unwrap();
    assert!(project.text("Assets/Maps/wood.tsx").contains("../textures/Wood.png"));
    let on_disk =
        Vec::from_iter(project.snapshot().into_keys().filter(|path| path.to_lowercase().contains("wood.png")));
    assert_eq!(on_disk, ["Assets/textures/Wood.png", "Assets/textures/Wood.png.gmeta"]);
    assert_sound(&project);
}

#[test]
fn nothing_is_overwritten_or_taken_out_of_the_catalog() {
    let project = TestProject::with(["Assets/a.png", "Assets/b.png", "Assets/x/a.png", "Assets/gone.png"]);
    project.write(".ghostignore", "Secret/\n").sync();
    project.remove("Assets/gone.png");
    let (before, db) = (project.snapshot(), project.db());
    let bad = [
        ("Assets/b.png", "exists"),
        ("Assets/B.PNG", "only by case"),
        ("Assets/X/c.png", "only by case"),
        ("Assets/x", "exists"),
        ("Assets/gone.png", "may hold the GUID"),
        ("Assets/a.png", "there already"),
        ("Assets/b.png/c.png", "not a folder"),
        ("Assets/c.png.gmeta", "sidecar"),
        ("Assets/c.bak", "temporary"),
        ("Assets/Secret/c.png", ".ghostignore"),
        ("Assets/con.png", "Windows"),
        ("Library/c.png", "outside the source"),
    ];
    for (to, cause) in bad {
        for message in [refusal(db.mv("Assets/a.png", to)), refusal(db.cp("Assets/a.png", to))] {
            assert!(message.contains(cause), "{to}: {message}");
        }
    }
    assert!(refusal(db.mv("Assets/x", "Assets/x/y")).contains("inside itself"));
    assert!(refusal(db.rm("Assets")).contains("source directory"));
    let both = ["Assets/a.png".into(), "Assets/x/a.png".into()];
    assert!(refusal(db.mv_with(&both, "Assets/y", &EditOptions::new())).contains("both become"));
    assert!(matches!(db.mv("Assets/a.png", "../c.png"), Err(Error::Invalid(_))));
    assert!(matches!(db.mv("Assets/c.png", "Assets/d.png"), Err(Error::NotFound { .. })));
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_move_that_fails_half_way_is_undone() {
    let project = yard();
    // The file's new name fits in the 255 bytes that a name may have, and its sidecar's does not.
    let before = project.snapshot();

    let too_long = format!("Assets/New/{}.png", "n".repeat(250));
    assert!(matches!(project.db().mv("Assets/Textures/wood.png", &too_long), Err(Error::Io { .. })));
    assert!(matches!(project.db().cp("Assets/Textures/wood.png", &too_long), Err(Error::Io { .. })));

    assert_eq!(project.snapshot(), before);
    assert!(!project.exists("Assets/New") && !project.exists("Library/Move.journal"));
}

#[test]
fn a_copied_folder_points_at_its_own_files_and_at_the_same_outsiders() {
    let project = yard();
    project
        .write("Assets/Orc/skin.png", png(4, 4, 7))
        .write("Assets/Orc/orc.obj", OBJ)
        .write("Assets/Orc/crate.mtl", MTL);
    project.write("Assets/Orc/.notes", "hidden").write("Assets/Orc/gone.png.gmeta", format!("guid: {GUID}\n")).sync();
    let (skin, wood) = (project.guid("Assets/Orc/skin.png"), project.guid("Assets/Textures/wood.png"));
    let mesh = project.db().info("Assets/Orc/orc.obj").unwrap().sub_assets[0].guid;
    let upper = skin.to_string().replace('-', "").to_uppercase();
    let prefab = format!("skin: tex_{upper}\nmesh: {mesh}\nfloor: {wood}\n");
    let wide: Vec<u8> = format!("\u{feff}skin: {skin}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    project.write("Assets/Orc/orc.prefab", &prefab).write("Assets/Orc/wide.prefab", wide).write("Assets/Orc/list", "");
    project.write("Assets/Orc/list.gmeta", format!("guid: {}\ndependencies: [{skin}]\n", assetdb::Guid::random()));
    project.db().set("Assets/Orc/skin.png", "maxSize", 2).unwrap();

    let edited = project.db().cp("Assets/Orc", "Assets/Foes/Goblin").unwrap();

    let copy = |name: &str| format!("Assets/Foes/Goblin/{name}");
    assert_eq!(edited.assets.len(), 6);
    assert_eq!(
        deps(&project, &copy("orc.prefab")),
        [copy("orc.obj"), copy("skin.png"), "Assets/Textures/wood.png".into()]
    );
    assert_eq!(
        [deps(&project, &copy("wide.prefab")), deps(&project, &copy("list"))],
        [[copy("skin.png")], [copy("skin.png")]]
    );
    assert_eq!(deps(&project, &copy("crate.mtl")), ["Assets/Textures/wood.png"]);
    assert_eq!(project.db().info(&copy("skin.png")).unwrap().settings.integer("maxSize"), 2);
    assert_eq!((project.guid("Assets/Orc/skin.png"), project.text("Assets/Orc/orc.prefab")), (skin, prefab));
    assert!(project.exists(&copy(".notes")) && !project.exists(&copy("gone.png.gmeta")));
    project.remove("Assets/Orc/gone.png.gmeta");
    assert_sound(&project);
}

#[test]
fn two_people_who_create_or_copy_the_same_thing_get_different_guids() {
    let made = [(); 2].map(|()| {
        let project = TestProject::with(["Assets/a.png"]);
        let created = project.db().create("Assets/Materials/New Material.material", b"shine: 1\n").unwrap();
        let copied = project.db().cp("Assets/a.png", "Assets/b.png").unwrap().assets.remove(0);
        assert!(refusal(project.db().create("Assets/a.png", b"")).contains("exists"));
        assert_sound(&project);
        (created.guid, copied.guid)
    });
    assert!(made[0].0 != made[1].0 && made[0].1 != made[1].1);
}

#[test]
fn rm_refuses_while_something_uses_the_asset_and_says_what() {
    let project = yard();
    let before = project.snapshot();

    let message = refusal(project.db().rm("Assets/Textures"));

    assert!(message.contains("Assets/Textures/wood.png is used by Assets/Models/crate.mtl:3"), "{message}");
    project.cli(&["rm", "Assets/Textures/wood.png"]).assert().code(1);
    assert_eq!(project.snapshot(), before);
    let forced = project.json(&["rm", "Assets/Textures/wood.png", "--force"]);
    assert_eq!(forced["problems"].as_array().unwrap().len(), 4);
    assert!(!project.exists("Assets/Textures/wood.png") && !project.exists("Assets/Textures/wood.png.gmeta"));
}

#[test]
fn rm_takes_assets_that_use_only_each_other_and_spares_what_is_not_an_asset() {
    let project = yard();
    project.write(".ghostignore", "*.psd\n").write("Assets/Maps/only copy.psd", "layers");
    project.write("Assets/Models/Old/gone.png.gmeta", format!("guid: {GUID}\n"));

    let edited = project.db().rm_with(&["Assets/Models".into(), "Assets/Maps".into()], &EditOptions::new()).unwrap();

    let left =
        [".ghostignore", "Assets/Maps/only copy.psd", "Assets/Textures/wood.png", "Assets/Textures/wood.png.gmeta"];
    assert_eq!(Vec::from_iter(project.snapshot().into_keys()), left);
    assert!(!project.exists("Assets/Models") && edited.problems[0].message.contains("only copy.psd"));
    assert_sound(&project);
}

#[test]
fn the_guid_of_a_mesh_never_deletes_its_whole_model() {
    let project = yard();
    let mesh = project.db().info("Assets/Models/crate.obj").unwrap().sub_assets[0].guid;
    assert!(refusal(project.db().rm(mesh)).contains("only a part"));
}

#[test]
fn a_dry_run_lists_the_steps_of_the_real_one_and_writes_nothing() {
    let commands: [&[&str]; 5] = [
        &["mv", "Assets/Textures", "Assets/Art"],
        &["cp", "Assets/Models", "Assets/A/B"],
        &["rm", "Assets/Maps"],
        &["label", "add", "Assets/Maps", "x"],
        &["set", "Assets/Textures", "maxSize=4"],
    ];
    let original = yard();
    for command in commands {
        let project = original.fresh_clone();
        let planned = project.json(&[command, &["--dry-run"]].concat());
        assert!(project.snapshot() == original.snapshot() && !project.exists("Library"), "{command:?}");
        assert_eq!(planned["steps"], project.json(command)["steps"]);
        assert!(project.snapshot() != original.snapshot(), "{command:?}");
    }
}

#[test]
fn unity_and_godot_projects_are_never_edited() {
    for (marker, engine) in [("ProjectSettings/ProjectVersion.txt", "Unity"), ("project.godot", "Godot")] {
        let project = TestProject::with(["Assets/a.png", marker]);
        let before = project.snapshot();
        let commands: [&[&str]; 7] = [
            &["mv", "Assets/a.png", "Assets/b.png"],
            &["cp", "Assets/a.png", "Assets/b.png"],
            &["rm", "Assets/a.png"],
            &["label", "add", "Assets/a.png", "x"],
            &["set", "Assets/a.png", "maxSize=4"],
            &["fix"],
            &["lock"],
        ];
        for command in commands {
            let output = project.cli(command).assert().code(1).get_output().clone();
            assert!(String::from_utf8_lossy(&output.stderr).contains(engine), "{command:?}");
        }
        assert!(project.snapshot() == before && !project.exists("Library") && !project.exists(".godot"));
    }
}

#[test]
fn a_git_revision_is_never_edited() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    project.commit();
    let past = AssetDb::open(project.root()).unwrap().at_revision("HEAD").unwrap();
    assert!(refusal(past.rm("Assets/a.png")).contains("revision"));
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_files_keep_every_edge_when_their_targets_are_moved_away() {
    let project = TestProject::corpus("mixed");
    let db = project.db();
    db.sync_with(&assetdb::SyncOptions::new().import(false)).unwrap();
    let edges = || {
        Vec::from_iter(
            db.edges()
                .unwrap()
                .into_iter()
                .map(|edge| (db.asset(&edge.from).unwrap().guid, db.asset(&edge.to).unwrap().guid)),
        )
    };
    let before = std::collections::BTreeSet::from_iter(edges());
    let targets = std::collections::BTreeSet::from_iter(before.iter().map(|(_, to)| *to));

    let mut unrepaired = Vec::new();
    for (index, target) in targets.into_iter().enumerate().step_by(3) {
        unrepaired.extend(db.mv(target, &format!("Assets/Moved é/{index} & more/")).unwrap().problems);
    }

    assert!(
        unrepaired.iter().all(|problem| problem.path.ends_with(".fbx") || problem.path.ends_with(".glb")),
        "{unrepaired:#?}"
    );
    let after = std::collections::BTreeSet::from_iter(edges());
    assert!(after.is_subset(&before));
    for (from, _) in before.difference(&after) {
        let path = db.path_of(*from).unwrap();
        assert!(unrepaired.iter().any(|problem| path == problem.path.as_str()), "{path} broke unannounced");
    }
}

#[test]
fn no_series_of_moves_and_copies_breaks_a_reference() {
    for seed in 0..3 {
        let (project, mut random) = (yard(), fastrand::Rng::with_seed(seed));
        let db = project.db();
        // Each copy has as many references as its original, so the count is known from the kind of file.
        let is_whole =
            |asset: &assetdb::Asset| db.deps(asset).unwrap().len() == usize::from(asset.path.extension() != "png");
        for step in 0..15 {
            let asset = random.choice(db.assets().unwrap()).unwrap();
            let is_folder = random.bool() && asset.path.folder() != "Assets";
            let from = if is_folder { asset.path.folder() } else { asset.path.as_str() };
            let folder =
                random.choice(["Assets", "Assets/a b", "Assets/é/100%", "Assets/Models", "Assets/Maps/x'y"]).unwrap();
            let to = if is_folder {
                format!("{folder}/{step}")
            } else {
                format!("{folder}/{step}.{}", asset.path.extension())
            };

            match if random.u8(..4) == 0 { db.cp(from, &to) } else { db.mv(from, &to) } {
                Ok(edited) => assert_eq!(edited.problems, [], "seed {seed}: {from} to {to}"),
                Err(error) => assert!(error.to_string().contains("inside itself"), "{error}"),
            }
            assert!(db.assets().unwrap().iter().all(is_whole), "seed {seed}: {from} to {to}");
        }
        assert_sound(&project);
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets only some users make symbolic links")]
fn rm_takes_a_link_and_never_what_it_leads_to() {
    let project = TestProject::with(["shared/a.txt", "other/b.txt", "Assets/x/c.txt"]);
    symlink("../shared", project.path("Assets/s"));
    symlink("../../other", project.path("Assets/x/o"));
    project.write("Assets.toml", "follow_links = true\n").sync();
    assert!(refusal(project.db().mv("Assets/x", "Assets/deeper/x")).contains("relative link"));

    project.db().rm_with(&["Assets/s".into(), "Assets/x".into()], &EditOptions::new()).unwrap();

    let left = ["Assets.toml", "other/b.txt", "other/b.txt.gmeta", "shared/a.txt", "shared/a.txt.gmeta"];
    assert_eq!(Vec::from_iter(project.snapshot().into_keys()), left);
    assert_eq!(project.path("Assets").read_dir().unwrap().count(), 0);
}

#[test]
fn rm_refuses_a_path_in_the_wrong_case_and_while_a_user_might_be_hidden() {
    let project = TestProject::with(["Assets/a.bin", "Assets/b.bin"]);
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n";
    assert!(refusal(project.db().rm("Assets/A.BIN")).contains("Assets/a.bin"));

    project.write("Assets/picture.png", pointer).db().rm("Assets/b.bin").unwrap();
    assert!(refusal(project.write("Assets/a.gltf", pointer).db().rm("Assets/a.bin")).contains("git lfs pull"));
    project.db().rm_with(&["Assets/a.bin".into()], &EditOptions::new().force(true)).unwrap();
    assert!(!project.exists("Assets/a.bin"));
}

#[test]
fn a_copy_made_by_hand_does_not_inherit_the_guid_of_a_removed_original() {
    for is_seen_first in [true, false] {
        let project = TestProject::with(["Assets/orc/a.txt"]).synced();
        let original = project.guid("Assets/orc/a.txt");
        project.copy_dir("Assets/orc", "Assets/elf");
        if is_seen_first {
            project.sync();
        }
        project.db().rm("Assets/orc").unwrap();
        project.sync();
        assert_ne!(project.guid("Assets/elf/a.txt"), original);
    }
}

#[test]
fn mv_refuses_where_an_asset_would_lose_its_guid_or_be_hidden() {
    let project = TestProject::with(["Assets/o/a.txt", "Assets/o/b.psd", "Assets/d/c.txt"]);
    project.write(".ghostignore", "Assets/n/*.txt\n*.psd\n").write("Assets/o/.ghostignore", "!b.psd\n").sync();
    project.write("Assets/d/c.txt.gmeta", "");

    assert!(refusal(project.db().mv("Assets/d", "Assets/e")).contains("empty"));
    assert!(refusal(project.db().mv("Assets/o", "Assets/n")).contains("would hide Assets/o/a.txt"));
    assert_eq!(project.db().mv("Assets/o", "Assets/p").unwrap().assets.len(), 2);
}
