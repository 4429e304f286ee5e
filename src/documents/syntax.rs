//! How a kind of file writes comments and strings, and what a lexer says of each byte.

use super::code::Comments;
use super::types::asset_type;
use crate::model::AssetType;

/// A longer name is cut off, and so matches no reference key.
const LONGEST_NAME: usize = 256;

/// What a byte belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Plain,
    /// In XML, text that has no escapes.
    Raw,
    /// A quotation mark, or XML's markup.
    Delimiter,
    Quoted,
    /// In a string, after a backslash.
    Escaped,
    Comment,
}

/// Takes a file from a lexer, byte by byte.
pub(super) trait Sink {
    /// `is_keyed` says that the byte lies in the value of a reference key, or ends that value.
    fn push(&mut self, byte: u8, part: Part, is_keyed: bool);
}

impl Sink for Vec<Part> {
    fn push(&mut self, _byte: u8, part: Part, _is_keyed: bool) {
        Vec::push(self, part);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Xml,
    /// JSON, RON, INI, S-expressions and formats unknown. Any usual form of comment is one.
    Data,
    /// YAML and TOML by name, which have only `#` comments.
    Yaml,
    /// CSS and its kin, where `#` starts a colour.
    StyleSheet,
    /// A table, where only a line that starts with `# ` is a comment.
    Table,
    /// A program, where only a string can be a path.
    Code(Comments),
}

impl Syntax {
    /// Of a file with this extension that begins with `head`.
    pub fn of(extension: &str, head: &[u8]) -> Self {
        match (extension, head.trim_ascii_start()) {
            // A shell writes its paths without quotes.
            _ if is_shell_script(extension) => Self::Data,
            ("css" | "scss" | "rcss" | "uss" | "tss" | "qss", _) => Self::StyleSheet,
            ("yaml" | "yml" | "toml", _) => Self::Yaml,
            ("csv" | "tsv", _) => Self::Table,
            (_, [b'<', second, ..]) if *second != b'<' => Self::Xml,
            // Other engines use `.shader` for a material, whose paths have no quotes.
            ("shader", _) => Self::Data,
            _ if matches!(asset_type(extension), AssetType::Script | AssetType::Shader) => {
                Self::Code(Comments::of(extension))
            }
            _ => Self::Data,
        }
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Code(_))
    }
}

pub(crate) fn is_shell_script(extension: &str) -> bool {
    matches!(extension, "sh" | "bat" | "ps1")
}

/// The name being read: a key, an element or an attribute.
#[derive(Default)]
pub(super) struct Name(Vec<u8>);

impl Name {
    pub fn push(&mut self, byte: u8) {
        if self.0.len() < LONGEST_NAME && !(self.0.is_empty() && byte.is_ascii_whitespace()) {
            self.0.push(byte);
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it is `key`, in any letter case. A dotted or namespaced name counts by its last part too.
    pub fn is(&self, key: &str) -> bool {
        let name = self.0.trim_ascii_end();
        let last = name.rsplit(|byte| matches!(byte, b'.' | b':')).next().unwrap_or(name);
        name.eq_ignore_ascii_case(key.as_bytes()) || last.eq_ignore_ascii_case(key.as_bytes())
    }

    pub fn is_among(&self, keys: &[String]) -> bool {
        keys.iter().any(|key| self.is(key))
    }
}
