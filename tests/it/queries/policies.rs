//! `[[policies]]`, as `check` applies them.

use crate::engines::fixtures::{import, using};
use crate::support::{TestProject, png};

const NO_PROTOTYPES: &str = "[[policies]]\nname = \"No prototypes\"\nforbid = \"in:Assets/Game uses:Assets/Proto\"\n";

/// `severity code path` for each problem.
fn check(project: &TestProject, arguments: &[&str]) -> Vec<String> {
    let answer = project.json(&[&["check", "--code", "policy,unsupported"], arguments].concat());
    let describe = |problem: &serde_json::Value| {
        ["severity", "code", "path"].map(|field| problem[field].as_str().unwrap()).join(" ")
    };
    answer["problems"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_forbidden_search_fails_check_in_every_kind_of_project() {
    let native = TestProject::new();
    native.write("Assets.toml", NO_PROTOTYPES).document("Proto/box.yaml", 0, &[]);
    native.document("Game/bad.yaml", 0, &["Proto/box.yaml"]).document("Game/good.yaml", 0, &[]);
    assert_eq!(check(&native, &[]), ["error policy Assets/Game/bad.yaml"]);
    native.cli(&["check"]).assert().code(1);
    native.write("Assets.toml", format!("{NO_PROTOTYPES}[check]\npolicy = \"warning\"\n"));
    native.cli(&["check"]).assert().success();

    let unity = TestProject::unity();
    unity.write("Assets.toml", NO_PROTOTYPES).leaves(&["Assets/Proto/box.txt"]);
    unity.asset("Assets/Game/bad.asset", using(&["Assets/Proto/box.txt"]));
    assert_eq!(check(&unity, &[]), ["error policy Assets/Game/bad.asset"]);

    let godot = TestProject::godot();
    godot.write("Assets.toml", "[[policies]]\nforbid = \"compress/mode=0\"\n");
    godot.write("a.png", png(2, 2, 1)).write("a.png.import", import("uid://b", "compress/mode=0"));
    assert_eq!(check(&godot, &[]), ["error policy a.png"]);
}

#[test]
fn a_budget_counts_all_that_an_asset_pulls_in_and_a_pointer_as_its_file() {
    let project = TestProject::new();
    project.write("Assets.toml", "[[policies]]\nname = \"Levels\"\nassets = \"level\"\nmax_total = \"1 KB\"\n");
    project.document("level1.yaml", 100, &["a.yaml"]).document("level2.yaml", 101, &["a.yaml"]);
    project.document("a.yaml", 124, &["b.yaml"]).document("b.yaml", 800, &[]);
    project.document("level3.yaml", 100, &["big.bin"]).document("big.bin", 0, &[]);
    let oid = "0".repeat(64);
    project
        .write("Assets/big.bin", format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 5000\n"));

    assert_eq!(check(&project, &[]), ["error policy Assets/level2.yaml", "error policy Assets/level3.yaml"]);
    assert_eq!(project.fresh().size("Assets/level3.yaml").unwrap().total, 5100);
}

#[test]
fn a_revision_is_held_to_its_own_policies_and_an_old_breach_is_not_new() {
    let project = TestProject::new();
    project.document("Proto/box.yaml", 0, &[]).document("Game/old.yaml", 200, &["Proto/box.yaml"]).commit();
    let budget = "[[policies]]\nassets = \"old.yaml\"\nmax_total = 100\n";
    project.write("Assets.toml", format!("{NO_PROTOTYPES}{budget}")).commit();
    project.document("Game/old.yaml", 300, &["Proto/box.yaml"]).document("Game/new.yaml", 0, &["Proto/box.yaml"]);

    assert!(check(&project, &["--at", "HEAD~"]).is_empty());
    assert_eq!(check(&project, &["--at", "HEAD"]), ["error policy Assets/Game/old.yaml"; 2]);
    assert_eq!(check(&project, &["--since", "HEAD"]), ["error policy Assets/Game/new.yaml"]);
    assert_eq!(check(&project, &["--since", "HEAD~", "--at", "HEAD"]).len(), 2);
}

#[test]
fn a_slip_in_a_policy_never_lets_everything_through() {
    let project = TestProject::with(["Assets/a.png"]);
    let outcome = |search: &str| {
        project.write("Assets.toml", format!("[[policies]]\nforbid = \"{search}\"\n"));
        check(&project, &[])
    };
    for search in
        ["widht>2", "-widht>2", "size>big", "lable:x", "t:picture", "uses:Assets/Gone", "is:failed", "width > 2"]
    {
        assert_eq!(outcome(search), ["error policy Assets.toml"], "{search}");
    }
    assert_eq!(outcome("in:Assets/Gone"), ["warning unsupported Assets.toml"]);
    assert!(outcome("label:draft OR ext:psd").is_empty());
}

#[test]
fn a_policy_that_is_half_written_is_refused_with_its_line() {
    let project = TestProject::new();
    let wrong = [
        ("assets = \"a\"", "line 1: a policy needs"),
        ("forbid = \"a\"\nmax_total = 1", "line 1: a policy needs"),
        ("forbid = \" \"", "line 2: `forbid` must be a search"),
        ("forbids = \"a\"", "did you mean `forbid`"),
        ("assets = \"a\"\nmax_total = \"1,5 GB\"", "line 3: `max_total` must be a size"),
        ("forbid = \"a\"\n[[policies]]\nforbid = \"a\"", "line 3: two policies"),
    ];
    for (table, said) in wrong {
        project.write("Assets.toml", format!("[[policies]]\n{table}\n"));
        let output = project.cli(&["check"]).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(said), "{output:?}");
    }
}
