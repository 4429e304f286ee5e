//! Shaders in SPIR-V.

use crate::runtime::LoaderError;

const MAGIC: u32 = 0x0723_0203;

/// A SPIR-V module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shader {
    /// The module, as graphics APIs take it.
    pub words: Vec<u32>,
}

impl Shader {
    /// Reads a little-endian SPIR-V file.
    ///
    /// # Errors
    /// If it is not one.
    pub fn parse(bytes: &[u8]) -> Result<Self, LoaderError> {
        match bytes.as_chunks() {
            (words @ [first, ..], []) if u32::from_le_bytes(*first) == MAGIC => {
                Ok(Self { words: words.iter().copied().map(u32::from_le_bytes).collect() })
            }
            _ => Err("it is not a SPIR-V module".into()),
        }
    }
}
