//! What each release stored still opens whole. Nothing in `tests/releases` is ever made again.

use std::path::Path;

use assetdb::runtime::{Pack, Vfs};
use assetdb::{EventKind, Guid, PayloadType, SyncOptions};

use crate::support::TestProject;

const WALL: &str = "0906f4eb-c3f0-431b-bcea-132c88ab0c3f";

fn first_release() -> TestProject {
    let (project, stored) = (TestProject::bare(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases/0.1.0"));
    project.copy_dir(stored.to_str().unwrap(), ".").rename("stored-library", "Library");
    project
}

fn wall() -> Guid {
    WALL.parse().unwrap()
}

#[test]
fn the_first_releases_catalog_and_artifacts_answer_with_no_pass() {
    let project = first_release();
    let db = project.db();
    assert_eq!(db.asset(wall()).unwrap().labels, ["stone"]);
    assert_eq!(db.search("wall type:texture", 9).unwrap()[0].guid, wall());
    assert_eq!(db.all_users(wall()).unwrap().len(), 3);
    assert_eq!(db.info("Assets/ramp.obj").unwrap().sub_assets.len(), 2);
    assert_eq!(db.missing_references().unwrap()[0].was.as_ref().unwrap(), &"Assets/gone.txt");
    assert_eq!(db.events_since(0, 1).unwrap()[0].kind, EventKind::Added);
    let seq = db.last_seq().unwrap();
    assert_eq!(db.payload(wall(), Some("mobile")).unwrap().payload_type, PayloadType::KTX2);
    assert_eq!(db.payload("Assets/ramp.obj", None).unwrap().dependencies, [wall()]);
    assert_eq!(db.last_seq().unwrap(), seq, "nothing was cooked to answer");
}

#[test]
fn a_sync_keeps_the_first_releases_guids_sidecars_and_registry() {
    let project = first_release();
    let before = project.snapshot();
    let report = project.db().sync_with(&SyncOptions::new().import(false)).unwrap();
    assert_eq!((report.unchanged, report.has_errors(), report.notes), (report.assets, false, vec![]));
    assert!(project.snapshot() == before);

    // The registry alone brings a GUID back.
    let clone = project.remove("Assets/wall.png.gmeta").fresh_clone().synced();
    assert_eq!(clone.guid("Assets/wall.png"), wall());
}

#[test]
fn the_first_releases_pack_and_patch_load() {
    let project = first_release();
    Pack::open(project.path("pack")).unwrap().verify().unwrap();
    let mut files = Vfs::open(project.path("pack")).unwrap();
    assert_eq!(
        *files.read(wall(), Some("mobile")).unwrap(),
        *project.db().payload(wall(), Some("mobile")).unwrap().bytes
    );
    assert_eq!(&*files.read("Assets/gone.txt", None).unwrap(), b"soon gone\n");
    files.mount(Pack::open(project.path("patch")).unwrap()).unwrap();
    assert!(files.entry("Assets/gone.txt").is_err());
}
