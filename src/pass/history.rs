//! For step three, the plan: the past, from the catalog, the registry and git, each consulted only on demand.

use std::cell::OnceCell;
use std::collections::HashSet;

use rustc_hash::FxHashMap;

use super::context::Pass;
use super::read::ReadFiles;
use crate::catalog::Reader;
use crate::engines::parse_sidecar;
use crate::model::guess::{Guess, GuessKind};
use crate::model::record::{FormerAsset, Orphan, SidecarText};
use crate::model::{AssetPath, Fingerprint, Guid, Result, Scan, SidecarFormat};
use crate::reconcile::History;
use crate::snapshot::registry;
use crate::tree::{NotCheckedOut, os};

pub(super) struct ProjectHistory<'a> {
    pass: &'a Pass<'a>,
    reader: &'a Reader<'a>,
    read: &'a ReadFiles,
    has_tombstones: bool,
    has_guesses: bool,
    /// The orphans that are nobody's work: see [`History::is_leftover`]. By path.
    pub leftovers: Vec<(Orphan, SidecarText)>,
    registry: OnceCell<Registry>,
    not_checked_out: OnceCell<NotCheckedOut>,
    /// The GUIDs that the files of this pass refer to.
    arriving: OnceCell<HashSet<Guid>>,
}

#[derive(Default)]
struct Registry {
    entries: Vec<FormerAsset>,
    by_guid: FxHashMap<Guid, usize>,
    by_path: FxHashMap<AssetPath, usize>,
    by_content: FxHashMap<Fingerprint, Vec<usize>>,
}

/// What the committed registry lists; nothing if it is absent or cannot be used.
pub(super) fn registered(pass: &Pass) -> Vec<FormerAsset> {
    if !pass.workspace.engine.writes_sidecars() {
        return Vec::new();
    }
    let entries = registry::entries(pass.files).into_iter();
    entries
        .map(|entry| FormerAsset { guid: entry.guid, path: entry.path, content: entry.content, sidecar: None })
        .collect()
}

impl<'a> ProjectHistory<'a> {
    pub fn new(pass: &'a Pass, reader: &'a Reader, read: &'a ReadFiles) -> Result<Self> {
        let has_tombstones = !read.live.is_empty() && reader.has_tombstones()?;
        let has_changes = !read.live.is_empty() || !read.non_assets.is_empty();
        let has_guesses = has_changes && pass.revises_guesses() && reader.has_guesses()?;
        let mut history = Self {
            pass,
            reader,
            read,
            has_tombstones,
            has_guesses,
            leftovers: Vec::new(),
            registry: OnceCell::new(),
            not_checked_out: OnceCell::new(),
            arriving: OnceCell::new(),
        };
        if has_guesses {
            history.leftovers = history.find_leftovers()?;
        }
        Ok(history)
    }

    pub fn has_guesses(&self) -> bool {
        self.has_guesses
    }

    /// A sidecar that left was the first half of a move or a deletion, if its file has followed it.
    fn find_leftovers(&self) -> Result<Vec<(Orphan, SidecarText)>> {
        let mut leftovers = Vec::new();
        let mut minted = Vec::new();
        for orphan in self.read.non_assets.iter().filter_map(|non_asset| non_asset.orphan.as_ref()) {
            let is_replacement = |guess: &Guess| {
                guess.path == orphan.path
                    && matches!(guess.kind, GuessKind::Restored | GuessKind::Minted { gave_up: Some(_), .. })
            };
            let Some(guess) = self.reader.guesses_about(orphan.guid)?.into_iter().find(is_replacement) else {
                continue;
            };
            let path = orphan.format.path_for(&orphan.path);
            let Ok(bytes) = self.pass.files.read(path.as_str(), SidecarFormat::MAX_SIZE) else { continue };
            let text = SidecarText { format: orphan.format, bytes };
            if !guess.is_revisable(Some(&text)) || self.is_on_disk(&orphan.path) {
                continue;
            }
            // A restored sidecar may be in use and in git from before it left. A minted one cannot.
            if guess.kind != GuessKind::Restored {
                if self.is_named(orphan.guid)? {
                    continue;
                }
                minted.push(path);
            }
            leftovers.push((orphan.clone(), text));
        }
        let tracked = self.tracked(&minted);
        leftovers.retain(|(orphan, _)| !tracked.contains(&orphan.format.path_for(&orphan.path)));
        Ok(leftovers)
    }

    /// The asset with `guid`, if this pass did not look at it.
    pub fn unread_holder(&self, guid: Guid) -> Result<Option<AssetPath>> {
        Ok(self.holder(guid)?.filter(|path| !self.was_read(path)))
    }

    fn was_read(&self, path: &AssetPath) -> bool {
        self.read.live.binary_search_by(|file| file.path.cmp(path)).is_ok()
            || self.read.non_assets.binary_search_by(|non_asset| non_asset.path.cmp(path)).is_ok()
    }

    fn is_not_checked_out(&self, path: &AssetPath) -> bool {
        self.not_checked_out.get_or_init(|| self.pass.files.not_checked_out()).includes(path.as_str())
    }

    fn registry(&self) -> &Registry {
        self.registry.get_or_init(|| {
            let mut registry = Registry { entries: registered(self.pass), ..Registry::default() };
            for (index, entry) in registry.entries.iter().enumerate() {
                registry.by_guid.insert(entry.guid, index);
                registry.by_path.insert(entry.path.clone(), index);
                registry.by_content.entry(entry.content).or_default().push(index);
            }
            registry
        })
    }
}

impl History for ProjectHistory<'_> {
    fn holder(&self, guid: Guid) -> Result<Option<AssetPath>> {
        if self.pass.is_empty { Ok(None) } else { self.reader.path_of(guid) }
    }

    fn has_content(&self, content: Fingerprint) -> Result<bool> {
        Ok(self.reader.path_with(content)?.is_some())
    }

    fn is_named(&self, guid: Guid) -> Result<bool> {
        // A reference may be arriving in this very pass.
        let arriving = self.arriving.get_or_init(|| {
            let scans = self.read.details.iter().flat_map(|details| Scan::decode(&details.scanned.scan).references);
            let sidecars = self.read.live.iter().filter_map(|file| parse_sidecar(file.sidecar.as_ref()?).ok());
            scans
                .chain(sidecars.flat_map(|sidecar| sidecar.references))
                .filter_map(|reference| reference.guid)
                .collect()
        });
        Ok(arriving.contains(&guid) || self.reader.is_guid_named(guid)?)
    }

    fn last_path(&self, guid: Guid) -> Result<Option<AssetPath>> {
        let tombstone = if self.has_tombstones { self.reader.tombstone(guid)? } else { None };
        let registered =
            || self.registry().by_guid.get(&guid).map(|&index| self.registry().entries[index].path.clone());
        Ok(tombstone.map(|(former, _)| former.path).or_else(registered))
    }

    fn former_assets_with(&self, content: Fingerprint) -> Result<Vec<FormerAsset>> {
        let mut found = if self.has_tombstones { self.reader.tombstones_with(content)? } else { Vec::new() };
        let tombstone: HashSet<_> = found.iter().map(|former| former.guid).collect();
        let registry = self.registry();
        let listed = registry.by_content.get(&content).into_iter().flatten().map(|&index| &registry.entries[index]);
        found.extend(listed.filter(|entry| !tombstone.contains(&entry.guid)).cloned());
        found.retain(|former| !self.is_not_checked_out(&former.path));
        Ok(found)
    }

    fn tombstone_at(&self, path: &AssetPath) -> Result<Option<FormerAsset>> {
        if self.has_tombstones { self.reader.tombstone_at(path.as_str()) } else { Ok(None) }
    }

    fn tombstone(&self, guid: Guid) -> Result<Option<FormerAsset>> {
        Ok(self.reader.tombstone(guid)?.map(|(former, _)| former))
    }

    fn just_vanished_from(&self, path: &AssetPath) -> Result<Option<FormerAsset>> {
        // A tombstone without a sidecar is the registry's, or is of a GUID that was never saved.
        match self.tombstone_at(path)?.filter(|old| old.sidecar.is_some() && self.pass.revises_guesses()) {
            Some(old) if self.reader.has_just_vanished(old.guid, path)? => Ok(Some(old)),
            _ => Ok(None),
        }
    }

    fn guesses_about(&self, guid: Guid) -> Result<Vec<Guess>> {
        if self.has_guesses { self.reader.guesses_about(guid) } else { Ok(Vec::new()) }
    }

    fn move_from(&self, path: &AssetPath) -> Result<Option<Guess>> {
        if self.has_guesses { self.reader.move_from(path) } else { Ok(None) }
    }

    fn is_leftover(&self, orphan: &Orphan) -> bool {
        self.leftovers.binary_search_by(|(leftover, _)| leftover.path.cmp(&orphan.path)).is_ok()
    }

    fn orphaned(&self, guid: Guid) -> Result<Option<FormerAsset>> {
        if self.reader.orphan_with(guid)?.is_none() {
            return Ok(None);
        }
        self.tombstone(guid)
    }

    fn is_on_disk(&self, path: &AssetPath) -> bool {
        self.pass.files.stat(path.as_str()).is_ok()
    }

    fn is_same_file(&self, one: &AssetPath, other: &AssetPath) -> bool {
        let real = |path: &AssetPath| os::canonical(&self.pass.workspace.on_disk(path.folder())).ok();
        self.pass.setup.layout.follow_links && one.file_name() == other.file_name() && real(one) == real(other)
    }

    fn registered_at(&self, path: &AssetPath) -> Option<Guid> {
        self.registry().by_path.get(path).map(|&index| self.registry().entries[index].guid)
    }

    fn orphans(&self) -> Result<Vec<Orphan>> {
        let mut orphans = self.reader.orphans()?;
        orphans.retain(|orphan| !self.was_read(&orphan.path));
        orphans.extend(self.read.non_assets.iter().filter_map(|non_asset| non_asset.orphan.clone()));
        orphans.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(orphans)
    }

    fn tracked(&self, sidecars: &[AssetPath]) -> HashSet<AssetPath> {
        self.pass.git.map(|git| git.tracked(sidecars)).unwrap_or_default()
    }

    fn left_behind(&self, sidecars: &[AssetPath]) -> HashSet<AssetPath> {
        let mut left = self.pass.git.map(|git| git.left_behind(sidecars)).unwrap_or_default();
        left.extend(sidecars.iter().filter(|sidecar| self.is_not_checked_out(sidecar)).cloned());
        left
    }
}
