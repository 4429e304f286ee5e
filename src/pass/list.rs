//! Step one: which folders changed, and so which files need reading.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::context::Pass;
use super::guesses;
use super::postpone::Postponed;
use super::request::Mode;
use crate::catalog::Catalog;
use crate::model::listing::{EntryKind, Listing, child, is_within, parent, up_to_root};
use crate::model::record::Identity;
use crate::model::{AssetPath, Error, Problem, Result};
use crate::reconcile::{ChangedPath, triage};
use crate::tree::is_absent;
use crate::tree::walk::{Depth, walk};

/// A folder's state after this pass.
#[derive(Default)]
pub(super) struct Folder {
    /// `None` if it is gone.
    pub listing: Option<Listing>,
    pub problems: Vec<Problem>,
}

type Folders = BTreeMap<String, Folder>;

pub(super) struct ListedFolders {
    /// Those whose stored state must change.
    pub changed: Folders,
    /// Our own temporary files, which a dead process may have left.
    pub temporaries: Vec<String>,
    pub files_visited: u64,
    pub folders_visited: u64,
}

/// The name under which a folder's own problems are stored.
pub(super) fn problem_owner(folder: &str) -> String {
    format!("{folder}/")
}

/// The listings that the last pass stored.
struct StoredListings<'a> {
    catalog: &'a Catalog,
    /// A pass over the whole tree wants every listing, and gets them fastest at once. A scoped one
    /// must not pay for that.
    all: Option<FxHashMap<String, Arc<Listing>>>,
    /// The walk cannot fail for the catalog's sake, so an error waits here.
    failure: Mutex<Option<Error>>,
}

impl<'a> StoredListings<'a> {
    fn new(pass: &Pass<'a>) -> Result<Self> {
        let mut all = None;
        if pass.request.scope.is_none() {
            let listings = pass.catalog.peek(|reader| reader.listings_within(""))?;
            all = Some(listings.into_iter().map(|(path, listing)| (path, Arc::new(listing))).collect());
        }
        Ok(Self { catalog: pass.catalog, all, failure: Mutex::default() })
    }

    fn get(&self, folder: &str) -> Option<Arc<Listing>> {
        if let Some(all) = &self.all {
            return all.get(folder).cloned();
        }
        match self.catalog.peek(|reader| reader.listing(folder)) {
            Ok(listing) => listing.map(Arc::new),
            Err(error) => {
                *self.failure.lock() = Some(error);
                None
            }
        }
    }
}

/// The folders that changed, and the paths in them to read, sorted.
pub(super) fn list(pass: &Pass) -> Result<(ListedFolders, Vec<ChangedPath>)> {
    let stored = StoredListings::new(pass)?;
    // A refresh may not write, so it has nothing to do for a GUID that only waits to be saved.
    let least = if pass.request.mode == Mode::Refresh { Identity::Withheld } else { Identity::Unsaved };
    let unsettled = pass.catalog.peek(|reader| reader.unsettled(least))?;

    let starts = walk_starts(pass, &stored, &unsettled);
    let walked = walk(pass.files, &pass.setup.layout, &|folder| stored.get(folder), &starts);
    check_source_directories(pass)?;
    if let Some((path, message)) = walked.bad_ignore_file {
        return Err(Error::Config { path: pass.workspace.on_disk(path), message });
    }
    let mut changed = Folders::new();
    let mut postponed = Postponed::new(&pass.setup.layout);
    for mut folder in walked.changed {
        if !pass.request.busy.is_empty() && !pass.visits_everything() {
            let old = stored.get(&folder.path).unwrap_or_default();
            postponed.hold_back(&pass.request.busy, &folder.path, &old, &mut folder.listing);
        }
        changed.insert(folder.path, Folder { listing: Some(folder.listing), problems: folder.problems });
    }
    add_removed_folders(pass, &stored, &mut changed)?;

    let mut paths = changed_paths(pass, &stored, &changed, unsettled)?;
    paths.retain(|changed| !postponed.contains(changed.path.as_str()));
    drop_unchanged(pass, &stored, &mut changed)?;
    if let Some(error) = stored.failure.into_inner() {
        return Err(error);
    }
    let folders = ListedFolders {
        changed,
        temporaries: walked.temporaries,
        files_visited: walked.files,
        folders_visited: walked.folders,
    };
    Ok((folders, paths))
}

/// The folders at which the walk starts, and how far it goes from each.
fn walk_starts(pass: &Pass, stored: &StoredListings, unsettled: &[AssetPath]) -> Vec<(String, Depth)> {
    let roots = &pass.setup.layout.roots;
    let Some(scope) = &pass.request.scope else {
        let depth = if pass.visits_everything() { Depth::Relist } else { Depth::Deep };
        return roots.iter().map(|root| (root.clone(), depth)).collect();
    };
    let mut deep: BTreeSet<&str> = BTreeSet::new();
    let mut shallow: BTreeSet<&str> = unsettled.iter().chain(&pass.request.reread).map(AssetPath::folder).collect();
    for path in scope {
        deep.extend(roots.iter().map(String::as_str).filter(|root| is_within(root, path)));
        let Some(root) = roots.iter().find(|root| is_within(path, root) && path != *root) else { continue };
        // A new path is found from the nearest folder above it that the catalog knows.
        let mut folder = parent(path);
        while folder != root && !shallow.contains(folder) && stored.get(folder).is_none() {
            folder = parent(folder);
        }
        shallow.insert(folder);
        if stored.get(path).is_some() {
            deep.insert(path);
        }
    }
    let is_below_deep = |folder: &str| up_to_root(folder).skip(1).any(|above| deep.contains(above));
    let shallow = shallow.difference(&deep).map(|&folder| (folder, Depth::Shallow));
    let all = deep.iter().map(|&folder| (folder, Depth::Deep)).chain(shallow);
    all.filter(|(folder, _)| !is_below_deep(folder)).map(|(folder, depth)| (folder.to_owned(), depth)).collect()
}

/// A source directory that is missing is an error, never "every asset was deleted".
fn check_source_directories(pass: &Pass) -> Result<()> {
    let layout = &pass.setup.layout;
    for directory in layout.sources.iter().chain(layout.roots.iter().filter(|root| layout.is_code(root))) {
        let Err(error) = pass.files.folder(directory) else { continue };
        let is_optional = pass.workspace.engine.is_optional_directory(directory) || !pass.files.is_working_tree();
        if !(is_optional && is_absent(&error)) {
            let remedy = "no asset was removed from the catalog; restore the folder, or correct `source_directories` or `code_directories` in Assets.toml";
            let source = io::Error::new(error.kind(), format!("{error}; {remedy}"));
            return Err(Error::Io {
                action: "read the source directory",
                path: pass.workspace.on_disk(directory),
                source,
            });
        }
    }
    Ok(())
}

/// Marks as gone each folder that its parent no longer lists, or that no source directory covers any more.
fn add_removed_folders(pass: &Pass, stored: &StoredListings, changed: &mut Folders) -> Result<()> {
    if pass.is_reconfigured
        && let Some(all) = &stored.all
    {
        let is_covered = |folder: &str| pass.setup.layout.roots.iter().any(|root| is_within(folder, root));
        changed
            .extend(all.keys().filter(|folder| !is_covered(folder)).map(|folder| (folder.clone(), Folder::default())));
    }
    let mut removed = Vec::new();
    for (path, folder) in changed.iter() {
        if let (Some(old), Some(new)) = (stored.get(path), &folder.listing) {
            removed.extend(subfolders(&old).difference(&subfolders(new)).map(|name| child(path, name)));
        }
    }
    for top in removed {
        let listings = pass.catalog.peek(|reader| reader.listings_within(&top))?;
        let mut gone: Vec<_> = listings.into_iter().map(|(path, _)| path).collect();
        // `0` is the character after `/`, so this range is everything below `top`.
        gone.extend(changed.range(format!("{top}/")..format!("{top}0")).map(|(path, _)| path.clone()));
        changed.extend(gone.into_iter().map(|path| (path, Folder::default())));
    }
    Ok(())
}

fn subfolders(listing: &Listing) -> BTreeSet<&str> {
    listing.entries().filter(|entry| entry.kind == EntryKind::Folder).map(|entry| entry.name).collect()
}

fn changed_paths(
    pass: &Pass,
    stored: &StoredListings,
    changed: &Folders,
    unsettled: Vec<AssetPath>,
) -> Result<Vec<ChangedPath>> {
    let layout = &pass.setup.layout;
    let empty = Listing::default();
    let compare = |folder: &str, also: &dyn Fn(&str) -> bool| {
        let old = stored.get(folder).unwrap_or_default();
        let new = match changed.get(folder) {
            Some(changed) => changed.listing.as_ref().unwrap_or(&empty),
            None => &old,
        };
        triage(folder, &old, new, layout.rules.folders_are_assets(), layout.sidecars(), also)
    };
    let mut paths: Vec<_> =
        changed.par_iter().flat_map_iter(|(folder, _)| compare(folder, &|_| pass.visits_everything())).collect();

    // Some files must be looked at although they have not changed.
    let mut extra = pass.request.reread.clone();
    extra.extend(copies_of_vanished(pass, &paths)?);
    extra.extend(pass.catalog.peek(|reader| guesses::affected_files(reader, &paths))?);
    // What an earlier pass could not settle may be settled by any change, or by permission to write.
    if !paths.is_empty() || pass.request.mode != Mode::Refresh {
        if !unsettled.is_empty() {
            extra.extend(pass.catalog.peek(|reader| reader.replacement_orphans())?);
        }
        extra.extend(unsettled);
    }
    let mut by_folder: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for path in &extra {
        by_folder.entry(path.folder()).or_default().insert(path.file_name());
    }
    paths.par_extend(
        by_folder.par_iter().flat_map_iter(|(folder, names)| compare(folder, &|name| names.contains(name))),
    );

    paths.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
    paths.dedup_by(|a, b| a.path == b.path);
    let reread: BTreeSet<_> = pass.request.reread.iter().collect();
    for changed in &mut paths {
        changed.content_changed |= pass.request.rehash || reread.contains(&changed.path);
    }
    Ok(paths)
}

/// A copy whose original has vanished may be the first half of a move.
fn copies_of_vanished(pass: &Pass, paths: &[ChangedPath]) -> Result<Vec<AssetPath>> {
    if pass.is_empty {
        return Ok(Vec::new());
    }
    pass.catalog.peek(|reader| {
        let mut copies = Vec::new();
        for vanished in paths.iter().filter(|changed| changed.entry.is_none()) {
            let path = vanished.path.as_str();
            if let Some(guid) = reader.guid_at(path)?.or(reader.orphan_at(path)?) {
                copies.extend(reader.copies_of(guid)?);
            }
        }
        Ok(copies)
    })
}

/// Where folder stamps cannot be trusted every folder is listed, but need not be stored again.
fn drop_unchanged(pass: &Pass, stored: &StoredListings, changed: &mut Folders) -> Result<()> {
    let mut unchanged = Vec::new();
    for (path, folder) in changed.iter() {
        if stored.get(path).as_deref() == folder.listing.as_ref()
            && pass.catalog.peek(|reader| reader.problems_of(&problem_owner(path)))? == folder.problems
        {
            unchanged.push(path.clone());
        }
    }
    for path in unchanged {
        changed.remove(&path);
    }
    Ok(())
}
