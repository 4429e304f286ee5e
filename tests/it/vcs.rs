//! Perforce and its kind, where files are read-only until they are checked out.
//!
//! A script stands in for the client. The binary never runs as root, who may write anything.

use std::process::Command;

use crate::support::TestProject;

/// Like `p4`, it moves only what is checked out, deletes only what is not, and does both itself.
/// It fails for a command that is a line of `locked`, and runs `hook` after one that succeeds.
const CLIENT: &str = r#"
if grep -qxF "$*" locked; then echo "$2 - exclusive file already opened" >&2; exit 1; fi
writable() { ls -l "$1" | grep -q '^-.w'; }
case $1 in
    edit) chmod u+w "$2" ;;
    add) writable "$2" ;;
    move) writable "$2" && test ! -e "$3" && mv "$2" "$3" ;;
    delete) ! writable "$2" && rm -f "$2" ;;
esac || exit 3
echo "$*" >> ../log/calls
. ./hook
"#;
const COMMANDS: &str = r#"[vcs]
edit = ["sh", "client", "edit", "{path}"]
add = ["sh", "client", "add", "{path}"]
move = ["sh", "client", "move", "{from}", "{to}"]
delete = ["sh", "client", "delete", "{path}"]
"#;

struct Depot {
    project: TestProject,
}

impl std::ops::Deref for Depot {
    type Target = TestProject;

    fn deref(&self) -> &TestProject {
        &self.project
    }
}

/// The binary, for a user whom a read-only file keeps out.
#[cfg(unix)]
fn unprivileged(project: &TestProject) -> Command {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;
    let succeed = |command: &mut Command| assert!(command.status().unwrap().success(), "{command:?}");

    // Another user may not be able to reach the build folder.
    let program = project.outside("assetdb");
    if !program.exists() && std::fs::hard_link(env!("CARGO_BIN_EXE_assetdb"), &program).is_err() {
        succeed(Command::new("cp").arg(env!("CARGO_BIN_EXE_assetdb")).arg(&program));
    }
    let mut command = Command::new(program);
    if project.outside("").metadata().unwrap().uid() == 0 {
        succeed(Command::new("chmod").arg("a+rx").arg(project.outside("")));
        let folders = ["game", "log", "config"].map(|name| project.outside(name));
        succeed(Command::new("chown").args(["-R", &format!("{NOBODY}:{NOBODY}")]).args(folders));
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

#[cfg(windows)]
fn unprivileged(_project: &TestProject) -> Command {
    Command::new(env!("CARGO_BIN_EXE_assetdb"))
}

impl Depot {
    /// A material that names a texture, and a spare file, all submitted. `config` is allowed.
    fn new(config: &str) -> Self {
        let project = TestProject::with(["Assets/Art/wood.png", "Assets/spare.txt"]);
        project.write("Assets/crate.mtl", "newmtl crate\nmap_Kd Art/wood.png\n").write("Assets.toml", config);
        project.write("client", CLIENT).write("locked", "").write("hook", "");
        for folder in ["log", "config"] {
            std::fs::create_dir(project.outside(folder)).unwrap();
        }
        let depot = Self { project };
        depot.run(&["sync", "--no-import"], 0);
        depot.run(&["allow"], 0);
        depot.submit();
        depot
    }

    fn submit(&self) {
        self.snapshot().keys().filter(|path| path.starts_with("Assets/")).for_each(|path| self.protect(path));
    }

    fn protect(&self, path: &str) {
        let mut permissions = self.path(path).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(self.path(path), permissions).unwrap();
    }

    /// What the binary prints. It must exit with `code`.
    #[track_caller]
    fn run(&self, arguments: &[&str], code: i32) -> String {
        let mut command = unprivileged(self);
        command.env_remove("ASSETDB_CACHE").env_remove("ASSETDB_ALLOW_COMMANDS");
        command.env("ASSETDB_CONFIG_DIR", self.outside("config")).env("TMPDIR", self.outside("log"));
        let output = command.current_dir(self.root()).args(arguments).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments:?}: {said}");
        said
    }

    /// As [`run`](Self::run), for a command that must be refused and change no file.
    #[track_caller]
    fn refusal(&self, arguments: &[&str]) -> String {
        let before = self.snapshot();
        let said = self.run(arguments, 1);
        assert!(self.snapshot() == before, "{arguments:?} changed a file: {said}");
        said
    }

    /// The client's successful calls since this was last asked, without the `Assets/` of each path.
    fn calls(&self) -> Vec<String> {
        let log = self.outside("log/calls");
        let text = std::fs::read_to_string(&log).unwrap_or_default();
        std::fs::write(log, "").unwrap();
        text.lines().map(|line| line.replace("Assets/", "")).collect()
    }
}

fn listed(refusal: &str) -> Vec<&str> {
    refusal.lines().map(str::trim).filter(|line| line.starts_with("Asset")).collect()
}

#[test]
fn with_no_commands_an_edit_lists_what_to_check_out_and_changes_nothing() {
    let depot = Depot::new("");
    // Not even the sidecar of this new file is written.
    depot.write("Assets/new.txt", "new");

    let wood = ["Assets/Art/wood.png", "Assets/Art/wood.png.gmeta"];
    for arguments in [&["mv", "Assets/Art", "Assets/Maps"][..], &["mv", "--dry-run", wood[0], "Assets/oak.png"]] {
        assert_eq!(listed(&depot.refusal(arguments)), [wood[0], wood[1], "Assets/crate.mtl"]);
    }
    assert_eq!(listed(&depot.refusal(&["label", "add", "Assets/Art", "Assets/new.txt", "ui"])), [wood[1]]);
    let said = depot.refusal(&["rm", "Assets/spare.txt"]);
    assert_eq!(listed(&said), ["Assets/spare.txt", "Assets/spare.txt.gmeta"]);
    assert!(!said.contains("--force"), "{said}");

    depot.run(&["cp", "Assets/spare.txt", "Assets/copy.txt"], 0);
    depot.run(&["rm", "Assets/copy.txt"], 0);
}

#[test]
fn each_kind_of_edit_tells_version_control() {
    let depot = Depot::new(COMMANDS);
    depot.run(&["mv", "--dry-run", "Assets/Art/wood.png", "Assets/oak.png"], 0);
    assert_eq!(depot.calls(), [""; 0]);

    depot.run(&["label", "add", "Assets/spare.txt", "ui"], 0);
    assert_eq!(depot.calls(), ["edit spare.txt.gmeta"]);

    depot.run(&["cp", "Assets/spare.txt", "Assets/copy.txt"], 0);
    assert_eq!(depot.calls(), ["add copy.txt", "add copy.txt.gmeta"]);

    depot.run(&["lock"], 0);
    assert_eq!(depot.calls(), ["add AssetRegistry.ron"]);

    depot.submit();
    depot.protect("AssetRegistry.ron");
    depot.run(&["rm", "Assets/spare.txt"], 0);
    assert_eq!(depot.calls(), ["edit AssetRegistry.ron", "delete spare.txt", "delete spare.txt.gmeta"]);
    assert_eq!(depot.run(&["check"], 0).matches("Assets/").count(), 0);
    assert_eq!(depot.path("Assets").read_dir().unwrap().count(), 5);
}

#[test]
fn a_folder_moves_file_by_file_whether_or_not_the_command_moves_them() {
    let only_tells = COMMANDS.replace(r#"["sh", "client", "move","#, r#"["true","#);
    for config in [COMMANDS, &only_tells] {
        let depot = Depot::new(config);
        let sidecar = depot.text("Assets/Art/wood.png.gmeta");
        std::fs::create_dir(depot.path("Assets/Art/Empty")).unwrap();

        depot.run(&["mv", "Assets/Art", "Assets/New/Maps"], 0);

        let mut expected = vec!["edit Art/wood.png", "edit Art/wood.png.gmeta", "edit crate.mtl"];
        if config == COMMANDS {
            expected.push("move Art/wood.png New/Maps/wood.png");
            expected.push("move Art/wood.png.gmeta New/Maps/wood.png.gmeta");
        }
        assert_eq!(depot.calls(), expected);
        assert_eq!(depot.text("Assets/New/Maps/wood.png.gmeta"), sidecar);
        assert!(depot.exists("Assets/New/Maps/Empty") && !depot.exists("Assets/Art"));
        depot.run(&["check"], 0);
    }
}

#[test]
fn a_file_that_moves_and_is_repaired_is_checked_out_where_it_was() {
    let depot = Depot::new("[vcs]\nedit = ['sh', 'client', 'edit', '{path}']");
    depot.write("Assets/Art/fence.mtl", "newmtl fence\nmap_Kd wood.png\n");
    depot.run(&["sync", "--no-import"], 0);
    depot.submit();

    depot.run(&["mv", "Assets/Art/fence.mtl", "Assets/Yard/"], 0);

    assert_eq!(depot.calls(), ["edit Art/fence.mtl", "edit Art/fence.mtl.gmeta"]);
    assert_eq!(depot.text("Assets/Yard/fence.mtl"), "newmtl fence\nmap_Kd ../Art/wood.png\n");
}

#[test]
fn a_command_that_fails_leaves_every_file_as_it_was() {
    let depot = Depot::new(COMMANDS);
    let mv = ["mv", "Assets/Art", "Assets/Maps"];

    depot.write("locked", "edit Assets/crate.mtl\n");
    assert!(depot.refusal(&mv).contains("Assets/crate.mtl - exclusive file already opened"));
    depot.calls();

    depot.write("locked", "move Assets/Art/wood.png.gmeta Assets/Maps/wood.png.gmeta\n");
    depot.refusal(&mv);
    assert_eq!(depot.calls()[3..], ["move Art/wood.png Maps/wood.png", "move Maps/wood.png Art/wood.png"]);
    assert!(!depot.exists("Assets/Maps") && !depot.exists("Library/Move.journal"));

    depot.write("locked", "delete Assets/spare.txt.gmeta\n");
    assert_eq!(listed(&depot.refusal(&["rm", "Assets/spare.txt"])), ["Assets/spare.txt"], "to revert");

    depot.write("locked", "add Assets/copy.txt\n");
    let said = depot.run(&["cp", "Assets/spare.txt", "Assets/copy.txt"], 1);
    assert!(said.contains("copied Assets/spare.txt") && said.contains("not added to version control"), "{said}");
}

#[test]
fn a_command_that_is_missing_hangs_or_does_nothing_is_named() {
    for (table, expected) in [
        ("edit = ['./absent', '{path}']", "cannot start `./absent`"),
        ("edit = ['sleep', '600']\ntimeout = '50 ms'", "`timeout`"),
        ("edit = { default = ['true', '{path}'] }", "read-only"),
    ] {
        let said = Depot::new(&format!("[vcs]\n{table}")).refusal(&["label", "add", "Assets/spare.txt", "ui"]);
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "there a script cannot kill its caller by a signal")]
fn a_move_that_is_killed_between_a_file_and_its_sidecar_is_finished() {
    let depot = Depot::new(COMMANDS);
    let sidecar = depot.text("Assets/Art/wood.png.gmeta");
    depot.write("hook", "if [ $1 = move ]; then kill -9 $PPID; fi");
    let status = depot.command(&["mv", "Assets/Art", "Assets/Maps"]).output().unwrap().status;
    assert!(status.code().is_none() && depot.exists("Assets/Maps/wood.png"));

    depot.run(&["sync", "--no-import"], 0);

    assert_eq!(depot.text("Assets/Maps/wood.png.gmeta"), sidecar);
    depot.run(&["check"], 0);
}

#[test]
fn commands_run_only_as_they_were_allowed() {
    let depot = Depot::new("[vcs]\ndelete = ['rm', '-f', '{path}']");
    depot.write("Assets.toml", "[vcs]\nedit = ['rm', '-f', '{path}']");
    assert!(depot.refusal(&["label", "add", "Assets/spare.txt", "ui"]).contains("assetdb allow"));

    depot.write("Assets.toml", COMMANDS);
    assert!(depot.run(&["allow", "--dry-run"], 0).contains(r#"vcs.edit: ["sh","client","edit","{path}"]"#));
    depot.refusal(&["cp", "Assets/spare.txt", "Assets/copy.txt"]);
    depot.run(&["allow"], 0);
    depot.run(&["label", "add", "Assets/spare.txt", "ui"], 0);
    depot.run(&["allow", "--revoke"], 0);
    depot.refusal(&["label", "add", "Assets/spare.txt", "hero"]);
    assert_eq!(depot.calls(), ["edit spare.txt.gmeta"]);
}

#[test]
fn a_file_name_stays_one_argument_and_can_be_escaped_for_perforce() {
    let depot = Depot::new(r#"vcs.add = ['sh', '-c', 'echo "$0|$1" >> ${PWD}/../log/calls', '{path}', '{path:p4}']"#);
    depot.run(&["cp", "Assets/spare.txt", "Assets/{path} $(a);5%#@2x.txt"], 0);
    assert_eq!(depot.calls()[0], "{path} $(a);5%#@2x.txt|{path} $(a);5%25%23%402x.txt");
}

#[test]
fn a_mistake_in_the_table_gives_its_line_and_the_remedy() {
    let depot = Depot::new("");
    for (entry, remedy) in [
        ("edit = 'p4 edit {path}'", "a list"),
        ("move = ['p4', 'move', '{path}']", "Use {from} and {to}"),
        ("delte = ['p4']", "delete"),
    ] {
        depot.write("Assets.toml", format!("[vcs]\n{entry}"));
        let said = depot.run(&["sync"], 2);
        assert!(said.contains("line 2") && said.contains(remedy), "{said}");
    }
}

#[test]
fn a_read_only_sidecar_never_aborts_a_sync() {
    let depot = Depot::new(COMMANDS);
    let sidecar = depot.text("Assets/spare.txt.gmeta");
    depot.rename("Assets/spare.txt", "Assets/moved.txt");
    depot.run(&["sync", "--no-import"], 0);
    assert_eq!(depot.text("Assets/moved.txt.gmeta"), sidecar);

    depot.copy_dir("Assets/Art", "Assets/Copy").write("Assets/new.txt", "new");
    depot.submit();
    let said = depot.run(&["sync", "--no-import"], 1);
    assert!(said.contains("Assets/Copy/wood.png.gmeta") && said.contains("read-only"), "{said}");
    assert!(depot.exists("Assets/new.txt.gmeta"));
    assert_eq!(depot.calls(), [""; 0], "a sync runs no command");

    depot.run(&["fix"], 0);
    assert_eq!(depot.calls(), ["edit Copy/wood.png.gmeta"]);
    depot.run(&["check"], 0);
}

#[test]
fn mv_reports_only_what_it_repaired_when_a_user_is_saved_meanwhile() {
    let depot = Depot::new(COMMANDS);
    depot.write("Assets/fence.mtl", "newmtl fence\nmap_Kd Art/wood.png\n");
    depot.write("hook", "if [ $1 = move ]; then echo 'Kd 1 0 0' >> Assets/crate.mtl; fi");

    let said = depot.run(&["mv", "Assets/Art/wood.png", "Assets/oak.png"], 0);

    assert!(said.contains("repaired Assets/fence.mtl") && !said.contains("repaired Assets/crate.mtl"), "{said}");
    assert!(said.contains("Assets/crate.mtl: another program saved it"), "{said}");
    depot.run(&["fix"], 0);
    assert_eq!(depot.text("Assets/crate.mtl"), "newmtl crate\nmap_Kd oak.png\nKd 1 0 0\nKd 1 0 0\n");
}
