//! Splits an OBJ or MTL stream into statements, keeping each one's place in the file.

use std::borrow::Cow;
use std::io::BufRead;
use std::ops::Range;

use crate::handlers::model::errors::damaged;
use crate::import::ImportError;
use crate::model::{Escaping, PathHint, Reference, text};

const MAX_STATEMENT: usize = 16 << 20;

/// A keyword and its arguments. Where a line is continued, spaces stand for the `\` and the line end.
pub(super) struct Statement<'a> {
    pub keyword: &'a [u8],
    /// Without the white space around it.
    pub rest: &'a [u8],
    pub line: u32,
    /// Where `rest` starts in the file; `None` if the file is UTF-16.
    offset: Option<usize>,
}

impl<'a> Statement<'a> {
    /// The arguments as one name, which may hold spaces and `#`.
    pub fn name(&self) -> Cow<'a, str> {
        text::decode_fragment(self.rest)
    }

    /// The arguments, up to a comment.
    pub fn words(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.rest.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).take_while(|word| word[0] != b'#')
    }

    /// A reference to the file that this part of `rest` names.
    pub fn reference(&self, name: Range<usize>) -> Reference {
        let written = text::decode_fragment(&self.rest[name.clone()]);
        let hints = PathHint::authored(&written);
        let reference = Reference::to_path(written, hints).on_line(self.line);
        match self.offset {
            Some(offset) => reference.spanning(offset + name.start..offset + name.end, Escaping::Plain),
            None => reference,
        }
    }
}

type Visitor<'v> = dyn FnMut(&Statement<'_>) -> Result<(), ImportError> + 'v;

/// Visits every statement. Lines may end in LF, CRLF or CR.
pub(super) fn for_each(reader: &mut dyn BufRead, visit: &mut Visitor<'_>) -> Result<(), ImportError> {
    let mut stream = text::Stream::new(reader)?;
    split(&mut stream.reader, stream.offset, visit)
}

fn split(reader: &mut dyn BufRead, base: Option<usize>, visit: &mut Visitor<'_>) -> Result<(), ImportError> {
    // Holds a statement only if it is continued, or lies across two reads.
    let mut pending = Vec::new();
    let (mut line, mut first_line, mut position, mut after_cr) = (1u32, 1, 0, false);
    loop {
        let chunk = reader.fill_buf()?;
        let place = |end: usize, length: usize| base.map(|base| base + position + end - length);
        if chunk.is_empty() {
            return emit(&pending, first_line, place(0, pending.len()), visit);
        }
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', chunk) {
            let piece = &chunk[std::mem::replace(&mut start, end + 1)..end];
            let completes_crlf = after_cr && piece.is_empty() && chunk[end] == b'\n';
            after_cr = chunk[end] == b'\r';
            if completes_crlf {
                pending.extend((!pending.is_empty()).then_some(b' '));
                continue;
            }
            line = line.saturating_add(1);
            if pending.is_empty() && continuation(piece).is_none() {
                emit(piece, first_line, place(end, piece.len()), visit)?;
            } else {
                pending.extend_from_slice(piece);
                if let Some(backslash) = continuation(&pending) {
                    pending[backslash] = b' ';
                    pending.push(b' ');
                    continue;
                }
                emit(&pending, first_line, place(end, pending.len()), visit)?;
                pending.clear();
            }
            first_line = line;
        }
        pending.extend_from_slice(&chunk[start..]);
        if pending.len() > MAX_STATEMENT {
            return Err(damaged(format!("line {first_line} is longer than 16 MiB, so this is not OBJ or MTL text")));
        }
        let length = chunk.len();
        after_cr &= start == length;
        position += length;
        reader.consume(length);
    }
}

/// The place of the `\` that continues a statement. A comment may end in a Windows folder name.
fn continuation(text: &[u8]) -> Option<usize> {
    let body = text.trim_ascii_end().strip_suffix(b"\\")?;
    let start = body.iter().take(256).find(|byte| !byte.is_ascii_whitespace());
    (start != Some(&b'#')).then_some(body.len())
}

fn emit(text: &[u8], line: u32, offset: Option<usize>, visit: &mut Visitor<'_>) -> Result<(), ImportError> {
    let text = text.trim_ascii_end();
    let body = text.trim_ascii_start();
    if body.first().is_none_or(|&first| first == b'#') {
        return Ok(());
    }
    let (keyword, rest) = body.split_at(body.iter().position(u8::is_ascii_whitespace).unwrap_or(body.len()));
    let rest = rest.trim_ascii_start();
    visit(&Statement { keyword, rest, line, offset: offset.map(|offset| offset + text.len() - rest.len()) })
}

/// A decimal number.
pub(super) fn number(word: &[u8]) -> Option<f32> {
    std::str::from_utf8(word).ok()?.parse().ok()
}
