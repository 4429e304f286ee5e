//! Ready types for the payloads that the built-in handlers cook.
//!
//! They find the parts of a container and decode nothing: the data stays where it was mapped.

mod model;
mod shader;
mod sound;
mod texture;

pub use model::Model;
pub use shader::Shader;
pub use sound::{Sound, VorbisSound};
pub use texture::{DdsTexture, Texture};

use super::loader::Loaders;
use super::{Bytes, LoaderError};
use crate::format::PayloadType;

pub(super) fn loaders() -> Loaders {
    let mut loaders = Loaders::default();
    loaders.add::<Bytes>(&[], |context| Ok(context.bytes));
    loaders.add::<Vec<u8>>(&[], |context| Ok(context.bytes.to_vec()));
    loaders.add(&[], |context| Ok(std::str::from_utf8(&context.bytes)?.trim_start_matches('\u{feff}').to_owned()));
    loaders.add(&[PayloadType::KTX2], |context| Texture::parse(context.bytes));
    loaders.add(&[PayloadType::DDS], |context| DdsTexture::parse(context.bytes));
    loaders.add(&[PayloadType::GLB], |context| Model::parse(context.bytes));
    loaders.add(&[PayloadType::WAV], |context| Sound::parse(context.bytes));
    // An Ogg file may hold another codec, so as a dependency it is loaded as bytes.
    loaders.add(&[], |context| VorbisSound::parse(context.bytes));
    loaders.add(&[PayloadType::SPIRV], |context| Shader::parse(&context.bytes));
    loaders
}

const CUT_SHORT: &str = "it is cut short";

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N], LoaderError> {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().ok_or_else(|| CUT_SHORT.into())
}

fn u16_at(bytes: &[u8], offset: usize) -> Result<u16, LoaderError> {
    field(bytes, offset).map(u16::from_le_bytes)
}

fn u32_at(bytes: &[u8], offset: usize) -> Result<u32, LoaderError> {
    field(bytes, offset).map(u32::from_le_bytes)
}
