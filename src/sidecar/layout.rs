//! Finds where the keys, values and list items of a YAML or JSON document lie in its text.
//!
//! It may misjudge an exotic document, so whoever edits by it must parse the result.

use std::ops::Range;

use super::skeleton::{line_length, skeleton};

/// A document's text and its structure.
pub(super) struct Layout<'a> {
    pub text: &'a str,
    /// See [`skeleton`].
    pub marks: Vec<u8>,
}

/// A map or a list.
pub(super) struct Collection {
    pub span: Range<usize>,
    /// Whether it is written in brackets, rather than by indentation.
    pub is_flow: bool,
    pub is_list: bool,
    /// Each entry or item, without the comments and commas around it.
    pub items: Vec<Range<usize>>,
}

/// A `key: value` pair.
pub(super) struct Entry<'a> {
    pub key: &'a str,
    pub colon: usize,
    /// Empty, and just after the colon, if there is no value.
    pub value: Range<usize>,
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, marks: skeleton(text) }
    }

    /// The top-level map, without the directives and document markers around it.
    pub fn root(&self) -> Option<Collection> {
        let mut span = self.trimmed(0..self.marks.len());
        while self.marks[span.clone()].starts_with(b"%") {
            span = self.trimmed(self.line_end(span.start).min(span.end)..span.end);
        }
        if self.marks[span.clone()].starts_with(b"---") {
            span = self.trimmed(span.start + 3..span.end);
        }
        while [b"\n---", b"\n..."].iter().any(|marker| self.marks[span.clone()].ends_with(*marker)) {
            span = self.trimmed(span.start..span.end - 3);
        }
        self.collection(span)
    }

    /// The map or list that `span` holds; `None` if it holds a scalar.
    pub fn collection(&self, span: Range<usize>) -> Option<Collection> {
        let (is_flow, is_list) = match &self.marks[span.clone()] {
            [b'[', .., b']'] => (true, true),
            [b'{', .., b'}'] => (true, false),
            marks if is_dash(marks) => (false, true),
            marks if marks.contains(&b':') => (false, false),
            _ => return None,
        };
        let items = if is_flow { self.flow_items(&span) } else { self.block_items(&span, is_list) };
        Some(Collection { span, is_flow, is_list, items })
    }

    /// An item of a map.
    pub fn entry(&self, item: &Range<usize>) -> Option<Entry<'a>> {
        let colon = item.start + self.marks[item.clone()].iter().position(|&mark| mark == b':')?;
        let key = self.text.get(item.start..colon)?.trim().trim_matches(['"', '\'']);
        let mut value = self.trimmed(colon + 1..item.end);
        // An anchor or a tag comes before the value, and stays.
        while matches!(self.marks[value.clone()], [b'&' | b'!', ..]) {
            let length = self.marks[value.clone()].iter().take_while(|mark| !mark.is_ascii_whitespace()).count();
            value = self.trimmed(value.start + length..value.end);
        }
        Some(Entry { key, colon, value })
    }

    pub fn line_start(&self, at: usize) -> usize {
        memchr::memrchr2(b'\n', b'\r', &self.text.as_bytes()[..at]).map_or(0, |end| end + 1)
    }

    /// Where the line that holds `at` ends, before its line break.
    pub fn line_end(&self, at: usize) -> usize {
        at + line_length(&self.text.as_bytes()[at..])
    }

    /// The white space before `at`, if nothing else precedes it on its line.
    pub fn indent(&self, at: usize) -> Option<&'a str> {
        self.text.get(self.line_start(at)..at).filter(|lead| lead.trim().is_empty())
    }

    /// The line break that the document uses.
    pub fn line_break(&self) -> &'static str {
        match self.text.as_bytes()[self.line_end(0)..] {
            [b'\r', b'\n', ..] => "\r\n",
            [b'\r', ..] => "\r",
            _ => "\n",
        }
    }

    fn trimmed(&self, span: Range<usize>) -> Range<usize> {
        let marks = self.marks[span.clone()].trim_ascii_end();
        let end = span.start + marks.len();
        end - marks.trim_ascii_start().len()..end
    }

    fn flow_items(&self, span: &Range<usize>) -> Vec<Range<usize>> {
        let (mut items, mut start, mut depth) = (Vec::new(), span.start + 1, 0usize);
        for at in span.start + 1..span.end - 1 {
            match self.marks[at] {
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth = depth.saturating_sub(1),
                b',' if depth == 0 => {
                    items.push(self.trimmed(start..at));
                    start = at + 1;
                }
                _ => {}
            }
        }
        items.push(self.trimmed(start..span.end - 1));
        items.retain(|item| !item.is_empty());
        items
    }

    fn block_items(&self, span: &Range<usize>, is_list: bool) -> Vec<Range<usize>> {
        let column = span.start - self.line_start(span.start);
        let (mut items, mut start) = (Vec::new(), span.start);
        let mut at = span.start + line_length(&self.marks[span.clone()]) + 1;
        while at < span.end {
            let line = &self.marks[at..at + line_length(&self.marks[at..span.end])];
            let content = line.trim_ascii_start();
            // A list under a key may stand in the key's own column.
            if !content.is_empty() && line.len() - content.len() == column && is_dash(content) == is_list {
                items.push(self.trimmed(start..at));
                start = at;
            }
            at += line.len() + 1;
        }
        items.push(self.trimmed(start..span.end));
        items
    }
}

fn is_dash(marks: &[u8]) -> bool {
    matches!(marks, [b'-'] | [b'-', b' ' | b'\t' | b'\r' | b'\n', ..])
}
