//! Lays out an index. The same entries give the same bytes, in whatever order they come.

use super::table::{SLOT_SIZE, bucket_checksum, bucket_of};
use super::{Entry, Header, PackId, Record, path_key, record};
use crate::model::{Error, Guid, Result};

/// The header and the bytes of the index for `entries`, whose payloads fill `data_size` bytes.
pub(crate) fn build(
    entries: Vec<Entry>,
    removed: &[Guid],
    base: Option<PackId>,
    data_size: u64,
) -> Result<(Header, Vec<u8>)> {
    let too_large = |_| Error::Refused("the pack's index would be too large; split it by root".to_owned());
    let assets = u32::try_from(entries.len()).map_err(too_large)?;

    let mut records: Vec<_> = removed.iter().map(|&guid| (guid, Record::Removed)).collect();
    for entry in entries {
        let aliases = entry.sub_assets.iter().map(|part| part.guid).chain([path_key(&entry.path)]);
        records.extend(aliases.map(|alias| (alias, Record::Alias(entry.guid))));
        records.push((entry.guid, Record::Asset(entry)));
    }
    let buckets = u32::try_from(records.len()).map_err(too_large)?.max(1);
    // Should an alias have an asset's GUID, the asset comes first and is the one found.
    records.sort_by_cached_key(|(guid, record)| {
        (bucket_of(*guid, buckets), *guid, if let Record::Alias(target) = record { Some(*target) } else { None })
    });

    let (mut body, mut lengths) = (Vec::new(), vec![0; buckets as usize]);
    for (guid, record) in &records {
        let start = body.len();
        record::append(&mut body, *guid, record);
        lengths[bucket_of(*guid, buckets) as usize] += body.len() - start;
    }

    let index_size = Header::SIZE + lengths.len() * SLOT_SIZE + body.len();
    let header = Header { id: identify(base, &body), base, index_size: index_size as u64, data_size, assets, buckets };
    let mut index = header.to_bytes();
    index.reserve_exact(index_size - Header::SIZE);
    let mut start = 0;
    for (number, length) in (0..).zip(lengths) {
        let offset = header.records_start() + start as u64;
        index.extend(offset.to_le_bytes());
        index.extend(u32::try_from(length).map_err(too_large)?.to_le_bytes());
        index.extend(bucket_checksum(header.id, number, offset, &body[start..start + length]).to_le_bytes());
        start += length;
    }
    index.append(&mut body);
    Ok((header, index))
}

/// The records hold each payload's place and hash, so they stand for the data file too.
fn identify(base: Option<PackId>, records: &[u8]) -> PackId {
    let mut id = [0; 16];
    blake3::Hasher::new().update(&base.map_or(id, |base| base.0)).update(records).finalize_xof().fill(&mut id);
    PackId(id)
}
