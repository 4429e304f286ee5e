//! A lexer for XML. A reference key may name an element or an attribute.

use super::syntax::{Name, Part, Sink};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Text,
    ElementName,
    /// Inside a start tag, after its name.
    Attributes,
    Value(u8),
    /// Inside an end tag, a declaration or an instruction.
    OtherTag,
    Comment,
    CharacterData,
}

pub(super) struct Lexer<'a, S> {
    sink: &'a mut S,
    keys: &'a [String],
    mode: Mode,
    /// The last bytes, the newest lowest.
    recent: u32,
    name: Name,
    depth: u32,
    /// The depth of the outermost open element that is a reference key.
    scope: Option<u32>,
    /// Whether the references being read must name an asset.
    required: bool,
}

impl<'a, S: Sink> Lexer<'a, S> {
    pub fn new(sink: &'a mut S, keys: &'a [String]) -> Self {
        let name = Name::default();
        Self { sink, keys, mode: Mode::Text, recent: 0, name, depth: 0, scope: None, required: false }
    }

    #[inline]
    pub fn push(&mut self, byte: u8) {
        let part = match (self.mode, byte) {
            (Mode::Comment, _) => Part::Comment,
            (Mode::Text, b'<') => Part::Delimiter,
            (Mode::Text, _) => Part::Plain,
            (Mode::CharacterData, _) => Part::Raw,
            (Mode::Value(quote), _) if byte != quote => Part::Quoted,
            _ => Part::Delimiter,
        };
        self.sink.push(byte, part, self.required);
        self.recent = self.recent << 8 | u32::from(byte);
        self.mode = match (self.mode, &self.recent.to_be_bytes()) {
            (Mode::Text, [.., b'<']) => {
                self.name.clear();
                Mode::ElementName
            }
            (Mode::ElementName, [.., b'<', b'/']) => {
                self.close_element();
                Mode::OtherTag
            }
            (Mode::ElementName, [.., b'<', b'!' | b'?']) => Mode::OtherTag,
            (Mode::ElementName, [.., b'>' | b'/' | b' ' | b'\t' | b'\r' | b'\n']) => {
                self.open_element();
                if byte == b'>' { Mode::Text } else { Mode::Attributes }
            }
            (Mode::Attributes, [.., before, b'>']) => {
                if *before == b'/' {
                    self.close_element();
                }
                Mode::Text
            }
            (Mode::Attributes, [.., b'"' | b'\'']) => {
                self.required = self.is_reference();
                Mode::Value(byte)
            }
            (Mode::Attributes, [.., b'=']) => Mode::Attributes,
            (Mode::ElementName | Mode::Attributes, _) => {
                self.name.push(byte);
                self.mode
            }
            (Mode::Value(quote), _) if byte == quote => {
                self.name.clear();
                self.required = self.scope.is_some();
                Mode::Attributes
            }
            (Mode::OtherTag, b"<!--") => Mode::Comment,
            (Mode::OtherTag, b"<![C") => Mode::CharacterData,
            (Mode::OtherTag, [.., b'>'])
            | (Mode::Comment, [_, b'-', b'-', b'>'])
            | (Mode::CharacterData, [_, b']', b']', b'>']) => Mode::Text,
            (mode, _) => mode,
        };
    }

    /// Whether the value of the name just read must name an asset. An `id` is an entity's own.
    fn is_reference(&self) -> bool {
        self.name.is_among(self.keys) || (self.scope.is_some() && !self.name.is("id"))
    }

    fn open_element(&mut self) {
        self.depth = self.depth.saturating_add(1);
        self.required = self.is_reference();
        if self.required {
            self.scope.get_or_insert(self.depth);
        }
        self.name.clear();
    }

    fn close_element(&mut self) {
        self.scope.take_if(|depth| *depth >= self.depth);
        self.depth = self.depth.saturating_sub(1);
        self.required = self.scope.is_some();
    }
}
