//! `pack`, `inspect` and `gc` as scripts use them.

use std::fs;

use serde_json::{Value, json};

use super::game::*;
use crate::support::{TestProject, png};

/// Runs a command that must exit with `code`, and gives its stdout and stderr.
fn run(project: &TestProject, arguments: &[&str], code: i32) -> (String, String) {
    let output = project.cli(arguments).assert().code(code).get_output().clone();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn pack_reports_sizes_and_inspect_lists_what_it_wrote() {
    let project = game();
    let (sizes, _) =
        run(&project, &["pack", "-o", "build", "--root", LEVEL, "--variant", "low", "--compress", "zstd"], 0);
    assert!(
        ["texture", "model", "Assets/Art", "Assets/Levels", "4 assets"].iter().all(|word| sizes.contains(word)),
        "{sizes}"
    );

    assert_eq!(
        run(&project, &["inspect", "build", "--verify"], 0).0.lines().collect::<Vec<_>>(),
        [GRASS, ROCK, STONE, LEVEL]
    );
    let listed = project.json(&["inspect", "build"]);
    let grass = &listed["assets"][0];
    assert_eq!((&grass["guid"], &grass["path"]), (&json!(id(GRASS).to_string()), &json!(GRASS)));
    assert_eq!(grass["variants"][1]["name"], "low");
    assert_eq!(listed["assets"][1]["dependencies"], json!([id(STONE).to_string()]));

    project.write(NOTES, "new");
    let patch = project.json(&["pack", "-o", "patch", "--base", "build", "--root", NOTES]);
    assert_eq!((&patch["base"], &patch["assets"], &patch["removed"]), (&listed["id"], &json!(1), &json!(4)));
    assert_eq!(patch["by_folder"]["Assets"]["stored_bytes"], 3);
}

#[test]
fn a_root_and_the_output_are_taken_from_the_current_folder() {
    let project = game();
    let mut command = project.cli(&["pack", "-o", "../../build", "--root", "rock.obj"]);
    command.current_dir(project.path("Assets/Art")).assert().success();
    assert_eq!(paths_in(&project.path("build")), [ROCK, STONE]);
}

#[test]
fn a_refusal_exits_with_1_and_lists_its_causes() {
    let project = game();
    project.write(GRASS, "not a picture");
    assert!(run(&project, &["pack", "-o", "build"], 1).1.contains(GRASS));
    let (document, messages) = run(&project, &["pack", "-o", "build", "--json"], 1);
    assert_eq!(serde_json::from_str::<Value>(&document).unwrap()["problems"][0]["path"], GRASS);
    assert!(messages.contains("nothing was packed"), "{messages}");
    assert!(!project.path("build").exists());
    assert!(run(&project, &["pack", "-o", "build", "--allow-missing"], 0).1.contains(&format!("warning: {GRASS}")));
}

#[test]
fn inspect_needs_no_project_and_names_the_damaged_asset() {
    let project = game();
    run(&project, &["pack", "-o", "build"], 0);
    fs::remove_file(project.path("Assets.toml")).unwrap();
    ["Assets", "Library"].iter().for_each(|folder| fs::remove_dir_all(project.path(folder)).unwrap());
    let mut data = fs::read(project.path("build/data.pack")).unwrap();
    *data.last_mut().unwrap() ^= 1;
    fs::write(project.path("build/data.pack"), data).unwrap();

    run(&project, &["inspect", "build"], 0);
    assert!(run(&project, &["inspect", "build", "--verify"], 1).1.contains(NOTES));
    assert_eq!(project.json(&["inspect", "build", "--verify"])["error"]["code"], "corrupt");
    assert!(run(&project, &["inspect", "nowhere"], 2).1.contains("index.bin"));
}

#[test]
fn gc_drops_the_versions_used_longest_ago_and_never_a_current_one() {
    let project = TestProject::new();
    let switch_to = |version| {
        add(&project, GRASS, png(64, 64, version));
        let report = project.json(&["sync"]);
        (report["imported"].as_u64().unwrap(), report["from_cache"].as_u64().unwrap())
    };
    assert_eq!([1, 2, 3].map(switch_to), [(1, 0); 3]);
    assert_eq!(project.json(&["gc"])["freed"], 0, "the default limit has room");

    let one = fs::metadata(project.path(&format!("Library/Imports/{}.imported", id(GRASS)))).unwrap().len();
    assert_eq!(project.json(&["gc", "--limit", &(one * 3 / 2).to_string()])["freed"], one);
    assert_eq!([3, 2, 1].map(switch_to), [(0, 0), (0, 1), (1, 0)]);

    project.write("Assets.toml", "store_limit = 0\n");
    assert!(project.json(&["gc"])["freed"].as_u64() > Some(0));
    assert_eq!([1, 2].map(switch_to), [(0, 0), (1, 0)]);
    run(&project, &["gc", "--limit", "plenty"], 2);
}
