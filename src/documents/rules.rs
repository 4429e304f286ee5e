//! Applies the `[[references]]` rules of `Assets.toml` to a scan.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::lex::without_comments;
use super::outline::each_value;
use super::spellings::unescape;
use crate::config::{Matcher, ReferenceRule};
use crate::import::{ImportError, ScanContext};
use crate::model::window::Window;
use crate::model::{Escaping, Guid, PathHint, ProblemCode, Reference, Scan, text};

/// A rule reads the whole of a file into memory, so it is not applied to a larger one.
const MAX_SIZE: u64 = 64 << 20;

/// Makes a required reference of each match, in place of what was detected there.
pub(crate) fn apply(
    rules: &[&ReferenceRule],
    source: &mut ScanContext<'_>,
    scan: &mut Scan,
) -> Result<(), ImportError> {
    if rules.iter().all(|rule| matches!(rule.matcher, Matcher::Ignore)) {
        return Ok(());
    }
    if source.size() > MAX_SIZE {
        let message = "it is larger than 64 MiB, so no [[references]] rule is applied to it\nSplit the file.";
        scan.report(ProblemCode::Unsupported, None, message);
        return Ok(());
    }
    let (extension, wants_every_site) = (source.extension(), source.wants_every_site());
    let bytes = source.bytes()?;
    if text::is_binary(bytes) {
        return Ok(());
    }
    let bytes = &text::with_line_feeds(bytes);
    let decoded = text::decode_lines(bytes);
    // A span holds only if nothing but a byte-order mark was taken off.
    let offset = bytes.ends_with(decoded.as_bytes()).then(|| bytes.len() - decoded.len());

    let mut lines = Window::whole(decoded.as_bytes());
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    for (index, rule) in rules.iter().enumerate() {
        for (range, escaping) in matches(&rule.matcher, decoded.as_bytes(), extension) {
            let Some(name) = decoded.get(range.clone()).map(|written| unescape(written, escaping)) else { continue };
            if !seen.insert((index, name.clone())) && !wants_every_site {
                continue;
            }
            let mut reference = reference_to(&name, rule).on_line(lines.line_at(range.start));
            if let Some(offset) = offset.filter(|_| reference.guid.is_none()) {
                reference = reference.spanning(offset + range.start..offset + range.end, escaping);
            }
            found.push(reference);
        }
    }
    let names: FxHashSet<_> = seen.iter().map(|(_, name)| name.as_ref()).collect();
    scan.references.retain(|reference| !(reference.is_detected && names.contains(reference.written.as_str())));
    found.into_iter().for_each(|reference| scan.refer(reference));
    Ok(())
}

fn matches(matcher: &Matcher, text: &[u8], extension: &str) -> Vec<(Range<usize>, Escaping)> {
    let mut found = Vec::new();
    match matcher {
        Matcher::Ignore => {}
        Matcher::Pattern(pattern) => {
            let visible = without_comments(text, extension);
            for name in pattern.captures_iter(&visible).filter_map(|captures| captures.get(1)) {
                let is_quoted = matches!(text[..name.start()].last(), Some(b'"' | b'\''));
                // A pattern that runs to the end of a line also takes the spaces there, and a blanked comment.
                let range = name.start()..name.start() + name.as_bytes().trim_ascii_end().len();
                if !range.is_empty() {
                    found.push((range, if is_quoted { Escaping::Json } else { Escaping::Unquoted }));
                }
            }
        }
        Matcher::Keys(keys) => each_value(text, extension, |value| {
            let nearest = value.keys.last().map_or("", |key| key.name.rsplit([' ', '.']).next().unwrap_or_default());
            let mut range = value.range;
            if value.escaping == Escaping::Unquoted {
                range.start += yaml_prefix_length(&text[range.clone()]);
            }
            let is_nothing = matches!(&text[range.clone()], b"" | b"null" | b"~" | b"nil" | b"None" | b"Some");
            if !is_nothing && keys.iter().any(|key| key.eq_ignore_ascii_case(nearest)) {
                found.push((range, value.escaping));
            }
        }),
    }
    found
}

/// The length of the anchors and tags before a value. All of an alias counts, as it spells no name.
fn yaml_prefix_length(value: &[u8]) -> usize {
    let words = value.split_inclusive(|&byte| byte == b' ');
    words.take_while(|word| matches!(word, [b'&' | b'!' | b'*' | b' ', ..])).map(<[u8]>::len).sum()
}

fn reference_to(name: &str, rule: &ReferenceRule) -> Reference {
    if let Some(guid) = Guid::from_hex(name.as_bytes()) {
        return Reference::to_guid(guid);
    }
    // As in `hero.glb#Scene0`.
    let path = name.split('#').next().filter(|path| path.contains('.')).unwrap_or(name);
    let mut paths: Vec<_> = rule.extensions.iter().map(|extension| format!("{path}.{extension}")).collect();
    if paths.is_empty() || path.contains('.') {
        paths.insert(0, path.to_owned());
    }
    let hint = |path| match &rule.base {
        Some(folder) => PathHint::Below { folder: folder.clone(), path },
        None => PathHint::Anywhere(path),
    };
    Reference::to_path(name, paths.into_iter().map(hint).collect())
}
