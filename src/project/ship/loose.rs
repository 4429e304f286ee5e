//! A project as a source for the runtime: artifacts and sources where they lie, cooked on demand.

use parking_lot::Mutex;

use super::item::{Item, catalog_names, is_current, shipped_name};
use crate::model::{AssetPath, Error, EventKind, Guid, Hash, Report, Result};
use crate::project::{AssetDb, SyncOptions, artifacts};
use crate::runtime::{AssetSource, Bytes, Entry, Record, Source, Variant};

/// A project's loose files, for a [`Vfs`](crate::runtime::Vfs) in development.
///
/// It follows the catalog, so live handles see whatever a sync or a watcher imports, in this
/// process or another.
#[derive(Debug)]
pub struct LooseSource {
    db: AssetDb,
    options: Mutex<SyncOptions>,
    variants: Vec<String>,
    /// The last event that was passed on.
    seq: Mutex<u64>,
}

impl AssetDb {
    /// The project as a source for the runtime, in the default variant. A load cooks its asset
    /// first if the catalog knows it to be stale.
    pub fn loose_source(&self) -> LooseSource {
        self.loose_source_with(&SyncOptions::new())
    }

    /// As [`loose_source`](Self::loose_source), with the variants and the team cache of `options`.
    pub fn loose_source_with(&self, options: &SyncOptions) -> LooseSource {
        LooseSource {
            db: self.clone(),
            variants: catalog_names(options.variants.iter().map(String::as_str).chain([Variant::DEFAULT])),
            options: Mutex::new(options.clone()),
            // Starting too early costs only a second look at assets that have not changed.
            seq: Mutex::new(self.last_seq().unwrap_or(0)),
        }
    }
}

impl LooseSource {
    fn ensure_indexed(&self) -> Result<()> {
        if self.db.peek(|reader| reader.is_indexed())? { Ok(()) } else { self.db.refresh().map(drop) }
    }

    fn cook(&self, id: i64) -> Result<()> {
        let (mut options, mut report) = (self.options.lock().clone(), Report::default());
        self.db.cook_step(&[id], &mut options, &mut report)?;
        for note in report.notes {
            tracing::warn!("{note}");
            *self.options.lock() = options.clone();
        }
        Ok(())
    }

    fn item(&self, guid: Guid) -> Result<Option<Item>> {
        self.db.read(|reader| reader.id_with(guid)?.map_or(Ok(None), |id| Item::read(reader, id, &self.variants)))
    }

    fn parent_of(&self, part: Guid) -> Result<Option<Guid>> {
        self.db.read(|reader| Ok(reader.assets(reader.parent_of(part)?)?.pop().map(|parent| parent.guid)))
    }

    fn artifact(&self, item: &Item, variant: &str) -> Result<Variant> {
        let path = self.db.artifact_path(item.entry.guid, variant);
        let describe = || {
            let (_, header, stored) = artifacts::header(&path)?;
            // The header holds a checksum of the rest, so its hash stands for all.
            let hash = Hash::of(&stored);
            let (place, size) = (AssetSource::Path(path.clone()), header.payload.end - header.payload.start);
            let variant = Variant::new(shipped_name(variant), header.payload_type, place, size);
            Some(Variant { memory_cost: header.memory_cost, hash, ..variant })
        };
        if let Some(variant) = item.import(variant).filter(|import| is_current(import)).and_then(|_| describe()) {
            return Ok(variant);
        }
        // This restores a lost artifact, or fails with the reason why there is none.
        self.payload(item.entry.guid, shipped_name(variant))?;
        describe().ok_or_else(|| Error::corrupt(&path, "it cannot be read; run `assetdb sync`"))
    }

    fn payload(&self, guid: Guid, variant: &str) -> Result<Bytes> {
        Ok(self.db.payload(guid, Some(variant))?.bytes.into())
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
            vec![item.source_variant(AssetSource::Path(self.db.root().join(&item.entry.path)))]
        };
        Ok(Some(Record::Asset(Entry { variants, ..item.entry })))
    }

    fn guid_of(&self, path: &AssetPath) -> Result<Option<Guid>> {
        self.ensure_indexed()?;
        self.db.peek(|reader| reader.guid_at(path.as_str()))
    }

    fn read(&self, entry: &Entry, variant: &Variant) -> Result<Bytes> {
        self.payload(entry.guid, &variant.name)
    }

    fn is_live(&self) -> bool {
        true
    }

    fn changes(&self, loaded: &dyn Fn() -> Vec<Guid>) -> Result<Vec<Guid>> {
        let mut seq = self.seq.lock();
        let events = self.db.events_since(*seq, usize::MAX)?;
        *seq = events.last().map_or(*seq, |event| event.seq);
        if events.iter().any(|event| event.kind == EventKind::Reset) {
            return Ok(loaded());
        }
        Ok(events.into_iter().flat_map(|event| event.dependents.into_iter().chain(event.guid)).collect())
    }
}
