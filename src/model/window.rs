//! Searches text of any size in bounded memory, one overlapping window at a time.

use std::io::{self, BufRead};
use std::ops::Range;

use memchr::memmem;

use super::text::end_lines_with_feeds;

/// How much is read at a time.
const CHUNK: usize = 256 << 10;
/// How far a [`Window`] can see on either side of a match. No path or reference is longer.
const MARGIN: usize = 4 << 10;

/// A piece of a stream, with a margin of the neighbouring bytes on both sides.
pub(crate) struct Window<'a> {
    pub bytes: &'a [u8],
    /// Where in the stream `bytes` starts.
    pub offset: usize,
    /// Whether `bytes` ends where the stream does.
    pub is_last: bool,
    /// The part of `bytes` that no other window owns.
    owned: Range<usize>,
    /// An offset and its line. Matches come in rising order, so each line feed is counted once.
    counted: (usize, u32),
}

impl<'a> Window<'a> {
    /// A window over all of a small text.
    pub fn whole(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0, is_last: true, owned: 0..bytes.len(), counted: (0, 1) }
    }

    /// The offsets of `needle` that belong to this window.
    pub fn find(&self, needle: &'static [u8]) -> impl Iterator<Item = usize> + use<'a> {
        let Range { start, end } = self.owned;
        let searched = &self.bytes[start..self.bytes.len().min(end + needle.len() - 1)];
        memmem::find_iter(searched, needle).map(move |at| start + at)
    }

    /// The line, from 1, of the byte at `offset`.
    pub fn line_at(&mut self, offset: usize) -> u32 {
        let (known, line) = self.counted;
        let between = memchr::memchr_iter(b'\n', &self.bytes[known.min(offset)..known.max(offset)]).count() as u32;
        self.counted =
            (offset, if offset < known { line.saturating_sub(between) } else { line.saturating_add(between) });
        self.counted.1
    }

    /// Where the line that holds `offset` starts, looking back no further than the margin.
    pub fn line_start(&self, offset: usize) -> usize {
        let floor = offset.saturating_sub(MARGIN);
        memchr::memrchr(b'\n', &self.bytes[floor..offset]).map_or(floor, |at| floor + at + 1)
    }

    /// The bytes from `offset`, for as far as the margin allows.
    pub fn after(&self, offset: usize) -> &'a [u8] {
        &self.bytes[offset..self.bytes.len().min(offset + MARGIN)]
    }

    /// The bytes up to `offset`, for as far as the margin allows.
    pub fn before(&self, offset: usize) -> &'a [u8] {
        &self.bytes[offset.saturating_sub(MARGIN)..offset]
    }

    /// The bytes from `offset` to the end of their line.
    pub fn rest_of_line(&self, offset: usize) -> &'a [u8] {
        let rest = self.after(offset);
        &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())]
    }
}

/// Shows `visit` all of `reader`, one [`Window`] at a time.
pub(crate) fn slide(reader: &mut dyn BufRead, visit: impl FnMut(&mut Window<'_>)) -> io::Result<()> {
    slide_with(reader, false, visit)
}

/// As [`slide`], with each line ending in LF or CRLF.
pub(crate) fn slide_over_text(reader: &mut dyn BufRead, visit: impl FnMut(&mut Window<'_>)) -> io::Result<()> {
    slide_with(reader, true, visit)
}

fn slide_with(reader: &mut dyn BufRead, is_text: bool, mut visit: impl FnMut(&mut Window<'_>)) -> io::Result<()> {
    let (mut buffer, mut start, mut first_line) = (Vec::new(), 0, 1);
    let mut offset = 0;
    loop {
        let is_last = loop {
            let ready = reader.fill_buf()?;
            let taken = ready.len().min(CHUNK - buffer.len());
            if taken == 0 {
                break ready.is_empty();
            }
            buffer.extend_from_slice(&ready[..taken]);
            reader.consume(taken);
        };
        if is_text {
            // Only the next window shows whether a line feed follows the last carriage returns.
            let undecided = match buffer[..] {
                _ if is_last => 0,
                [.., b'\r', b'\r'] => 2,
                [.., b'\r'] => 1,
                _ => 0,
            };
            let decided = buffer.len() - undecided;
            end_lines_with_feeds(&mut buffer[..decided]);
        }
        let end = if is_last { buffer.len() } else { CHUNK - MARGIN };
        let mut window = Window { bytes: &buffer, offset, is_last, owned: start..end, counted: (0, first_line) };
        visit(&mut window);
        if is_last {
            return Ok(());
        }
        first_line = window.line_at(end - MARGIN);
        buffer.drain(..end - MARGIN);
        offset += end - MARGIN;
        start = MARGIN;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_end_counts_once_wherever_a_window_cuts_it() {
        for end in ["\n", "\r", "\r\n", "\r\r\n"] {
            for length in CHUNK - 4..=CHUNK {
                let text = format!("{}{end}here", "-".repeat(length));
                let mut lines = Vec::new();

                slide_over_text(&mut text.as_bytes(), |window| {
                    lines.extend(window.find(b"here").map(|at| window.line_at(at)));
                })
                .unwrap();

                assert_eq!(lines, [2], "{end:?} after {length} bytes");
            }
        }
    }
}
