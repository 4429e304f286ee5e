//! Where the working tree may differ from a git revision.

use std::collections::HashSet;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::git::{self, Git};
use crate::model::listing::child;
use crate::model::{Error, Result};

const NAMES: [&str; 4] = ["--name-only", "-z", "--no-renames", "--relative"];

/// Paths are from the project root, and each is there in both Unicode forms, since the disk may have either.
#[derive(Default)]
pub(crate) struct Differences {
    /// The files that git calls changed or new. Unlike a comparison of bytes, that allows for LFS,
    /// line-end conversion and ignored files.
    pub changed: HashSet<String>,
    /// The files and folders that git does not compare: untracked, ignored, empty, outside a sparse
    /// checkout, assumed to be unchanged, behind a link, or in a repository that is not a cloned submodule.
    pub not_compared: HashSet<String>,
}

impl Differences {
    /// It looks into the submodules that are cloned.
    pub fn find(root: &Path, revision: &str) -> Result<Self> {
        let mut found = Self::default();
        found.add_repository(root, "", revision)?;
        Ok(found)
    }

    /// Adds those of the repository that is checked out at `folder` in the project.
    fn add_repository(&mut self, root: &Path, folder: &str, revision: &str) -> Result<()> {
        let checkout = root.join(folder);
        let diff = [&["diff"], &NAMES[..], &["--end-of-options", revision, "--"]].concat();
        let (changed, others) = std::thread::scope(|scope| {
            let others = scope.spawn(|| outside_the_diff(&checkout));
            // Left to itself, `git diff` saves the stamps that it refreshes to the index.
            let changed = with_index_copy(&checkout, &diff);
            (changed, others.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let OutsideTheDiff { new, not_compared, mut repositories } = others?;
        add_paths(&mut self.changed, folder, paths(&changed?).chain(new));
        add_paths(&mut self.not_compared, folder, not_compared);

        for submodule in Git::find(&checkout).map(|git| git.submodules()).unwrap_or_default() {
            let inner = checkout.join(&submodule);
            if inner.is_symlink() || !inner.join(".git").exists() {
                continue;
            }
            repositories.retain(|path| *path != submodule);
            let name = format!("{revision}:./{submodule}");
            let base = match git::look_up(&checkout, &["rev-parse", "--verify", "--quiet", "--end-of-options", &name])?
            {
                Some(commit) if git::run(&inner, &["cat-file", "-e", &commit], &[]).is_ok() => {
                    // Its files speak for themselves.
                    self.changed.remove(&child(folder, &submodule));
                    commit
                }
                // The submodule is new, so all of it differs from the empty tree.
                _ => git::look_up(&inner, &["hash-object", "-t", "tree", "--stdin"])?.unwrap_or_default(),
            };
            self.add_repository(root, &child(folder, &submodule), &base)?;
        }
        add_paths(&mut self.not_compared, folder, repositories);
        Ok(())
    }
}

/// The files and submodules in which two revisions differ.
pub(crate) fn between(root: &Path, one: &str, other: &str) -> Result<HashSet<String>> {
    let options = ["--ignore-submodules=none", "--end-of-options", one, other, "--"];
    let listed = git::run(root, &[&["diff-tree", "-r"], &NAMES[..], &options].concat(), &[])?;
    let mut changed = HashSet::new();
    add_paths(&mut changed, "", paths(&listed));
    Ok(changed)
}

#[derive(Default)]
struct OutsideTheDiff {
    /// The untracked files that are not ignored.
    new: Vec<String>,
    not_compared: Vec<String>,
    /// The folders for which the index has only a commit of another repository.
    repositories: Vec<String>,
}

fn outside_the_diff(checkout: &Path) -> Result<OutsideTheDiff> {
    // Only `--killed` lists a folder that has taken the place of a tracked file.
    let list = ["ls-files", "-z", "-v", "--stage", "--others", "--killed", "--directory"];
    let mut found = OutsideTheDiff::default();
    let mut untracked = Vec::new();
    let after_tab = |fields: &[u8]| fields.splitn(2, |&byte| byte == b'\t').nth(1).map(path_from);
    git::for_each_entry(checkout, &list, |entry| match entry {
        [b'?' | b'K', b' ', path @ ..] => untracked.push(path_from(path)),
        [b'S' | b'a'..=b'z', b' ', fields @ ..] => found.not_compared.extend(after_tab(fields)),
        [_, b' ', fields @ ..] if fields.starts_with(git::LINK_MODE.as_bytes()) => {
            found.not_compared.extend(after_tab(fields));
        }
        [_, b' ', fields @ ..] if fields.starts_with(git::SUBMODULE_MODE.as_bytes()) => {
            found.repositories.extend(after_tab(fields));
        }
        _ => {}
    })?;
    if !untracked.is_empty() {
        let pathspecs = git::pathspecs(untracked.iter().map(String::as_str));
        let mut arguments = vec!["ls-files", "-z", "--others", "--exclude-standard", "--"];
        arguments.extend(pathspecs.iter().map(String::as_str));
        found.new.extend(paths(&git::run(checkout, &arguments, &[])?));
    }
    found.not_compared.extend(untracked);
    Ok(found)
}

fn paths(listed: &[u8]) -> impl Iterator<Item = String> {
    listed.split(|&byte| byte == 0).filter(|path| !path.is_empty()).map(path_from)
}

/// A name that is not UTF-8 names no asset, but still says which folder has changed.
fn path_from(listed: &[u8]) -> String {
    if listed == b"./" { String::new() } else { String::from_utf8_lossy(listed).trim_end_matches('/').to_owned() }
}

fn add_paths(set: &mut HashSet<String>, folder: &str, paths: impl IntoIterator<Item = String>) {
    for path in paths.into_iter().map(|path| child(folder, &path)) {
        if !path.is_ascii() {
            set.extend([path.nfc().collect::<String>(), path.nfd().collect()]);
        }
        set.insert(path);
    }
}

fn with_index_copy(root: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let index = git::run(root, &["rev-parse", "--git-path", "index"], &[])?;
    let index = root.join(String::from_utf8_lossy(&index).trim_end());
    let folder = tempfile::tempdir().map_err(Error::io("write in", std::env::temp_dir()))?;
    let copy = folder.path().join("index");
    // Git trusts no stamp that is as recent as the index, so the copy must be as old.
    let copied = std::fs::copy(&index, &copy)
        .and_then(|_| std::fs::File::options().write(true).open(&copy)?.set_modified(index.metadata()?.modified()?));
    copied.map_err(Error::io("copy", &index))?;
    let mut command = git::command(root);
    // The shared half of a split index would be saved in the repository.
    command.env("GIT_INDEX_FILE", &copy).args(["-c", "core.splitIndex=false"]).args(arguments);
    let output = command.output().map_err(git::not_started)?;
    if !output.status.success() {
        return Err(Error::Git(format!("`git diff` failed: {}", String::from_utf8_lossy(&output.stderr).trim())));
    }
    Ok(output.stdout)
}
