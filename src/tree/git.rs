//! The few things that are asked of git. A pass with nothing unusual in it starts no process.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use unicode_normalization::UnicodeNormalization;

use super::os;
use crate::model::listing::{Stamp, up_to_root};
use crate::model::{AssetPath, Error, Result, below_root};

pub(super) const LINK_MODE: &str = "120000";
pub(super) const SUBMODULE_MODE: &str = "160000";

/// The repository that a project lies in.
#[derive(Clone, Debug)]
pub(crate) struct Git {
    root: PathBuf,
    /// The top of the working tree.
    top: PathBuf,
    directory: PathBuf,
    /// Those of the submodules in the project that are cloned, however deep.
    submodule_directories: Vec<PathBuf>,
}

/// A glance at the repository. Two that differ mean that git did something in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Activity {
    /// A command is changing files right now.
    pub locked: bool,
    /// A rebase has more commits to apply, which new untracked files could block.
    pub rebasing: bool,
    index: Stamp,
}

impl Activity {
    pub fn is_busy(self) -> bool {
        self.locked || self.rebasing
    }
}

impl Git {
    /// The repository at or above `root`, if there is one.
    pub fn find(root: &Path) -> Option<Self> {
        let (top, directory) = root.ancestors().find_map(|folder| Some((folder, git_directory(folder)?)))?;
        let mut git = Self { root: root.to_owned(), top: top.to_owned(), directory, submodule_directories: Vec::new() };
        for submodule in git.submodules().iter().map(|path| root.join(path)) {
            // A link could lead back to this repository.
            if !submodule.is_symlink()
                && submodule.join(".git").exists()
                && let Some(inner) = Self::find(&submodule)
            {
                git.submodule_directories.push(inner.directory);
                git.submodule_directories.extend(inner.submodule_directories);
            }
        }
        Some(git)
    }

    /// The paths, from the project root, that `.gitmodules` gives for the submodules below it.
    pub fn submodules(&self) -> Vec<String> {
        let listed = std::fs::read_to_string(self.top.join(".gitmodules")).unwrap_or_default();
        let submodule = |line: &str| {
            let (_, path) = line.split_once('=').filter(|(key, _)| key.trim() == "path")?;
            let path = AssetPath::new(path.trim().trim_matches('"')).ok()?;
            below_root(&self.root, &self.top.join(path.as_str())).filter(|path| !path.is_empty())
        };
        listed.lines().filter_map(submodule).collect()
    }

    pub(super) fn may_be_sparse(&self) -> bool {
        self.directory.join("info/sparse-checkout").exists()
    }

    fn directories(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.directory].into_iter().chain(&self.submodule_directories)
    }

    pub fn activity(&self) -> Activity {
        let exists = |name: &str| self.directories().any(|directory| directory.join(name).exists());
        let stamp = |directory: &PathBuf| os::stat(&directory.join("index")).map_or(0, |index| index.stamp.0);
        Activity {
            locked: exists("index.lock"),
            rebasing: exists("rebase-merge") || exists("rebase-apply"),
            index: Stamp::of(&Vec::from_iter(self.directories().map(stamp))),
        }
    }

    /// What to tell a user for whom waiting for git's lock has not helped.
    pub fn lock_notice(&self) -> Option<String> {
        let lock = self.directories().map(|directory| directory.join("index.lock")).find(|lock| lock.exists())?;
        Some(format!(
            "no sidecar or registry is written while {} exists; if no git command is running, delete it",
            lock.display()
        ))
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
            let index = listed.as_ref().map(|listed| HashSet::<_>::from_iter(lines(listed).map(composed)));
            let is_tracked = |path: &&AssetPath| match &index {
                Ok(index) => index.contains(&*composed(path.as_str()[top.len()..].trim_start_matches('/'))),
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
        let wanted: HashMap<_, _> = paths.iter().map(|path| (composed(path.as_str()), path)).collect();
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
            found.extend(lines(&deleted).filter_map(|path| Some((*wanted.get(&*composed(path))?).clone())));
        }
        found
    }
}

/// The git directory of the working tree whose top is `folder`.
fn git_directory(folder: &Path) -> Option<PathBuf> {
    let dot_git = folder.join(".git");
    if dot_git.metadata().ok()?.is_dir() {
        return Some(dot_git);
    }
    // A worktree or a submodule.
    Some(folder.join(std::fs::read_to_string(dot_git).ok()?.strip_prefix("gitdir:")?.trim()))
}

/// The form, NFC, in which a path is compared with git's. On macOS, git and the disk may spell one name differently.
pub(crate) fn composed(path: &str) -> Cow<'_, str> {
    if path.is_ascii() { path.into() } else { path.nfc().collect::<String>().into() }
}

/// The entries of what git prints with `-z`. One that is not UTF-8 names no asset, and is left out.
pub(crate) fn lines(listed: &[u8]) -> impl Iterator<Item = &str> {
    listed.split(|&byte| byte == 0).filter(|line| !line.is_empty()).filter_map(|line| str::from_utf8(line).ok())
}

/// Arguments that limit a command to `paths`, or none, which is no limit, if they would not fit on a command line.
pub(super) fn pathspecs<'a>(paths: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    // Windows allows 32,767 characters.
    const MAX_LENGTH: usize = 24_000;
    let pathspecs: Vec<_> = paths.into_iter().map(|path| format!("./{path}")).collect();
    if pathspecs.iter().map(|pathspec| pathspec.len() + 3).sum::<usize>() > MAX_LENGTH { Vec::new() } else { pathspecs }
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
    printed(arguments, output(root, arguments, input)?)
}

/// As [`run`], for a long listing with `-z`. Each entry is visited as it arrives, and none is kept.
pub(super) fn for_each_entry(root: &Path, arguments: &[&str], mut visit: impl FnMut(&[u8])) -> Result<()> {
    let mut child = spawn(root, arguments)?;
    let stdout = child.stdout.take();
    let (read, output) = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| child.wait_with_output());
        let mut entries = stdout.into_iter().flat_map(|stdout| BufReader::with_capacity(1 << 16, stdout).split(0));
        let read = entries.try_for_each(|entry| entry.map(|entry| visit(&entry)));
        // If reading failed, git must not wait for it to go on.
        drop(entries);
        (read, waiting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    read.map_err(not_started)?;
    printed(arguments, output.map_err(not_started)?)?;
    Ok(())
}

/// As [`run`], for a command whose exit code 1 means that there is no such thing. Any other failure is git's own.
pub(crate) fn look_up(root: &Path, arguments: &[&str]) -> Result<Option<String>> {
    let output = output(root, arguments, &[])?;
    if output.status.code() == Some(1) {
        return Ok(None);
    }
    Ok(Some(String::from_utf8_lossy(&printed(arguments, output)?).trim().to_owned()))
}

/// Whether `root` is in a repository whose branch has no commit yet.
pub(crate) fn has_no_commit(root: &Path) -> Result<bool> {
    Ok(Git::find(root).is_some() && look_up(root, &["rev-parse", "--verify", "--quiet", "HEAD"])?.is_none())
}

pub(crate) struct MergedLines {
    /// With merge markers, unless it is clean.
    pub bytes: Vec<u8>,
    pub is_clean: bool,
}

/// Merges three files line by line, as git does by default, and changes none of them.
pub(crate) fn merge_lines(base: &Path, ours: &Path, theirs: &Path) -> Result<MergedLines> {
    let arguments = ["merge-file", "--stdout", "-L", "ours", "-L", "base", "-L", "theirs"];
    let output = Command::new("git").args(arguments).args([ours, base, theirs]).output().map_err(not_started)?;
    // The exit code is the number of conflicts, up to 127.
    if output.status.code().is_some_and(|conflicts| (1..=127).contains(&conflicts)) {
        return Ok(MergedLines { bytes: output.stdout, is_clean: false });
    }
    Ok(MergedLines { bytes: printed(&arguments, output)?, is_clean: true })
}

fn spawn(root: &Path, arguments: &[&str]) -> Result<Child> {
    let piped = Stdio::piped;
    command(root).args(arguments).stdin(piped()).stdout(piped()).stderr(piped()).spawn().map_err(not_started)
}

fn output(root: &Path, arguments: &[&str], input: &[u8]) -> Result<Output> {
    let mut child = spawn(root, arguments)?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    });
    output.map_err(not_started)
}

fn printed(arguments: &[&str], output: Output) -> Result<Vec<u8>> {
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Git(format!("`git {}` failed: {}", arguments.first().unwrap_or(&""), said.trim())));
    }
    Ok(output.stdout)
}
