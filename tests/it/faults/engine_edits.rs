//! Each edit of a Unity or Godot project is killed, runs out of room and has a rename fail, at seeded points.

use std::collections::BTreeMap;

use super::sabotage::{Fault, run};
use crate::engines::{godot_edits, unity_edits};
use crate::support::TestProject;

/// Without the temporary files that a kill leaves, which both engines skip.
fn files_of(project: &TestProject) -> BTreeMap<String, Vec<u8>> {
    let mut files = project.snapshot();
    files.retain(|path, _| !path.ends_with("tmp"));
    files
}

/// Gives `judge` what each fault leaves of a copy of `project`.
fn after_each_fault(project: &TestProject, edit: &[&str], judge: impl Fn(&TestProject, &str)) {
    let arguments = [edit, &["--write"]].concat();
    // The catalog is made first, so that the faults fall in the edit.
    let indexed = || {
        let copy = project.fresh_clone();
        copy.cli(&["sync"]).output().unwrap();
        copy
    };
    for (fault, count) in [(Fault::Kill, 12), (Fault::Full, 3), (Fault::Rename, 3)] {
        let (_, total, _) = run(&arguments, &indexed(), fault, 0);
        let mut points: Vec<usize> = (1..=total).collect();
        fastrand::Rng::with_seed(7).shuffle(&mut points);
        let count = if std::env::var_os("ASSETDB_TEST_EVERY_FAULT").is_some() { total } else { count };
        assert!(total > 0 || fault != Fault::Kill);
        for point in points.into_iter().take(count) {
            let copy = indexed();
            let (code, _, said) = run(&arguments, &copy, fault, point);
            let case = format!("{edit:?} with {fault:?} at point {point} exited with {code} and said: {said}");
            assert!(code <= 2 || fault == Fault::Kill, "{case}");

            let left = files_of(&copy);
            copy.cli(&["sync"]).output().unwrap();
            assert!(files_of(&copy) == left, "a sync without --write changed the project: {case}");
            judge(&copy, &case);
        }
    }
}

/// No file may be torn, and `fix` and the same command again must leave what a run without a fault does.
fn assert_survives(project: &TestProject, edit: &[&str]) {
    let done = project.fresh_clone();
    done.edit(edit);
    let (before, after) = (files_of(project), files_of(&done));
    assert!(before != after);

    after_each_fault(project, edit, |copy, case| {
        for (path, bytes) in files_of(copy) {
            assert!(before.values().chain(after.values()).any(|whole| *whole == bytes), "{path} is torn: {case}");
        }
        copy.edit(&["fix", "--orphans"]);
        if files_of(copy) != after {
            copy.edit(edit);
        }
        assert!(files_of(copy) == after, "{:?}: {case}", files_of(copy).keys());
    });
}

#[test]
fn a_move_into_new_unity_folders_survives_any_fault() {
    assert_survives(&unity_edits::game(), &["mv", "Assets/Scenes", "Assets/Art/wood.png", "Assets/New/Place/"]);
}

#[test]
fn a_move_in_godot_survives_any_fault() {
    assert_survives(&godot_edits::game(), &["mv", "art/a.png", "art/main.tscn", "gfx/"]);
}

#[test]
fn replacing_and_merging_survive_any_fault() {
    assert_survives(&unity_edits::game(), &["replace", "Assets/Art/wood.png", "Assets/Art/Old/plank.png"]);
    assert_survives(&godot_edits::game(), &["dupes", "--merge"]);
}

#[test]
fn removing_and_labelling_survive_any_fault() {
    assert_survives(&unity_edits::game(), &["rm", "Assets/Art/Old"]);
    assert_survives(&unity_edits::game(), &["label", "add", "Assets/Art", "wood"]);
}

#[test]
fn fixing_survives_any_fault() {
    let project = godot_edits::game();
    project.rename("art/a.png", "a.png");

    assert_survives(&project, &["fix"]);
}

#[test]
fn a_copy_that_is_cut_short_harms_no_original_and_shares_no_id() {
    for (project, from, to) in
        [(unity_edits::game(), "Assets/Art", "Assets/Copy"), (godot_edits::game(), "art", "copy")]
    {
        let before = files_of(&project);

        after_each_fault(&project, &["cp", from, to], |copy, case| {
            let mut files = files_of(copy);
            files.retain(|path, _| !path.starts_with(to));
            assert!(files == before, "{case}");
            let is_harm =
                |finding: &String| finding.starts_with("duplicate-guid") || finding.starts_with("bad-sidecar");
            assert!(!copy.findings().iter().any(is_harm), "{case}");
        });
    }
}
