//! Passes that land in the middle of what a person or a tool is doing, and trees with links in them.

use assetdb::{Guid, OpenOptions, SyncOptions};
use rayon::prelude::*;

use crate::support::{TestProject, codes, symlink, sync_until_nothing_is_read};

/// `troll` is a copy of `orc`, whose GUID is returned.
fn with_copy() -> (TestProject, Guid) {
    let project = TestProject::with(["Assets/orc/a.txt"]).synced();
    project.copy_dir("Assets/orc", "Assets/troll").sync();
    let original = project.guid("Assets/orc/a.txt");
    (project, original)
}

#[test]
fn a_copy_does_not_take_the_guid_of_an_original_that_is_only_ignored() {
    let (project, original) = with_copy();
    project.write(".ghostignore", "orc/").sync();
    project.remove(".ghostignore").sync();
    assert_eq!(project.guid("Assets/orc/a.txt"), original);
}

#[test]
fn a_copy_does_not_take_the_guid_of_an_original_on_another_branch() {
    let project = TestProject::with(["Assets/keep.txt"]).synced();
    project.commit().git(&["checkout", "-q", "-b", "orcs"]);
    project.write("Assets/orc/a.txt", "orc").sync();
    project.commit().copy_dir("Assets/orc", "Assets/troll").sync();
    for branch in ["main", "orcs"] {
        project.git(&["checkout", "-q", branch]);
        assert_eq!(project.sync().problems, []);
    }
}

#[test]
fn a_slow_move_keeps_its_guid_wherever_the_passes_land() {
    let project = TestProject::with(["Assets/old/a.txt"]).synced();
    let original = project.guid("Assets/old/a.txt");
    for name in ["a.txt", "a.txt.gmeta"] {
        project.write(&format!("Assets/new/{name}"), project.read(&format!("Assets/old/{name}"))).sync();
    }
    for name in ["a.txt", "a.txt.gmeta"] {
        project.remove(&format!("Assets/old/{name}")).sync();
    }
    assert_eq!(project.guid("Assets/new/a.txt"), original);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_pass_in_the_middle_of_a_save_by_renaming_leaves_the_guid_with_the_path() {
    let project = TestProject::with(["Assets/a.psd"]).synced();
    let original = project.guid("Assets/a.psd");
    project.rename("Assets/a.psd", "Assets/a.psd.previous").sync();
    project.write("Assets/a.psd", "saved again").remove("Assets/a.psd.previous").sync();
    assert_eq!(project.guid("Assets/a.psd"), original);
}

#[test]
fn a_sidecar_stays_withheld_however_many_checkouts_follow() {
    let project = TestProject::with(["Assets/a.txt"]);
    project.commit().git(&["checkout", "-q", "-b", "with-sidecars"]);
    project.sync();
    project.commit().git(&["checkout", "-q", "main"]);
    for number in 0..10 {
        assert_eq!(codes(&project.sync().problems), ["missing-sidecar"]);
        project.git(&["checkout", "-q", "-b", &format!("topic-{number}")]);
    }
}

#[test]
fn a_duplicate_that_a_nested_repository_tracks_is_not_rewritten() {
    let project = TestProject::with(["Assets/orc/a.txt"]).synced();
    project.commit().copy_dir("Assets/orc", "Assets/module/orc");
    project.git(&["-C", "Assets/module", "init", "-q"]);
    project.git(&["-C", "Assets/module", "add", "-A"]);
    assert_eq!(codes(&project.sync().problems), ["duplicate-guid", "duplicate-guid"]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets only some users make symbolic links")]
fn links_to_one_folder_never_change_its_guids() {
    let project = TestProject::with(["Assets/real/a.txt", "Shared/b.txt"]);
    let link = |target: &str, name: &str| symlink(project.path(target), project.path(name));
    link("Shared", "Assets/one");
    link("Later", "Assets/later");
    project.write("Assets.toml", "follow_links = true").sync();
    let before = project.snapshot();
    link("Assets/real", "Assets/alias");
    link("Shared", "Assets/two");
    for _ in 0..3 {
        assert_eq!(codes(&project.sync().problems), ["unsupported", "unsupported", "duplicate-guid", "duplicate-guid"]);
        assert_eq!(project.snapshot(), before);
    }
    assert_eq!(project.write("Later/c.txt", "c").sync().added, 1);
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets only some users make symbolic links")]
fn a_sidecar_that_is_a_link_still_gives_its_guid() {
    let project = TestProject::with(["Assets/a.txt"]);
    let guid = Guid::random();
    project.write("Kept/a.gmeta", format!("guid: {guid}"));
    symlink(project.path("Kept/a.gmeta"), project.path("Assets/a.txt.gmeta"));
    assert_eq!((project.sync().problems, project.guid("Assets/a.txt")), (vec![], guid));
}

#[test]
fn a_change_that_leaves_a_folders_stamp_alone_is_still_seen() {
    let project = TestProject::with(["Game/Art/a.txt", "Game/Art/demo/ProjectSettings/x.asset"]);
    project.write("Assets.toml", "source_directories = ['Game/Art']");
    sync_until_nothing_is_read(project.db(), &SyncOptions::new());
    assert_eq!(project.write("Game/Art/demo/ProjectSettings/ProjectVersion.txt", "").sync().assets, 1);
    assert_eq!(project.write("Game/.ghostignore", "a.txt").sync().assets, 0);
}

#[test]
fn a_sidecar_that_names_an_unknown_handler_keeps_the_assets_edges() {
    let project = TestProject::with(["Assets/a.txt"]).synced();
    project.write("Assets/b.scene", format!("uses: {}", project.guid("Assets/a.txt"))).sync();
    let plain = project.text("Assets/b.scene.gmeta");
    assert_eq!(
        codes(&project.write("Assets/b.scene.gmeta", plain.clone() + "handler: Custom").sync().problems),
        ["unsupported"]
    );
    assert_eq!(project.db().users("Assets/a.txt").unwrap().len(), 1);
    assert_eq!(project.write("Assets/b.scene.gmeta", plain).sync().problems, []);
}

#[test]
fn one_projects_library_is_refused_to_another() {
    let [one, other] = [(); 2].map(|()| TestProject::with(["Assets/a.txt"]));
    let open = |project: &TestProject, library| OpenOptions::new().library(library).open(project.root());
    open(&one, one.outside("library")).unwrap().sync().unwrap();
    assert!(open(&other, one.outside("library")).unwrap_err().to_string().contains("is the library of"));
    assert!(open(&other, other.path("Assets")).unwrap_err().to_string().contains("holds sources"));
}

#[test]
fn files_that_were_in_the_library_folder_stay_visible_to_git() {
    let project = TestProject::with(["Assets/a.png", "Library/mine.c"]).synced();
    assert_eq!(project.commit().git(&["ls-files", "Library"]), "Library/mine.c\n");
}

#[test]
fn an_editor_may_call_the_library_from_its_own_rayon_pool() {
    let paths = Vec::from_iter((0..64).map(|number| format!("Assets/{number}/a.txt")));
    let project = TestProject::with(paths.iter().map(String::as_str));
    let guids: Vec<_> = paths.par_iter().map(|path| project.db().ensure_guid(path).unwrap()).collect();
    assert_eq!(guids, Vec::from_iter(paths.iter().map(|path| project.guid(path))));
}
