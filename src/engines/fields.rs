//! Reads the numbers and strings of a binary header from a stream, in either byte order.

use std::io::{self, BufRead, Read};

use crate::model::text::decode_fragment;
use crate::model::{ProblemCode, Scan};

/// No name or path in a header is longer. A larger claim is damage, and is never allocated.
const LONGEST_TEXT: u64 = 64 << 10;

pub(super) struct Fields<'a> {
    reader: &'a mut dyn BufRead,
    pub is_big_endian: bool,
    /// The bytes read so far.
    position: u64,
}

impl<'a> Fields<'a> {
    pub fn new(reader: &'a mut dyn BufRead, is_big_endian: bool) -> Self {
        Self { reader, is_big_endian, position: 0 }
    }

    pub fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.reader.read_exact(&mut bytes)?;
        self.position += N as u64;
        Ok(bytes)
    }

    pub fn u32(&mut self) -> io::Result<u32> {
        self.array().map(if self.is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes })
    }

    pub fn u64(&mut self) -> io::Result<u64> {
        self.array().map(if self.is_big_endian { u64::from_be_bytes } else { u64::from_le_bytes })
    }

    pub fn skip(&mut self, count: u64) -> io::Result<()> {
        self.position += count;
        match io::copy(&mut (&mut self.reader).take(count), &mut io::sink())? {
            skipped if skipped == count => Ok(()),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    /// Skips to the next multiple of four bytes.
    pub fn align(&mut self) -> io::Result<()> {
        self.skip(self.position.next_multiple_of(4) - self.position)
    }

    /// Text that a NUL ends.
    pub fn terminated_text(&mut self) -> io::Result<String> {
        let mut bytes = Vec::new();
        self.position += (&mut self.reader).take(LONGEST_TEXT).read_until(0, &mut bytes)? as u64;
        match bytes.pop() {
            Some(0) => Ok(decode_fragment(&bytes).into_owned()),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    /// Text that its length precedes.
    pub fn counted_text(&mut self) -> io::Result<String> {
        let length = u64::from(self.u32()?);
        if length > LONGEST_TEXT {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut bytes = vec![0; length as usize];
        self.reader.read_exact(&mut bytes)?;
        self.position += length;
        Ok(decode_fragment(&bytes).trim_end_matches('\0').to_owned())
    }
}

/// Turns an error that the file's content caused into a problem, and passes on the machine's own.
pub(super) fn report_damage(outcome: io::Result<()>, scan: &mut Scan) -> io::Result<()> {
    match outcome.as_ref().map_err(io::Error::kind) {
        Err(io::ErrorKind::UnexpectedEof) => super::damage::report_cut_short(scan, None),
        Err(io::ErrorKind::InvalidData) => scan.report(
            ProblemCode::Unreadable,
            None,
            "the file is damaged, so it may lack references\nRestore it from version control.",
        ),
        _ => return outcome,
    }
    Ok(())
}
