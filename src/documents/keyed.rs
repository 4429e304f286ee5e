//! One lexer for YAML, JSON, RON, TOML and their dialects.
//!
//! It follows strings, comments and keys just far enough to say whether a byte is in a comment,
//! and whether it lies under a reference key.

use super::words::{Collector, Name};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Plain,
    Quoted(u8),
    /// After a backslash in a string.
    Escaped,
    /// After a slash that may open a comment.
    Slash,
    LineComment,
    BlockComment,
}

/// The value of a reference key, while the lexer is inside it.
struct Scope {
    /// The brackets that were open at the key.
    depth: u32,
    /// For `key:` outside brackets, the key's column: lines indented further belong to it.
    column: Option<u32>,
    /// Whether the nearest key is an `id` inside the value, and so an entity's own.
    is_own_id: bool,
}

pub(super) struct Lexer<'a> {
    found: Collector<'a>,
    keys: &'a [String],
    mode: Mode,
    previous: u8,
    /// What would be the key, should a `:` or `=` come next.
    name: Name,
    name_column: u32,
    name_is_quoted: bool,
    column: u32,
    line_is_blank: bool,
    depth: u32,
    scope: Option<Scope>,
}

impl<'a> Lexer<'a> {
    pub fn new(found: Collector<'a>, keys: &'a [String]) -> Self {
        Self {
            found,
            keys,
            mode: Mode::Plain,
            previous: b'\n',
            name: Name::default(),
            name_column: 0,
            name_is_quoted: false,
            column: 0,
            line_is_blank: true,
            depth: 0,
            scope: None,
        }
    }

    #[inline]
    pub fn push(&mut self, byte: u8) {
        let required = self.scope.as_ref().is_some_and(|scope| !scope.is_own_id);
        let is_hidden = matches!(self.mode, Mode::LineComment | Mode::BlockComment | Mode::Escaped);
        self.found.push(if is_hidden { b' ' } else { byte }, required);
        match (self.mode, byte) {
            (_, b'\n') => return self.end_line(),
            (Mode::BlockComment, b'/') if self.previous == b'*' => self.mode = Mode::Plain,
            (Mode::LineComment | Mode::BlockComment, _) => {}
            (Mode::Escaped, _) => self.mode = Mode::Quoted(b'"'),
            (Mode::Quoted(b'"'), b'\\') => self.mode = Mode::Escaped,
            (Mode::Quoted(quote), _) if byte == quote => self.mode = Mode::Plain,
            (Mode::Quoted(_), _) => self.name.push(byte),
            (Mode::Slash, b'/') => self.mode = Mode::LineComment,
            // Outside brackets, as in YAML's `glob: /*.png`, only a line can start with a comment.
            (Mode::Slash, b'*') if self.depth > 0 || self.line_is_blank => self.mode = Mode::BlockComment,
            (Mode::Slash | Mode::Plain, _) => self.plain(byte),
        }
        self.previous = byte;
        self.column = self.column.saturating_add(1);
    }

    fn end_line(&mut self) {
        if self.mode != Mode::BlockComment {
            self.mode = Mode::Plain;
        }
        self.scope.take_if(|scope| self.depth == 0 && scope.column.is_none());
        self.name.clear();
        self.found.line = self.found.line.saturating_add(1);
        (self.previous, self.column, self.line_is_blank) = (b'\n', 0, true);
    }

    fn plain(&mut self, byte: u8) {
        self.mode = Mode::Plain;
        let starts_token = self.previous.is_ascii_whitespace() || b",{[(".contains(&self.previous);
        match byte {
            b' ' | b'\t' | b'\r' => return self.name.push(byte),
            b'#' if starts_token => return self.mode = Mode::LineComment,
            b';' if self.line_is_blank => return self.mode = Mode::LineComment,
            b'/' if starts_token || b"\"}])".contains(&self.previous) => return self.mode = Mode::Slash,
            _ => {}
        }
        if std::mem::take(&mut self.line_is_blank) && self.depth == 0 {
            // YAML lets the items of a list stand in the same column as their key.
            let indent = self.column.saturating_add(u32::from(byte == b'-'));
            self.scope.take_if(|scope| scope.column.is_some_and(|column| indent <= column));
        }
        if self.name.is_empty() {
            (self.name_column, self.name_is_quoted) = (self.column, matches!(byte, b'"' | b'\''));
        }
        match byte {
            b'"' | b'\'' if self.name.is_empty() || byte == b'"' => return self.mode = Mode::Quoted(byte),
            b'-' if self.name.is_empty() => {}
            b':' | b'=' => self.key(byte),
            b'{' | b'[' | b'(' => self.depth = self.depth.saturating_add(1),
            b'}' | b']' | b')' => {
                self.depth = self.depth.saturating_sub(1);
                self.scope.take_if(|scope| self.depth < scope.depth);
            }
            b',' => {
                self.scope.take_if(|scope| self.depth > 0 && self.depth == scope.depth);
            }
            _ => return self.name.push(byte),
        }
        self.name.clear();
    }

    fn key(&mut self, separator: u8) {
        if self.keys.is_empty() {
            return;
        }
        // Some dialects leave out the commas, but in `{mesh: asset:…}` the second colon starts no key.
        let starts_entry = self.name_is_quoted || separator == b'=';
        self.scope.take_if(|scope| starts_entry && self.depth > 0 && self.depth == scope.depth);
        let is_reference_key = self.name.is_among(self.keys);
        match &mut self.scope {
            Some(scope) => scope.is_own_id = !is_reference_key && self.name.is("id"),
            None if is_reference_key => {
                let column = (separator == b':' && self.depth == 0).then_some(self.name_column);
                self.scope = Some(Scope { depth: self.depth, column, is_own_id: false });
            }
            None => {}
        }
    }
}
