//! Runs the project's `[vcs]` commands, one file at a time. Which files need them is for edits to say.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Workspace, trust};
use crate::config::vcs::{Piece, VcsAction, VcsCommands, pieces};
use crate::model::text::decode_fragment;
use crate::model::{AssetPath, Error, Result};
use crate::tree::os::{Group, Running};
use crate::tree::program::{command_in, path_argument};
use crate::tree::write;

/// How much of what a failed program printed is shown.
const SHOWN_BYTES: u64 = 2000;
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

pub(crate) struct Vcs<'a> {
    root: &'a Path,
    table: VcsCommands,
    is_allowed: bool,
    /// Most clients lock their working copy, and fail if another run has it.
    turn: Mutex<()>,
}

impl<'a> Vcs<'a> {
    pub fn of(workspace: &'a Workspace) -> Result<Self> {
        let table = workspace.setup()?.config.vcs.clone();
        let is_allowed = trust::is_vcs_allowed(&workspace.root, &table);
        Ok(Self { root: &workspace.root, table, is_allowed, turn: Mutex::default() })
    }

    pub fn has(&self, action: VcsAction) -> bool {
        self.table.commands.contains_key(&action)
    }

    /// Refuses if there is a command for `action` that this user has not allowed.
    pub fn require_allowed(&self, action: VcsAction) -> Result<()> {
        if self.is_allowed || !self.has(action) {
            return Ok(());
        }
        Err(Error::refused(
            "the [vcs] commands in Assets.toml are not allowed to run, so nothing is changed\nRead them, then run `assetdb allow`.",
        ))
    }

    /// Runs the command for `action`, if there is one. `paths` fill its placeholders.
    pub fn run(&self, action: VcsAction, paths: &[&AssetPath]) -> io::Result<()> {
        let Some([program, templates @ ..]) = self.table.commands.get(&action).map(Vec::as_slice) else {
            return Ok(());
        };
        self.require_allowed(action).map_err(io::Error::other)?;
        let arguments: Vec<_> = templates.iter().map(|each| expand(each, action, paths)).collect::<io::Result<_>>()?;
        let shown = format!("`{program} {}`", arguments.join(" "));

        // A file, unlike a pipe, needs no reader and cannot be held open by something that it left running.
        let mut printed = tempfile::tempfile()?;
        let mut command = command_in(self.root, program);
        command.args(&arguments).stdout(printed.try_clone()?).stderr(printed.try_clone()?);
        let _turn = self.turn.lock();
        let mut child = Running::start(&mut command, Group::Ours).map_err(|error| {
            io::Error::other(format!("cannot start `{program}`: {error}; install it, or correct [vcs] in Assets.toml"))
        })?;
        let limit = self.table.timeout;
        match wait(&mut child, limit)? {
            Some(status) if status.success() => Ok(()),
            Some(status) => Err(io::Error::other(format!("{shown} failed ({status}){}", beginning(&mut printed)?))),
            None => Err(io::Error::other(format!("{shown} was stopped after {limit:?}, the `timeout` of [vcs]"))),
        }
    }

    /// Runs the `move` command, which may or may not move the file itself.
    pub fn announce_move(&self, from: &AssetPath, to: &AssetPath) -> io::Result<()> {
        let target = self.root.join(to);
        // The command might overwrite it.
        if target.symlink_metadata().is_ok() && !write::is_respelling(&self.root.join(from), &target) {
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, format!("{to} exists")));
        }
        self.run(VcsAction::Move, &[from, to])
    }
}

/// What is filled in is never expanded again.
fn expand(template: &str, action: VcsAction, paths: &[&AssetPath]) -> io::Result<String> {
    let mut argument = String::new();
    for piece in pieces(template) {
        match piece {
            Piece::Text(text) => argument += text,
            Piece::Placeholder { name, is_escaped } => {
                for (_, path) in action.placeholders().iter().zip(paths).filter(|(known, _)| **known == name) {
                    argument += &if is_escaped { for_perforce(path)? } else { path_argument(path) };
                }
            }
        }
    }
    Ok(argument)
}

/// Perforce takes `icon@2x.png` for a revision of `icon`, and `*` and `...` for other files.
fn for_perforce(path: &AssetPath) -> io::Result<String> {
    if path.as_str().contains("...") {
        return Err(io::Error::other(format!("Perforce cannot name {path}, since `...` is a wildcard")));
    }
    Ok(path_argument(path).replace('%', "%25").replace('@', "%40").replace('#', "%23").replace('*', "%2A"))
}

/// `None` if it had to be stopped.
fn wait(child: &mut Running, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep((started.elapsed() / 16).clamp(Duration::from_micros(200), LONGEST_PAUSE));
    }
    child.kill()?;
    Ok(None)
}

/// What a program printed, as the end of a message.
fn beginning(printed: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    printed.rewind()?;
    printed.take(SHOWN_BYTES).read_to_end(&mut bytes)?;
    Ok(match decode_fragment(&bytes).trim() {
        "" => String::new(),
        text => format!(": {text}"),
    })
}
