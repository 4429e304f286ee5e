//! The event stream.

use serde_json::json;

use super::client::serve;
use super::{STEEL, SWORD, game};
use crate::support::png;

#[test]
fn a_saved_file_is_announced_with_what_to_reload() {
    let project = game();
    let (_server, client) = serve(&project);
    let mut events = client.follow("", &[]);

    project.write("Assets/Hero/steel.png", png(16, 16, 5));

    let seen = events.until("imported");
    assert_eq!(seen[0]["kind"], "modified");
    assert_eq!((&seen[0]["guid"], &seen[0]["dependents"]), (&json!(STEEL), &json!([SWORD])));
}

#[test]
fn a_client_that_comes_back_after_a_restart_misses_nothing() {
    let project = game();
    let (server, client) = serve(&project);
    let last = client.get("project").json()["seq"].as_u64().unwrap();
    drop(server);
    project.write("Assets/a.txt", "written while no service ran");
    project.sync();

    let (_server, client) = serve(&project);
    let by_query = client.follow(&format!("since={last}"), &[]).until("ready");
    let by_header = client.follow("since=0", &[("Last-Event-ID", &last.to_string())]).until("ready");

    assert_eq!((&by_query[0]["kind"], &by_query[0]["path"]), (&json!("added"), &json!("Assets/a.txt")));
    assert!(by_query.iter().zip(last + 1..).all(|(event, seq)| event["seq"] == seq));
    assert_eq!(by_header, by_query);
}

#[test]
fn a_number_from_another_catalog_gets_a_reset_and_then_what_follows() {
    let project = game();
    let (_server, client) = serve(&project);
    let mut events = client.follow("since=1000000", &[]);

    assert_eq!(events.next().unwrap()["kind"], "reset");
    project.write("Assets/a.txt", "a");
    assert_eq!(events.until("added").last().unwrap()["path"], "Assets/a.txt");
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets no one move or delete an open catalog")]
fn a_deleted_library_is_rebuilt_with_its_access_file_under_an_open_stream() {
    let project = game();
    let (_server, client) = serve(&project);
    assert_eq!(client.get("project").json()["assets"], 4);
    let mut events = client.follow("", &[]);

    project.write("Assets/a.txt", "a");
    events.until("added");
    project.rename("Library", "Deleted");
    project.write("Assets/b.txt", "b");
    events.until("reset");
    events.find(|event| event["path"] == "Assets/b.txt").unwrap();

    assert_eq!(client.get("project").json()["assets"], 6);
    assert!(project.exists("Library/service.json"));
}
