//! The virtual file system: one view of assets by GUID, over a stack of sources.

use std::any::Any;
use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use super::{AssetSource, Bytes, Entry, Pack, Record, Source, Variant};
use crate::format::index::variant_in;
use crate::model::{AssetPath, AssetRef, Error, Guid, Result};

/// Maps a GUID to its [`Entry`] and its payload. A source hides those mounted before it.
pub struct Vfs {
    mounts: Vec<Box<dyn Source>>,
}

impl Vfs {
    /// A file system with one source.
    pub fn new(source: impl Source) -> Self {
        Self { mounts: vec![Box::new(source)] }
    }

    /// A file system with the pack in the folder `dir`.
    ///
    /// # Errors
    /// As for [`Pack::open`].
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        Pack::open(dir).map(Self::new)
    }

    /// Adds a patch, an expansion or a mod over what is mounted.
    ///
    /// # Errors
    /// [`Error::Refused`] if a patch would not lie over exactly the pack that it was made from.
    pub fn mount(&mut self, source: impl Source) -> Result<()> {
        if let Some(base) = source.base() {
            if !self.mounts.iter().any(|mounted| mounted.id() == Some(base)) {
                return Err(Error::Refused(format!("this patch is for pack {base}; mount that pack first")));
            }
            if self.mounts.iter().any(|mounted| mounted.base() == Some(base)) {
                return Err(Error::Refused(format!("pack {base} already has a patch; mount only the newer one")));
            }
        }
        if let Some(id) = source.id().filter(|&id| self.mounts.iter().any(|mounted| mounted.base() == Some(id))) {
            return Err(Error::Refused(format!("pack {id} would hide its own patch; mount it before the patch")));
        }
        self.mounts.push(Box::new(source));
        Ok(())
    }

    /// The entry for a GUID or a path. A sub-asset's GUID gives its parent.
    ///
    /// # Errors
    /// [`Error::NotFound`] if no source has it; [`Error::Corrupt`] if a pack is damaged.
    pub fn entry<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Entry> {
        let asset = asset.into();
        let found = match asset {
            AssetRef::Guid(guid) => self.find(guid)?,
            AssetRef::Text(text) => match text.parse() {
                Ok(guid) => self.find(guid)?,
                Err(_) => self.find_path(&AssetPath::new(text)?)?,
            },
        };
        found.ok_or_else(|| Error::NotFound { asset: asset.to_string(), suggestions: Vec::new() })
    }

    /// Every asset of the mounted packs, by path, as later sources leave it. Sources of other kinds cannot be listed.
    ///
    /// # Errors
    /// [`Error::Corrupt`] if a pack is damaged.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let mut guids = BTreeSet::new();
        for pack in self.sources().filter_map(|source| (source as &dyn Any).downcast_ref::<Pack>()) {
            guids.extend(pack.entries()?.iter().map(|entry| entry.guid));
        }
        let mut entries = Vec::new();
        for guid in guids {
            entries.extend(self.asset(guid)?);
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    /// The verified payload of an asset. With no `variant`: the default one, or else the first.
    ///
    /// # Errors
    /// As for [`entry`](Self::entry), and [`Error::Invalid`] if the asset has no such variant.
    pub fn read<'a>(&self, asset: impl Into<AssetRef<'a>>, variant: Option<&str>) -> Result<Bytes> {
        let asset = asset.into();
        if let AssetRef::Guid(guid) = asset
            && let Some(payload) = self.read_packed(guid, variant)
        {
            return Ok(payload);
        }
        let entry = self.entry(asset)?;
        self.read_variant(&entry, entry.required_variant(variant)?)
    }

    /// The verified payload of one variant of an entry that this file system gave.
    ///
    /// # Errors
    /// [`Error::Corrupt`] if the payload is damaged.
    pub fn read_variant(&self, entry: &Entry, variant: &Variant) -> Result<Bytes> {
        let foreign = || Error::invalid(format!("the entry for {} is from another file system", entry.path));
        self.mounts.get(variant.mount).ok_or_else(foreign)?.read(entry, variant)
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &dyn Source> {
        self.mounts.iter().map(Box::as_ref)
    }

    /// The usual read in a shipped game, without the cost of building an [`Entry`]. `None` for any
    /// other case, errors included.
    fn read_packed(&self, guid: Guid, variant: Option<&str>) -> Option<Bytes> {
        for source in self.mounts.iter().rev() {
            let pack: &Pack = (&**source as &dyn Any).downcast_ref()?;
            let Some(body) = pack.table().body(guid).ok()? else { continue };
            let variant = variant_in(body, variant)?;
            let AssetSource::Packed { offset, size } = variant.source else { return None };
            return pack.payload(offset, size, &variant).ok();
        }
        None
    }

    /// A patch leaves its base's aliases in place, so each is checked against the entry that it leads to.
    fn find(&self, guid: Guid) -> Result<Option<Entry>> {
        Ok(match self.record(guid)? {
            Some(Record::Asset(entry)) => Some(entry),
            Some(Record::Alias(parent)) => {
                self.asset(parent)?.filter(|entry| entry.sub_assets.iter().any(|part| part.guid == guid))
            }
            Some(Record::Removed) | None => None,
        })
    }

    fn find_path(&self, path: &AssetPath) -> Result<Option<Entry>> {
        for source in self.mounts.iter().rev() {
            if let Some(guid) = source.guid_of(path)?
                && let Some(entry) = self.asset(guid)?.filter(|entry| entry.path == *path)
            {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    fn asset(&self, guid: Guid) -> Result<Option<Entry>> {
        Ok(match self.record(guid)? {
            Some(Record::Asset(entry)) => Some(entry),
            _ => None,
        })
    }

    fn record(&self, guid: Guid) -> Result<Option<Record>> {
        for (mount, source) in self.mounts.iter().enumerate().rev() {
            let Some(mut record) = source.record(guid)? else { continue };
            if let Record::Asset(entry) = &mut record {
                for variant in &mut entry.variants {
                    variant.mount = mount;
                    if variant.source == AssetSource::Base {
                        self.locate_in_base(guid, variant)?;
                    }
                }
            }
            return Ok(Some(record));
        }
        Ok(None)
    }

    /// Points a patch's unchanged payload at the nearest source below that stores it.
    fn locate_in_base(&self, guid: Guid, variant: &mut Variant) -> Result<()> {
        for (mount, source) in self.mounts[..variant.mount].iter().enumerate().rev() {
            let Some(Record::Asset(older)) = source.record(guid)? else { continue };
            let mut stored = older.variants.into_iter().filter(|old| old.source != AssetSource::Base);
            if let Some(Variant { source, compression, checksum, .. }) = stored.find(|old| old.hash == variant.hash) {
                (variant.source, variant.compression) = (source, compression);
                (variant.checksum, variant.mount) = (checksum, mount);
                break;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Vfs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vfs").field("mounts", &self.mounts.len()).finish()
    }
}

impl Entry {
    /// As [`variant`](Self::variant).
    ///
    /// # Errors
    /// [`Error::Invalid`], naming those that it has.
    pub(crate) fn required_variant(&self, name: Option<&str>) -> Result<&Variant> {
        self.variant(name).ok_or_else(|| lacks_variant(self, name.unwrap_or(Variant::DEFAULT)))
    }
}

pub(super) fn lacks_variant(entry: &Entry, wanted: &str) -> Error {
    let names: Vec<_> = entry.variants.iter().map(|variant| variant.name.as_str()).collect();
    Error::invalid(format!("{} has no variant `{wanted}`; it has {}", entry.path, names.join(", ")))
}
