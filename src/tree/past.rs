//! What git remembers of files that were changed or deleted.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Stdio;

use super::git;
use crate::model::{Error, Result};

/// How far back losses are looked for, in commits of the main line.
const COMMITS: &str = "--max-count=2500";
const RAW: [&str; 5] = ["--raw", "-z", "--no-abbrev", "--no-renames", "--relative"];

/// A file as it was before one commit changed or deleted it.
pub(crate) struct Replaced {
    pub path: String,
    pub blob: String,
    pub is_deleted: bool,
}

/// What each commit replaced below `root`, the latest first, up to `revision` or else the working tree.
/// The working tree, or a tree that is no commit, counts as a commit after `HEAD`.
/// Empty where there is no history, or where git would have to download it.
pub(crate) fn replaced(root: &Path, revision: Option<&str>) -> Vec<Vec<Replaced>> {
    if git::Git::find(root).is_none() || is_partial_clone(root) {
        return Vec::new();
    }
    let ask = |command: &[&str], revisions: &[&str]| {
        let arguments = [command, &RAW, &["--diff-filter=DM", "--end-of-options"], revisions, &["--"]].concat();
        git::run(root, &arguments, &[]).unwrap_or_default()
    };
    let is_commit = |revision| {
        git::run(
            root,
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")],
            &[],
        )
        .is_ok()
    };
    let (uncommitted, tip) = match revision {
        None => (ask(&["diff-index"], &["HEAD"]), "HEAD"),
        Some(commit) if is_commit(commit) => (Vec::new(), commit),
        Some(tree) => (ask(&["diff-tree", "-r"], &["HEAD", tree]), "HEAD"),
    };
    let committed = ask(&["log", "--first-parent", "-m", "--no-show-signature", "--format=%H", COMMITS], &[tip]);

    let mut commits = vec![Vec::new()];
    let mut fields = [&uncommitted, &committed].into_iter().flat_map(|listed| listed.split(|&byte| byte == 0));
    while let Some(field) = fields.next() {
        match String::from_utf8_lossy(field).split_ascii_whitespace().collect::<Vec<_>>()[..] {
            [mode, _, blob, _, status] => {
                let path =
                    fields.next().and_then(|path| str::from_utf8(path).ok()).filter(|_| mode.starts_with(":100"));
                if let (Some(path), Some(commit)) = (path, commits.last_mut()) {
                    commit.push(Replaced { path: path.to_owned(), blob: blob.to_owned(), is_deleted: status == "D" });
                }
            }
            _ => commits.push(Vec::new()),
        }
    }
    commits
}

/// Whether reading a blob may make git download it.
pub(crate) fn is_partial_clone(root: &Path) -> bool {
    git::run(root, &["config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"], &[]).is_ok()
}

/// Streams each of `blobs` that git has to `visit`, with its index.
pub(crate) fn read_blobs(
    root: &Path,
    blobs: &[&str],
    mut visit: impl FnMut(usize, &mut dyn Read) -> io::Result<()>,
) -> io::Result<()> {
    if blobs.is_empty() {
        return Ok(());
    }
    let mut command = git::command(root);
    command.args(["cat-file", "--batch", "--buffer"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn()?;
    let (input, output) = (child.stdin.take(), child.stdout.take());
    let outcome = std::thread::scope(|scope| {
        scope.spawn(|| input.map(|mut input| writeln!(input, "{}", blobs.join("\n"))));
        let mut output = BufReader::new(output.ok_or(io::ErrorKind::BrokenPipe)?);
        for index in 0..blobs.len() {
            let mut header = String::new();
            output.read_line(&mut header)?;
            let Some(size) = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok()) else { continue };
            let mut blob = (&mut output).take(size);
            visit(index, &mut blob)?;
            io::copy(&mut blob, &mut io::sink())?;
            output.read_exact(&mut [0])?;
        }
        Ok(())
    });
    child.wait().and(outcome)
}

/// The commit from which two revisions parted.
pub(crate) fn merge_base(root: &Path, one: &str, other: &str) -> Result<String> {
    git::look_up(root, &["merge-base", "--end-of-options", one, other])?.ok_or_else(|| {
        Error::Git(format!(
            "git knows no common ancestor of `{one}` and `{other}`; in a shallow clone, fetch more history"
        ))
    })
}
