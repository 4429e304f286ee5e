//! Trusting a studio's own certificate authority.

use std::fs;
use std::process::Command;

use super::mock::MockServer;
use super::servers::{NGINX_LOGIN, Server, make_certificate};
use super::{COOKED, sync};
use crate::packs::game::game;

fn file_of(server: &Server, name: &str) -> String {
    server.dir.path().join(name).to_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs nginx and openssl"]
fn an_authority_is_trusted_wherever_and_however_other_tools_keep_it() {
    let server = Server::nginx(true);
    let [pem, der, utf16, folder] = ["cert.pem", "cert.cer", "utf16.pem", "certs"].map(|name| file_of(&server, name));
    assert!(
        Command::new("openssl")
            .args(["x509", "-in", &pem, "-outform", "der", "-out", &der])
            .status()
            .unwrap()
            .success()
    );
    let text = format!("\u{feff}{}", fs::read_to_string(&pem).unwrap());
    fs::write(&utf16, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    fs::create_dir(&folder).unwrap();
    fs::copy(&pem, format!("{folder}/studio.pem")).unwrap();

    let url = format!("https://{NGINX_LOGIN}@127.0.0.1:{}/cache", server.port);
    sync(&game(), &url, &[("SSL_CERT_FILE", &pem)]).assert_quiet((COOKED, 0));
    for (variable, path) in [("SSL_CERT_DIR", &folder), ("ASSETDB_CACHE_CA_FILE", &der), ("SSL_CERT_FILE", &utf16)] {
        sync(&game(), &url, &[(variable, path)]).assert_quiet((0, COOKED));
    }

    // Read anonymously, nginx's folder is as good as a bucket.
    let bucket = format!("s3://cache?endpoint=https://127.0.0.1:{}", server.port);
    sync(&game(), &bucket, &[("AWS_CA_BUNDLE", &pem)]).assert_quiet((0, COOKED));
    let project = game();
    project.write("config", format!("[default]\nca_bundle = {pem}\n"));
    sync(&project, &bucket, &[]).assert_quiet((0, COOKED));
}

#[test]
#[ignore = "needs nginx and openssl"]
fn an_untrusted_certificate_names_the_setting_to_change() {
    let (server, stranger) = (Server::nginx(true), tempfile::tempdir().unwrap());
    make_certificate(stranger.path());
    let [pem, absent] = ["cert.pem", "absent.pem"].map(|name| file_of(&server, name));
    let other = stranger.path().join("cert.pem");
    let url = format!("https://127.0.0.1:{}/cache", server.port);
    for (environment, expected) in [
        (&[("AWS_CA_BUNDLE", pem.as_str())][..], "name its file in SSL_CERT_FILE"),
        (&[("SSL_CERT_FILE", &absent)], "absent.pem, which cannot be read"),
        (
            &[("SSL_CERT_FILE", &pem), ("ASSETDB_CACHE_CA_FILE", other.to_str().unwrap())],
            "Only the file in ASSETDB_CACHE_CA_FILE",
        ),
    ] {
        sync(&game(), &url, environment).assert_warned_once((COOKED, 0), expected);
    }
}

#[test]
fn a_file_without_certificates_is_named_and_matters_only_for_https() {
    let (server, project) = (MockServer::healthy(), game());
    project.write("notes.txt", "ask IT for the certificate");
    let notes = project.path("notes.txt");
    let environment = [("ASSETDB_CACHE_CA_FILE", notes.to_str().unwrap())];
    let outcome = sync(&project, &format!("https://{}/cache", server.address), &environment);
    outcome.assert_warned_once((COOKED, 0), "notes.txt, which holds no PEM or DER certificate");
    sync(&game(), &server.url(), &environment).assert_quiet((COOKED, 0));
}
