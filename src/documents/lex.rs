//! Runs the lexer that suits a file.

use std::io::{self, BufRead};

use super::syntax::{Part, Sink, Syntax};
use super::{keyed, xml};

/// Gives `sink` all of `reader`, and then a line feed.
pub(super) fn lex(reader: &mut dyn BufRead, syntax: Syntax, keys: &[String], sink: &mut impl Sink) -> io::Result<()> {
    if syntax == Syntax::Xml {
        let mut lexer = xml::Lexer::new(sink, keys);
        each_byte(reader, |byte| lexer.push(byte))
    } else {
        let mut lexer = keyed::Lexer::new(sink, syntax, keys);
        each_byte(reader, |byte| lexer.push(byte))
    }
}

fn each_byte(reader: &mut dyn BufRead, mut push: impl FnMut(u8)) -> io::Result<()> {
    loop {
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() {
            push(b'\n');
            return Ok(());
        }
        chunk.iter().for_each(|&byte| push(byte));
        let length = chunk.len();
        reader.consume(length);
    }
}

/// What each byte of `text` belongs to.
pub(super) fn parts(text: &[u8], syntax: Syntax) -> Vec<Part> {
    let mut parts = Vec::with_capacity(text.len() + 1);
    // Reading from memory cannot fail.
    let _ = lex(&mut &*text, syntax, &[], &mut parts);
    parts
}

/// `text` with spaces in place of its comments. No byte changes place, and no line.
pub(crate) fn without_comments(text: &[u8], extension: &str) -> Vec<u8> {
    let mut parts = parts(text, Syntax::of(extension, text));
    for at in 1..text.len() {
        if parts[at] == Part::Comment && parts[at - 1] != Part::Comment {
            // A lexer knows a comment only at the last byte of the mark that opens it.
            let start = match text[..=at] {
                [.., b'-', b'-', b' '] => at - 2,
                [.., b'-', b'-'] | [.., b'/', b'/' | b'*'] | [.., b'#', b' '] => at - 1,
                _ => at,
            };
            parts[start..at].fill(Part::Comment);
        }
    }
    let visible = |(&byte, part)| if part == Part::Comment && !matches!(byte, b'\n' | b'\r') { b' ' } else { byte };
    text.iter().zip(parts).map(visible).collect()
}
