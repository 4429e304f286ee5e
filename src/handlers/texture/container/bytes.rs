//! Bounds-checked reads from a container file.

use crate::handlers::texture::error::cut_short;
use crate::import::ImportError;

/// The `length` bytes at `start`.
pub fn part(bytes: &[u8], start: usize, length: usize) -> Result<&[u8], ImportError> {
    bytes.get(start..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)
}

/// The first `N` little-endian words.
pub fn words<const N: usize>(bytes: &[u8]) -> Result<[u32; N], ImportError> {
    let words: &[[u8; 4]; N] = bytes.as_chunks().0.first_chunk().ok_or_else(cut_short)?;
    Ok(words.map(u32::from_le_bytes))
}
