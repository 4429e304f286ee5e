//! Appends payloads to a new `data.pack`: aligned, and each distinct one once.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::payload::{Body, Payload};
use super::staging::Staging;
use crate::format::index::{self, AssetSource, Checksum, Compression, DataHeader, Entry, Header, PackId, Variant};
use crate::model::{Error, Fingerprint, Guid, Hash, Result};

/// Enough for any vertex, sample or block type to be read in place.
pub(crate) const MIN_ALIGNMENT: u64 = 16;
/// The size of the largest memory page.
pub(crate) const MAX_ALIGNMENT: u64 = 1 << 30;
/// A payload this large starts on a page, where the padding costs little and unbuffered reads pay.
const LARGE_PAYLOAD: u64 = 64 << 10;
const PAGE_SIZE: u64 = 4096;
const BUFFER_SIZE: usize = 1 << 20;

/// A pack being written. Dropping it leaves the folder's old pack as it was.
pub(crate) struct PackWriter {
    // Declared before `staging`, so that the file is closed before it is removed.
    data: BufWriter<File>,
    staging: Staging,
    end: u64,
    alignment: u64,
    places: HashMap<Hash, Place>,
}

#[derive(Clone, Copy)]
struct Place {
    offset: u64,
    size: u64,
    compression: Compression,
    checksum: u32,
}

impl PackWriter {
    /// Starts a pack in `dir`. `alignment` is a power of two within the limits above.
    pub fn create(dir: &Path, alignment: u64) -> Result<Self> {
        let staging = Staging::begin(dir)?;
        let data = BufWriter::with_capacity(BUFFER_SIZE, staging.create_data()?);
        let mut writer = Self { data, staging, end: 0, alignment, places: HashMap::new() };
        writer.write(&[0; DataHeader::SIZE])?;
        Ok(writer)
    }

    /// Stores `payload` unless an equal one is there, points `variant` at it, and returns the bytes added.
    pub fn add(&mut self, payload: Payload, variant: &mut Variant) -> Result<u64> {
        let (place, added) = match self.places.get(&payload.content.hash) {
            Some(&place) => (place, 0),
            None => self.append(&payload).map(|place| (place, place.size))?,
        };
        self.places.insert(payload.content.hash, place);
        variant.source = AssetSource::Packed { offset: place.offset, size: place.size };
        (variant.compression, variant.checksum) = (place.compression, place.checksum);
        Ok(added)
    }

    /// Writes the index, and replaces the folder's pack with this one.
    pub fn finish(self, entries: Vec<Entry>, removed: &[Guid], base: Option<PackId>) -> Result<Header> {
        let (header, index) = index::build(entries, removed, base, self.end)?;
        let seal = |data: BufWriter<File>| -> io::Result<File> {
            let mut file = data.into_inner()?;
            // An empty payload at the end has a place, but wrote nothing there.
            file.set_len(header.data_size)?;
            file.rewind()?;
            file.write_all(&DataHeader { id: header.id, size: header.data_size }.to_bytes())?;
            Ok(file)
        };
        let data = seal(self.data).map_err(Error::io("write", self.staging.data_path()))?;
        self.staging.commit(data, &index).map(|()| header)
    }

    fn append(&mut self, payload: &Payload) -> Result<Place> {
        let least = if payload.content.size >= LARGE_PAYLOAD { PAGE_SIZE } else { MIN_ALIGNMENT };
        let offset = self.end.next_multiple_of(self.alignment.max(least));
        self.pad_to(offset)?;
        let (compression, checksum) = match &payload.body {
            Body::Stored { bytes, compression, checksum } => self.write(bytes).map(|()| (*compression, *checksum))?,
            Body::File(path) => (Compression::None, self.copy(path, payload.content)?),
        };
        Ok(Place { offset, size: self.end - offset, compression, checksum })
    }

    /// A wide gap is skipped rather than written, so it takes no room on disk.
    fn pad_to(&mut self, offset: u64) -> Result<()> {
        static ZEROS: [u8; PAGE_SIZE as usize] = [0; PAGE_SIZE as usize];
        match offset - self.end {
            gap @ ..=PAGE_SIZE => self.write(&ZEROS[..gap as usize]),
            _ => {
                self.end = self.data.seek(SeekFrom::Start(offset)).map_err(|error| self.cannot_write(error))?;
                Ok(())
            }
        }
    }

    /// Copies a file in, and returns its checksum.
    fn copy(&mut self, path: &Path, expected: Fingerprint) -> Result<u32> {
        let mut file = File::open(path).map_err(Error::io("open", path))?.take(expected.size);
        let (mut checksum, mut hasher, mut buffer) = (Checksum::default(), blake3::Hasher::new(), vec![0; BUFFER_SIZE]);
        while let count @ 1.. = file.read(&mut buffer).map_err(Error::io("read", path))? {
            checksum = checksum.with(&buffer[..count]);
            hasher.update(&buffer[..count]);
            self.write(&buffer[..count])?;
        }
        if hasher.finalize() != *expected.hash.as_bytes() {
            return Err(Error::Refused(format!("{} changed while it was being packed; pack again", path.display())));
        }
        Ok(checksum.finish())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.end += bytes.len() as u64;
        self.data.write_all(bytes).map_err(|error| self.cannot_write(error))
    }

    fn cannot_write(&self, error: io::Error) -> Error {
        Error::io("write", self.staging.data_path())(error)
    }
}
