//! The first step of the diff pass: compares folders with their stored listings, by `stat` alone.
//!
//! A folder whose own stamp is unchanged is not listed again, though each file in it is still
//! statted. Only folders that differ come out, so a pass with no change allocates almost nothing.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::filter::Filter;
use super::write::{TEMPORARY_LIFETIME, is_temporary};
use super::{FileType, Files, Folder, IGNORE_FILE, Layout, Metadata, engine_at, is_absent, windows_objection};
use crate::model::listing::{Entry, EntryKind, Listing, Stamp, child, is_within, parent};
use crate::model::{Problem, ProblemCode, ProjectKind, fold};

/// Files per task, so that one huge folder still uses every core.
const CHUNK: usize = 1024;
const MAX_DEPTH: usize = 256;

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
    pub stale_temporaries: Vec<String>,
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
        self.list(&*folder, path, own, problems).map(Some)
    }

    fn still_holds(&self, folder: &dyn Folder, path: &str, entry: &Entry) -> bool {
        match entry.kind {
            EntryKind::Folder => true,
            EntryKind::Temporary => false,
            EntryKind::File => {
                self.stat(folder, path, entry.name).is_ok_and(|found| entry.stamp.vouches_for(found.stamp))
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

    fn list(&self, folder: &dyn Folder, path: &str, own: Metadata, problems: &mut Vec<Problem>) -> io::Result<Listing> {
        let mut names = Vec::new();
        let mut undecodable = Vec::new();
        for name in folder.names()? {
            match name.into_string() {
                Ok(name) => names.push(name),
                Err(name) => undecodable.push(name.to_string_lossy().into_owned()),
            }
        }
        names.sort_unstable();
        // A file that appears further down would make this a Unity project, and leave this stamp as it is.
        let may_become_unity =
            self.layout.kind == ProjectKind::Native && names.iter().any(|name| name == "ProjectSettings");
        let mut stamp = if may_become_unity { Stamp::UNTRUSTED } else { own.trusted_stamp(self.now) };
        if let Some(reason) = self.reason_to_skip(path, &names, own) {
            problems.extend(reason.map(|reason| Problem::new(ProblemCode::Unsupported, path, reason)));
            return Ok(Listing::new(stamp, Vec::new()));
        }
        let chain = self.filter.chain(path).map_err(|bad| {
            self.found.lock().bad_ignore_file = Some(bad);
            io::Error::other("an ignore file cannot be used")
        })?;
        for name in undecodable.iter().filter(|name| !self.filter.hides(&chain, path, name, false)) {
            let message = "the name is not valid Unicode, so it is not catalogued\nRename it.";
            problems.push(Problem::new(ProblemCode::BadName, child(path, name), message));
        }

        let stats: Vec<_> = names.par_iter().with_min_len(CHUNK).map(|name| self.stat(folder, path, name)).collect();
        let type_of = |name: &str| {
            let index = names.binary_search_by(|other| other.as_str().cmp(name)).ok()?;
            stats[index].as_ref().ok().map(|found| found.file_type)
        };
        if self.layout.follow_links && stats.iter().flatten().any(|found| found.file_type == FileType::Link) {
            // Nor would the arrival of a link's target change it.
            stamp = Stamp::UNTRUSTED;
        }
        let mut entries = Vec::with_capacity(names.len());
        for (name, stat) in names.iter().zip(&stats) {
            let (file_type, stamp) = match stat {
                Ok(found) => (found.file_type, found.trusted_stamp(self.now)),
                Err(error) if is_absent(error) => continue,
                Err(error) => return Err(io::Error::new(error.kind(), format!("{name}: {error}"))),
            };
            if is_temporary(name) {
                if stat.as_ref().is_ok_and(|found| found.modified + TEMPORARY_LIFETIME <= self.now) {
                    self.found.lock().stale_temporaries.push(child(path, name));
                }
                entries.push(Entry { name, kind: EntryKind::Temporary, stamp: Stamp::CONSTANT });
                continue;
            }
            // A sidecar is seen exactly when its file would be.
            let owner = self.layout.owner_of(name).filter(|_| file_type == FileType::File);
            let (judged, judged_type) = owner.map_or((name.as_str(), Some(file_type)), |owner| (owner, type_of(owner)));
            if name != IGNORE_FILE && self.filter.hides(&chain, path, judged, judged_type == Some(FileType::Folder)) {
                continue;
            }
            if let Some((code, message)) = judged_type.and_then(|judged_type| refusal(judged, judged_type, self.layout))
            {
                problems.extend(owner.is_none().then(|| Problem::new(code, child(path, name), message)));
                continue;
            }
            if let Some(objection) = windows_objection(name).filter(|_| owner.is_none()) {
                let message = format!("{objection}, so a checkout would fail there\nRename it.");
                problems.push(Problem::new(ProblemCode::BadName, child(path, name), message));
            }
            entries.push(match file_type {
                FileType::Folder => Entry { name, kind: EntryKind::Folder, stamp: Stamp::CONSTANT },
                _ => Entry { name, kind: EntryKind::File, stamp },
            });
        }
        self.count(&entries);
        problems.extend(self.collisions(path, &entries));
        Ok(Listing::new(stamp, entries))
    }

    /// `Some` if nothing in the folder is catalogued, with the reason if the user should hear it.
    fn reason_to_skip(&self, path: &str, names: &[String], own: Metadata) -> Option<Option<String>> {
        let has = |name: &str| names.binary_search_by(|other| other.as_str().cmp(name)).is_ok();
        if self.layout.roots.iter().any(|root| root == path) {
            return None;
        }
        let nested = engine_at(|marker| {
            has(marker.split('/').next().unwrap_or(marker)) && self.files.stat(&child(path, marker)).is_ok()
        });
        let reason = match (self.layout.kind, nested) {
            (ProjectKind::Godot, _) if has(".gdignore") || has("project.godot") => return Some(None),
            (ProjectKind::Native, Some(engine)) => format!("it is a {engine} project of its own"),
            _ if path.bytes().filter(|&byte| byte == b'/').count() >= MAX_DEPTH => {
                format!("it is more than {MAX_DEPTH} folders deep")
            }
            _ if self.layout.follow_links && self.is_own_ancestor(path, own) => {
                "it is a link to a folder above it".to_owned()
            }
            _ => return None,
        };
        Some(Some(format!("{reason}, so nothing in it is catalogued\nMove it, or list it in {IGNORE_FILE}.")))
    }

    fn is_own_ancestor(&self, path: &str, own: Metadata) -> bool {
        std::iter::successors(Some(parent(path)), |folder| (!folder.is_empty()).then(|| parent(folder))).any(|folder| {
            self.files.stat(folder).is_ok_and(|above| above.id == own.id && above.modified == own.modified)
        })
    }

    fn collisions(&self, path: &str, entries: &[Entry]) -> Vec<Problem> {
        let names = entries.iter().map(|entry| entry.name).filter(|name| self.layout.owner_of(name).is_none());
        let mut folded: Vec<_> = names.map(|name| (fold(name), name)).collect();
        folded.sort_unstable();
        let mut reported = HashSet::new();
        let pairs = folded.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        pairs
            .flat_map(|pair| [(pair[0].1, pair[1].1), (pair[1].1, pair[0].1)])
            .filter(|(name, _)| reported.insert(*name))
            .map(|(name, other)| {
                let message = format!(
                    "its name differs from {} only by case or Unicode form\nWindows and macOS can hold just one of them. Rename one.",
                    child(path, other)
                );
                Problem::new(ProblemCode::NameCollision, child(path, name), message)
            })
            .collect()
    }
}

fn ignore_file_differs(old: Option<&Listing>, new: &Listing) -> bool {
    let stamp = |listing: &Listing| listing.entries().find(|entry| entry.name == IGNORE_FILE).map(|entry| entry.stamp);
    match (old.and_then(stamp), stamp(new)) {
        (Some(old), Some(new)) => !old.vouches_for(new),
        (old, new) => old != new,
    }
}

/// Why something cannot be catalogued at all.
fn refusal(name: &str, file_type: FileType, layout: &Layout) -> Option<(ProblemCode, &'static str)> {
    match file_type {
        FileType::Link if layout.follow_links => Some((
            ProblemCode::Unsupported,
            "it is a symbolic link to nothing, or to a folder that is catalogued already\nRemove it, or list it in .ghostignore.",
        )),
        FileType::Link => Some((
            ProblemCode::Unsupported,
            "it is a symbolic link, which is not followed\nSet `follow_links = true` in Assets.toml, or list it in .ghostignore.",
        )),
        FileType::Special => Some((
            ProblemCode::Unsupported,
            "it is not a regular file, so it is not catalogued\nRemove it, or list it in .ghostignore.",
        )),
        _ if name.contains(|character: char| character == '\\' || character.is_control()) => Some((
            ProblemCode::BadName,
            "the name has a backslash or a control character, so it is not catalogued\nRename it.",
        )),
        _ => None,
    }
}
