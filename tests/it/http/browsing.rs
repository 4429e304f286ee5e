//! What the asset browser asks beyond the commands' own queries.

use std::path::Path;

use serde_json::json;

use super::client::{each, serve};
use super::{STEEL, SWORD, game};
use crate::support::TestProject;

#[test]
fn every_script_and_style_of_the_page_is_served() {
    let project = game();
    let (_server, client) = serve(&project);
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/http/page");

    for folder in std::fs::read_dir(&page).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        for file in std::fs::read_dir(&folder).unwrap() {
            let path = format!("/{}/{}", folder.file_name().unwrap().display(), file.unwrap().file_name().display());
            assert_eq!(client.request("GET", &path, &[], "").status, 200, "list {path} in src/http/embedded.rs");
        }
    }
}

#[test]
fn a_search_is_sorted_within_a_folder_and_says_where_an_asset_is() {
    let project = TestProject::new();
    let [ten, two, mine] = ["Assets/a/Frame10.txt", "Assets/a/frame2.txt", "Assets/a/a frame.txt"];
    for (path, size) in [(ten, 2), (two, 1), (mine, 3), ("Assets/a/other.txt", 4), ("Assets/b/frame.txt", 5)] {
        project.write(path, "x".repeat(size));
    }
    let (_server, client) = serve(&project);

    for (sort, expected) in [
        ("", [two, ten, mine]),
        ("&sort=path", [ten, mine, two]),
        ("&sort=natural", [mine, two, ten]),
        ("&sort=name", [mine, two, ten]),
        ("&sort=size", [mine, ten, two]),
    ] {
        let query = format!("q=frame&folder=Assets/a{sort}");
        assert_eq!(each(&client.get(&format!("assets?{query}")).json(), "path"), expected, "{sort}");
        let found = client.get(&format!("assets/Assets%2Fa%2Fframe2.txt/position?{query}")).json();
        assert_eq!(found["position"], json!(expected.iter().position(|&path| path == two)), "{sort}");
    }
    assert_eq!(client.get("assets/Assets%2Fa%2Fother.txt/position?q=frame").json(), json!({ "position": null }));
    assert_eq!(client.get("tallies?folder=Assets/b").json()["types"][0]["count"], 1);
}

#[test]
fn a_doubled_quote_finds_a_label_that_holds_one() {
    let project = game();
    let (_server, client) = serve(&project);
    client.send("POST", &format!("assets/{SWORD}/labels"), json!({ "add": ["27\" tv"] })).json();

    assert_eq!(each(&client.get("assets?q=label:%2227%22%22+tv%22+sword").json(), "guid"), [SWORD]);
}

#[test]
fn a_selection_has_only_the_settings_that_all_share() {
    let project = game();
    let (_server, client) = serve(&project);
    let revision = client.get("project").json()["revision"].clone();
    client.send("PATCH", &format!("assets/{STEEL}/settings"), json!({ "maxSize": 8 })).json();
    assert_ne!(client.get("project").json()["revision"], revision);

    let assets = [STEEL, "Assets/Old/rust.png", "Assets/gone.png"];
    let selection = client.send("POST", "selection", json!({ "assets": assets })).json();

    assert_eq!(selection["types"], json!([{ "name": "texture", "count": 2 }]));
    let textures = &selection["groups"][0];
    assert!(each(&textures["known_settings"], "name").contains(&"maxSize"));
    assert!(textures["settings"].get("maxSize").is_none() && textures["settings_from"].get("maxSize").is_none());
    assert_eq!(textures["settings_from"]["rows"], "default");
}

#[test]
fn neighbors_have_sites_and_findings_have_assets() {
    let project = game();
    let (_server, client) = serve(&project);
    let users = client.get(&format!("assets/{STEEL}/neighbors?direction=users&where=true")).json();
    assert_eq!(each(&users["assets"][0]["sites"], "context"), ["albedo"]);

    let tile =
        client.send("POST", "assets", json!({ "path": "Assets/tile.mtl", "text": "newmtl a\nmap_Kd gone.png\n" }));
    let findings = client.get("findings").json();
    assert_eq!(each(&findings, "severity"), ["error"]);
    assert_eq!(findings[0]["guid"], tile.json()["guid"]);
}
