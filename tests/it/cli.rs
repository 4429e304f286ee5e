//! The command line's contract with scripts: exit codes, streams and JSON shapes.

#[cfg(unix)]
mod terminal;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{TestProject, png};

const HERO: &str = "0906f4eb-c3f0-431b-bcea-132c88ab0c3f";
const ORC: &str = "11111111-1111-4111-8111-111111111111";
const LEVEL: &str = "22222222-2222-4222-8222-222222222222";
const ASSET_FIELDS: [&str; 8] = ["guid", "path", "type", "handler", "size", "hash", "labels", "status"];

/// A level that uses an orc, who uses a texture and the level.
fn game() -> TestProject {
    let project = TestProject::new();
    project.write("Assets/Art/hero.png", png(8, 8, 1));
    project.write("Assets/Art/hero.png.gmeta", format!("guid: {HERO}\nlabels: [hero]\nsettings:\n  maxSize: 512\n"));
    project.write("Assets/orc.prefab", format!("skin: {HERO}\nhome: {LEVEL}\n"));
    project.write("Assets/orc.prefab.gmeta", format!("guid: {ORC}\n"));
    project.write("Assets/level.scene", format!("spawn: {ORC}\n"));
    project.write("Assets/level.scene.gmeta", format!("guid: {LEVEL}\n"));
    project
}

#[derive(Debug)]
struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}

fn run(project: &TestProject, arguments: &[&str]) -> Ran {
    let output = project.command(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

/// The results of a command that must succeed with nothing to remark.
#[track_caller]
fn quiet(project: &TestProject, arguments: &[&str]) -> String {
    let ran = run(project, arguments);
    assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{arguments:?}");
    ran.out
}

fn fields(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn init_makes_a_project_whose_starter_settings_all_work() {
    let project = TestProject::bare();
    let outside = run(&project, &["sync"]);
    assert!(outside.code == 2 && outside.err.contains("assetdb init"), "{outside:?}");

    assert_eq!(
        run(&project, &["init", "--json"]).json()["written"],
        json!(["Assets.toml", "Assets", ".gitattributes"])
    );
    assert!(quiet(&project, &["sync"]).starts_with("0 assets: no changes"));

    let starter = fs::read_to_string(project.path("Assets.toml")).unwrap();
    let is_example = |line: &&str| line.contains(" = ") || line.starts_with("# [");
    let examples: Vec<_> = starter.lines().filter(is_example).map(|line| line.trim_start_matches("# ")).collect();
    project.write("Assets.toml", examples.join("\n"));
    project.write("Assets/UI/button.png", png(8, 8, 1));
    quiet(&project, &["sync", "--variant", "mobile"]);
    assert_eq!(quiet(&project, &["search", "label:ui"]), "Assets/UI/button.png\n");
}

#[test]
fn init_keeps_what_is_there_and_stops_git_converting_line_ends() {
    let project = TestProject::bare();
    project.write("Assets.toml", "source_directories = [\"Game Data\"]\n");
    project.write(".gitattributes", "* text=auto");

    assert_eq!(run(&project, &["init", "--json"]).json()["written"], json!(["Game Data", ".gitattributes"]));
    assert_eq!(run(&project, &["init", "--json"]).json()["written"], json!([]));

    project.git(&["init", "--quiet"]);
    assert!(project.git(&["check-attr", "text", "Game Data/a/b.json"]).contains("text: unset"));
    assert!(project.git(&["check-attr", "text", "main.cpp"]).contains("text: auto"));
}

#[test]
fn init_writes_nothing_into_an_engines_project_or_among_assets() {
    let godot = TestProject::bare();
    godot.write("project.godot", "config_version=5\n");
    let native = game();
    native.write("Assets.toml", "");

    assert_eq!(run(&godot, &["init"]).code, 1);
    assert_eq!(run(&native, &["-C", "Assets/Art", "init"]).code, 1);
    assert!(!godot.path("Assets.toml").exists() && !native.path("Assets/Art/Assets.toml").exists());
}

#[test]
fn sync_says_one_line_when_all_is_well() {
    let project = game();
    assert!(quiet(&project, &["sync"]).starts_with("3 assets: 3 added, 1 imported in "));
    assert!(quiet(&project, &["sync"]).starts_with("3 assets: no changes in "));
}

#[test]
fn a_report_has_every_field_of_the_contract() {
    let report = run(&game(), &["--json", "sync"]).json();
    let expected = json!({
        "assets": 3, "files_visited": 6, "dirs_visited": 2, "added": 3, "modified": 0, "moved": 0, "removed": 0,
        "unchanged": 0, "hashed": 3, "sidecars_written": 0, "imported": 1, "from_cache": 0, "failed": 0, "problems": [],
    });
    assert_eq!(report, expected);
}

#[test]
fn a_bad_asset_fails_the_sync_but_not_the_others_or_a_question() {
    let project = game();
    project.write("Assets/broken.png", "not a picture");

    let plain = run(&project, &["sync"]);
    assert_eq!(plain.code, 1);
    assert!(plain.out.contains("1 imported") && plain.err.starts_with("error: Assets/broken.png: "), "{plain:?}");

    let again = run(&project, &["sync", "--json"]);
    let problem = &again.json()["problems"][0];
    assert_eq!((again.code, again.err.as_str()), (1, ""));
    assert_eq!(fields(problem), ["code", "severity", "path", "message"]);
    assert_eq!((&problem["code"], &problem["severity"]), (&json!("import-failed"), &json!("error")));

    assert_eq!(quiet(&project, &["search", "is:failed"]), "Assets/broken.png\n");
}

#[test]
fn a_warning_leaves_the_exit_code_at_zero() {
    let project = game();
    project.write("Assets/gone.png.gmeta", "guid: 33333333-3333-4333-8333-333333333333\n");
    let ran = run(&project, &["sync"]);
    assert!(ran.code == 0 && ran.err.starts_with("warning: Assets/gone.png.gmeta"), "{ran:?}");
}

#[test]
fn status_lists_what_sync_would_do_and_writes_nothing() {
    let project = TestProject::with(["Assets/a.png"]);
    let changes = &run(&project, &["status", "--json"]).json()["changes"];
    let kinds: Vec<_> = changes.as_array().unwrap().iter().map(|change| &change["kind"]).collect();
    assert_eq!(kinds, ["added", "sidecar", "import"]);
    assert!(!project.path("Library").exists() && !project.path("Assets/a.png.gmeta").exists());

    quiet(&project, &["sync"]);
    assert_eq!(quiet(&project, &["status"]), "1 asset: nothing to do\n");
    assert_eq!(run(&project, &["status", "--json"]).json()["changes"], json!([]));

    project.rename("Assets/a.png", "Assets/b.png");
    for _ in 0..2 {
        assert!(quiet(&project, &["status"]).contains("moved    Assets/a.png -> Assets/b.png\n"));
    }
}

#[test]
fn reimport_cooks_again_what_has_not_changed() {
    let project = game();
    quiet(&project, &["sync"]);
    let ran = run(&project, &["reimport", HERO, "nothing.png", "--json"]);
    assert_eq!((ran.code, &ran.json()["imported"]), (1, &json!(1)));
    assert_eq!(project.json(&["reimport", "Assets/Art"])["imported"], 1);
}

#[test]
fn a_question_needs_no_first_step_and_writes_only_in_the_library() {
    let project = TestProject::with(["Assets/a.png"]);
    let guid = quiet(&project, &["guid", "Assets/a.png"]);
    assert!(!project.path("Assets/a.png.gmeta").exists());

    quiet(&project, &["sync"]);
    assert_eq!(fs::read_to_string(project.path("Assets/a.png.gmeta")).unwrap(), format!("guid: {guid}"));
}

#[test]
fn cached_answers_from_the_stored_catalog_and_says_when_there_is_none() {
    let project = game();
    for question in [&["path", HERO][..], &["search", "hero"], &["export"]] {
        let ran = run(&project, &[&["--cached"], question].concat());
        assert!(ran.code == 2 && ran.err.contains("not indexed yet"), "{ran:?}");
    }

    quiet(&project, &["sync", "--no-import"]);
    project.rename("Assets/Art", "Assets/Skins");
    assert_eq!(quiet(&project, &["path", HERO, "--cached"]), "Assets/Art/hero.png\n");
    assert_eq!(quiet(&project, &["path", HERO]), "Assets/Skins/hero.png\n");
}

#[test]
fn an_asset_may_be_named_in_any_of_the_usual_ways() {
    let project = game();
    project.write("Assets.toml", "");
    let (absolute, shouted) = (project.path("Assets/Art/hero.png"), HERO.replace('-', "").to_uppercase());
    let names =
        ["hero.png", "./hero.png", "../Art/hero.png", "Assets/Art/hero.png", "Assets\\Art\\hero.png", HERO, &shouted];
    for name in names.into_iter().chain(absolute.to_str()) {
        assert_eq!(quiet(&project, &["-C", "Assets/Art", "guid", name]), format!("{HERO}\n"), "{name}");
    }
}

#[test]
fn the_library_option_leaves_the_project_untouched() {
    let (project, elsewhere) = (game(), tempfile::tempdir().unwrap());
    quiet(&project, &["sync", "--library", elsewhere.path().to_str().unwrap()]);
    assert!(elsewhere.path().join("AssetDB.sqlite").exists() && !project.path("Library").exists());
}

#[test]
fn a_mistyped_path_gets_a_suggestion_and_still_one_json_document() {
    let project = game();
    let plain = run(&project, &["users", "Assets/Art/hreo.png"]);
    assert_eq!((plain.code, plain.out.as_str()), (1, ""));
    assert!(plain.err.contains("did you mean Assets/Art/hero.png?"), "{plain:?}");

    let error = &run(&project, &["info", "hero.png", "--json"]).json()["error"];
    assert_eq!((&error["code"], &error["suggestions"]), (&json!("not-found"), &json!(["Assets/Art/hero.png"])));
}

#[test]
fn one_unknown_asset_does_not_stop_the_other_look_ups() {
    let ran = run(&game(), &["path", ORC, "nothing.png", HERO]);
    assert_eq!((ran.code, ran.out.as_str()), (1, "Assets/orc.prefab\nAssets/Art/hero.png\n"));
}

#[test]
fn wrong_usage_exits_with_two_and_prints_no_result() {
    let project = game();
    let wrong: [&[&str]; 9] = [
        &[],
        &["snyc"],
        &["guid"],
        &["sync", "-j", "0"],
        &["sync", "--shard", "3/2"],
        &["sync", "--variant", "unheard-of"],
        &["search", "--limt", "3"],
        &["search", "type:pictures", "--json"],
        &["-C", "nowhere", "sync"],
    ];
    for arguments in wrong {
        let ran = run(&project, arguments);
        assert!(ran.code == 2 && ran.out.is_empty() && !ran.err.is_empty(), "{arguments:?}: {ran:?}");
    }
}

#[test]
fn every_list_of_assets_has_the_same_shape() {
    let project = game();
    for command in [["guid", HERO], ["path", HERO], ["deps", ORC], ["search", "hero"]] {
        let asset = &run(&project, &[command[0], command[1], "--json"]).json()[0];
        assert_eq!(fields(asset), ASSET_FIELDS);
        assert_eq!(asset["hash"], blake3::hash(&png(8, 8, 1)).to_hex().as_str());
        assert_eq!([&asset["type"], &asset["labels"][0], &asset["status"]], ["texture", "hero", "new"]);
    }
}

#[test]
fn info_says_where_each_setting_came_from_and_names_files_that_exist() {
    let project = game();
    quiet(&project, &["sync"]);
    let info = run(&project, &["info", HERO, "--json"]).json();

    assert_eq!(fields(&info)[..8], ASSET_FIELDS);
    assert_eq!([&info["settings"]["maxSize"], &info["properties"]["width"]], [512, 8]);
    assert_ne!(info["settings_from"]["maxSize"], info["settings_from"]["isSRGB"]);
    assert!(info["import_reason"].is_string() && info["sub_assets"] == json!([]));
    for file in ["artifact", "thumbnail", "sidecar"] {
        assert!(project.path(info[file].as_str().unwrap()).is_file(), "{file}");
    }
    assert!(quiet(&project, &["info", HERO]).contains("maxSize = 512"));
}

#[test]
fn references_are_listed_by_path_and_a_cycle_is_drawn_once() {
    let project = game();
    assert_eq!(quiet(&project, &["deps", LEVEL]), "Assets/orc.prefab\n");
    assert_eq!(quiet(&project, &["deps", "-r", LEVEL]), "Assets/Art/hero.png\nAssets/orc.prefab\n");
    assert_eq!(quiet(&project, &["rdeps", "-r", HERO]), "Assets/level.scene\nAssets/orc.prefab\n");
    let tree = "\
Assets/level.scene
└── Assets/orc.prefab
    ├── Assets/Art/hero.png
    └── Assets/level.scene (see above)
";
    assert_eq!(quiet(&project, &["deps", "-r", "--tree", LEVEL]), tree);
}

#[test]
fn export_is_sorted_and_holds_no_history() {
    let project = game();
    project.write("Assets/a.mtl", "newmtl a\nmap_Kd lost.png\n");
    let export = run(&project, &["export", "--json"]).json();
    let edge = |from: &str, to: &str| json!({"from": from, "to": to, "kind": "reference"});
    let edges = [
        edge("Assets/level.scene", "Assets/orc.prefab"),
        edge("Assets/orc.prefab", "Assets/Art/hero.png"),
        edge("Assets/orc.prefab", "Assets/level.scene"),
    ];
    assert_eq!(export["edges"], json!(edges));
    assert_eq!(export["missing"], json!([{"from": "Assets/a.mtl", "ref": "lost.png"}]));

    fs::remove_dir_all(project.path("Library")).unwrap();
    assert_eq!(run(&project, &["export"]).json(), export);
}

#[test]
#[cfg_attr(windows, ignore = "Windows cannot hold this name")]
fn hostile_names_stay_text_in_lists_graphs_and_spreadsheets() {
    let project = game();
    let name = "Assets/a\"]; evil -> [x,y.scene";
    project.write(name, format!("uses: {HERO}\n"));
    project.write(&format!("{name}.gmeta"), "guid: 33333333-3333-4333-8333-333333333333\nlabels: [\"=cmd()\"]\n");

    assert_eq!(quiet(&project, &["search", "evil"]), format!("{name}\n"));
    assert_eq!(run(&project, &["search", "evil", "--json"]).json()[0]["path"], name);

    let graph = quiet(&project, &["export", "--format", "dot"]);
    assert!(graph.contains(r#"  "Assets/a\"]; evil -> [x,y.scene" -> "Assets/Art/hero.png";"#), "{graph}");

    let table = quiet(&project, &["export", "--format", "csv"]);
    let rows: Vec<_> = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap).collect();
    let row = rows.iter().find(|row| row[1].contains("evil")).unwrap();
    assert_eq!((rows.len(), &row[6], &row[8]), (4, "'=cmd()", "Assets/Art/hero.png"));

    project.write("Assets/\u{1b}[2J.txt", "");
    let warnings = run(&project, &["sync"]).err;
    assert!(warnings.contains("[2J.txt") && !warnings.contains('\u{1b}'), "{warnings:?}");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = game();
    let commands: [&[&str]; 7] = [
        &["sync"],
        &["search", ""],
        &["export"],
        &["export", "--format", "csv"],
        &["completions", "bash"],
        &["--help"],
        &["watch"],
    ];
    for arguments in commands {
        let (_, closed) = std::io::pipe().unwrap();
        let mut child = project.command(arguments).stdout(closed).stderr(Stdio::piped()).spawn().unwrap();
        // A process that another test starts holds the pipe for an instant, so a watcher may need a second event.
        for serial in 0.. {
            if arguments != ["watch"] || child.try_wait().unwrap().is_some() {
                break;
            }
            project.write("Assets/note.txt", serial.to_string());
            project.db().refresh().unwrap();
        }
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{arguments:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_lost_to_a_full_disk_is_an_error() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let output = game().command(&["export"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the result"));
}

#[test]
fn watch_prints_an_event_a_line_as_it_happens() {
    let project = game();
    let mut watch = Running(project.command(&["watch", "--json"]).stdout(Stdio::piped()).spawn().unwrap());
    let lines = BufReader::new(watch.0.stdout.take().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let ready = events.find(|event| event["kind"] == "ready").unwrap();

    project.write("Assets/Art/hero.png", png(8, 8, 2));

    let imported = events.find(|event| event["kind"] == "imported").unwrap();
    assert_eq!(fields(&imported)[..4], ["seq", "kind", "guid", "path"]);
    assert_eq!([&imported["guid"], &imported["dependents"][0]], [HERO, ORC]);
    assert!(imported["seq"].as_u64() > ready["seq"].as_u64());
}

/// A process that does not outlive its test.
struct Running(std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn completions_need_no_project() {
    let folder = TestProject::bare();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(quiet(&folder, &["completions", shell]).contains("reimport"), "{shell}");
    }
}

#[test]
fn the_manual_names_every_command_and_option() {
    let (folder, manual) = (TestProject::bare(), include_str!("../../docs/commands.md"));
    let help = quiet(&folder, &["--help"]);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for command in listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help") {
        assert!(manual.contains(&format!("`{command}")), "{command}");
        let help = quiet(&folder, &[command, "--help"]);
        let options = help.lines().filter(|line| line.trim_start().starts_with('-'));
        for option in options.filter_map(|line| line.split_whitespace().find(|word| word.starts_with("--"))) {
            assert!(manual.contains(option), "{command} {option}");
        }
    }
}
