//! What each release stored still opens whole. Nothing in `tests/releases` is ever made again.

use std::path::Path;

use assetdb::runtime::{Pack, Sound, Texture, Vfs, VorbisSound};
use assetdb::{EventKind, Guid, PayloadType, SyncOptions};

use crate::support::TestProject;

const WALL: &str = "0906f4eb-c3f0-431b-bcea-132c88ab0c3f";

fn release(version: &str) -> TestProject {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases").join(version);
    let project = TestProject::bare();
    project.copy_dir(stored.to_str().unwrap(), ".").rename("stored-library", "Library");
    project
}

fn first_release() -> TestProject {
    release("0.1.0")
}

/// Its `.quest` file was cooked by a program that is not stored, so nothing can cook it again.
fn second_release() -> TestProject {
    release("0.2.0")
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

#[test]
fn the_first_releases_history_outlasts_a_full_sync() {
    let project = first_release();
    let history = project.db().events_since(0, 99).unwrap();

    project.sync();

    assert_eq!(project.db().events_since(0, history.len()).unwrap(), history);
    assert_eq!(project.db().missing_references().unwrap()[0].was.as_ref().unwrap(), &"Assets/gone.txt");
    project.assert_equals_fresh_rebuild();
}

#[test]
fn the_second_releases_catalog_and_artifacts_answer_with_no_pass() {
    let project = second_release();
    let db = project.db();
    assert_eq!(db.search("wall label:stone", 9).unwrap()[0].guid, wall());
    assert_eq!(db.users("Assets/bell.wav").unwrap()[0].path, "code/main.lua");
    assert_eq!(db.deps("Assets/key.quest").unwrap()[0].path, "Assets/reward.txt");
    assert_eq!(db.missing_references().unwrap()[0].was.as_ref().unwrap(), &"Assets/gone.txt");
    let events = db.events_since(0, 99).unwrap();
    assert!(events.iter().any(|event| event.kind == EventKind::Moved));
    assert!(events.iter().any(|event| event.variant.as_deref() == Some("mobile")));

    assert_eq!(db.payload(wall(), Some("mobile")).unwrap().payload_type, PayloadType::KTX2);
    assert_eq!(db.payload("Assets/bell.wav", Some("mobile")).unwrap().payload_type, PayloadType::OGG);
    assert_eq!(db.payload("Assets/ramp.obj", None).unwrap().dependencies, [wall()]);
    assert_eq!(db.events_since(0, 99).unwrap(), events, "nothing was cooked to answer");
}

#[test]
fn a_sync_keeps_the_second_releases_guids_sidecars_and_registry() {
    let project = second_release();
    let before = project.snapshot();
    let report = project.db().sync_with(&SyncOptions::new().import(false)).unwrap();
    assert_eq!((report.unchanged, report.has_errors()), (report.assets, false));
    assert!(project.snapshot() == before);

    let clone = project.remove("Assets/wall.png.gmeta").fresh_clone().synced();
    assert_eq!(clone.guid("Assets/wall.png"), wall());
    assert_eq!(clone.guid("Assets/reward.txt").to_string(), "550e8400-e29b-41d4-a716-446655440000");
    assert_eq!(clone.db().users("Assets/bell.wav").unwrap()[0].path, "code/main.lua");
}

#[test]
fn a_guess_of_the_second_release_can_be_taken_back() {
    let project = second_release();
    // A guess is final after an hour.
    let catalog = rusqlite::Connection::open(project.path("Library/AssetDB.sqlite")).unwrap();
    catalog.execute("UPDATE guesses SET made_at = unixepoch()", []).unwrap();
    drop(catalog);
    let hero = project.guid("Assets/hero_old.txt");

    project.write("Assets/hero.txt", "the second hero").sync();

    assert_eq!(project.guid("Assets/hero.txt"), hero);
    assert_ne!(project.guid("Assets/hero_old.txt"), hero);
}

#[test]
fn the_second_releases_team_cache_gives_an_artifact_with_its_edges() {
    let project = second_release();
    let cache = url::Url::from_file_path(project.path("cache")).unwrap();
    let mut sync = project.remove("Library").cli(&["sync", "--cache", cache.as_str()]);

    sync.env("ASSETDB_ALLOW_COMMANDS", "1").assert().success();

    assert_eq!(project.db().deps("Assets/key.quest").unwrap()[0].path, "Assets/reward.txt");
    let mut extract = project.cli(&["extract", "Assets/key.quest", "-o", "quest.bin"]);
    extract.env("ASSETDB_ALLOW_COMMANDS", "1").assert().success();
    assert_eq!(project.text("quest.bin"), "FIND THE KEY\n");
}

#[test]
fn the_second_releases_pack_and_patch_load() {
    let project = second_release();
    Pack::open(project.path("pack")).unwrap().verify().unwrap();
    let mut files = Vfs::open(project.path("pack")).unwrap();
    let texture = Texture::parse(files.read(wall(), Some("mobile")).unwrap()).unwrap();
    assert_eq!((texture.width, texture.levels.len()), (4, 1));
    let pcm = Sound::parse(files.read("Assets/bell.wav", None).unwrap()).unwrap();
    let vorbis = VorbisSound::parse(files.read("Assets/bell.wav", Some("mobile")).unwrap()).unwrap();
    assert_eq!((&pcm.loops[0].frames, &vorbis.loops[0].frames, vorbis.frames), (&(100..300), &(100..300), 400));
    assert_eq!(&*files.read("Assets/reward.txt", None).unwrap(), b"gold\n");

    files.mount(Pack::open(project.path("patch")).unwrap()).unwrap();

    assert_eq!(&*files.read("Assets/reward.txt", None).unwrap(), b"more gold\n");
    assert_eq!(&*files.read("Assets/hero_old.txt", None).unwrap(), b"the first hero\n");
    assert!(files.entry("Assets/gone.txt").is_err());
}
