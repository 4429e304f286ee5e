//! References into packages, apart from real breaks.

use super::fixtures::{NONE, meta, pointer, yaml};
use crate::support::TestProject;

const SCRIPT: i64 = 11500000;
const TEXTURE: i64 = 2800000;
const LIGHTING: i64 = 112000000;

/// A project that lists `packages`, and whose scene points at each of `targets`.
fn project(packages: &[&str], targets: &[(i64, &str)]) -> TestProject {
    let project = TestProject::unity();
    let entries: String = packages.iter().map(|entry| format!("{entry},\n")).collect();
    project.write(
        "Packages/manifest.json",
        format!("{{\"dependencies\": {{\"com.unity.modules.ui\": \"1.0.0\",\n{entries}}}}}"),
    );
    let fields: Vec<_> = targets.iter().map(|(file_id, path)| format!("  - {}", pointer(*file_id, path))).collect();
    project.asset("Assets/main.unity", yaml(&fields.join("\n")));
    project
}

/// The lines of the references that are called broken, and of those called external.
fn verdicts(project: &TestProject) -> [Vec<u32>; 2] {
    let problems = project.db().check().unwrap();
    ["missing-reference", "external-reference"].map(|code| {
        problems.iter().filter(|problem| problem.code.as_str() == code).filter_map(|problem| problem.line).collect()
    })
}

const UGUI: &str = r#""com.unity.ugui": "1.0.0""#;
const KIT: &str = r#""com.studio.kit": "2.0.0""#;

#[test]
fn a_script_from_an_absent_package_does_not_fail_the_check() {
    let project = project(&[UGUI], &[(SCRIPT, "Image.cs")]);

    assert_eq!(verdicts(&project), [vec![], vec![5]]);
    project.cli(&["check"]).assert().success();
}

#[test]
fn with_no_package_absent_every_unresolved_guid_is_a_break() {
    assert_eq!(verdicts(&project(&[], &[(SCRIPT, "Lost.cs")])), [vec![5], vec![]]);
}

#[test]
fn what_the_absent_packages_could_not_hold_is_a_break() {
    let targets = [(SCRIPT, "Image.cs"), (TEXTURE, "a.png"), (LIGHTING, "LightingData.asset")];

    assert_eq!(verdicts(&project(&[UGUI], &targets)), [vec![6, 7], vec![5]]);
    assert_eq!(verdicts(&project(&[UGUI, KIT], &targets)), [vec![7], vec![5, 6]]);
}

#[test]
fn a_packages_own_settings_asset_may_point_at_its_textures() {
    let project = project(&[UGUI], &[]);
    let fields =
        format!("  m_Script: {}\n  noise: {}", pointer(SCRIPT, "PostProcessData.cs"), pointer(TEXTURE, "noise.png"));
    project.asset("Assets/PostProcess.asset", yaml(&fields));

    assert_eq!(verdicts(&project), [vec![], vec![5, 6]]);
}

#[test]
fn the_package_cache_and_local_packages_settle_the_question() {
    let targets = [(SCRIPT, "Image.cs"), (SCRIPT, "Kit.cs"), (SCRIPT, "Lost.cs")];
    let project = project(&[UGUI, r#""com.studio.kit": "file:../../kit""#], &targets);
    project.write("Library/PackageCache/com.unity.ugui@1.0.0/Runtime/Image.cs.meta", meta("Image.cs", ""));
    project.write("../kit/package.json", "{}").write("../kit/Kit.cs.meta", meta("Kit.cs", ""));

    assert_eq!(verdicts(&project), [vec![7], vec![]]);
}

#[test]
fn git_history_tells_a_deleted_script_from_a_packages() {
    let project = project(&[KIT], &[(SCRIPT, "Assets/Door.cs"), (SCRIPT, "Kit.cs")]);
    project.leaves(&["Assets/Door.cs"]).commit().delete("Assets/Door.cs");
    assert_eq!(verdicts(&project), [vec![5], vec![6]], "before the deletion is committed");

    project.commit().leaves(&["Assets/later.txt"]).commit();

    assert_eq!(verdicts(&project), [vec![5], vec![6]]);
    assert!(project.db().check().unwrap()[0].message.contains("It was Assets/Door.cs"));
}

#[test]
fn a_script_that_moved_into_a_package_is_not_called_deleted() {
    let project = project(&[], &[(SCRIPT, "Assets/Tween.cs")]);
    project.leaves(&["Assets/Tween.cs"]).commit();

    project
        .delete("Assets/Tween.cs")
        .write("Packages/manifest.json", format!("{{\"dependencies\": {{{KIT}}}}}"))
        .commit();

    assert_eq!(verdicts(&project), [vec![], vec![5]]);
}

#[test]
fn an_add_on_that_is_not_checked_out_is_external_but_a_hole_in_one_is_a_break() {
    let project = TestProject::godot();
    project.write(
        "a.gd",
        "const A = preload(\"res://addons/absent/a.gd\")\nconst B = preload(\"res://addons/here/b.gd\")\n",
    );
    project.write("addons/here/c.gd", "");
    assert_eq!(verdicts(&project), [vec![2], vec![1]]);

    project.write("addons/absent/a.gd", "").write("addons/here/b.gd", "");
    assert_eq!(project.findings(), NONE);
}
