//! Readies one payload for a pack: the costly part, which callers run in parallel.

use std::path::PathBuf;

use crate::format::index::{Checksum, Compression, MAX_COMPRESSED_PAYLOAD};
use crate::model::Fingerprint;

/// Past this level Zstandard slows down far more than its output shrinks.
const ZSTD_LEVEL: i32 = 9;
/// Compression must save one part in this many, or the payload is left to load without a copy.
const LEAST_SAVING: usize = 32;

/// A payload, hashed and compressed.
pub(crate) struct Payload {
    pub content: Fingerprint,
    pub(super) body: Body,
}

pub(super) enum Body {
    Stored { bytes: Vec<u8>, compression: Compression, checksum: u32 },
    File(PathBuf),
}

impl Payload {
    /// Compresses `bytes`, which `content` describes, where that pays.
    pub fn new(bytes: Vec<u8>, content: Fingerprint, compression: Compression) -> Self {
        let compressed = match compression {
            _ if content.size > MAX_COMPRESSED_PAYLOAD => None,
            Compression::None => None,
            Compression::Lz4 => Some(lz4_flex::block::compress(&bytes)),
            Compression::Zstd => zstd::bulk::compress(&bytes, ZSTD_LEVEL).ok(),
        };
        let (bytes, compression) = match compressed {
            Some(smaller) if smaller.len() < bytes.len() - bytes.len() / LEAST_SAVING => (smaller, compression),
            _ => (bytes, Compression::None),
        };
        Self { content, body: Body::Stored { checksum: Checksum::of(&bytes), bytes, compression } }
    }

    /// A file too large to hold in memory. It is copied as it is, and checked against `content`.
    pub fn streamed(path: PathBuf, content: Fingerprint) -> Self {
        Self { content, body: Body::File(path) }
    }
}
