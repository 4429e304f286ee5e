//! What the routes answer.

use serde_json::json;

use super::client::{each, serve};
use super::{STEEL, SWORD, game};
use crate::support::TestProject;

#[test]
fn answers_have_the_shapes_that_the_command_line_prints() {
    let project = game();
    project.write("Assets/Old/copy.png", project.read("Assets/Old/rust.png"));
    let (_server, client) = serve(&project);

    assert_eq!(client.get(&format!("assets/{STEEL}")).json(), project.json(&["path", STEEL])[0]);
    for (path, command) in [
        (format!("assets/{SWORD}/deps"), vec!["deps", SWORD]),
        (format!("assets/{STEEL}/users"), vec!["users", STEEL]),
        (format!("assets/{STEEL}/users?recursive=true"), vec!["users", STEEL, "-r"]),
        (format!("assets/{SWORD}/size"), vec!["size", SWORD]),
        (format!("why?from=Assets/level.scene&to={STEEL}"), vec!["why", "Assets/level.scene", STEEL]),
        (format!("unused?root={SWORD}"), vec!["unused", "--root", SWORD]),
        ("search?q=hero+type:texture".to_owned(), vec!["search", "hero type:texture"]),
        ("unused".to_owned(), vec!["unused"]),
        ("dupes".to_owned(), vec!["dupes"]),
        ("export".to_owned(), vec!["export"]),
    ] {
        let answer = client.get(&path).json();
        assert_ne!(answer, json!([]), "{path}");
        assert_eq!(answer, project.json(&command), "{path}");
    }
    assert_eq!(client.get("check").json(), json!({ "problems": [] }));
    assert_eq!(client.get("status").json()["changes"], json!([]));
    assert_eq!(client.get("why?to=Assets/Old/rust.png").failure(), "404 not-found");
}

#[test]
fn an_asset_answers_to_its_path_and_to_any_spelling_of_its_guid() {
    let project = game();
    let (_server, client) = serve(&project);

    for name in [&STEEL.replace('-', ""), "Assets%2FHero%2Fsteel.png", "Assets%5CHero%5Csteel.png"] {
        assert_eq!(client.get(&format!("assets/{name}")).json()["guid"], STEEL, "{name}");
    }
}

#[test]
fn a_godot_id_works_in_a_path_as_it_was_printed() {
    let project = TestProject::bare();
    project.write("project.godot", "config_version=5\n");
    project.write("main.tscn", "[gd_scene format=3 uid=\"uid://b2x4k7m1c3d5e\"]\n");
    let (_server, client) = serve(&project);

    assert_eq!(client.get("assets/uid://b2x4k7m1c3d5e").json()["path"], "main.tscn");
    assert_eq!(client.get("assets/uid://b2x4k7m1c3d5e/users").json(), json!([]));
    assert_eq!(client.send("POST", "assets/main.tscn/labels", json!({ "add": ["x"] })).failure(), "409 refused");
}

#[test]
fn impact_reads_revisions_and_never_takes_one_for_an_option() {
    let project = game();
    project.sync();
    project.commit();
    project.write("Assets/Hero/steel.png", crate::support::png(16, 16, 9));
    let (_server, client) = serve(&project);

    assert_eq!(client.get("impact?base=HEAD").json()["changed"], json!(["Assets/Hero/steel.png"]));
    for path in ["impact?base=--output=made", "impact?base=HEAD&head=--output=made", "check?since=--output=made"] {
        assert_eq!(client.get(path).failure(), "400 invalid", "{path}");
    }
    assert!(!project.exists("made"));
}

#[test]
fn pages_are_capped_and_their_links_visit_every_item_once() {
    let project = TestProject::new();
    let paths: Vec<_> = (1000..2100).map(|number| format!("Assets/{number}.txt")).collect();
    for path in &paths {
        project.write(path, path);
    }
    let (_server, client) = serve(&project);

    for first in ["assets?limit=5000", "search?q=txt&count=true&limit=550"] {
        let (mut next, mut seen) = (Some(first.to_owned()), Vec::new());
        while let Some(path) = next {
            let page = client.get(&path);
            assert_eq!(page.header("x-total-count"), Some("1100"));
            let before = seen.len();
            seen.extend(each(&page.json(), "path").into_iter().map(str::to_owned));
            assert!((1..=1000).contains(&(seen.len() - before)));
            next = page.header("link").map(|link| link[1..link.find('>').unwrap()].to_owned());
        }
        assert_eq!(seen, paths);
    }
    let uncounted = client.get("search?q=txt&limit=1");
    assert!(uncounted.header("x-total-count").is_none() && uncounted.header("link").is_some());
    assert_eq!(client.get("assets?offset=4000000000").json(), json!([]));
}

#[test]
fn a_folder_never_takes_in_a_sibling_whose_name_starts_alike() {
    let project = TestProject::new();
    for (path, size) in
        [("a/z.txt", 1), ("a/deep/B.txt", 20), ("a b/c.txt", 300), ("a.txt", 4000), ("a0/d.txt", 50_000)]
    {
        project.write(&format!("Assets/{path}"), "x".repeat(size));
    }
    let (_server, client) = serve(&project);

    let folders = client.get("folders?folder=Assets").json();
    assert_eq!(each(&folders, "path"), ["Assets/a", "Assets/a b", "Assets/a0"]);
    assert_eq!(folders[0], json!({ "path": "Assets/a", "assets": 2, "size": 21, "has_folders": true }));
    assert_eq!(each(&client.get("assets?folder=Assets/a/").json(), "path"), ["Assets/a/deep/B.txt", "Assets/a/z.txt"]);
    assert_eq!(each(&client.get("assets?sort=name&limit=2").json(), "path"), ["Assets/a.txt", "Assets/a/deep/B.txt"]);
    assert_eq!(each(&client.get("assets?sort=size&offset=1&limit=1").json(), "path"), ["Assets/a.txt"]);

    let sizes = client.get("sizes?folder=Assets").json();
    assert_eq!(each(&sizes["children"], "kind"), ["folder", "asset", "folder", "rest"]);
    let parts = sizes["children"].as_array().unwrap().iter().map(|child| child["size"].as_u64().unwrap());
    assert_eq!((parts.sum::<u64>(), &sizes["size"]), (54_321, &json!(54_321)));
}

#[test]
fn the_overview_follows_the_tree() {
    let project = game();
    let (_server, client) = serve(&project);
    assert_eq!(client.get("project").json()["types"][0], json!({ "name": "texture", "count": 2 }));

    client.send("POST", &format!("assets/{SWORD}/labels"), json!({ "add": ["sharp"] })).json();
    assert_eq!(client.get("project").json()["labels"], json!([{ "name": "sharp", "count": 1 }]));
    client.send("POST", "rm", json!({ "assets": [STEEL], "force": true })).json();

    let overview = client.get("project").json();
    assert_eq!(overview["assets"], 3);
    assert_eq!(overview["problems"], json!([{ "name": "missing-reference", "severity": "warning", "count": 1 }]));
    assert_eq!(each(&client.get("problems?code=missing-reference").json(), "guid"), [SWORD]);
    assert_eq!(
        each(&client.get(&format!("assets/{SWORD}/neighbors?direction=deps")).json()["missing"], "ref"),
        [STEEL]
    );
}

#[test]
fn a_crowd_of_neighbours_is_counted_by_type_without_being_sent() {
    let project = game();
    for number in 0..30 {
        project.write(&format!("Assets/{number}.prefab"), json!({ "n": number, "a": STEEL, "b": STEEL }).to_string());
    }
    let (_server, client) = serve(&project);

    let users = client.get(&format!("assets/{STEEL}/neighbors?direction=users&type=material")).json();

    assert_eq!(users["types"], json!([{ "name": "prefab", "count": 30 }, { "name": "material", "count": 1 }]));
    assert_eq!(each(&users["assets"], "guid"), [SWORD]);
    assert_eq!([&users["assets"][0]["line"], &users["assets"][0]["onward"]], [2, 1]);
    assert_eq!(each(&client.get("hubs?limit=1").json(), "guid"), [STEEL]);
}
