//! The text of one shader file: its lines without comments, and the directives on them.

use std::borrow::Cow;

use crate::model::{PathHint, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Wgsl,
    /// Also stands for the other languages with C's comments and directives.
    Glsl,
}

impl Language {
    pub fn of(extension: &str) -> Self {
        if extension.starts_with("wgsl") { Self::Wgsl } else { Self::Glsl }
    }
}

pub(super) struct Source {
    /// With spaces in place of comments, so that offsets and line numbers hold.
    text: String,
    language: Language,
    /// Whether offsets in `text` are those in the file.
    is_in_place: bool,
}

pub(super) struct Line<'a> {
    /// Joined with the next ones while it ends in a backslash.
    pub text: Cow<'a, str>,
    pub number: u32,
    /// Where in the file it starts, if its bytes are there as they are here.
    pub offset: Option<usize>,
}

impl Source {
    pub fn new(bytes: &[u8], language: Language) -> Self {
        let encoding = text::Encoding::of(bytes);
        let mut bytes =
            if encoding.is_utf16() { text::decode(bytes).into_owned().into_bytes() } else { bytes.to_vec() };
        // Spaces in place of the byte-order mark keep the offsets.
        bytes[..encoding.utf8_bom_length()].fill(b' ');
        text::end_lines_with_feeds(&mut bytes);
        blank_comments(&mut bytes, language);
        let text = text::decode_fragment(&bytes).into_owned();
        let is_in_place = !encoding.is_utf16() && text.len() == bytes.len();
        Self { text, language, is_in_place }
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mut physical = self.text.split_inclusive('\n').zip(1..);
        let mut next_offset = 0;
        std::iter::from_fn(move || {
            let (first, number) = physical.next()?;
            let mut line =
                Line { text: first.trim_end().into(), number, offset: self.is_in_place.then_some(next_offset) };
            next_offset += first.len();
            while line.text.ends_with('\\') {
                line.text.to_mut().pop();
                line.offset = None;
                let Some((more, _)) = physical.next() else { break };
                line.text.to_mut().push_str(more.trim_end());
                next_offset += more.len();
            }
            Some(line)
        })
    }

    /// How many functions it has that start a stage. Without one it is only for others to include.
    pub fn entry_points(&self) -> usize {
        let mut previous = "";
        let starts = tokens(&self.text).filter(|token| !token.trim().is_empty()).filter(|token| {
            let pair = (std::mem::replace(&mut previous, token), *token);
            match self.language {
                Language::Wgsl => matches!(pair, ("@", "vertex" | "fragment" | "compute" | "mesh" | "task")),
                Language::Glsl => pair == ("void", "main"),
            }
        });
        starts.count()
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.text.contains(word) && tokens(&self.text).any(|token| token == word)
    }
}

fn blank_comments(text: &mut [u8], language: Language) {
    let line_end = |text: &[u8], at: usize| memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
    let (mut at, mut depth) = (0, 0usize);
    while at < text.len() {
        let (length, is_comment) = match text[at..] {
            [b'/', b'*', ..] if depth == 0 || language == Language::Wgsl => {
                depth += 1;
                (2, true)
            }
            [b'*', b'/', ..] if depth > 0 => {
                depth -= 1;
                (2, true)
            }
            [byte, ..] if depth > 0 => (1, byte != b'\n'),
            [b'/', b'/', ..] => (line_end(text, at) - at, true),
            [b'"', ..] => (memchr::memchr2(b'"', b'\n', &text[at + 1..]).map_or(1, |length| length + 2), false),
            _ => (1, false),
        };
        if is_comment {
            text[at..at + length].fill(b' ');
        }
        at += length;
    }
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Splits text into words and single other characters, losing nothing.
pub(super) fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let length = text.find(|next| !is_word_character(next)).unwrap_or(text.len()).max(first.len_utf8());
        let token;
        (token, text) = text.split_at(length);
        Some(token)
    })
}

/// The word that starts `text`, and all that follows it.
pub(super) fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|next| !is_word_character(next)).unwrap_or(text.len()))
}

/// The name and the argument of a line such as `#define A 1`.
pub(super) fn directive(line: &str) -> Option<(&str, &str)> {
    let (name, argument) = split_word(line.trim_start().strip_prefix('#')?.trim_start());
    Some((name, argument.trim_start()))
}

pub(super) struct Include<'a> {
    pub path: &'a str,
    /// Where in the line the path starts.
    pub start: usize,
    is_angled: bool,
}

impl<'a> Include<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let ("include" | "include_with_pragmas", argument) = directive(line)? else { return None };
        let is_angled = argument.starts_with('<');
        let rest = argument.strip_prefix(['"', '<'])?;
        let (path, _) = rest.split_once(if is_angled { '>' } else { '"' })?;
        (!path.is_empty()).then_some(Self { path, start: line.len() - rest.len(), is_angled })
    }

    /// Beside the including file, then under each source directory, then under the project root.
    pub fn hints(&self) -> Vec<PathHint> {
        let path = self.path.replace('\\', "/");
        match path.strip_prefix("res://") {
            Some(rooted) => vec![PathHint::Root(rooted.to_owned())],
            None => vec![PathHint::Beside(path.clone()), PathHint::Sources(path.clone()), PathHint::Root(path)],
        }
    }

    /// Whether a compiler or an engine may supply the file, so that its absence proves nothing.
    pub fn may_be_built_in(&self) -> bool {
        self.is_angled || self.path.starts_with("Packages/") || self.path.ends_with(".cginc")
    }
}
