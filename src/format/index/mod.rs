//! The pack format: `index.bin`, and the header of `data.pack`. `docs/formats.md` has the layout.
//!
//! The index is a hash table whose buckets each carry a checksum. Opening reads only the header,
//! and a look-up verifies the one bucket that it reads, so damage is never mistaken for absence.

#[cfg(feature = "catalog")]
mod build;
mod entry;
mod header;
mod record;
mod table;

#[cfg(feature = "catalog")]
pub(crate) use build::build;
pub use entry::{AssetSource, Compression, Entry, PackId, Record, Variant};
pub(crate) use header::{DataHeader, Header, VERSION};
pub(crate) use record::variant_in;
pub(crate) use table::{Table, path_key};

/// The name of a pack's index.
pub(crate) const INDEX_FILE: &str = "index.bin";
/// The name of a pack's payloads.
pub(crate) const DATA_FILE: &str = "data.pack";
/// Where a new index waits while `data.pack` is replaced, so that the pair is whole at every moment.
pub(crate) const NEXT_INDEX_FILE: &str = "index.bin.next";
/// Where the old data is for a moment, if it must make way for the new.
pub(crate) const OLD_DATA_FILE: &str = "data.pack.replaced";
/// The largest payload that may be compressed, which bounds what an index can make a reader allocate.
pub(crate) const MAX_COMPRESSED_PAYLOAD: u64 = 1 << 30;

/// Why bytes are not a usable part of a pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    TooNew(u32),
    Damaged(&'static str),
}

/// The CRC-32 that every load verifies: several times quicker than a hash.
#[derive(Default)]
pub(crate) struct Checksum(crc32fast::Hasher);

impl Checksum {
    pub fn of(bytes: &[u8]) -> u32 {
        Self::default().with(bytes).finish()
    }

    pub fn with(mut self, bytes: &[u8]) -> Self {
        self.0.update(bytes);
        self
    }

    pub fn finish(self) -> u32 {
        self.0.finalize()
    }
}
