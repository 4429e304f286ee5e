//! Exactly what changed is cooked again, and a damaged library heals.

use std::fs;

use assetdb::{AssetDb, ChangeKind, Error, Status, SyncOptions};

use crate::support::{Probe, TestProject, codes, cooked_text, png, symlink, sync_until_nothing_is_read};

fn reason(db: &AssetDb, path: &str) -> String {
    db.info(path).unwrap().import_reason.unwrap()
}

fn append(project: &TestProject, path: &str, text: &str) {
    project.write(path, project.text(path) + text);
}

#[test]
fn once_stamps_can_be_trusted_a_sync_reads_no_source() {
    let project = TestProject::with(["Assets/a.png", "Assets/b/c.txt"]).synced();
    sync_until_nothing_is_read(project.db(), &SyncOptions::new());
    let report = project.sync();
    assert_eq!((report.hashed, report.unchanged, report.files_visited, report.dirs_visited), (0, 2, 4, 2));
    assert_eq!(project.db().sync_with(&SyncOptions::new().rehash(true)).unwrap().hashed, 2);
}

#[test]
fn an_edit_of_the_same_size_with_the_old_time_put_back_is_seen() {
    let (project, probe) = (TestProject::new(), Probe::default());
    let db = probe.open(project.write("Assets/a.probe", "one"));
    sync_until_nothing_is_read(&db, &SyncOptions::new());
    let then = project.path("Assets/a.probe").metadata().unwrap().modified().unwrap();
    project.write("Assets/a.probe", "two");
    fs::File::options().write(true).open(project.path("Assets/a.probe")).unwrap().set_modified(then).unwrap();

    assert_eq!(db.sync().unwrap().imported, 1);
    assert_eq!(
        (cooked_text(&db, "Assets/a.probe"), reason(&db, "Assets/a.probe")),
        ("two".into(), "its source changed".into())
    );
}

#[test]
fn a_changed_input_cooks_its_users_in_the_same_run_even_if_it_is_no_asset() {
    for input in ["part.bin", "ignored.bin", "../Shared/part.bin"] {
        let (project, probe) = (TestProject::new(), Probe::default());
        project
            .write(".ghostignore", "ignored.bin")
            .write("Assets/a.probe", format!("read {input}"))
            .write("Assets/b.probe", "b");
        let (db, path) = (probe.open(&project), format!("Assets/{input}"));
        let cooks = || db.sync().unwrap().imported;
        assert_eq!((cooks(), cooked_text(&db, "Assets/a.probe")), (2, "(absent)".into()));
        for content in ["one", "two"] {
            project.write(&path, content);
            assert_eq!((cooks(), cooks(), cooked_text(&db, "Assets/a.probe")), (1, 0, content.into()), "{input}");
        }
        assert_eq!(reason(&db, "Assets/a.probe"), format!("its input {input} changed"));
        assert_eq!(db.problems().unwrap(), []);
    }
}

#[test]
fn a_guid_written_into_a_payload_is_part_of_its_key() {
    let (project, probe) = (TestProject::with(["Assets/t.txt"]), Probe::default());
    let db = probe.open(project.write("Assets/a.probe", "guid t.txt"));
    db.sync().unwrap();
    project.write("Assets/t.txt", "other content");
    assert_eq!(db.sync().unwrap().imported, 0);

    let guid = assetdb::Guid::random();
    project.write("Assets/t.txt.gmeta", format!("guid: {guid}\n"));
    assert_eq!(db.sync().unwrap().imported, 1);
    assert_eq!(db.payload("Assets/a.probe", None).unwrap().dependencies, [guid]);
}

#[test]
fn an_input_found_in_another_folder_brings_that_folders_references() {
    let project = TestProject::with(["Assets/wood.png", "Assets/crate/wood.png"]);
    project
        .write("Assets/crate/a.obj", "mtllib ../m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    project.write("Assets/m.mtl", "newmtl m\nmap_Kd wood.png\n").sync();
    project.rename("Assets/m.mtl", "Assets/crate/m.mtl").sync();
    let payload = project.db().payload("Assets/crate/a.obj", None).unwrap();
    assert_eq!(payload.dependencies, [project.guid("Assets/crate/wood.png")]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets only some users make symbolic links")]
fn a_cook_cannot_read_outside_the_project() {
    let (project, probe) = (TestProject::new(), Probe::default());
    let secret = project.outside("secret.txt");
    fs::write(&secret, "secret").unwrap();
    symlink(&secret, project.path("Assets/link.txt"));
    let db = probe.open(
        project.write("Assets/a.probe", format!("read ../../secret.txt\nread {}\nread link.txt", secret.display())),
    );
    db.sync().unwrap();
    assert_eq!(cooked_text(&db, "Assets/a.probe"), "(absent)".repeat(3));
}

#[test]
fn a_changed_setting_cooks_again_but_labels_and_comments_do_not() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    append(&project, "Assets/a.png.gmeta", "# for the menu\nlabels: [ui]\n");
    let report = project.sync();
    assert_eq!((report.modified, report.imported, report.from_cache), (1, 0, 0));
    append(&project, "Assets/a.png.gmeta", "settings:\n  maxSize: 4\n");
    assert_eq!(project.sync().imported, 1);
    assert_eq!(reason(project.db(), "Assets/a.png"), "its settings changed: maxSize is now 4");
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_bad_setting_names_its_file_and_the_good_values_and_keeps_the_last_artifact() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    let good = project.text("Assets/a.png.gmeta");
    append(&project, "Assets/a.png.gmeta", "settings:\n  wrapMode: Sideways\n");
    let report = project.sync();
    assert_eq!(codes(&report.problems), ["bad-setting"]);
    assert!(report.problems[0].path.ends_with(".gmeta") && report.problems[0].message.contains("Repeat"));
    let info = project.db().info("Assets/a.png").unwrap();
    assert!(info.asset.status == Status::Failed && info.artifact.is_some());

    let report = project.write("Assets/a.png.gmeta", good).sync();
    assert_eq!((report.imported, report.problems), (0, vec![]));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn status_shows_what_a_changed_rule_would_cook_and_writes_nothing() {
    let project = TestProject::with(["Assets/UI/a.png", "Assets/b.png"]).synced();
    project
        .write("Assets.toml", "[[rules]]\nglob = 'Assets/UI/**'\nsettings = { maxSize = 4 }\n")
        .write("Assets/new.txt", "new");
    let (before, seq) = (project.snapshot(), project.db().last_seq().unwrap());
    let changes = project.db().status(&SyncOptions::new()).unwrap().changes;
    let planned = Vec::from_iter(changes.iter().map(|change| (change.path.as_str(), change.kind)));
    let (ui, new) = ("Assets/UI/a.png", "Assets/new.txt");
    assert_eq!(
        planned,
        [(ui, ChangeKind::Modified), (ui, ChangeKind::Import), (new, ChangeKind::Added), (new, ChangeKind::Sidecar)]
    );
    assert_eq!((project.snapshot(), project.db().last_seq().unwrap()), (before, seq));

    assert_eq!(project.sync().imported, 1);
    assert_eq!(project.db().info(ui).unwrap().settings_from["maxSize"], "rule Assets/UI/**");
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_variant_is_cooked_only_where_its_settings_differ() {
    let (project, probe) = (TestProject::with(["Assets/a.png"]), Probe::default());
    project.write("Assets.toml", "[variants.mobile]\nprefix = 'small '\n").write("Assets/a.probe", "a");
    let (db, mobile) = (probe.open(&project), SyncOptions::new().variant("mobile"));
    let report = db.sync_with(&mobile).unwrap();
    assert_eq!((report.imported, report.from_cache), (3, 1));
    assert_eq!(db.payload("Assets/a.probe", Some("mobile")).unwrap().bytes, b"small a");
    assert_eq!(db.sync_with(&mobile).unwrap().imported, 0);
    let error = db.sync_with(&SyncOptions::new().variant("mobil")).unwrap_err();
    assert!(error.to_string().contains("did you mean `mobile`"), "{error}");

    append(&project, "Assets/a.probe.gmeta", "variants:\n  demo:\n    prefix: 'demo '\n");
    db.sync_with(&SyncOptions::new().variant("demo")).unwrap();
    assert_eq!(db.payload("Assets/a.probe", Some("demo")).unwrap().bytes, b"demo a");
    assert_eq!(db.variants().unwrap(), ["demo", "mobile"]);
}

#[test]
fn a_handlers_new_version_cooks_only_its_own_assets_once() {
    let project = TestProject::with(["Assets/a.png", "Assets/a.probe"]);
    Probe::with_version(1).open(&project).sync().unwrap();
    let db = Probe::with_version(2).open(&project);
    assert_eq!((db.sync().unwrap().imported, db.sync().unwrap().imported), (1, 0));
    assert_eq!(reason(&db, "Assets/a.probe"), "ProbeHandler changed from version 1 to 2");
}

#[test]
fn a_program_that_lacks_a_handler_leaves_its_edges_and_artifact_alone() {
    let (project, probe) = (TestProject::with(["Assets/part.bin"]), Probe::default());
    let full = probe.open(project.write("Assets/a.probe", "read part.bin"));
    full.sync().unwrap();

    assert_eq!(codes(&project.sync().problems), ["unsupported"]);
    assert!(project.db().refresh().unwrap().notes[0].contains("incomplete"));
    assert_eq!(project.db().deps("Assets/a.probe").unwrap().len(), 1);
    assert_eq!(cooked_text(project.db(), "Assets/a.probe"), "Assets/part.bin");

    project.write("Assets/a.probe", "edited").sync();
    assert_eq!(project.db().asset("Assets/a.probe").unwrap().status, Status::Stale);
    assert_eq!((full.sync().unwrap().problems, cooked_text(&full, "Assets/a.probe")), (vec![], "edited".into()));
}

#[test]
fn going_back_to_a_branch_cooks_nothing() {
    let (project, probe) = (TestProject::with(["Assets/part.bin", "Assets/only-here.png"]), Probe::default());
    let db = probe.open(project.write("Assets/a.probe", "read part.bin"));
    db.sync().unwrap();
    project.commit().git(&["checkout", "-q", "-b", "other"]);
    project
        .write("Assets/part.bin", "other")
        .remove("Assets/only-here.png")
        .remove("Assets/only-here.png.gmeta")
        .commit();
    assert_eq!(db.sync().unwrap().imported, 1);

    project.git(&["checkout", "-q", "main"]);
    let report = db.sync().unwrap();
    assert_eq!((report.imported, report.from_cache), (0, 2));
    assert_eq!(cooked_text(&db, "Assets/a.probe"), "Assets/part.bin");
}

#[test]
fn the_local_store_keeps_to_its_cap() {
    let (project, probe) = (TestProject::new(), Probe::default());
    let db = probe.open(project.write("Assets.toml", "store_limit = 2500"));
    let cooks = |letter: &str| {
        project.write("Assets/a.probe", letter.repeat(1000));
        db.sync().unwrap().imported
    };
    assert_eq!(["a", "b", "c", "d", "e"].map(cooks), [1; 5]);
    assert_eq!(["d", "a"].map(cooks), [0, 1]);
}

#[test]
fn deleted_or_damaged_artifacts_are_rebuilt() {
    let project = TestProject::with(["Assets/a.png", "Assets/b.png"]).synced();
    let artifact = project.db().info("Assets/a.png").unwrap().artifact.unwrap();
    assert_eq!(artifact, project.path(&format!("Library/Imports/{}.imported", project.guid("Assets/a.png"))));
    let whole = fs::read(&artifact).unwrap();

    fs::remove_file(&artifact).unwrap();
    assert_eq!(project.sync().imported, 1);
    assert_eq!(project.remove("Library/Imports").sync().imported, 2);
    let mut flipped = whole.clone();
    flipped[200] ^= 1;
    fs::write(&artifact, &flipped).unwrap();
    assert_eq!(project.db().sync_with(&SyncOptions::new().rehash(true)).unwrap().imported, 1);
    fs::write(&artifact, &flipped).unwrap();
    project.db().payload("Assets/a.png", None).unwrap();
    assert_eq!(fs::read(&artifact).unwrap(), whole);
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets no one move or delete an open catalog")]
fn a_library_deleted_under_an_open_project_is_rebuilt() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    assert_eq!(project.remove("Library").sync().imported, 1);
    assert_eq!(project.commit().git(&["ls-files", "Library"]), "");
    assert!(AssetDb::open(project.root()).unwrap().asset("Assets/a.png").is_ok());
}

#[test]
fn a_damaged_catalog_is_set_aside_and_rebuilt_from_the_artifacts_it_had() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.fill(0),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[8192..].fill(0),
        |bytes| bytes.truncate(50),
    ];
    for damage in damages {
        let project = TestProject::with(["Assets/a.png"]);
        project.cli(&["sync"]).assert().success();
        let mut bytes = project.read("Library/AssetDB.sqlite");
        damage(&mut bytes);
        let report = project.write("Library/AssetDB.sqlite", &bytes).sync();
        assert!(report.notes[0].contains("set aside"), "{report:?}");
        assert_eq!((report.assets, report.imported, report.from_cache), (1, 0, 1));
        assert_eq!(project.read("Library/AssetDB.sqlite.damaged"), bytes);
    }
}

#[test]
fn a_catalog_from_a_newer_release_is_refused_and_left_alone() {
    let project = TestProject::with(["Assets/a.png"]);
    project.cli(&["sync"]).assert().success();
    rusqlite::Connection::open(project.path("Library/AssetDB.sqlite"))
        .unwrap()
        .pragma_update(None, "user_version", 999)
        .unwrap();
    let before = project.read("Library/AssetDB.sqlite");
    assert!(matches!(AssetDb::open(project.root()), Err(Error::TooNew { found: 999, .. })));
    assert_eq!(project.read("Library/AssetDB.sqlite"), before);
}

#[test]
fn a_half_written_file_fails_once_and_the_last_good_artifact_stays() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    let artifact = project.db().info("Assets/a.png").unwrap().artifact.unwrap();
    let (good, next) = (fs::read(&artifact).unwrap(), png(64, 64, 2));

    let (first, second) = (project.write("Assets/a.png", &next[..next.len() / 2]).sync(), project.sync());
    assert_eq!((first.failed, second.failed), (1, 0));
    assert_eq!((codes(&first.problems), &first.problems), (vec!["import-failed"], &second.problems));
    assert_eq!(fs::read(&artifact).unwrap(), good);
    assert!(matches!(project.db().payload("Assets/a.png", None), Err(Error::ImportFailed { .. })));

    let report = project.write("Assets/a.png", next).sync();
    assert_eq!((report.imported, report.problems), (1, vec![]));
    project.assert_equals_fresh_rebuild();
}
