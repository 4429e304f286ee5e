//! Files in, and packs out.

use std::io::Write;

use assetdb::runtime::Vfs;
use serde_json::json;

use super::client::{Client, Reply, serve};
use super::{STEEL, game};
use crate::support::symlink;

fn upload(client: &Client, path: &str, bytes: &[u8]) -> Reply {
    let length = bytes.len().to_string();
    let mut stream = client.open("POST", &format!("upload?path={path}"), &[("Content-Length", &length)], "");
    stream.get_mut().write_all(bytes).unwrap();
    Reply::read(stream)
}

#[test]
fn an_upload_may_hold_any_bytes_and_be_longer_than_other_bodies() {
    let project = game();
    let (_server, client) = serve(&project);
    let bytes = Vec::from_iter((0..3 << 20).map(|at: u32| (at % 251) as u8));

    let created = upload(&client, "Assets/New/level%201.bin", &bytes);

    assert_eq!(created.status, 201);
    assert_eq!(created.json()["guid"], project.guid("Assets/New/level 1.bin").to_string());
    assert!(project.read("Assets/New/level 1.bin") == bytes);
    let too_long = client.request("POST", "upload?path=Assets/a.bin", &[("Content-Length", "268435457")], "");
    assert_eq!(too_long.failure(), "413 too-large");
}

#[test]
fn an_upload_makes_nothing_but_a_whole_new_asset() {
    let project = game();
    let (_server, client) = serve(&project);
    let before = project.snapshot();

    assert_eq!(upload(&client, "Assets/Hero/steel.png", b"x").failure(), "409 refused");
    assert_eq!(upload(&client, "Assets.toml", b"x").failure(), "409 refused");
    assert_eq!(upload(&client, "../beside.txt", b"x").failure(), "400 invalid");
    assert_eq!(upload(&client, "Assets/New/", b"x").failure(), "400 invalid");
    assert_eq!(client.send("POST", "assets", json!({ "path": "Assets/New/", "text": "" })).failure(), "400 invalid");
    let cut_short = client.open("POST", "upload?path=Assets/half.bin", &[("Content-Length", "100")], "half");
    cut_short.get_ref().shutdown(std::net::Shutdown::Write).unwrap();
    std::io::read_to_string(cut_short).ok();

    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_refused_delete_lists_its_blockers() {
    let project = game();
    let (_server, client) = serve(&project);

    let refusal = client.send("POST", "rm", json!({ "assets": [STEEL] }));

    assert_eq!(refusal.failure(), "409 refused");
    let body: serde_json::Value = serde_json::from_slice(&refusal.body).unwrap();
    let user =
        json!({ "kind": "in-use", "asset": "Assets/Hero/steel.png", "file": "Assets/Hero/sword.mat", "line": 2 });
    assert_eq!(body["error"]["blockers"], json!([user]));
}

#[test]
fn a_pack_is_the_one_that_the_command_writes() {
    let project = game();
    let (_server, client) = serve(&project);

    let packed = client.send("POST", "pack", json!({ "output": "build/game", "compress": "zstd" })).json();

    assert_eq!(packed["assets"], 3);
    assert_eq!(packed["id"], project.json(&["pack", "-o", "other", "--compress", "zstd"])["id"]);
    assert!(Vfs::open(project.path("build/game")).unwrap().read(STEEL, None).is_ok());
    let patch = client.send("POST", "pack", json!({ "output": "build/patch", "all": true, "bases": ["build/game"] }));
    assert_eq!((&patch.json()["assets"], &patch.json()["base"]), (&json!(1), &packed["id"]));
}

#[test]
fn a_pack_is_written_only_inside_the_project_and_outside_its_sources() {
    let project = game();
    let (_server, client) = serve(&project);
    let pack = |output: &str| client.send("POST", "pack", json!({ "output": output })).failure();
    let beside = project.outside("beside");
    std::fs::create_dir(&beside).unwrap();

    assert_eq!(pack("../beside"), "400 invalid");
    assert_eq!(pack(beside.to_str().unwrap()), "400 invalid");
    assert_eq!(pack("Assets/pack"), "409 refused");
    if cfg!(unix) {
        symlink(&beside, project.path("link"));
        assert_eq!(pack("link/pack"), "409 refused");
    }
    assert_eq!(beside.read_dir().unwrap().count(), 0);
}
