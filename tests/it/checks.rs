//! `check`, `fix`, `lock` and the registry.

use assetdb::{Error, FixOptions, Guid, Severity};

use crate::support::{TestProject, codes, png};

const ONE: &str = "11111111-c3f0-431b-bcea-132c88ab0c3f";
const TWO: &str = "22222222-c3f0-431b-bcea-132c88ab0c3f";
const REGISTRY: &str = "AssetRegistry.ron";
const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\nsize 12345\n";

fn findings(project: &TestProject) -> Vec<String> {
    project.db().check().unwrap().iter().map(|problem| format!("{} {}", problem.code, problem.path)).collect()
}

fn locked(project: TestProject) -> TestProject {
    project.db().lock().unwrap();
    project
}

fn fix(project: &TestProject) -> assetdb::Edited {
    project.db().fix(&FixOptions::new()).unwrap()
}

fn assert_mended(project: &TestProject) {
    assert_eq!(findings(project), [""; 0]);
    assert_eq!(fix(project).steps, []);
    project.sync();
    project.assert_equals_fresh_rebuild();
}

/// Adds a picture of its own whose sidecar claims `ONE`.
fn add_claimant(project: &TestProject, path: &str) {
    let seed = path.bytes().map(u32::from).sum();
    project.write(path, png(4, 4, seed)).write(&format!("{path}.gmeta"), format!("guid: {ONE}\nlabels: [kept]\n"));
}

/// A scene that uses `ONE`, which `Assets/z.png` has.
fn scene_with_original() -> TestProject {
    let project = TestProject::new();
    add_claimant(&project, "Assets/z.png");
    project.write("Assets/a.scene", format!("sky: {ONE}\n")).write("Assets/a.scene.gmeta", format!("guid: {TWO}\n"));
    project
}

#[test]
fn a_file_committed_without_its_sidecar_fails_check_which_writes_nothing() {
    let project = TestProject::with(["Assets/a.png"]).synced().fresh_clone();
    project.cli(&["check"]).assert().success().stdout("").stderr("");
    let before = project.write("Assets/b.png", png(4, 4, 9)).snapshot();

    project.cli(&["check"]).assert().code(1);

    let problem = &project.json(&["check"])["problems"][0];
    assert_eq!(
        [&problem["code"], &problem["severity"], &problem["path"]],
        ["missing-sidecar", "error", "Assets/b.png"]
    );
    assert!(project.snapshot() == before && !project.exists("Library"));
}

#[test]
fn check_is_not_fooled_by_what_the_local_catalog_remembers() {
    let project = TestProject::with(["Assets/orc/a.png"]).synced();
    project.copy_dir("Assets/orc", "Assets/elf").db().refresh().unwrap();
    assert_eq!(findings(&project), ["duplicate-guid Assets/elf/a.png", "duplicate-guid Assets/orc/a.png"]);
}

#[test]
fn a_project_sets_the_severity_of_each_code() {
    let project = TestProject::with(["Assets/new.txt"]);
    project.write("Assets/gone.png.gmeta", format!("guid: {ONE}\n"));
    let graded = || {
        Vec::from_iter(project.db().check().unwrap().iter().map(|problem| (problem.code.as_str(), problem.severity)))
    };
    assert_eq!(graded(), [("orphan-sidecar", Severity::Warning), ("missing-sidecar", Severity::Error)]);

    project.write("Assets.toml", "[check]\norphan-sidecar = \"error\"\nmissing-sidecar = \"off\"\n");
    assert_eq!(graded(), [("orphan-sidecar", Severity::Error)]);
    project.write("Assets.toml", "[check]\nmissing-sidecar = \"warning\"\n").cli(&["check"]).assert().success();
}

#[test]
fn a_mistyped_setting_in_a_rule_does_not_pass_unnoticed() {
    let project = TestProject::new();
    project.write("Assets.toml", "[[rules]]\nglob = \"*\"\nsettings = { maxSise = 4, flipUVs = true }\n");
    assert_eq!(findings(&project), ["bad-setting Assets.toml"]);
}

#[test]
fn github_annotations_are_escaped_and_start_at_the_top_of_the_repository() {
    let repository = TestProject::bare();
    repository.write("game/Assets/a,100%.mtl", "newmtl a\nmap_Kd gone.png\n");
    repository.write("game/Assets/a,100%.mtl.gmeta", format!("guid: {ONE}\n")).commit();

    let output = repository.cli(&["-C", "game", "check", "--format", "github"]).assert().code(1).get_output().clone();

    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.starts_with("::error file=game/Assets/a%2C100%25.mtl,line=2,title=missing-reference::"), "{text}");
    assert!(text.lines().count() == 1 && text.contains("%0A"), "{text}");
}

#[test]
fn a_hook_checks_what_is_staged_and_not_what_is_on_disk() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    project.commit().write("Assets/b.png", png(4, 4, 9)).sync();
    let check_staged = || project.cli(&["check", "--at", project.git(&["write-tree"]).trim()]).assert();

    project.git(&["add", "Assets/b.png"]);
    check_staged().code(1);
    project.git(&["add", "Assets/b.png.gmeta"]);
    check_staged().success();
}

#[test]
fn before_the_first_commit_every_problem_is_new() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    project.git(&["init", "-q"]);
    let check_staged =
        || project.cli(&["check", "--since", "HEAD", "--at", project.git(&["write-tree"]).trim()]).assert();

    project.git(&["add", "Assets/a.png"]);
    check_staged().code(1);
    project.git(&["add", "Assets/a.png.gmeta"]);
    check_staged().success();
}

#[test]
fn unity_and_godot_projects_are_checked_without_a_trace() {
    let unity =
        TestProject::with(["ProjectSettings/ProjectVersion.txt", "Assets/a.txt", "Assets/b.txt", "Assets/c.txt"]);
    for name in ["a", "b"] {
        unity.write(
            &format!("Assets/{name}.txt.meta"),
            format!("fileFormatVersion: 2\nguid: {}\n", ONE.replace('-', "")),
        );
    }
    let godot = TestProject::bare();
    godot.write("project.godot", "config_version=5\n");
    godot.write("a.tscn", "[gd_scene format=3]\n[ext_resource type=\"Texture2D\" path=\"res://gone.png\" id=\"1\"]\n");

    for (project, expected) in
        [(unity, &["duplicate-guid", "duplicate-guid", "missing-sidecar"][..]), (godot, &["missing-reference"])]
    {
        let before = project.snapshot();
        let found = project.json(&["check"]);
        assert_eq!(
            Vec::from_iter(found["problems"].as_array().unwrap().iter().map(|problem| &problem["code"])),
            expected
        );
        assert!(project.snapshot() == before && !project.exists("Library") && !project.exists(".godot"));
    }
}

#[test]
fn lock_lists_each_asset_by_path_and_sync_keeps_that_current() {
    let project = TestProject::with(["Assets/b.txt", "Assets/a.txt"]).synced();
    assert!(!project.exists(REGISTRY));
    project.cli(&["lock"]).assert().success();

    let asset = project.db().asset("Assets/a.txt").unwrap();
    let line = format!("(guid: \"{}\", path: \"Assets/a.txt\", size: 12, blake3: \"{}\"),\n", asset.guid, asset.hash);
    assert!(project.text(REGISTRY).split_once(&line).unwrap().1.contains("Assets/b.txt"));

    project.write("Assets/c.txt", "c").write("Assets/a.txt", "edited").sync();
    project.db().mv("Assets/c.txt", "Assets/d.txt").unwrap();
    project.db().rm("Assets/b.txt").unwrap();
    assert!(project.text(REGISTRY).contains("Assets/d.txt") && !project.text(REGISTRY).contains("Assets/b.txt"));
    assert_mended(&project);
}

#[test]
fn a_question_never_writes_the_registry() {
    let project = locked(TestProject::with(["Assets/a.txt"]));
    let before = project.read(REGISTRY);
    project.write("Assets/a.txt", "edited").db().refresh().unwrap();
    assert_eq!(project.read(REGISTRY), before);
    project.sync();
    assert_ne!(project.read(REGISTRY), before);
}

#[test]
fn an_equivalent_registry_keeps_its_bytes_timestamps_and_all() {
    let project = TestProject::with(["Assets/a.txt", "Assets/b.txt"]).synced();
    let rows = project.db().assets().unwrap().into_iter().rev().map(|asset| {
        let (guid, hash) = (asset.guid.to_string().to_uppercase(), asset.hash);
        format!("(path: \"{}\", modified: 1700000000, guid: \"{guid}\",\r\n size: 12, blake3: \"{hash}\"),", asset.path)
    });
    let text = format!("\u{feff}// ours\r\n(generated_at: \"2024-01-01\", assets: [{}])", String::from_iter(rows));
    project.write(REGISTRY, &text);

    assert_eq!(project.sync().problems, []);
    assert_eq!(project.db().lock().unwrap().steps, []);
    assert_eq!((project.text(REGISTRY), findings(&project).len()), (text, 0));
}

#[test]
fn check_catches_a_same_size_edit_and_a_changed_guid_against_the_registry() {
    let project = locked(TestProject::with(["Assets/a.txt", "Assets/b.txt"]));
    project.write("Assets/a.txt", "Assets/A.txt").write("Assets/b.txt.gmeta", format!("guid: {ONE}\n"));
    assert_eq!(findings(&project), ["stale-registry Assets/a.txt", "stale-registry Assets/b.txt"]);
}

#[test]
fn check_catches_a_reference_to_a_guid_that_only_the_registry_remembers() {
    let project = locked(scene_with_original()).fresh_clone();
    project.remove("Assets/z.png").remove("Assets/z.png.gmeta");
    assert_eq!(findings(&project), ["missing-reference Assets/a.scene", "stale-registry Assets/z.png"]);
}

#[test]
fn a_fresh_clone_recognises_moves_and_lost_sidecars_from_the_registry() {
    let original = TestProject::with(["Assets/a.png", "Assets/b.png"]);
    original.write("Assets.toml", "mint = \"random\"\n").db().lock().unwrap();
    let clone = original.fresh_clone();
    clone.rename("Assets/a.png", "Assets/Moved/c.png").remove("Assets/a.png.gmeta").remove("Assets/b.png.gmeta").sync();

    assert_eq!(clone.guid("Assets/Moved/c.png"), original.guid("Assets/a.png"));
    assert_eq!(clone.guid("Assets/b.png"), original.guid("Assets/b.png"));
    assert_mended(&clone);
}

#[test]
fn a_registry_with_merge_markers_stays_untouched_until_lock() {
    let project = locked(TestProject::with(["Assets/a.txt", "Assets/big.png"]));
    let clean = project.text(REGISTRY);
    let row = format!("{}\n", clean.lines().find(|line| line.contains("a.txt")).unwrap());
    let conflicted = clean.replace(&row, &format!("<<<<<<< HEAD\n{row}=======\n{row}>>>>>>> theirs\n"));
    project.write(REGISTRY, &conflicted).write("Assets/big.png", POINTER);

    assert!(codes(&project.sync().problems).contains(&"stale-registry"));
    assert!(findings(&project).contains(&format!("stale-registry {REGISTRY}")));
    assert_eq!(project.text(REGISTRY), conflicted);
    project.db().lock().unwrap();
    assert_eq!(project.text(REGISTRY), clean);
}

#[test]
fn an_lfs_pointer_or_a_damaged_sidecar_never_changes_an_entry() {
    let clone = locked(TestProject::with(["Assets/a.png", "Assets/b.png", "Assets/c.png"])).fresh_clone();
    let before = clone.read(REGISTRY);
    clone.write("Assets/a.png", POINTER).write("Assets/b.png", POINTER).remove("Assets/b.png.gmeta");
    clone.write("Assets/c.png.gmeta", "").sync();
    clone.db().lock().unwrap();

    assert_eq!(clone.read(REGISTRY), before);
    assert!(!findings(&clone).iter().any(|finding| finding.starts_with("stale-registry")));
}

#[test]
fn a_newer_registry_is_left_alone() {
    let project = TestProject::with(["Assets/a.txt"]);
    project.write(REGISTRY, "(\n    version: 99,\n)\n").sync();
    assert!(matches!(project.db().lock(), Err(Error::TooNew { found: 99, .. })));
    assert_eq!(project.text(REGISTRY), "(\n    version: 99,\n)\n");
}

#[test]
fn the_registry_is_not_written_while_git_is_at_work() {
    let project = locked(TestProject::with(["Assets/a.txt"]));
    let before = project.commit().read(REGISTRY);
    project.write(".git/index.lock", "").write("Assets/a.txt", "half a checkout").sync();
    assert_eq!(project.read(REGISTRY), before);
    project.remove(".git/index.lock").sync();
    assert_ne!(project.read(REGISTRY), before);
}

#[test]
fn fix_leaves_a_guid_with_the_file_that_git_saw_have_it_first() {
    let project = scene_with_original();
    project
        .write("Assets/older.png", png(4, 4, 1))
        .write("Assets/older.png.gmeta", format!("guid: {}\n", Guid::random()));
    project.commit();
    add_claimant(&project, "Assets/copy.png");
    add_claimant(&project, "Assets/older.png");
    project.commit().rename("Assets/z.png", "Assets/y.png").rename("Assets/z.png.gmeta", "Assets/y.png.gmeta").commit();
    let before = project.snapshot();

    let planned = project.db().fix(&FixOptions::new().dry_run(true)).unwrap();
    assert_eq!(project.snapshot(), before);
    assert_eq!(fix(&project), planned);

    assert_eq!(project.guid("Assets/y.png").to_string(), ONE);
    assert_eq!(project.db().asset("Assets/copy.png").unwrap().labels, ["kept"]);
    assert_mended(&project);
}

#[test]
fn teammates_who_fix_by_the_registry_write_the_same_bytes() {
    let project = locked(scene_with_original());
    add_claimant(&project, "Assets/copy.png");
    let clones = [(); 2].map(|()| project.fresh_clone());
    for clone in &clones {
        clone.commit().cli(&["fix"]).assert().success();
        assert_eq!(clone.guid("Assets/z.png").to_string(), ONE);
    }
    assert_eq!(clones[0].snapshot(), clones[1].snapshot());
    assert_mended(&clones[0]);
}

#[test]
fn fix_does_not_guess_which_of_two_different_files_a_scene_means() {
    let project = scene_with_original();
    add_claimant(&project, "Assets/copy.png");
    let before = project.snapshot();

    project.cli(&["fix"]).assert().code(1);
    project.cli(&["fix", "--keep", "Assets/z.png", "--keep", "Assets/copy.png"]).assert().code(1);
    assert_eq!(project.snapshot(), before);

    project.cli(&["fix", "--keep", "Assets/z.png"]).assert().success();
    assert_eq!(project.db().deps("Assets/a.scene").unwrap()[0].path, "Assets/z.png");
    assert_mended(&project);
}

#[test]
fn keep_outranks_the_catalogs_own_idea_of_the_original() {
    let project = scene_with_original().synced();
    add_claimant(&project, "Assets/copy.png");
    project.db().fix(&FixOptions::new().keep("Assets/copy.png")).unwrap();
    assert_eq!(project.guid("Assets/copy.png").to_string(), ONE);
    assert_mended(&project);
}

#[test]
fn fix_merges_a_conflicted_sidecar_and_keeps_the_guid_that_is_used() {
    let project = scene_with_original();
    let unused = Guid::random();
    let conflict = format!(
        "<<<<<<< HEAD\nguid: {unused}\nlabels: [ours]\nsettings:\n  isSRGB: false\n=======\nguid: {ONE}\nlabels: [theirs]\n>>>>>>> b\n"
    );
    project.write("Assets/z.png.gmeta", &conflict);

    fix(&project);

    let info = project.db().info("Assets/z.png").unwrap();
    assert_eq!((info.asset.guid.to_string().as_str(), info.settings.bool("isSRGB")), (ONE, false));
    assert_eq!(info.asset.labels, ["theirs", "ours"]);
    assert_eq!(project.text("Library/Replaced/Assets/z.png.gmeta"), conflict);
    assert_mended(&project);
}

#[test]
fn fix_restores_a_destroyed_sidecar_from_the_catalog_or_from_git() {
    let (known, committed) = (scene_with_original().synced(), scene_with_original());
    let good = committed.commit().read("Assets/z.png.gmeta");
    committed.write("Assets/z.png.gmeta", "").commit().remove("Assets/a.scene.gmeta");
    known.write("Assets/z.png.gmeta", [0; 40]).remove("Assets/a.scene.gmeta");

    for project in [known, committed] {
        assert_eq!(fix(&project).steps.len(), 2);
        assert_eq!(
            (&project.read("Assets/z.png.gmeta"), project.guid("Assets/a.scene").to_string().as_str()),
            (&good, TWO)
        );
        assert_mended(&project);
    }
}

#[test]
fn with_no_history_fix_saves_a_legible_guid_and_mints_only_for_the_rest() {
    let project = TestProject::with(["Assets/a.png", "Assets/b.png", "Assets/c.png"]);
    project.write("Assets/a.png.gmeta", format!("guid: {ONE}\nlabels: [cut")).write("Assets/b.png.gmeta", "guid:\n");
    fix(&project);
    assert_eq!(project.guid("Assets/a.png").to_string(), ONE);
    assert_mended(&project);
}

#[test]
fn fix_reunites_an_orphan_with_its_file_and_removes_orphans_only_when_told() {
    let project = scene_with_original();
    project
        .rename("Assets/z.png", "Assets/Sky/z.png")
        .write("Assets/gone.png.gmeta", format!("guid: {}\n", Guid::random()));
    let ambiguous = project.fresh_clone();

    fix(&project);
    assert_eq!(project.guid("Assets/Sky/z.png").to_string(), ONE);
    assert_eq!(findings(&project), ["orphan-sidecar Assets/gone.png.gmeta"]);
    project.cli(&["fix", "--orphans"]).assert().success();
    assert_mended(&project);

    ambiguous.write("Assets/Other/z.png", png(4, 4, 5));
    assert!(fix(&ambiguous).has_errors() && ambiguous.exists("Assets/z.png.gmeta"));
    ambiguous.cli(&["fix", "--orphans", "--keep", "Assets/Sky/z.png"]).assert().success();
    assert_eq!(ambiguous.guid("Assets/Sky/z.png").to_string(), ONE);
    assert_mended(&ambiguous);
}

#[test]
fn fix_writes_the_sidecar_that_a_change_of_branch_took() {
    let project = TestProject::with(["Assets/a.png"]);
    project.commit().git(&["checkout", "-q", "-b", "work"]);
    project.db().add_labels("Assets/a.png", &["ui"]).unwrap();
    let sidecar = project.commit().read("Assets/a.png.gmeta");
    project.git(&["checkout", "-q", "main"]);
    project.sync();
    assert!(matches!(project.db().mv("Assets/a.png", "Assets/b.png"), Err(Error::Refused(_))));

    fix(&project);

    assert_eq!(project.read("Assets/a.png.gmeta"), sidecar);
}

#[test]
fn sync_keeps_the_entry_of_a_lost_asset_for_as_long_as_something_names_it() {
    let project = locked(scene_with_original());
    project.remove("Assets/z.png").remove("Assets/z.png.gmeta").sync();
    assert!(findings(&project.fresh_clone()).contains(&"missing-reference Assets/a.scene".to_owned()));

    assert!(!locked(project.fresh_clone()).text(REGISTRY).contains(ONE));
    project.write("Assets/a.scene", "sky: none\n").sync();
    assert_mended(&project);
}

#[test]
fn fix_merges_dependencies_and_the_handler_and_names_what_it_leaves_out() {
    let project = scene_with_original();
    let ours = "settings: {maxSize: 2}\n";
    let theirs = format!("settings: {{maxSize: 4}}\nhandler: TextureAssetHandler\ndependencies: [{TWO}]\nowner: ann\n");
    project.write("Assets/z.png.gmeta", format!("guid: {ONE}\n<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> b\n"));

    let said = fix(&project).steps.remove(0).detail.unwrap();

    assert!(said.contains("`owner`, `maxSize: 4`"), "{said}");
    assert!(project.text("Assets/z.png.gmeta").contains("handler: TextureAssetHandler"));
    assert_eq!(project.db().deps("Assets/z.png").unwrap()[0].path, "Assets/a.scene");
}
