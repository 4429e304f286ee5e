//! Look-ups in the index's hash table.

use super::record::{self, Cursor};
use super::{Checksum, Flaw, Header, PackId, Record};
use crate::model::{AssetPath, Guid};

/// A slot is a bucket's offset, length and checksum.
pub(super) const SLOT_SIZE: usize = 16;
const MALFORMED: Flaw = Flaw::Damaged("a record is malformed");

/// The bucket that `guid` is filed in. GUIDs are mixed first: Godot's and hand-written ones are mostly zeros.
pub(super) fn bucket_of(guid: Guid, buckets: u32) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let number = u128::from_be_bytes(*guid.as_bytes());
    let mixed = (((number >> 64) as u64).wrapping_mul(GOLDEN_RATIO) ^ number as u64).wrapping_mul(GOLDEN_RATIO);
    (((mixed >> 32) * u64::from(buckets)) >> 32) as u32
}

/// The key of the alias that leads from a path to its asset. The prefix keeps it apart from the
/// GUIDs of a studio that makes them by hashing paths.
pub(crate) fn path_key(path: &AssetPath) -> Guid {
    let hash = blake3::Hasher::new().update(b"pack path:").update(path.as_str().as_bytes()).finalize();
    Guid::from_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
}

/// Covers where the bucket is as well as what it holds, so a slot from elsewhere never passes.
pub(super) fn bucket_checksum(id: PackId, bucket: u32, offset: u64, bytes: &[u8]) -> u32 {
    let mut place = [0; 28];
    place[..16].copy_from_slice(&id.0);
    place[16..20].copy_from_slice(&bucket.to_le_bytes());
    place[20..].copy_from_slice(&offset.to_le_bytes());
    Checksum::default().with(&place).with(bytes).finish()
}

/// The bytes of an index, with the header that was read from them.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    pub header: &'a Header,
    pub bytes: &'a [u8],
}

impl<'a> Table<'a> {
    pub fn get(self, wanted: Guid) -> Result<Option<Record>, Flaw> {
        self.body(wanted)?.map(|body| record::parse(wanted, body).ok_or(MALFORMED)).transpose()
    }

    /// The verified bytes of the record that is filed under `wanted`.
    pub fn body(self, wanted: Guid) -> Result<Option<&'a [u8]>, Flaw> {
        let (_, bucket) = self.bucket(bucket_of(wanted, self.header.buckets))?;
        let mut records = Cursor(bucket);
        while !records.0.is_empty() {
            let (guid, body) = records.guid().zip(records.bytes()).ok_or(MALFORMED)?;
            if guid == wanted {
                return Ok(Some(body));
            }
        }
        Ok(None)
    }

    /// Every record. Buckets must follow one another without a gap, so this verifies every byte.
    pub fn records(self) -> Result<Vec<(Guid, Record)>, Flaw> {
        let (mut all, mut next) = (Vec::new(), self.header.records_start());
        for number in 0..self.header.buckets {
            let (offset, bucket) = self.bucket(number)?;
            if offset != next {
                return Err(MALFORMED);
            }
            next += bucket.len() as u64;
            let mut records = Cursor(bucket);
            while !records.0.is_empty() {
                let (guid, body) = records.guid().zip(records.bytes()).ok_or(MALFORMED)?;
                let is_in_place = bucket_of(guid, self.header.buckets) == number;
                all.push((guid, record::parse(guid, body).filter(|_| is_in_place).ok_or(MALFORMED)?));
            }
        }
        if next == self.header.index_size { Ok(all) } else { Err(MALFORMED) }
    }

    /// A bucket's offset and its verified bytes.
    fn bucket(self, number: u32) -> Result<(u64, &'a [u8]), Flaw> {
        let read = || {
            let mut slot = Cursor(self.bytes.get(Header::SIZE + number as usize * SLOT_SIZE..)?);
            let (offset, length, checksum) = (slot.u64()?, slot.u32()?, slot.u32()?);
            let bytes = self.bytes.get(usize::try_from(offset).ok()?..)?.get(..length as usize)?;
            (bucket_checksum(self.header.id, number, offset, bytes) == checksum).then_some((offset, bytes))
        };
        read().ok_or(Flaw::Damaged("a part of it fails its checksum"))
    }
}
