//! Sites, users of what is gone, `replace`, and the audits of a whole project.

use serde_json::json;

use super::client::{each, serve};
use super::{STEEL, SWORD, game};

#[test]
fn where_gives_each_site_and_goes_only_one_step() {
    let project = game();
    let (_server, client) = serve(&project);
    let sites = json!([{ "file": "Assets/Hero/sword.mat", "line": 2, "column": 12, "context": "albedo" }]);

    assert_eq!(client.get(&format!("assets/{STEEL}/users?where=true")).json()[0]["sites"], sites);
    assert_eq!(client.get(&format!("assets/{SWORD}/deps?where=true")).json()[0]["sites"], sites);
    assert!(client.get(&format!("assets/{STEEL}/users")).json()[0].get("sites").is_none());
    assert_eq!(client.get(&format!("assets/{STEEL}/users?where=true&recursive=true")).failure(), "400 invalid");
}

#[test]
fn the_users_of_a_deleted_asset_are_found_by_its_guid_or_its_last_path() {
    let project = game();
    let (_server, client) = serve(&project);
    let ask = |asset: &str, rest: &str| client.get(&format!("assets/{asset}/{rest}"));
    assert_eq!(ask(STEEL, "users?deleted=true").failure(), "409 refused");

    client.send("POST", "rm", json!({ "assets": [STEEL], "force": true })).json();

    for name in [STEEL, "Assets%2FHero%2Fsteel.png"] {
        assert_eq!(each(&ask(name, "users?deleted=true").json(), "path"), ["Assets/Hero/sword.mat"]);
    }
    assert_eq!(ask(STEEL, "users?deleted=true&where=true").json()[0]["sites"][0]["line"], 2);
    assert_eq!(ask(STEEL, "users").failure(), "404 not-found");
    assert_eq!(ask(STEEL, "deps?deleted=true").failure(), "400 invalid");
}

#[test]
fn replace_changes_only_the_guid_and_a_dry_run_nothing() {
    let project = game();
    let (_server, client) = serve(&project);
    let (rust, before) = (project.guid("Assets/Old/rust.png").to_string(), project.text("Assets/Hero/sword.mat"));
    let replace = |body| client.send("POST", "replace", body);

    assert_eq!(replace(json!({ "from": STEEL, "to": "Assets/level.scene" })).failure(), "409 refused");
    assert_eq!(replace(json!({ "from": STEEL, "to": "Assets/none.png" })).failure(), "404 not-found");
    assert_eq!(replace(json!({ "from": STEEL, "to": rust, "diff": true })).failure(), "400 invalid");
    let planned = replace(json!({ "from": STEEL, "to": rust, "dry_run": true, "diff": true })).json();
    assert!(planned["diff"].as_str().unwrap().contains(&format!("+\"albedo\": \"{rust}\"")));
    assert_eq!(project.text("Assets/Hero/sword.mat"), before);

    replace(json!({ "from": STEEL, "to": "Assets/Old/rust.png" })).json();

    assert_eq!(project.text("Assets/Hero/sword.mat"), before.replace(STEEL, &rust));
    assert_eq!(each(&client.get(&format!("assets/{SWORD}/deps")).json(), "guid"), [rust]);
}

#[test]
fn audits_answer_as_the_commands_do() {
    let project = game();
    project.write("Assets.toml", project.text("Assets.toml") + "[[policies]]\nforbid = \"is:unused\"\n");
    project.write("Assets/Old/steel.png", project.read("Assets/Hero/steel.png"));
    let (_server, client) = serve(&project);

    assert_eq!(client.get("size").json(), project.json(&["size"]));
    assert_eq!(client.get("size").json()["assets"], 3);
    assert_eq!(each(&client.get("dupes").json()[0], "usage"), ["used", "unused"]);
    assert_eq!(each(&client.get("check").json()["problems"], "code"), ["policy"; 2]);

    let found = client.get("search?q=maxSize%3D2048+-is:unused");
    assert_eq!((each(&found.json(), "guid"), found.header("x-search-warning")), (vec![STEEL], None));
    let warning = |query: &str| client.get(&format!("search?q={query}")).header("x-search-warning").unwrap().to_owned();
    assert!(warning("widht%3E1").ends_with("did you mean `width>1`?"));
    assert!(warning("label:%22%C3%A9%0D%0Ax%22").contains("%C3%A9%0D%0Ax"));
}
