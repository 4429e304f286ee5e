//! Starting and stopping, and what is answered while the service is busy.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Command, Stdio};

use assetdb::http::{Server, ServerOptions};
use assetdb::import::{Handler, ImportError, ScanContext};
use assetdb::{AssetDb, OpenOptions, Scan};
use crossbeam_channel::{Receiver, Sender, unbounded};
use serde_json::Value;

use super::client::{Client, each, serve, start};
use super::{STEEL, SWORD, game};
use crate::support::{Probe, TestProject};

/// Holds up the scan of a `.scan` file until the gate's sender is dropped.
struct Gated {
    arrived: Sender<()>,
    gate: Receiver<()>,
}

impl Gated {
    fn open(project: &TestProject) -> (AssetDb, Receiver<()>, Sender<()>) {
        let ((arrived, arrivals), (keeper, gate)) = (unbounded(), unbounded());
        (OpenOptions::new().handler(Self { arrived, gate }).open(project.root()).unwrap(), arrivals, keeper)
    }
}

impl Handler for Gated {
    fn name(&self) -> &str {
        "Gated"
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["scan"]
    }

    fn scan(&self, _: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let _ = self.arrived.send(());
        let _ = self.gate.recv();
        Ok(Scan::default())
    }
}

#[test]
fn the_stored_catalog_answers_while_the_first_diff_runs() {
    let project = game();
    project.sync();
    project.write("Assets/slow.scan", "slow");
    let (db, arrivals, keeper) = Gated::open(&project);
    let (_server, client) = start(&db);
    // Dropped before the server, also when an assertion fails.
    let keeper = keeper;
    arrivals.recv().unwrap();

    assert_eq!(client.get(&format!("assets/{STEEL}")).json()["path"], "Assets/Hero/steel.png");
    assert_eq!(each(&client.get(&format!("assets/{STEEL}/users")).json(), "guid"), [SWORD]);
    assert_eq!(each(&client.get("search?q=sword").json(), "guid"), [SWORD]);
    assert_eq!(client.get(&format!("assets/{STEEL}/info")).json()["status"], "up-to-date");
    assert_eq!(client.get(&format!("assets/{STEEL}/thumbnail")).status, 200);
    assert_eq!(client.get("project").json()["assets"], 4);

    let mut events = client.follow("", &[]);
    drop(keeper);
    events.until("ready");
    assert_eq!(client.get("project").json()["assets"], 5);
}

#[test]
fn a_project_that_was_never_indexed_says_so_and_not_that_the_asset_is_missing() {
    let project = game();
    project.write("Assets/slow.scan", "slow");
    let (db, arrivals, keeper) = Gated::open(&project);
    let (_server, client) = start(&db);
    let _keeper = keeper;
    arrivals.recv().unwrap();

    assert_eq!(client.get("health").json()["status"], "ok");
    assert_eq!(client.get("project").json()["indexed"], false);
    let early = client.get(&format!("assets/{STEEL}"));
    assert_eq!((early.failure().as_str(), early.header("retry-after")), ("503 not-indexed", Some("1")));
}

#[test]
fn a_catalog_that_is_being_rebuilt_never_answers_with_an_empty_list() {
    let project = game();
    let (db, arrivals, keeper) = Gated::open(&project);
    let (_server, client) = start(&db);
    let keeper = keeper;
    client.follow("since=0", &[]).until("ready");
    assert_eq!(client.get("assets").json().as_array().unwrap().len(), 4);
    project.write("Assets/slow.scan", "slow");
    arrivals.recv().unwrap();
    project.write("Library/AssetDB.damaged", "").write("Assets/later.txt", "starts the next pass");
    while db.is_indexed().unwrap() {
        keeper.send(()).unwrap();
        arrivals.recv().unwrap();
    }

    assert_eq!(client.get("assets").failure(), "503 not-indexed");

    drop(keeper);
    assert_eq!(client.get("assets").json().as_array().unwrap().len(), 6);
}

#[test]
fn a_second_service_is_refused_and_told_where_the_first_is() {
    let project = game();
    let (first, _) = serve(&project);
    let access = project.text("Library/service.json");
    let same_port = first.url().rsplit(':').next().unwrap();

    let second = project.cli(&["serve", "--port", same_port]).assert().code(1);

    assert!(String::from_utf8_lossy(&second.get_output().stderr).contains(first.url()));
    assert_eq!(project.text("Library/service.json"), access);
    drop(first);
    project.write("Library/service.json", access);
    assert_eq!(serve(&project).1.get("health").status, 200);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limit on open files")]
fn idle_connections_starve_neither_the_watcher_nor_other_clients() {
    let project = game();
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -n 128 && exec \"$0\" serve --json --port 0", env!("CARGO_BIN_EXE_assetdb")]);
    let mut child = limited.current_dir(project.root()).stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let printed: Value = serde_json::from_str(&line).unwrap();
    let client = Client::new(printed["url"].as_str().unwrap(), printed["token"].as_str().unwrap());

    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        let mut events = client.follow("since=0", &[]);
        events.until("ready");
        let _idle: Vec<_> = (0..125).map(|_| client.write("")).collect();
        project.write("Assets/new.txt", "new");
        events.until("added");
        assert_eq!(client.get("assets/Assets%2Fnew.txt").status, 200);
    }));

    child.kill().and_then(|()| child.wait()).unwrap();
    outcome.unwrap();
}

#[test]
fn progress_is_streamed_and_edits_go_on_during_a_long_cook() {
    let project = game();
    project.write("Assets/slow.probe", "hold");
    let probe = Probe::default();
    let (_server, client) = start(&probe.open(&project));
    probe.await_begun(1);
    let mut progress = client.follow("progress=true", &[]).filter(|message| message["total"].is_u64());

    let busy = progress.next().unwrap();
    assert!(busy["done"].as_u64() < busy["total"].as_u64());
    client.send("POST", &format!("assets/{SWORD}/labels"), serde_json::json!({ "add": ["x"] })).json();
    probe.release();
    assert!(progress.any(|later| later["total"] == 0));
}

#[test]
fn a_stop_waits_for_neither_a_listener_nor_a_stalled_client() {
    let project = game();
    let (server, client) = serve(&project);
    let mut events = client.follow("", &[]);
    let _stalled = client.write("GET /api/v1/health HTTP/1.1\r\nHost: local");

    drop(server);

    assert_eq!(events.next(), None);
    assert!(!project.exists("Library/service.json"));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_taken_port_or_a_weak_token_is_an_error_with_a_remedy() {
    let project = game();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let refusal = |options| Server::start(project.db(), options).unwrap_err().to_string();

    assert!(refusal(ServerOptions::new().port(taken.local_addr().unwrap().port())).contains("--port"));
    assert!(refusal(ServerOptions::new().port(0).token("1234")).contains("at least 16"));
}

#[cfg(unix)]
#[test]
fn the_command_prints_its_access_keeps_it_private_and_ends_cleanly_on_sigterm() {
    use std::os::unix::fs::PermissionsExt;

    let project = game();
    let mut serve = project.command(&["serve", "--json", "--port", "0", "--allow-host", "studio.example"]);
    let mut child = serve.env_remove("ASSETDB_TOKEN").stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let printed: Value = serde_json::from_str(&line).unwrap();
    let client = Client::new(printed["url"].as_str().unwrap(), printed["token"].as_str().unwrap());
    let file = project.path("Library/service.json");
    let (mode, stored) = (file.metadata().unwrap().permissions().mode(), std::fs::read_to_string(&file).unwrap());
    let by_name = client.request("GET", "health", &[("Host", "studio.example:80")], "");
    let mut events = client.follow("since=0", &[]);
    events.until("ready");

    Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();

    assert_eq!(child.wait().unwrap().code(), Some(0));
    assert_eq!(events.next(), None);
    assert!(client.address.starts_with("127.0.0.1:") && stored.contains(&client.token));
    assert_eq!((mode & 0o777, by_name.status), (0o600, 200));
    assert!(!file.exists());
}

#[test]
#[ignore = "needs python3"]
fn the_python_example_labels_large_textures() {
    let project = game();
    let (_server, client) = serve(&project);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/python/label_large_textures.py");

    let run = Command::new("python3")
        .arg(script)
        .arg(project.path("Library/service.json"))
        .args(["--width", "16"])
        .output()
        .unwrap();

    let printed = String::from_utf8_lossy(&run.stdout).replace('\r', "");
    let expected = "Assets/Old/rust.png\nAssets/Hero/steel.png\n  used by Assets/Hero/sword.mat\n";
    assert_eq!(printed, expected, "{}", String::from_utf8_lossy(&run.stderr));
    assert_eq!(each(&client.get("search?q=label:large").json(), "path").len(), 2);
}
