//! What git remembers of sidecars. Without git, or without a repository, it remembers nothing.
//!
//! Each kind of query runs git a fixed number of times, however many sidecars it is about.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::Path;

use crate::model::{AssetPath, Fingerprint, Guid, SidecarFormat};
use crate::snapshot::source::ids_in;
use crate::tree::git::{self, composed};
use crate::tree::past;

/// How far back to look for a version that can be read.
const VERSIONS: usize = 20;
const RAW: [&str; 5] = ["--raw", "-z", "--no-abbrev", "--no-renames", "--relative"];

fn ask(root: &Path, arguments: &[&str]) -> String {
    String::from_utf8_lossy(&git::run(root, arguments, &[]).unwrap_or_default()).into_owned()
}

/// Contents that git has for some paths, the latest first.
pub(super) struct Versions(HashMap<String, Vec<Vec<u8>>>);

impl Versions {
    /// Every recent version of each of `paths`, from one walk of the history.
    pub fn committed(root: &Path, paths: &[AssetPath]) -> Self {
        Self::latest(root, paths, VERSIONS)
    }

    /// What each of `paths` last held, by path.
    pub fn last_contents(root: &Path, paths: &[AssetPath]) -> HashMap<AssetPath, Fingerprint> {
        let versions = Self::latest(root, paths, 1);
        paths.iter().filter_map(|path| Some((path.clone(), Fingerprint::of(versions.of(path).first()?)))).collect()
    }

    fn latest(root: &Path, paths: &[AssetPath], count: usize) -> Self {
        let log = ["log", "--topo-order", "-m", "--root", "--no-show-signature", "--format=", "--diff-filter=AM"];
        let log = ask(root, &[&log[..], &RAW].concat());
        let mut blobs: HashMap<_, Vec<&str>> = paths.iter().map(|path| (composed(path.as_str()), Vec::new())).collect();
        for change in changes(&log) {
            if let Some(found) = blobs.get_mut(&composed(change.path))
                && found.len() < count
                && found.last() != Some(&change.new_blob)
            {
                found.push(change.new_blob);
            }
        }
        Self::read(root, blobs.iter().flat_map(|(path, found)| found.iter().map(move |&blob| (&**path, blob))))
    }

    /// The sidecars of the checked-out commit that the working tree lacks.
    pub fn deleted(root: &Path) -> Self {
        let listed = ask(root, &[&["diff-index"][..], &RAW, &["--diff-filter=D", "HEAD", "--"]].concat());
        let sidecars = changes(&listed).into_iter().filter(|change| is_sidecar(change.path));
        Self::read(root, sidecars.map(|change| (change.path, change.old_blob)))
    }

    /// The common ancestor of each sidecar that has a merge conflict, or had one until `git add`.
    pub fn merge_bases(root: &Path) -> Self {
        let listed = ["--unmerged", "--resolve-undo"].map(|which| ask(root, &["ls-files", "-z", which]));
        let bases = listed.iter().flat_map(|listed| listed.split('\0')).filter_map(|line| {
            let (fields, path) = line.split_once('\t')?;
            let [_, blob, "1"] = fields.split(' ').collect::<Vec<_>>()[..] else { return None };
            path.ends_with("meta").then_some((path, blob))
        });
        Self::read(root, bases)
    }

    /// From pairs of a path and a blob.
    fn read<'a>(root: &Path, wanted: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let (paths, blobs): (Vec<_>, Vec<_>) = wanted.unzip();
        let mut versions = HashMap::<_, Vec<_>>::new();
        read_each(root, &blobs, |index, bytes| {
            versions.entry(composed(paths[index]).into_owned()).or_default().push(bytes);
        });
        Self(versions)
    }

    pub fn of(&self, path: &AssetPath) -> &[Vec<u8>] {
        self.0.get(&*composed(path.as_str())).map_or(&[], Vec::as_slice)
    }
}

fn is_sidecar(path: &str) -> bool {
    SidecarFormat::ALL.iter().any(|format| path.ends_with(format.suffix()))
}

/// A blob that git cannot give is a version that it does not remember.
fn read_each(root: &Path, blobs: &[&str], mut visit: impl FnMut(usize, Vec<u8>)) {
    let _ = past::read_blobs(root, blobs, |index, blob| {
        let mut bytes = Vec::new();
        blob.take(SidecarFormat::MAX_SIZE).read_to_end(&mut bytes)?;
        visit(index, bytes);
        Ok(())
    });
}

struct Change<'a> {
    path: &'a str,
    old_blob: &'a str,
    new_blob: &'a str,
}

/// From what git prints with [`RAW`].
fn changes(listed: &str) -> Vec<Change<'_>> {
    let mut changes = Vec::new();
    let mut fields = listed.split('\0');
    while let Some(field) = fields.next() {
        if let [_, _, old_blob, new_blob, _] = field.split_whitespace().collect::<Vec<_>>()[..]
            && let Some(path) = fields.next()
        {
            changes.push(Change { path, old_blob, new_blob });
        }
    }
    changes
}

/// Every version of some sidecars, followed through renames.
pub(super) struct Lineages {
    /// By today's path: the number of each commit that changed it, from the oldest, and the GUIDs that it then held.
    versions: HashMap<String, Vec<(usize, HashSet<Guid>)>>,
}

impl Lineages {
    /// Compares trees alone and reads no file but `sidecars`, so a long history costs little.
    pub fn read(root: &Path, sidecars: &[AssetPath]) -> Self {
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
        let extensions: HashSet<_> = sidecars.iter().filter_map(|path| path.as_str().rsplit('.').next()).collect();
        let holds_ids =
            |path: &str| is_sidecar(path) || path.rsplit('.').next().is_some_and(|end| extensions.contains(end));
        let mut versions = HashMap::<String, Vec<_>>::new();
        let (mut fields, mut commit) = (log.split('\0'), 0);
        while let Some(field) = fields.next() {
            let [_, _, _, blob, status] = field.split_whitespace().collect::<Vec<_>>()[..] else {
                commit += 1;
                continue;
            };
            let renamed = status.starts_with('R').then(|| fields.next()).flatten();
            let Some(path) = fields.next().filter(|path| holds_ids(path) && status != "D") else { continue };
            let earlier = renamed.and_then(|old| versions.remove(&*composed(old))).unwrap_or_default();
            versions
                .entry(composed(path).into_owned())
                .or_default()
                .extend(earlier.into_iter().chain([(commit, blob)]));
        }
        let mut wanted = Vec::new();
        for path in sidecars.iter().map(|path| composed(path.as_str())) {
            let found = versions.remove(&*path).unwrap_or_default();
            wanted.extend(found.into_iter().map(|(commit, blob)| (path.to_string(), commit, blob)));
        }
        let mut versions = HashMap::<_, Vec<_>>::new();
        read_each(root, &Vec::from_iter(wanted.iter().map(|&(.., blob)| blob)), |index, bytes| {
            let (path, commit, _) = &wanted[index];
            let guids = ids_in(crate::model::text::decode(&bytes).as_bytes()).map(|(_, guid)| guid).collect();
            versions.entry(path.clone()).or_default().push((*commit, guids));
        });
        Self { versions }
    }

    /// The number of the first commit in which `sidecar` held `guid`.
    pub fn first_held(&self, sidecar: &AssetPath, guid: Guid) -> Option<usize> {
        let versions = self.versions.get(&*composed(sidecar.as_str()))?;
        versions.iter().find(|(_, guids)| guids.contains(&guid)).map(|(commit, _)| *commit)
    }
}
