//! How `check` tells of an engine's project, and what it can be asked for.

use super::fixtures::{NONE, guid, using};
use crate::support::TestProject;

/// What `check` prints, on both streams, and its exit code.
fn check(project: &TestProject, arguments: &[&str]) -> (String, Option<i32>) {
    let output = project.command(&["check"]).args(arguments).output().unwrap();
    (String::from_utf8([output.stdout, output.stderr].concat()).unwrap(), output.status.code())
}

/// Six users of one lost font, one of another, and an orphan that comes first by path.
fn with_lost_fonts() -> TestProject {
    let project = TestProject::unity();
    for number in 1..=6 {
        project.asset(&format!("Assets/{number}.prefab"), using(&["Assets/a.ttf"]));
    }
    project.asset("Assets/7.prefab", using(&["Assets/b.ttf"])).leaves(&["Assets/0.txt"]).remove("Assets/0.txt");
    project
}

#[test]
fn the_report_has_one_entry_for_each_cause() {
    let (text, code) = check(&with_lost_fonts(), &[]);

    assert_eq!((text.matches("[missing-reference]").count(), code), (2, Some(1)));
    for expected in ["Also in Assets/2.prefab:5", "Also in 2 more places", "7 errors from 2 causes, 1 warning"] {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_limit_keeps_errors_first_and_a_code_decides_the_exit() {
    let project = with_lost_fonts();

    let (limited, _) = check(&project, &["--limit", "1"]);
    let (orphans, code) = check(&project, &["--code", "orphan-sidecar,wrong-case"]);

    assert!(limited.starts_with("error: Assets/1.prefab") && limited.contains("and 2 more"), "{limited}");
    assert!(!orphans.contains("missing-reference") && orphans.contains("0.txt") && code == Some(0), "{orphans}");
    assert_eq!(check(&project, &["--limit", "0", "--json"]).1, Some(1));
    assert_eq!(check(&project, &["--code", "missing"]).1, Some(2));
}

#[test]
fn a_hook_sees_only_what_is_both_staged_and_new() {
    let project = with_lost_fonts();
    project.commit();
    project.asset("Assets/staged.prefab", using(&["Assets/c.ttf"])).git(&["add", "-A"]);
    project.asset("Assets/unstaged.prefab", using(&["Assets/d.ttf"]));
    let tree = project.git(&["write-tree"]);

    let (text, code) = check(&project, &["--since", "HEAD", "--at", tree.trim()]);

    assert!(text.contains("Assets/staged.prefab") && text.contains("1 error, 0 warnings") && code == Some(1), "{text}");
}

#[test]
fn a_meta_that_git_ignores_is_not_missing() {
    let project = TestProject::unity();
    project.leaves(&["Assets/Native/lib.rs"]).remove("Assets/Native/lib.rs.meta").commit();
    assert_eq!(project.findings(), ["missing-sidecar Assets/Native/lib.rs"]);

    project.write("Assets/Native/.gitignore", "*.meta\n");

    assert_eq!(project.findings(), NONE);
}

#[test]
fn after_a_move_without_its_meta_all_advice_is_to_bring_the_meta_along() {
    let project = TestProject::unity();
    project.leaves(&["Assets/a.txt"]).asset("Assets/Main.unity", using(&["Assets/a.txt"])).commit();

    project.rename("Assets/a.txt", "Assets/b.txt");

    let problems = project.db().check().unwrap();
    assert_eq!(problems.len(), 3);
    for problem in problems {
        assert!(problem.message.contains("Move Assets/a.txt.meta to Assets/b.txt.meta"), "{problem}");
    }
}

#[test]
fn an_assembly_that_unity_skips_is_only_a_warning() {
    let project = TestProject::unity();
    let gone = guid("Assets/Gone.asmdef");
    project.asset("Assets/A.asmdef", format!(r#"{{"name": "A", "references": ["GUID:{gone}"]}}"#));
    project.asset("Assets/B.asmref", format!(r#"{{"reference": "GUID:{gone}"}}"#));

    let severities = project.db().check().unwrap().into_iter().map(|problem| problem.severity.as_str());

    assert_eq!(Vec::from_iter(severities), ["warning", "error"]);
}

#[test]
fn a_revision_learns_from_its_history_that_a_lost_file_was_not_a_packages() {
    let project = TestProject::unity();
    project.write("Packages/manifest.json", r#"{"dependencies": {"com.example.absent": "1.0.0"}}"#);
    project.leaves(&["Assets/a.ttf"]).asset("Assets/Old.prefab", using(&["Assets/a.ttf"])).commit();
    project.delete("Assets/a.ttf").commit();
    project.asset("Assets/New.prefab", using(&["Assets/a.ttf"])).git(&["add", "-A"]);
    let tree = project.git(&["write-tree"]);

    let (at_head, _) = check(&project, &["--at", "HEAD"]);
    let (staged, _) = check(&project, &["--since", "HEAD", "--at", tree.trim()]);

    assert!(at_head.starts_with("error: Assets/Old.prefab") && at_head.contains("It was Assets/a.ttf"), "{at_head}");
    assert!(staged.starts_with("error: Assets/New.prefab") && !staged.contains("Old.prefab"), "{staged}");
}
