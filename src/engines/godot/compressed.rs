//! The container of a compressed resource: a table of sizes, then blocks packed one by one.

use std::io::{self, BufRead, Cursor, Read};

use crate::engines::fields::Fields;

/// Godot's blocks hold 4 KiB. A claim above this is damage, and is never allocated.
const LARGEST_BLOCK: u32 = 16 << 20;
/// Enough for the 4 GiB that the format allows.
const MOST_BLOCKS: u32 = 1 << 20;

enum Codec {
    Deflate,
    Gzip,
    Zstd(zstd::bulk::Decompressor<'static>),
}

/// The unpacked content, one block in memory at a time.
pub(super) struct Blocks<'a> {
    reader: &'a mut dyn BufRead,
    codec: Codec,
    block_size: usize,
    /// Unpacked bytes still to come.
    remaining: usize,
    packed_sizes: std::vec::IntoIter<u32>,
    block: Cursor<Vec<u8>>,
}

impl<'a> Blocks<'a> {
    /// Reads the table, which follows the magic number.
    pub fn open(reader: &'a mut dyn BufRead) -> io::Result<Self> {
        let mut fields = Fields::new(reader, false);
        let (mode, block_size, total) = (fields.u32()?, fields.u32()?, fields.u32()?);
        if !(1..=LARGEST_BLOCK).contains(&block_size) || total / block_size >= MOST_BLOCKS {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let codec = match mode {
            1 => Codec::Deflate,
            2 => Codec::Zstd(zstd::bulk::Decompressor::new()?),
            3 => Codec::Gzip,
            0 | 4 => return Err(io::Error::new(io::ErrorKind::Unsupported, "it is packed with FastLZ or Brotli")),
            _ => return Err(io::ErrorKind::InvalidData.into()),
        };
        let packed_sizes = (0..=total / block_size).map(|_| fields.u32()).collect::<io::Result<Vec<_>>>()?;
        Ok(Self {
            reader,
            codec,
            block_size: block_size as usize,
            remaining: total as usize,
            packed_sizes: packed_sizes.into_iter(),
            block: Cursor::default(),
        })
    }

    fn unpack_next(&mut self) -> io::Result<Vec<u8>> {
        let packed_size = self.packed_sizes.next().filter(|&size| size <= 2 * LARGEST_BLOCK);
        let mut packed = vec![0; packed_size.ok_or(io::ErrorKind::InvalidData)? as usize];
        self.reader.read_exact(&mut packed)?;
        let mut block = vec![0; self.block_size.min(self.remaining)];
        let is_sound = match &mut self.codec {
            Codec::Deflate => flate2::read::ZlibDecoder::new(&packed[..]).read_exact(&mut block).is_ok(),
            Codec::Gzip => flate2::read::GzDecoder::new(&packed[..]).read_exact(&mut block).is_ok(),
            Codec::Zstd(zstd) => zstd.decompress_to_buffer(&packed, &mut block[..]).is_ok(),
        };
        self.remaining -= block.len();
        if is_sound { Ok(block) } else { Err(io::ErrorKind::InvalidData.into()) }
    }
}

impl Read for Blocks<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.remaining > 0 && self.block.fill_buf()?.is_empty() {
            self.block = Cursor::new(self.unpack_next()?);
        }
        self.block.read(into)
    }
}
