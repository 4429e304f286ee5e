//! A GUID is never lost, whatever people and tools do to the files.

mod guesses;
mod half_actions;
mod histories;
mod interleavings;

use assetdb::{Error, Guid};

use crate::support::{TestProject, codes, png};

const GUID: &str = "0906f4eb-c3f0-431b-bcea-132c88ab0c3f";

fn hero_with_settings() -> TestProject {
    let project = TestProject::with(["Assets/orc/skin.png"]);
    project.write(
        "Assets/orc/skin.png.gmeta",
        format!("guid: {GUID}\n# chosen by art\nsettings:\n  maxSize: 4\nlabels: [hero]\n"),
    );
    project.synced()
}

fn guid() -> Guid {
    GUID.parse().unwrap()
}

#[test]
fn a_new_sidecar_holds_the_guid_alone() {
    let project = TestProject::with(["Assets/a.png"]);
    let report = project.sync();
    assert_eq!((report.added, report.sidecars_written, report.imported), (1, 1, 1));
    assert_eq!(project.text("Assets/a.png.gmeta"), format!("guid: {}\n", project.guid("Assets/a.png")));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn teammates_mint_the_same_guid_unless_the_project_says_random() {
    let minted = |config: &str, content: &str| {
        let project = TestProject::new();
        project.write("Assets.toml", config).write("Assets/a.txt", content).sync();
        project.guid("Assets/a.txt")
    };
    // Python's `uuid5` gives these for the bytes that the manual describes.
    assert_eq!(minted("", "").to_string(), "2c803394-f56b-5394-acd1-d3b3ec912856");
    assert_eq!(minted("mint = 'path'", "").to_string(), "bbef9dc4-aa12-5329-a158-fe85dde421de");
    assert_ne!(minted("", "one"), minted("", "two"));
    assert_eq!(minted("mint = 'path'", "one"), minted("mint = 'path'", "two"));
    assert_ne!(minted("mint = 'path'", "one"), minted(&format!("mint = 'path'\nnamespace = '{GUID}'"), "one"));
    assert_ne!(minted("mint = 'random'", "one"), minted("mint = 'random'", "one"));
}

#[test]
fn a_guid_in_use_is_never_minted_again() {
    let project = TestProject::with(["Assets/a.txt"]).synced();
    let first = project.guid("Assets/a.txt");
    project.rename("Assets/a.txt", "Assets/b.txt").rename("Assets/a.txt.gmeta", "Assets/b.txt.gmeta").sync();
    project.write("Assets/a.txt", project.read("Assets/b.txt")).sync();
    assert_eq!(project.guid("Assets/b.txt"), first);
    assert_ne!(project.guid("Assets/a.txt"), first);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_copied_folder_never_steals_the_originals_guids() {
    let project = hero_with_settings();
    project.copy_dir("Assets/orc", "Assets/a_orc").sync();
    let copy = project.guid("Assets/a_orc/skin.png");
    assert_eq!(project.guid("Assets/orc/skin.png"), guid());
    assert_ne!(copy, guid());
    assert_eq!(
        project.text("Assets/a_orc/skin.png.gmeta"),
        project.text("Assets/orc/skin.png.gmeta").replace(GUID, &copy.to_string())
    );
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_move_by_copy_then_delete_gets_its_guid_back() {
    let project = hero_with_settings();
    project.copy_dir("Assets/orc", "Assets/moved").sync();
    project.remove("Assets/orc").sync();
    assert_eq!(project.guid("Assets/moved/skin.png"), guid());
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_copy_that_something_refers_to_keeps_its_new_guid() {
    let project = hero_with_settings();
    project.copy_dir("Assets/orc", "Assets/troll").sync();
    let copy = project.guid("Assets/troll/skin.png");
    project.write("Assets/cave.scene", format!("skin: {copy}\n")).remove("Assets/orc").sync();
    assert_eq!(project.guid("Assets/troll/skin.png"), copy);
}

#[test]
fn duplicates_in_a_fresh_clone_are_reported_and_nothing_is_written() {
    let clone = hero_with_settings().copy_dir("Assets/orc", "Assets/a_orc").fresh_clone();
    let before = clone.snapshot();
    for _ in 0..2 {
        let report = clone.sync();
        assert_eq!(codes(&report.problems), ["duplicate-guid", "duplicate-guid"]);
        assert!(report.problems[0].message.contains("Assets/orc/skin.png"));
    }
    assert_eq!(clone.snapshot(), before);
}

#[test]
fn a_duplicate_that_git_tracks_is_not_rewritten() {
    let project = hero_with_settings();
    project.copy_dir("Assets/orc", "Assets/a_orc").commit();
    assert_eq!(codes(&project.sync().problems), ["duplicate-guid", "duplicate-guid"]);
    assert_eq!(project.guid("Assets/orc/skin.png"), guid());
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_damaged_sidecar_keeps_its_bytes_and_its_asset_keeps_its_guid() {
    let conflict = format!("<<<<<<< ours\nguid: {GUID}\n=======\nguid: {}\n>>>>>>> theirs\n", Guid::random());
    let nil = "guid: 00000000-0000-0000-0000-000000000000\n";
    let cases = [
        (&*conflict, "conflict"),
        ("", "empty"),
        ("\0\0\0\0\0\0\0\0", "zero"),
        ("guid: 0906f4eb-c3", "GUID"),
        ("guid:\n", "guid"),
        (nil, "nil"),
    ];
    for (text, cause) in cases {
        let project = hero_with_settings();
        let report = project.write("Assets/orc/skin.png.gmeta", text).write("Assets/other.png", png(4, 4, 9)).sync();
        assert_eq!(codes(&report.problems), ["bad-sidecar"], "{text:?}");
        let problem = &report.problems[0];
        assert_eq!(problem.path, "Assets/orc/skin.png.gmeta");
        assert!(
            problem.message.to_lowercase().contains(&cause.to_lowercase()) && problem.message.contains(GUID),
            "{problem}"
        );
        assert_eq!(project.text("Assets/orc/skin.png.gmeta"), text);
        assert_eq!(project.guid("Assets/orc/skin.png"), guid());
        assert_eq!(report.imported, 1, "the other asset finishes, and this one keeps its settings");
    }
}

#[test]
fn a_deleted_sidecar_is_restored_byte_for_byte() {
    let project = hero_with_settings();
    let sidecar = project.read("Assets/orc/skin.png.gmeta");
    assert_eq!(project.remove("Assets/orc/skin.png.gmeta").sync().imported, 0);
    assert_eq!(project.read("Assets/orc/skin.png.gmeta"), sidecar);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_file_moved_without_its_sidecar_is_followed_by_it() {
    let project = hero_with_settings();
    let sidecar = project.read("Assets/orc/skin.png.gmeta");
    let report = project.rename("Assets/orc/skin.png", "Assets/elf/face.png").sync();
    assert_eq!((report.moved, report.added, report.imported, report.from_cache), (1, 0, 0, 0));
    assert_eq!(project.read("Assets/elf/face.png.gmeta"), sidecar);
    assert!(!project.exists("Assets/orc/skin.png.gmeta"));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn ambiguous_copies_of_a_vanished_file_get_new_guids() {
    let project = hero_with_settings();
    let bytes = project.read("Assets/orc/skin.png");
    project.remove("Assets/orc").write("Assets/one.png", &bytes).write("Assets/two.png", &bytes).sync();
    assert!(![project.guid("Assets/one.png"), project.guid("Assets/two.png")].contains(&guid()));
}

#[test]
fn with_no_history_an_orphan_of_the_same_name_holds_back_minting() {
    let clone = hero_with_settings().rename("Assets/orc/skin.png", "Assets/elf/skin.png").fresh_clone();
    assert_eq!(codes(&clone.sync().problems), ["missing-sidecar", "orphan-sidecar"]);
    assert!(!clone.exists("Assets/elf/skin.png.gmeta"));
}

#[test]
fn a_file_that_comes_back_with_other_content_has_its_guid_and_users() {
    let project = hero_with_settings();
    project.write("Assets/cave.scene", format!("skin: {GUID}\n")).sync();
    let report = project.remove("Assets/orc/skin.png").sync();
    assert_eq!(codes(&report.problems), ["missing-reference", "orphan-sidecar"]);
    assert!(report.problems[0].message.contains("It was Assets/orc/skin.png"));

    assert_eq!(project.write("Assets/orc/skin.png", png(8, 8, 77)).sync().problems, []);
    assert_eq!(project.db().users(guid()).unwrap()[0].path, "Assets/cave.scene");
    project.assert_equals_fresh_rebuild();
}

#[test]
fn an_orphan_never_outranks_a_live_file() {
    let project = hero_with_settings();
    project.write("Assets/a.png.gmeta", project.read("Assets/orc/skin.png.gmeta"));
    for project in [&project, &project.fresh_clone()] {
        assert_eq!(codes(&project.sync().problems), ["orphan-sidecar"]);
        assert_eq!(project.guid("Assets/orc/skin.png"), guid());
    }
}

#[test]
fn a_save_by_renaming_keeps_the_guid_with_the_path() {
    let project = TestProject::with(["Assets/a.blend"]).synced();
    let original = project.guid("Assets/a.blend");
    let report = project.rename("Assets/a.blend", "Assets/a.blend1").write("Assets/a.blend", "saved again").sync();
    assert_eq!((report.assets, report.modified), (1, 1));
    assert_eq!(project.guid("Assets/a.blend"), original);
    assert!(!project.exists("Assets/a.blend1.gmeta"));
}

#[test]
fn a_sidecar_that_arrives_after_its_file_wins() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    project.write("Assets/a.png.gmeta", format!("guid: {GUID}\n")).sync();
    assert_eq!(project.guid("Assets/a.png"), guid());
    project.assert_equals_fresh_rebuild();
}

#[test]
fn two_files_can_swap_paths_in_one_pass() {
    let project = TestProject::with(["Assets/a.png", "Assets/b.png"]).synced();
    let (a, b) = (project.guid("Assets/a.png"), project.guid("Assets/b.png"));
    for end in ["png", "png.gmeta"] {
        let [first, second, aside] = ["a", "b", "c"].map(|name| format!("Assets/{name}.{end}"));
        project.rename(&first, &aside).rename(&second, &first).rename(&aside, &second);
    }
    let report = project.sync();
    assert_eq!((report.moved, report.imported), (2, 0));
    assert_eq!((project.guid("Assets/a.png"), project.guid("Assets/b.png")), (b, a));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_rename_of_letter_case_alone_is_a_move() {
    let project = hero_with_settings();
    let report = project.rename("Assets/orc/skin.png", "Assets/orc/Skin.png").sync();
    assert_eq!((report.moved, report.problems), (1, vec![]));
    assert_eq!(project.db().path_of(guid()).unwrap(), "Assets/orc/Skin.png");
    project.assert_equals_fresh_rebuild();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the volume ignores case")]
fn names_that_differ_only_by_case_are_both_catalogued_and_reported() {
    let project = TestProject::with(["Assets/a.txt", "Assets/A.txt"]);
    assert_eq!(codes(&project.sync().problems), ["name-collision", "name-collision"]);
    assert_ne!(project.guid("Assets/a.txt"), project.guid("Assets/A.txt"));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_reference_in_the_wrong_case_resolves_and_is_reported() {
    let project = TestProject::with(["Assets/wood.png"]);
    assert_eq!(codes(&project.write("Assets/a.mtl", "newmtl a\nmap_Kd Wood.PNG\n").sync().problems), ["wrong-case"]);
    assert_eq!(project.db().deps("Assets/a.mtl").unwrap()[0].path, "Assets/wood.png");
    assert_eq!(project.rename("Assets/wood.png", "Assets/Wood.PNG").sync().problems, []);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_unity_asset_pack_brings_its_own_guids() {
    let project = TestProject::with(["Assets/Pack/rock.png"]);
    let meta = |guid: &str| format!("fileFormatVersion: 2\nguid: {guid}\nTextureImporter:\n  mipmaps: 1\n");
    project
        .write("Assets/Pack/rock.png.meta", meta(&GUID.replace('-', "")))
        .write("Assets/Pack.meta", meta(&"1".repeat(32)));
    let before = project.snapshot();
    let report = project.sync();
    assert_eq!((report.assets, report.problems), (1, vec![]));
    assert_eq!(project.guid("Assets/Pack/rock.png"), guid());
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_missing_source_directory_is_an_error_and_removes_nothing() {
    let project = hero_with_settings();
    let error = project.rename("Assets", "Elsewhere").db().sync().unwrap_err();
    assert!(matches!(error, Error::Io { .. }) && error.to_string().contains("source_directories"), "{error}");
    assert_eq!(project.guid("Assets/orc/skin.png"), guid());
    assert_eq!(project.rename("Elsewhere", "Assets").sync().unchanged, 1);
}

#[test]
fn no_guid_is_minted_from_an_lfs_pointer() {
    let project = TestProject::new();
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 1234\n", "a".repeat(64));
    let report = project.write("Assets/a.png", pointer).sync();
    assert_eq!(codes(&report.problems), ["missing-sidecar", "lfs-pointer"]);
    assert!(report.problems[1].message.contains("git lfs pull") && !report.has_errors());
    assert!(!project.exists("Assets/a.png.gmeta"));

    project.write("Assets/a.png", png(8, 8, 1)).sync();
    assert_eq!(project.guid("Assets/a.png"), TestProject::with(["Assets/a.png"]).synced().guid("Assets/a.png"));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_question_keeps_a_new_guid_for_the_next_sync_to_save() {
    let project = TestProject::with(["Assets/a.txt"]);
    project.write("Assets.toml", "mint = 'random'").db().refresh().unwrap();
    let promised = project.guid("Assets/a.txt");
    assert!(!project.exists("Assets/a.txt.gmeta"));
    project.sync();
    assert_eq!(project.text("Assets/a.txt.gmeta"), format!("guid: {promised}\n"));
}

#[test]
fn no_sidecar_is_written_while_git_is_at_work() {
    let project = TestProject::new();
    project.commit().write(".git/index.lock", "").write("Assets/a.txt", "a");
    assert_eq!(codes(&project.sync().problems), ["missing-sidecar"]);
    assert!(!project.exists("Assets/a.txt.gmeta"));
    assert_eq!(project.remove(".git/index.lock").sync().sidecars_written, 1);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_sidecar_that_a_change_of_branch_took_is_not_restored() {
    let project = TestProject::with(["Assets/a.txt"]);
    project.commit().git(&["checkout", "-q", "-b", "with-sidecars"]);
    project.sync();
    let original = project.commit().guid("Assets/a.txt");

    project.git(&["checkout", "-q", "main"]);
    assert_eq!(codes(&project.sync().problems), ["missing-sidecar"]);
    assert_eq!(project.guid("Assets/a.txt"), original);
    project.git(&["checkout", "-q", "with-sidecars"]);
    assert_eq!(project.sync().problems, []);
}

#[test]
fn ignored_files_and_tools_litter_are_not_assets() {
    let litter = [
        "Assets/.DS_Store",
        "Assets/a.png~",
        "Assets/Thumbs.db",
        "Assets/a.psd.tmp",
        "Assets/wip/a.txt",
        "Assets/a.psd",
    ];
    let project = TestProject::with(litter.into_iter().chain(["Assets/keep.psd", "Assets/b.txt"]));
    project.write(".ghostignore", "wip/\n*.psd\n!keep.psd\n").write(".gitignore", "b.txt").sync();
    let paths = || Vec::from_iter(project.db().assets().unwrap().into_iter().map(|asset| asset.path));
    assert_eq!(paths(), ["Assets/b.txt", "Assets/keep.psd"]);

    let original = project.guid("Assets/b.txt");
    assert_eq!(project.write(".ghostignore", "b.txt\n*.psd\nwip").sync().problems, []);
    assert_eq!(paths().len(), 0);
    project.write(".ghostignore", "*.psd\nwip").sync();
    assert_eq!(project.guid("Assets/b.txt"), original);
    project.assert_equals_fresh_rebuild();
}

#[test]
#[cfg(target_os = "linux")]
fn odd_names_links_and_special_files_get_a_problem_and_their_siblings_go_on() {
    use std::os::unix::ffi::OsStrExt;
    let project = TestProject::with(["Assets/good.txt", "Assets/aux.txt", "Assets/two\nlines.txt"]);
    std::fs::write(project.path("Assets").join(std::ffi::OsStr::from_bytes(b"\xff.txt")), "x").unwrap();
    std::os::unix::fs::symlink(project.root(), project.path("Assets/loop")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(project.path("Assets/pipe")).status().unwrap().success());
    let (first, second) = (project.sync(), project.sync());
    assert_eq!(codes(&first.problems), ["bad-name", "unsupported", "unsupported", "bad-name", "bad-name"]);
    assert_eq!((first.assets, &first.problems), (2, &second.problems));
}

#[test]
fn a_path_longer_than_windows_once_allowed_is_an_ordinary_asset() {
    let path = format!("Assets/{}a.png", format!("{}/", "deep".repeat(20)).repeat(6));
    let project = TestProject::with([path.as_str()]);
    assert_eq!(project.sync().imported, 1);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn our_own_temporary_files_are_removed_unless_their_writer_is_alive() {
    let project = TestProject::with(["Assets/.assetdb-1-1.tmp", "Assets/.assetdb-1-2.tmp", "Assets/theirs.tmp"]);
    project.write(".assetdb-1-3.tmp", "half a registry");
    let being_written = std::fs::File::open(project.path("Assets/.assetdb-1-2.tmp")).unwrap();
    being_written.lock().unwrap();
    project.sync();
    drop(being_written);
    assert_eq!(Vec::from_iter(project.snapshot().into_keys()), ["Assets/.assetdb-1-2.tmp", "Assets/theirs.tmp"]);
}

#[test]
fn no_sidecar_is_written_into_an_engines_project_inside_the_sources() {
    let project = TestProject::with(["Assets/demo/project.godot", "Assets/demo/a.png", "Assets/own.txt"]);
    assert_eq!(codes(&project.sync().problems), ["unsupported"]);
    assert!(project.exists("Assets/own.txt.gmeta") && !project.exists("Assets/demo/a.png.gmeta"));
}

#[test]
fn the_portable_file_operations_give_the_same_project() {
    let run = |is_portable: bool| {
        let project = TestProject::with(["Assets/orc/skin.png", "Assets/a.txt"]);
        let sync =
            || project.cli(&["sync"]).envs(is_portable.then_some(("ASSETDB_PORTABLE_IO", "1"))).assert().success();
        sync();
        project
            .copy_dir("Assets/orc", "Assets/elf")
            .rename("Assets/a.txt", "Assets/B.txt")
            .write("Assets/orc/skin.png", png(4, 4, 5));
        sync();
        project.assert_equals_fresh_rebuild();
        project.snapshot()
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn ensure_guid_never_gives_a_guid_that_will_change() {
    let project = TestProject::new();
    project.write("Assets/pointer.dat", "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n");
    project.write("Assets/damaged.dat", "a").write("Assets/damaged.dat.gmeta", "guid: [");
    for (path, remedy) in [("Assets/pointer.dat", "git lfs pull"), ("Assets/damaged.dat", "assetdb fix")] {
        let Err(assetdb::Error::Refused(message)) = project.db().ensure_guid(path) else { panic!("{path}") };
        assert!(message.contains(remedy), "{message}");
        assert_eq!(project.json(&["info", path])["guid_is_stable"], false);
    }

    project.write("Assets/pointer.dat", "the content");
    project.db().refresh().unwrap();
    assert!(!project.db().asset("Assets/pointer.dat").unwrap().guid_is_stable, "no sidecar holds it yet");
    let guid = project.db().ensure_guid("Assets/pointer.dat").unwrap();
    assert!(project.db().asset(guid).unwrap().guid_is_stable);
    assert_eq!(project.fresh_clone().synced().guid("Assets/pointer.dat"), guid);
}

#[test]
fn a_copy_whose_guid_was_handed_out_keeps_it_when_the_original_goes() {
    let project = TestProject::with(["Assets/a/skin.txt"]).synced();
    let copy = project.copy_dir("Assets/a", "Assets/b").db().ensure_guid("Assets/b/skin.txt").unwrap();

    project.remove("Assets/a").sync();

    assert_eq!(project.guid("Assets/b/skin.txt"), copy);
}
