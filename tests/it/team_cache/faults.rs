//! A slow, absent or damaged cache gives one warning and local cooking.

use std::collections::HashSet;
use std::fs;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use assetdb::PackOptions;

use super::mock::{MockServer, Reply};
use super::{COOKED, command, files_below, run, shared_folder, sync};
use crate::packs::game::*;
use crate::support::png;

#[test]
fn an_absent_cache_gives_one_warning() {
    // The port stays ours, and refuses connections because nothing listens on it.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    for url in [format!("http://{address}/cache"), format!("s3://studio/cache?endpoint=http://{address}")] {
        sync(&game(), &url, &[]).assert_warned_once((COOKED, 0), "cannot be used");
    }

    let (folder, url) = shared_folder();
    let reader = run(&game(), &["sync", "--cache", &format!("{url}/unmounted"), "--cache-read-only"], &[]);
    reader.assert_warned_once((COOKED, 0), "unmounted");
    fs::write(folder.path().join("file"), "").unwrap();
    sync(&game(), &format!("{url}/file"), &[]).assert_warned_once((COOKED, 0), "file");
}

#[test]
fn a_silent_server_is_not_waited_for_once_for_each_asset() {
    let (server, project) = (MockServer::start(|_, _| Reply::Silence), game());
    (0..100).for_each(|seed| add(&project, &format!("Assets/{seed}.png"), png(4, 4, seed)));
    let outcome = sync(&project, &server.url(), &[("ASSETDB_CACHE_TIMEOUT", "0.3")]);
    outcome.assert_warned_once((COOKED + 100, 0), "did not answer in time");
    assert!(server.requests().len() < 50, "{} requests", server.requests().len());
}

#[test]
fn a_dropped_connection_or_a_busy_server_is_tried_again() {
    let attempts = Mutex::new(Vec::new());
    let server = MockServer::start(move |request, _| {
        let (mut attempts, this) = (attempts.lock().unwrap(), (request.method.clone(), request.target.clone()));
        attempts.push(this.clone());
        match attempts.iter().filter(|earlier| **earlier == this).count() % 3 {
            1 => Reply::Status(503, "busy"),
            2 if request.method == "GET" => Reply::CutOff,
            _ => Reply::Faithfully,
        }
    });
    sync(&game(), &server.url(), &[]).assert_quiet((COOKED, 0));
    sync(&game(), &server.url(), &[]).assert_quiet((0, COOKED));
}

#[test]
fn a_server_that_answers_nonsense_is_never_believed_or_followed() {
    for (status, cause) in [(200, "damaged"), (500, "500"), (403, "403"), (302, "302")] {
        let server = MockServer::start(move |_, _| Reply::Status(status, "<html>Please sign in</html>"));
        sync(&game(), &server.url(), &[]).assert_warned_once((COOKED, 0), cause);
        assert!(server.requests().iter().all(|request| request.target.starts_with("/cache/")));
    }
}

#[test]
fn what_a_full_server_refused_is_uploaded_by_a_later_sync() {
    static HAS_ROOM: Mutex<bool> = Mutex::new(false);
    let server = MockServer::start(|request, _| match request.method.as_str() {
        "PUT" if !*HAS_ROOM.lock().unwrap() => Reply::Status(507, "full"),
        _ => Reply::Faithfully,
    });
    let project = game();
    sync(&project, &server.url(), &[]).assert_warned_once((COOKED, 0), "cannot be written to");
    *HAS_ROOM.lock().unwrap() = true;
    sync(&project, &server.url(), &[]).assert_quiet((0, 0));
    sync(&game(), &server.url(), &[]).assert_quiet((0, COOKED));
}

#[test]
fn damaged_entries_are_cooked_again_and_repaired() {
    let ((folder, url), origin) = (shared_folder(), game());
    sync(&origin, &url, &[]);
    let good = digest(&pack(&origin, "build", PackOptions::new()));
    let damages: [fn(&mut [Vec<u8>]); 4] = [
        |entries| entries.iter_mut().for_each(|entry| *entry.last_mut().unwrap() ^= 1),
        |entries| entries.iter_mut().for_each(|entry| entry.truncate(entry.len() / 2)),
        |entries| entries.iter_mut().for_each(Vec::clear),
        |entries| entries.rotate_left(1),
    ];
    for damage in damages {
        let files = files_below(folder.path());
        let mut entries: Vec<_> = files.iter().map(|file| fs::read(file).unwrap()).collect();
        damage(&mut entries);
        files.iter().zip(entries).for_each(|(file, entry)| fs::write(file, entry).unwrap());

        let clone = game();
        sync(&clone, &url, &[]).assert_warned_once((COOKED, 0), "damaged");
        assert_eq!(digest(&pack(&clone, "build", PackOptions::new())), good);
        sync(&game(), &url, &[]).assert_quiet((0, COOKED));
    }
}

#[test]
fn transfers_run_in_parallel_even_with_one_cooking_thread() {
    let (asked, another_came) = (Mutex::new(HashSet::new()), Condvar::new());
    let server = MockServer::start(move |request, _| {
        let mut asked = asked.lock().unwrap();
        asked.insert(request.target.clone());
        another_came.notify_all();
        let waited =
            another_came.wait_timeout_while(asked, Duration::from_secs(60), |asked| asked.len() < 3).unwrap().1;
        if waited.timed_out() { Reply::Status(400, "alone") } else { Reply::Faithfully }
    });
    run(&game(), &["sync", "-j", "1", "--cache", &server.url()], &[]).assert_quiet((COOKED, 0));
}

#[test]
fn a_malformed_address_or_time_limit_is_wrong_usage() {
    let ((_folder, folder), project) = (shared_folder(), game());
    for url in ["team/cache", "file://", "http://", "s3://"] {
        command(&project, &["sync", "--cache", url], &[]).assert().code(2);
    }
    command(&project, &["sync", "--cache", &folder], &[("ASSETDB_CACHE_TIMEOUT", "soon")]).assert().code(2);
}
