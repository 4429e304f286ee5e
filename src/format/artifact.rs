//! The file that holds one cooked asset: a fixed header, the payload, then two short lists.
//!
//! All numbers are little-endian.
//!
//! | Offset | Size | Field |
//! |---|---|---|
//! | 0 | 4 | magic, `ADBI` |
//! | 4 | 4 | format version |
//! | 8 | 16 | GUID |
//! | 24 | 16 | payload type: ASCII, padded with zeros |
//! | 40 | 4 | handler version |
//! | 44 | 4 | dependency count |
//! | 48 | 32 | import key |
//! | 80 | 8 | payload offset |
//! | 88 | 8 | payload size |
//! | 96 | 8 | dependency offset: 16 bytes for each GUID; the recorded inputs follow to the end |
//! | 104 | 8 | memory cost |
//! | 112 | 16 | the first 16 bytes of the BLAKE3 of all that follows the header |

use std::fmt;
use std::ops::Range;

use crate::model::{Guid, Hash};

const MAGIC: &[u8; 4] = b"ADBI";
const VERSION: u32 = 1;

/// The container that a payload is in, named by its usual file extension.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PayloadType([u8; 16]);

impl PayloadType {
    /// A KTX2 texture.
    pub const KTX2: Self = Self::new("ktx2");
    /// A DDS texture.
    pub const DDS: Self = Self::new("dds");
    /// A binary glTF model.
    pub const GLB: Self = Self::new("glb");
    /// PCM audio in a WAV file.
    pub const WAV: Self = Self::new("wav");
    /// Compressed audio in an Ogg file: Vorbis, unless the source was kept for streaming.
    pub const OGG: Self = Self::new("ogg");
    /// A SPIR-V module.
    pub const SPIRV: Self = Self::new("spv");

    /// The type with this name, cut at 16 bytes or at its first character outside ASCII.
    pub const fn new(name: &str) -> Self {
        let (name, mut bytes, mut at) = (name.as_bytes(), [0; 16], 0);
        while at < name.len() && at < bytes.len() && name[at].is_ascii_graphic() {
            bytes[at] = name[at];
            at += 1;
        }
        Self(bytes)
    }

    /// The name, such as `ktx2`.
    pub fn as_str(&self) -> &str {
        let end = self.0.iter().position(|byte| !byte.is_ascii_graphic()).unwrap_or(self.0.len());
        std::str::from_utf8(&self.0[..end]).unwrap_or_default()
    }
}

impl fmt::Display for PayloadType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl serde::Serialize for PayloadType {
    fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        to.serialize_str(self.as_str())
    }
}

impl fmt::Debug for PayloadType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The first 128 bytes of a `.imported` file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArtifactHeader {
    /// The asset it was cooked for.
    pub guid: Guid,
    /// The container that the payload is in.
    pub payload_type: PayloadType,
    /// The version of the handler that cooked it.
    pub handler_version: u32,
    /// The hash of everything that went into the cook.
    pub import_key: Hash,
    /// Where in the file the payload lies.
    pub payload: Range<u64>,
    /// Where the GUIDs that the payload refers to lie.
    pub dependencies: Range<u64>,
    /// The bytes it takes once loaded.
    pub memory_cost: u64,
    checksum: [u8; 16],
}

impl ArtifactHeader {
    /// The size of the header in bytes.
    pub const SIZE: usize = 128;

    /// Reads the header at the start of `bytes`; `None` if this release did not write one there.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let header: &[u8; Self::SIZE] = bytes.first_chunk()?;
        fn field<const N: usize>(header: &[u8; ArtifactHeader::SIZE], at: usize) -> [u8; N] {
            std::array::from_fn(|index| header[at + index])
        }
        let small = |at| u32::from_le_bytes(field(header, at));
        let large = |at| u64::from_le_bytes(field(header, at));
        if !header.starts_with(MAGIC) || small(4) != VERSION {
            return None;
        }
        Some(Self {
            guid: Guid::from_bytes(field(header, 8)),
            payload_type: PayloadType(field(header, 24)),
            handler_version: small(40),
            import_key: Hash::from_bytes(field(header, 48)),
            payload: large(80)..large(80).checked_add(large(88))?,
            dependencies: large(96)..large(96).checked_add(u64::from(small(44)) * 16)?,
            memory_cost: large(104),
            checksum: field(header, 112),
        })
    }
}

/// A whole artifact, borrowed from the bytes of its file or from a cook's result.
#[cfg(feature = "catalog")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Artifact<'a> {
    pub guid: Guid,
    pub payload_type: PayloadType,
    pub handler_version: u32,
    pub import_key: Hash,
    pub memory_cost: u64,
    pub payload: &'a [u8],
    pub dependencies: Vec<Guid>,
    /// What the cook asked for and was told, so that the key can be checked without a catalog.
    pub inputs: &'a [u8],
}

#[cfg(feature = "catalog")]
impl<'a> Artifact<'a> {
    /// Reads and verifies a file's bytes; `None` if they are cut short or damaged.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let header = ArtifactHeader::parse(bytes)?;
        let part = |range: &Range<u64>| bytes.get(usize::try_from(range.start).ok()?..usize::try_from(range.end).ok()?);
        let (payload, dependencies) = (part(&header.payload)?, part(&header.dependencies)?);
        let inputs = part(&(header.dependencies.end..bytes.len() as u64))?;
        (checksum(&[payload, dependencies, inputs]) == header.checksum).then(|| Self {
            guid: header.guid,
            payload_type: header.payload_type,
            handler_version: header.handler_version,
            import_key: header.import_key,
            memory_cost: header.memory_cost,
            payload,
            dependencies: dependencies.as_chunks().0.iter().copied().map(Guid::from_bytes).collect(),
            inputs,
        })
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let dependencies: Vec<u8> = self.dependencies.iter().flat_map(|guid| *guid.as_bytes()).collect();
        let (start, size) = (ArtifactHeader::SIZE as u64, self.payload.len() as u64);
        [
            &MAGIC[..],
            &VERSION.to_le_bytes(),
            self.guid.as_bytes(),
            &self.payload_type.0,
            &self.handler_version.to_le_bytes(),
            &(self.dependencies.len() as u32).to_le_bytes(),
            self.import_key.as_bytes(),
            &start.to_le_bytes(),
            &size.to_le_bytes(),
            &(start + size).to_le_bytes(),
            &self.memory_cost.to_le_bytes(),
            &checksum(&[self.payload, &dependencies, self.inputs]),
            self.payload,
            &dependencies,
            self.inputs,
        ]
        .concat()
    }
}

#[cfg(feature = "catalog")]
fn checksum(parts: &[&[u8]]) -> [u8; 16] {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part);
    }
    let mut sum = [0; 16];
    hasher.finalize_xof().fill(&mut sum);
    sum
}
