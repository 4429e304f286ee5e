//! Reads one pack. Every byte that is handed out has passed a checksum.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use memmap2::{Mmap, MmapOptions};

use super::{AssetSource, Bytes, Compression, Entry, PackId, Record, Source, Variant};
use crate::format::index::{
    Checksum, DATA_FILE, DataHeader, Flaw, Header, INDEX_FILE, NEXT_INDEX_FILE, OLD_DATA_FILE, Table, VERSION, path_key,
};
use crate::model::{AssetPath, Error, Guid, Hash, Result};

const REMEDY: &str = "build or copy the pack again";

/// An `index.bin` and its `data.pack`, mapped into memory. Mount it in a [`Vfs`](super::Vfs) to load from it.
///
/// Opening reads two headers, however many assets there are. While a pack is open its files may
/// be replaced by rename, as `assetdb pack` does, but must not be rewritten in place.
#[derive(Debug)]
pub struct Pack {
    dir: PathBuf,
    header: Header,
    index: Mmap,
    data: Bytes,
}

impl Pack {
    /// Opens the pack in the folder `dir`.
    ///
    /// # Errors
    /// [`Error::Io`] if a file is missing, [`Error::Corrupt`] if one is cut short or the two do not
    /// belong together, and [`Error::TooNew`] if a later release wrote them.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        let dir = dir.as_ref();
        // A writer may be between its renames, or may go on with them while we look.
        Self::open_with(dir, INDEX_FILE, DATA_FILE)
            .or_else(|_| Self::open_with(dir, INDEX_FILE, OLD_DATA_FILE))
            .or_else(|_| Self::open_with(dir, NEXT_INDEX_FILE, DATA_FILE))
            .or_else(|_| Self::open_with(dir, INDEX_FILE, DATA_FILE))
    }

    pub(crate) fn open_with(dir: &Path, index_name: &str, data_name: &str) -> Result<Self> {
        let (header, index) = map(&dir.join(index_name), Header::parse)?;
        let (data_header, data) = map(&dir.join(data_name), DataHeader::parse)?;
        if data_header != (DataHeader { id: header.id, size: header.data_size }) {
            let message = format!(
                "{INDEX_FILE} is from pack {} but {DATA_FILE} is from pack {}; copy both files from one build",
                header.id, data_header.id
            );
            return Err(Error::corrupt(dir, message));
        }
        Ok(Self { dir: dir.to_owned(), header, index, data: Bytes::mapped(data) })
    }

    /// The id that its two files share.
    pub fn id(&self) -> PackId {
        self.header.id
    }

    /// For a patch, the id of the pack that it applies to.
    pub fn base(&self) -> Option<PackId> {
        self.header.base
    }

    /// How many assets it holds.
    pub fn len(&self) -> usize {
        self.header.assets as usize
    }

    /// Whether it holds no asset.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its assets, by path.
    ///
    /// # Errors
    /// [`Error::Corrupt`] if any part of the index is damaged.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let assets = self.records()?.filter_map(|(_, record)| match record {
            Record::Asset(entry) => Some(entry),
            _ => None,
        });
        let mut entries: Vec<_> = assets.collect();
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    /// For a patch, the assets that it takes away from its base, sorted.
    ///
    /// # Errors
    /// [`Error::Corrupt`] if any part of the index is damaged.
    pub fn removed(&self) -> Result<Vec<Guid>> {
        let removals = self.records()?.filter(|(_, record)| *record == Record::Removed);
        let mut guids: Vec<_> = removals.map(|(guid, _)| guid).collect();
        guids.sort_unstable();
        Ok(guids)
    }

    /// Checks every byte of both files, and each payload against its BLAKE3 hash.
    ///
    /// # Errors
    /// [`Error::Corrupt`], naming the first damaged asset.
    pub fn verify(&self) -> Result<()> {
        let entries = self.entries()?;
        let mut payloads = Vec::new();
        for entry in &entries {
            for variant in &entry.variants {
                if let AssetSource::Packed { offset, size } = variant.source {
                    payloads.push((
                        (offset, size, variant.checksum, variant.compression, variant.hash),
                        entry,
                        variant,
                    ));
                }
            }
        }
        payloads.sort_by_key(|(stored, ..)| *stored);
        payloads.dedup_by_key(|(stored, ..)| *stored);

        let mut checked = DataHeader::SIZE as u64;
        for ((offset, size, ..), entry, variant) in payloads {
            if Hash::of(&self.read(entry, variant)?) != variant.hash {
                return Err(self.damaged(entry, "does not match its hash"));
            }
            self.verify_padding(checked, offset)?;
            checked = offset + size;
        }
        self.verify_padding(checked, self.header.data_size)
    }

    fn verify_padding(&self, start: u64, end: u64) -> Result<()> {
        match end.checked_sub(start).and_then(|length| self.data.slice(start, length)) {
            Some(padding) if padding.iter().all(|&byte| byte == 0) => Ok(()),
            _ => Err(explain(Flaw::Damaged("it is damaged between two payloads"), &self.dir.join(DATA_FILE))),
        }
    }

    /// The verified payload in a range of the data, or what is wrong with it.
    pub(super) fn payload(&self, offset: u64, size: u64, variant: &Variant) -> Result<Bytes, &'static str> {
        let stored = self.data.slice(offset, size).ok_or("lies past the end")?;
        if Checksum::of(&stored) != variant.checksum {
            return Err("fails its checksum");
        }
        decompress(stored, variant).ok_or("cannot be decompressed")
    }

    pub(super) fn table(&self) -> Table<'_> {
        Table { header: &self.header, bytes: &self.index }
    }

    fn records(&self) -> Result<impl Iterator<Item = (Guid, Record)>> {
        self.table().records().map(Vec::into_iter).map_err(|flaw| explain(flaw, &self.dir.join(INDEX_FILE)))
    }

    fn damaged(&self, entry: &Entry, how: &str) -> Error {
        Error::corrupt(self.dir.join(DATA_FILE), format!("the payload of {} {how}; {REMEDY}", entry.path))
    }
}

impl Source for Pack {
    fn record(&self, guid: Guid) -> Result<Option<Record>> {
        self.table().get(guid).map_err(|flaw| explain(flaw, &self.dir.join(INDEX_FILE)))
    }

    fn guid_of(&self, path: &AssetPath) -> Result<Option<Guid>> {
        Ok(match self.record(path_key(path))? {
            Some(Record::Alias(guid)) => Some(guid),
            _ => None,
        })
    }

    fn read(&self, entry: &Entry, variant: &Variant) -> Result<Bytes> {
        let AssetSource::Packed { offset, size } = variant.source else {
            return Err(Error::Refused(format!(
                "{} is a patch, and the payload of {} is in its base; mount that pack first",
                self.dir.display(),
                entry.path
            )));
        };
        self.payload(offset, size, variant).map_err(|how| self.damaged(entry, how))
    }

    fn id(&self) -> Option<PackId> {
        Some(self.header.id)
    }

    fn base(&self) -> Option<PackId> {
        self.header.base
    }
}

fn decompress(stored: Bytes, variant: &Variant) -> Option<Bytes> {
    /// No LZ4 block expands by more than this.
    const LZ4_MAX_RATIO: usize = 255;
    let size = usize::try_from(variant.size).ok()?;
    let mut payload = Vec::new();
    let written = match variant.compression {
        Compression::None => return Some(stored),
        Compression::Lz4 if size / LZ4_MAX_RATIO > stored.len() => return None,
        Compression::Lz4 => {
            payload.try_reserve_exact(size).ok()?;
            payload.resize(size, 0);
            lz4_flex::block::decompress_into(&stored, &mut payload).ok()?
        }
        Compression::Zstd => {
            payload.try_reserve_exact(size).ok()?;
            zstd::bulk::Decompressor::new().ok()?.decompress_to_buffer(&stored, &mut payload).ok()?
        }
    };
    (written == size).then(|| payload.into())
}

/// Reads a file's header and maps the file. The header is read, not mapped, so that no page is touched.
fn map<H>(path: &Path, parse: fn(&[u8], u64) -> Result<H, Flaw>) -> Result<(H, Mmap)> {
    let mut file = File::open(path).map_err(Error::io("open", path))?;
    let size = file.metadata().map_err(Error::io("read", path))?.len();
    let mut start = [0; Header::SIZE];
    let start = &mut start[..size.min(Header::SIZE as u64) as usize];
    file.read_exact(start).map_err(Error::io("read", path))?;
    let header = parse(start, size).map_err(|flaw| explain(flaw, path))?;
    let length = usize::try_from(size).map_err(|_| Error::io("map", path)(std::io::ErrorKind::FileTooLarge.into()))?;
    // SAFETY: a pack is only ever replaced by rename, so a mapped file never changes or shrinks.
    let map = unsafe { MmapOptions::new().len(length).map(&file) }.map_err(Error::io("map", path))?;
    Ok((header, map))
}

fn explain(flaw: Flaw, path: &Path) -> Error {
    match flaw {
        Flaw::TooNew(found) => Error::TooNew { path: path.to_owned(), found, supported: VERSION },
        Flaw::Damaged(how) => Error::corrupt(path, format!("{how}; {REMEDY}")),
    }
}
