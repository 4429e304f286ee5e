//! The team cache: no one cooks what another already has, and a bad cache costs only time.

mod certificates;
mod faults;
mod keys;
mod mock;
mod proxies;
mod s3;
mod servers;
mod shards;
mod uploads;

use std::fs;
use std::path::{Path, PathBuf};

use assetdb::{PackOptions, SyncOptions};
use mock::MockServer;
use serde_json::Value;
use servers::{NGINX_LOGIN, S3_BUCKET, S3_KEY, S3_SECRET, Server};
use tempfile::TempDir;

use crate::packs::game::*;
use crate::support::{TestProject, png};

/// How many of the game's assets have a cook step.
const COOKED: u64 = 3;
type Environment<'a> = &'a [(&'a str, &'a str)];

/// What a successful command said.
#[derive(Debug)]
struct Run {
    /// How many assets it cooked, and how many it took from a cache.
    counts: (u64, u64),
    stdout: String,
    stderr: String,
}

impl Run {
    #[track_caller]
    fn assert_quiet(&self, counts: (u64, u64)) {
        assert_eq!((self.counts, self.stderr.as_str()), (counts, ""));
    }

    #[track_caller]
    fn assert_warned_once(&self, counts: (u64, u64), cause: &str) {
        assert_eq!((self.counts, self.stderr.matches("warning:").count()), (counts, 1), "{}", self.stderr);
        assert!(self.stderr.contains(cause), "{}", self.stderr);
    }
}

/// A command that sees none of the user's own keys, caches or proxies.
fn command(project: &TestProject, arguments: &[&str], environment: Environment) -> assert_cmd::Command {
    let mut command = project.cli(arguments);
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy().to_uppercase();
        if ["AWS_", "ASSETDB_CACHE", "SSL_CERT_"].iter().any(|start| text.starts_with(start))
            || text.ends_with("_PROXY")
        {
            command.env_remove(name);
        }
    }
    command.env("AWS_SHARED_CREDENTIALS_FILE", project.path("credentials"));
    command.env("AWS_CONFIG_FILE", project.path("config"));
    // A busy test machine must not look like a slow cache.
    command.env("ASSETDB_CACHE_TIMEOUT", "300").envs(environment.iter().copied());
    command
}

fn run(project: &TestProject, arguments: &[&str], environment: Environment) -> Run {
    let output = command(project, arguments, environment).arg("--json").assert().success().get_output().clone();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let report: Value = serde_json::from_str(&stdout).unwrap();
    Run { counts: (report["imported"].as_u64().unwrap(), report["from_cache"].as_u64().unwrap()), stdout, stderr }
}

fn sync(project: &TestProject, cache: &str, environment: Environment) -> Run {
    run(project, &["sync", "--cache", cache], environment)
}

fn shared_folder() -> (TempDir, String) {
    let folder = TempDir::with_prefix("team cache ").unwrap();
    let url = format!("file://{}", folder.path().display());
    (folder, url)
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// One clone cooks and uploads; the next downloads, and ships the same bytes.
fn assert_shares(writer: &str, reader: &str, environment: Environment) {
    let (first, second) = (game(), game());
    sync(&first, writer, environment).assert_quiet((COOKED, 0));
    sync(&second, reader, environment).assert_quiet((0, COOKED));
    assert_eq!(digest(&pack(&first, "build", PackOptions::new())), digest(&pack(&second, "build", PackOptions::new())));
}

#[test]
fn a_second_clone_cooks_nothing_with_a_shared_folder_or_an_http_server() {
    let ((_folder, url), server) = (shared_folder(), MockServer::healthy());
    assert_shares(&url, &url, &[]);
    assert_shares(&server.url(), &server.url(), &[]);
}

#[test]
#[ignore = "needs nginx"]
fn nginx_takes_uploads_from_those_with_a_login_and_serves_everyone() {
    let server = Server::nginx(false);
    let url = |login: &str| format!("http://{login}127.0.0.1:{}/cache/game", server.port);
    sync(&game(), &url(""), &[]).assert_warned_once((COOKED, 0), "401");
    assert_shares(&url(&format!("{NGINX_LOGIN}@")), &url(""), &[]);
}

#[test]
#[ignore = "needs nginx and openssl"]
fn https_trusts_a_studios_own_certificate_only_when_told_to() {
    let server = Server::nginx(true);
    let url = format!("https://{NGINX_LOGIN}@127.0.0.1:{}/cache", server.port);
    sync(&game(), &url, &[]).assert_warned_once((COOKED, 0), "certificate");
    assert_shares(&url, &url, &[("ASSETDB_CACHE_CA_FILE", server.dir.path().join("cert.pem").to_str().unwrap())]);
}

#[test]
#[ignore = "needs rclone"]
fn a_real_s3_server_accepts_our_signatures_and_refuses_wrong_keys() {
    let server = Server::s3();
    let url = |bucket| format!("s3://{bucket}/my game/cache?endpoint=http://127.0.0.1:{}", server.port);
    let keys = |secret| [("AWS_ACCESS_KEY_ID", S3_KEY), ("AWS_SECRET_ACCESS_KEY", secret)];
    assert_shares(&url(S3_BUCKET), &url(S3_BUCKET), &keys(S3_SECRET));
    assert!(files_below(&server.dir.path().join("buckets/studio/my game/cache")).len() >= COOKED as usize);

    sync(&game(), &url(S3_BUCKET), &keys("wrong")).assert_warned_once((COOKED, 0), "SignatureDoesNotMatch");
    sync(&game(), &url("misspelt"), &keys(S3_SECRET)).assert_warned_once((COOKED, 0), "NoSuchBucket");
}

#[test]
fn the_environment_names_the_cache_for_pack_too() {
    let (_folder, url) = shared_folder();
    let packing = ["pack", "-o", "build", "--variant", "low"];
    assert!(run(&game(), &packing, &[("ASSETDB_CACHE", &url)]).counts.0 > COOKED);
    run(&game(), &packing, &[("ASSETDB_CACHE", &url)]).assert_quiet((0, 2 * COOKED));
}

#[test]
fn a_read_only_client_downloads_but_never_uploads() {
    let (server, reader) = (MockServer::healthy(), game());
    sync(&game(), &server.url(), &[]);
    let before = server.requests().len();
    reader.write(GRASS, png(8, 8, 9));
    run(&reader, &["sync", "--cache", &server.url(), "--cache-read-only"], &[]).assert_quiet((1, COOKED - 1));
    reader.write(GRASS, png(8, 8, 10));
    sync(&reader, &server.url(), &[("ASSETDB_CACHE_READ_ONLY", "1")]).assert_quiet((1, 0));
    assert!(server.requests()[before..].iter().all(|request| request.method == "GET"));
}

#[test]
fn work_done_before_the_cache_was_named_is_shared_once() {
    let (server, veteran) = (MockServer::healthy(), game());
    veteran.sync();
    sync(&veteran, &server.url(), &[]).assert_quiet((0, 0));
    let requests = server.requests().len();
    sync(&veteran, &server.url(), &[]).assert_quiet((0, 0));
    assert_eq!(server.requests().len(), requests, "a sync with nothing to do asks nothing");
    sync(&game(), &server.url(), &[]).assert_quiet((0, COOKED));
}

#[test]
fn a_teammate_with_another_input_setting_or_guid_never_gets_my_artifact() {
    let (_folder, url) = shared_folder();
    game().db().sync_with(&SyncOptions::new().cache(&url)).unwrap();
    let differences = [
        (MATERIAL.to_owned(), "newmtl stone\nKd 1 0 0\nmap_Kd stone.png\n".to_owned()),
        (format!("{STONE}.gmeta"), format!("guid: {}\n", id("another"))),
        (format!("{GRASS}.gmeta"), format!("guid: {}\nsettings: {{isSRGB: false}}\n", id(GRASS))),
    ];
    for (path, content) in differences {
        let [teammate, loner] = [game(), game()];
        teammate.write(&path, &content);
        loner.write(&path, &content);
        let report = teammate.db().sync_with(&SyncOptions::new().cache(&url)).unwrap();
        assert_eq!((report.imported, report.from_cache), (1, COOKED - 1), "{path}");
        let [theirs, own] = [&teammate, &loner].map(|project| digest(&pack(project, "build", PackOptions::new())));
        assert_eq!(theirs, own, "{path}");
    }
    sync(&game(), &url, &[]).assert_quiet((0, COOKED));
}
