//! Text scenes and resources, and `res://` paths in any other file.

use std::collections::HashSet;
use std::io::{self, BufRead};

use super::paths::{external_resource, reference_to, unescape};
use crate::documents::code::{Comments, Token, tokens};
use crate::engines::damage::Damage;
use crate::engines::spans::with_span_at;
use crate::model::text::decode_fragment;
use crate::model::window::{Window, slide_over_text};
use crate::model::{Guid, Scan};

/// Scans a `.tscn` or `.tres` of format 2, 3 or 4. `offset` is where `reader` starts in the file, if it
/// gives the file's own bytes.
pub(super) fn scan_resource(
    reader: &mut dyn BufRead,
    offset: Option<usize>,
    mut mentions: Mentions,
    scan: &mut Scan,
) -> io::Result<()> {
    let (mut damage, mut is_first) = (Damage::default(), true);
    slide_over_text(reader, |window| {
        damage.look(window);
        if std::mem::take(&mut is_first)
            && let Some(header) = window.find(b"[gd_").next()
        {
            let tag = decode_fragment(window.rest_of_line(header));
            scan.own_id =
                attribute(&tag, "uid").and_then(|spelling| Some((Guid::from_uid(spelling)?, spelling.to_owned())));
            let types = ["type", "script_class"].into_iter().filter_map(|name| attribute(&tag, name));
            scan.aliases.extend(types.map(Guid::of_engine_type));
        }
        for at in window.find(b"[ext_resource ") {
            if window.bytes[window.line_start(at)..at].trim_ascii().is_empty() {
                let tag = decode_fragment(window.rest_of_line(at));
                let id = attribute(&tag, "uid").and_then(Guid::from_uid);
                let path = attribute(&tag, "path").unwrap_or_default();
                let Some(mut reference) = external_resource(&unescape(path), id) else { continue };
                if let Some(offset) = offset {
                    reference = with_span_at(reference, path, window.bytes, offset + window.offset);
                }
                scan.refer(reference.on_line(window.line_at(at)));
            }
        }
        mentions
            .collect(window, scan, |line| [&b"[ext_resource "[..], b"[gd_", b";"].iter().any(|s| line.starts_with(s)));
    })?;
    damage.report(scan, |line| line.contains(" = ") || line.ends_with([']', '}', ')', '"']));
    Ok(())
}

/// Scans any other text, such as JSON or a plug-in's own format, for paths and ids.
pub(super) fn scan_text(reader: &mut dyn BufRead, mut mentions: Mentions, scan: &mut Scan) -> io::Result<()> {
    let is_comment = |line: &[u8]| line.starts_with(b"#") || line.starts_with(b";") || line.starts_with(b"//");
    slide_over_text(reader, |window| mentions.collect(window, scan, is_comment))
}

/// The value of `name="…"` in a tag, with escapes as written.
fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let tokens: Vec<_> = tokens(tag, Comments::Hash).map(|(token, _)| token).collect();
    tokens.windows(3).find_map(|three| match three {
        [Token::Word(key), Token::Mark(b'='), Token::Text(value)] if *key == name => Some(*value),
        _ => None,
    })
}

/// The paths and ids that a file holds as plain strings. They are optional: nothing says that
/// the engine ever loads them.
#[derive(Default)]
pub(super) struct Mentions {
    seen: HashSet<String>,
    /// Set for a binary file, which has no lines.
    is_binary: bool,
    /// Where in the file the stream starts, if each occurrence is wanted with its span.
    sites_from: Option<usize>,
}

impl Mentions {
    pub fn in_text(sites_from: Option<usize>) -> Self {
        Self { sites_from, ..Self::default() }
    }

    pub fn in_binary() -> Self {
        Self { is_binary: true, ..Self::default() }
    }

    pub fn collect(&mut self, window: &mut Window<'_>, scan: &mut Scan, skips_line: impl Fn(&[u8]) -> bool) {
        for at in window.find(b"://") {
            let before = window.before(at);
            let Some(lead) = before.strip_suffix(b"res").or_else(|| before.strip_suffix(b"uid")) else { continue };
            let start = at - 3;
            if skips_line(window.bytes[window.line_start(start)..].trim_ascii_start()) {
                continue;
            }
            let closers: &[u8] = match lead.last() {
                _ if self.is_binary => b"\0",
                Some(b'"') => b"\"\\",
                Some(b'\'') => b"'\\",
                _ => b"\"'\\[]()<>, \t",
            };
            let mention = window.rest_of_line(start).split(|byte| closers.contains(byte)).next().unwrap_or_default();
            let mention = &*decode_fragment(mention);
            if self.seen.len() < Scan::MAX_REFERENCES
                && (self.sites_from.is_some() || self.seen.insert(mention.to_owned()))
                && let Some(mut reference) = reference_to(mention)
            {
                if let Some(offset) = self.sites_from {
                    reference = with_span_at(reference, mention, window.bytes, offset + window.offset);
                }
                reference.line = (!self.is_binary).then(|| window.line_at(start));
                scan.refer(reference.optional());
            }
        }
    }
}
