//! One lexer for YAML, JSON, RON, TOML and their dialects, and for programs.
//!
//! It follows strings, comments and keys just far enough to say whether a byte is in a comment or
//! a string, and whether it lies under a reference key.

use super::code::Comments;
use super::syntax::{Name, Part, Sink, Syntax};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Plain,
    /// With the byte that ends the string.
    Quoted(u8),
    /// After a backslash in a string.
    Escaped(u8),
    /// After a slash that may open a comment.
    Slash,
    LineComment,
    /// With the two bytes that end it.
    BlockComment([u8; 2]),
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

pub(super) struct Lexer<'a, S> {
    sink: &'a mut S,
    syntax: Syntax,
    keys: &'a [String],
    mode: Mode,
    /// The bytes before this one, the newest lowest.
    recent: u64,
    /// What would be the key, should a `:` or `=` come next.
    name: Name,
    name_column: u32,
    name_is_quoted: bool,
    column: u32,
    comment_column: u32,
    line_is_blank: bool,
    depth: u32,
    scope: Option<Scope>,
}

impl<'a, S: Sink> Lexer<'a, S> {
    pub fn new(sink: &'a mut S, syntax: Syntax, keys: &'a [String]) -> Self {
        Self {
            sink,
            syntax,
            keys,
            mode: Mode::Plain,
            recent: b'\n'.into(),
            name: Name::default(),
            name_column: 0,
            name_is_quoted: false,
            column: 0,
            comment_column: 0,
            line_is_blank: true,
            depth: 0,
            scope: None,
        }
    }

    #[inline]
    pub fn push(&mut self, byte: u8) {
        let is_keyed = self.scope.as_ref().is_some_and(|scope| !scope.is_own_id);
        let before = self.mode;
        if matches!(byte, b'\n' | b'\r') {
            self.end_line();
        } else {
            self.step(byte);
            self.column = self.column.saturating_add(1);
        }
        self.recent = self.recent << 8 | u64::from(byte);
        let part = match (before, self.mode) {
            (Mode::LineComment | Mode::BlockComment(_), _) | (_, Mode::LineComment | Mode::BlockComment(_)) => {
                Part::Comment
            }
            (Mode::Escaped(_), _) => Part::Escaped,
            (Mode::Quoted(_), Mode::Quoted(_) | Mode::Escaped(_)) => Part::Quoted,
            (Mode::Quoted(_), _) | (_, Mode::Quoted(_)) => Part::Delimiter,
            _ => Part::Plain,
        };
        self.sink.push(byte, part, is_keyed);
    }

    fn previous(&self) -> u8 {
        self.recent as u8
    }

    /// Whether the bytes before this one end with `text`, which has at most eight.
    fn follows(&self, text: &[u8]) -> bool {
        self.recent.to_be_bytes().ends_with(text)
    }

    #[inline]
    fn step(&mut self, byte: u8) {
        match (self.mode, byte) {
            (Mode::BlockComment(end), _) if [self.previous(), byte] == end => self.mode = Mode::Plain,
            (Mode::LineComment, b'[') if self.follows(b"--[") => self.mode = Mode::BlockComment(*b"]]"),
            (Mode::LineComment, b'[') if self.follows(b"--[=") || self.follows(b"--[==") => {
                self.mode = Mode::BlockComment(*b"=]");
            }
            (Mode::LineComment, b' ') if self.syntax == Syntax::Data && self.follows(b"#include") => {
                self.mode = Mode::Plain;
            }
            // In a format unknown, `#1` or `#ff0000` inside a line is a value.
            (Mode::LineComment, _) if byte.is_ascii_hexdigit() && self.may_be_number() => self.mode = Mode::Plain,
            (Mode::LineComment | Mode::BlockComment(_), _) => {}
            (Mode::Escaped(quote), _) => self.mode = Mode::Quoted(quote),
            (Mode::Quoted(quote), b'\\') if quote == b'"' || self.syntax.is_code() => self.mode = Mode::Escaped(quote),
            (Mode::Quoted(quote), _) if byte == quote => self.mode = Mode::Plain,
            (Mode::Quoted(_), _) => self.name.push(byte),
            (Mode::Slash, b'/') => self.mode = Mode::LineComment,
            // Outside brackets, as in YAML's `glob: /*.png`, only a line can start with a comment.
            (Mode::Slash, b'*') if self.depth > 0 || self.line_is_blank || self.syntax != Syntax::Data => {
                self.mode = Mode::BlockComment(*b"*/");
            }
            (Mode::Slash, _) if self.opens_regex() => {
                self.mode = if byte == b'\\' { Mode::Escaped(b'/') } else { Mode::Quoted(b'/') };
            }
            (Mode::Slash | Mode::Plain, _) => self.plain(byte),
        }
    }

    /// Whether the comment so far is a `#` that stands in the middle of a line.
    fn may_be_number(&self) -> bool {
        self.syntax == Syntax::Data
            && !self.line_is_blank
            && self.column == self.comment_column + 1
            && self.follows(b"#")
    }

    /// Whether the slash before this byte stands where a program has a value, as in JavaScript's `f(/a*/)`.
    fn opens_regex(&self) -> bool {
        self.syntax.is_code()
            && [&b"(/"[..], b",/", b", /", b"=/", b"= /", b": /"].iter().any(|lead| self.follows(lead))
    }

    /// Whether a `[` here completes Lua's `[[`, `[=[` or `[==[`.
    fn opens_long_string(&self) -> bool {
        [&b"["[..], b"[=", b"[=="].iter().any(|lead| self.follows(lead))
    }

    fn end_line(&mut self) {
        // Of all strings, only Lua's `[[` is followed past its line. So a stray quote hides little.
        if !matches!(self.mode, Mode::BlockComment(_) | Mode::Quoted(b']')) {
            self.mode = Mode::Plain;
        }
        self.scope.take_if(|scope| self.depth == 0 && scope.column.is_none());
        self.name.clear();
        self.column = 0;
        self.line_is_blank = true;
    }

    /// The mode that `byte` starts if it opens a comment, or may.
    fn comment_opened_by(&self, byte: u8) -> Option<Mode> {
        let previous = self.previous();
        let starts_token = || previous.is_ascii_whitespace() || b",{[(".contains(&previous);
        match (byte, self.syntax) {
            (b'#', Syntax::Data | Syntax::Yaml) if starts_token() => Some(Mode::LineComment),
            (b' ', Syntax::Table) if self.follows(b"\n#") => Some(Mode::LineComment),
            (b';', Syntax::Data) if previous.is_ascii_whitespace() => Some(Mode::LineComment),
            (b' ', Syntax::Data) if self.follows(b"--") && self.name.is_empty() && !self.follows(b"---") => {
                Some(Mode::LineComment)
            }
            (b'/', Syntax::Data | Syntax::StyleSheet) if starts_token() || b"\"}]);".contains(&previous) => {
                Some(Mode::Slash)
            }
            (b'/', Syntax::Code(Comments::Slashes)) if previous != b'\\' => Some(Mode::Slash),
            (b'#', Syntax::Code(Comments::Hash)) | (b';', Syntax::Code(Comments::Semicolons)) => {
                Some(Mode::LineComment)
            }
            (b'-', Syntax::Code(Comments::Dashes)) if previous == b'-' => Some(Mode::LineComment),
            _ => None,
        }
    }

    /// The byte that ends the string which `byte` opens, if it opens one.
    fn string_opened_by(&self, byte: u8) -> Option<u8> {
        match (byte, self.syntax) {
            (b'"', _) => Some(byte),
            // A quoted symbol has no closing mark.
            (b'\'' | b'`', Syntax::Code(Comments::Semicolons)) => None,
            (b'\'' | b'`', Syntax::Code(_)) => Some(byte),
            (b'[', Syntax::Code(Comments::Dashes)) if self.opens_long_string() => Some(b']'),
            (b'\'', _) if self.name.is_empty() => Some(byte),
            _ => None,
        }
    }

    fn plain(&mut self, byte: u8) {
        self.mode = Mode::Plain;
        if !byte.is_ascii_alphanumeric() {
            if let Some(comment) = self.comment_opened_by(byte) {
                self.comment_column = self.column;
                return self.mode = comment;
            }
            if matches!(byte, b' ' | b'\t') {
                return self.name.push(byte);
            }
        }
        if std::mem::take(&mut self.line_is_blank) && self.depth == 0 {
            // YAML lets the items of a list stand in the same column as their key.
            let indent = self.column.saturating_add(u32::from(byte == b'-'));
            self.scope.take_if(|scope| scope.column.is_some_and(|column| indent <= column));
        }
        if self.name.is_empty() {
            (self.name_column, self.name_is_quoted) = (self.column, matches!(byte, b'"' | b'\''));
        }
        if let Some(closer) = self.string_opened_by(byte) {
            return self.mode = Mode::Quoted(closer);
        }
        match byte {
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
