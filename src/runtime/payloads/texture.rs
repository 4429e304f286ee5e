//! Textures in KTX2 and DDS.

use super::{CUT_SHORT, field, u32_at};
use crate::runtime::{Bytes, LoaderError};

/// A KTX2 texture, ready to upload.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// The width of the largest level, in pixels.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// Its depth: 1 unless it is a volume.
    pub depth: u32,
    /// The number of array layers: 1 unless it is an array.
    pub layers: u32,
    /// 6 for a cube map, else 1.
    pub faces: u32,
    /// Its `VkFormat`; 0 for Basis Universal, which must be transcoded.
    pub vk_format: u32,
    /// The KTX2 supercompression scheme of the levels; 0 for none.
    pub supercompression: u32,
    /// The mip levels, largest first. Each holds all its layers and faces.
    pub levels: Vec<Bytes>,
    /// The whole file.
    pub bytes: Bytes,
}

impl Texture {
    /// Reads a KTX2 file.
    ///
    /// # Errors
    /// If it is not one, or is cut short.
    pub fn parse(bytes: Bytes) -> Result<Self, LoaderError> {
        let header =
            ktx2::Header::from_bytes(&field(&bytes, 0)?).map_err(|error| format!("it is not KTX2: {error}"))?;
        let levels = (0..header.level_count.max(1) as usize).map(|level| {
            let at = ktx2::Header::LENGTH + level * ktx2::LevelIndex::LENGTH;
            let index = ktx2::LevelIndex::from_bytes(&field(&bytes, at)?);
            bytes.slice(index.byte_offset, index.byte_length).ok_or_else(|| LoaderError::from(CUT_SHORT))
        });
        Ok(Self {
            width: header.pixel_width,
            height: header.pixel_height.max(1),
            depth: header.pixel_depth.max(1),
            layers: header.layer_count.max(1),
            faces: header.face_count,
            vk_format: header.format.map_or(0, |format| format.value()),
            supercompression: header.supercompression_scheme.map_or(0, |scheme| scheme.value()),
            levels: levels.collect::<Result<_, _>>()?,
            bytes,
        })
    }

    /// The value under a key of the file's metadata, where the sampler settings travel.
    pub fn metadata(&self, key: &str) -> Option<&[u8]> {
        let index = ktx2::Header::from_bytes(self.bytes.first_chunk()?).ok()?.index;
        let pairs = self.bytes.get(index.kvd_byte_offset as usize..)?.get(..index.kvd_byte_length as usize)?;
        let (_, value) = ktx2::KeyValueDataIterator::new(pairs).find(|(name, _)| *name == key)?;
        Some(value.strip_suffix(b"\0").unwrap_or(value))
    }

    /// The width and height of the image within the largest level, from its top left corner. It is
    /// smaller than the level only where the setting `padToBlocks` has added to it.
    pub fn content_size(&self) -> (u32, u32) {
        let stated = || {
            let (width, height) = str::from_utf8(self.metadata("assetdb.contentSize")?).ok()?.split_once('x')?;
            width.parse().ok().zip(height.parse().ok())
        };
        stated().unwrap_or((self.width, self.height))
    }

    /// Whether its colours are already multiplied by alpha.
    pub fn is_premultiplied(&self) -> bool {
        const DESCRIPTOR_OFFSET: usize = 48;
        const FLAGS: usize = 15;
        let descriptor = u32_at(&self.bytes, DESCRIPTOR_OFFSET).ok().and_then(|at| self.bytes.get(at as usize..));
        descriptor.and_then(|descriptor| descriptor.get(FLAGS)).is_some_and(|flags| flags & 1 != 0)
    }
}

/// A DDS texture, ready to upload.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DdsTexture {
    /// The width of the largest level, in pixels.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// The number of mip levels.
    pub levels: u32,
    /// The number of array layers: 1 unless it is an array.
    pub layers: u32,
    /// 6 for a cube map, else 1.
    pub faces: u32,
    /// The code of its pixel format, such as `DXT1`. `DX10` means that `dxgi_format` is set.
    pub four_cc: [u8; 4],
    /// Its `DXGI_FORMAT`, if it has the extended header.
    pub dxgi_format: Option<u32>,
    /// The pixels: for each layer and face, its levels from the largest.
    pub data: Bytes,
    /// The whole file.
    pub bytes: Bytes,
}

impl DdsTexture {
    /// Reads a DDS file.
    ///
    /// # Errors
    /// If it is not one, or its header is cut short.
    pub fn parse(bytes: Bytes) -> Result<Self, LoaderError> {
        const CUBE_MAP: u32 = 0x200;
        const EXTENDED_CUBE_MAP: u32 = 0x4;
        if !bytes.starts_with(b"DDS ") {
            return Err("it is not a DDS file".into());
        }
        let four_cc = field(&bytes, 84)?;
        let (dxgi_format, is_cube, layers, start) = match &four_cc {
            b"DX10" => {
                (Some(u32_at(&bytes, 128)?), u32_at(&bytes, 136)? & EXTENDED_CUBE_MAP != 0, u32_at(&bytes, 140)?, 148)
            }
            _ => (None, u32_at(&bytes, 112)? & CUBE_MAP != 0, 1, 128),
        };
        Ok(Self {
            width: u32_at(&bytes, 16)?,
            height: u32_at(&bytes, 12)?,
            levels: u32_at(&bytes, 28)?.max(1),
            layers: layers.max(1),
            faces: if is_cube { 6 } else { 1 },
            four_cc,
            dxgi_format,
            data: bytes.slice(start, (bytes.len() as u64).saturating_sub(start)).ok_or(CUT_SHORT)?,
            bytes,
        })
    }

    /// As [`Texture::content_size`].
    pub fn content_size(&self) -> (u32, u32) {
        match (field(&self.bytes, 32), u32_at(&self.bytes, 44), u32_at(&self.bytes, 48)) {
            (Ok([b'A', b'D', b'B', b'S']), Ok(width @ 1..), Ok(height @ 1..)) => (width, height),
            _ => (self.width, self.height),
        }
    }

    /// Whether its colours are already multiplied by alpha.
    pub fn is_premultiplied(&self) -> bool {
        const ALPHA_MODE: usize = 144;
        const PREMULTIPLIED: u32 = 2;
        match &self.four_cc {
            b"DX10" => u32_at(&self.bytes, ALPHA_MODE).is_ok_and(|mode| mode & 7 == PREMULTIPLIED),
            code => matches!(code, b"DXT2" | b"DXT4"),
        }
    }
}
