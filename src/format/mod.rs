//! The binary formats that leave the machine: artifacts, pack indexes and audio containers.
//!
//! Pure: bytes in, bytes out. Every length in a file is checked before it is used.

pub(crate) mod artifact;
#[cfg(feature = "runtime")]
pub(crate) mod audio;
#[cfg(feature = "runtime")]
pub(crate) mod index;

#[cfg(feature = "catalog")]
pub(crate) use artifact::Artifact;
pub use artifact::{ArtifactHeader, PayloadType};
