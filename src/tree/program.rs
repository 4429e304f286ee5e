//! Starting a program that a project names. No shell is involved, unless it is a Windows batch file.

use std::path::Path;
use std::process::{Command, Stdio};

use super::os;
use crate::model::AssetPath;

/// What many programs take for an option, or for a file of further arguments.
pub(crate) const OPTION_STARTS: [char; 3] = ['-', '+', '@'];

/// `program`, to run in `root` with no input. A name with a slash is a path from there.
pub(crate) fn command_in(root: &Path, program: &str) -> Command {
    let program = if program.contains(['/', '\\']) { root.join(program) } else { program.into() };
    let mut command = Command::new(os::find_program(&program));
    // Some programs, such as Blender and p4, believe `PWD` rather than ask where they are.
    command.current_dir(root).env("PWD", root).stdin(Stdio::null());
    command
}

/// `path`, spelled so that it cannot be taken for an option.
pub(crate) fn path_argument(path: &AssetPath) -> String {
    if path.as_str().starts_with(OPTION_STARTS) { format!("./{path}") } else { path.to_string() }
}
