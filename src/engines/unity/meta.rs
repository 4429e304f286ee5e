//! `.meta` files: the asset's GUID, its labels, and the references of its importer.

use super::pointers::{GUID_KEYS, keyed_guids};
use crate::engines::damage::refuse_conflict;
use crate::model::window::Window;
use crate::model::{Guid, ParseError, Scan, Sidecar};

pub(in crate::engines) fn read_meta(text: &str) -> Result<Sidecar, ParseError> {
    // The asset's own GUID is the only one that is not indented.
    let mut own =
        text.lines().zip(1..).filter_map(|(line, number)| Some((unquote(line.strip_prefix("guid:")?), number)));
    refuse_conflict(text, own.clone().filter_map(|(value, _)| Guid::from_hex(value.as_bytes())))?;
    let (value, line) = own.next().ok_or_else(|| ParseError::new(None, "it has no `guid` line"))?;
    let guid = match Guid::from_hex(value.as_bytes()) {
        Some(guid) if !guid.is_nil() => guid,
        Some(_) => return Err(ParseError::new(Some(line), "its GUID is all zeros")),
        None if value.is_empty() => return Err(ParseError::new(Some(line), "its GUID is blank")),
        None => return Err(ParseError::new(Some(line), "its GUID is not 32 hex digits")),
    };

    let mut scan = Scan::default();
    for keyed in keyed_guids(&mut Window::whole(text.as_bytes()), GUID_KEYS) {
        if keyed.guid != guid {
            scan.refer(keyed.reference());
        }
    }
    Ok(Sidecar { guid: Some(guid), labels: labels(text), references: scan.references, ..Sidecar::default() })
}

fn labels(text: &str) -> Vec<String> {
    const KEY: &str = "\nlabels:";
    let Some(at) = memchr::memmem::find(text.as_bytes(), KEY.as_bytes()) else { return Vec::new() };
    let mut lines = text[at + KEY.len()..].lines();
    let inline = lines.next().unwrap_or_default().trim().trim_matches(['[', ']']).split(',');
    let listed = lines.map_while(|line| line.trim_start().strip_prefix("- "));
    inline.chain(listed).map(unquote).filter(|label| !label.is_empty()).map(unescape).collect()
}

/// `text` with its list of labels replaced. Unity keeps that after the GUID, and leaves out an empty one.
pub(super) fn with_labels(text: &str, labels: &[String]) -> String {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let position = |key: &str| lines.iter().position(|line| line.starts_with(key));
    let old = match position("labels:") {
        Some(at) => at..at + 1 + lines[at + 1..].iter().take_while(|line| line.trim_start().starts_with("- ")).count(),
        None => {
            let at = position("guid:").map_or(lines.len(), |at| at + 1);
            at..at
        }
    };
    let mut list = String::new();
    if !labels.is_empty() {
        if !lines[..old.start].last().is_none_or(|line| line.ends_with('\n')) {
            list += line_end;
        }
        list.extend(["labels:", line_end]);
        list.extend(labels.iter().map(|label| format!("- {}{line_end}", quoted(label))));
    }
    lines.splice(old, [list.as_str()]);
    lines.concat()
}

/// A label as a YAML value.
fn quoted(label: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || " _-./".contains(letter);
    if label.starts_with(|first: char| first.is_ascii_alphanumeric()) && label.chars().all(is_plain) {
        return label.to_owned();
    }
    let escape = |letter: char| match letter {
        '"' | '\'' | '\\' | '\u{7f}'..='\u{ffff}' => format!("\\u{:04X}", u32::from(letter)),
        _ => letter.to_string(),
    };
    format!("\"{}\"", String::from_iter(label.chars().map(escape)))
}

/// The value of the first `key` at any depth, without its quotes.
pub(super) fn setting<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.trim_start().strip_prefix(key)?.strip_prefix(':')).map(unquote)
}

pub(super) fn unquote(value: &str) -> &str {
    value.trim().trim_matches(['"', '\''])
}

/// Unity writes what is not ASCII as `\xE9` or `\u00E9`.
pub(super) fn unescape(value: &str) -> String {
    if !value.contains('\\') {
        return value.to_owned();
    }
    serde_json::from_str(&format!("\"{}\"", value.replace("\\x", "\\u00"))).unwrap_or_else(|_| value.to_owned())
}
