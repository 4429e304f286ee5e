//! The past, for the planner: the catalog, the registry and git, each consulted only on demand.

use std::cell::OnceCell;
use std::collections::HashSet;

use rustc_hash::FxHashMap;

use super::read::Read;
use super::{Pass, decode_scan};
use crate::catalog::Reader;
use crate::model::record::{Departed, Orphan, Record};
use crate::model::{AssetPath, Fingerprint, Guid, ProjectKind, Result};
use crate::project::setup::parse_sidecar;
use crate::reconcile::History;
use crate::tree::os;

pub(super) struct Past<'a> {
    pass: &'a Pass<'a>,
    reader: &'a Reader<'a>,
    read: &'a Read,
    has_tombstones: bool,
    registry: OnceCell<Registry>,
    /// The GUIDs that the files of this pass refer to.
    arriving: OnceCell<HashSet<Guid>>,
}

#[derive(Default)]
struct Registry {
    entries: Vec<Departed>,
    by_guid: FxHashMap<Guid, usize>,
    by_path: FxHashMap<AssetPath, usize>,
    by_content: FxHashMap<Fingerprint, Vec<usize>>,
}

impl Pass<'_> {
    /// What the committed registry lists; nothing if it is absent or cannot be used.
    pub(super) fn registered(&self) -> Vec<Departed> {
        let entries = if self.db.kind() == ProjectKind::Native { self.db.registered() } else { Vec::new() };
        entries
            .into_iter()
            .map(|entry| Departed { guid: entry.guid, path: entry.path, content: entry.content, sidecar: None })
            .collect()
    }
}

impl<'a> Past<'a> {
    pub fn new(pass: &'a Pass, reader: &'a Reader, read: &'a Read) -> Result<Self> {
        let has_tombstones = !read.seen.is_empty() && reader.has_tombstones()?;
        Ok(Self { pass, reader, read, has_tombstones, registry: OnceCell::new(), arriving: OnceCell::new() })
    }

    /// The asset with `guid`, if this pass did not look at it.
    pub fn untouched_holder(&self, guid: Guid) -> Result<Option<AssetPath>> {
        Ok(self.holder(guid)?.filter(|path| !self.was_read(path)))
    }

    fn was_read(&self, path: &AssetPath) -> bool {
        self.read.seen.binary_search_by(|file| file.path.cmp(path)).is_ok()
            || self.read.vacancies.binary_search_by(|vacancy| vacancy.path.cmp(path)).is_ok()
    }

    fn registry(&self) -> &Registry {
        self.registry.get_or_init(|| {
            let mut registry = Registry { entries: self.pass.registered(), ..Registry::default() };
            for (index, entry) in registry.entries.iter().enumerate() {
                registry.by_guid.insert(entry.guid, index);
                registry.by_path.insert(entry.path.clone(), index);
                registry.by_content.entry(entry.content).or_default().push(index);
            }
            registry
        })
    }
}

impl History for Past<'_> {
    fn holder(&self, guid: Guid) -> Result<Option<AssetPath>> {
        if self.pass.is_empty { Ok(None) } else { self.reader.path_of(guid) }
    }

    fn has_content(&self, content: Fingerprint) -> Result<bool> {
        Ok(self.reader.path_with(content)?.is_some())
    }

    fn is_named(&self, asset: &Record) -> Result<bool> {
        // A reference may be arriving in this very pass.
        let arriving = self.arriving.get_or_init(|| {
            let scans = self.read.scanned.iter().flat_map(|scanned| decode_scan(&scanned.scan).references);
            let sidecars = self.read.seen.iter().filter_map(|file| parse_sidecar(file.sidecar.as_ref()?).ok());
            scans
                .chain(sidecars.flat_map(|sidecar| sidecar.references))
                .filter_map(|reference| reference.guid)
                .collect()
        });
        Ok(arriving.contains(&asset.guid) || self.reader.is_named(asset.id)?)
    }

    fn last_path(&self, guid: Guid) -> Result<Option<AssetPath>> {
        let buried = if self.has_tombstones { self.reader.tombstone(guid)? } else { None };
        let registered =
            || self.registry().by_guid.get(&guid).map(|&index| self.registry().entries[index].path.clone());
        Ok(buried.map(|(departed, _)| departed.path).or_else(registered))
    }

    fn departed_with(&self, content: Fingerprint) -> Result<Vec<Departed>> {
        let mut found = if self.has_tombstones { self.reader.tombstones_with(content)? } else { Vec::new() };
        let buried: HashSet<_> = found.iter().map(|departed| departed.guid).collect();
        let registry = self.registry();
        let listed = registry.by_content.get(&content).into_iter().flatten().map(|&index| &registry.entries[index]);
        found.extend(listed.filter(|entry| !buried.contains(&entry.guid)).cloned());
        Ok(found)
    }

    fn buried_at(&self, path: &AssetPath) -> Result<Option<Departed>> {
        if self.has_tombstones { self.reader.tombstone_at(path.as_str()) } else { Ok(None) }
    }

    fn orphaned(&self, guid: Guid) -> Result<Option<Departed>> {
        let buried = self.reader.orphan_with(guid)?.map(|_| self.reader.tombstone(guid)).transpose()?;
        Ok(buried.flatten().map(|(departed, _)| departed))
    }

    fn is_on_disk(&self, path: &AssetPath) -> bool {
        self.pass.files.stat(path.as_str()).is_ok()
    }

    fn is_same_file(&self, one: &AssetPath, other: &AssetPath) -> bool {
        let real = |path: &AssetPath| os::canonical(&self.pass.db.root().join(path.folder())).ok();
        self.pass.setup.layout.follow_links && one.file_name() == other.file_name() && real(one) == real(other)
    }

    fn registered_at(&self, path: &AssetPath) -> Option<Guid> {
        self.registry().by_path.get(path).map(|&index| self.registry().entries[index].guid)
    }

    fn orphans(&self) -> Result<Vec<Orphan>> {
        let mut orphans = self.reader.orphans()?;
        orphans.retain(|orphan| !self.was_read(&orphan.path));
        orphans.extend(self.read.vacancies.iter().filter_map(|vacancy| vacancy.orphan.clone()));
        orphans.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(orphans)
    }

    fn tracked(&self, sidecars: &[AssetPath]) -> HashSet<AssetPath> {
        self.pass.git.map(|git| git.tracked(sidecars)).unwrap_or_default()
    }

    fn left_behind(&self, sidecars: &[AssetPath]) -> HashSet<AssetPath> {
        self.pass.git.map(|git| git.left_behind(sidecars)).unwrap_or_default()
    }
}
