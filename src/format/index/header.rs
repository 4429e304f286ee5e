//! The fixed headers of a pack's two files.

use super::record::Cursor;
use super::table::SLOT_SIZE;
use super::{Checksum, Flaw, PackId};

const INDEX_MAGIC: &[u8; 4] = b"ADBX";
const DATA_MAGIC: &[u8; 4] = b"ADBP";
const NO_BASE: [u8; 16] = [0; 16];
/// The newest pack format that this release reads, and the one that it writes.
pub(crate) const VERSION: u32 = 1;

/// The start of `index.bin`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Header {
    pub id: PackId,
    pub base: Option<PackId>,
    pub index_size: u64,
    pub data_size: u64,
    pub assets: u32,
    pub buckets: u32,
}

impl Header {
    pub const SIZE: usize = 80;
    const CHECKED_SIZE: usize = Self::SIZE - 4;

    /// Reads the first bytes of an index whose file is `file_size` long.
    pub fn parse(bytes: &[u8], file_size: u64) -> Result<Self, Flaw> {
        let mut fields = after_version(bytes, INDEX_MAGIC, "it is not a pack index")?;
        let (checked, sum) = bytes.get(..Self::SIZE).ok_or(CUT_SHORT)?.split_at(Self::CHECKED_SIZE);
        if Checksum::of(checked).to_le_bytes() != sum {
            return Err(Flaw::Damaged("its header fails its checksum"));
        }
        let header = Self::read_fields(&mut fields).ok_or(CUT_SHORT)?;
        check_size(file_size, header.index_size)?;
        if header.buckets == 0 || header.records_start() > header.index_size {
            return Err(Flaw::Damaged("its table does not fit in it"));
        }
        Ok(header)
    }

    fn read_fields(fields: &mut Cursor<'_>) -> Option<Self> {
        Some(Self {
            id: PackId(fields.array()?),
            base: Some(fields.array()?).filter(|base| *base != NO_BASE).map(PackId),
            index_size: fields.u64()?,
            data_size: fields.u64()?,
            assets: fields.u32()?,
            buckets: fields.u32()?,
        })
    }

    pub(super) fn records_start(&self) -> u64 {
        Self::SIZE as u64 + u64::from(self.buckets) * SLOT_SIZE as u64
    }

    #[cfg(feature = "catalog")]
    pub(super) fn to_bytes(self) -> Vec<u8> {
        let mut bytes = [
            &INDEX_MAGIC[..],
            &VERSION.to_le_bytes(),
            &self.id.0,
            &self.base.map_or(NO_BASE, |base| base.0),
            &self.index_size.to_le_bytes(),
            &self.data_size.to_le_bytes(),
            &self.assets.to_le_bytes(),
            &self.buckets.to_le_bytes(),
        ]
        .concat();
        bytes.resize(Self::CHECKED_SIZE, 0);
        bytes.extend(Checksum::of(&bytes).to_le_bytes());
        bytes
    }
}

/// The start of `data.pack`. It needs no checksum: the index repeats every field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DataHeader {
    pub id: PackId,
    pub size: u64,
}

impl DataHeader {
    pub const SIZE: usize = 32;

    /// Reads the first bytes of a data file that is `file_size` long.
    pub fn parse(bytes: &[u8], file_size: u64) -> Result<Self, Flaw> {
        let mut fields = after_version(bytes, DATA_MAGIC, "it is not a pack's data")?;
        let header = Self { id: PackId(fields.array().ok_or(CUT_SHORT)?), size: fields.u64().ok_or(CUT_SHORT)? };
        check_size(file_size, header.size).map(|()| header)
    }

    #[cfg(feature = "catalog")]
    pub fn to_bytes(self) -> Vec<u8> {
        [&DATA_MAGIC[..], &VERSION.to_le_bytes(), &self.id.0, &self.size.to_le_bytes()].concat()
    }
}

const CUT_SHORT: Flaw = Flaw::Damaged("it is cut short");

fn after_version<'a>(bytes: &'a [u8], magic: &[u8; 4], foreign: &'static str) -> Result<Cursor<'a>, Flaw> {
    let mut fields = Cursor(bytes);
    let (found, version) = fields.array().zip(fields.u32()).ok_or(CUT_SHORT)?;
    match version {
        _ if found != *magic || version == 0 => Err(Flaw::Damaged(foreign)),
        VERSION => Ok(fields),
        newer => Err(Flaw::TooNew(newer)),
    }
}

fn check_size(actual: u64, stated: u64) -> Result<(), Flaw> {
    match actual.cmp(&stated) {
        std::cmp::Ordering::Less => Err(CUT_SHORT),
        std::cmp::Ordering::Equal => Ok(()),
        std::cmp::Ordering::Greater => Err(Flaw::Damaged("it is longer than its header says")),
    }
}
