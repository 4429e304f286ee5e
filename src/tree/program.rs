//! Starting a program that a project names. No shell is involved.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::model::AssetPath;

/// What many programs take for an option, or for a file of further arguments.
pub(crate) const OPTION_STARTS: [char; 3] = ['-', '+', '@'];

/// `program`, to run in `root` with no input. A name with a slash is a path from there.
pub(crate) fn command_in(root: &Path, program: &str) -> Command {
    let mut command =
        if program.contains(['/', '\\']) { Command::new(root.join(program)) } else { Command::new(program) };
    // Some programs, such as Blender and p4, believe `PWD` rather than ask where they are.
    command.current_dir(root).env("PWD", root).stdin(Stdio::null());
    command
}

/// `path`, spelled so that it cannot be taken for an option.
pub(crate) fn path_argument(path: &AssetPath) -> String {
    if path.as_str().starts_with(OPTION_STARTS) { format!("./{path}") } else { path.to_string() }
}
