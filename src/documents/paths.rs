//! Picks what may be paths out of a stream of bytes: whatever ends in an extension.
//!
//! Text does not say where a path starts, so a reference lists each start that could be meant, the
//! longest first. The catalog takes the first that names an asset.

use rustc_hash::FxHashSet;

use super::formats::Format;
use super::spellings::{percent_decoded, unescape};
use super::syntax::{Part, Sink, Syntax};
use super::types::asset_type;
use crate::model::text::decode_fragment;
use crate::model::{AssetType, Escaping, Reference};

/// The most distinct paths that are taken from one file.
pub(super) const MAX_PATHS: usize = 250_000;
const LONGEST_PATH: usize = 512;
const LONGEST_EXTENSION: usize = 24;
/// The most starts that are tried, besides the longest.
const MAX_STARTS: usize = 8;
/// In a `.txt` file, a line with this many words before a file name is a sentence.
const SENTENCE_WORDS: usize = 3;

/// Whether `text` has a dot with a letter after it, or a name such as `a.3ds`. Most data has neither.
pub(super) fn may_hold_path(text: &[u8]) -> bool {
    memchr::memchr_iter(b'.', text).any(|dot| match text[dot + 1..] {
        [b'0'..=b'9', second, third, ..] => second.is_ascii_alphabetic() && third.is_ascii_alphanumeric(),
        [first, ..] => first.is_ascii_alphabetic(),
        [] => false,
    })
}

pub(super) struct Options<'a> {
    pub extension: &'a str,
    pub syntax: Syntax,
    pub format: Format,
    /// Where in the file the stream starts, if each occurrence is wanted with its span.
    pub offset: Option<usize>,
}

pub(super) struct Collector<'a> {
    options: Options<'a>,
    /// The end of the current string, or of the text since the last delimiter.
    text: Vec<u8>,
    /// Whether `text` has lost its start.
    is_cut: bool,
    /// Where in `text` the previous path ended.
    previous_end: usize,
    /// Where in `text` the dot of what may be an extension is.
    dot: Option<usize>,
    is_quoted: bool,
    is_raw: bool,
    joins: Joins,
    /// In a program, the last mark outside a string.
    last_mark: u8,
    position: usize,
    line: u32,
    seen: FxHashSet<(Vec<u8>, bool)>,
    pub found: Vec<Reference>,
    pub has_too_many: bool,
}

/// Follows the calls that put a path together, such as `os.path.join` and `Path.Combine`.
#[derive(Default)]
struct Joins {
    /// The last bytes outside strings, in lower case, the newest lowest.
    recent: u64,
    /// The round brackets that are open inside such a call.
    depth: u32,
}

impl Joins {
    fn push(&mut self, byte: u8) {
        let follows = |name: &[u8]| self.recent.to_be_bytes().ends_with(name);
        match byte {
            b'(' if self.depth > 0 || follows(b"join") || follows(b"combine") || follows(b"joinpath") => {
                self.depth = self.depth.saturating_add(1);
            }
            b')' => self.depth = self.depth.saturating_sub(1),
            b';' | b'{' => self.depth = 0,
            _ => {}
        }
        self.recent = self.recent << 8 | u64::from(byte.to_ascii_lowercase());
    }
}

impl Sink for Collector<'_> {
    #[inline]
    fn push(&mut self, byte: u8, part: Part, is_keyed: bool) {
        let is_quoted = matches!(part, Part::Quoted | Part::Escaped);
        let is_text = (is_quoted || part == Part::Raw || part == Part::Plain && !self.options.syntax.is_code())
            && !matches!(byte, b'\n' | b'\r' | b'\t' | b'"' | b'<' | b'>' | b'|');
        if let Some(dot) = self.dot
            && !(is_text && (byte.is_ascii_alphanumeric() || byte == b'_'))
        {
            self.dot = None;
            // These go on to a longer name, or to a call.
            if !is_text || byte.is_ascii() && !matches!(byte, b'/' | b'-' | b'.' | b'(' | b'*') {
                self.collect(dot, byte, is_keyed);
            }
        }
        if is_text {
            self.append(byte);
            self.is_quoted = is_quoted;
            self.is_raw = part == Part::Raw;
        } else {
            self.text.clear();
            self.is_cut = false;
            self.previous_end = 0;
            self.line = self.line.saturating_add(u32::from(byte == b'\n'));
            if part == Part::Plain && !byte.is_ascii_whitespace() {
                self.last_mark = byte;
                self.joins.push(byte);
            }
        }
        self.position += 1;
    }
}

impl<'a> Collector<'a> {
    pub fn new(options: Options<'a>) -> Self {
        Self {
            position: options.offset.unwrap_or(0),
            options,
            text: Vec::new(),
            is_cut: false,
            previous_end: 0,
            dot: None,
            is_quoted: false,
            is_raw: false,
            joins: Joins::default(),
            last_mark: 0,
            line: 1,
            seen: FxHashSet::default(),
            found: Vec::new(),
            has_too_many: false,
        }
    }

    #[inline]
    fn append(&mut self, byte: u8) {
        if self.text.len() == 2 * LONGEST_PATH {
            self.text.drain(..LONGEST_PATH);
            self.is_cut = true;
            self.previous_end = self.previous_end.saturating_sub(LONGEST_PATH);
            self.dot = self.dot.and_then(|dot| dot.checked_sub(LONGEST_PATH));
        }
        if byte == b'.' {
            self.dot = Some(self.text.len());
        }
        self.text.push(byte);
    }

    /// Takes the path that ends with `text`. `next` is the byte after it.
    fn collect(&mut self, dot: usize, next: u8, is_keyed: bool) {
        let (name, extension) = (&self.text[..dot], &self.text[dot + 1..]);
        let is_filtered = !self.options.format.keys.is_empty();
        if !is_extension(name, extension) || is_filtered && !is_keyed {
            return;
        }
        let starts = self.starts();
        // After a backslash, this may turn out to be a folder with a dot in its name.
        if next != b'\\' {
            self.previous_end = self.text.len();
        }
        let Some(&first) = starts.first() else { return };
        let is_required = is_keyed && !is_filtered && is_surely_a_path(&self.text[first..], extension);
        if self.found.len() == MAX_PATHS {
            self.has_too_many = true;
        } else if self.options.offset.is_some() || self.seen.insert((self.text[first..].to_vec(), is_required)) {
            let reference = self.reference(&starts);
            self.found.push(Reference { required: is_required, ..reference });
        }
    }

    fn reference(&self, starts: &[usize]) -> Reference {
        let escaping = match self.options.syntax {
            _ if self.is_raw => Escaping::Plain,
            Syntax::Xml => Escaping::Xml,
            _ if self.is_quoted => Escaping::Json,
            _ => Escaping::Unquoted,
        };
        let mut hints = Vec::with_capacity(starts.len());
        for &start in starts {
            let path = unescape(&decode_fragment(&self.text[start..]), escaping).into_owned();
            let decoded = percent_decoded(&path);
            for path in [path].into_iter().chain(decoded) {
                self.options.format.hints(path, &mut hints);
            }
        }
        let mut reference = Reference::to_path(hints[0].text(), Vec::new()).on_line(self.line);
        reference.paths = hints;
        reference.is_detected = true;
        if self.options.offset.is_some() {
            let length = self.text.len() - starts[0];
            reference = reference.spanning(self.position - length..self.position, escaping);
        }
        reference
    }

    /// The places in `text` where the path may start, in order.
    fn starts(&self) -> Vec<usize> {
        let text = &self.text[..];
        let word = text.rsplit(|&byte| byte == b' ').next().unwrap_or(text);
        if is_elsewhere(word) {
            return Vec::new();
        }
        let floor = self.previous_end.max(text.len().saturating_sub(LONGEST_PATH));
        let mut starts: Vec<_> = (floor + 1..text.len()).filter(|&at| self.may_start_at(at)).collect();
        if !self.is_cut && text.len() <= LONGEST_PATH {
            starts.insert(0, text.len() - text.trim_ascii_start().len());
        }
        starts.dedup();
        starts.retain(|&start| self.may_be_path(&text[start..]));
        if starts.len() > MAX_STARTS + 1 {
            starts.drain(1..starts.len() - MAX_STARTS);
        }
        starts
    }

    fn may_start_at(&self, at: usize) -> bool {
        let (before, rest) = self.text.split_at(at);
        match before {
            _ if rest[0] == b' ' => false,
            // Of `res://a.png` one slash stays, since that path starts at the root.
            [.., b'r', b'e', b's', b':', b'/'] => true,
            [.., b'r', b'e', b's', b':', b'/', b'/'] => false,
            [.., b':', b'/', b'/'] => true,
            [.., b':'] => !rest.starts_with(b"//") && !is_drive(before),
            [.., b'=' | b',' | b';' | b'(' | b'[' | b']' | b'{' | b'\'' | b'`' | b'@'] => true,
            [.., b'\\', b'n' | b't'] if self.is_quoted => true,
            [.., b'/' | b'\\'] => self.follows_prefix(before, rest),
            // The second is a no-break space, as in text pasted from a web page.
            [lead @ .., b' '] | [lead @ .., 0xC2, 0xA0] => self.may_start_after_space(lead.trim_ascii_end(), rest),
            _ => false,
        }
    }

    /// Whether `before` is a variable such as `$DATA/`, or a folder on someone's own machine.
    fn follows_prefix(&self, before: &[u8], rest: &[u8]) -> bool {
        let prefix = before.rsplit(|byte| b" =,".contains(byte)).next().unwrap_or(before);
        let prefix = prefix.strip_suffix(b"\\\\").unwrap_or(&prefix[..prefix.len() - 1]);
        if matches!(prefix, [b'$' | b'%' | b'@' | b'~' | b'{', ..]) && !has_slash(prefix) {
            return !self.options.syntax.is_code() || has_slash(rest);
        }
        let has_drive = || (0..before.len()).any(|end| is_drive(&before[..end]) && has_slash(&before[end..=end]));
        !has_slash(rest) && self.options.format.start != Default::default() && has_drive()
    }

    fn may_start_after_space(&self, before: &[u8], rest: &[u8]) -> bool {
        let last_word = before.rsplit(|&byte| byte == b' ').next().unwrap_or(before);
        let follows_mark = matches!(before, [] | [.., b':' | b'=' | b',' | b';' | b'(' | b'[' | b'{']);
        // YAML's items, anchors and tags.
        let follows_yaml = before.trim_ascii() == b"-" || matches!(last_word, [b'&' | b'!', _, ..]);
        if follows_mark || follows_yaml || before.len() == self.previous_end {
            return true;
        }
        let is_word = |word: &&[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_alphabetic);
        let is_sentence = || before.split(|&byte| byte == b' ').filter(is_word).count() >= SENTENCE_WORDS;
        // In most values, a space is part of a name. In a format unknown, it may part words.
        let values_are_whole = self.is_quoted
            || matches!(self.options.syntax, Syntax::Xml | Syntax::Table | Syntax::Yaml)
            || matches!(self.options.extension, "ini" | "atlas");
        match self.options.extension {
            "txt" | "" if is_sentence() => false,
            _ if values_are_whole => has_slash(rest) && !is_sentence(),
            _ => true,
        }
    }

    fn may_be_path(&self, path: &[u8]) -> bool {
        let count = |wanted: u8| path.iter().filter(|&&byte| byte == wanted).count();
        let is_balanced = count(b'(') == count(b')') && count(b'[') == count(b']') && count(b'{') == count(b'}');
        let is_yaml_prefix = path.starts_with(b"- ") || matches!(path, [b'&' | b'!', ..]) && path.contains(&b' ');
        // In `folder + "a.png"`, the folder is not known until the program runs.
        let is_completed = self.options.syntax.is_code()
            && (matches!(self.last_mark, b'+' | b'.' | b'/') || self.joins.depth > 0)
            && !has_slash(path.strip_prefix(b"/").unwrap_or(path));
        let has_stem = !matches!(path.rsplit(|byte| b"/\\".contains(byte)).next(), Some([b'.', ..]));
        is_balanced
            && has_stem
            && !is_yaml_prefix
            && !is_completed
            && !path.iter().any(|byte| b":*?".contains(byte))
            && (self.is_quoted || !path.contains(&b'='))
    }
}

/// Whether `extension`, which follows `name` and a dot, is one, and not the rest of a number.
fn is_extension(name: &[u8], extension: &[u8]) -> bool {
    match extension {
        _ if extension.len() > LONGEST_EXTENSION || name.is_empty() => false,
        [b'0'..=b'9', second, _, ..] => second.is_ascii_alphabetic() && !second.eq_ignore_ascii_case(&b'e'),
        // C writes `1.f`.
        [b'f' | b'F' | b'e' | b'E'] => !name.last().is_some_and(u8::is_ascii_digit),
        [first, ..] => first.is_ascii_alphabetic(),
        [] => false,
    }
}

/// Whether a dotted word under a reference key is a path, and not a name such as `Filter.Linear`.
fn is_surely_a_path(path: &[u8], extension: &[u8]) -> bool {
    let is_known = || asset_type(&decode_fragment(extension).to_ascii_lowercase()) != AssetType::Other;
    has_slash(path) || !extension.iter().any(u8::is_ascii_uppercase) || is_known()
}

/// Whether `word` is an address on the web, or among a player's own files.
fn is_elsewhere(word: &[u8]) -> bool {
    let Some(colon) = memchr::memmem::find(word, b"://") else { return false };
    [&b"http"[..], b"https", b"ftp", b"user"].iter().any(|scheme| word[..colon].ends_with(scheme))
}

/// Whether `text` ends with a drive, such as `C:`.
fn is_drive(text: &[u8]) -> bool {
    match text {
        [.., before, letter, b':'] => {
            letter.is_ascii_alphabetic() && !before.is_ascii_alphanumeric() && *before != b'_'
        }
        [letter, b':'] => letter.is_ascii_alphabetic(),
        _ => false,
    }
}

fn has_slash(text: &[u8]) -> bool {
    memchr::memchr2(b'/', b'\\', text).is_some()
}
