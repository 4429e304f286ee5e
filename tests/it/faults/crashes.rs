//! A codec takes the whole process down.
//!
//! No built-in codec does so on demand, so each test runs itself again as an editor that has one.

use std::path::Path;
use std::process::{Command, ExitStatus};

use assetdb::import::{CookContext, Cooked, Handler, ImportError};
use assetdb::{AssetDb, Guid, OpenOptions, PayloadType, ProblemCode, Status, SyncOptions};

use crate::support::TestProject;

const PROJECT: &str = "ASSETDB_TEST_EDITOR_PROJECT";
const ISOLATES: &str = "ASSETDB_TEST_EDITOR_ISOLATES";
/// While this file is in the project, a cook of `slow` is killed.
const KILLER: &str = "killer";

/// The signals, or on Windows the exit codes.
const ABORTED: i32 = if cfg!(windows) { 0xC000_0409_u32.cast_signed() } else { 6 };
const KILLED: i32 = if cfg!(windows) { 1 } else { 9 };

fn ending(status: ExitStatus) -> Option<i32> {
    #[cfg(unix)]
    return std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(windows)]
    status.code()
}

fn be_killed() {
    #[cfg(unix)]
    rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL).unwrap();
    #[cfg(windows)]
    {
        use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};
        // SAFETY: a process's handle to itself is always valid.
        unsafe { TerminateProcess(GetCurrentProcess(), KILLED.cast_unsigned()) };
    }
}

struct Codec;

impl Handler for Codec {
    fn name(&self) -> &str {
        "Codec"
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["clip"]
    }

    fn cooks(&self) -> bool {
        true
    }

    fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        match context.source() {
            b"poison" => std::process::abort(),
            b"slow" if Path::new(KILLER).exists() => be_killed(),
            _ => {}
        }
        Ok(Cooked::new(PayloadType::new("clip"), context.source().to_vec()))
    }
}

/// The command that runs the current test and no other.
fn this_test() -> Vec<std::ffi::OsString> {
    let name = std::thread::current().name().unwrap().into();
    vec![std::env::current_exe().unwrap().into(), "--exact".into(), name]
}

/// In a process that [`run_editor`] started, does the editor's work and exits.
fn be_the_editor_if_asked() {
    let Some(root) = std::env::var_os(PROJECT) else { return };
    let isolate = if std::env::var(ISOLATES).unwrap() == "true" { this_test() } else { Vec::new() };
    let db = OpenOptions::new().handler(Codec).isolate(isolate).open(root).unwrap();
    match &std::env::args().skip(3).collect::<Vec<_>>()[..] {
        [guid, variant] => db.import_alone(guid.parse::<Guid>().unwrap(), Some(variant)).unwrap(),
        _ => drop(db.sync_with(&SyncOptions::new().jobs(4)).unwrap()),
    }
    std::process::exit(0);
}

fn run_editor(project: &TestProject, isolates: bool) -> ExitStatus {
    let command = this_test();
    let mut editor = Command::new(&command[0]);
    editor.args(&command[1..]).current_dir(project.root());
    editor.env(PROJECT, project.root()).env(ISOLATES, isolates.to_string()).output().unwrap().status
}

/// Twelve good clips, and `odd.clip`, which holds `odd`.
fn clips(odd: &str) -> TestProject {
    let project = TestProject::new();
    for number in 0..12 {
        project.write(&format!("Assets/{number}.clip"), format!("good {number}"));
    }
    project.write("Assets/odd.clip", odd);
    project
}

/// Checks that every other clip is cooked.
fn assert_blamed(project: &TestProject, expected: &[&str]) {
    let db: AssetDb = OpenOptions::new().handler(Codec).open(project.root()).unwrap();
    let problems = db.problems().unwrap();
    assert_eq!(problems.iter().map(|problem| &*problem.path).collect::<Vec<_>>(), expected, "{problems:?}");
    assert!(problems.iter().all(|problem| problem.code == ProblemCode::ImportFailed), "{problems:?}");
    let cooked = db.assets().unwrap().iter().filter(|asset| asset.status == Status::UpToDate).count();
    assert_eq!(cooked, 13 - expected.len());
}

#[test]
fn the_next_run_blames_only_the_asset_that_crashes_again() {
    be_the_editor_if_asked();
    let project = clips("poison");
    assert_eq!(ending(run_editor(&project, true)), Some(ABORTED));

    assert!(run_editor(&project, true).success());

    assert_blamed(&project, &["Assets/odd.clip"]);
    assert!(run_editor(&project, false).success(), "it is not tried again");
    project.write("Assets/odd.clip", "mended");
    assert!(run_editor(&project, true).success());
    assert_blamed(&project, &[]);
}

#[test]
fn without_a_child_process_only_repeated_crashes_alone_blame_an_asset() {
    be_the_editor_if_asked();
    let project = clips("poison");

    let outcomes = [(); 4].map(|()| run_editor(&project, false).success());

    assert_eq!(outcomes, [false, false, false, true]);
    assert_blamed(&project, &["Assets/odd.clip"]);
}

#[test]
fn a_kill_blames_no_asset() {
    be_the_editor_if_asked();
    let project = clips("slow");
    project.write(KILLER, "");
    assert_eq!(ending(run_editor(&project, true)), Some(KILLED));
    // This time it is the child that is killed.
    run_editor(&project, true);

    project.remove(KILLER);
    assert!(run_editor(&project, true).success());

    assert_blamed(&project, &[]);
}
