//! Other programs: finding one, ending it with all that it started, and telling how it ended.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

/// The process group that a program runs in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    /// It can ask for a password at the terminal, and Ctrl-C reaches it.
    Ours,
    /// It is ended only by [`Running::kill`].
    Own,
}

pub(crate) struct Running {
    child: Child,
    #[cfg(windows)]
    job: super::job::Job,
}

impl Running {
    #[cfg(windows)]
    pub fn start(command: &mut Command, group: Group) -> io::Result<Self> {
        let (child, job) = super::job::Job::spawn(command, group)?;
        Ok(Self { child, job })
    }

    #[cfg(not(windows))]
    pub fn start(command: &mut Command, group: Group) -> io::Result<Self> {
        if group == Group::Own {
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(command, 0);
        }
        Ok(Self { child: command.spawn()? })
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    /// Ends a program that has not been seen to end. What it started ends too: on Windows always,
    /// and elsewhere if it has its own group.
    pub fn kill(&mut self) -> io::Result<()> {
        #[cfg(windows)]
        self.job.terminate();
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        self.child.kill()?;
        self.child.wait().map(drop)
    }
}

/// What to start for `program`: a path, or a name to look for in `PATH`.
///
/// On Windows the standard library only tries `.exe`, but npm and many SDKs install scripts.
pub(crate) fn find_program(program: &Path) -> PathBuf {
    const EXTENSIONS: [&str; 3] = ["exe", "cmd", "bat"];
    let is_complete = program.extension().is_some_and(|end| EXTENSIONS.iter().any(|it| end.eq_ignore_ascii_case(it)));
    if !cfg!(windows) || is_complete {
        return program.to_owned();
    }
    let mut places = vec![program.to_owned()];
    places.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).map(|it| it.join(program)));
    places.dedup();
    // A relative one would lie wherever the command was started.
    places.retain(|place| place.is_absolute());
    let mut candidates = places.iter().flat_map(|place| EXTENSIONS.map(|end| place.with_added_extension(end)));
    candidates.find(|candidate| candidate.is_file()).unwrap_or_else(|| program.to_owned())
}

/// Whether a process was stopped from outside, as by Ctrl-C.
pub(crate) fn was_stopped(status: ExitStatus) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::process::ExitStatusExt;
        const HANGUP_INTERRUPT_QUIT_KILL_TERMINATE: [i32; 5] = [1, 2, 3, 9, 15];
        status.signal().is_some_and(|signal| HANGUP_INTERRUPT_QUIT_KILL_TERMINATE.contains(&signal))
    }
    #[cfg(not(unix))]
    {
        const CONTROL_C_EXIT: u32 = 0xC000_013A;
        status.code() == Some(CONTROL_C_EXIT.cast_signed())
    }
}

/// Whether a process died of its own fault.
pub(crate) fn crashed(status: ExitStatus) -> bool {
    // A signal leaves no code. On Windows an exception is one, from here up.
    const FIRST_EXCEPTION: u32 = 0xC000_0000;
    status.code().is_none_or(|code| code.cast_unsigned() >= FIRST_EXCEPTION) && !was_stopped(status)
}

/// The names of the running programs that have `folder` as their working directory. Only Linux tells.
pub(crate) fn programs_in(folder: &Path) -> Vec<String> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.path());
    let here = processes.filter(|process| process.join("cwd").read_link().is_ok_and(|cwd| cwd == folder));
    here.filter_map(|process| std::fs::read_to_string(process.join("comm")).ok()).collect()
}
