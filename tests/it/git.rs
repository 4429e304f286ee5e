//! Git as teams use it: merges, sparse checkouts, submodules, and a git that cannot work.

use assetdb::{FixOptions, Guid};

use crate::support::{TestProject, codes};

const SIDECAR: &str = "Assets/a.png.gmeta";
const GUID: Guid = Guid::from_bytes([9; 16]);

fn said(project: &TestProject, arguments: &[&str]) -> String {
    let output = project.cli(arguments).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// Branch `two` is checked out, and `one` waits to be merged. Each changed the sidecar, and added a file.
fn diverged(base: &str, one: &str, two: &str) -> TestProject {
    let project = TestProject::with(["Assets/a.png"]);
    project.write(SIDECAR, format!("guid: {GUID}\n{base}")).db().lock().unwrap();
    project.commit();
    for (branch, text) in [("one", one), ("two", two)] {
        project.git(&["checkout", "-qb", branch, "main"]);
        project.write(SIDECAR, format!("guid: {GUID}\n{text}")).write(&format!("Assets/{branch}.txt"), branch).sync();
        project.commit();
    }
    project
}

/// Returns whether the merge was clean.
fn merge(project: &TestProject) -> bool {
    let mut git = std::process::Command::new("git");
    git.current_dir(project.root()).env("GIT_CONFIG_GLOBAL", project.outside("no-config"));
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid", "merge", "--no-edit", "one"]);
    git.output().unwrap().status.success()
}

fn with_driver(project: TestProject) -> TestProject {
    let driver = format!("'{}' merge-driver %O %A %B %P", env!("CARGO_BIN_EXE_assetdb"));
    project.git(&["config", "merge.assetdb.driver", &driver]);
    project.write(".git/info/attributes", "*.gmeta merge=assetdb\nAssetRegistry.ron merge=assetdb\n");
    project
}

fn with_compatible_changes() -> TestProject {
    diverged(
        "labels: [wip]\nsettings:\n  maxSize: 64\n  isSRGB: false\n",
        "labels: []\nsettings:\n  maxSize: 128\n",
        "labels: [wip, hero]\nsettings:\n  maxSize: 64\n  wrapMode: Clamp\n  isSRGB: false\n",
    )
}

fn assert_has_both_changes(project: &TestProject) {
    let merged = format!("guid: {GUID}\nlabels: [hero]\nsettings:\n  maxSize: 128\n  wrapMode: Clamp\n");
    assert_eq!(project.text(SIDECAR), merged);
}

#[test]
fn fix_revives_no_removed_label_and_drops_no_teammates_setting() {
    for is_staged in [false, true] {
        let project = with_compatible_changes();
        assert!(!merge(&project));
        if is_staged {
            project.git(&["add", "-A"]);
        }
        project.db().fix(&FixOptions::new()).unwrap();
        assert_has_both_changes(&project);
    }
}

#[test]
fn the_merge_driver_merges_sidecars_and_the_registry() {
    let project = with_driver(with_compatible_changes());
    assert!(merge(&project));
    assert_has_both_changes(&project);
    assert_eq!(project.db().check().unwrap(), []);
}

#[test]
fn the_merge_driver_leaves_a_true_conflict_to_a_person() {
    let project = with_driver(diverged("", "settings:\n  maxSize: 2\n", "settings:\n  maxSize: 4\n"));
    assert!(!merge(&project));
    let text = project.text(SIDECAR);
    assert!(["<<<<<<<", "maxSize: 2", "maxSize: 4"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_neither_lost_nor_a_break() {
    for has_registry in [true, false] {
        let project = TestProject::with(["Assets/in/a.txt", "Assets/out/wood.png"]).synced();
        let dependency = format!("guid: {GUID}\ndependencies: [{}]\n", project.guid("Assets/out/wood.png"));
        project.write("Assets/in/a.txt.gmeta", dependency);
        project.write("Assets/in/a.mtl", "newmtl a\nmap_Kd ../out/wood.png\n").sync();
        if has_registry {
            project.db().lock().unwrap();
        }
        project.commit().git(&["sparse-checkout", "set", "Assets/in"]);
        assert_eq!((project.sync().problems, project.db().check().unwrap()), (vec![], vec![]));
        if has_registry {
            project.db().lock().unwrap();
        }
        assert_eq!(project.git(&["status", "--porcelain"]), "");
    }
}

/// A root and two files that it does not use are checked out. The files in `Assets/out` are not.
fn sparse(absent: &[(&str, &str)]) -> TestProject {
    let project = TestProject::with(["Assets/in/main.scene", "Assets/in/wood.png", "Assets/in/old.scene"]);
    project.write("Assets.toml", "roots = ['Assets/in/main.scene']");
    for (name, text) in absent {
        project.write(&format!("Assets/out/{name}"), text);
    }
    project.write("Docs/plan.json", "{}").sync();
    project.commit().git(&["sparse-checkout", "set", "Assets/in"]);
    project.synced()
}

fn in_doubt(project: &TestProject) -> Vec<String> {
    project.db().unused(&[]).unwrap().in_doubt.iter().map(ToString::to_string).collect()
}

#[test]
fn what_a_sparse_checkout_leaves_out_may_use_what_is_here() {
    let material = "newmtl a\nmap_Kd ../in/wood.png\n";
    let project = sparse(&[("a.mtl", material), ("b.mtl", material)]);

    assert_eq!(in_doubt(&project), ["Assets/in/wood.png"]);
    let refusal = project.db().rm("Assets/in/wood.png").unwrap_err().to_string();
    assert!(refusal.contains("Assets/out/a.mtl") && refusal.contains("1 more"), "{refusal}");
    let warnings = project.db().mv("Assets/in/wood.png", "Assets/in/oak.png").unwrap().problems;
    assert_eq!(Vec::from_iter(warnings.iter().map(|problem| &problem.path)), ["Assets/out/a.mtl"]);
    project.db().rm("Assets/in/old.scene").unwrap();
}

#[test]
fn the_sidecar_of_what_is_not_checked_out_is_no_orphan() {
    let project = TestProject::with(["Assets/in/a.txt", "Assets/in/b.txt", "Assets/in/gone.txt"]).synced();
    project.remove("Assets/in/gone.txt");
    project.commit().git(&["sparse-checkout", "set", "--no-cone", "/*", "!/Assets/in/b.txt"]);
    let orphans = project.db().check().unwrap().into_iter().map(|problem| problem.path);
    assert_eq!(Vec::from_iter(orphans), ["Assets/in/gone.txt.gmeta"]);
    project.cli(&["fix", "--orphans"]).assert().success();
    assert!(project.exists("Assets/in/b.txt.gmeta") && !project.exists("Assets/in/gone.txt.gmeta"));

    // A cone leaves out a folder, and keeps the files beside it.
    let project = TestProject::unity();
    for (number, path) in ["Assets/In", "Assets/In/a.txt", "Assets/Out", "Assets/Out/b.txt"].iter().enumerate() {
        project.write(&format!("{path}.meta"), format!("fileFormatVersion: 2\nguid: {:032x}\n", number + 0xa1));
    }
    project.write("Assets/In/a.txt", "a").write("Assets/Out/b.txt", "b");
    project.commit().git(&["sparse-checkout", "set", "Assets/In", "ProjectSettings"]);
    project.cli(&["--write", "fix", "--orphans"]).assert().success();
    assert!(project.exists("Assets/Out.meta") && !project.exists("Assets/Out"));
}

#[test]
fn a_pack_from_a_sparse_checkout_says_what_it_lacks() {
    let project = sparse(&[("hit.ogg", "sound")]);
    let output = project.outside("pack");
    let warning = said(&project, &["pack", "-o", output.to_str().unwrap()]);
    assert!(warning.contains("Assets/out/hit.ogg: it is not checked out"), "{warning}");
    let quiet = said(&project, &["pack", "-o", output.to_str().unwrap(), "--exclude", "Assets/out"]);
    assert!(!quiet.contains("warning") && !quiet.contains("error"), "{quiet}");
}

#[test]
fn an_absent_file_hides_only_what_it_or_its_sidecar_can_refer_to() {
    let harmless = [("hit.ogg", "sound"), ("README.md", "Sounds"), (".hidden.json", "{}")];
    assert_eq!(in_doubt(&sparse(&harmless)), [""; 0]);

    let sidecar = format!("guid: {GUID}\ndependencies: [{}]\n", Guid::from_bytes([7; 16]));
    let project = sparse(&[harmless[0], ("hit.ogg.gmeta", &sidecar)]);
    assert_eq!(in_doubt(&project), ["Assets/in/old.scene", "Assets/in/wood.png"]);
    assert_eq!(project.db().mv("Assets/in/wood.png", "Assets/in/oak.png").unwrap().problems, []);
}

#[test]
fn a_submodule_that_is_not_cloned_may_use_anything() {
    let project = with_submodule();
    project.git(&["submodule", "-q", "deinit", "Assets/Art"]);
    let refusal = project.db().rm("Assets/m.obj").unwrap_err().to_string();
    assert!(refusal.contains("Assets/Art: this submodule is not cloned"), "{refusal}");
}

fn with_submodule() -> TestProject {
    let art = TestProject::bare();
    art.write("a.mtl", "newmtl a\n").write("a.mtl.gmeta", format!("guid: {GUID}\n")).commit();
    let project = TestProject::new();
    project.write("Assets/m.obj", "mtllib Art/a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").commit();
    let source = art.root().to_str().unwrap();
    project.git(&["-c", "protocol.file.allow=always", "submodule", "-q", "add", source, "Assets/Art"]);
    project.db().lock().unwrap();
    project.commit();
    project
}

#[test]
fn revisions_look_into_submodules() {
    let project = with_submodule();
    project.cli(&["check", "--at", "HEAD"]).assert().success();
    assert_eq!(project.json(&["impact", "HEAD"])["affected"], serde_json::json!([]));
    project.write("Assets/Art/a.mtl", "newmtl b\n");
    assert_eq!(project.json(&["impact", "HEAD"])["affected"], serde_json::json!(["Assets/m.obj"]));
    project.write("Assets/Art/a.mtl", "newmtl b\nmap_Kd gone.png\n");
    assert_eq!(codes(&project.db().check_since("HEAD").unwrap()), ["stale-registry", "missing-reference"]);
}

#[test]
fn a_submodule_that_is_not_cloned_stays_in_the_registry() {
    let project = with_submodule();
    project.git(&["submodule", "-q", "deinit", "Assets/Art"]);
    project.sync();
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.cli(&["check", "--at", "HEAD"]).assert().success();
}

#[test]
fn a_lock_in_a_submodule_holds_back_sidecars_and_is_named() {
    let project = with_submodule();
    let report = project.write(".git/modules/Assets/Art/index.lock", "").write("Assets/Art/new.txt", "new").sync();
    assert!(!project.exists("Assets/Art/new.txt.gmeta"));
    assert!(report.notes.iter().any(|note| note.contains("index.lock")), "{:?}", report.notes);
}

#[test]
fn gits_own_error_is_passed_on() {
    let project = TestProject::with(["Assets/a.txt"]).synced();
    assert!(said(project.commit(), &["check", "--at", "nowhere"]).contains("no revision `nowhere`"));
    project.write(".git/config", "[broken");
    for command in [["check", "--at", "HEAD"].as_slice(), &["impact", "main...HEAD"]] {
        let said = said(&project, command);
        assert!(said.contains("bad config") && !said.contains("shallow"), "{said}");
    }
}

#[test]
fn init_notices_converted_line_ends_and_offers_the_merge_driver() {
    let project = TestProject::new();
    project.write("Assets/a.txt", "one\ntwo\n").commit().remove("Assets/a.txt");
    project.git(&["-c", "core.autocrlf=true", "checkout", "--", "Assets"]);
    let said = said(&project, &["init"]);
    assert!(said.contains("Assets/a.txt has CRLF") && said.contains("merge.assetdb.driver"), "{said}");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the volume takes both forms for one name")]
fn a_tracked_sidecar_is_known_in_either_unicode_form() {
    let project = TestProject::with(["Assets/orc/a.txt"]).synced();
    project.copy_dir("Assets/orc", "Assets/caf\u{e9}").commit().rename("Assets/caf\u{e9}", "Assets/cafe\u{301}");
    assert_eq!(codes(&project.sync().problems), ["duplicate-guid", "duplicate-guid"]);
}

#[test]
fn fix_asks_git_no_more_often_for_many_damaged_sidecars_than_for_one() {
    let git_commands = |count: usize| {
        let paths = Vec::from_iter((0..count).map(|number| format!("Assets/{number}.txt")));
        let project = TestProject::with(paths.iter().map(String::as_str)).synced().closed();
        let good = project.commit().snapshot();
        paths.iter().for_each(|path| _ = project.write(&format!("{path}.gmeta"), ""));
        project.commit().remove("Library");
        project.cli(&["fix"]).env("GIT_TRACE", project.outside("trace")).assert().success();
        assert_eq!(project.snapshot(), good);
        std::fs::read_to_string(project.outside("trace")).unwrap().lines().count()
    };
    assert_eq!(git_commands(1), git_commands(20));
}
