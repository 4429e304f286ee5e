//! Reads and writes KTX 2.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use ktx2::dfd::{Basic, Block};
use ktx2::{ColorPrimaries, Header, Index, KeyValueDataIterator, LevelIndex, SupercompressionScheme};

use super::bytes::part;
use super::metadata::Metadata;
use super::sampler::Sampler;
use super::texture::{Blocks, Extent, Texture};
use crate::handlers::texture::error::{cut_short, damaged, unknown_format};
use crate::import::ImportError;

const FILTER_KEY: &str = "assetdb.filterMode";
const WRAP_KEY: &str = "assetdb.wrapMode";
const CONTENT_SIZE_KEY: &str = "assetdb.contentSize";
const WRITER_KEY: &str = "KTXwriter";
/// Where in the data format descriptor its primaries and flags are, and the size of a block.
const DESCRIPTOR_PRIMARIES: usize = 13;
const DESCRIPTOR_FLAGS: usize = 15;
const DESCRIPTOR_BLOCK_BYTES: usize = 20;

/// A file's sections, none of them interpreted.
struct Sections<'a> {
    header: Header,
    descriptor: &'a [u8],
    metadata: BTreeMap<&'a str, Cow<'a, [u8]>>,
    global_data: &'a [u8],
    /// From the largest, each with its length once inflated.
    levels: Vec<(&'a [u8], u64)>,
}

fn header(bytes: &[u8]) -> Result<Header, ImportError> {
    Header::from_bytes(bytes.first_chunk().ok_or_else(cut_short)?)
        .map_err(|error| damaged(format_args!("its header is damaged: {error}")))
}

pub(super) fn extent(head: &[u8]) -> Result<Extent, ImportError> {
    let header = header(head)?;
    Ok(Extent {
        width: header.pixel_width,
        height: header.pixel_height.max(1),
        depth: header.pixel_depth,
        layers: header.layer_count,
        faces: header.face_count,
        levels: header.level_count.max(1),
    })
}

/// Whether the texels can only be passed on whole: Basis Universal, or a format unknown here.
pub fn is_pass_through(bytes: &[u8]) -> Result<bool, ImportError> {
    Ok(header(bytes)?.format.is_none_or(|format| Blocks::of(format).is_err()))
}

/// Whether a file whose texels are [passed through](is_pass_through) may hold colours that alpha has yet to multiply.
pub fn is_straight_alpha(bytes: &[u8]) -> Result<bool, ImportError> {
    Ok(!Sections::parse(bytes)?.is_premultiplied())
}

pub(super) fn read(bytes: &[u8]) -> Result<Texture<'_>, ImportError> {
    let (sections, extent) = (Sections::parse(bytes)?, extent(bytes)?);
    let format = sections.header.format.ok_or_else(|| {
        ImportError::unsupported("it holds Basis Universal data, which only KTX2 can carry\nKeep it as .ktx2.")
    })?;
    let scheme = sections.header.supercompression_scheme;
    let sizes = extent.level_sizes(Blocks::of(format)?)?;
    let levels = sections.levels.iter().zip(sizes).map(|(&(data, _), size)| inflate(data, scheme, size));
    let text = |key| {
        let value = sections.metadata.get(key).and_then(|value| str::from_utf8(value).ok());
        value.unwrap_or_default().trim_end_matches('\0')
    };
    let content_size = text(CONTENT_SIZE_KEY).split_once('x');
    let authors_keys = sections.metadata.iter().filter(|(key, _)| **key != CONTENT_SIZE_KEY);
    let metadata = Metadata {
        keys: authors_keys.map(|(&key, value)| (key.to_owned(), value.to_vec())).collect(),
        primaries: sections.descriptor.get(DESCRIPTOR_PRIMARIES).copied().and_then(ColorPrimaries::new),
        content_size: content_size.and_then(|(width, height)| width.parse().ok().zip(height.parse().ok())),
    };
    Ok(Texture {
        sampler: Sampler::named(text(FILTER_KEY), text(WRAP_KEY)),
        is_premultiplied: sections.is_premultiplied(),
        metadata,
        ..Texture::new(format, extent, levels.collect::<Result<_, _>>()?)
    })
}

fn inflate(data: &[u8], scheme: Option<SupercompressionScheme>, size: usize) -> Result<Cow<'_, [u8]>, ImportError> {
    // The vector grows with what the data really holds, not with what the header claims.
    let mut level = Vec::new();
    let inflated = match scheme {
        None => return part(data, 0, size).map(Cow::Borrowed),
        Some(SupercompressionScheme::Zstandard) => {
            zstd::Decoder::with_buffer(data).and_then(|decoder| decoder.take(size as u64).read_to_end(&mut level))
        }
        Some(SupercompressionScheme::ZLIB) => {
            flate2::bufread::ZlibDecoder::new(data).take(size as u64).read_to_end(&mut level)
        }
        Some(other) => return Err(unknown_format(format_args!("{other:?}"))),
    };
    match inflated {
        Ok(length) if length == size => Ok(level.into()),
        _ => Err(damaged("a compressed mipmap is damaged")),
    }
}

pub fn write(texture: &Texture<'_>) -> Result<Vec<u8>, ImportError> {
    let (format, extent) = (texture.format, texture.extent);
    let (basic, type_size) =
        Basic::from_format_with(format, texture.is_premultiplied, None, texture.metadata.primaries, None)
            .map_err(|_| unknown_format(format_args!("{format:?}")))?;
    let block = Block::Basic(basic).to_vec();
    let descriptor = [&(block.len() as u32 + 4).to_le_bytes()[..], &block].concat();

    let keys = texture.metadata.keys.iter();
    let mut metadata: BTreeMap<_, _> = keys.map(|(key, value)| (key.as_str(), Cow::from(value))).collect();
    metadata.insert(WRITER_KEY, Cow::Borrowed(b"assetdb\0"));
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: extent.width,
        pixel_height: extent.height,
        pixel_depth: extent.depth,
        layer_count: extent.layers,
        face_count: extent.faces,
        level_count: extent.levels,
        supercompression_scheme: None,
        index: index([(0, 0); 3]),
    };
    let levels = texture.levels.iter().map(|level| (&level[..], level.len() as u64)).collect();
    let mut sections = Sections { header, descriptor: &descriptor, metadata, global_data: &[], levels };
    sections.set_content_size(texture.metadata.content_size);
    Ok(sections.assemble(texture.sampler))
}

/// The same file with these sampler settings. One that needs no change keeps its exact bytes.
pub fn with_sampler(bytes: &[u8], sampler: Sampler) -> Result<Vec<u8>, ImportError> {
    let sections = Sections::parse(bytes)?;
    let is_implied = sampler == Sampler::default() && !sections.metadata.contains_key(FILTER_KEY);
    Ok(if is_implied { bytes.to_vec() } else { sections.assemble(sampler) })
}

/// The same file with only the levels that `texture`, which was read from it, has kept from `first` on.
pub fn with_levels(bytes: &[u8], first: u32, texture: &Texture<'_>) -> Result<Vec<u8>, ImportError> {
    let mut sections = Sections::parse(bytes)?;
    let extent = texture.extent;
    sections.levels.drain(..first as usize);
    sections.levels.truncate(extent.levels as usize);
    sections.header.level_count = extent.levels;
    sections.header.pixel_width = extent.width;
    // A texture of one dimension has a height of zero.
    sections.header.pixel_height = sections.header.pixel_height.min(extent.height);
    sections.header.pixel_depth = extent.depth;
    sections.set_content_size(texture.metadata.content_size);
    Ok(sections.assemble(texture.sampler))
}

fn index([descriptor, metadata, global_data]: [(usize, usize); 3]) -> Index {
    Index {
        dfd_byte_offset: descriptor.0 as u32,
        dfd_byte_length: descriptor.1 as u32,
        kvd_byte_offset: metadata.0 as u32,
        kvd_byte_length: metadata.1 as u32,
        sgd_byte_offset: global_data.0 as u64,
        sgd_byte_length: global_data.1 as u64,
    }
}

impl<'a> Sections<'a> {
    fn parse(bytes: &'a [u8]) -> Result<Self, ImportError> {
        let (header, extent) = (header(bytes)?, extent(bytes)?.checked()?);
        let section = |start: u64, length: u64| {
            let [start, length] = [start, length].map(|value| usize::try_from(value).unwrap_or(usize::MAX));
            part(bytes, start, length)
        };
        let entries = part(bytes, Header::LENGTH, extent.levels as usize * LevelIndex::LENGTH)?;
        let levels = entries.as_chunks().0.iter().map(LevelIndex::from_bytes).map(|level| {
            section(level.byte_offset, level.byte_length).map(|data| (data, level.uncompressed_byte_length))
        });
        let metadata = section(header.index.kvd_byte_offset.into(), header.index.kvd_byte_length.into())?;
        let sections = Self {
            header,
            descriptor: section(header.index.dfd_byte_offset.into(), header.index.dfd_byte_length.into())?,
            metadata: KeyValueDataIterator::new(metadata).map(|(key, value)| (key, value.into())).collect(),
            global_data: section(header.index.sgd_byte_offset, header.index.sgd_byte_length)?,
            levels: levels.collect::<Result<_, _>>()?,
        };
        if sections.levels.iter().map(|(data, _)| data.len() as u64).sum::<u64>() > bytes.len() as u64 {
            return Err(damaged("its mipmaps overlap"));
        }
        Ok(sections)
    }

    fn is_premultiplied(&self) -> bool {
        self.descriptor.get(DESCRIPTOR_FLAGS).is_some_and(|flags| flags & 1 != 0)
    }

    fn set_content_size(&mut self, size: Option<(u32, u32)>) {
        if let Some((width, height)) = size {
            self.metadata.insert(CONTENT_SIZE_KEY, format!("{width}x{height}\0").into_bytes().into());
        }
    }

    fn assemble(mut self, sampler: Sampler) -> Vec<u8> {
        for (key, value) in [(FILTER_KEY, sampler.filter), (WRAP_KEY, sampler.wrap)] {
            self.metadata.insert(key, [value.as_bytes(), b"\0"].concat().into());
        }
        let pad = |file: &mut Vec<u8>, alignment| file.resize(file.len().next_multiple_of(alignment), 0);
        let mut file = Vec::with_capacity(1024 + self.levels.iter().map(|(data, _)| data.len()).sum::<usize>());
        file.resize(Header::LENGTH + self.levels.len() * LevelIndex::LENGTH, 0);

        let descriptor = (file.len(), self.descriptor.len());
        file.extend_from_slice(self.descriptor);
        let start = file.len();
        for (key, value) in &self.metadata {
            file.extend_from_slice(&((key.len() + 1 + value.len()) as u32).to_le_bytes());
            file.extend_from_slice(key.as_bytes());
            file.push(0);
            file.extend_from_slice(value);
            pad(&mut file, 4);
        }
        let metadata = (start, file.len() - start);
        let mut global_data = (0, 0);
        if !self.global_data.is_empty() {
            pad(&mut file, 8);
            global_data = (file.len(), self.global_data.len());
            file.extend_from_slice(self.global_data);
        }

        let block = usize::from(self.descriptor.get(DESCRIPTOR_BLOCK_BYTES).map_or(1, |&bytes| bytes.max(1)));
        let alignment = match self.header.supercompression_scheme {
            Some(_) => 1,
            // The least common multiple of the block's size and four.
            None => block << 2u32.saturating_sub(block.trailing_zeros()),
        };
        // The smallest level comes first, so that a streaming reader can show something early.
        for (level, &(data, uncompressed_byte_length)) in self.levels.iter().enumerate().rev() {
            pad(&mut file, alignment);
            let entry =
                LevelIndex { byte_offset: file.len() as u64, byte_length: data.len() as u64, uncompressed_byte_length };
            file[Header::LENGTH + level * LevelIndex::LENGTH..][..LevelIndex::LENGTH]
                .copy_from_slice(&entry.as_bytes());
            file.extend_from_slice(data);
        }
        let header = Header { index: index([descriptor, metadata, global_data]), ..self.header };
        file[..Header::LENGTH].copy_from_slice(&header.as_bytes());
        file
    }
}
