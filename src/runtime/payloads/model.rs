//! Models in GLB.

use super::{CUT_SHORT, field, u32_at};
use crate::runtime::{Bytes, LoaderError};

const HEADER_SIZE: usize = 12;
const CHUNK_HEADER_SIZE: usize = 8;

/// A binary glTF model, split into its two chunks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// The glTF document, as UTF-8.
    pub json: Bytes,
    /// Buffer 0: vertices, indices and animation data. Empty if there is none.
    pub buffer: Bytes,
    /// The whole file, for any glTF library.
    pub bytes: Bytes,
}

impl Model {
    /// Reads a GLB file.
    ///
    /// # Errors
    /// If it is not one, or is cut short.
    pub fn parse(bytes: Bytes) -> Result<Self, LoaderError> {
        if !bytes.starts_with(b"glTF") || u32_at(&bytes, 4)? != 2 {
            return Err("it is not a GLB file of version 2".into());
        }
        let chunk = |at: usize, name: &[u8; 4]| -> Result<Option<Bytes>, LoaderError> {
            if at >= bytes.len() || field(&bytes, at + 4)? != *name {
                return Ok(None);
            }
            Ok(Some(bytes.slice((at + CHUNK_HEADER_SIZE) as u64, u32_at(&bytes, at)?.into()).ok_or(CUT_SHORT)?))
        };
        let json = chunk(HEADER_SIZE, b"JSON")?.ok_or("it has no JSON chunk")?;
        let buffer = chunk(HEADER_SIZE + CHUNK_HEADER_SIZE + json.len(), b"BIN\0")?;
        Ok(Self { json, buffer: buffer.unwrap_or_else(|| Vec::new().into()), bytes })
    }
}
