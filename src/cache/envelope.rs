//! The wrapping of a team cache entry, which shows that a download is whole and is the one asked for.
//!
//! An entry is `ADBC`, a little-endian version, the key, the BLAKE3 of the content, then the content.

use crate::model::Hash;

const MAGIC: &[u8; 4] = b"ADBC";
const VERSION: u32 = 1;
const HEADER_SIZE: usize = 72;

fn header(key: Hash, content: &[u8]) -> Vec<u8> {
    [&MAGIC[..], &VERSION.to_le_bytes(), key.as_bytes(), Hash::of(content).as_bytes()].concat()
}

pub(super) fn seal(key: Hash, content: &[u8]) -> Vec<u8> {
    [&header(key, content), content].concat()
}

/// The content of `entry`; `None` if it is damaged or was sealed under another key.
pub(super) fn open(key: Hash, mut entry: Vec<u8>) -> Option<Vec<u8>> {
    let (found, content) = entry.split_at_checked(HEADER_SIZE)?;
    (found == header(key, content)).then(|| {
        entry.drain(..HEADER_SIZE);
        entry
    })
}
