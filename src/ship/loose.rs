//! A project as a source for the runtime: artifacts and sources where they lie, cooked on demand.

use std::sync::Arc;

use parking_lot::Mutex;

use super::item::{Item, catalog_names, is_current, shipped_name};
use super::payload::payload;
use crate::model::{AssetId, AssetPath, Error, EventKind, Guid, Hash, Report, Result, SyncOptions, stored_variant};
use crate::runtime::{AssetSource, Bytes, Entry, Record, Source, Variant};
use crate::sync::{imports, passes};
use crate::workspace::{Workspace, artifacts};

/// A project's loose files, for a [`Vfs`](crate::runtime::Vfs) in development.
///
/// It follows the catalog, so live handles see whatever a sync or a watcher imports, in this
/// process or another.
#[derive(Debug)]
pub struct LooseSource {
    workspace: Arc<Workspace>,
    options: Mutex<SyncOptions>,
    variants: Vec<String>,
    /// The last event that was passed on.
    seq: Mutex<u64>,
}

impl LooseSource {
    pub(crate) fn new(workspace: Arc<Workspace>, options: &SyncOptions) -> Self {
        Self {
            variants: catalog_names(options.variants.iter().map(String::as_str).chain([Variant::DEFAULT])),
            options: Mutex::new(options.clone()),
            // Starting too early costs only a second look at assets that have not changed.
            seq: Mutex::new(workspace.peek(|reader| reader.last_seq()).unwrap_or(0)),
            workspace,
        }
    }

    fn ensure_indexed(&self) -> Result<()> {
        if !self.workspace.peek(|reader| reader.is_indexed())? {
            passes::refresh(&self.workspace)?;
        }
        Ok(())
    }

    fn cook(&self, id: AssetId) -> Result<()> {
        let mut options = self.options.lock().clone();
        let mut report = Report::default();
        imports::import_in_series(&self.workspace, &[id], &mut options, &mut report)?;
        for note in report.notes {
            tracing::warn!("{note}");
            *self.options.lock() = options.clone();
        }
        Ok(())
    }

    fn item(&self, guid: Guid) -> Result<Option<Item>> {
        self.workspace
            .read(|reader| reader.id_with(guid)?.map_or(Ok(None), |id| Item::read(reader, id, &self.variants)))
    }

    fn parent_of(&self, part: Guid) -> Result<Option<Guid>> {
        self.workspace.read(|reader| Ok(reader.assets(reader.parent_of(part)?)?.pop().map(|parent| parent.guid)))
    }

    fn artifact(&self, item: &Item, variant: &str) -> Result<Variant> {
        let path = self.workspace.artifacts.path(item.entry.guid, variant);
        let describe = || {
            let (_, header, stored) = artifacts::header(&path)?;
            // The header holds a checksum of the rest, so its hash stands for all.
            let hash = Hash::of(&stored);
            let place = AssetSource::Path(path.clone());
            let size = header.payload.end - header.payload.start;
            let variant = Variant::new(shipped_name(variant), header.payload_type, place, size);
            Some(Variant { memory_cost: header.memory_cost, hash, ..variant })
        };
        if item.import(variant).is_some_and(is_current)
            && let Some(variant) = describe()
        {
            return Ok(variant);
        }
        // This restores a lost artifact, or fails with the reason why there is none.
        self.payload(item.entry.guid, shipped_name(variant))?;
        describe().ok_or_else(|| Error::corrupt(&path, "it cannot be read; run `assetdb sync`"))
    }

    fn payload(&self, guid: Guid, variant: &str) -> Result<Bytes> {
        Ok(payload(&self.workspace, guid.into(), stored_variant(variant))?.bytes.into())
    }
}

impl Source for LooseSource {
    fn record(&self, guid: Guid) -> Result<Option<Record>> {
        self.ensure_indexed()?;
        let mut found = self.item(guid)?;
        if let Some(item) = found.as_ref().filter(|item| item.is_stale(&self.variants)) {
            self.cook(item.id)?;
            found = self.item(guid)?;
        }
        let Some(item) = found else { return Ok(self.parent_of(guid)?.map(Record::Alias)) };
        let variants = if item.entry.is_cooked {
            self.variants.iter().map(|variant| self.artifact(&item, variant)).collect::<Result<_>>()?
        } else {
            vec![item.source_variant(AssetSource::Path(self.workspace.on_disk(&item.entry.path)))]
        };
        Ok(Some(Record::Asset(Entry { variants, ..item.entry })))
    }

    fn guid_of(&self, path: &AssetPath) -> Result<Option<Guid>> {
        self.ensure_indexed()?;
        self.workspace.peek(|reader| reader.guid_at(path.as_str()))
    }

    fn read(&self, entry: &Entry, variant: &Variant) -> Result<Bytes> {
        self.payload(entry.guid, &variant.name)
    }

    fn is_live(&self) -> bool {
        true
    }

    fn changes(&self, loaded: &dyn Fn() -> Vec<Guid>) -> Result<Vec<Guid>> {
        let mut seq = self.seq.lock();
        let events = self.workspace.read(|reader| reader.events_since(*seq, usize::MAX))?;
        *seq = events.last().map_or(*seq, |event| event.seq);
        if events.iter().any(|event| event.kind == EventKind::Reset) {
            return Ok(loaded());
        }
        Ok(events.into_iter().flat_map(|event| event.dependents.into_iter().chain(event.guid)).collect())
    }
}
