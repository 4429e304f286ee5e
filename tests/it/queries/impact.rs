//! `impact` and `check --since`.

use assetdb::{ChangeKind, Error};
use serde_json::json;

use super::texts;
use crate::engines::fixtures::{NONE, guid, meta, scene, using};
use crate::support::{TestProject, codes};

/// A committed Unity project in which a scene needs a texture through a material.
fn committed() -> TestProject {
    let project = TestProject::unity();
    project.asset("Assets/wood.psd", "wood").asset("Assets/wood.mat", using(&["Assets/wood.psd"]));
    project.asset("Assets/forest.unity", using(&["Assets/wood.mat"])).asset("Assets/cave.unity", using(&[])).commit();
    project
}

#[test]
fn a_changed_texture_affects_every_scene_that_needs_it() {
    let project = committed();
    project.write("Assets/wood.psd", "darker wood").commit().write("Assets/cave.unity", "not committed");

    let impact = project.json(&["impact", "HEAD~1", "HEAD"]);

    assert_eq!(impact["changed"], json!(["Assets/wood.psd"]));
    assert_eq!(impact["affected"], json!(["Assets/forest.unity", "Assets/wood.mat"]));
    assert_eq!((&impact["scenes"], &impact["bytes_gained"]), (&json!(["Assets/forest.unity"]), &json!(7)));
    assert_eq!((&impact["broken"], &impact["guid_changed"]), (&json!([]), &json!([])));
    assert!(!project.exists("Library") && project.text("Assets/cave.unity") == "not committed");
}

#[test]
fn an_importer_setting_is_a_change_and_a_move_breaks_nothing() {
    let project = committed();
    project.write("Assets/wood.psd.meta", meta("Assets/wood.psd", "TextureImporter:\n  maxTextureSize: 64\n"));
    project.rename("Assets/cave.unity", "Assets/mine.unity").rename("Assets/cave.unity.meta", "Assets/mine.unity.meta");

    let impact = project.db().impact("HEAD", None).unwrap();

    let changes: Vec<_> = impact.changes.iter().map(|change| (change.path.as_str(), change.kind)).collect();
    assert_eq!(changes, [("Assets/mine.unity", ChangeKind::Moved), ("Assets/wood.psd", ChangeKind::Modified)]);
    assert_eq!((impact.broken, impact.guid_changed), (vec![], vec![]));
}

#[test]
fn a_deleted_asset_breaks_its_users_and_affects_theirs() {
    let project = committed();
    project.delete("Assets/wood.psd");

    let impact = project.json(&["impact", "HEAD"]);

    let broken = &impact["broken"][0];
    assert_eq!(
        json!([broken["from"], broken["ref"], broken["was"]]),
        json!(["Assets/wood.mat", guid("Assets/wood.psd"), "Assets/wood.psd"])
    );
    assert_eq!(
        (&impact["affected"], &impact["bytes_gained"]),
        (&json!(["Assets/forest.unity", "Assets/wood.mat"]), &json!(-4))
    );
}

#[test]
fn a_file_moved_without_its_meta_has_a_new_guid_and_the_break_says_where_it_went() {
    let project = committed();
    project.delete("Assets/wood.psd").asset("Assets/Art/wood.psd", "wood").commit();

    let impact = project.db().impact("HEAD~1..HEAD", None).unwrap();

    assert_eq!(texts(&impact.guid_changed), ["Assets/Art/wood.psd"]);
    let line = format!(
        "- `Assets/wood.mat:5` refers to `{}`, which was `Assets/wood.psd` and is now `Assets/Art/wood.psd`\n",
        guid("Assets/wood.psd")
    );
    assert!(impact.markdown().contains(&line), "{}", impact.markdown());
    project.cli(&["impact", "HEAD~1", "HEAD", "--format", "markdown"]).assert().success().stdout(impact.markdown());
}

#[test]
fn regenerated_and_swapped_guids_are_both_reported() {
    let project = committed();
    project.write("Assets/wood.psd.meta", meta("regenerated", ""));
    project
        .write("Assets/cave.unity.meta", meta("Assets/forest.unity", ""))
        .write("Assets/forest.unity.meta", meta("Assets/cave.unity", ""));

    let impact = project.db().impact("HEAD", None).unwrap();

    assert_eq!(texts(&impact.guid_changed), ["Assets/cave.unity", "Assets/forest.unity", "Assets/wood.psd"]);
}

#[test]
fn line_end_conversion_and_ignored_files_are_no_change_and_the_index_is_left_alone() {
    let project = committed();
    project.write(".gitattributes", "*.mat text eol=crlf\n").write(".gitignore", "local.txt\n").commit();
    project.remove("Assets/wood.mat").git(&["checkout", "Assets/wood.mat"]);
    project.write("Assets/local.txt", "mine").write("Assets/wood.psd", "wood");
    let index = project.read(".git/index");

    assert!(project.text("Assets/wood.mat").contains('\r'));
    assert_eq!(project.db().impact("HEAD", None).unwrap().changes, []);
    assert_eq!(project.db().check_since("HEAD").unwrap(), []);
    assert!(project.read(".git/index") == index);
}

#[test]
fn an_lfs_pointer_weighs_as_much_as_its_file() {
    let project = committed();
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 5000000\n", "a".repeat(64));
    project.asset("Assets/sky.exr", pointer).commit();

    assert_eq!(project.db().impact("HEAD~1", Some("HEAD")).unwrap().bytes_gained, 5_000_000);
}

#[test]
fn three_dots_leave_out_what_the_other_branch_did_even_in_a_subfolder() {
    let project = TestProject::bare();
    project
        .write("game/project.godot", "")
        .write("game/a.gd", "")
        .write("game/a.tscn", scene(&[r#"path="a.gd""#]))
        .commit();
    project.git(&["checkout", "-q", "-b", "feature"]);
    project.write("game/a.gd", "pass").write("README", "outside").commit().git(&["checkout", "-q", "main"]);
    project.write("game/b.gd", "").commit();

    let impact = project.json(&["-C", "game", "impact", "main...feature"]);

    assert_eq!((&impact["changed"], &impact["scenes"]), (&json!(["a.gd"]), &json!(["a.tscn"])));
}

#[test]
fn a_huge_change_with_odd_names_still_fits_one_comment() {
    let project = committed();
    for number in 0..400 {
        project.write(&format!("Assets/`{number}{}.txt", "-long".repeat(40)), "");
    }

    let markdown = project.db().impact("HEAD", None).unwrap().markdown();

    assert!(markdown.len() < 65_536 && markdown.contains("- `` Assets/`0-long") && markdown.contains(" more\n"));
}

#[test]
fn an_unknown_revision_or_no_repository_is_said_plainly() {
    assert!(matches!(committed().db().impact("nope", None), Err(Error::Git(message)) if message.contains("`nope`")));
    TestProject::unity().cli(&["impact", "HEAD"]).assert().code(2);
}

#[test]
fn old_problems_pass_even_when_their_file_or_line_moves() {
    let project = committed();
    project.asset("Assets/old.mat", using(&["lost"])).commit();

    project.write("Assets/old.mat", using(&["Assets/wood.psd", "lost"]));
    project.rename("Assets/old.mat", "Assets/new.mat").rename("Assets/old.mat.meta", "Assets/new.mat.meta");

    project.cli(&["check"]).assert().code(1);
    project.cli(&["check", "--since", "HEAD"]).assert().success();
    project.write("Assets/new.mat", using(&["lost", "lost too"]));
    assert_eq!(
        project.db().check_since("HEAD").unwrap().iter().map(|problem| problem.line).collect::<Vec<_>>(),
        [Some(6)]
    );
}

#[test]
fn a_guid_that_the_revision_had_is_never_taken_for_a_packages() {
    let project = committed();
    project.write("Packages/manifest.json", r#"{"dependencies": {"com.studio.kit": "1.0.0"}}"#).commit();

    project.delete("Assets/wood.mat").write("Assets/cave.unity", using(&["in the kit"]));

    assert_eq!(codes(&project.db().check_since("HEAD").unwrap()), ["external-reference", "missing-reference"]);
    project.cli(&["check", "--since", "HEAD"]).assert().code(1);
}

#[test]
fn in_a_native_project_any_guid_that_the_revision_had_is_a_reference() {
    let project = TestProject::new();
    project.document("a.scene", 0, &["b.mat", "an entity"]).document("b.mat", 0, &[]).commit();

    project.remove("Assets/b.mat").remove("Assets/b.mat.gmeta").commit();

    assert_eq!(project.findings(), NONE);
    let problems = project.db().check_since("HEAD~1").unwrap();
    assert!(problems.len() == 1 && problems[0].message.contains("It was Assets/b.mat"), "{problems:?}");
    assert_eq!(texts(&project.db().impact("HEAD~1", None).unwrap().affected), ["Assets/a.scene"]);
}
