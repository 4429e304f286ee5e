//! The values of a document, each with the keys that lead to it.
//!
//! Like the lexers it knows no grammar: brackets and indentation nest, and `:` or `=` ends a key.

use std::ops::Range;

use super::lex::parts;
use super::syntax::{Part, Syntax};
use crate::model::Escaping;
use crate::model::text::decode_fragment;

/// Keys below this depth are not recorded.
const DEEPEST: usize = 64;
/// A longer word is text, not a key.
const LONGEST_KEY: usize = 128;
/// What text copied from a web page often has after a key.
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// One string, or one run of text without quotes.
pub(crate) struct Value<'a> {
    pub range: Range<usize>,
    pub escaping: Escaping,
    /// The outermost first.
    pub keys: &'a [Key],
}

pub(crate) struct Key {
    pub name: String,
    /// The brackets that were open at it.
    depth: usize,
    /// Outside brackets, how far it is indented.
    column: usize,
}

/// The key path of the value at each of `offsets`, which are in order: `wall.albedo`.
pub(crate) fn key_paths(text: &[u8], extension: &str, offsets: &[usize]) -> Vec<String> {
    let mut paths = Vec::with_capacity(offsets.len());
    each_value(text, extension, |value| {
        while let Some(&offset) = offsets.get(paths.len()).filter(|&&offset| offset < value.range.end) {
            let keys = if offset < value.range.start { &[] } else { value.keys };
            paths.push(Vec::from_iter(keys.iter().map(|key| key.name.as_str())).join("."));
        }
    });
    paths.resize(offsets.len(), String::new());
    paths
}

/// Shows `visit` each value of `text`, in order.
pub(crate) fn each_value(text: &[u8], extension: &str, visit: impl FnMut(Value<'_>)) {
    let syntax = Syntax::of(extension, text);
    let mut walker =
        Walker { text, parts: parts(text, syntax), is_code: syntax.is_code(), keys: Vec::new(), depth: 0, visit };
    if syntax == Syntax::Xml { walker.walk_xml() } else { walker.walk_keyed() }
}

struct Walker<'a, V> {
    text: &'a [u8],
    parts: Vec<Part>,
    is_code: bool,
    keys: Vec<Key>,
    depth: usize,
    visit: V,
}

impl<V: FnMut(Value<'_>)> Walker<'_, V> {
    /// The end of the run from `start` whose bytes `belongs` accepts.
    fn run_end(&self, start: usize, belongs: impl Fn(usize) -> bool) -> usize {
        (start..self.text.len()).find(|&at| !belongs(at)).unwrap_or(self.text.len())
    }

    fn is_quoted(&self, at: usize) -> bool {
        matches!(self.parts[at], Part::Quoted | Part::Escaped)
    }

    fn enter(&mut self, name: Range<usize>, column: usize) {
        if self.keys.len() < DEEPEST && name.len() <= LONGEST_KEY {
            let name = decode_fragment(&self.text[name]).trim().to_owned();
            self.keys.push(Key { name, depth: self.depth, column });
        }
    }

    fn leave_while(&mut self, is_over: impl Fn(&Key) -> bool) {
        while self.keys.last().is_some_and(&is_over) {
            self.keys.pop();
        }
    }

    fn value(&mut self, range: Range<usize>, escaping: Escaping) {
        let raw = &self.text[range.clone()];
        let start = range.end - raw.trim_ascii_start().len();
        let range = start..start + raw.trim_ascii().len();
        if !range.is_empty() {
            (self.visit)(Value { range, escaping, keys: &self.keys });
        }
    }

    fn walk_keyed(&mut self) {
        let (mut at, mut line_start) = (0, 0);
        while at < self.text.len() {
            let depth = self.depth;
            match (self.text[at], self.parts[at]) {
                (b'\n' | b'\r', _) => line_start = at + 1,
                (_, Part::Comment | Part::Delimiter) | (b' ' | b'\t' | b':' | b'=', Part::Plain) => {}
                (_, Part::Plain) if self.text[at..].starts_with(NO_BREAK_SPACE) => at += NO_BREAK_SPACE.len() - 1,
                (b'-', Part::Plain) if self.text.get(at + 1).is_none_or(u8::is_ascii_whitespace) => {}
                (b'[', Part::Plain) if at == line_start && depth == 0 && self.section_end(at).is_some() => {
                    let end = self.section_end(at).unwrap_or(at);
                    self.keys.clear();
                    self.enter(self.run_end(at, |at| self.text[at] == b'[')..end, 0);
                    at = self.run_end(end, |at| self.text[at] == b']') - 1;
                }
                (b'{' | b'[' | b'(', Part::Plain) => self.depth += 1,
                (b'}' | b']' | b')', Part::Plain) => {
                    self.leave_while(|key| depth > 0 && key.depth >= depth);
                    self.depth = depth.saturating_sub(1);
                }
                (b',' | b';', Part::Plain) => self.leave_while(|key| depth > 0 && key.depth >= depth),
                _ => at = self.word(at, at - line_start + 1) - 1,
            }
            at += 1;
        }
    }

    /// Where the name ends, if the line from `at` is a heading such as `[player.sounds]`.
    fn section_end(&self, at: usize) -> Option<usize> {
        let end = self.run_end(at, |at| !b"]\n{\",".contains(&self.text[at]) && self.parts[at] == Part::Plain);
        (self.text.get(end) == Some(&b']') && end > at + 1).then_some(end)
    }

    /// Takes the key or value that starts at `start`, and returns its end.
    fn word(&mut self, start: usize, column: usize) -> usize {
        let (text, depth, is_quoted) = (self.text, self.depth, self.is_quoted(start));
        let end = if is_quoted { self.run_end(start, |at| self.is_quoted(at)) } else { self.bare_end(start) };
        let end = end.max(start + 1);
        let next = self.run_end(end, |at| self.parts[at] == Part::Delimiter && text[at] != b'\n' || text[at] == b' ');
        // An S-expression starts with its key.
        let is_head = !is_quoted && start > 0 && text[start - 1] == b'(';
        let head_end = (start..end).find(|&at| text[at] == b' ');

        if matches!(text.get(next), Some(b':' | b'=')) && self.parts[next] == Part::Plain {
            self.leave_while(|key| key.depth > depth || key.depth == depth && (depth > 0 || key.column >= column));
            self.enter(start..end, column);
        } else if is_head && let Some(head_end) = head_end {
            self.enter(start..head_end, column);
            return head_end;
        } else {
            if self.is_code && depth == 0 {
                // A statement ends the assignment before it, unless it is indented further.
                self.leave_while(|key| key.column >= column);
            }
            self.value(start..end, if is_quoted { Escaping::Json } else { Escaping::Unquoted });
        }
        end
    }

    /// Outside brackets, a value that follows its key may hold brackets and commas.
    fn bare_end(&self, start: usize) -> usize {
        let text = self.text;
        let lead = text[..start].trim_ascii_end().last();
        let is_block_value = self.depth == 0 && matches!(lead, Some(b':' | b'-'));
        let mut open = 0;
        for at in start..text.len() {
            let ends = match text[at] {
                _ if self.parts[at] != Part::Plain => true,
                b'\n' | b'\r' | b'=' => true,
                b':' if text[at + 1..].starts_with(NO_BREAK_SPACE) => true,
                // Not the colon of `res://` or `asset:1f`.
                b':' => text.get(at + 1).is_none_or(|next| next.is_ascii_whitespace() || b"\"[{(".contains(next)),
                b'[' | b'(' if is_block_value && text[at - 1] == b' ' => {
                    open += 1;
                    false
                }
                b']' | b')' if open > 0 => {
                    open -= 1;
                    false
                }
                b',' | b';' => !is_block_value,
                b'{' | b'}' | b'[' | b']' | b'(' | b')' => true,
                _ => false,
            };
            if ends {
                return at;
            }
        }
        text.len()
    }

    fn walk_xml(&mut self) {
        let text = self.text;
        let is_name = |at: usize| !text[at].is_ascii_whitespace() && !b"<>/=\"'".contains(&text[at]);
        let (mut at, mut attribute) = (0, 0..0);
        while at < text.len() {
            let (start, part, depth) = (at, self.parts[at], self.depth);
            at += 1;
            match (part, &text[start..]) {
                (Part::Delimiter, [b'<', b'/', ..] | [b'/', b'>', ..]) => {
                    self.leave_while(|key| key.depth >= depth);
                    self.depth = depth.saturating_sub(1);
                }
                (Part::Delimiter, [b'<', b'!' | b'?', ..]) => {}
                (Part::Delimiter, [b'<', ..]) => {
                    at = self.run_end(at, is_name);
                    self.depth += 1;
                    self.enter(start + 1..at, 0);
                }
                (Part::Delimiter, _) if is_name(start) => {
                    at = self.run_end(start, |at| is_name(at) && self.parts[at] == part);
                    attribute = start..at;
                }
                (Part::Quoted, _) => {
                    at = self.run_end(start, |at| self.parts[at] == part);
                    let outer_keys = self.keys.len();
                    self.enter(attribute.clone(), 0);
                    self.value(start..at, Escaping::Xml);
                    self.keys.truncate(outer_keys);
                }
                (Part::Plain | Part::Raw, _) => {
                    at = self.run_end(start, |at| self.parts[at] == part);
                    self.value(start..at, Escaping::Xml);
                }
                _ => {}
            }
        }
    }
}
