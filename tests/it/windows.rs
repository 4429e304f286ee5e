//! What only Windows does: batch files, job objects, and notifications about folders.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::time::{Duration, SystemTime};

use assetdb::{EventKind, SyncOptions};

use crate::support::{TestProject, await_event, codes, sync_until_nothing_is_read};

/// Starts a second batch file, which makes `outlived` once the test has made `go`, and waits for it.
const PARENT: &str = "@cmd /c tools\\child.cmd\r\n";
const CHILD: &str = "@echo off\r\necho.>started\r\n:wait\r\nif not exist go goto wait\r\necho.>outlived\r\n";

fn allowed(config: &str) -> TestProject {
    let project = TestProject::with(["Assets/a & b.lvl"]);
    project.write("Assets.toml", config).json(&["allow"]);
    project
}

fn cooked_by(program: &str, rest: &str) -> TestProject {
    allowed(&format!("[[commands]]\nextensions = ['lvl']\ncommand = ['{program}', '{{input}}']\n{rest}"))
}

#[test]
fn a_batch_file_is_found_by_its_bare_name_and_gets_a_name_as_one_argument() {
    for (program, file) in
        [("bake", "bin/bake.cmd"), ("bake-1.2", "bin/bake-1.2.bat"), ("tools/bake", "tools/bake.cmd")]
    {
        let project = cooked_by(program, "");
        // npm puts a shell script of the bare name beside each batch file.
        project.write(file, "@echo %1\r\n").write("bin/bake", "#!/bin/sh\n");
        let mut path = vec![project.path("bin")];
        path.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));

        let mut extract = project.cli(&["extract", "Assets/a & b.lvl", "-o", "payload"]);
        extract.env("PATH", std::env::join_paths(path).unwrap()).assert().success();

        assert_eq!(project.text("payload").trim_end(), "\"Assets/a & b.lvl\"");
    }
}

#[test]
fn a_batch_file_in_the_project_does_not_pass_for_an_installed_program() {
    let project = cooked_by("bake", "");
    project.write("bake.cmd", "@echo cooked\r\n");

    assert!(project.json(&["sync"])["problems"].to_string().contains("cannot start `bake`"));
}

#[test]
fn a_time_limit_ends_what_the_program_started() {
    let cook = (cooked_by("tools/parent", "timeout = 5"), ["sync"].as_slice(), "timed out");
    let copy = ["cp", "Assets/a & b.lvl", "Assets/c.lvl"];
    let vcs = (allowed("[vcs]\nadd = ['tools/parent']\ntimeout = 5"), copy.as_slice(), "was stopped");
    for (project, arguments, cause) in [cook, vcs] {
        project.write("tools/parent.cmd", PARENT).write("tools/child.cmd", CHILD);

        // To a file, since a program that lived on would hold a pipe open.
        let log = File::create(project.path("log")).unwrap();
        project.command(arguments).stdout(log.try_clone().unwrap()).stderr(log).status().unwrap();
        project.write("go", "");
        std::thread::sleep(Duration::from_secs(1));

        assert!(project.text("log").contains(cause), "{}", project.text("log"));
        assert_eq!([project.exists("started"), project.exists("outlived")], [true, false]);
    }
}

#[test]
fn a_program_that_ctrl_c_ended_is_run_again() {
    let project = cooked_by("tools/bake", "");
    project.write("tools/bake.cmd", "@exit -1073741510\r\n").json(&["sync"]);

    project.write("tools/bake.cmd", "@echo cooked\r\n");

    assert_eq!(project.json(&["sync"])["imported"], 1);
}

#[test]
fn a_notification_about_a_source_directory_itself_starts_no_full_pass() {
    const BACKUP_SEMANTICS: u32 = 0x0200_0000;
    const WRITE_ATTRIBUTES: u32 = 0x100;
    let project = TestProject::with(["Assets/Linked/a.txt", "Assets/Busy/b.txt"]).synced();
    fs::hard_link(project.path("Assets/Linked/a.txt"), project.outside("twin")).unwrap();
    sync_until_nothing_is_read(project.db(), &SyncOptions::new());
    let live = project.db().watch().unwrap();
    await_event(&live, |event| event.kind == EventKind::Ready);
    let next_edit = || await_event(&live, |event| event.kind == EventKind::Modified).path.unwrap();

    // No notification tells of this, so only a full pass would find it.
    fs::write(project.outside("twin"), "edited").unwrap();
    let folder =
        File::options().access_mode(WRITE_ATTRIBUTES).custom_flags(BACKUP_SEMANTICS).open(project.path("Assets"));
    folder.unwrap().set_modified(SystemTime::now()).unwrap();
    for text in ["one", "two"] {
        project.write("saving", text).rename("saving", "Assets/Busy/b.txt");
        assert_eq!(next_edit(), "Assets/Busy/b.txt");
    }

    drop(live);
    assert_eq!(project.sync().modified, 1);
}

#[test]
fn a_project_that_follows_links_is_polled() {
    let project = TestProject::with(["Assets/a.txt"]);
    project.write("Assets.toml", "follow_links = true\n").sync();
    fs::hard_link(project.path("Assets/a.txt"), project.outside("twin")).unwrap();
    let live = project.db().watch().unwrap();
    await_event(&live, |event| event.kind == EventKind::Ready);

    // Like a write behind a link, it is not reported.
    fs::write(project.outside("twin"), "edited").unwrap();

    assert_eq!(await_event(&live, |event| event.kind == EventKind::Modified).path.unwrap(), "Assets/a.txt");
    assert!(live.notices().try_recv().unwrap().message.contains("polled"));
}

#[test]
fn a_file_that_another_program_has_to_itself_keeps_its_place() {
    let project = TestProject::with(["Assets/a.txt", "Assets/b.txt"]).synced();
    let guid = project.guid("Assets/a.txt");
    project.write("Assets/a.txt", "edited").write("Assets/b.txt", "edited too");
    let held = File::options().write(true).share_mode(0).open(project.path("Assets/a.txt")).unwrap();

    let report = project.sync();
    assert_eq!((codes(&report.problems), report.modified), (vec!["unreadable"], 1));
    assert_eq!(project.guid("Assets/a.txt"), guid);

    drop(held);
    assert_eq!(project.sync().modified, 1);
}

#[test]
fn a_path_of_more_than_260_characters_is_synced_and_moved() {
    let folder = format!("Assets/{0}/{0}/{0}", "long".repeat(25));
    let (from, to) = (format!("{folder}/a.txt"), format!("{folder}/b.txt"));
    let project = TestProject::new();
    project.write(&from, "deep").sync();
    let guid = project.guid(&from);

    project.db().mv(from.as_str(), to.as_str()).unwrap();

    assert_eq!(project.guid(&to), guid);
    project.assert_equals_fresh_rebuild();
}
