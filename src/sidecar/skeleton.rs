//! Tells a YAML or JSON document's structure from its comments and the insides of its strings.
//!
//! Not a parser: it trusts that the text is valid, and knows only the forms that people write.

/// Stands for each byte inside a quoted or block scalar.
const OPAQUE: u8 = b'_';

/// The text with comments blanked and the insides of strings made opaque, byte for byte, so that
/// all punctuation left is structure. Line ends survive only where they end a block line.
pub(super) fn skeleton(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let (mut at, mut depth, mut line_start) = (0, 0usize, 0);
    // Whether a value may begin here: elsewhere a quote or a bracket is part of a plain scalar.
    let mut at_value = true;
    while let Some(&byte) = bytes.get(at) {
        let rest = &text.as_bytes()[at..];
        let before_space = rest.get(1).is_none_or(u8::is_ascii_whitespace);
        let after_space = at == 0 || bytes[at - 1].is_ascii_whitespace();
        let after_token = after_space || at_value || matches!(bytes[at - 1], b'"' | b']' | b'}');
        let mut length = 1;
        match byte {
            b'\n' | b'\r' if depth > 0 => bytes[at] = b' ',
            b'\n' | b'\r' => (at_value, line_start) = (true, at + 1),
            b' ' | b'\t' => {}
            _ if (byte == b'#' && after_space) || (rest.starts_with(b"//") && after_token) => {
                length = line_length(rest);
                bytes[at..at + length].fill(b' ');
            }
            b'/' if rest.starts_with(b"/*") && after_token => {
                length = memchr::memmem::find(rest, b"*/").map_or(rest.len(), |end| end + 2);
                bytes[at..at + length].fill(b' ');
            }
            b'"' | b'\'' if at_value => {
                length = quoted_length(rest);
                bytes[at + 1..at + length.max(2) - 1].fill(OPAQUE);
                at_value = false;
            }
            b'|' | b'>' if at_value && depth == 0 => {
                length = block_scalar_length(rest, indent_of(&text.as_bytes()[line_start..]));
                bytes[at..at + length].fill(OPAQUE);
            }
            b'&' | b'!' if at_value => length = rest.iter().take_while(|byte| !byte.is_ascii_whitespace()).count(),
            b'[' | b'{' if at_value => depth += 1,
            b']' | b'}' if depth > 0 => (depth, at_value) = (depth - 1, false),
            b',' if depth > 0 => at_value = true,
            b':' if before_space || (depth > 0 && after_token) => at_value = true,
            b'-' | b'?' if at_value && before_space => {}
            b':' | b',' | b'[' | b']' | b'{' | b'}' => (bytes[at], at_value) = (OPAQUE, false),
            _ => at_value = false,
        }
        at += length;
    }
    bytes
}

pub(super) fn line_length(bytes: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())
}

fn indent_of(line: &[u8]) -> usize {
    line.iter().take_while(|&&byte| byte == b' ').count()
}

/// The length of the string that `bytes` start with, quotes included.
fn quoted_length(bytes: &[u8]) -> usize {
    let quote = bytes[0];
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' if quote == b'"' => at += 1,
            b'\'' if quote == b'\'' && bytes.get(at + 1) == Some(&b'\'') => at += 1,
            _ if byte == quote => return at + 1,
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

/// The length of a `|` or `>` scalar: its header, and the lines indented by more than `indent`.
fn block_scalar_length(bytes: &[u8], indent: usize) -> usize {
    let mut end = line_length(bytes);
    let mut at = end + 1;
    while let Some(rest) = bytes.get(at..) {
        let line = &rest[..line_length(rest)];
        if !line.trim_ascii().is_empty() {
            if indent_of(line) <= indent {
                break;
            }
            end = at + line.len();
        }
        at += line.len() + 1;
    }
    end
}

/// JSON as people edit it, with comments and trailing commas replaced by spaces.
pub(super) fn without_json_extras(text: &str) -> String {
    let skeleton = skeleton(text);
    let kept = text.bytes().zip(&skeleton).enumerate().map(|(at, (byte, &mark))| match mark {
        b' ' if byte != b'\n' => b' ',
        b',' if matches!(skeleton[at + 1..].trim_ascii_start(), [b']' | b'}', ..]) => b' ',
        _ => byte,
    });
    String::from_utf8_lossy(&kept.collect::<Vec<_>>()).into_owned()
}
