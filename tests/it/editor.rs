//! What an editor needs of the Rust API beyond the commands.

use std::time::Duration;

use assetdb::runtime::{Pack, Vfs};
use assetdb::{
    Asset, BlockerKind, BrowseOptions, BrowseOrder, EditOptions, Edited, Error, Event, EventKind, PackOptions,
    SyncOptions,
};
use serde_json::json;

use crate::support::{TestProject, png};

fn paths(assets: &[Asset]) -> Vec<&str> {
    assets.iter().map(|asset| asset.path.as_str()).collect()
}

#[track_caller]
fn blockers(outcome: assetdb::Result<Edited>) -> Vec<(BlockerKind, String, Option<u32>)> {
    match outcome {
        Err(Error::Blocked { blockers, .. }) => blockers.into_iter().map(|by| (by.kind, by.file, by.line)).collect(),
        other => panic!("{other:?}"),
    }
}

/// The events of `kind` that `action` causes.
fn events_of(project: &TestProject, kind: EventKind, action: impl FnOnce()) -> Vec<Event> {
    let before = project.db().last_seq().unwrap();
    action();
    let mut events = project.db().events_since(before, 1000).unwrap();
    events.retain(|event| event.kind == kind);
    events
}

#[test]
fn a_folder_is_listed_by_itself_or_with_all_below_it() {
    let project = TestProject::new();
    project.write("Assets/b.txt", "12").write("Assets/C.txt", "1").write("Assets/Sub/Deep/a.txt", "123");
    project.write("Assets/Sub2/z.txt", "1234").sync();
    let db = project.db();

    let own = db.browse("Assets/", &BrowseOptions::new().order(BrowseOrder::Name)).unwrap();
    assert_eq!((paths(&own.assets), own.total), (vec!["Assets/b.txt", "Assets/C.txt"], 2));
    let page = db.browse("", &BrowseOptions::new().recursive(true).order(BrowseOrder::Size).range(1..3)).unwrap();
    assert_eq!((paths(&page.assets), page.total), (vec!["Assets/Sub/Deep/a.txt", "Assets/b.txt"], 4));
    let folders = db.folders("Assets").unwrap();
    let folders: Vec<_> = folders.iter().map(|found| (found.path.as_str(), found.size, found.has_folders)).collect();
    assert_eq!(folders, [("Assets/Sub", 3, true), ("Assets/Sub2", 4, false)]);
    assert_eq!((db.totals().unwrap().size, db.folder_sizes("Assets/Sub").unwrap().size), (10, 3));
    assert!(matches!(db.folders("../elsewhere"), Err(Error::Invalid(_))));
}

#[test]
fn a_snapshot_does_not_see_an_edit_that_is_made_meanwhile() {
    let project = TestProject::with(["Assets/a.txt"]).synced();
    let db = project.db();
    let all = BrowseOptions::new().recursive(true);

    let seq = db.snapshot(|before| {
        db.mv("Assets/a.txt", "Assets/Moved/")?;
        assert_eq!(paths(&db.browse("", &all)?.assets), ["Assets/Moved/a.txt"]);
        assert_eq!(paths(&before.browse("", &all)?.assets), ["Assets/a.txt"]);
        assert_eq!((before.folders("Assets")?.len(), before.search_count("moved")?), (0, 0));
        assert_eq!(before.search_with_warnings("in:Assets/Moved", 0, 1)?.warnings.len(), 1);
        assert_eq!(before.size("Assets/a.txt")?.assets, 1);
        before.last_seq()
    });

    assert_eq!(db.events_since(seq.unwrap(), 10).unwrap()[0].kind, EventKind::Moved);
    assert_eq!(db.folders("Assets").unwrap().len(), 1);
}

#[test]
fn a_refusal_lists_what_is_in_the_way_only_for_a_caller_who_asks() {
    let project = TestProject::with(["Assets/wall.png", "Assets/note.txt"]);
    project.write("Assets.toml", "roots = [\"Assets/level.scene\"]\n");
    project.write("Assets/level.scene", "name: one\nimage: wall.png\n").sync();
    let (db, options) = (project.db(), EditOptions::new().blockers(true));

    let used = blockers(db.rm_with(&["Assets/wall.png".into()], &options));
    assert_eq!(used, [(BlockerKind::InUse, "Assets/level.scene".to_owned(), Some(2))]);
    let root = blockers(db.rm_with(&["Assets/level.scene".into()], &options));
    assert_eq!(root, [(BlockerKind::Root, "Assets.toml".to_owned(), None)]);
    let taken = blockers(db.mv_with(&["Assets/wall.png".into()], "Assets/NOTE.txt", &options));
    assert_eq!(taken, [(BlockerKind::Taken, "Assets/note.txt".to_owned(), None)]);
    assert_eq!(blockers(db.replace("Assets/wall.png", "Assets/note.txt", &options))[0].0, BlockerKind::OtherType);

    assert!(matches!(db.rm("Assets/wall.png"), Err(Error::Refused(_))));
    assert!(matches!(db.cp("Assets/wall.png", "Assets/note.txt"), Err(Error::Refused(_))));
    assert!(matches!(db.create("Assets/note.txt", b""), Err(Error::Refused(_))));
}

#[test]
fn a_path_that_ends_as_a_folders_never_makes_a_file() {
    let project = TestProject::with(["Assets/a.txt"]).synced();
    for path in ["Assets/New/", "Assets\\New\\", "Assets/New/.", "Assets/New/Sub/.."] {
        assert!(matches!(project.db().create(path, b""), Err(Error::Invalid(_))), "{path}");
    }
    assert!(!project.exists("Assets/New"));

    project.db().cp("Assets/a.txt", "Assets/New/.").unwrap();
    assert!(project.exists("Assets/New/a.txt"));

    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_assetdb"));
    command.current_dir(project.db().root()).args(["cp", "Assets/a.txt", "Assets/Other/."]).assert().success();
    assert!(project.exists("Assets/Other/a.txt"));
}

#[test]
fn an_import_event_names_its_variant_and_a_failure_its_cause() {
    let project = TestProject::with(["Assets/good.png"]);
    project.write("Assets.toml", "[variants.small]\nmaxSize = 4\n");
    let sync = || drop(project.db().sync_with(&SyncOptions::new().variant("small")).unwrap());

    let imported = events_of(&project, EventKind::Imported, sync);
    let mut variants = Vec::from_iter(imported.iter().map(|event| event.variant.as_deref()));
    variants.sort();
    assert_eq!(variants, [None, Some("small")]);

    project.write("Assets/bad.png", "no image");
    let failed = events_of(&project, EventKind::Failed, sync);
    let cause = &project.db().info("Assets/bad.png").unwrap().problems[0].message;
    assert_eq!((failed.len(), failed[0].message.as_ref()), (2, Some(cause)));
}

#[test]
fn a_bad_setting_is_announced_once_although_nothing_is_cooked() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    let sidecar = format!("guid: {}\nsettings:\n  maxSize: huge\n", project.guid("Assets/a.png"));

    let failed = events_of(&project, EventKind::Failed, || drop(project.write("Assets/a.png.gmeta", &sidecar).sync()));
    assert_eq!(failed.len(), 1);
    assert!(failed[0].message.as_ref().unwrap().contains("maxSize"), "{failed:?}");

    assert_eq!(events_of(&project, EventKind::Failed, || drop(project.write("Assets/a.png", png(4, 4, 9)).sync())), []);
}

#[test]
fn waiting_until_a_watcher_is_ready_takes_none_of_its_events() {
    let project = TestProject::with(["Assets/a.png"]);
    let watcher = project.db().watch().unwrap();

    assert!(watcher.wait_until_ready(Duration::from_secs(120)).unwrap());

    assert_eq!(project.db().asset("Assets/a.png").unwrap().status, assetdb::Status::UpToDate);
    assert!(watcher.wait_until_ready(Duration::ZERO).unwrap());
    assert_eq!(watcher.events().recv().unwrap().kind, EventKind::Added);
}

#[test]
fn results_serialise_under_their_fields_names() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    let db = project.db();

    let info = json!(db.info("Assets/a.png").unwrap());
    assert_eq!(info["asset"]["guid"], project.guid("Assets/a.png").to_string());
    assert_eq!((&info["asset"]["asset_type"], &info["asset"]["status"]), (&json!("texture"), &json!("up-to-date")));
    assert_eq!(json!(db.search_with_warnings("lable:a", 0, 1).unwrap())["warnings"][0]["suggestion"], "label:a");
    assert_eq!(json!(db.shipped().unwrap())["duplicated"], 0);
    db.cp("Assets/a.png", "Assets/copy.png").unwrap();
    assert_eq!(json!(db.dupes_with_usage().unwrap())[0][1]["users"], 0);
    db.rm("Assets/copy.png").unwrap();
    assert_eq!(json!(db.mv("Assets/a.png", "Assets/b.png").unwrap())["steps"][0]["kind"], "moved");
    assert_eq!(
        json!(db.pack(project.outside("pack"), &PackOptions::new()).unwrap())["by_type"]["texture"]["assets"],
        1
    );
}

#[test]
fn the_entries_of_a_patched_pack_are_those_that_can_be_loaded() {
    let project = TestProject::with(["Assets/kept.txt", "Assets/gone.txt"]).synced();
    let (base, patch) = (project.outside("base"), project.outside("patch"));
    project.db().pack(&base, &PackOptions::new()).unwrap();
    project.db().rm("Assets/gone.txt").unwrap();
    project.db().create("Assets/added.txt", b"new").unwrap();
    project.db().pack(&patch, &PackOptions::new().base(&base)).unwrap();

    let mut files = Vfs::open(base).unwrap();
    files.mount(Pack::open(patch).unwrap()).unwrap();

    let listed = Vec::from_iter(files.entries().unwrap().into_iter().map(|entry| entry.path.to_string()));
    assert_eq!(listed, ["Assets/added.txt", "Assets/kept.txt"]);
}
