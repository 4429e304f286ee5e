//! Runs one program to its end, its time limit, or the user's Ctrl-C.

use std::fs::File;
use std::io::{self, Read};
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::files::{Files, MAX_OUTPUT};
use crate::import::{CookContext, ImportError};
use crate::model::text::decode_fragment;
use crate::tree::os::{self, Group, Running};
use crate::tree::program::command_in;

/// How much of what a failed program printed is shown.
const SHOWN_BYTES: u64 = 2000;
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

pub(super) fn run(
    arguments: &[String],
    files: &Files,
    limit: Duration,
    context: &CookContext<'_>,
) -> Result<(), ImportError> {
    let [program, arguments @ ..] = arguments else {
        return Err(ImportError::failed("the command is empty\nName a program in Assets.toml."));
    };
    let mut command = command_in(context.project_root(), program);
    // Files, unlike pipes, need no reader and cannot be held open by something that it left running.
    let streams = [File::create(&files.stdout)?, File::create(&files.stderr)?];
    command.args(arguments).stdout(streams[0].try_clone()?).stderr(streams[1].try_clone()?);
    let mut child = Running::start(&mut command, Group::Own).map_err(|error| {
        ImportError::Transient(format!(
            "cannot start `{program}`: {error}\nInstall it, or correct its name in Assets.toml."
        ))
    })?;

    let status = wait(&mut child, &streams, limit, context).inspect_err(|_| {
        // The error in hand says more than a failure to end a process that may have just ended.
        let _ = child.kill();
    })?;
    if status.success() {
        return Ok(());
    }
    let printed = [beginning(&files.stderr)?, beginning(&files.stdout)?].join("\n");
    let lines: Vec<_> = printed.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let message = format!(
        "`{program}` failed ({status}): {}\nCorrect the source, or the command in Assets.toml.",
        lines.join("\n")
    );
    // Whoever killed it from outside says nothing about the source.
    Err(if os::was_stopped(status) { ImportError::Transient(message) } else { ImportError::Failed(message) })
}

fn wait(
    child: &mut Running,
    streams: &[File],
    limit: Duration,
    context: &CookContext<'_>,
) -> Result<ExitStatus, ImportError> {
    let started = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        context.check_cancelled()?;
        if started.elapsed() > limit {
            return Err(ImportError::failed(format!(
                "the command timed out, and was stopped at its time limit of {limit:?}\nRaise its timeout in Assets.toml."
            )));
        }
        if streams.iter().any(|stream| stream.metadata().is_ok_and(|metadata| metadata.len() > MAX_OUTPUT)) {
            return Err(ImportError::failed("the command printed more than 2 GiB, and was stopped\nMake it quieter."));
        }
        std::thread::sleep((started.elapsed() / 16).clamp(Duration::from_micros(200), LONGEST_PAUSE));
    }
}

/// The start of a text file; nothing if it is a payload.
fn beginning(path: &str) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(SHOWN_BYTES).read_to_end(&mut bytes)?;
    Ok(if bytes.contains(&0) { String::new() } else { decode_fragment(&bytes).trim().to_owned() })
}
