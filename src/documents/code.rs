//! Splits program source into words, string literals and punctuation, and drops its comments.
//!
//! It knows no grammar: just enough of C#, GDScript and shader languages to tell a literal from
//! a comment.

/// The most of one source file that is read as code. Larger ones are generated, or data.
pub(crate) const MAX_SOURCE: u64 = 16 << 20;

/// How a language writes comments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comments {
    /// `#` to the end of the line.
    Hash,
    /// `//` and `/* */`.
    Slashes,
    /// `--` to the end of the line.
    Dashes,
    /// `;` to the end of the line.
    Semicolons,
}

impl Comments {
    /// The style of the language with this extension.
    pub fn of(extension: &str) -> Self {
        match extension {
            "gd" | "py" | "rb" | "sh" | "ps1" | "nim" | "rpy" | "jl" | "coffee" | "janet" => Self::Hash,
            "lua" | "luau" | "moon" | "tl" | "hs" => Self::Dashes,
            "fnl" | "lisp" | "scm" | "clj" | "rkt" | "gdextension" => Self::Semicolons,
            _ => Self::Slashes,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Word(&'a str),
    /// What lies between the quotes, with escapes as written.
    Text(&'a str),
    Mark(u8),
}

/// The tokens of `source`, each with its line.
pub(crate) fn tokens(source: &str, comments: Comments) -> impl Iterator<Item = (Token<'_>, u32)> {
    Lexer { source, comments, at: 0, line: 1 }
}

struct Lexer<'a> {
    source: &'a str,
    comments: Comments,
    at: usize,
    line: u32,
}

impl<'a> Lexer<'a> {
    /// Takes the text before the next `end`, or all that is left, and steps over both.
    fn take_until(&mut self, end: &str) -> &'a str {
        let rest = &self.source[self.at..];
        let taken = rest.split_once(end).map_or(rest, |(before, _)| before);
        self.line += memchr::memchr_iter(b'\n', taken.as_bytes()).count() as u32;
        self.at = self.source.len().min(self.at + taken.len() + end.len());
        taken
    }

    /// A literal ends with its line at the latest, so a stray quote hides little.
    fn take_literal(&mut self, quote: u8, has_escapes: bool) -> &'a str {
        let (bytes, start) = (self.source.as_bytes(), self.at);
        let mut end = start;
        while let Some(&byte) = bytes.get(end).filter(|&&byte| byte != quote && byte != b'\n') {
            let is_escape = has_escapes && byte == b'\\' && matches!(bytes.get(end + 1), Some(b'\\' | b'"' | b'\''));
            end += 1 + usize::from(is_escape);
        }
        self.at = end + usize::from(bytes.get(end) == Some(&quote));
        &self.source[start..end]
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = (Token<'a>, u32);

    fn next(&mut self) -> Option<Self::Item> {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        loop {
            let (start, line) = (self.at, self.line);
            let rest = &self.source.as_bytes()[start..];
            self.at += rest.len().min(1);
            match (rest, self.comments) {
                ([], _) => return None,
                ([b'\n', ..], _) => self.line += 1,
                ([b' ' | b'\t' | b'\r', ..], _) => {}
                ([b'-', b'-', b'[', b'[', ..], Comments::Dashes) => {
                    self.take_until("]]");
                }
                ([b'-', b'-', b'[', b'=', b'[', ..] | [b'-', b'-', b'[', b'=', b'=', b'[', ..], Comments::Dashes) => {
                    self.take_until("=]");
                }
                ([b'#', ..], Comments::Hash)
                | ([b';', ..], Comments::Semicolons)
                | ([b'/', b'/', ..], Comments::Slashes)
                | ([b'-', b'-', ..], Comments::Dashes) => {
                    self.at = start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                }
                // In a regular expression, such as `/a\/*/`.
                ([b'\\', b'/', ..], _) => self.at += 1,
                ([b'/', b'*', ..], Comments::Slashes) => {
                    self.take_until("*/");
                }
                ([b'"', b'"', b'"', ..], _) => {
                    self.at += 2;
                    return Some((Token::Text(self.take_until("\"\"\"")), line));
                }
                ([b'\'', b'\'', b'\'', ..], Comments::Hash) => {
                    self.at += 2;
                    return Some((Token::Text(self.take_until("'''")), line));
                }
                ([b'@', b'"', ..], Comments::Slashes) => {
                    self.at += 1;
                    return Some((Token::Text(self.take_literal(b'"', false)), line));
                }
                ([b'\'' | b'`', ..], Comments::Semicolons) => {}
                ([quote @ (b'"' | b'\'' | b'`'), ..], _) => {
                    return Some((Token::Text(self.take_literal(*quote, true)), line));
                }
                ([first, ..], _) if is_word(first) => {
                    self.at = start + rest.iter().take_while(|byte| is_word(byte)).count();
                    return Some((Token::Word(&self.source[start..self.at]), line));
                }
                ([mark, ..], _) => return Some((Token::Mark(*mark), line)),
            }
        }
    }
}
