//! Sources, artifacts and thumbnails, and nothing else.

use std::fs;

use super::client::serve;
use super::{STEEL, SWORD, game};
use crate::support::symlink;

#[test]
fn an_asset_is_served_as_source_artifact_and_thumbnail() {
    let project = game();
    project.write("Assets/broken.png", "not a picture");
    let (_server, client) = serve(&project);

    assert_eq!(client.get(&format!("assets/{STEEL}/source")).body, project.read("Assets/Hero/steel.png"));
    let artifact = client.get(&format!("assets/{STEEL}/artifact"));
    assert!(artifact.body.starts_with(b"\xabKTX 20"));
    assert_eq!(artifact.header("x-payload-type"), Some("ktx2"));
    assert!(client.get(&format!("assets/{STEEL}/thumbnail")).body.starts_with(b"\x89PNG"));

    assert!(client.get(&format!("assets/{SWORD}/artifact")).text().contains(STEEL));
    assert_eq!(client.get(&format!("assets/{SWORD}/thumbnail")).status, 204);
    assert_eq!(client.get("assets/Assets%2Fbroken.png/artifact").failure(), "422 import-failed");
}

#[test]
fn a_page_in_the_project_is_never_served_as_a_page() {
    let project = game();
    project.write("Assets/page.html", "<p>hello</p>");
    let (_server, client) = serve(&project);

    for part in ["source", "artifact"] {
        let reply = client.get(&format!("assets/Assets%2Fpage.html/{part}"));
        assert_eq!(reply.header("content-type"), Some("application/octet-stream"));
        assert_eq!(reply.header("x-content-type-options"), Some("nosniff"));
    }
}

#[test]
fn ranges_cut_small_and_streamed_files_alike() {
    let project = game();
    let sizes = [100, 17 << 20];
    for size in sizes {
        project.write(&format!("Assets/{size}.bin"), [b"head".as_slice(), &vec![0; size - 8], b"tail"].concat());
    }
    let (_server, client) = serve(&project);

    for size in sizes {
        let part =
            |range: &str| client.request("GET", &format!("assets/Assets%2F{size}.bin/source"), &[("Range", range)], "");
        let start = part("bytes=1-3");
        assert_eq!((start.status, start.text()), (206, "ead".to_owned()));
        assert_eq!(start.header("content-range").unwrap(), format!("bytes 1-3/{size}"));
        assert_eq!(part("bytes=-4").text(), "tail");
        assert_eq!(part(&format!("bytes={}-{}", size - 2, u64::MAX)).text(), "il");
        assert_eq!(part(&format!("bytes={size}-")).failure(), "416 invalid");
        assert_eq!(part("bytes=0-1,5-6").body.len(), size);
    }
}

#[test]
fn no_route_reads_a_file_that_is_not_an_asset() {
    let (project, outside) = (game(), tempfile::tempdir().unwrap());
    let secret = outside.path().join("secret.txt");
    fs::write(&secret, "confidential").unwrap();
    project.write("notes.txt", "confidential");
    let (_server, client) = serve(&project);

    let climbing = format!("../{}/secret.txt", outside.path().file_name().unwrap().display());
    for file in
        [secret.to_str().unwrap(), &climbing, &format!("Assets/../{climbing}"), "notes.txt", "Library/service.json"]
    {
        for spelling in [file.to_owned(), file.replace('/', "%2F"), file.replace('/', "%5C")] {
            let parts = ["source", "artifact", "thumbnail", "info"].map(|part| format!("assets/{spelling}/{part}"));
            for path in parts.into_iter().chain([format!("/{spelling}"), format!("/lib/{spelling}")]) {
                assert!(client.get(&path).failure().starts_with("40"), "{path}");
            }
        }
    }
    for route in ["assets", "folders", "sizes"] {
        assert_eq!(client.get(&format!("{route}?folder=..")).failure(), "400 invalid");
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets only some users make symbolic links")]
fn an_asset_swapped_for_a_link_out_of_the_project_is_not_read() {
    use assetdb::WatchOptions;
    use assetdb::http::{Server, ServerOptions};

    let (project, outside) = (game(), tempfile::tempdir().unwrap());
    fs::write(outside.path().join("sword.mat"), "confidential").unwrap();
    fs::write(outside.path().join("steel.png"), crate::support::png(4, 4, 7)).unwrap();
    // It will not look again, so the catalog goes on listing both assets.
    let blind = WatchOptions::new().poll(std::time::Duration::from_secs(3600));
    let server = Server::start(project.db(), ServerOptions::new().port(0).watch(blind)).unwrap();
    let client = super::client::Client::new(server.url(), server.token());
    client.follow("since=0", &[]).until("ready");

    fs::remove_dir_all(project.path("Assets/Hero")).unwrap();
    symlink(outside.path(), project.path("Assets/Hero"));

    for path in [format!("{SWORD}/source"), format!("{SWORD}/artifact"), format!("{STEEL}/thumbnail")] {
        assert_eq!(client.get(&format!("assets/{path}")).failure(), "409 refused", "{path}");
    }
}
