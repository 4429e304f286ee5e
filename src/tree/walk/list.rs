//! Lists one folder afresh: which of its names are catalogued, and what is wrong with the others.

use std::collections::HashSet;
use std::io;
use std::sync::LazyLock;

use rayon::prelude::*;

use super::{CHUNK, Walk};
use crate::model::listing::{Entry, EntryKind, Listing, Stamp, child, parent, up_to_root};
use crate::model::{Problem, ProblemCode, fold};
use crate::tree::write::is_temporary;
use crate::tree::{FileType, Folder, FolderRule, IGNORE_FILE, Layout, Metadata, is_absent, windows_objection};

const MAX_DEPTH: usize = 256;

impl Walk<'_> {
    pub(super) fn list(
        &self,
        folder: &dyn Folder,
        path: &str,
        own: Metadata,
        old: Option<&Listing>,
        problems: &mut Vec<Problem>,
    ) -> io::Result<Listing> {
        let mut names = Vec::new();
        let mut undecodable = Vec::new();
        for name in folder.names()? {
            match name.into_string() {
                Ok(name) => names.push(name),
                Err(name) => undecodable.push(name.to_string_lossy().into_owned()),
            }
        }
        names.sort_unstable();
        let has = |marker: &str| {
            let first_name = marker.split('/').next().unwrap_or(marker);
            names.binary_search_by(|name| name.as_str().cmp(first_name)).is_ok()
                && self.files.stat(&child(path, marker)).is_ok()
        };
        let is_source_directory = self.layout.roots.iter().any(|root| root == path);
        let rule = if is_source_directory {
            FolderRule::Walk
        } else if self.layout.is_generated(path, &has) {
            FolderRule::Skip
        } else {
            self.layout.rules.judge_folder(&has)
        };
        let mut stamp = match rule {
            FolderRule::Walk | FolderRule::Skip => own.trusted_stamp(self.now),
            FolderRule::WalkEachTime | FolderRule::OtherProject(_) => Stamp::UNTRUSTED,
        };
        let obstacle = match rule {
            FolderRule::Skip => return Ok(Listing::new(stamp, Vec::new())),
            FolderRule::OtherProject(engine) => Some(format!("it is a {engine} project of its own")),
            _ if is_source_directory => None,
            _ => self.reason_not_to_enter(path, own),
        };
        if let Some(reason) = obstacle {
            let message = format!("{reason}, so nothing in it is catalogued\nMove it, or list it in {IGNORE_FILE}.");
            problems.push(Problem::new(ProblemCode::Unsupported, path, message));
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

        let stats = self.stat_all(folder, path, &names, old);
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
                self.found.lock().temporaries.push(child(path, name));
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
                if owner.is_none() {
                    problems.push(Problem::new(code, child(path, name), message));
                }
                continue;
            }
            if owner.is_none()
                && let Some(objection) = windows_objection(name)
            {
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

    fn stat_all(
        &self,
        folder: &dyn Folder,
        path: &str,
        names: &[String],
        old: Option<&Listing>,
    ) -> Vec<io::Result<Metadata>> {
        let known = LazyLock::new(|| Vec::from_iter(old.into_iter().flat_map(Listing::entries)));
        let is_known = |name: &str, listed: Metadata| {
            let index = known.binary_search_by(|entry| entry.name.cmp(name));
            index.is_ok_and(|index| known[index].stamp.vouches_for(listed.stamp))
        };
        let stat = |name: &String| match folder.listed(name) {
            Some(listed) if is_known(name, listed) => Ok(listed),
            _ => self.stat(folder, path, name),
        };
        names.par_iter().with_min_len(CHUNK).map(stat).collect()
    }

    fn reason_not_to_enter(&self, path: &str, own: Metadata) -> Option<String> {
        if path.matches('/').count() >= MAX_DEPTH {
            Some(format!("it is more than {MAX_DEPTH} folders deep"))
        } else if self.layout.follow_links && self.is_own_ancestor(path, own) {
            Some("it is a link to a folder above it".to_owned())
        } else {
            None
        }
    }

    fn is_own_ancestor(&self, path: &str, own: Metadata) -> bool {
        // Two folders may share an id, on different volumes or where the system has none.
        let is_same = |folder: &str| {
            self.files.stat(folder).is_ok_and(|above| above.id == own.id && above.modified == own.modified)
                && self.files.real_path(folder) == self.files.real_path(path)
        };
        up_to_root(parent(path)).any(is_same)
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
