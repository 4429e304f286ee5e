//! Where keys come from, and where they must never go.

use std::fs;

use super::mock::{MockServer, Reply};
use super::{COOKED, command, files_below, sync};
use crate::packs::game::game;

fn bucket_on(server: &MockServer) -> String {
    format!("s3://studio/cache?endpoint=http://{}", server.address)
}

#[test]
fn s3_keys_come_from_the_environment_then_from_the_credentials_file() {
    let file = "\u{feff}[default]\r\naws_access_key_id = EVERYDAY\r\naws_secret_access_key = a\r\n\r\n\
                [ci]\r\naws_access_key_id=ROBOT\r\naws_secret_access_key=b\r\naws_session_token = TICKET\r\n";
    for (environment, expected) in [
        (&[][..], &["Credential=EVERYDAY"][..]),
        (&[("AWS_PROFILE", "ci")], &["Credential=ROBOT", "Security-Token=TICKET"]),
        (&[("AWS_ACCESS_KEY_ID", "GIVEN"), ("AWS_SECRET_ACCESS_KEY", "c")], &["Credential=GIVEN"]),
    ] {
        let (server, project) = (MockServer::healthy(), game());
        project.write("credentials", file);
        sync(&project, &bucket_on(&server), environment).assert_quiet((COOKED, 0));
        let target = server.requests().pop().unwrap().target;
        assert!(target.starts_with("/studio/cache/") && expected.iter().all(|part| target.contains(part)), "{target}");
    }
}

#[test]
fn a_credentials_file_may_have_quotes_and_any_line_ends() {
    let (server, project) = (MockServer::healthy(), game());
    project.write("credentials", "[default]\raws_access_key_id = \"EVERYDAY\"\raws_secret_access_key = 'a'\r");
    sync(&project, &bucket_on(&server), &[]).assert_quiet((COOKED, 0));
    let target = server.requests().pop().unwrap().target;
    assert!(target.contains("Credential=EVERYDAY"), "{target}");
}

#[test]
fn without_keys_requests_are_anonymous_and_no_metadata_service_is_asked() {
    let (store, metadata) = (MockServer::start(|_, _| Reply::Status(403, "")), MockServer::healthy());
    let url = metadata.url();
    // Every way in which an SDK would find such a service leads to our own server.
    let names = ["AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_CONTAINER_CREDENTIALS_FULL_URI", "ALL_PROXY", "HTTP_PROXY"];
    sync(&game(), &bucket_on(&store), &names.map(|name| (name, url.as_str())))
        .assert_warned_once((COOKED, 0), "no keys");
    assert!(metadata.requests().is_empty());
    assert!(store.requests().iter().all(|request| request.authorization.is_none() && !request.target.contains('?')));
}

#[test]
fn no_key_token_or_password_is_ever_printed_or_stored() {
    let page = "<Error><Code>InvalidAccessKeyId</Code><AWSAccessKeyId>hush-id</AWSAccessKeyId></Error>";
    let server = MockServer::start(move |_, _| Reply::Status(403, page));
    let keys =
        [("AWS_ACCESS_KEY_ID", "hush-id"), ("AWS_SECRET_ACCESS_KEY", "hush"), ("ASSETDB_CACHE_TOKEN", "hush-token")];
    for (url, authorization) in [
        (bucket_on(&server), None),
        (server.url(), Some("Bearer hush-token")),
        (format!("http://ci:hush@{}/cache?sig=hush", server.address), Some("Basic Y2k6aHVzaA==")),
    ] {
        let project = game();
        let outcome = sync(&project, &url, &keys);
        outcome.assert_warned_once((COOKED, 0), "403");
        assert_eq!(server.requests().pop().unwrap().authorization.as_deref(), authorization);
        assert!(!outcome.stdout.contains("hush") && !outcome.stderr.contains("hush"), "{outcome:?}");
        for file in files_below(project.root()) {
            assert!(!fs::read(&file).unwrap().windows(4).any(|bytes| bytes == b"hush"), "{file:?}");
        }
    }

    let (project, url) = (game(), format!("s3://id:hush@studio/cache?endpoint=http://{}", server.address));
    let refused = command(&project, &["sync"], &[("ASSETDB_CACHE", &url)]).assert().code(2).get_output().clone();
    let help = command(&project, &["sync", "--help"], &[("ASSETDB_CACHE", &url)]).output().unwrap();
    assert!(!String::from_utf8([refused.stderr, help.stdout].concat()).unwrap().contains("hush"));
}
