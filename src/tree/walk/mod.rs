//! The first step of the diff pass: compares folders with their stored listings, by `stat` alone.
//!
//! A folder whose own stamp is unchanged is not listed again, though each file in it is still
//! statted. Only folders that differ come out, so a pass with no change allocates almost nothing.

mod list;
#[cfg(test)]
mod tests;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::filter::Filter;
use super::{FileType, Files, Folder, IGNORE_FILE, Layout, Metadata, is_absent};
use crate::model::listing::{Entry, EntryKind, Listing, Stamp, child, is_within};
use crate::model::{Problem, ProblemCode};

/// Files per task, so that one huge folder still uses every core.
const CHUNK: usize = 1024;

/// Gives the stored listing of a folder.
pub(crate) type Stored<'a> = dyn Fn(&str) -> Option<Arc<Listing>> + Sync + 'a;

/// How far below a folder to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    /// Its own entries, and any subfolder that is new.
    Shallow,
    Deep,
    /// As `Deep`, listing every folder afresh, because the rules for names may have changed.
    Relist,
}

/// A folder whose stored listing could not be vouched for.
pub(crate) struct Changed {
    pub path: String,
    pub listing: Listing,
    /// What is wrong with the folder and its names.
    pub problems: Vec<Problem>,
}

#[derive(Default)]
pub(crate) struct Walked {
    /// By path.
    pub changed: Vec<Changed>,
    pub temporaries: Vec<String>,
    pub files: u64,
    pub folders: u64,
    /// An ignore file that cannot be used, and why.
    pub bad_ignore_file: Option<(String, String)>,
}

struct Walk<'a> {
    files: &'a dyn Files,
    layout: &'a Layout,
    stored: &'a Stored<'a>,
    filter: Filter<'a>,
    now: Duration,
    file_count: AtomicU64,
    folder_count: AtomicU64,
    found: Mutex<Walked>,
}

/// Walks from each of `starts`.
pub(crate) fn walk(files: &dyn Files, layout: &Layout, stored: &Stored, starts: &[(String, Depth)]) -> Walked {
    let walk = Walk {
        files,
        layout,
        stored,
        filter: Filter::new(files, layout),
        now: super::now(),
        file_count: AtomicU64::new(0),
        folder_count: AtomicU64::new(0),
        found: Mutex::default(),
    };
    rayon::in_place_scope(|scope| {
        for (path, depth) in starts {
            walk.visit(scope, path.clone(), *depth);
        }
    });
    let mut found = walk.found.into_inner();
    // Starts may overlap.
    found.changed.sort_by(|a, b| a.path.cmp(&b.path));
    found.changed.dedup_by(|a, b| a.path == b.path);
    Walked { files: walk.file_count.into_inner(), folders: walk.folder_count.into_inner(), ..found }
}

impl Walk<'_> {
    fn visit<'s>(&'s self, scope: &rayon::Scope<'s>, path: String, mut depth: Depth) {
        self.folder_count.fetch_add(1, Relaxed);
        let old = (self.stored)(&path);
        let old = old.as_deref();
        let mut problems = Vec::new();
        let new = match self.look(&path, old, depth, &mut problems) {
            Ok(new) => new,
            Err(error) if is_absent(&error) => Some(Listing::new(Stamp::UNTRUSTED, Vec::new())),
            // "Could not be read" never means "deleted": the entries stay as they were.
            Err(error) => {
                let message =
                    format!("the folder cannot be read: {error}\nIts assets stay as they were. Check its permissions.");
                let problems = vec![Problem::new(ProblemCode::Unreadable, &path, message)];
                let listing = old.cloned().unwrap_or_default().distrusting([]);
                self.found.lock().changed.push(Changed { path, listing, problems });
                return;
            }
        };
        if new.as_ref().is_some_and(|new| ignore_file_differs(old, new)) {
            depth = Depth::Relist;
        }
        for entry in new.as_ref().or(old).into_iter().flat_map(Listing::entries) {
            if entry.kind == EntryKind::Folder {
                let below = child(&path, entry.name);
                if depth != Depth::Shallow || (self.stored)(&below).is_none() {
                    scope.spawn(move |scope| self.visit(scope, below, depth.max(Depth::Deep)));
                }
            }
        }
        if let Some(listing) = new {
            self.found.lock().changed.push(Changed { path, listing, problems });
        }
    }

    /// The folder's new listing; `None` if the stored one still holds.
    fn look(
        &self,
        path: &str,
        old: Option<&Listing>,
        depth: Depth,
        problems: &mut Vec<Problem>,
    ) -> io::Result<Option<Listing>> {
        let folder = self.files.folder(path)?;
        let own = folder.metadata()?;
        if let Some(old) = old.filter(|old| depth != Depth::Relist && old.stamp().vouches_for(own.stamp)) {
            let entries: Vec<_> = old.entries().collect();
            let holds = |entries: &[Entry]| entries.iter().all(|entry| self.still_holds(&*folder, path, entry));
            let is_same = if entries.len() > CHUNK { entries.par_chunks(CHUNK).all(holds) } else { holds(&entries) };
            if is_same {
                self.count(&entries);
                return Ok(None);
            }
        }
        self.list(&*folder, path, own, old, problems).map(Some)
    }

    fn still_holds(&self, folder: &dyn Folder, path: &str, entry: &Entry) -> bool {
        match entry.kind {
            EntryKind::Folder => true,
            EntryKind::Temporary => false,
            EntryKind::File => {
                let is_same = |found: Metadata| entry.stamp.vouches_for(found.stamp);
                folder.listed(entry.name).is_some_and(is_same) || self.stat(folder, path, entry.name).is_ok_and(is_same)
            }
        }
    }

    fn stat(&self, folder: &dyn Folder, path: &str, name: &str) -> io::Result<Metadata> {
        match folder.stat(name)? {
            link if link.file_type == FileType::Link => {
                let path = child(path, name);
                // Without its sidecar a file would be given another GUID, so a link to one is always read.
                let is_followed = |target: &Metadata| match target.file_type {
                    FileType::Folder => self.layout.follow_links && !self.leads_into_sources(&path),
                    _ => {
                        self.layout.follow_links || self.layout.owner_of(name).is_some() && self.files.is_inside(&path)
                    }
                };
                Ok(self.files.stat(&path).ok().filter(is_followed).unwrap_or(link))
            }
            found => Ok(found),
        }
    }

    fn leads_into_sources(&self, link: &str) -> bool {
        let real = self.files.real_path(link);
        real.is_some_and(|real| self.layout.roots.iter().any(|root| is_within(&real, root)))
    }

    fn count(&self, entries: &[Entry]) {
        self.file_count.fetch_add(entries.iter().filter(|entry| entry.kind == EntryKind::File).count() as u64, Relaxed);
    }
}

fn ignore_file_differs(old: Option<&Listing>, new: &Listing) -> bool {
    let stamp = |listing: &Listing| listing.entries().find(|entry| entry.name == IGNORE_FILE).map(|entry| entry.stamp);
    match (old.and_then(stamp), stamp(new)) {
        (Some(old), Some(new)) => !old.vouches_for(new),
        (old, new) => old != new,
    }
}
