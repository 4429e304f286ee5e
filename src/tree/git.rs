//! The few things that are asked of git. A pass with nothing unusual in it starts no process.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::os;
use crate::model::listing::{Stamp, up_to_root};
use crate::model::{AssetPath, Error, Result};

/// The repository that a project lies in.
#[derive(Clone, Debug)]
pub(crate) struct Git {
    root: PathBuf,
    directory: PathBuf,
}

/// A glance at the repository. Two that differ mean that git did something in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Activity {
    /// A command is changing files right now.
    pub locked: bool,
    /// A rebase has more commits to apply, which new untracked files could block.
    pub rebasing: bool,
    index: Option<Stamp>,
}

impl Activity {
    pub fn is_busy(self) -> bool {
        self.locked || self.rebasing
    }
}

impl Git {
    /// The repository at or above `root`, if there is one.
    pub fn find(root: &Path) -> Option<Self> {
        let directory = root.ancestors().find_map(|folder| {
            let dot_git = folder.join(".git");
            if dot_git.metadata().ok()?.is_dir() {
                return Some(dot_git);
            }
            // A worktree or a submodule.
            Some(folder.join(std::fs::read_to_string(dot_git).ok()?.strip_prefix("gitdir:")?.trim()))
        })?;
        Some(Self { root: root.to_owned(), directory })
    }

    pub fn activity(&self) -> Activity {
        let exists = |name: &str| self.directory.join(name).exists();
        Activity {
            locked: exists("index.lock"),
            rebasing: exists("rebase-merge") || exists("rebase-apply"),
            index: self.directory.join("index").metadata().ok().map(|found| os::metadata(&found).stamp),
        }
    }

    /// Waits up to `limit` for the running git command, if any, to finish. Returns whether it did.
    pub fn wait_until_unlocked(&self, limit: Duration) -> bool {
        let start = Instant::now();
        while self.activity().locked {
            if start.elapsed() >= limit {
                return false;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        true
    }

    /// Those of `paths` that are in the index. If git cannot say, all of them: the careful answer.
    pub fn tracked(&self, paths: &[AssetPath]) -> HashSet<AssetPath> {
        // A submodule, or any other repository inside the project, has an index of its own.
        let (mut tops, mut by_top) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for path in paths {
            let top = *tops.entry(path.folder()).or_insert_with(|| {
                up_to_root(path.folder()).find(|folder| self.root.join(folder).join(".git").exists()).unwrap_or("")
            });
            by_top.entry(top).or_default().push(path);
        }
        let mut tracked = HashSet::new();
        for (top, paths) in by_top {
            let listed = run(&self.root.join(top), &["ls-files", "-z"], &[]);
            let index = listed.as_ref().map(|listed| HashSet::<&[u8]>::from_iter(listed.split(|&byte| byte == 0)));
            let is_tracked = |path: &&AssetPath| match &index {
                Ok(index) => index.contains(path.as_str()[top.len()..].trim_start_matches('/').as_bytes()),
                Err(_) => self.directory.join("HEAD").exists(),
            };
            tracked.extend(paths.into_iter().filter(is_tracked).cloned());
        }
        tracked
    }

    /// Those of `paths`, which need not exist, that the repository's ignore files match. If git cannot say, none.
    pub fn ignored(&self, paths: &[String]) -> HashSet<String> {
        // `./` keeps a leading colon from being read as pathspec magic.
        let input: String = paths.iter().map(|path| format!("./{path}\0")).collect();
        let arguments =
            ["--no-literal-pathspecs", "-c", "core.excludesFile=", "check-ignore", "--no-index", "--stdin", "-z"];
        let listed = run(&self.root, &arguments, input.as_bytes()).unwrap_or_default();
        let listed = listed.split(|&byte| byte == 0).filter_map(|path| str::from_utf8(path).ok()?.strip_prefix("./"));
        listed.map(str::to_owned).collect()
    }

    /// Those of `paths` that the checked-out commit lacks but a recently checked-out one has. An
    /// untracked file there would make git refuse to switch back.
    pub fn left_behind(&self, paths: &[AssetPath]) -> HashSet<AssetPath> {
        if paths.is_empty() {
            return HashSet::new();
        }
        let moves = run(&self.root, &["reflog", "-n", "50", "--format=%H %gs"], &[]).unwrap_or_default();
        let moves = String::from_utf8_lossy(&moves);
        let moves: Vec<_> = moves.lines().filter_map(|line| line.split_once(' ')).collect();
        // The entry below a checkout is the commit that the checkout left.
        let mut left: Vec<_> =
            moves.windows(2).filter(|pair| pair[0].1.starts_with("checkout:")).map(|pair| pair[1].0).collect();
        left.truncate(8);
        left.sort_unstable();
        left.dedup();
        let wanted: HashSet<&[u8]> = paths.iter().map(|path| path.as_str().as_bytes()).collect();
        let mut found = HashSet::new();
        for commit in left {
            let arguments = [
                "diff-tree",
                "-r",
                "-z",
                "--relative",
                "--name-only",
                "--no-renames",
                "--diff-filter=D",
                commit,
                "HEAD",
            ];
            let deleted = run(&self.root, &arguments, &[]).unwrap_or_default();
            let hits = deleted.split(|&byte| byte == 0).filter(|path| wanted.contains(path));
            found.extend(hits.map(|path| AssetPath::trusted(String::from_utf8_lossy(path))));
        }
        found
    }
}

/// A git command in `root` that takes no optional lock and treats paths as plain text.
pub(crate) fn command(root: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(root).args(["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"]);
    // A hook inherits these relative to the top of the repository, which `root` may not be.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command
}

pub(super) fn not_started(error: std::io::Error) -> Error {
    Error::Git(format!("cannot run git: {error}; install git and put it on the PATH"))
}

/// Runs git in `root` with `input` on its standard input, and returns what it prints.
pub(crate) fn run(root: &Path, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let piped = Stdio::piped;
    let mut child =
        command(root).args(arguments).stdin(piped()).stdout(piped()).stderr(piped()).spawn().map_err(not_started)?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    });
    let output = output.map_err(not_started)?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Git(format!("`git {}` failed: {}", arguments.first().unwrap_or(&""), said.trim())));
    }
    Ok(output.stdout)
}
