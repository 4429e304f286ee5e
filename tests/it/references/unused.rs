//! What `unused` lists, sets apart and doubts.

use assetdb::{Reason, SetApart, Unused, UnusedOptions};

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
