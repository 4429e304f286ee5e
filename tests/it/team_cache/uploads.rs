//! One refused upload does not end the rest, and a cache that refuses all of them is left alone.

use std::sync::OnceLock;

use super::mock::{MockServer, Reply, Request};
use super::servers::{NGINX_LOGIN, S3_BUCKET, S3_KEY, S3_SECRET, Server};
use super::sync;
use crate::packs::game::add;
use crate::support::{TestProject, png};

const SERVER_LIMIT: usize = 1 << 20;

/// A project whose `large` assets have artifacts over the server's limit.
fn project(large: u8, small: u8) -> TestProject {
    let project = TestProject::new();
    for seed in 0..large {
        add(&project, &format!("Assets/large{seed}.wav"), wav(&vec![seed; 2 * SERVER_LIMIT]));
    }
    for seed in 0..small {
        add(&project, &format!("Assets/small{seed}.png"), png(4, 4, seed.into()));
    }
    project
}

/// 16-bit mono at 48 kHz.
fn wav(samples: &[u8]) -> Vec<u8> {
    let length = samples.len() as u32;
    let format = [16, 0x0001_0001, 48_000, 96_000, 0x0010_0002].map(u32::to_le_bytes).concat();
    [&b"RIFF"[..], &(36 + length).to_le_bytes(), b"WAVEfmt ", &format, b"data", &length.to_le_bytes(), samples].concat()
}

fn uploads(server: &MockServer) -> Vec<Request> {
    server.requests().into_iter().filter(|request| request.method == "PUT").collect()
}

#[test]
fn small_entries_are_shared_however_a_server_refuses_large_ones() {
    type Refusal = fn() -> Reply;
    let refusals: [(Refusal, &str); 3] = [
        (|| Reply::Early(413), "client_max_body_size"),
        (|| Reply::HangUp, "client_max_body_size"),
        (|| Reply::Early(403), "403"),
    ];
    for (refusal, expected) in refusals {
        let server = MockServer::start(move |request, _| match request.length {
            ..=SERVER_LIMIT => Reply::Faithfully,
            _ => refusal(),
        });
        sync(&project(9, 20), &server.url(), &[]).assert_warned_once((29, 0), expected);
        assert_eq!(sync(&project(0, 20), &server.url(), &[]).counts, (0, 20));
    }
}

#[test]
fn one_refused_entry_leaves_the_others_shared() {
    let refused = OnceLock::new();
    let server = MockServer::start(move |request, _| {
        if request.method == "PUT" && *refused.get_or_init(|| request.target.clone()) == request.target {
            return Reply::Status(403, "blocked by the virus scanner");
        }
        Reply::Faithfully
    });
    sync(&project(0, 30), &server.url(), &[]).assert_warned_once((30, 0), "403");
    assert_eq!(sync(&project(0, 30), &server.url(), &[]).counts, (1, 29));
}

#[test]
fn a_server_that_refuses_every_upload_is_not_asked_for_each_asset() {
    let server = MockServer::start(|request, _| match request.method.as_str() {
        "PUT" => Reply::Status(401, ""),
        _ => Reply::Faithfully,
    });
    let outcome = sync(&project(0, 100), &server.url(), &[]);
    for expected in ["cannot be written to: ", "ASSETDB_CACHE_TOKEN", "--cache-read-only"] {
        outcome.assert_warned_once((100, 0), expected);
    }
    assert!(uploads(&server).len() < 50, "{} uploads", uploads(&server).len());
}

#[test]
fn a_large_entry_arrives_through_a_proxy_that_rejects_the_expect_header() {
    let proxy =
        MockServer::start(|request, _| if request.expects_continue { Reply::Early(417) } else { Reply::Faithfully });
    let (url, environment) = ("http://cache.test/game", [("http_proxy", proxy.address.as_str())]);
    sync(&project(1, 0), url, &environment).assert_quiet((1, 0));
    assert!(uploads(&proxy).iter().any(|request| request.expects_continue));
    sync(&project(1, 0), url, &environment).assert_quiet((0, 1));
}

#[test]
#[ignore = "needs nginx and rclone"]
fn real_servers_take_a_large_entry() {
    let (nginx, s3) = (Server::nginx(false), Server::s3());
    let keys = [("AWS_ACCESS_KEY_ID", S3_KEY), ("AWS_SECRET_ACCESS_KEY", S3_SECRET)];
    for url in [
        format!("http://{NGINX_LOGIN}@127.0.0.1:{}/cache", nginx.port),
        format!("s3://{S3_BUCKET}?endpoint=http://127.0.0.1:{}", s3.port),
    ] {
        sync(&project(1, 0), &url, &keys).assert_quiet((1, 0));
        sync(&project(1, 0), &url, &keys).assert_quiet((0, 1));
    }
}
