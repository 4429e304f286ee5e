//! What git remembers of sidecars. Without git, or without a repository, it remembers nothing.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::model::{AssetPath, Guid};
use crate::sidecar::guids_in;
use crate::tree::git;

/// How far back to look for a version that can be read.
const VERSIONS: &str = "--max-count=20";

fn ask(root: &Path, arguments: &[&str]) -> String {
    String::from_utf8_lossy(&git::run(root, arguments, &[]).unwrap_or_default()).into_owned()
}

/// The committed contents of `path`, the latest first.
pub(super) fn versions<'a>(root: &'a Path, path: &'a AssetPath) -> impl Iterator<Item = Vec<u8>> + 'a {
    let commits = ask(root, &["rev-list", VERSIONS, "HEAD", "--", path.as_str()]);
    let commits: Vec<_> = commits.lines().map(str::to_owned).collect();
    commits
        .into_iter()
        .filter_map(move |commit| git::run(root, &["cat-file", "blob", &format!("{commit}:./{path}")], &[]).ok())
}

/// The files of the checked-out commit that the working tree lacks.
pub(super) fn deleted(root: &Path) -> HashSet<String> {
    let arguments = ["diff-index", "--relative", "--name-only", "--no-renames", "--diff-filter=D", "-z", "HEAD", "--"];
    ask(root, &arguments).split_terminator('\0').map(str::to_owned).collect()
}

/// Every version of every sidecar, followed through renames.
pub(super) struct Lineages<'a> {
    root: &'a Path,
    /// By today's path: the number of each commit that changed it, from the oldest, and the blob.
    versions: HashMap<String, Vec<(usize, String)>>,
}

impl<'a> Lineages<'a> {
    /// Compares trees alone and reads no file, so a long history costs little.
    pub fn read(root: &'a Path) -> Self {
        let arguments = [
            "log",
            "--reverse",
            "--topo-order",
            "--root",
            "--relative",
            "--raw",
            "--no-abbrev",
            "--no-show-signature",
            "-M100%",
            "-z",
            "--format=%H",
        ];
        let log = ask(root, &arguments);
        let mut versions = HashMap::<_, Vec<_>>::new();
        let (mut fields, mut commit) = (log.split('\0'), 0);
        while let Some(field) = fields.next() {
            let [_, _, _, blob, status] = field.split_whitespace().collect::<Vec<_>>()[..] else {
                commit += 1;
                continue;
            };
            let renamed = status.starts_with('R').then(|| fields.next()).flatten();
            let Some(path) = fields.next().filter(|path| path.ends_with("meta") && status != "D") else { continue };
            let earlier = renamed.and_then(|old| versions.remove(old)).unwrap_or_default();
            versions.entry(path.to_owned()).or_default().extend(earlier.into_iter().chain([(commit, blob.to_owned())]));
        }
        Self { root, versions }
    }

    /// The number of the first commit in which `sidecar` held `guid`.
    pub fn first_held(&self, sidecar: &AssetPath, guid: Guid) -> Option<usize> {
        let holds = |blob: &str| {
            let bytes = git::run(self.root, &["cat-file", "blob", blob], &[]).unwrap_or_default();
            guids_in(&*crate::model::text::decode(&bytes)).any(|(_, found)| found == guid)
        };
        self.versions.get(sidecar.as_str())?.iter().find(|(_, blob)| holds(blob)).map(|(commit, _)| *commit)
    }
}
