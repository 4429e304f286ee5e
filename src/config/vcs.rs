//! The `[vcs]` table: the programs that tell version control of an edit.

use std::collections::BTreeMap;
use std::time::Duration;

/// What version control is told of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum VcsAction {
    Edit,
    Add,
    Move,
    Delete,
}

impl VcsAction {
    pub const ALL: [Self; 4] = [Self::Edit, Self::Add, Self::Move, Self::Delete];

    /// Its key in the table.
    pub fn key(self) -> &'static str {
        match self {
            Self::Edit => "edit",
            Self::Add => "add",
            Self::Move => "move",
            Self::Delete => "delete",
        }
    }

    /// The placeholder for each path that its command is given.
    pub fn placeholders(self) -> &'static [&'static str] {
        if self == Self::Move { &["from", "to"] } else { &["path"] }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct VcsCommands {
    /// The program and its arguments on this system, with their placeholders. None is empty.
    pub commands: BTreeMap<VcsAction, Vec<String>>,
    /// For each run.
    pub timeout: Duration,
}

impl Default for VcsCommands {
    fn default() -> Self {
        Self { commands: BTreeMap::new(), timeout: Duration::from_secs(60) }
    }
}

/// A piece of an argument.
pub(crate) enum Piece<'a> {
    Text(&'a str),
    /// `{name}`, or `{name:p4}`, which is escaped as Perforce wants.
    Placeholder {
        name: &'a str,
        is_escaped: bool,
    },
}

/// Braces around anything but a lower-case word are text, as is a shell's `${word}`.
pub(crate) fn pieces(argument: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for (start, _) in argument.match_indices('{') {
        let Some((inside, _)) = argument[start + 1..].split_once('}') else { break };
        let name = inside.strip_suffix(":p4").unwrap_or(inside);
        let is_word = !name.is_empty() && name.bytes().all(|letter| letter.is_ascii_lowercase());
        if is_word && !argument[..start].ends_with('$') {
            pieces.push(Piece::Text(&argument[done..start]));
            pieces.push(Piece::Placeholder { name, is_escaped: name != inside });
            done = start + inside.len() + "{}".len();
        }
    }
    pieces.push(Piece::Text(&argument[done..]));
    pieces
}
