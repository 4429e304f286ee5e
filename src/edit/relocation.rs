//! The tree before and after some files and folders are moved or copied, and where paths lead in each.

use std::collections::{HashMap, HashSet};

use super::destination::Originals;
use super::planner::Planner;
use crate::model::listing::ancestors;
use crate::model::{AssetPath, PathHint, Reference, Result};

pub(super) struct Relocation<'a> {
    pub planner: &'a Planner<'a>,
    pub originals: Originals,
    /// The old and the new path of each folder that was named.
    pub folders: HashSet<&'a str>,
    forward: HashMap<&'a str, &'a str>,
    backward: HashMap<&'a str, &'a str>,
}

/// How a reference comes to a file.
#[derive(Clone)]
pub(super) struct Route {
    pub hint: PathHint,
    /// The folder that the path starts at.
    pub start: String,
    pub file: String,
}

impl<'a> Relocation<'a> {
    pub fn new(
        planner: &'a Planner,
        pairs: impl Iterator<Item = (&'a AssetPath, &'a AssetPath)>,
        originals: Originals,
    ) -> Self {
        let forward: HashMap<_, _> = pairs.map(|(from, to)| (from.as_str(), to.as_str())).collect();
        let backward = forward.iter().map(|(&from, &to)| (to, from)).collect();
        let of_folders = forward.iter().filter(|&(&from, _)| planner.on_disk(from).is_dir());
        let folders = of_folders.flat_map(|(&from, &to)| [from, to]).collect();
        Self { planner, originals, folders, forward, backward }
    }

    /// For an edit that moves nothing.
    pub fn none(planner: &'a Planner) -> Self {
        Self::new(planner, std::iter::empty(), Originals::Leave)
    }

    /// Where `path`, or its copy, ends up.
    pub fn new_path(&self, path: &str) -> AssetPath {
        AssetPath::trusted(self.translate(&self.forward, path).unwrap_or_else(|| path.to_owned()))
    }

    /// Where the paths of `reference` lead now, from `folder`.
    pub fn route_before(&self, reference: &Reference, folder: &str) -> Result<Option<Route>> {
        self.follow(&reference.paths, folder, &|path| self.find_before(path, reference.is_detected))
    }

    /// Whether `hints`, in a file in `folder`, lead to `target` afterwards.
    pub fn leads_to(&self, hints: &[PathHint], folder: &str, target: &str) -> Result<bool> {
        Ok(self.follow(hints, folder, &|path| self.find_after(path, target))?.is_some_and(|route| route.file == target))
    }

    /// The first of `hints` for which `find` gives a file.
    pub fn follow(
        &self,
        hints: &[PathHint],
        folder: &str,
        find: &dyn Fn(&str) -> Result<Option<String>>,
    ) -> Result<Option<Route>> {
        for hint in hints {
            let route = hint.choose(hint.starts(folder, &self.planner.setup.layout.sources), |start| -> Result<_> {
                let Some(candidate) = hint.from(start) else { return Ok(None) };
                let Some(file) = find(&candidate)? else { return Ok(None) };
                let is_exact = file == candidate;
                Ok(Some((Route { hint: hint.clone(), start: start.to_owned(), file }, is_exact)))
            })?;
            if route.is_some() {
                return Ok(route);
            }
        }
        Ok(None)
    }

    /// A file that is ignored, and so is no asset, still deserves its references. Text that only
    /// looks like a path never means a folder.
    fn find_before(&self, candidate: &str, must_be_file: bool) -> Result<Option<String>> {
        if let Some(asset) = self.planner.catalog.locate(candidate)? {
            return Ok(Some(asset.path.to_string()));
        }
        // The editor makes it, whether or not it has yet.
        if let Some(source) = self.planner.source_of(candidate)
            && self.planner.catalog.id_at(&source)?.is_some()
        {
            return Ok(Some(candidate.to_owned()));
        }
        let exists = self.planner.exists(candidate) && !(must_be_file && self.planner.on_disk(candidate).is_dir());
        Ok(exists.then(|| candidate.to_owned()))
    }

    /// The file at `candidate` afterwards. A folder counts only if it is the `target`.
    pub fn find_after(&self, candidate: &str, target: &str) -> Result<Option<String>> {
        let must_be_file = candidate != target;
        if let Some(old) = self.translate(&self.backward, candidate) {
            return Ok(self.find_before(&old, must_be_file)?.and_then(|found| self.translate(&self.forward, &found)));
        }
        let stays =
            |found: &String| self.originals == Originals::Stay || self.translate(&self.forward, found).is_none();
        Ok(self.find_before(candidate, must_be_file)?.filter(stays))
    }

    /// `path`, with itself or a folder above it replaced as `names` says. A generated file follows its source.
    fn translate(&self, names: &HashMap<&str, &str>, path: &str) -> Option<String> {
        let renamed = ancestors(path).find_map(|start| Some(format!("{}{}", names.get(start)?, &path[start.len()..])));
        renamed.or_else(|| {
            let source = self.planner.source_of(path)?;
            let (old_stem, _) = source.rsplit_once('.')?;
            let (new_stem, _) = names.get(source.as_str())?.rsplit_once('.')?;
            Some(format!("{new_stem}{}", path.strip_prefix(old_stem)?))
        })
    }
}
