//! Text as people's editors save it. This is the only place where a user's bytes become text.
//!
//! The policy: a file is UTF-16 if a byte-order mark or its first two letters say so. Any other
//! is UTF-8, and the bytes in it that are not valid UTF-8 are Windows-1252. A line ends in LF,
//! CRLF or CR.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// A NUL this near the start marks a file as binary, as it does for git.
const BINARY_TEST_LENGTH: usize = 8000;
/// The least that the first buffer of a [`Stream`] holds, unless the file is shorter.
const HEAD_LENGTH: u64 = 256 << 10;

/// How a file's text is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Encoding {
    charset: &'static encoding_rs::Encoding,
    bom_length: usize,
}

impl Encoding {
    /// The encoding of a whole file.
    pub fn of(bytes: &[u8]) -> Self {
        let announced = Self::announced(bytes);
        if announced.charset == UTF_8 && announced.bom_length == 0 && str::from_utf8(bytes).is_err() {
            return Self { charset: WINDOWS_1252, bom_length: 0 };
        }
        announced
    }

    /// What the first bytes of a file say of its encoding.
    fn announced(head: &[u8]) -> Self {
        let (charset, bom_length) = encoding_rs::Encoding::for_bom(head).unwrap_or(match head {
            [1..=127, 0, 1..=127, 0, ..] => (UTF_16LE, 0),
            [0, 1..=127, 0, 1..=127, ..] => (UTF_16BE, 0),
            _ => (UTF_8, 0),
        });
        Self { charset, bom_length }
    }

    pub fn is_utf16(self) -> bool {
        self.charset == UTF_16LE || self.charset == UTF_16BE
    }

    /// The length of the byte-order mark, if this is UTF-8 with one.
    pub fn utf8_bom_length(self) -> usize {
        if self.is_utf16() { 0 } else { self.bom_length }
    }

    /// The bytes of a file that holds `text`; `None` if this encoding lacks one of its characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        if self.bom_length > 0 { self.encode_fragment(&format!("\u{feff}{text}")) } else { self.encode_fragment(text) }
    }

    /// As [`encode`](Self::encode), for text that goes inside a file.
    pub fn encode_fragment(self, text: &str) -> Option<Vec<u8>> {
        // encoding_rs reads UTF-16, but does not write it.
        if self.is_utf16() {
            let to_bytes = if self.charset == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Some(text.encode_utf16().flat_map(to_bytes).collect());
        }
        let (bytes, _, lacks_a_character) = self.charset.encode(text);
        if lacks_a_character { None } else { Some(bytes.into_owned()) }
    }
}

/// The text of a whole file, without its byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = Encoding::announced(bytes);
    let bytes = &bytes[encoding.bom_length..];
    if encoding.is_utf16() { encoding.charset.decode_without_bom_handling(bytes).0 } else { decode_fragment(bytes) }
}

/// As [`decode`], for a reader of lines: each one ends in LF or CRLF. Offsets are those of [`decode`].
pub(crate) fn decode_lines(bytes: &[u8]) -> Cow<'_, str> {
    let mut text = decode(bytes);
    for at in lone_carriage_returns(text.as_bytes()) {
        text.to_mut().replace_range(at..=at, "\n");
    }
    text
}

/// `file` with its lone carriage returns replaced, so that [`decode_lines`] need not copy it. Some readers find a
/// span from where a slice of the text lies in the file, which a copy would hide.
pub(crate) fn with_line_feeds(file: &[u8]) -> Cow<'_, [u8]> {
    let mut file = Cow::Borrowed(file);
    if !Encoding::announced(&file).is_utf16() {
        for at in lone_carriage_returns(&file) {
            file.to_mut()[at] = b'\n';
        }
    }
    file
}

/// Puts a line feed in place of each carriage return that ends a line by itself.
pub(crate) fn end_lines_with_feeds(text: &mut [u8]) {
    for at in lone_carriage_returns(text) {
        text[at] = b'\n';
    }
}

/// A file that was converted to CRLF twice has CR CR LF, which is one line end.
fn lone_carriage_returns(text: &[u8]) -> Vec<usize> {
    let is_lone = |at: &usize| !matches!(text[at + 1..], [b'\n', ..] | [b'\r', b'\n', ..]);
    memchr::memchr_iter(b'\r', text).filter(is_lone).collect()
}

/// The text of a name inside a binary file, or of some bytes of a [`Stream`].
pub(crate) fn decode_fragment(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    Cow::Owned(text)
}

/// Turns `offsets` into `text`, which [`decode`] made of `bytes`, into offsets into `bytes`. They are in order.
pub(crate) fn to_byte_offsets(bytes: &[u8], text: &str, offsets: &mut [usize]) {
    let encoding = Encoding::announced(bytes);
    let (mut in_text, mut in_bytes) = (0, encoding.bom_length);
    for offset in offsets {
        for letter in text.get(in_text..*offset).unwrap_or_default().chars() {
            let is_utf8 = || bytes[in_bytes..].starts_with(letter.encode_utf8(&mut [0; 4]).as_bytes());
            in_bytes += match letter.len_utf16() {
                units if encoding.is_utf16() => 2 * units,
                _ if is_utf8() => letter.len_utf8(),
                _ => 1,
            };
        }
        in_text = *offset;
        *offset = in_bytes.min(bytes.len());
    }
}

/// A file of any size, for a lexer that looks for ASCII in it. Give what lies between to [`decode_fragment`].
pub(crate) struct Stream<'a> {
    /// The file's own bytes after the byte-order mark, or UTF-8 in place of UTF-16.
    pub reader: Box<dyn BufRead + 'a>,
    /// Where in the file `reader` starts; `None` for UTF-16.
    pub offset: Option<usize>,
}

impl<'a> Stream<'a> {
    pub fn new(mut file: impl BufRead + 'a) -> io::Result<Self> {
        let encoding = Encoding::announced(file.fill_buf()?);
        file.consume(encoding.bom_length);
        if encoding.is_utf16() {
            let mut decoder = DecodeReaderBytesBuilder::new().encoding(Some(encoding.charset)).build(file);
            // Callers judge a file by its first buffer, and the decoder's first read is only a few bytes.
            let mut head = Vec::new();
            decoder.by_ref().take(HEAD_LENGTH).read_to_end(&mut head)?;
            return Ok(Self { reader: Box::new(Cursor::new(head).chain(BufReader::new(decoder))), offset: None });
        }
        Ok(Self { reader: Box::new(file), offset: Some(encoding.bom_length) })
    }
}

/// The reader of a [`Stream`] over `file`; `None` if the file is binary.
pub(crate) fn reader<'a>(mut file: impl BufRead + 'a) -> io::Result<Option<Box<dyn BufRead + 'a>>> {
    if is_binary(file.fill_buf()?) {
        return Ok(None);
    }
    Ok(Some(Stream::new(file)?.reader))
}

/// Whether the file that starts with `head` is not text.
pub(crate) fn is_binary(head: &[u8]) -> bool {
    let head = &head[..head.len().min(BINARY_TEST_LENGTH)];
    if Encoding::announced(head).is_utf16() {
        head.as_chunks::<2>().0.contains(&[0, 0])
    } else {
        memchr::memchr(0, head).is_some()
    }
}

/// What text copied from a web page often has in place of a space.
pub(crate) const NO_BREAK_SPACE: char = '\u{a0}';

/// The line, from 1, of the first marker that a failed merge left in `text`.
pub(crate) fn conflict_line(text: &str) -> Option<u32> {
    let is_marker = |line: &str| {
        ["<<<<<<< ", ">>>>>>> "].iter().any(|marker| line.starts_with(marker) || line == marker.trim_end())
    };
    text.lines().zip(1..).find_map(|(line, number)| is_marker(line).then_some(number))
}

/// Whether `bytes` are a Git LFS pointer rather than the content it stands for.
pub(crate) fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.len() <= 1024
        && bytes.starts_with(b"version https://git-lfs.github.com/spec/")
        && memchr::memmem::find(bytes, b"oid sha256:").is_some()
}
