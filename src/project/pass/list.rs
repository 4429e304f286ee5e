//! Step one: which folders changed, and so which files need reading.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Mode, Pass};
use crate::model::listing::{EntryKind, Listing, child, is_within, parent};
use crate::model::record::Identity;
use crate::model::{AssetPath, Error, Problem, ProjectKind, Result};
use crate::reconcile::{Unit, triage};
use crate::tree::is_absent;
use crate::tree::walk::{Depth, Stored, Walked, walk};

/// A folder's state after this pass.
pub(super) struct Folder {
    /// `None` if it is gone.
    pub listing: Option<Listing>,
    pub problems: Vec<Problem>,
}

#[derive(Default)]
pub(super) struct Listed {
    /// Those whose stored state must change.
    pub changed: BTreeMap<String, Folder>,
    /// By path.
    pub units: Vec<Unit>,
    pub stale_temporaries: Vec<String>,
    pub files: u64,
    pub folders: u64,
}

/// The name under which a folder's own problems are stored.
pub(super) fn owner(folder: &str) -> String {
    format!("{folder}/")
}

impl Pass<'_> {
    pub(super) fn list(&self) -> Result<Listed> {
        // A whole pass wants every listing, and gets them fastest at once. A scoped one must not pay for that.
        let all: Option<FxHashMap<_, _>> = match self.request.scope {
            None => Some(
                self.catalog
                    .peek(|reader| reader.listings_within(""))?
                    .into_iter()
                    .map(|(path, listing)| (path, Arc::new(listing)))
                    .collect(),
            ),
            Some(_) => None,
        };
        let failure = Mutex::new(None);
        let stored = |folder: &str| match &all {
            Some(all) => all.get(folder).cloned(),
            None => self
                .catalog
                .peek(|reader| reader.listing(folder))
                .unwrap_or_else(|error| {
                    *failure.lock() = Some(error);
                    None
                })
                .map(Arc::new),
        };

        let least = if self.request.mode == Mode::Question { Identity::Withheld } else { Identity::Unsaved };
        let unsettled = self.catalog.peek(|reader| reader.unsettled(least))?;
        let walked = walk(self.files, &self.setup.layout, &stored, &self.starts(&stored, &unsettled));
        self.check_roots()?;
        if let Some((path, message)) = walked.bad_ignore_file {
            return Err(Error::Config { path: self.db.root().join(path), message });
        }
        let Walked { files, folders, stale_temporaries, .. } = walked;
        let mut changed: BTreeMap<_, _> = walked
            .changed
            .into_iter()
            .map(|folder| (folder.path, Folder { listing: Some(folder.listing), problems: folder.problems }))
            .collect();
        let is_outside = |folder: &&String| !self.setup.layout.roots.iter().any(|root| is_within(folder, root));
        for folder in all.iter().filter(|_| self.is_reconfigured).flat_map(|all| all.keys()).filter(is_outside) {
            changed.insert(folder.clone(), Folder { listing: None, problems: Vec::new() });
        }
        self.add_removed_folders(&mut changed, &stored)?;

        let units = self.units(&changed, &stored, unsettled)?;
        self.drop_unchanged(&mut changed, &stored)?;
        failure.lock().take().map_or(Ok(()), Err)?;
        Ok(Listed { changed, units, stale_temporaries, files, folders })
    }

    fn reads_everything(&self) -> bool {
        self.is_reconfigured || self.request.rehash
    }

    fn starts(&self, stored: &Stored, unsettled: &[AssetPath]) -> Vec<(String, Depth)> {
        let roots = &self.setup.layout.roots;
        let Some(scope) = &self.request.scope else {
            let depth = if self.reads_everything() { Depth::Relist } else { Depth::Deep };
            return roots.iter().map(|root| (root.clone(), depth)).collect();
        };
        let mut deep: BTreeSet<&str> = BTreeSet::new();
        let mut shallow: BTreeSet<&str> = unsettled.iter().chain(&self.request.reread).map(AssetPath::folder).collect();
        for path in scope {
            deep.extend(roots.iter().map(String::as_str).filter(|root| is_within(root, path)));
            let Some(root) = roots.iter().find(|root| is_within(path, root) && path != *root) else { continue };
            let mut folder = parent(path);
            while folder != root && !shallow.contains(folder) && stored(folder).is_none() {
                folder = parent(folder);
            }
            shallow.insert(folder);
            if stored(path).is_some() {
                deep.insert(path);
            }
        }
        let is_covered = |mut folder: &str| {
            while !folder.is_empty() {
                folder = parent(folder);
                if deep.contains(folder) {
                    return true;
                }
            }
            false
        };
        let shallow = shallow.difference(&deep).map(|folder| (folder, Depth::Shallow));
        let all = deep.iter().map(|folder| (folder, Depth::Deep)).chain(shallow);
        all.filter(|(folder, _)| !is_covered(folder)).map(|(folder, depth)| ((*folder).to_owned(), depth)).collect()
    }

    /// A source directory that is missing is an error, never "every asset was deleted".
    pub(super) fn check_roots(&self) -> Result<()> {
        for (index, root) in self.setup.layout.roots.iter().enumerate() {
            let is_optional = self.db.kind() == ProjectKind::Unity && index > 0 || !self.files.is_working_tree();
            match self.files.folder(root) {
                Err(error) if !(is_optional && is_absent(&error)) => {
                    let remedy = "no asset was removed from the catalog; restore the folder, or correct `source_directories` in Assets.toml";
                    let source = io::Error::new(error.kind(), format!("{error}; {remedy}"));
                    return Err(Error::Io {
                        action: "read the source directory",
                        path: self.db.root().join(root),
                        source,
                    });
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_removed_folders(&self, changed: &mut BTreeMap<String, Folder>, stored: &Stored) -> Result<()> {
        let subfolders = |listing: &Listing| -> BTreeSet<String> {
            listing
                .entries()
                .filter(|entry| entry.kind == EntryKind::Folder)
                .map(|entry| entry.name.to_owned())
                .collect()
        };
        let mut removed = Vec::new();
        for (path, folder) in changed.iter() {
            if let (Some(old), Some(new)) = (stored(path), &folder.listing) {
                removed.extend(subfolders(&old).difference(&subfolders(new)).map(|name| child(path, name)));
            }
        }
        for top in removed {
            let mut below: Vec<_> =
                self.catalog.peek(|reader| reader.listings_within(&top))?.into_iter().map(|(path, _)| path).collect();
            below.extend(changed.range(owner(&top)..format!("{top}0")).map(|(path, _)| path.clone()));
            changed.extend(below.into_iter().map(|path| (path, Folder { listing: None, problems: Vec::new() })));
        }
        Ok(())
    }

    fn units(
        &self,
        changed: &BTreeMap<String, Folder>,
        stored: &Stored,
        unsettled: Vec<AssetPath>,
    ) -> Result<Vec<Unit>> {
        let layout = &self.setup.layout;
        let nothing = Listing::default();
        let examine = |path: &str, also: &dyn Fn(&str) -> bool| {
            let old = stored(path).unwrap_or_default();
            let new = changed.get(path).map_or(&*old, |folder| folder.listing.as_ref().unwrap_or(&nothing));
            triage(path, &old, new, layout.kind, layout.sidecars(), also)
        };
        let mut units: Vec<_> =
            changed.par_iter().flat_map_iter(|(path, _)| examine(path, &|_| self.reads_everything())).collect();

        // What an earlier pass could not settle may be settled by any change, or by leave to write.
        let mut extra = self.request.reread.clone();
        if !units.is_empty() || self.request.mode != Mode::Question {
            extra.extend(unsettled);
        }
        self.catalog.peek(|reader| {
            for vanished in units.iter().filter(|unit| unit.entry.is_none() && !self.is_empty) {
                let path = vanished.path.as_str();
                if let Some(guid) =
                    reader.guid_at(path)?.map_or_else(|| reader.orphan_at(path), |guid| Ok(Some(guid)))?
                {
                    extra.extend(reader.copies_of(guid)?);
                }
            }
            Ok(())
        })?;
        let mut by_folder: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for path in &extra {
            by_folder.entry(path.folder()).or_default().insert(path.file_name());
        }
        units.par_extend(
            by_folder.par_iter().flat_map_iter(|(folder, names)| examine(folder, &|name| names.contains(name))),
        );

        units.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
        units.dedup_by(|a, b| a.path == b.path);
        let reread: BTreeSet<_> = self.request.reread.iter().collect();
        for unit in &mut units {
            unit.content_changed |= self.request.rehash || reread.contains(&unit.path);
        }
        Ok(units)
    }

    /// Where folder stamps cannot be trusted every folder is listed, but need not be stored again.
    fn drop_unchanged(&self, changed: &mut BTreeMap<String, Folder>, stored: &Stored) -> Result<()> {
        let mut same = Vec::new();
        for (path, folder) in changed.iter() {
            if stored(path).as_deref() == folder.listing.as_ref()
                && self.catalog.peek(|reader| reader.problems_of(&owner(path)))? == folder.problems
            {
                same.push(path.clone());
            }
        }
        same.iter().for_each(|path| drop(changed.remove(path)));
        Ok(())
    }
}
