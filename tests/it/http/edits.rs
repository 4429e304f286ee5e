//! Changing the project through the API.

use std::fs;

use serde_json::json;

use super::client::{each, serve, start};
use super::{STEEL, SWORD, game};
use crate::support::symlink;

#[test]
fn a_setting_is_checked_saved_explained_and_taken_out_again() {
    let project = game();
    let (_server, client) = serve(&project);
    let change = |body| client.send("PATCH", &format!("assets/{STEEL}/settings"), body);
    let info = || client.get(&format!("assets/{STEEL}/info")).json();
    assert!(each(&info()["known_settings"], "name").contains(&"maxSize"));

    assert_eq!(change(json!({ "maxSize": "huge" })).failure(), "409 refused");
    change(json!({ "maxSize": 8 })).json();
    assert_eq!((&info()["settings"]["maxSize"], &info()["settings_from"]["maxSize"]), (&json!(8), &json!("sidecar")));
    change(json!({ "maxSize": null })).json();

    assert!(!project.text("Assets/Hero/steel.png.gmeta").contains("maxSize"));
}

#[test]
fn info_answers_for_the_variant_that_is_named() {
    let project = game();
    project.write("Assets.toml", "[variants.small.caps]\nmaxSize = 4\n");
    let (_server, client) = serve(&project);
    let info = |variant: &str| client.get(&format!("assets/{STEEL}/info?variant={variant}"));

    assert_eq!(info("small").json()["settings_from"]["maxSize"], "variant small caps");
    assert_eq!(info("default").json()["settings"]["maxSize"], 2048);
    assert_eq!(info("other").failure(), "400 invalid");
}

#[test]
fn labels_added_by_many_clients_at_once_are_all_kept() {
    let project = game();
    let (_server, client) = serve(&project);

    std::thread::scope(|scope| {
        for number in 0..12 {
            let client = &client;
            scope.spawn(move || {
                client.send("POST", &format!("assets/{SWORD}/labels"), json!({ "add": [format!("l{number}")] })).json()
            });
        }
    });

    assert_eq!(client.get(&format!("assets/{SWORD}")).json()["labels"].as_array().unwrap().len(), 12);
}

#[test]
fn each_edit_is_in_the_catalog_when_its_answer_arrives() {
    let project = game();
    let (server, client) = serve(&project);
    let post = |path: &str, body| client.send("POST", path, body);
    let path_of = |guid: &str| client.get(&format!("assets/{guid}")).json()["path"].clone();

    post("mv", json!({ "assets": [STEEL], "to": "Assets/iron.png", "dry_run": true })).json();
    assert_eq!(path_of(STEEL), "Assets/Hero/steel.png");
    post("mv", json!({ "assets": [STEEL], "to": "Assets/iron.png" })).json();
    assert_eq!(path_of(STEEL), "Assets/iron.png");

    let copied = post("cp", json!({ "assets": [STEEL], "to": "Assets/tin.png" })).json();
    assert_eq!(path_of(each(&copied["assets"], "guid")[0]), "Assets/tin.png");
    let created =
        post("assets", json!({ "path": "Assets/axe.mat", "text": json!({ "albedo": STEEL }).to_string() })).json();
    assert_eq!(
        each(&client.get(&format!("assets/{STEEL}/users")).json(), "guid"),
        [SWORD, created["guid"].as_str().unwrap()]
    );

    post("edit", json!({ "assets": ["Assets/Old", SWORD], "labels": { "add": ["old"] } })).json();
    assert_eq!(
        each(&client.get("search?q=label:old").json(), "path"),
        ["Assets/Old/rust.png", "Assets/Hero/sword.mat"]
    );

    assert_eq!(post("rm", json!({ "assets": [STEEL] })).failure(), "409 refused");
    post("rm", json!({ "assets": ["Assets/Old"] })).json();
    assert_eq!(client.get("assets?folder=Assets/Old").json(), json!([]));

    project.remove("Assets/tin.png");
    assert_eq!(each(&post("sync", json!({})).json()["problems"], "code"), ["orphan-sidecar"]);
    post("fix", json!({ "orphans": true })).json();
    assert!(!project.exists("Assets/tin.png.gmeta"));
    assert_eq!(post("reimport", json!({ "assets": [STEEL] })).json()["failed"], 0);
    post("lock", json!({})).json();
    assert!(project.exists("AssetRegistry.ron"));

    drop(server);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn no_edit_reaches_outside_the_project() {
    let (project, outside) = (game(), tempfile::tempdir().unwrap());
    fs::write(outside.path().join("theirs.txt"), "theirs").unwrap();
    let name = outside.path().file_name().unwrap().to_str().unwrap();
    let mut ways =
        vec![outside.path().to_str().unwrap().to_owned(), format!("../{name}"), format!("Assets/../../{name}")];
    if cfg!(unix) {
        symlink(outside.path(), project.path("Assets/link"));
        ways.push("Assets/link".to_owned());
    }
    let (_server, client) = serve(&project);

    for way in ways {
        let (theirs, new) = (format!("{way}/theirs.txt"), format!("{way}/new.txt"));
        for (route, body) in [
            ("mv", json!({ "assets": [SWORD], "to": new })),
            ("cp", json!({ "assets": [SWORD], "to": new })),
            ("assets", json!({ "path": new, "text": "" })),
            ("cp", json!({ "assets": [theirs], "to": "Assets/taken.txt" })),
            ("rm", json!({ "assets": [theirs] })),
        ] {
            assert!(client.send("POST", route, body).failure().starts_with('4'), "{route} by {way}");
        }
    }
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 1);
    assert!(!project.exists("Assets/taken.txt"));
}

#[test]
fn an_engines_project_is_edited_only_by_a_service_that_may_write() {
    let project = crate::engines::godot_edits::game();
    let request = json!({ "assets": ["art"], "to": "gfx" });
    let (server, client) = serve(&project);
    assert_eq!(client.send("POST", "mv", request.clone()).failure(), "409 refused");
    drop(server);

    let (_server, client) = start(&assetdb::OpenOptions::new().write(true).open(project.root()).unwrap());
    client.send("POST", "mv", request).json();

    assert!(project.text("game.gd").contains("res://gfx/b.png"));
}
