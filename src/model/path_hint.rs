//! Where a written path may start, and so which files it may name.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::join;
use super::listing::{parent, up_to_root};

/// One place where a referenced file may be.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PathHint {
    /// Relative to the folder of the file that holds the reference.
    Beside(String),
    /// Relative to the project root.
    Root(String),
    /// Relative to each source directory in turn.
    Sources(String),
    /// Wherever games usually start a path: beside the file, unless it begins with a slash; in each
    /// source directory; at the root; and, if it names a folder, in those above the file and above
    /// the source directories.
    Anywhere(String),
    /// Relative to the folder above that of the file.
    Above(String),
    /// Relative to one folder.
    Below {
        /// From the project root.
        folder: String,
        /// From that folder.
        path: String,
    },
}

impl PathHint {
    /// Where to look for a path that an authoring tool wrote: as written, then the bare file name
    /// beside the source. A path on someone's own machine gives only the second.
    pub fn authored(written: &str) -> Vec<Self> {
        let path = written.replace('\\', "/");
        let name = path.rsplit('/').next().unwrap_or_default().to_owned();
        let mut hints = vec![Self::Beside(path), Self::Beside(name)];
        hints.dedup();
        hints
    }

    pub(crate) fn text(&self) -> &str {
        match self {
            Self::Beside(path) | Self::Root(path) | Self::Sources(path) | Self::Anywhere(path) | Self::Above(path) => {
                path
            }
            Self::Below { path, .. } => path,
        }
    }

    /// The same kind of hint for another path.
    pub(crate) fn with_text(&self, path: &str) -> Self {
        let path = path.to_owned();
        match self {
            Self::Beside(_) => Self::Beside(path),
            Self::Root(_) => Self::Root(path),
            Self::Sources(_) => Self::Sources(path),
            Self::Anywhere(_) => Self::Anywhere(path),
            Self::Above(_) => Self::Above(path),
            Self::Below { folder, .. } => Self::Below { folder: folder.clone(), path },
        }
    }

    pub(crate) fn file_name(&self) -> &str {
        self.text().rsplit(['/', '\\']).next().unwrap_or_default()
    }

    /// The folders that it may start at in a file in `folder`, best first.
    pub(crate) fn starts<'a>(&'a self, folder: &'a str, sources: &'a [String]) -> Vec<&'a str> {
        let path = match self {
            Self::Beside(_) => return vec![folder],
            Self::Root(_) => return vec![""],
            Self::Sources(_) => return sources.iter().map(String::as_str).collect(),
            Self::Above(_) => return vec![parent(folder)],
            Self::Below { folder, .. } => return vec![folder],
            Self::Anywhere(path) => path,
        };
        // Where one repository holds several games, each means its own assets.
        let shared = |source: &str| source.split('/').zip(folder.split('/')).take_while(|(a, b)| a == b).count();
        let mut nearest: Vec<_> = sources.iter().map(String::as_str).collect();
        nearest.sort_by_key(|source| Reverse(shared(source)));

        let beside = (!path.starts_with(['/', '\\'])).then_some(folder);
        let mut starts: Vec<_> = beside.into_iter().chain(nearest.iter().copied()).chain([""]).collect();
        if path.trim_start_matches(['/', '\\']).contains(['/', '\\']) {
            starts.extend(up_to_root(folder).skip(1).chain(nearest.iter().map(|source| parent(source))));
        }
        starts
    }

    /// The project path that it names from `start`; `None` if that is absolute or outside the project.
    pub(crate) fn from(&self, start: &str) -> Option<String> {
        let path = match self {
            Self::Anywhere(path) | Self::Below { path, .. } => path.strip_prefix(['/', '\\']).unwrap_or(path),
            _ => self.text(),
        };
        join(start, path).filter(|path| !path.is_empty())
    }

    /// What it means, of all that `find` gives for `candidates`. `find` also says whether the case is the same.
    pub(crate) fn choose<Candidate, Found, E>(
        &self,
        candidates: impl IntoIterator<Item = Candidate>,
        mut find: impl FnMut(Candidate) -> Result<Option<(Found, bool)>, E>,
    ) -> Result<Option<Found>, E> {
        let mut in_another_case = None;
        for candidate in candidates {
            let Some((found, is_exact)) = find(candidate)? else { continue };
            // Where its start is only a guess, the right spelling says more than the order does.
            if is_exact || !matches!(self, Self::Anywhere(_)) {
                return Ok(Some(found));
            }
            in_another_case.get_or_insert(found);
        }
        Ok(in_another_case)
    }

    /// The project paths that `hints` stand for in a file in `folder`, best first.
    pub(crate) fn candidates(hints: &[Self], folder: &str, sources: &[String]) -> Vec<String> {
        let mut found = Vec::with_capacity(hints.len());
        for hint in hints {
            for path in hint.starts(folder, sources).into_iter().filter_map(|start| hint.from(start)) {
                if !found.contains(&path) {
                    found.push(path);
                }
            }
        }
        found
    }
}

/// Files that a source needs without naming each one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum FilePattern {
    /// From the source's folder.
    Globs { include: Vec<String>, exclude: Vec<String> },
    /// A regular expression for the names of the files beside the source.
    Names(String),
}
