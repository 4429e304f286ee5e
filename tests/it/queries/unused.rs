//! People delete what `unused` lists.

use assetdb::{Error, Unused};

use super::texts;
use crate::engines::fixtures::{NONE, guid, import, meta, paths, scene, using, yaml};
use crate::support::{TestProject, codes, png};

fn unused(project: &TestProject) -> Unused {
    project.fresh().unused(&[]).unwrap()
}

/// `path: detail` for each asset set apart that is not a script.
fn apart(answer: &Unused) -> Vec<String> {
    let entries = answer.set_apart.iter().filter(|entry| entry.reason != assetdb::Reason::Script);
    entries.map(|entry| format!("{}: {}", entry.asset.path, entry.detail())).collect()
}

fn unity() -> TestProject {
    let project = TestProject::unity();
    project.asset("Assets/main.unity", using(&[])).build_scenes(&["Assets/main.unity"]);
    project
}

fn godot() -> TestProject {
    let project = TestProject::godot();
    project
        .write("project.godot", "[application]\nrun/main_scene=\"res://main.tscn\"\n")
        .write("main.tscn", scene(&[]));
    project
}

#[test]
fn with_no_roots_nothing_is_listed_and_it_says_why() {
    let project = TestProject::with(["Assets/a.png"]);

    let said = project.cli(&["unused"]).assert().success().stdout("").get_output().stderr.clone();

    assert!(String::from_utf8_lossy(&said).contains("no roots"));
    assert!(project.json(&["unused"])["incomplete"][0]["message"].as_str().unwrap().contains("--root"));
}

#[test]
fn roots_come_from_the_configuration_unless_some_are_given() {
    let project = TestProject::new();
    project.document("Levels/a.scene", 0, &["a.mat"]).document("a.mat", 0, &[]).document("menu.scene", 0, &[]);
    project.document("x.mat", 100, &["y.mat"]).document("y.mat", 200, &["x.mat"]);
    project.write("Assets.toml", format!("roots = [\"Levels/*.scene\", \"{}\"]\n", guid("menu.scene")));

    let answer = project.json(&["unused"]);

    assert_eq!(answer["roots"], serde_json::json!(["Assets/Levels/a.scene", "Assets/menu.scene"]));
    assert_eq!((&answer["unused"][1]["path"], &answer["bytes"]), (&"Assets/y.mat".into(), &300.into()));
    project
        .cli(&["unused", "--root", "Assets/Levels", "--root", "Assets/x.mat"])
        .assert()
        .stdout("Assets/menu.scene\n");
    project.cli(&["unused", "--root", "Assets/typo"]).assert().code(1).stdout("");
}

#[test]
fn a_mistyped_root_is_an_error_rather_than_a_long_list() {
    let project = TestProject::with(["Assets/a.scene", "Assets/b.scene"]);
    project.write("Assets.toml", "roots = [\"Assets/a.scene\", \"Assets/bb.scene\"]\n");

    assert!(matches!(project.fresh().unused(&[]), Err(Error::Config { message, .. }) if message.contains("bb.scene")));
}

#[test]
fn unity_builds_in_scenes_resources_streaming_assets_addressables_bundles_and_settings() {
    let project = unity();
    project.leaves(&[
        "Assets/UI/Resources/a.txt",
        "Assets/StreamingAssets/b.txt",
        "Assets/Maps/Deep/c.txt",
        "Assets/d.txt",
    ]);
    project
        .leaves(&["Assets/e.txt", "Assets/f.txt", "Assets/Old/g.txt"])
        .asset("Assets/old.unity", using(&["Assets/Old/g.txt"]));
    project.asset("Assets/AddressableAssetsData/Group.asset", yaml(&format!("  - m_GUID: {}", guid("Assets/Maps"))));
    project.write("Assets/d.txt.meta", meta("Assets/d.txt", "TextScriptImporter:\n  assetBundleName: extras\n"));
    project
        .write("ProjectSettings/GraphicsSettings.asset", using(&["Assets/e.txt"]))
        .asset("Assets/main.unity", using(&["Assets/f.txt"]));

    let answer = unused(&project);

    assert_eq!(paths(&answer.unused), ["Assets/Old/g.txt", "Assets/old.unity"]);
    assert_eq!((answer.set_apart, answer.incomplete), (vec![], vec![]));
}

#[test]
fn what_unity_uses_without_a_reference_is_set_apart_with_all_it_needs() {
    let project = unity();
    project.leaves(&[
        "Assets/Game.cs",
        "Assets/link.xml",
        "Assets/LICENSE.txt",
        "Assets/icon.txt",
        "Assets/Tests/data.txt",
    ]);
    project.asset("Assets/Tool/Editor/skin.asset", using(&["Assets/icon.txt"])).leaves(&["Packages/com.a.b/c.txt"]);
    project.asset("Assets/Tests/Tests.asmdef", r#"{"name": "Tests", "includePlatforms": ["Editor"]}"#);
    project.leaves(&["Assets/Sprites/old.txt"]).asset("Assets/ui.spriteatlas", using(&["Assets/Sprites"]));

    let answer = unused(&project);

    assert_eq!(paths(&answer.unused), ["Assets/Sprites/old.txt"]);
    let expected = [
        "Assets/LICENSE.txt: read by the build, a tool or people",
        "Assets/Tests/data.txt: for the editor or tests only",
        "Assets/Tool/Editor/skin.asset: for the editor or tests only",
        "Assets/icon.txt: needed by Assets/Tool/Editor/skin.asset",
        "Assets/link.xml: read by the build, a tool or people",
        "Assets/ui.spriteatlas: read by the build, a tool or people",
        "Packages/com.a.b/c.txt: part of a package or add-on",
    ];
    assert_eq!(apart(&answer), expected);
}

#[test]
fn assets_that_a_string_in_code_may_name_are_set_apart() {
    let project = unity();
    let code = r#"Load("Assets/Art/hero.psd");
        LoadScene("Arena");
        LoadScene("Level" + number);
        Shader.Find("Game/Glow");
        Read($"{Application.dataPath}/Cards/{suit}_ace.psd");
        Log("Assets/" + path, "dungeon"); // Load("Assets/Art/noted.psd");
    "#;
    project.asset("Assets/Game.cs", code).asset("Assets/fx.shader", "Shader \"Game/Glow\" {}");
    project.leaves(&[
        "Assets/Art/hero.psd",
        "Assets/Art/noted.psd",
        "Assets/Cards/red_ace.psd",
        "Assets/Cards/red_two.psd",
    ]);
    for scene in ["Assets/Arena.unity", "Assets/Level2.unity", "Assets/Dungeon.unity"] {
        project.asset(scene, using(&[]));
    }

    let answer = unused(&project);

    assert_eq!(paths(&answer.unused), ["Assets/Art/noted.psd", "Assets/Cards/red_two.psd", "Assets/Dungeon.unity"]);
    let expected = [
        "Assets/Arena.unity: named in Assets/Game.cs:2",
        "Assets/Art/hero.psd: named in Assets/Game.cs:1",
        "Assets/Cards/red_ace.psd: named in Assets/Game.cs:5",
        "Assets/Level2.unity: named in Assets/Game.cs:3",
        "Assets/fx.shader: named in Assets/Game.cs:4",
    ];
    assert_eq!(apart(&answer), expected);
}

#[test]
fn godot_starts_from_the_main_scene_and_autoloads_and_allows_for_built_up_paths() {
    let project = godot();
    project.write("project.godot", project.text("project.godot") + "[autoload]\nMusic=\"*res://music.gd\"\n");
    project.write("music.gd", "var a = preload(\"theme.tres\")\nvar b = load(\"res://songs/%02d.tres\" % n)\nvar c = DirAccess.open(\"res://mods\")\n");
    project
        .write("Cheats.cs", "\nGD.Load(\"res://debug.tscn\");")
        .write("debug.tscn", scene(&[r#"path="res://debug.tres""#]));
    for path in [
        "theme.tres",
        "songs/01.tres",
        "mods/a/b.tres",
        "debug.tres",
        "old.tres",
        "default_bus_layout.tres",
        "addons/x/y.tres",
    ] {
        project.write(path, "[gd_resource type=\"Resource\" format=3]\n");
    }
    project.write("Game.csproj", "<Project/>");

    let answer = unused(&project);

    assert_eq!(paths(&answer.unused), ["old.tres"]);
    assert_eq!(texts(&answer.roots), ["default_bus_layout.tres", "project.godot"]);
    let expected = [
        "Game.csproj: read by the build, a tool or people",
        "addons/x/y.tres: part of a package or add-on",
        "debug.tres: needed by debug.tscn",
        "debug.tscn: named in Cheats.cs:2",
        "mods/a/b.tres: named in music.gd:3",
        "songs/01.tres: named in music.gd:2",
    ];
    assert_eq!(apart(&answer), expected);
}

#[test]
fn a_texture_that_godot_extracted_from_a_model_in_use_is_not_unused() {
    let project = godot();
    project.write("main.tscn", scene(&[r#"path="res://ship.blend""#])).write("ship.blend", "");
    project.write("ship_hull.png", png(2, 2, 1)).write("ship_hull.png.import", import("uid://hull", ""));

    assert_eq!(apart(&unused(&project)), ["ship_hull.png: may be imported with ship.blend"]);
}

#[test]
fn a_file_name_in_a_document_counts_only_while_the_document_is_needed() {
    let project = TestProject::with(["Assets/UI/a.png", "Assets/UI/b.png"]);
    project.write("Assets/main.scene", "icon: a.png\n").write("Assets/old.json", r#"{"icon": "b.png"}"#);

    let answer = project.fresh().unused(&["Assets/main.scene".into()]).unwrap();

    assert_eq!(paths(&answer.unused), ["Assets/UI/b.png", "Assets/old.json"]);
    assert_eq!(apart(&answer), ["Assets/UI/a.png: named in Assets/main.scene:1"]);
}

#[test]
fn neither_of_two_files_with_a_needed_guid_is_called_unused() {
    let project = unity();
    project.leaves(&["Assets/b.txt"]).asset("Assets/main.unity", using(&["Assets/b.txt"]));
    project.write("Assets/a.txt", "copy").write("Assets/a.txt.meta", project.read("Assets/b.txt.meta"));

    assert_eq!(paths(&unused(&project).unused), NONE);
}

#[test]
fn pointers_damaged_files_and_an_empty_build_make_the_list_incomplete() {
    let project = unity();
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9000\n", "a".repeat(64));
    project.asset("Assets/a.prefab", pointer).asset("Assets/b.prefab", &using(&["x"])[..100]);
    assert_eq!(codes(&unused(&project).incomplete), ["lfs-pointer", "unreadable"]);
    let said = project.cli(&["unused"]).assert().success().get_output().stderr.clone();
    assert!(String::from_utf8_lossy(&said).contains("git lfs pull"));

    project.build_scenes(&[]);

    assert!(unused(&project).incomplete[0].message.contains("no scene is in the build"));
}
