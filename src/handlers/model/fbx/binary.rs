//! Walks binary FBX. Each record states where it ends, so what is not needed is never read.

use std::io::{self, Read};

use super::outline::{Found, MAX_VALUE, Need, Outline};
use crate::handlers::model::errors::damaged;
use crate::import::{ImportError, SourceReader};

pub(super) const MAGIC: &[u8] = b"Kaydara FBX Binary  \0\x1a";
/// From this version on, record headers have 64-bit fields.
const WIDE_VERSION: u64 = 7500;

struct Walker<'a> {
    reader: &'a mut dyn SourceReader,
    position: u64,
    big_endian: bool,
    field_size: usize,
    found: Found,
    /// Kept between arrays: setting one up costs more than inflating a small mesh.
    inflater: Option<flate2::Decompress>,
}

pub(super) fn walk(reader: &mut dyn SourceReader, size: u64, outline: &mut Outline) -> Result<(), ImportError> {
    let mut walker =
        Walker { reader, position: 0, big_endian: false, field_size: 4, found: Found::default(), inflater: None };
    walker.skip_to(MAGIC.len() as u64)?;
    walker.big_endian = walker.number(1)? != 0;
    if walker.number(4)? >= WIDE_VERSION {
        walker.field_size = 8;
    }
    walker.records(0, size, outline)
}

impl Walker<'_> {
    /// Recursion is bounded: an outline needs nothing below the fourth level.
    fn records(&mut self, depth: usize, limit: u64, outline: &mut Outline) -> Result<(), ImportError> {
        let mut name = [0; 255];
        while self.position < limit {
            let end = self.number(self.field_size)?;
            if end == 0 {
                break;
            }
            let (values, values_size) = (self.number(self.field_size)?, self.number(self.field_size)?);
            let name = &mut name[..self.number(1)? as usize];
            self.read(name)?;
            let children = self.position.saturating_add(values_size);
            if end > limit || children > end {
                return Err(damaged(format!("the file is cut short or damaged, at byte {}", self.position)));
            }
            let need = outline.need(depth, name);
            if need != Need::Nothing {
                self.found.clear();
                self.values(need, values, children)?;
                outline.take(&self.found)?;
            }
            if need == Need::Values && children < end {
                self.skip_to(children)?;
                self.records(depth + 1, end, outline)?;
            }
            self.skip_to(end)?;
        }
        Ok(())
    }

    fn values(&mut self, need: Need, count: u64, end: u64) -> Result<(), ImportError> {
        for _ in 0..count {
            if self.position >= end {
                break;
            }
            let code = self.number(1)? as u8;
            let size = match code {
                b'B' | b'C' | b'Z' => 1,
                b'Y' => 2,
                b'I' | b'F' => 4,
                b'L' | b'D' => 8,
                b'S' | b'R' => self.number(4)?,
                _ => return self.array(need, code),
            };
            let next = self.position + size;
            match need {
                // Before version 7, an array is a long run of single values.
                Need::Triangles if code == b'I' => {
                    let index = self.number(4)? as i32;
                    self.found.add_corner(index < 0);
                }
                Need::TextureIds if code == b'I' => {
                    let id = self.number(4)? as u32;
                    self.found.add_texture_id(id);
                }
                Need::Length if matches!(code, b'S' | b'R') => self.found.count += size,
                Need::Length => {
                    self.found.count = count;
                    break;
                }
                _ => {
                    let Some(value) = self.found.next_value() else { break };
                    value.resize(size.min(MAX_VALUE as u64) as usize, 0);
                    self.reader.read_exact(value)?;
                    self.position += value.len() as u64;
                }
            }
            self.skip_to(next)?;
        }
        Ok(())
    }

    fn array(&mut self, need: Need, code: u8) -> Result<(), ImportError> {
        let (length, is_deflated, stored_size) = (self.number(4)?, self.number(4)? != 0, self.number(4)?);
        if need == Need::Length {
            self.found.count = length;
        }
        if need != Need::Triangles || code != b'i' {
            return Ok(());
        }
        let mut stored = Read::take(&mut *self.reader, stored_size);
        let sign_byte = if self.big_endian { 0 } else { 3 };
        let mut seen = 0;
        let mut count = |bytes: &[u8]| {
            let signs = bytes.iter().skip((sign_byte + 4 - seen % 4) % 4).step_by(4);
            signs.for_each(|sign| self.found.add_corner(sign & 0x80 != 0));
            seen += bytes.len();
        };
        let mut inflater = is_deflated.then(|| self.inflater.get_or_insert_with(|| flate2::Decompress::new(true)));
        inflater.iter_mut().for_each(|inflater| inflater.reset(true));
        let (mut buffer, mut wanted) = ([0; 16 << 10], length * 4);
        while wanted > 0 {
            let size = match &mut inflater {
                Some(inflater) => inflate(inflater, &mut stored, &mut buffer)?,
                None => stored.read(&mut buffer)?,
            };
            if size == 0 {
                return Err(damaged("a mesh has fewer polygon indices than it says"));
            }
            let size = wanted.min(size as u64);
            count(&buffer[..size as usize]);
            wanted -= size;
        }
        self.position += stored_size - stored.limit();
        Ok(())
    }

    fn number(&mut self, size: usize) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.read(&mut bytes[..size])?;
        if self.big_endian {
            bytes[..size].reverse();
        }
        Ok(u64::from_le_bytes(bytes))
    }

    fn read(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.position += bytes.len() as u64;
        self.reader.read_exact(bytes)
    }

    fn skip_to(&mut self, position: u64) -> io::Result<()> {
        let distance = position.wrapping_sub(std::mem::replace(&mut self.position, position));
        self.reader.seek_relative(distance as i64)
    }
}

/// Inflates at least one byte into `buffer`, unless the stream is at its end.
fn inflate(
    inflater: &mut flate2::Decompress,
    from: &mut impl io::BufRead,
    buffer: &mut [u8],
) -> Result<usize, ImportError> {
    loop {
        let (read, written) = (inflater.total_in(), inflater.total_out());
        inflater
            .decompress(from.fill_buf()?, buffer, flate2::FlushDecompress::None)
            .map_err(|error| damaged(format!("a mesh's polygon indices are damaged: {error}")))?;
        let (read, written) = (inflater.total_in() - read, inflater.total_out() - written);
        from.consume(read as usize);
        if written > 0 || read == 0 {
            return Ok(written as usize);
        }
    }
}
