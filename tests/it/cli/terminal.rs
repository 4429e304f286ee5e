//! What only a person at a terminal meets: colour, the progress bar and Ctrl-C.

use std::ffi::{CStr, c_char, c_int};
use std::fs::File;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::process::{Command, Stdio};

use rustix::fs::OFlags;
use rustix::process::{Pid, Signal, kill_process};

use super::{Running, game, run};
use crate::support::TestProject;

unsafe extern "C" {
    safe fn grantpt(terminal: c_int) -> c_int;
    safe fn unlockpt(terminal: c_int) -> c_int;
    fn ptsname_r(terminal: c_int, name: *mut c_char, capacity: usize) -> c_int;
}

/// A command that runs with both of its output streams on a pseudo-terminal.
struct Screen {
    running: Running,
    terminal: File,
    shown: Vec<u8>,
}

impl Screen {
    fn of(mut command: Command) -> Self {
        let open = |path: &str| {
            File::options().read(true).write(true).custom_flags(OFlags::NOCTTY.bits() as i32).open(path).unwrap()
        };
        let (terminal, mut name) = (open("/dev/ptmx"), [0_u8; 128]);
        assert_eq!((grantpt(terminal.as_raw_fd()), unlockpt(terminal.as_raw_fd())), (0, 0));
        // SAFETY: the buffer has the capacity that is passed with it.
        assert_eq!(unsafe { ptsname_r(terminal.as_raw_fd(), name.as_mut_ptr().cast(), name.len()) }, 0);
        let name = CStr::from_bytes_until_nul(&name).unwrap().to_str().unwrap();
        command.env("TERM", "xterm").env_remove("CLICOLOR").stdin(Stdio::null()).stdout(open(name)).stderr(open(name));
        Self { running: Running(command.spawn().unwrap()), terminal, shown: Vec::new() }
    }

    fn wait_for(&mut self, text: &str) {
        while !String::from_utf8_lossy(&self.shown).contains(text) {
            let mut piece = [0; 4096];
            let length = self.terminal.read(&mut piece).unwrap_or(0);
            assert!(length > 0, "no `{text}` in {:?}", String::from_utf8_lossy(&self.shown));
            self.shown.extend(&piece[..length]);
        }
    }

    /// The exit code, and all that was shown.
    fn finish(mut self) -> (Option<i32>, String) {
        // Linux reports the end of a terminal as an error.
        let _ = self.terminal.read_to_end(&mut self.shown);
        (self.running.0.wait().unwrap().code(), String::from_utf8_lossy(&self.shown).into_owned())
    }
}

/// Three assets, of which the second to be cooked waits for as long as the pipe `gate` is there.
fn slow_project() -> TestProject {
    let project = TestProject::new();
    let script = r#"if [ -e started ] && [ -p gate ]; then cat gate; fi; touch started; cp "$0" "$1""#;
    let command = format!("['sh', '-c', '{script}', '{{input}}', '{{output}}']");
    project.write("Assets.toml", format!("[[commands]]\nname = 'Slow'\nextensions = ['slow']\ncommand = {command}\n"));
    for name in ["a", "b", "c"] {
        project.write(&format!("Assets/{name}.slow"), name);
    }
    assert!(Command::new("mkfifo").arg(project.path("gate")).status().unwrap().success());
    project
}

fn slow_sync(project: &TestProject) -> Command {
    let mut command = project.command(&["sync", "-j", "1"]);
    command.env("ASSETDB_ALLOW_COMMANDS", "1");
    command
}

/// Waits until a cook is at the gate. That cook goes on once the result is dropped; no later one stops.
fn at_gate(project: &TestProject) -> File {
    let gate = File::options().write(true).open(project.path("gate")).unwrap();
    project.remove("gate");
    gate
}

fn interrupt(running: &Running) {
    kill_process(Pid::from_child(&running.0), Signal::INT).unwrap();
}

#[test]
fn long_work_shows_the_time_left_and_then_only_its_result() {
    let project = slow_project();
    let mut screen = Screen::of(slow_sync(&project));
    let gate = at_gate(&project);
    screen.wait_for("1 of 3, ");
    screen.wait_for(" s left");
    drop(gate);

    let (code, shown) = screen.finish();
    let after_last_erasure = shown.rsplit("\u{1b}[2K").next().unwrap();
    assert!(code == Some(0) && after_last_erasure.starts_with("3 assets: 3 added, 3 imported"), "{shown:?}");
}

#[test]
fn ctrl_c_stops_cleanly_and_the_next_run_resumes() {
    let project = slow_project();
    let mut screen = Screen::of(slow_sync(&project));
    let gate = at_gate(&project);
    screen.wait_for("1 of 3");
    interrupt(&screen.running);
    screen.wait_for("stopping");
    drop(gate);

    let (code, shown) = screen.finish();
    assert!(code == Some(2) && shown.contains("interrupted"), "{shown:?}");
    let kept = run(&project, &["--cached", "search", "is:up-to-date"]).out.lines().count();
    assert!((1..3).contains(&kept), "{kept}");

    let resumed = slow_sync(&project).output().unwrap();
    let summary = String::from_utf8_lossy(&resumed.stdout);
    assert!(resumed.status.success() && summary.starts_with(&format!("3 assets: {} imported", 3 - kept)), "{summary}");
}

#[test]
fn ctrl_c_is_the_usual_end_of_a_watch() {
    let project = game();
    let mut screen = Screen::of(project.command(&["watch"]));
    screen.wait_for("ready");
    interrupt(&screen.running);
    assert_eq!(screen.finish().0, Some(0));
}

#[test]
fn colour_appears_only_on_a_terminal_that_wants_it() {
    let project = game();
    let failing = || project.command(&["info", "nothing.png"]);
    let (mut coloured, mut declined) = (failing(), failing());
    coloured.env_remove("NO_COLOR");
    declined.env("NO_COLOR", "1");

    assert!(Screen::of(coloured).finish().1.contains('\u{1b}'));
    assert!(!Screen::of(declined).finish().1.contains('\u{1b}'));
    assert!(!failing().stderr(Stdio::piped()).output().unwrap().stderr.contains(&0x1b));
}

#[test]
fn a_search_fills_one_screen_but_gives_a_script_every_match() {
    let project = TestProject::new();
    for serial in 0..60 {
        project.write(&format!("Assets/note{serial}.txt"), serial.to_string());
    }
    assert!(Screen::of(project.command(&["search", "note"])).finish().1.contains("the best 50 of 60"));
    assert_eq!(run(&project, &["search", "note"]).out.lines().count(), 60);
}
