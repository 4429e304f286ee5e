//! What `unused` lists, sets apart and doubts.

use assetdb::{PackOptions, Reason, SetApart, Unused, UnusedOptions};

use super::{short, with_images};
use crate::support::TestProject;

fn answer(project: &TestProject, options: &UnusedOptions) -> Unused {
    project.db().refresh().unwrap();
    project.db().unused_with(&["Assets/main.scene".into()], options).unwrap()
}

fn with_reason(entries: &[SetApart], reason: Reason) -> Vec<String> {
    short(&Vec::from_iter(entries.iter().filter(|entry| entry.reason == reason).map(|entry| entry.asset.clone())))
}

#[test]
fn prefixes_templates_and_folders_count_in_code_and_in_scenes() {
    let images = ["cards/ace.png", "rooms/hall.png", "sfx/step_1.png", "tiles/t3.png"];
    let project = with_images(&[&images[..], &["sfx/dead.png"]].concat());
    project.write("Assets/main.scene", "home: Assets/rooms\ntile: \"tiles/t{n}.png\"\n");
    project.write("Assets/a.lua", "STEP = 'sfx/step_'\nx = 'cards/' .. name .. '.png'\n");
    let answer = answer(&project, &UnusedOptions::new());
    assert_eq!(with_reason(&answer.set_apart, Reason::NamedInCode), images);
    assert_eq!(short(&answer.unused), ["sfx/dead.png"]);
    let output =
        project.write("Assets.toml", "roots = [\"main.scene\"]").cli(&["why", "Assets/sfx/step_1.png"]).output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("`sfx/step_`"));
}

#[test]
fn each_language_has_its_own_way_to_compute_a_name() {
    let images = ["a/b1.png", "a/k1.png", "a/s1.png", "flixel/hero.png", "heaps/big-tiles.png", "heaps/font.png"];
    let project = with_images(&[&images[..], &["a/dead.png", "orc.png", "player/jump.png"]].concat());
    project.write("Assets/main.scene", "{}").write("Assets/a.rb", r#"load("a/b#{n}.png")"#);
    project.write("Assets/a.kt", r#"load("a/k$n.png")"#).write("Assets/a.swift", r#"load("a/s\(n).png")"#);
    let haxe = "hxd.Res.heaps.big_tiles.toTile(); Res.heaps.font_png; f(AssetPaths.hero__png); player.jump();";
    project.write("Assets/A.hx", haxe).write("Assets/a.lua", "require 'orc'\nrequire('foes.elf')");
    project.write("Assets/foes/elf.lua", "return 1");

    let answer = answer(&project, &UnusedOptions::new());

    assert_eq!(with_reason(&answer.set_apart, Reason::NamedInCode), images);
    assert_eq!(short(&answer.unused), ["a/dead.png", "orc.png", "player/jump.png"]);
    assert!(project.db().rm("Assets/foes/elf.lua").unwrap_err().to_string().contains("`foes.elf`"));
}

#[test]
fn a_template_in_data_stops_rm_and_makes_mv_and_pack_warn() {
    let project = with_images(&["anim/walk_1.png", "anim/dead.png", "face.png"]);
    project.write("Assets.toml", "roots = ['hero.yaml']\n[[references]]\nglob = '*.dump'\nignore = true\n");
    project.write("Assets/hero.yaml", "face: face.png\nframes: anim/walk_%d.png # once anim/dead\n");
    project.write("Assets/old.dump", "folder: anim/\n").sync();

    let refusal = project.db().rm("Assets/anim/walk_1.png").unwrap_err().to_string();
    assert!(refusal.contains("`anim/walk_%d.png` in Assets/hero.yaml:2"), "{refusal}");
    let packed = project.db().pack(project.outside("pack"), &PackOptions::new()).unwrap();
    assert!(
        packed.cooking.problems[0].message.contains("lacks Assets/anim/walk_1.png"),
        "{:?}",
        packed.cooking.problems
    );
    project.db().rm("Assets/anim/dead.png").unwrap();
    assert_eq!(project.db().mv("Assets/face.png", "Assets/head.png").unwrap().problems, []);
    let warnings = project.db().mv("Assets/anim", "Assets/moves").unwrap().problems;
    assert_eq!(
        Vec::from_iter(warnings.iter().map(|each| (each.path.as_str(), each.line))),
        [("Assets/hero.yaml", Some(2))]
    );
}

#[test]
fn strings_that_load_nothing_hide_nothing_and_weak_matches_are_listed_apart() {
    let project = with_images(&["Acme/a.png", "Logs/b.png", "Tools/c.png", "news/d.png", "goblin.png"]);
    project.write("Assets/main.scene", "kind: goblin\n# Logs/b.png\n");
    let code = "[CreateAssetMenu(menuName = \"Acme/\")]\nclass A { void F() { Debug.Log(\"Logs/\"); Get($\"{host}/news\"); } }";
    project.write("Assets/A.cs", code).write("Assets/build.sh", "cp -r \"Assets/Tools/\" out\n");
    let answer = answer(&project, &UnusedOptions::new());
    assert_eq!(short(&answer.unused), ["Acme/a.png", "Logs/b.png", "Tools/c.png"]);
    assert_eq!(with_reason(&answer.probably_unused, Reason::WeakMatch), ["goblin.png", "news/d.png"]);
}

#[test]
fn the_other_half_of_a_font_or_a_sheet_is_only_probably_unused() {
    let project = with_images(&["font.png", "font2.png", "hero.png"]);
    project.write("Assets/main.scene", "font: font.xml\nsheet: hero.png\n");
    project.write("Assets/font.xml", "<Font/>").write("Assets/hero.json", "{}");
    let answer = answer(&project, &UnusedOptions::new());
    assert_eq!(short(&answer.unused), ["font2.png"]);
    assert_eq!(with_reason(&answer.probably_unused, Reason::WeakMatch), ["font.png", "hero.json"]);
}

#[test]
fn a_needed_blend_file_puts_images_in_doubt_and_an_unneeded_one_does_not() {
    let project = with_images(&["bark.png"]);
    project.write("Assets/tree.blend", b"BLENDER\0\0").write("Assets/x.json", "{}").write("Assets/main.scene", "{}");
    assert_eq!(answer(&project, &UnusedOptions::new()).incomplete, []);
    project.write("Assets/main.scene", "model: tree.blend\n");
    let answer = answer(&project, &UnusedOptions::new());
    assert!(answer.incomplete[0].message.ends_with("It may use Assets/bark.png."));
    assert_eq!(answer.in_doubt, ["Assets/bark.png"]);
    assert!(project.db().rm("Assets/bark.png").is_err());
}

#[test]
fn it_takes_a_folder_and_a_keep_list_and_spares_licences_and_repairs() {
    let project = with_images(&["a/dead.png", "a/kept.png", "a/moved/wood.png", "b/dead.png"]);
    project.write("Assets/main.scene", "material: m.mtl\n").write("Assets/m.mtl", "newmtl m\nmap_Kd wood.png\n");
    project.write("Assets/a/ATTRIBUTION.txt", "dead.png by someone").write("Assets/a/dead.png.license", "CC0");
    project.write(
        "Assets/a/big.png",
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize 5000000\n", 0),
    );
    let answer = answer(&project, &UnusedOptions::new().folder("Assets/a").keep("kept.*"));
    assert_eq!(short(&answer.unused), ["a/big.png", "a/dead.png"]);
    assert_eq!(answer.unused[0].size, 5_000_000);
    assert_eq!(with_reason(&answer.set_apart, Reason::SuggestedRepair), ["a/moved/wood.png"]);
}

#[test]
fn an_add_on_is_looked_into_once_it_is_the_teams_own() {
    let project = TestProject::bare();
    project.write("project.godot", "[application]\nrun/main_scene=\"res://main.tscn\"\n");
    project.write("main.tscn", "[gd_scene format=3]\n").write("addons/ours/dead.png", crate::support::png(4, 4, 1));
    assert_eq!(project.json(&["unused"])["unused"], serde_json::json!([]));
    project.write("Assets.toml", "own_packages = [\"addons/ours\"]\n");
    assert_eq!(project.json(&["unused"])["unused"][0]["path"], "addons/ours/dead.png");
}
