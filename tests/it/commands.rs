//! Handlers that run a program named in `Assets.toml`, and the user's say over them.
//!
//! The program is a shell script. On Windows a batch file hands it to the `sh` that comes with git.

mod chains;
mod edges;
mod recipes;

use std::ops::Deref;
use std::process::Command;

use crate::cooking::run;
use crate::support::{TestProject, png};

/// A project with one command, whose user has allowed nothing yet.
struct Studio(TestProject);

impl Deref for Studio {
    type Target = TestProject;

    fn deref(&self) -> &TestProject {
        &self.0
    }
}

impl Studio {
    /// `script` is `tools/cook`, and `table` the rest of a command for `.lvl` files.
    fn new(script: &str, table: &str) -> Self {
        let studio = Self(TestProject::new());
        studio.write("tools/cook", format!("#!/bin/sh\n{script}\n"));
        studio.make_runnable();
        studio.configure(table).write("Assets/a.lvl", "cave");
        studio
    }

    fn make_runnable(&self) {
        #[cfg(unix)]
        std::fs::set_permissions(self.path("tools/cook"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        #[cfg(windows)]
        self.write("tools/cook.cmd", "@sh tools/cook %*\r\n");
    }

    fn allowed(script: &str, table: &str) -> Self {
        let studio = Self::new(script, table);
        studio.json(&["allow"]);
        studio
    }

    fn configure(&self, table: &str) -> &Self {
        self.write("Assets.toml", format!("[[commands]]\nname = 'level'\nextensions = ['lvl']\n{table}\n"));
        self
    }

    /// How many assets a sync cooks, and how many fail.
    fn counts(&self) -> [u64; 2] {
        let report = self.json(&["sync"]);
        ["imported", "failed"].map(|count| report[count].as_u64().unwrap())
    }

    /// The messages of a sync's problems.
    fn complaints(&self) -> String {
        self.json(&["sync"])["problems"].to_string()
    }

    /// The paths of the assets that a query lists, without `Assets/`.
    fn paths(&self, arguments: &[&str]) -> Vec<String> {
        let assets = self.json(arguments);
        let path = |asset: &serde_json::Value| asset["path"].as_str().unwrap().replace("Assets/", "");
        assets.as_array().unwrap_or_else(|| panic!("{assets}")).iter().map(path).collect()
    }

    /// Asserts that another sync does nothing, and that a clone which cooks all anew has the same catalog.
    #[track_caller]
    fn assert_equals_fresh_cook(&self) {
        let again = self.json(&["sync"]);
        assert_eq!([&again["imported"], &again["from_cache"]], [0, 0]);
        let clone = self.allowed_clone();
        clone.json(&["sync"]);
        // Which optional references are missing depends on history.
        let (ours, theirs) = (self.json(&["export"]), clone.json(&["export"]));
        assert_eq!([&ours["assets"], &ours["edges"]], [&theirs["assets"], &theirs["edges"]]);
    }

    fn allowed_clone(&self) -> Self {
        let clone = Self(self.fresh_clone());
        clone.make_runnable();
        clone.json(&["allow"]);
        clone
    }

    fn payload(&self, path: &str) -> String {
        self.cli(&["extract", path, "-o", "payload"]).assert().success();
        self.text("payload")
    }
}

const TO_FILE: &str = "command = ['tools/cook', '{input}', '{output}']";
const SHOUT: &str = r#"touch ran; tr a-z A-Z < "$1" > "$2""#;

#[test]
fn a_cloned_projects_command_runs_only_once_it_is_allowed() {
    let studio = Studio::new(SHOUT, TO_FILE);

    assert!(studio.complaints().contains("assetdb allow"));
    assert_eq!(studio.json(&["allow", "--dry-run"])["commands"][0]["command"][0], "tools/cook");
    studio.cli(&["extract", "Assets/a.lvl", "-o", "payload"]).assert().code(1);
    studio.cli(&["reimport", "Assets/a.lvl"]).output().unwrap();
    assert!(!studio.exists("ran"));

    assert_eq!(studio.json(&["allow"])["allowed"], true);
    assert_eq!((studio.counts(), studio.counts()), ([1, 0], [0, 0]));
    assert_eq!(studio.payload("Assets/a.lvl"), "CAVE");
}

#[test]
fn permission_covers_neither_other_arguments_nor_another_folder() {
    let studio = Studio::allowed(SHOUT, TO_FILE);
    let clone = Studio::new(SHOUT, TO_FILE);
    clone.cli(&["sync"]).env("ASSETDB_CONFIG_DIR", studio.outside("config")).assert().success();
    assert!(!clone.exists("ran"));

    assert!(
        studio
            .configure("command = ['tools/cook', '{input}', '{output}', 'more']")
            .complaints()
            .contains("not allowed")
    );
    assert!(!studio.exists("ran"));
    assert_eq!(studio.configure(TO_FILE).counts(), [1, 0]);

    assert_eq!(studio.json(&["allow", "--revoke"])["allowed"], false);
    studio.write("Assets/b.lvl", "lake");
    assert!(studio.complaints().contains("not allowed"));
}

#[test]
fn each_system_runs_its_own_program_and_permission_is_for_that_one() {
    let here = std::env::consts::OS;
    let other = if cfg!(windows) { "linux" } else { "windows" };
    let table = |theirs: &str, mine: &str| {
        format!(
            "command.{other} = ['{theirs}']\ncommand.default = ['false']\ncommand.{here} = ['tools/cook', '{mine}']"
        )
    };
    let studio = Studio::allowed(r#"printf "$1""#, &table("a.exe", "mine"));
    assert_eq!(studio.json(&["allow", "--dry-run"])["commands"][0]["command"][1], "mine");
    assert_eq!(studio.payload("Assets/a.lvl"), "mine");

    assert_eq!(studio.configure(&table("b.exe", "mine")).complaints(), "[]");
    assert!(studio.configure(&table("b.exe", "theirs")).complaints().contains("not allowed"));

    studio.configure(&format!("command.{other} = ['a.exe']\ncommand.default = ['tools/cook', 'other']"));
    assert!(studio.complaints().contains("not allowed"));
    studio.json(&["allow"]);
    assert_eq!(studio.payload("Assets/a.lvl"), "other");

    assert!(studio.configure(&format!("command.{other} = ['a.exe']")).complaints().contains("names no program"));
    studio.configure("command.windos = ['a.exe']").cli(&["sync"]).assert().code(2);
}

#[test]
fn a_build_machine_allows_commands_through_its_environment() {
    let studio = Studio::new(SHOUT, TO_FILE);

    studio.cli(&["sync"]).env("ASSETDB_ALLOW_COMMANDS", "1").assert().success();

    assert!(studio.exists("ran"));
}

#[test]
fn names_and_settings_reach_the_program_as_they_are() {
    let table = "command = ['tools/cook', '{input}', '-q{setting.quality}', '-D{setting.defines}', '{setting.mode}']\n\
                 settings = { quality = 3, defines = [], mode = 'fast' }";
    let studio = Studio::allowed(r#"printf '[%s]' "$@""#, table);
    studio.write_with("Assets/$HOME; {output} b.lvl", "", "quality: 9, defines: [A, B C]");
    studio.write_with("Assets/c.lvl", "", "mode: --verbose");

    assert!(studio.complaints().contains("would take for an option"));
    assert_eq!(studio.payload("Assets/a.lvl"), "[Assets/a.lvl][-q3][fast]");
    assert_eq!(studio.payload("Assets/$HOME; {output} b.lvl"), "[Assets/$HOME; {output} b.lvl][-q9][-DA][-DB C][fast]");
}

#[test]
#[cfg_attr(windows, ignore = "there `printenv` spells the path its own way")]
fn a_program_that_believes_pwd_is_told_the_project_root() {
    let studio = Studio::allowed("", "command = ['printenv', 'PWD']");

    assert_eq!(studio.payload("Assets/a.lvl").trim_end(), studio.root().to_str().unwrap());
}

#[test]
fn a_new_version_cooks_only_its_own_assets_again_once() {
    let studio = Studio::allowed(SHOUT, TO_FILE);
    studio.write("Assets/b.png", png(4, 4, 1));
    assert_eq!(studio.counts(), [2, 0]);

    studio.configure(&format!("{TO_FILE}\nversion = 2"));

    assert_eq!((studio.counts(), studio.counts()), ([1, 0], [0, 0]));
}

#[test]
fn a_file_that_the_depfile_lists_is_an_input() {
    let script = r#"cat "$1" "Assets/my tiles.txt" tools/palette; printf 'out: %s \\\n Assets/my\\ tiles.txt tools/palette\n' "$1" > "$2""#;
    let studio = Studio::allowed(script, "command = ['tools/cook', '{input}', '{depfile}']");
    studio.write("Assets/my tiles.txt", " of moss").write("tools/palette", ", green");
    assert_eq!(studio.counts(), [1, 0]);

    studio.write("Assets/my tiles.txt", " of ice");
    assert_eq!((studio.counts(), studio.counts()), ([1, 0], [0, 0]));
    assert_eq!(studio.payload("Assets/a.lvl"), "cave of ice, green");

    studio.write("tools/palette", ", blue");
    assert_eq!(studio.counts(), [1, 0], "an input outside the source directories counts too");
    assert_eq!(studio.payload("Assets/a.lvl"), "cave of ice, blue");
}

#[test]
fn a_depfile_may_have_any_line_ends() {
    for end in ["\r\n", "\r"] {
        let studio = Studio::allowed(r#"cat "$1"; cp list "$2""#, "command = ['tools/cook', '{input}', '{depfile}']");
        studio.write("list", "out: \\\n tools/palette\n\ntools/palette:\n".replace('\n', end));
        studio.write("tools/palette", "green");
        assert_eq!(studio.counts(), [1, 0]);
        studio.write("tools/palette", "blue");
        assert_eq!(studio.counts(), [1, 0], "{end:?}");
    }
}

#[test]
fn a_failure_shows_what_the_program_said_and_is_not_tried_again() {
    let studio = Studio::allowed("echo >> runs; echo 'a.lvl:3: no exit' >&2; exit 4", TO_FILE);

    assert_eq!(studio.counts(), [0, 1]);

    assert!(studio.complaints().contains("a.lvl:3: no exit"));
    assert_eq!(studio.read("runs").len(), 1);
}

#[test]
fn a_program_that_writes_nothing_or_is_missing_says_so() {
    assert!(Studio::allowed("true", TO_FILE).complaints().contains("wrote no file"));

    let studio = Studio::allowed(SHOUT, TO_FILE);
    studio.rename("tools", "later");
    assert!(studio.complaints().contains("cannot start `tools/cook`"));
    studio.rename("later", "tools");
    assert_eq!(studio.counts(), [1, 0]);
}

#[test]
fn a_program_that_hangs_is_stopped_at_its_time_limit() {
    let studio = Studio::allowed("sleep 600", &format!("{TO_FILE}\ntimeout = 0.2"));
    studio.write("Assets/b.png", png(4, 4, 1));

    assert_eq!(studio.counts(), [1, 1]);
    assert!(studio.complaints().contains("timed out"));
}

#[test]
#[ignore = "needs glslangValidator and spirv-val"]
fn hlsl_compiles_through_glslang_as_the_manual_has_it() {
    let manual = include_str!("../../docs/handlers.md");
    let table = manual
        .split("```")
        .find_map(|block| block.strip_prefix("toml\n").filter(|text| text.starts_with("[[commands]]")));
    let studio = Studio::new("", TO_FILE);
    studio.write("Assets.toml", table.unwrap()).write("Assets/lib/glow.hlsli", "static const float GLOW = 0.25;\n");
    let source =
        "#include \"lib/glow.hlsli\"\nfloat4 main(float4 tint : COLOR) : SV_Target { return tint * GLOW + BIAS; }\n";
    studio.write_with("Assets/my glow.hlsl", source, "defines: [BIAS=7.5]");
    studio.json(&["allow"]);
    let listing = || {
        studio.cli(&["extract", "Assets/my glow.hlsl", "-o", "glow.spv"]).assert().success();
        run(Command::new("spirv-val").arg(studio.path("glow.spv")));
        run(Command::new("spirv-dis").arg(studio.path("glow.spv")))
    };

    assert_eq!(studio.counts(), [1, 0]);
    assert!(listing().contains("%float 0.25") && listing().contains("%float 7.5"));
    assert_eq!(studio.json(&["users", "Assets/lib/glow.hlsli"])[0]["path"], "Assets/my glow.hlsl");

    studio.write("Assets/lib/glow.hlsli", "\nstatic const float GLOW = oops;\n");
    assert!(studio.complaints().contains("glow.hlsli:2"));

    studio.write("Assets/lib/glow.hlsli", "static const float GLOW = 0.75;\n");
    assert_eq!(studio.counts(), [1, 0]);
    assert!(listing().contains("%float 0.75"));
}
